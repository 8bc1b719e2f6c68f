import shutil
from pathlib import Path

from pipeline import load_corpus
from pipeline.checking.dialogs import load_checked
from pipeline.cli.main import main
from pipeline.formats.anvil import read_anvil
from pipeline.formats.anvil_spec import check_against_spec, read_spec
from pipeline.loading.discovery import discover
from pipeline.loading.reader import CorpusReader
from pipeline.loading.settings_file import load_settings
from tests.analysing import targets_of
from tests.builders import make_dialog, write_corpus
from tests.conftest import ROOT


def test_init_overwrites_nothing(tmp_path, capsys):
    (tmp_path / "data/sample").mkdir(parents=True)
    (tmp_path / "data/sample/objects.csv").write_text("mine")
    assert main(["init", str(tmp_path)]) == 0
    assert (tmp_path / "data/sample/objects.csv").read_text() == "mine"
    assert "Kept your" in capsys.readouterr().out
    assert (tmp_path / "luigi.cfg").read_bytes() == (ROOT / "luigi.cfg").read_bytes()
    names = [sorted(p.name for p in (top / "data/sample").iterdir()) for top in (tmp_path, ROOT)]
    assert names[0] == names[1]


def test_init_on_a_file_is_an_error(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["init", str(tmp_path / "file")]) == 1
    assert "this is a file" in capsys.readouterr().err


def test_guesses_that_come_back_untouched_feed_no_feature(tmp_path):
    script = "g: press [the button|B] [it|B] is red so [the door|D] opens / f: okay"
    corpus, work = write_corpus(tmp_path / "corpus", [make_dialog(script)]), tmp_path / "work"

    def features():
        return [target.features for target in targets_of(load_corpus(corpus).dialogs["d01"])]

    before = features()
    assert main(["tracks", str(corpus), str(work)]) == 0
    copy = Path(shutil.copy(work / "d01.corrected.anvil", corpus))
    assert features() == before
    copy.write_bytes(copy.read_bytes().replace(b"PATIENT", b"COMP", 1))
    assert [each["role"] for each in features()] == ["COMP", None, None]


def test_automatic_tracks_are_exported_corrected_and_read_back(tmp_path):
    script = "g: press [the button by [the door|D]|B] and [it|B] is red / f: okay"
    corpus, work = write_corpus(tmp_path / "corpus", [make_dialog(script)]), tmp_path / "work"
    assert main(["tracks", str(corpus), str(work)]) == 0
    exported = work / "d01.corrected.anvil"
    assert not check_against_spec(read_anvil(exported), read_spec(work / "corrections.xml"), "")
    exported.write_bytes(exported.read_bytes().replace(b"ADJUNCT", b"COMP"))
    assert main(["tracks", str(corpus), str(work)]) == 0
    shutil.copy(exported, corpus)
    settings = load_settings(corpus)
    loaded = load_checked(CorpusReader(corpus, settings), discover(corpus, settings).dialogs["d01"])
    assert not loaded.problems
    roles = [(mention.role, bool(mention.subject)) for mention in loaded.dialog.mentions]
    assert roles == [("PATIENT", False), ("COMP", False), ("AGENT", True)]
    units = [loaded.dialog.text_of(unit) for unit in loaded.dialog.units]
    assert units == ["press the button by the door", "and it is red", "okay"]
