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
    # The earlier key shapes only the NEW KEY notice.
    assert found == [("WriteBundles", earlier_key)]
    assert {"seed", "test_dialogs", "exclude_judges"} <= set().union(*options) and sum(files) > 100


def test_the_order_of_systems_reaches_the_tables(built):
    items = [json.loads(line)["item"] for line in (built.out / "contexts.jsonl").open("rb")]
    rows = "".join(f"{item},none/it/-\n" for item in items)
    (built.folder / "mine.csv").write_text(f"item,frame\n{rows}", encoding="utf-8")
    for first, second in ("az", "za"):
        built.build("--own-system", f"{first}=mine.csv,{second}=mine.csv", task="Evaluate")
        columns = (built.out / "predictions.csv").read_text("utf-8").splitlines()[0].split(",")
        assert columns.index(first) < columns.index(second)
