"""Exporting and scoring 3,000 items of OneCommon for each question, against preferences."""

import shutil
import tomllib
from pathlib import Path

import tomli_w

from benchmarks.commands import import_corpus, luigi
from benchmarks.figures import Figure
from pipeline.design.keys import Trial, load_keys
from pipeline.formats.tables import write_table
from pipeline.seeding import seeded

ITEMS = 3000


def run(work: Path) -> list[Figure]:
    import_corpus("onecommon", work)
    # The usual third of the dialogs has too few items.
    settings = tomllib.loads((file := work / "corpus" / "corpus.toml").read_text("utf-8"))
    del settings["groups"]
    tested = [path.stem for path in sorted(work.glob("corpus/*.anvil"))[::2]]
    file.write_text(tomli_w.dumps(settings | {"test_dialogs": tested}), "utf-8")
    usual, figures = _seconds(work, "prefer"), []
    for question in ("identify", "rate"):
        for what, own, other in zip(
            ("a cold export", "scoring"), _seconds(work, question), usual, strict=True
        ):
            label = f"{what} of {ITEMS:,} items of OneCommon, to {question}"
            figures.append(Figure(label, own, "preferences", other, 1.2))
    return figures


def _seconds(work: Path, question: str) -> tuple[float, float]:
    for folder in ("out", "study"):
        shutil.rmtree(work / folder, ignore_errors=True)
    options = f"--corpus corpus --question {question} --max-items {ITEMS} --judges 100".split()
    export = luigi(work, "ExportStimuli", *options, expect="beyond --max-items").seconds
    (key,), scoring = load_keys(work / "study"), []
    (work / "study" / "answers").mkdir()
    for seed in range(3):
        rows = ((trial.trial, _choice(trial, question, seed), 2) for trial in key.trials)
        write_table(work / "study/answers/all.csv", ("trial", "choice", "seconds"), rows)
        answered = f"{len(key.trials)} of {len(key.trials)} trials"
        scoring.append(luigi(work, "ScoreJudgments", expect=answered).seconds)
    return export, min(scoring)


def _choice(trial: Trial, question: str, seed: int) -> str:
    draw = seeded(seed, trial.trial)
    if question == "identify":
        return draw.choice(str(trial.facts["objects"]).split(", "))
    return " ".join(draw.choices("1234567", k=2)) if question == "rate" else draw.choice("12")
