"""Keys, and simulated judges' files for them."""

import json

from pipeline.design.items import Item
from pipeline.design.keys import Protocol, save_key
from pipeline.design.trials import design_key
from pipeline.formats.anvil import Annotation, Track, write_anvil
from pipeline.score.archived import Circumstances
from pipeline.score.judgments import score_study
from pipeline.span import Span
from tests.builders import worded


def make_key(study, items=12, judges=4, seed=0):
    """Every fourth item has the human's text as the system's, and every third a borrowed one."""
    targets = [
        Item(f"d{n // 6:03}-{n}", f"d{n // 6:03}", "g", "B1", *[Span(n, n + 0.5)] * 2, n, n)
        for n in range(items)
    ]
    wordings = {
        item.id: worded("the café door", "it" if n % 4 else "the café door", "a door", n % 3 == 0)
        for n, item in enumerate(targets)
    }
    key = design_key(targets, wordings, judges, seed, "trees", True, Protocol.PAPER)
    save_key(study, key)
    return key


def judgments_of(study, key, excluded):
    return score_study(study, Circumstances(key, excluded)).judgments


def replies_of(study, key, judge="judge01"):
    return score_study(study, Circumstances(key)).tallies[key].about[judge]


def trials_of(key, judge):
    return [trial for trial in key.trials if trial.judge == judge]


def prefer(trial, *sources):
    """The choice of a judge who likes `sources` in this order, and otherwise says equal."""
    sides = {trial.sources[0]: "1", trial.sources[1]: "2"}
    return next((sides[source] for source in sources if source in sides), "equal")


def _answer_path(study, name):
    path = study / "answers" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def return_table(study, name, choices):
    path = _answer_path(study, name)
    rows = "".join(f"{trial.trial},{choice}\n" for trial, choice in choices.items())
    path.write_text(f"trial,choice\n{rows}", encoding="utf-8")
    return path


def return_download(study, name, key, choices, at="2026-01-01T10:00:00Z", **fields):
    answers = [
        {"trial": trial.trial, "choice": choice, "seconds": 2.0 + n, "plays": 1, "answered_at": at}
        | {"option_1": trial.texts[0], "option_2": trial.texts[1]}
        for n, (trial, choice) in enumerate(choices.items())
    ]
    download = {"format": 1, "kind": "situref-answers", "key": key.id, "about": {}}
    path = _answer_path(study, name)
    path.write_text(json.dumps(download | {"answers": answers} | fields), encoding="utf-8")
    return path


def write_judge_anvil(path, choices, shift=0.0):
    rows = [
        (
            trial.start + shift,
            trial.end + shift,
            {"trial": trial.trial, "option_1": trial.texts[0], "option_2": trial.texts[1]}
            | ({"choice": choice} if choice else {}),
        )
        for trial, choice in choices.items()
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    write_anvil(Annotation.of([Track.primary("trials", rows)]), path)
    return path


def return_anvil(study, name, choices, shift=0.0):
    return write_judge_anvil(_answer_path(study, name), choices, shift)
