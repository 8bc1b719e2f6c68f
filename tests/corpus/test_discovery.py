from unicodedata import normalize

import pytest

from pipeline.corpus.settings import Settings
from pipeline.errors import SiturefError
from pipeline.loading.discovery import FileKind, discover


def listing(folder, *names, **settings):
    for name in names:
        (folder / name).touch()
    return discover(folder, Settings(**settings))


def test_files_are_sorted_into_dialogs(tmp_path):
    own = ["d01.anvil", "d01.TextGrid", "D01.giver.WAV", "d01.pose.csv", "d01.objects.csv"]
    own.append("d01.corrected.anvil")
    noise = ["d01.anvil.backup", "._d01.anvil", "~$objects.csv", "README.md", "corpus.toml"]
    found = listing(tmp_path, *own, *noise, "d02.eaf", "Objects.CSV", "walls.csv")
    assert found.problems == ()
    assert list(found.dialogs) == ["d01", "d02"]
    assert set(found.dialogs["d01"].paths) == {*own, "walls.csv"}
    assert found.dialogs["d02"].paths == ("d02.eaf", "Objects.CSV", "walls.csv")
    assert found.dialogs["d01"].of(FileKind.AUDIO)[0].speaker == "giver"


@pytest.mark.parametrize("ending", ["anvil", "TextGrid"])
def test_dots_in_dialog_names(tmp_path, ending):
    found = listing(
        tmp_path, f"s1.{ending}", f"s1.2.{ending}", "s1.2.wav", "s1.2.a.wav", "s1.a.wav"
    )
    assert found.dialogs["s1"].paths == (f"s1.{ending}", "s1.a.wav")
    assert set(found.dialogs["s1.2"].paths) == {f"s1.2.{ending}", "s1.2.wav", "s1.2.a.wav"}


def test_accents_match_however_they_are_stored(tmp_path):
    found = listing(tmp_path, normalize("NFD", "café 1.anvil"), "café 1.wav")
    assert len(found.dialogs["café 1"].paths) == 2


def test_files_of_no_dialog_are_named(tmp_path):
    found = listing(tmp_path, "d01.anvil", "d1.wav", "d01.json", "corpus.toml.txt", "object.csv")
    assert {p.file for p in found.problems} == {
        "d1.wav",
        "d01.json",
        "corpus.toml.txt",
        "object.csv",
    }


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("d1.wav", "d01.wav"),
        ("d1.pose.csv", "d01.pose.csv"),
        ("d01_poses.csv", "d01.poses.csv"),
        ("corpus.toml.txt", "corpus.toml"),
        ("Object.csv", "objects.csv"),
        ("objects.ods", "objects.csv"),
        ("d02.eaf.txt", "d02.eaf"),
    ],
)
def test_a_file_that_is_all_but_one_that_is_missing_is_an_error(tmp_path, name, meant):
    found = listing(tmp_path, "d01.anvil", name, "d02.wav", "notes.csv").problems
    errors = [(p.file, p.cause) for p in found if p.severity == "error"]
    assert errors == [(name, f"it is not read, and there is no {meant}")]
    assert "error" not in [p.severity for p in listing(tmp_path, meant).problems]


def test_a_copy_of_a_dialog_is_named(tmp_path):
    [problem] = listing(tmp_path, "d01.anvil", "d01 - Copy.anvil", "take (2).anvil").problems
    assert (problem.file, problem.severity) == ("d01 - Copy.anvil", "error")


def test_nominal_times_take_no_recording(tmp_path):
    found = listing(tmp_path, "d01.anvil", "d01.wav", times="nominal")
    assert found.dialogs["d01"].paths == ("d01.anvil",)
    assert "nominal" in found.problems[0].cause


def test_a_missing_or_empty_corpus_is_refused(tmp_path):
    with pytest.raises(SiturefError, match="no such corpus folder"):
        listing(tmp_path / "absent")
    with pytest.raises(SiturefError, match="holds no dialog"):
        listing(tmp_path, "d01.wav")


def test_a_recording_of_a_kind_that_is_not_read_is_named(tmp_path):
    found = listing(tmp_path, "d01.anvil", "d01.CAF", "d01.rm")
    assert [problem.file for problem in found.problems] == ["d01.CAF", "d01.rm"]
