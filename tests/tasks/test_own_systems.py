"""A new system is one file: a run trains, scores, cross-validates, reports and judges it."""

import json
import re
import shutil

import pandas as pd
import pytest

from pipeline.systems.lineup import lineup_with
from tests.tasks.running import ROOT

TOY = ("--own-system", "toy=toy:LastWord")
SPY = """
import pandas as pd
from pipeline.systems import System

PAIRS = {"d01": "d02", "d02": "d01", "d03": "d04", "d04": "d03", "d05": "", "d06": ""}

class Spy(System):
    def fit(self, situations, frames):
        self.trained = {item[:3] for item in frames.index}

    def predict(self, situations):
        items = situations.features.index
        is_parted = [bool({i[:3], PAIRS[i[:3]]} & self.trained) for i in items]
        return pd.DataFrame({"pronoun": is_parted})
"""


@pytest.fixture
def project(built):
    shutil.copy(ROOT / "tests/systems/toy.py", built.folder)
    return built


def test_a_toy_goes_through_the_whole_pipeline(project):
    said = project.build(*TOY, "--judged-system", "toy", "--analyses", "cross-validation")
    assert len(re.findall(r"gradient boosting [\d.]+%[^,]*, toy [\d.]+%", said)) == 4
    predictions = pd.read_csv(project.out / "predictions.csv", index_col="item")
    metrics = json.loads((project.out / "metrics.json").read_bytes())["exact_match"]
    assert metrics["toy"] == (predictions["toy"] == predictions["human"]).mean() > 0
    assert ("toy", "trees") in {(test["first"], test["second"]) for test in metrics["differences"]}
    analyses = json.loads((project.out / "analyses.json").read_bytes())
    assert analyses["cross_validation"]["exact_match"]["toy"] > 0
    key = pd.read_csv(project.study / "keys" / re.search(r"k[0-9a-f]{10}\.csv", said)[0])
    shown = key[key["source_1"] == "system"]
    assert list(shown["text_1"]) == list(predictions["toy_text"][shown["item"]])
    report = (project.out / "report.html").read_text("utf-8")
    assert "A toy went by the last word." in report and "sets toy against the speaker" in report


def test_an_edit_to_its_file_or_one_beside_it_runs_it_again_and_no_other(project, reference):
    project.build(*TOY)
    project.edit("toy.py", "said.mode()[0]", "said.min()")
    assert "toy.py changed" in project.build(*TOY)
    assert {step for step in project.rebuilt() if "-" in step} == {"Predict-toy"}
    assert project.result() == project.clean_result(*TOY)
    (project.folder / "helpers.py").touch()
    assert "helpers.py was added" in project.build(*TOY)
    project.build()
    assert project.result() == reference.result()


def test_cross_validation_keeps_the_corpuss_groups_together(project):
    (project.folder / "spy.py").write_text(SPY, encoding="utf-8")
    with (project.corpus / "corpus.toml").open("a", encoding="utf-8") as file:
        file.write('[groups]\na = ["d01", "d02"]\nb = ["d03", "d04"]\n')
    project.edit("luigi.cfg", "judges", "test_dialogs = d05\njudges")
    project.build("--own-system", "spy:Spy", "--analyses", "cross-validation")
    analyses = json.loads((project.out / "analyses.json").read_bytes())
    assert analyses["cross_validation"]["pronouns"]["use"]["own"]["pronouns"] == 0
    assert analyses["folds"] == 4
    assert "has no texts" in project.refuse("--own-system", "spy:Spy", "--judged-system", "own")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("absent:LastWord", "there is no module absent"),
        ("toy:Lastword", "no subclass of System called Lastword"),
        ("broken:Any", "broken:Any, line 2: this system failed with ModuleNotFoundError"),
    ],
)
def test_a_class_that_cannot_be_had_is_explained(project, source, message):
    (project.folder / "broken.py").write_text("\nimport no_such_library\n", encoding="utf-8")
    assert message in project.refuse("--own-system", source)


def test_no_other_code_names_a_system():
    names = "|".join(lineup_with({"own": "module:Class"}).keys() - {"random"})
    files = (f for top in ("pipeline", "tasks") for f in (ROOT / top).rglob("*.*"))
    naming = {
        file.relative_to(ROOT).as_posix()
        for file in files
        if file.suffix in (".py", ".html") and file.parent.name != "systems"
        if re.search(rf"""["']({names})["']""", file.read_text("utf-8"))
    }
    assert naming == {"pipeline/report/templates/report.html"}  # the section that draws the trees
