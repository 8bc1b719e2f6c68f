"""Scores everything in a study folder, each answer against the key that it came from."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import pandas as pd
from scipy.special import bdtr

from pipeline.errors import Problem, raise_errors, warning
from pipeline.scoring.answers import ANSWER_COLUMNS, ANSWERS, Choice, answer_files
from pipeline.scoring.database import hosted_sheets
from pipeline.scoring.figures import analyse
from pipeline.scoring.reading import read_sheets
from pipeline.scoring.results import FORMAT, JudgeResults, Judgments, KeyResults
from pipeline.scoring.verdicts import Tally, tally_answers
from pipeline.study.keys import Key, Source, load_keys, stray_key_files

# Where flags begin: a p, a share of ties, and seconds. The last two need ENOUGH trials.
SIDE_BIAS, MOST_TIES, FASTEST, ENOUGH = 0.001, 0.9, 1.0, 20


def score_study(
    study: Path, current_key: str, excluded: Sequence[str], groups: Mapping[str, str]
) -> tuple[Judgments | None, pd.DataFrame]:
    """The results, or None if there is nothing to report; and the answers that count.

    A name in `excluded` is a judge in every key (`judge03`) or in one (`<key>:judge03`).
    A dialog that `groups` does not name is a group of its own.
    """
    keys = load_keys(study)
    _check_excluded(excluded, keys)
    sheets = [
        sheet
        for path in answer_files(study)
        for sheet in read_sheets(path, path.relative_to(study).as_posix())
    ]
    tallies, problems = tally_answers(keys, sheets + hosted_sheets(study))
    remedy = f"If it holds answers, move it to {ANSWERS}/; else move it away."
    problems += (
        warning(f"keys/{path.name}", "this is no key, or a copy of one, and is passed over", remedy)
        for path in stray_key_files(study)
    )
    if not tallies and not problems:
        if not sheets:
            return None, pd.DataFrame(columns=ANSWER_COLUMNS)
        # Beside answers, blank files are just work still owed. Alone, they need explaining.
        remedy = "Ask the judge whether they saved their choices before sending them."
        problems = [warning(ANSWERS, "no file here holds a choice", remedy)]
    trials = {key.id: _trials(key, tallies.get(key.id, Tally()), excluded) for key in keys}
    for rows in trials.values():
        rows["group"] = [groups.get(dialog, dialog) for dialog in rows["dialog"]]
    results = {
        key.id: _score_key(key, trials[key.id], tallies[key.id], key.id == current_key)
        for key in keys
        if key.id in tallies
    }
    everything = pd.concat(trials.values(), ignore_index=True)
    answers = everything[everything["choice"] != ""]
    # A key with nothing but disputed or released answers leads only if no other can.
    leading = [name for name, each in results.items() if each.answered] or list(results)
    top = current_key if current_key in leading else next(reversed(leading), None)
    figures = (results[top].results if top else analyse(answers)).with_identical
    found = Judgments(
        *(FORMAT, top, figures.comparisons, figures.agreement, results, tuple(problems)),
        *(figures.pairs, figures.ranking),
    )
    return found, answers[ANSWER_COLUMNS]


def _check_excluded(excluded: Sequence[str], keys: Sequence[Key]) -> None:
    judges = sorted({judge for key in keys for judge in key.judges})
    known = {*judges, *(f"{key.id}:{judge}" for key in keys for judge in key.judges)}
    remedy = f"Name one of {', '.join(judges)}, or KEY:JUDGE for the judge of one key alone."
    raise_errors(
        Problem("excluded judges", f'"{name}" is no judge of this study', remedy)
        for name in excluded
        if name not in known
    )


def _trials(key: Key, tally: Tally, excluded: Sequence[str]) -> pd.DataFrame:
    """A row for each trial. `choice` is empty unless it has an answer that counts."""
    answers = {trial: answer for trial, *answer in tally.counted}
    trials = pd.DataFrame(msgspec.to_builtins(key.trials))
    trials[["choice", "seconds", "settled"]] = pd.DataFrame(
        [answers.get(trial.trial, ("", None, False)) for trial in key.trials]
    )
    choice, judge = trials["choice"], trials["judge"]
    sides = [
        (choice == Choice.OPTION_1, trials["source_1"]),
        (choice == Choice.OPTION_2, trials["source_2"]),
    ]
    return trials.astype({"seconds": float}).assign(
        key=key.id,
        preferred=choice.case_when(sides),
        identical=trials["text_1"] == trials["text_2"],
        excluded=judge.isin(excluded) | (f"{key.id}:" + judge).isin(excluded),
        disputed=trials["trial"].isin(tally.disputed),
    )


def _score_key(key: Key, trials: pd.DataFrame, tally: Tally, current: bool) -> KeyResults:
    answers = trials[trials["choice"] != ""]
    counted = answers[~answers["excluded"]]
    return KeyResults(
        current=current,
        system=key.system,
        simulated=key.simulated,
        trials=len(trials),
        answered=len(answers),
        results=analyse(counted, key.systems),
        before_exclusions=analyse(answers, key.systems) if trials["excluded"].any() else None,
        judges=tuple(_judge(str(j), own, tally) for j, own in trials.groupby("judge", sort=False)),
        borrowed_items=tuple(sorted(set(trials["item"][trials["borrowed"]]))),
        settled=tuple(answers["trial"][answers["settled"]]),
        items=trials["item"].nunique(),
        protocol=key.protocol,
        unsent=key.unsent,
        routes=tuple(sorted(tally.routes)),
        groups=counted["group"].nunique(),
        identical_share=_identical_shares(key),
        design=key.design,
    )


def _identical_shares(key: Key) -> dict[str, float]:
    order = [*key.systems, Source.HUMAN, Source.RANDOM]
    pairs, identical = Counter(key.unsent), Counter(key.unsent)
    for trial in key.trials:
        name = "_vs_".join(sorted((trial.source_1, trial.source_2), key=order.index))
        pairs[name] += 1
        identical[name] += trial.text_1 == trial.text_2
    return {name: round(identical[name] / count, 6) for name, count in sorted(pairs.items())}


def _judge(judge: str, trials: pd.DataFrame, tally: Tally) -> JudgeResults:
    """How far a judge has come, and signs of how carefully they worked."""
    is_open, choices = trials["choice"] == "", trials["choice"]
    ones, twos, ties = (int((choices == choice).sum()) for choice in Choice)
    checks, times = choices[trials["identical"] & ~is_open], trials["seconds"].dropna()
    tail = float(bdtr(min(ones, twos), ones + twos, 0.5))
    results = JudgeResults(
        judge=judge,
        excluded=bool(trials["excluded"].any()),
        trials=len(trials),
        answered=ones + twos + ties,
        disputed=int(trials["disputed"].sum()),
        owed=Counter(trials["dialog"][is_open & ~trials["disputed"]]),
        option_1=ones,
        option_2=twos,
        equal=ties,
        option_1_share=ones / (ones + twos) if ones + twos else None,
        side_bias_p=float(f"{min(1.0, 2 * tail):.6g}") if ones + twos else None,
        median_seconds=round(float(times.median()), 3) if len(times) else None,
        identical=len(checks),
        identical_called_equal=int((checks == Choice.EQUAL).sum()),
        released_answers=tally.released[judge],
        about=dict(sorted(tally.about.get(judge, {}).items())),
    )
    return replace(results, flags=tuple(_flags(results)))


def _flags(judge: JudgeResults) -> Iterator[str]:
    sided, differing = judge.option_1 + judge.option_2, judge.answered - judge.identical
    if judge.side_bias_p is not None and judge.side_bias_p < SIDE_BIAS:
        side, count = max((1, judge.option_1), (2, judge.option_2), key=lambda each: each[1])
        yield f"option {side} in {count} of {sided}"
    if judge.identical >= 2 and 2 * judge.identical_called_equal < judge.identical:
        yield f"{judge.identical_called_equal} of {judge.identical} identical pairs called equal"
    ties = judge.equal - judge.identical_called_equal
    if differing >= ENOUGH and ties > MOST_TIES * differing:
        yield f"{ties} of {differing} differing pairs called equal"
    if judge.answered >= ENOUGH and (seconds := judge.median_seconds) and seconds < FASTEST:
        yield f"a median of {seconds:.1f} s a trial"
