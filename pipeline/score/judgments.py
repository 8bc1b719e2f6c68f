"""Scores everything in a study folder, each answer against the key that it came from."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import msgspec
import pandas as pd

from pipeline.collect.answers import ANSWERS, answer_files
from pipeline.collect.database import hosted_sheets
from pipeline.collect.reading import layouts_of, read_sheets
from pipeline.design.keys import Key, Source, Trial, load_keys, stray_key_files
from pipeline.design.question import form_of, part_of
from pipeline.errors import Problem, raise_errors, warning
from pipeline.score.results import JudgeResults, Judgments, KeyResults
from pipeline.score.verdicts import Tally, tally_answers


class Scorer(Protocol):
    def described(self, trials: pd.DataFrame) -> pd.DataFrame:
        """With the further columns of the question's answers.csv."""

    def score(self, key: Key, trials: pd.DataFrame, common: Mapping[str, Any]) -> KeyResults:
        """`common` has the fields of `KeyResults`.

        `trials` has a row for each trial: the key's columns, `described` ones, its `group`,
        whether its judge is `excluded`, `seconds`, and a `choice` that is empty unless it counts.
        `listener` is what the model listener found of its first text, if that is known.
        """


def score_study(
    study: Path,
    current_key: str,
    excluded: Sequence[str],
    groups: Mapping[str, str],
    listened: pd.DataFrame | None = None,
) -> tuple[Judgments | None, pd.DataFrame]:
    """The results, or None if there is nothing to report; and the answers that count.

    A name in `excluded` is a judge in every key (`judge03`) or in one (`<key>:judge03`).
    A dialog that `groups` does not name is a group of its own. `listened` has the model
    listener's choices.
    """
    keys = load_keys(study)
    _check_excluded(excluded, keys)
    layouts = layouts_of(keys)
    sheets = [
        sheet
        for path in answer_files(study)
        for sheet in read_sheets(path, path.relative_to(study).as_posix(), layouts)
    ]
    tallies, problems = tally_answers(keys, sheets + hosted_sheets(study))
    remedy = f"If it holds answers, move it to {ANSWERS}/; else move it away."
    problems += (
        warning(f"keys/{path.name}", "this is no key, or a copy of one, and is passed over", remedy)
        for path in stray_key_files(study)
    )
    if not tallies and not problems:
        if not sheets:
            return None, pd.DataFrame()
        # Beside answers, blank files are just work still owed. Alone, they need explaining.
        remedy = "Ask the judge whether they saved their choices before sending them."
        problems = [warning(ANSWERS, "no file here holds a choice", remedy)]
    results, answers = {}, []
    # With no answers at all, the newest key shows the shape of the figures.
    for key in [key for key in keys if key.id in tallies] or keys[-1:]:
        tally = tallies.get(key.id, Tally())
        scorer: Scorer = part_of(key.question, "figures")
        trials = _trials(key, tally, excluded, groups).assign(listener=_found_by(listened, key))
        trials, form = scorer.described(trials), form_of(key.question)
        common = _common_results(key, trials, tally, key.id == current_key)
        results[key.id] = scorer.score(key, trials, common)
        columns = dict.fromkeys([*form.COLUMNS, *form.fields_of(key.trials[0].facts)])
        answers.append(trials[(trials["choice"] != "") & ~_are_checks(key)][list(columns)])
    # A key with nothing but disputed or released answers leads only if no other can.
    leading = [name for name, each in results.items() if each.answered] or list(results)
    top = current_key if current_key in leading else next(reversed(leading), None)
    found = Judgments(
        key=top if tallies else None,
        keys=results if tallies else {},
        problems=tuple(problems),
        headline=results[top].headline() if top else {},
    )
    return found, pd.concat(answers or [pd.DataFrame()], ignore_index=True)


def _check_excluded(excluded: Sequence[str], keys: Sequence[Key]) -> None:
    judges = sorted({judge for key in keys for judge in key.judges})
    known = {*judges, *(f"{key.id}:{judge}" for key in keys for judge in key.judges)}
    remedy = f"Name one of {', '.join(judges)}, or KEY:JUDGE for the judge of one key alone."
    raise_errors(
        Problem("excluded judges", f'"{name}" is no judge of this study', remedy)
        for name in excluded
        if name not in known
    )


def _trials(
    key: Key, tally: Tally, excluded: Sequence[str], groups: Mapping[str, str]
) -> pd.DataFrame:
    answers = {trial: answer for trial, *answer in tally.counted}
    trials = pd.DataFrame(msgspec.to_builtins([trial.row() for trial in key.trials]))
    trials[["choice", "seconds", "settled"]] = pd.DataFrame(
        [answers.get(trial.trial, ("", None, False)) for trial in key.trials]
    )
    return trials.astype({"seconds": float}).assign(
        key=key.id,
        group=[groups.get(dialog, dialog) for dialog in trials["dialog"]],
        excluded=trials["judge"].isin(excluded) | (f"{key.id}:" + trials["judge"]).isin(excluded),
        disputed=trials["trial"].isin(tally.disputed),
    )


def _are_checks(key: Key) -> "pd.Series[bool]":
    return pd.Series([Source.CHECK in trial.sources for trial in key.trials])


def _found_by(listened: pd.DataFrame | None, key: Key) -> "pd.Series[float]":
    """It goes by the text, since an earlier key's may not be today's."""
    heard: dict[str, dict[str, float]] = defaultdict(dict)
    if listened is not None and len(listened):
        for item, text, found in listened[["item", "text", "found"]].to_numpy():
            heard[item][text] = found

    def found_in(trial: Trial) -> float | None:
        # An option may begin with the preposition of its gap.
        texts = filter(None, (trial.texts[0], trial.texts[0].partition(" ")[2]))
        return next((heard[trial.item][text] for text in texts if text in heard[trial.item]), None)

    return pd.Series(map(found_in, key.trials), dtype=float)


def _common_results(key: Key, trials: pd.DataFrame, tally: Tally, current: bool) -> dict[str, Any]:
    answers, by_judge = trials[trials["choice"] != ""], trials.groupby("judge", sort=False)
    return {
        "question": key.question,
        "current": current,
        "system": key.system,
        "simulated": key.simulated,
        "trials": len(trials),
        "answered": len(answers),
        "judges": tuple(_judge(str(judge), own, tally) for judge, own in by_judge),
        "settled": tuple(answers["trial"][answers["settled"]]),
        "items": trials["item"][~_are_checks(key)].nunique(),
        "protocol": key.protocol,
        "unsent": key.unsent,
        "routes": tuple(sorted(tally.routes)),
        "groups": answers["group"][~answers["excluded"]].nunique(),
        "design": key.design,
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
        released_answers=tally.released[judge],
        about=dict(sorted(tally.about.get(judge, {}).items())),
    )
