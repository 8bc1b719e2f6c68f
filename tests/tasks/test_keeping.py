"""No run destroys what a person saved, or passes over answers in silence."""

import json
import os
import shutil
import signal
import tempfile
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from tests.tasks.project import Project
from tests.tasks.running import ROOT, snapshot


def answered(project):
    comparisons = json.loads((project.out / "judgments.json").read_bytes())["comparisons"]
    return sum(each["n"] for each in comparisons.values())


def answer_in_place(project, judge, dialog="d03"):
    file = project.out / "bundles" / judge / f"{dialog}.anvil"
    marker = '<attribute name="option_1">'
    encoding = "utf-16" if file.read_bytes()[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8"
    choice = f'<attribute name="choice">1</attribute>{marker}'
    file.write_text(file.read_text(encoding).replace(marker, choice), encoding)
    return file.read_bytes()


@pytest.mark.parametrize("loses_state", [False, True])
def test_answers_saved_into_a_bundle_are_rescued(exported, loses_state):
    exported.build("--judges", "5")
    saved = {answer_in_place(exported, judge) for judge in ("judge01", "judge05")}
    before = snapshot(exported.study / "keys")
    if loses_state:
        shutil.rmtree(exported.out / ".state")
    assert "Copied 2 file(s) with answers" in exported.build("--judges", "4")
    assert {file.read_bytes() for file in exported.study.glob("answers/**/*.anvil")} == saved
    assert before.items() <= snapshot(exported.study / "keys").items()
    assert answered(exported) > 0


def test_answers_in_a_bundle_of_the_first_release_are_rescued(tmp_path, warm):
    """Its steps had other names, and made some of the same files."""
    shutil.unpack_archive(ROOT / "tests/stored/study-0.1.0.zip", tmp_path)
    project = Project(tmp_path, warm)
    saved = answer_in_place(project, "judge02", "d04")
    assert "Copied 1 file(s) with answers" in project.build()
    assert [file.read_bytes() for file in project.study.glob("answers/**/*.anvil")] == [saved]
    assert (project.out / "boosting.json").exists() and "up to date" in project.build()


def test_a_file_of_answers_dropped_into_a_bundle_is_scored(exported):
    (key,) = exported.study.glob("keys/*.csv")
    trial = key.read_text("utf-8").splitlines()[1].partition(",")[0]
    dropped = exported.out / "bundles" / "judge01" / "mine.csv"
    dropped.write_text(f"trial,choice\n{trial},2\n", encoding="utf-8")
    exported.build()
    assert (exported.study / "strays/bundles/judge01/mine.csv").exists()
    assert (exported.out / "judgments.json").exists()
    assert "up to date" in exported.build()


@pytest.mark.parametrize("loses_state", [False, True])
def test_every_changed_result_is_kept_before_it_is_replaced(built, reference, loses_state):
    for name in snapshot(built.out):
        if not (loses_state and name == "manifest.json"):
            with (built.out / name).open("ab") as file:
                file.write(b"\n")
    changed = dict(snapshot(built.out).items() - snapshot(reference.out).items())
    if loses_state:
        shutil.rmtree(built.out / ".state")
    assert "not as situref wrote them" in built.build()
    assert snapshot(built.study / "strays") == changed
    assert built.result() == reference.result()


def test_a_column_of_choices_added_to_the_clips_table_is_scored(exported):
    table = exported.out / "clips" / "trials.csv"
    trials = pd.read_csv(table).assign(choice="2")
    trials.to_csv(table, index=False)
    exported.build()
    assert answered(exported) == len(trials)
    assert "up to date" in exported.build()


def test_a_link_into_a_bundle_is_no_copy_of_its_answers(exported):
    count = answer_in_place(exported, "judge01").count(b"option_1")
    (exported.study / "answers").mkdir()
    (exported.study / "answers" / "judge01").symlink_to(exported.out / "bundles" / "judge01")
    assert "NOT ALL" not in exported.build()
    assert answered(exported) == count > 0


def test_a_returned_zip_saved_over_the_one_that_was_sent(exported):
    exported.build("--zip")
    page = exported.out / "bundles" / "judge01" / "d03.anvil"
    blank, saved = page.read_bytes(), answer_in_place(exported, "judge01")
    page.write_bytes(blank)
    with zipfile.ZipFile(exported.out / "bundles" / "judge01.zip", "w") as archive:
        archive.writestr("judge01/d03.anvil", saved)
    exported.build("--zip")
    assert answered(exported) == saved.count(b"option_1") > 0


@pytest.mark.parametrize("folder", ["study/answers", "out/bundles/judge01"])
def test_a_name_that_is_not_utf8(exported, folder):
    (key,) = exported.study.glob("keys/*.csv")
    trial = key.read_text("utf-8").splitlines()[1].partition(",")[0]
    (exported.folder / folder).mkdir(exist_ok=True)
    file = exported.folder / folder / os.fsdecode(b"Andr\xe9.csv")
    file.write_text(f"trial,choice\n{trial},2\nt404,1\n")
    assert "Andr\\xe9.csv" in exported.build()
    assert answered(exported) == 1
    next(exported.study.glob("answers/**/*.csv")).write_text(f"trial,choice\n{trial},\n")
    exported.build()
    assert answered(exported) == 0


@pytest.mark.parametrize("name", ["answers", "answers/share"])
def test_a_broken_link_is_named(exported, name):
    (exported.study / name).parent.mkdir(exist_ok=True)
    (exported.study / name).symlink_to(exported.folder / "unplugged")
    assert f"{name}: NOTHING in it is counted: it is a broken link" in exported.build()


def test_results_may_not_lie_among_the_answers(built):
    assert "--out" in built.refuse("--out", "study/answers/out")
    assert not (built.study / "answers").exists()
    (built.study / "answers").symlink_to(built.out / "bundles")
    assert "among the files for judges" in built.refuse()


def test_the_new_key_notice_outlives_a_kill(exported):
    assert exported.run("--seed", "1", kill_on="records/ScoreAnswers").returncode == -signal.SIGKILL
    assert "NEW KEY" in exported.build("--seed", "1")
    assert "NEW KEY" not in exported.build("--seed", "1")


@pytest.mark.parametrize("how", ["linked", "linked to another disk", "state lost"])
def test_no_old_bundle_stays(unbuilt, tmp_path, how):
    if "disk" in how and not Path("/dev/shm").is_dir():
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm" if "disk" in how else tmp_path) as elsewhere:
        if "linked" in how:
            unbuilt.out.mkdir()
            (unbuilt.out / "bundles").symlink_to(elsewhere)
        unbuilt.build("--judges", "6", task="ExportStimuli")
        if how == "state lost":
            shutil.rmtree(unbuilt.out / ".state")
        unbuilt.build(task="ExportStimuli")
        assert len(list((unbuilt.out / "bundles").iterdir())) == 4
    assert (unbuilt.study / "strays").exists() == (how == "state lost")
    assert not (unbuilt.study / "answers").exists()
