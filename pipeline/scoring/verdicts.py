"""Matches answers to the keys' trials, and decides which of them count."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pipeline.corpus.names import first_few
from pipeline.errors import Problem, warning
from pipeline.scoring.answers import ANSWERS, Answer, Sheet
from pipeline.study.keys import Key, Trial

SETTLED = f"{ANSWERS}/settled.csv"
_HOW_TO_SETTLE = f"Ask the judge, and put the right choice in {SETTLED} (columns trial,choice)"
_NAMED_AT_MOST = 10
_Returned = tuple[str, Answer]


@dataclass
class Tally:
    """All that came back for one key. `released` and `about` are by judge.

    `counted` has, for each trial with an answer that counts: its ID, choice, seconds and whether
    the researcher settled it.
    """

    counted: list[tuple[str, str, float | None, bool]] = field(default_factory=list)
    disputed: set[str] = field(default_factory=set)
    released: Counter[str] = field(default_factory=Counter)
    about: dict[str, dict[str, str]] = field(default_factory=dict)
    routes: set[str] = field(default_factory=set)


def tally_answers(
    keys: Sequence[Key], sheets: Sequence[Sheet]
) -> tuple[dict[str, Tally], list[Problem]]:
    """A tally for each key that has answers, and all that could not be counted."""
    owners = {trial.trial.casefold(): (key.id, trial) for key in keys for trial in key.trials}
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    returned: defaultdict[tuple[str, Trial], list[_Returned]] = defaultdict(list)
    problems = [problem for sheet in sheets for problem in sheet.problems]
    # Oldest first, so that what judges last said about themselves stands.
    for sheet in sorted(sheets, key=_last_answered):
        unknown = []
        for answer in sheet.answers:
            owner = owners.get(answer.trial.casefold())
            if owner is None or sheet.key not in ("", owner[0]):
                unknown.append(answer.trial)
                continue
            key_id, trial = owner
            tally = tallies[key_id]
            if sheet.released:
                tally.released[trial.judge] += 1
            else:
                returned[key_id, trial].append((sheet.file, answer))
                tally.about.setdefault(trial.judge, {}).update(sheet.about)
                tally.routes.update([sheet.route] if sheet.file.lower() != SETTLED else [])
        if unknown:
            problems.append(_unknown_trials(sheet, unknown))
    for key in keys:
        for trial in key.trials:
            if answers := returned.get((key.id, trial)):
                problems += _decide(trial, answers, tallies[key.id])
    return dict(tallies), problems


def _last_answered(sheet: Sheet) -> str:
    return max((answer.answered_at for answer in sheet.answers), default="")


def _decide(trial: Trial, answers: list[_Returned], tally: Tally) -> list[Problem]:
    rulings = [(file, answer) for file, answer in answers if file.lower() == SETTLED]
    answers = rulings or answers
    intact = [answer for _, answer in answers if not any(_edits(trial, answer))]
    problems = [
        _edited(trial, file, answer) for file, answer in answers if any(_edits(trial, answer))
    ]
    conflict = len({answer.choice for _, answer in answers}) > 1
    if conflict:
        problems.append(_conflict(trial, answers))
    problems += (_doubt(trial, file) for file, answer in answers if answer.is_doubtful)
    if conflict or not intact:
        tally.disputed.add(trial.trial)
    else:
        seconds = max((each.seconds for each in intact if each.seconds is not None), default=None)
        tally.counted.append((trial.trial, intact[0].choice.value, seconds, bool(rulings)))
    return problems


def _edits(trial: Trial, answer: Answer) -> Iterator[str]:
    options = ((answer.option_1, trial.text_1), (answer.option_2, trial.text_2))
    for number, (shown, text) in enumerate(options, start=1):
        if shown is not None and _plain(shown) != _plain(text):
            yield f'option {number} reads "{shown}", where the key has "{text}"'


def _plain(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()


def _edited(trial: Trial, file: str, answer: Answer) -> Problem:
    edits = "; ".join(_edits(trial, answer))
    cause = f"trial {trial.trial} of {trial.judge} was edited, so this answer is not counted"
    return warning(file, f"{cause}: {edits}", f"{_HOW_TO_SETTLE}.", answer.where)


def _conflict(trial: Trial, answers: list[_Returned]) -> Problem:
    versions = dict.fromkeys(
        f'"{answer.choice}" in {file}' + (f" at {answer.answered_at}" if answer.answered_at else "")
        for file, answer in answers
    )
    cause = f"trial {trial.trial} of {trial.judge} has conflicting answers, so none is counted"
    remedy = f"{_HOW_TO_SETTLE}, or move a superseded file out of {ANSWERS}/."
    if len({answer.answered_at for _, answer in answers} - {""}) > 1:
        remedy = f"The later answer may be a change of mind. {remedy}"
    return warning(answers[-1][0], f"{cause}: {', '.join(versions)}", remedy)


def _doubt(trial: Trial, file: str) -> Problem:
    cause = (
        f"trial {trial.trial} of {trial.judge} counts with the choice that arrived last, "
        "but by the judge's clock another was made later"
    )
    return warning(file, cause, f"{_HOW_TO_SETTLE}.")


def _unknown_trials(sheet: Sheet, trials: list[str]) -> Problem:
    owner = f"keys/{sheet.key}.csv" if sheet.key else "a key in keys/"
    return warning(
        sheet.file,
        f"answers to unknown trials are not counted: {first_few(trials, _NAMED_AT_MOST)}",
        f"Each must be a trial of {owner}. Mend a mistyped ID, or restore the key if it is gone.",
    )
