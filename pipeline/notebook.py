"""A corpus and a run's results as data frames. See docs/notebooks.md."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from pipeline.build.journal import Journal
from pipeline.build.store import Store
from pipeline.checking.corpus import check_whole, corpus_reader, summarise, take_inventory
from pipeline.checking.dialogs import load_checked
from pipeline.corpus.dialog import Dialog
from pipeline.design.question import DEFAULT_QUESTION, form_of
from pipeline.errors import Problem, input_error, raise_errors
from pipeline.features.values import VERBATIM
from pipeline.formats.cells import parse_number, unguard
from pipeline.loading.discovery import discover
from pipeline.loading.settings_file import load_settings

# Users' words and IDs, which stay text even where they look like a number or a Boolean.
_TEXTS = {
    *"item dialog group speaker referent target choice File Where Question Answer".split(),
    *VERBATIM,
}


@dataclass(frozen=True, repr=False)
class Corpus:
    dialogs: Mapping[str, Dialog]
    warnings: tuple[Problem, ...]

    @cached_property
    def words(self) -> pd.DataFrame:
        rows = (
            (name, turn.speaker, number, word.span.start, word.span.end, word.text)
            for name, dialog in self.dialogs.items()
            for number, turn in enumerate(dialog.turns)
            for word in turn.words
        )
        return pd.DataFrame(rows, columns=["dialog", "speaker", "turn", "start", "end", "text"])

    @cached_property
    def mentions(self) -> pd.DataFrame:
        rows = (
            (
                name,
                said.speaker,
                said.span.start,
                said.span.end,
                said.referent,
                dialog.text_of(said),
            )
            for name, dialog in self.dialogs.items()
            for said in dialog.mentions
        )
        return pd.DataFrame(rows, columns=["dialog", "speaker", "start", "end", "referent", "text"])


@dataclass(frozen=True)
class Results:
    """Each part is read when it is first asked for."""

    out: Path

    @cached_property
    def features(self) -> pd.DataFrame:
        return _read(self.current("features.csv", "ExtractFeatures"))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return _read(self.current("predictions.csv", "Evaluate"))

    @cached_property
    def metrics(self) -> Any:
        return json.loads(self.current("metrics.json", "Evaluate").read_bytes())

    @cached_property
    def answers(self) -> pd.DataFrame:
        if not (self.out / "judgments.json").exists():
            return pd.DataFrame(columns=list(form_of(DEFAULT_QUESTION).COLUMNS))
        return _read(self.current("answers.csv", "ScoreJudgments"))

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        files = sorted(self.current("tables", "FullPipeline").glob("*.csv"))
        return {file.stem: _read(file) for file in files}

    def current(self, name: str, goal: str) -> Path:
        """The path of a result, unless it is missing or out of date. The task `goal` makes it."""
        remedy = f"Run: luigi --module tasks {goal}"
        if not (self.out / name).exists():
            raise input_error(self.out / name, "no run has made this yet", remedy)
        store = Store({"out": self.out})
        if name in store.outdated() or any(each.error for each in Journal(store.state).entries()):
            raise input_error(self.out / name, "the last run failed or left it out of date", remedy)
        return self.out / name


def load_corpus(folder: str | PathLike[str]) -> Corpus:
    """Reads and checks the folder as a run does. All its errors are raised together."""
    folder = Path(folder).expanduser()
    settings = load_settings(folder)
    listing, reader = discover(folder, settings), corpus_reader(folder, settings)
    loaded = {name: load_checked(reader, files) for name, files in listing.dialogs.items()}
    problems = check_whole(folder, settings, listing, [take_inventory(reader, loaded.values())])
    raise_errors(summarise(problems))
    return Corpus({n: each.dialog for n, each in loaded.items() if each.dialog}, tuple(problems))


def load_results(out: str | PathLike[str] = "out") -> Results:
    out = Path(out).expanduser().resolve()
    if not (out / "features.csv").exists():
        raise input_error(out, "this folder holds no results", "Give the --out of a run.")
    return Results(out)


def _read(path: Path) -> pd.DataFrame:
    """pandas alone would take the dialog "007" for 7, and the word "null" for nothing."""
    texts = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""])
    return pd.DataFrame({name: _typed(str(name), column) for name, column in texts.items()})


def _typed(name: str, column: "pd.Series[str]") -> "pd.Series[Any]":
    values = set(column.dropna())
    if name not in _TEXTS and not re.fullmatch(r"(.*_)?text|text_\d+", name):
        if values and values <= {"true", "false"}:
            flags = column.map({"true": True, "false": False})
            return flags.astype("boolean") if column.hasnans else flags.astype(bool)
        if all("," not in value and parse_number(value) is not None for value in values):
            return pd.to_numeric(column)
    return column.map(unguard, na_action="ignore")
