import subprocess
import sys
from pathlib import Path

import pytest

from pipeline.cli.main import main
from pipeline.configuration import unreadable

SETTINGS = "[situref]\ncorpus = Küche\n"


@pytest.fixture
def locale_is(monkeypatch):
    return lambda name: monkeypatch.setattr("locale.getpreferredencoding", lambda _: name)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SETTINGS.encode("utf-8-sig"), "saved as UTF-8 with a byte order mark"),
        (SETTINGS.encode("utf-16"), "saved as UTF-16"),
        (SETTINGS.encode("cp1252"), "saved as Windows-1252"),
        (b"corpus = c\n", "no section headers"),
    ],
)
def test_check_names_what_luigi_would_stop_at(
    saved, monkeypatch, capsys, locale_is, content, cause
):
    locale_is("utf-8")
    file = saved("luigi.cfg", content)
    (file.parent / "corpus").mkdir()
    monkeypatch.chdir(file.parent)
    for path in ("luigi.cfg", ".", "corpus"):
        assert main(["check", path]) == 1
        assert capsys.readouterr().out.count(cause) == 1


def test_luigi_reads_in_the_encoding_of_the_locale(saved, locale_is):
    locale_is("cp1252")
    assert not unreadable([saved("luigi.cfg", SETTINGS.encode("cp1252"))])
    assert not unreadable([saved("luigi.cfg", "# Küche\n[situref]\n")])
    (problem,) = unreadable([saved("luigi.cfg", SETTINGS)])
    assert "saved as UTF-8" in problem.cause


def test_importing_the_tasks_names_the_encoding(saved):
    folder = saved("luigi.cfg", SETTINGS.encode("utf-8-sig")).parent
    code = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r}); import tasks"
    result = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True)
    assert b"byte order mark" in result.stderr.splitlines()[-1]
