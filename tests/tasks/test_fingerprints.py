"""Whatever a step's result depends on is in its fingerprint."""

import json

from tests.tasks.project import answer_all

AUDITED = {"module": "tests.tasks.auditing"}


def test_no_step_reads_an_option_or_a_file_that_its_fingerprint_misses(unbuilt):
    unbuilt.build("--analyses", "cross-validation", **AUDITED)
    earlier_key = sorted(map(str, unbuilt.study.glob("keys/*")))
    answer_all(unbuilt)
    unbuilt.build("--protocol", "paper", task="ScoreJudgments", **AUDITED)
    lines = (unbuilt.folder / "audit.jsonl").read_text("utf-8").splitlines()
    steps, options, files, missed = zip(*map(json.loads, lines), strict=True)
    found = [(step, sorted(each)) for step, each in zip(steps, missed, strict=True) if each]
    assert found == [("WriteBundles", earlier_key)], "that key shapes only the NEW KEY notice"
    assert {"seed", "test_dialogs", "exclude_judges"} <= set().union(*options) and sum(files) > 100


def test_a_new_group_reaches_the_models(built):
    """The trees are tuned on folds that keep each group together."""
    built.edit("luigi.cfg", "judges", "test_dialogs = d03,d05\njudges")
    built.edit("corpus/corpus.toml", "format = 1", 'format = 1\ngroups.pair = ["d01", "d02"]')
    built.build(task="TrainTrees")
    assert "Train-trees" in built.rebuilt()
