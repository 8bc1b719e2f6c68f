"""Scores everything in a study folder, each answer against the key that it came from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import msgspec
import pandas as pd

from pipeline.collect.answers import ANSWERS, Answer
from pipeline.collect.database import hosted_sheets
from pipeline.collect.reading import returned_sheets
from pipeline.design.keys import Key, Source, Trial, load_keys, stray_key_files
from pipeline.design.question import form_of, part_of, question_names
from pipeline.errors import Problem, raise_errors, warning
from pipeline.score.archived import Circumstances, note_the_rest
from pipeline.score.results import JudgeResults, Judgments, KeyResults
from pipeline.score.verdicts import Tally, tally_answers

_UNANSWERED = Answer("", "")


class Scorer(Protocol):
    def described(self, trials: pd.DataFrame) -> pd.DataFrame:
        """With the further columns of the question's answers.csv."""

    def score(self, key: Key, trials: pd.DataFrame, common: Mapping[str, Any]) -> KeyResults:
        """`common` has the fields of `KeyResults`.

        `trials` has a row for each trial: the key's columns, `described` ones, its `group`,
        whether its judge is `excluded`, `seconds`, and a `choice` that is empty unless it counts.
        `listener` is what the model listener found of its first text, if that is known.
        """


@dataclass(frozen=True)
class ScoredStudy:
    """There are no `judgments` if there is nothing to report. `answers` are those that count."""

    judgments: Judgments | None
    answers: pd.DataFrame
    tallies: Mapping[str, Tally]


def score_study(study: Path, given: Circumstances) -> ScoredStudy:
    keys = load_keys(study)
    _check_excluded(given.excluded, keys)
    sheets = returned_sheets(study, keys)
    tallies, problems = tally_answers(keys, sheets + hosted_sheets(study))
    note_the_rest(study, tallies)
    remedy = f"If it holds answers, move it to {ANSWERS}/; else move it away."
    problems += (
        warning(f"keys/{path.name}", "this is no key, or a copy of one, and is passed over", remedy)
        for path in stray_key_files(study)
    )
    if not tallies and not problems:
        if not sheets:
            return ScoredStudy(None, pd.DataFrame(), {})
        # Beside answers, blank files are just work still owed. Alone, they need explaining.
        remedy = "Ask the judge whether they saved their choices before sending them."
        problems = [warning(ANSWERS, "no file here holds a choice", remedy)]
    results, answers = {}, []
    # With no answers at all, the newest key shows the shape of the figures.
    for key in [key for key in keys if key.id in tallies] or keys[-1:]:
        tally = tallies.get(key.id, Tally())
        scorer: Scorer = part_of(key.question, "figures")
        trials = scorer.described(_trials(key, tally, given))
        common = _common_results(key, trials, tally, key.id == given.current_key)
        results[key.id] = scorer.score(key, trials, common)
        answers.append(_answer_table(key, trials, tally))
    # A key with nothing but disputed or released answers leads only if no other can.
    leading = [name for name, each in results.items() if each.answered] or list(results)
    top = given.current_key if given.current_key in leading else next(reversed(leading), None)
    found = Judgments(
        key=top if tallies else None,
        keys=results if tallies else {},
        problems=tuple(problems),
        headline=results[top].headline() if top else {},
    )
    return ScoredStudy(found, pd.concat(answers or [pd.DataFrame()], ignore_index=True), tallies)


def own_columns(key: Key) -> list[str]:
    """Those of answers.csv that situref fills."""
    form = form_of(key.question)
    return list(dict.fromkeys([*form.COLUMNS, *form.fields_of(key.trials[0].facts)]))


def _answer_table(key: Key, trials: pd.DataFrame, tally: Tally) -> pd.DataFrame:
    """A further column of a returned table gets a prefix if its name is taken."""
    own = trials[(trials["choice"] != "") & ~_are_checks(key)][own_columns(key)]
    further = pd.DataFrame([tally.counted[trial].extra for trial in own["trial"]], own.index)
    taken = {*trials.columns, *(c for name in question_names() for c in form_of(name).COLUMNS)}
    return own.join(further.rename(columns={name: f"returned_{name}" for name in taken}))


def _check_excluded(excluded: Sequence[str], keys: Sequence[Key]) -> None:
    judges = sorted({judge for key in keys for judge in key.judges})
    known = {*judges, *(f"{key.id}:{judge}" for key in keys for judge in key.judges)}
    remedy = f"Name one of {', '.join(judges)}, or KEY:JUDGE for the judge of one key alone."
    raise_errors(
        Problem("excluded judges", f'"{name}" is no judge of this study', remedy)
        for name in excluded
        if name not in known
    )


def _trials(key: Key, tally: Tally, given: Circumstances) -> pd.DataFrame:
    trials = pd.DataFrame(msgspec.to_builtins([trial.row() for trial in key.trials]))
    answers = [tally.counted.get(trial.trial, _UNANSWERED) for trial in key.trials]
    judge, excluded = trials["judge"], given.excluded
    return trials.assign(
        choice=[answer.choice for answer in answers],
        seconds=pd.Series([answer.seconds for answer in answers], dtype=float),
        key=key.id,
        group=[given.groups.get(dialog, dialog) for dialog in trials["dialog"]],
        excluded=judge.isin(excluded) | (f"{key.id}:" + judge).isin(excluded),
        disputed=trials["trial"].isin(tally.disputed),
        listener=pd.Series(
            [_found(t, given.listened.get(t.item, {})) for t in key.trials], dtype=float
        ),
    )


def _are_checks(key: Key) -> "pd.Series[bool]":
    return pd.Series([Source.CHECK in trial.sources for trial in key.trials])


def _found(trial: Trial, heard: Mapping[str, float]) -> float | None:
    """By the text, since an earlier key's may not be today's. It may begin with a preposition."""
    texts = filter(None, (trial.texts[0], trial.texts[0].partition(" ")[2]))
    return next((heard[text] for text in texts if text in heard), None)


def _common_results(key: Key, trials: pd.DataFrame, tally: Tally, current: bool) -> dict[str, Any]:
    answers, by_judge = trials[trials["choice"] != ""], trials.groupby("judge", sort=False)
    asked = trials[~_are_checks(key)]
    scored = asked[(asked["choice"] != "") & ~asked["excluded"]]
    groups = scored["group"].nunique()
    unit = "dialogs" if groups == scored["dialog"].nunique() else "groups of dialogs"
    return {
        "question": key.question,
        "current": current,
        "system": key.system,
        "simulated": key.simulated,
        "trials": len(trials),
        "answered": len(answers),
        "judges": tuple(_judge(str(judge), own, tally) for judge, own in by_judge),
        "settled": tuple(answers["trial"][answers["trial"].isin(tally.settled)]),
        "items": asked["item"].nunique(),
        "protocol": key.protocol,
        "unsent": key.unsent,
        "routes": tuple(sorted(tally.routes)),
        "groups": groups,
        "design": key.design,
        "unit": unit if groups > 1 else "items",
        "items_by_judges": key.items_by_judges,
        "replies": dict(sorted(tally.replies.items())),
        "items_by_system": key.items_by_system,
        "uncounted_people": dict(sorted(tally.uncounted_people.items())),
        "erased": tally.erased,
    }


def _judge(judge: str, trials: pd.DataFrame, tally: Tally) -> JudgeResults:
    """How far a judge has come. Their question adds how carefully they worked."""
    is_open, times = trials["choice"] == "", trials["seconds"].dropna()
    return JudgeResults(
        judge=judge,
        excluded=bool(trials["excluded"].any()),
        trials=len(trials),
        answered=int((~is_open).sum()),
        disputed=int(trials["disputed"].sum()),
        owed=Counter(trials["dialog"][is_open & ~trials["disputed"]]),
        median_seconds=round(float(times.median()), 3) if len(times) else None,
        released_answers=tally.set_aside.get(judge, 0),
    )
