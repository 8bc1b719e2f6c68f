"""A study remembers the options that shaped its trials."""

import json
import re
import shutil
import tomllib

import pytest

from tests.tasks.project import Project, answer_all, identities


def method_of(project):
    page = (project.out / "report.html").read_text("utf-8")
    return " ".join(re.sub("<[^>]*>", "", page.partition('<div class="method">')[2]).split())


def test_a_run_with_fewer_options_scores_the_same_study(built, tmp_path):
    items = [json.loads(line)["item"] for line in (built.out / "contexts.jsonl").open("rb")]
    table = "".join(f"{item},that thing\n" for item in items)
    (built.folder / "mine.csv").write_text(f"item,text\n{table}")
    built.corpus.rename(built.folder / "other")
    (built.folder / "luigi.cfg").write_text("[situref]\n")
    options = "--corpus other --protocol paper --seed 3 --judges 5 --max-items 20 --zip"
    options += " --test-dialogs d05,d03 --own-system mine=mine.csv --judged-system mine,boosting"
    printed = built.build(*options.split(), task="ExportStimuli")
    assert "--protocol from strict to paper; --seed from 0 to 3" in printed
    answer_all(built)
    sent, design = (
        identities(built.out, "bundles/**/*.*"),
        (built.study / "design.toml").read_text(),
    )
    result = built.run()
    assert "--protocol paper --seed 3 --judges 5 --max-items 20" in result.stderr
    assert "NEW KEY" not in result.stdout and "80 of 80 trials answered" in result.stdout
    assert identities(built.out, "bundles/**/*.*") == sent
    assert "Every system spoke in its own words" in method_of(built)
    assert "whole dialogs were drawn by the seed" in method_of(built)
    moved = Project(shutil.move(built.folder, tmp_path / "moved"), built.run_in, "ScoreJudgments")
    assert "NEW KEY" not in moved.build()
    assert (moved.study / "design.toml").read_text() == design
    # A system that is no longer judged is forgotten, and its file can go.
    (moved.folder / "mine.csv").unlink()
    assert "--judged-system from boosting,mine to trees" in moved.build("--judged-system", "trees")
    assert "own_system" not in tomllib.loads((moved.study / "design.toml").read_text())


def test_the_report_describes_a_key_by_its_own_design(built):
    answer_all(built)
    assert "We departed from the paper" in method_of(built.build() and built)
    printed = built.build("--protocol", "paper", "--seed", "1")
    assert "Changed options: --protocol from strict to paper; --seed from 0 to 1." in printed
    judging = method_of(built).partition("Judging.")[2]
    for claim in ("with the seed 0", "one noun and one modifier", "left in view as an antecedent"):
        assert claim in judging
    assert "Any other took the noun" not in judging


def test_a_task_that_exports_nothing_leaves_the_design_alone(built):
    design = (built.study / "design.toml").read_bytes()
    built.build("--seed", "5", task="ExtractFeatures")
    assert (built.study / "design.toml").read_bytes() == design
    assert "Everything was up to date" in built.build()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"strict"', '"stric"', "design.toml, line 7: protocol cannot be 'stric'. Write 'strict'"),
        ("seed", "sead", "Did you mean seed?"),
        ("format = 1", "format = 2", "Upgrade situref"),
        ("format = 1", "", "it lacks the line format = 1"),
        ("seed = 0", "seed = ", "this is not valid TOML"),
    ],
)
def test_a_damaged_design_is_named(built, old, new, cause):
    built.edit("study/design.toml", old, new)
    assert cause in built.refuse()


def test_remembered_systems_keep_their_order(built):
    items = [json.loads(line)["item"] for line in (built.out / "contexts.jsonl").open("rb")]
    for name in "za":
        table = "".join(f"{item},that {name} thing\n" for item in items)
        (built.folder / f"{name}.csv").write_text(f"item,text\n{table}")
    built.build("--own-system", "z=z.csv,a=a.csv", "--judged-system", "a,z", task="ExportStimuli")
    assert "up to date" in built.build(task="ExportStimuli")
    assert "NEW KEY" not in built.build("--own-system", "a=a.csv", task="ExportStimuli")
