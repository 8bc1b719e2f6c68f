import re

import pytest

from pipeline.collect.rescue import rescue_answers
from pipeline.formats.text import read_text
from tests.scoring.builders import judgments_of, make_key, trials_of, write_judge_anvil
from tests.study.builders import exported_study


@pytest.fixture
def scene(tmp_path):
    study, bundles = tmp_path / "study", tmp_path / "bundles"
    key = make_key(study)
    for judge in key.judges:
        write_judge_anvil(bundles / judge / "d.anvil", dict.fromkeys(trials_of(key, judge), ""))
    return study, bundles, key


def test_untouched_bundles_need_no_rescue(scene):
    study, bundles, _ = scene
    assert rescue_answers(bundles.parent, study) == rescue_answers(bundles, study) == []
    assert not (study / "answers").exists()


def test_a_real_bundle_is_rescued_or_returned_whole(tmp_path):
    exported = exported_study(tmp_path, dialogs=1, audio=True, zipped=True)
    bundles, study = exported.out / "bundles", exported.study
    assert rescue_answers(bundles.parent, study) == []
    path = exported.bundle() / "d01.anvil"
    chosen = r'<attribute name="choice">2</attribute>\g<0>'
    text = re.sub('<attribute name="option_1">', chosen, read_text(path))
    path.write_text(text, encoding="utf-16")
    assert len(rescue_answers(bundles.parent, study)) == 1
    rescued = judgments_of(study, exported.key.id, [])
    assert (rescued.keys[exported.key.id].judges[0].option_2, rescued.problems) == (12, ())
    exported.bundle().rename(study / "answers" / "judge01")
    assert judgments_of(study, exported.key.id, []) == rescued


def test_each_version_is_kept_once(scene):
    study, bundles, key = scene
    path, trials = bundles / "judge01" / "d.anvil", trials_of(key, "judge01")
    early = write_judge_anvil(path, dict.fromkeys(trials[:3], "1")).read_bytes()
    [first] = rescue_answers(bundles.parent, study)
    assert rescue_answers(bundles.parent, study) == []

    path.with_name("d.anvil.backup").write_bytes(early + b"\n")
    late = write_judge_anvil(path, dict.fromkeys(trials, "1")).read_bytes()
    [second] = rescue_answers(bundles.parent, study)
    assert (first.read_bytes(), second.read_bytes(), path.read_bytes()) == (early, late, late)
    judgments = judgments_of(study, key.id, [])
    assert (judgments.keys[key.id].answered, judgments.problems) == (12, ())


def test_a_copy_that_was_edited_is_not_overwritten(scene):
    study, bundles, key = scene
    (bundles / "judge01" / "mine.csv").write_text(f"trial,choice\n{key.trials[0].trial},1\n")
    [copy] = rescue_answers(bundles.parent, study)
    copy.write_text("trial,choice\n")
    [again] = rescue_answers(bundles.parent, study)
    assert again != copy
    assert copy.read_text() == "trial,choice\n"


def test_a_damaged_file_is_kept_with_its_backup_and_named(scene):
    study, bundles, key = scene
    path = bundles / "judge02" / "d.anvil"
    backup = write_judge_anvil(path.with_name("d.anvil.backup"), {key.trials[20]: "2"})
    path.write_bytes(backup.read_bytes()[:-40])
    copies = rescue_answers(bundles.parent, study)
    assert [copy.read_bytes() for copy in copies] == [path.read_bytes(), backup.read_bytes()]
    named = {problem.file for problem in judgments_of(study, key.id, []).problems}
    assert named == {copy.relative_to(study).as_posix() for copy in copies}
