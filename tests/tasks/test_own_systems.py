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
SHY = """
from pipeline.systems import System

class Shy(System):
    def predict(self, situations):
        return situations.features.assign(text="", miss="unsure")[["text", "miss"]]
"""
WEIGHED = """
import ctypes, secrets
import pandas as pd
from pipeline.systems import System

class Weighed(System):
    def fit(self, situations, frames):
        self.weights, library = ctypes.create_string_buffer(10), ctypes.CDLL(None)
        library.read(library.open({!r}.encode(), 0), self.weights, 9)

    def predict(self, situations):
        frame = self.weights.value.decode()
        answer = {{"text": secrets.token_hex()}} if frame == "by chance" else {{"frame": frame}}
        return pd.DataFrame(answer, situations.features.index)
"""


@pytest.fixture
def project(exported):
    shutil.copy(ROOT / "tests/systems/toy.py", exported.folder)
    return exported


def test_a_toy_goes_through_the_whole_pipeline(project):
    project.task = "FullPipeline"
    said = project.build(*TOY, "--judged-system", "toy", "--analyses", "cross-validation")
    assert len(re.findall(r"gradient boosting [\d.]+%[^,]*, toy [\d.]+%", said)) == 5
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


def test_an_edit_to_its_file_runs_it_again_and_no_other(project):
    before = project.result()
    project.build(*TOY)
    project.edit("toy.py", "said.mode()[0]", "said.min()")
    assert "toy.py changed" in project.build(*TOY)
    assert {step for step in project.rebuilt() if "-" in step} == {"Predict-toy"}
    assert project.result() == project.clean_result(*TOY)
    project.build()
    assert project.result() == before


@pytest.mark.extra
def test_a_file_that_c_code_opens_anywhere_leaves_no_stale_prediction(project, tmp_path):
    def scores(*args):
        said = project.build(*args, task="Evaluate")
        tested, folds = (pd.read_csv(project.out / f"{n}predictions.csv") for n in ("", "cv-"))
        return said, {*tested["mine"], *folds["mine"]}

    (project.folder / "mine.py").write_text(WEIGHED.format(str(tmp_path / "weights")), "utf-8")
    options = ("--own-system", "mine=mine:Weighed", "--analyses", "cross-validation")
    (tmp_path / "weights").write_bytes(b"none/it/-")
    assert scores(*options)[1] == {"none/it/-"}
    (tmp_path / "weights").write_bytes(b"the/one/+")
    said, frames = scores(*options, "--judged-system", "mine")
    assert frames == {"the/one/+"} and "the class of mine is asked in every run" in said
    assert not project.rebuilt_kinds() & {"CrossValidate", "Train"}


def test_new_weights_make_new_trials_but_neither_a_rerun_nor_chance_does(project, tmp_path):
    (project.folder / "mine.py").write_text(WEIGHED.format(str(tmp_path / "weights")), "utf-8")
    (tmp_path / "weights").write_bytes(b"none/it/-")
    options = ("--own-system", "mine=mine:Weighed", "--judged-system", "mine")
    project.build(*options, task="ExportStimuli")
    project.build(*options, task="ExportStimuli")
    assert project.rebuilt() == {"Predict-mine"}
    (tmp_path / "weights").write_bytes(b"the/one/+")
    assert "NEW KEY" in project.build(*options, task="ExportStimuli")
    assert set(pd.read_csv(project.out / "predictions.csv")["mine"]) == {"the/one/+"}
    before = project.result()
    (tmp_path / "weights").write_bytes(b"by chance")
    assert "mine never answers alike twice" in project.refuse(*options)
    assert project.result().items() >= before.items()


def test_a_class_may_say_that_it_has_no_phrase(project):
    (project.folder / "shy.py").write_text(SHY, encoding="utf-8")
    said = project.build("--own-system", "shy=shy:Shy", "--analyses", "cross-validation")
    assert "misses: unsure 24" in said and "misses: unsure 72" in said


@pytest.mark.parametrize("workers", [1, 2])
def test_a_class_that_ends_its_process_fails_the_run_by_name(project, workers):
    (project.folder / "gone.py").write_text("import os\nprint('bye')\nos._exit(0)\n", "utf-8")
    said = project.refuse("--own-system", "mine=gone:Any", "--workers", workers, task="Evaluate")
    assert "the process of the system mine ended" in said and "bye" in said


def test_cross_validation_keeps_the_corpuss_groups_together(project):
    (project.folder / "spy.py").write_text(SPY, encoding="utf-8")
    with (project.corpus / "corpus.toml").open("a", encoding="utf-8") as file:
        file.write('[groups]\na = ["d01", "d02"]\nb = ["d03", "d04"]\n')
    project.edit("luigi.cfg", "judges", "test_dialogs = d05\njudges")
    project.build("--own-system", "spy:Spy", "--analyses", "cross-validation", task="Evaluate")
    analyses = json.loads((project.out / "analyses.json").read_bytes())
    assert analyses["cross_validation"]["pronouns"]["use"]["own"]["pronouns"] == 0
    assert analyses["folds"] == 4
    assert "has no texts" in project.refuse("--own-system", "spy:Spy", "--judged-system", "own")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("absent:LastWord", "there is no module absent"),
        ("toy:Lastword", "no subclass of System called Lastword"),
        ("broken:Any", "broken:Any, line 2: the system own failed with ModuleNotFoundError"),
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
