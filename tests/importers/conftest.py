import pytest

from pipeline.checking.dialogs import load_checked
from pipeline.cli.main import main
from pipeline.errors import raise_errors
from pipeline.loading.discovery import discover
from pipeline.loading.reader import CorpusReader
from pipeline.loading.settings_file import load_settings


@pytest.fixture
def source(tmp_path):
    def write(files):
        for name, text in files.items():
            path = tmp_path / "source" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        return tmp_path / "source"

    return write


@pytest.fixture
def imported(tmp_path):
    """Runs the command, then loads its folder as the pipeline would."""

    def run(name, source):
        folder = tmp_path / "corpus"
        assert main(["import", name, str(source), str(folder)]) == 0
        settings = load_settings(folder)
        reader, dialogs = CorpusReader(folder, settings), {}
        for dialog, files in discover(folder, settings).dialogs.items():
            loaded = load_checked(reader, files)
            raise_errors(loaded.problems)
            assert not [problem for problem in loaded.problems if "spec" in problem.cause]
            dialogs[dialog] = loaded.dialog
        return settings, dialogs

    return run


@pytest.fixture
def refused(tmp_path, capsys):
    def run(name, source):
        assert main(["import", name, str(source), str(tmp_path / "corpus")]) == 1
        return capsys.readouterr().err

    return run
