"""luigi.cfg, as the commands without Luigi read it."""

import pytest

from pipeline.cli.main import main
from pipeline.configuration import configured_folders
from pipeline.errors import SiturefError

SETTINGS = "[situref]\ncorpus = Küche\n"


@pytest.mark.parametrize(
    "content",
    [*(SETTINGS.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")), b"corpus = c\n"],
)
def test_check_names_what_luigi_would_stop_at(tmp_path, monkeypatch, capsys, content):
    (tmp_path / "luigi.cfg").write_bytes(content)
    (tmp_path / "corpus").mkdir()
    monkeypatch.chdir(tmp_path)
    for path in ("luigi.cfg", ".", "corpus"):
        assert main(["check", path]) == 1
        assert capsys.readouterr().out.count("luigi.cfg: Luigi cannot read it") == 1


@pytest.mark.parametrize(
    ("line", "parser", "message"),
    [
        ("out = 100%", "cfg", "%%"),
        ("out = ${NOT_SET}", "cfg", "NOT_SET"),
        ("out", "cfg", "line 2"),
        ("", "toml", "only Luigi reads luigi.toml"),
    ],
)
def test_a_folder_is_never_guessed(tmp_path, monkeypatch, line, parser, message):
    (tmp_path / "luigi.cfg").write_text(f"[situref]\n{line}\n", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LUIGI_CONFIG_PARSER", parser)
    with pytest.raises(SiturefError, match=message):
        configured_folders()
