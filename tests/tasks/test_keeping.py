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

from tests.tasks.running import snapshot


def answered(project):
    comparisons = json.loads((project.out / "judgments.json").read_bytes())["comparisons"]
    return sum(each["n"] for each in comparisons.values())


def answer_in_place(project, judge):
    file = project.out / "bundles" / judge / "d03.anvil"
    marker = '<attribute name="option_1">'
    encoding = "utf-16" if file.read_bytes()[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8"
    choice = f'<attribute name="choice">1</attribute>{marker}'
    file.write_text(file.read_text(encoding).replace(marker, choice), encoding)
    return file.read_bytes()


@pytest.mark.parametrize("loses_state", [False, True])
def test_answers_saved_into_a_bundle_are_rescued(built, loses_state):
    built.build("--judges", "5")
    saved = {answer_in_place(built, judge) for judge in ("judge01", "judge05")}
    before = snapshot(built.study / "keys")
    if loses_state:
        shutil.rmtree(built.out / ".state")
    assert "Copied 2 file(s) with answers" in built.build("--judges", "4")
    assert {file.read_bytes() for file in built.study.glob("answers/**/*.anvil")} == saved
    assert before.items() <= snapshot(built.study / "keys").items()
    assert answered(built) > 0


def test_a_file_of_answers_dropped_into_a_bundle_is_scored(built):
    (key,) = built.study.glob("keys/*.csv")
    trial = key.read_text("utf-8").splitlines()[1].partition(",")[0]
    dropped = built.out / "bundles" / "judge01" / "mine.csv"
    dropped.write_text(f"trial,choice\n{trial},2\n", encoding="utf-8")
    built.build()
    assert (built.study / "strays/bundles/judge01/mine.csv").exists()
    assert (built.out / "judgments.json").exists()
    assert "up to date" in built.build()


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


def test_a_column_of_choices_added_to_the_clips_table_is_scored(built):
    table = built.out / "clips" / "trials.csv"
    trials = pd.read_csv(table).assign(choice="2")
    trials.to_csv(table, index=False)
    built.build()
    assert answered(built) == len(trials)
    assert "up to date" in built.build()


def test_a_link_into_a_bundle_is_no_copy_of_its_answers(built):
    count = answer_in_place(built, "judge01").count(b"option_1")
    (built.study / "answers").mkdir()
    (built.study / "answers" / "judge01").symlink_to(built.out / "bundles" / "judge01")
    assert "NOT ALL" not in built.build()
    assert answered(built) == count > 0


def test_a_returned_zip_saved_over_the_one_that_was_sent(built):
    built.build("--zip")
    page = built.out / "bundles" / "judge01" / "d03.anvil"
    blank, saved = page.read_bytes(), answer_in_place(built, "judge01")
    page.write_bytes(blank)
    with zipfile.ZipFile(built.out / "bundles" / "judge01.zip", "w") as archive:
        archive.writestr("judge01/d03.anvil", saved)
    built.build("--zip")
    assert answered(built) == saved.count(b"option_1") > 0


@pytest.mark.parametrize("folder", ["study/answers", "out/bundles/judge01"])
def test_a_name_that_is_not_utf8(built, folder):
    (key,) = built.study.glob("keys/*.csv")
    trial = key.read_text("utf-8").splitlines()[1].partition(",")[0]
    (built.folder / folder).mkdir(exist_ok=True)
    file = built.folder / folder / os.fsdecode(b"Andr\xe9.csv")
    file.write_text(f"trial,choice\n{trial},2\nt404,1\n")
    assert "Andr\\xe9.csv" in built.build()
    assert answered(built) == 1
    next(built.study.glob("answers/**/*.csv")).write_text(f"trial,choice\n{trial},\n")
    built.build()
    assert answered(built) == 0


@pytest.mark.parametrize("name", ["answers", "answers/share"])
def test_a_broken_link_is_named(built, name):
    (built.study / name).parent.mkdir(exist_ok=True)
    (built.study / name).symlink_to(built.folder / "unplugged")
    assert f"{name}: NOTHING in it is counted: it is a broken link" in built.build()


def test_results_may_not_lie_among_the_answers(built):
    assert "--out" in built.refuse("--out", "study/answers/out")
    assert not (built.study / "answers").exists()
    (built.study / "answers").symlink_to(built.out / "bundles")
    assert "among the files for judges" in built.refuse()


def test_the_new_key_notice_outlives_a_kill(built):
    assert built.run("--seed", "1", kill_on="out/report.html").returncode == -signal.SIGKILL
    assert "NEW KEY" in built.build("--seed", "1")
    assert "NEW KEY" not in built.build("--seed", "1")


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
