import random
from dataclasses import replace

import pytest

from pipeline.design.keys import Protocol, save_key
from pipeline.design.trials import design_key, wordings_of
from pipeline.discourse.segmenter_training import BoundaryScore, SegmenterScores
from pipeline.errors import Problem, Severity
from pipeline.evaluation.results import ANALYSES
from tests.report.builders import Report, make_findings, small_dialogs
from tests.scoring.builders import (
    judgments_of,
    make_key,
    prefer,
    return_download,
    return_table,
    trials_of,
)


@pytest.fixture(scope="package")
def plain():
    """Not marked as simulated, with two test dialogs and nothing optional."""
    return make_findings(small_dialogs(5), tested=2, simulated=False)


@pytest.fixture(scope="package")
def several(full, tmp_path_factory):
    """Three systems are judged. The simulated judge01 always takes option 1."""
    findings, study = full.findings, tmp_path_factory.mktemp("study")
    judged, items = "trees,boosting,own", findings.selection.items
    wordings = wordings_of(items, findings.predictions, judged)
    key = design_key(items, wordings, 6, 0, judged, True, Protocol.PAPER)
    key = replace(key, design=findings.key.design)
    save_key(study, key)
    draw = random.Random(0)
    liked = {
        t: draw.sample(["human", "own", "trees", "boosting"], 4, counts=[4, 3, 2, 1])
        for t in key.trials
    }
    choices = {t: "equal" if t.texts[0] == t.texts[1] else prefer(t, *liked[t]) for t in key.trials}
    return_table(study, "all.csv", choices | dict.fromkeys(trials_of(key, "judge01"), "1"))
    findings = replace(findings, key=key, judgments=judgments_of(study, key.id, []))
    return Report(findings, tmp_path_factory.mktemp("report"))


@pytest.fixture(scope="package")
def full(tmp_path_factory):
    """Has every part. Of the simulated judges only judge04, excluded, likes the system."""
    own = tmp_path_factory.mktemp("own") / "own.csv"
    findings = make_findings(small_dialogs(14), tested=7, analyses=ANALYSES, own=own)
    study, key = tmp_path_factory.mktemp("study"), findings.key
    earlier = make_key(study)
    return_table(study, "earlier.csv", {earlier.trials[0]: "1"})
    save_key(study, key)
    for judge in key.judges:
        liked = ("system", "human") if judge == "judge04" else ("human", "system")
        choices = {
            trial: "equal" if trial.texts[0] == trial.texts[1] else prefer(trial, *liked)
            for trial in trials_of(key, judge)
        }
        about = {"Native language?": f"=<b>{judge} & $x$"}
        return_download(study, f"{judge}.json", key, choices, judge=judge, about=about)
    (study / "answers" / "stray.csv").write_text("trial,choice\ntnosuchtrial,1\n")
    rules, learned, rules_tested, learned_tested = (
        BoundaryScore(0.9, 0.6, f1) for f1 in (0.71, 0.72, 0.73, 0.74)
    )
    findings = replace(
        findings,
        judgments=judgments_of(study, key.id, [f"{key.id}:judge04"]),
        boundaries=SegmenterScores(3, 250, rules, learned, (rules_tested, learned_tested)),
        warnings=[Problem("d01.anvil", "a word is empty", "Fill it.", "line 3", Severity.WARNING)],
    )
    return Report(findings, tmp_path_factory.mktemp("report"))
