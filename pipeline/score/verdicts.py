"""Matches answers to the keys' trials, and decides which of them count."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from pipeline.collect.answers import ANSWERS, Answer, Sheet
from pipeline.corpus.names import first_few
from pipeline.design.keys import Key, Trial
from pipeline.design.question import Form, form_of
from pipeline.errors import Problem, warning
from pipeline.formats.tables import TABLE_ENDINGS

RULINGS = tuple(f"{ANSWERS}/settled{ending}" for ending in TABLE_ENDINGS)
_HOW_TO_SETTLE = f"Ask the judge, and put the right choice in {RULINGS[0]} (columns trial,choice)"
_NAMED_AT_MOST = 10
_Returned = tuple[str, Answer]


@dataclass
class Tally:
    """All that came back for one key. `set_aside` counts answers by judge, and `about` is theirs.

    `counted` has the answer that counts by trial. The researcher has `settled` some of those.
    """

    counted: dict[str, Answer] = field(default_factory=dict)
    settled: set[str] = field(default_factory=set)
    disputed: set[str] = field(default_factory=set)
    set_aside: dict[str, int] = field(default_factory=dict)
    about: dict[str, dict[str, str]] = field(default_factory=dict)
    files: dict[str, set[str]] = field(default_factory=dict)
    routes: set[str] = field(default_factory=set)
    replies: dict[str, int] = field(default_factory=dict)
    uncounted_people: dict[str, int] = field(default_factory=dict)
    erased: int = 0


def tally_answers(
    keys: Sequence[Key], sheets: Sequence[Sheet]
) -> tuple[dict[str, Tally], list[Problem]]:
    """A tally for each key that has answers, and all that could not be counted."""
    owners = {trial.trial.casefold(): (key, trial) for key in keys for trial in key.trials}
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    returned: defaultdict[Trial, list[_Returned]] = defaultdict(list)
    problems = [problem for sheet in sheets for problem in sheet.problems]
    hosted = {saved for sheet in sheets for saved in sheet.history}
    # Oldest first, so that what judges last said about themselves stands.
    for sheet in sorted(sheets, key=_last_answered):
        unknown = []
        for answer in sheet.answers:
            # A download from the hosted page adds nothing, and may be of a place that is set aside.
            if not sheet.place and (answer.trial, answer.answered_at) in hosted:
                continue
            owner = owners.get(answer.trial.casefold())
            if owner is None or sheet.key not in ("", owner[0].id):
                unknown.append(answer.trial)
                continue
            key, trial = owner
            form = form_of(key.question)
            written = answer.given_for(form.fields_of(trial.facts))
            if (choice := form.choice_of(written, trial.facts)) is None:
                # Anvil shows an unset value so.
                if set(answer.choice.lower().split()) == {"none"}:
                    continue
                cause = f'the choice "{written}" for trial {trial.trial} is not counted'
                problems.append(warning(sheet.file, cause, form.CHOICES, answer.where))
                continue
            tally = tallies[key.id]
            if sheet.set_aside:
                tally.set_aside[trial.judge] = tally.set_aside.get(trial.judge, 0) + 1
            else:
                returned[trial].append((sheet.file, replace(answer, choice=choice)))
                tally.about.setdefault(trial.judge, {}).update(sheet.about)
                tally.files.setdefault(trial.judge, set()).add(sheet.file)
                tally.routes.update([sheet.route] if sheet.file.lower() not in RULINGS else [])
        if sheet.set_aside and sheet.key in tallies:
            people = tallies[sheet.key].uncounted_people
            people[sheet.set_aside] = people.get(sheet.set_aside, 0) + 1
        if unknown:
            problems.append(_unknown_trials(sheet, unknown))
    for key in keys:
        for trial in key.trials:
            if answers := returned.get(trial):
                problems += _decide(trial, form_of(key.question), answers, tallies[key.id])
    return dict(tallies), problems


def _last_answered(sheet: Sheet) -> str:
    return max((answer.answered_at for answer in sheet.answers), default="")


def _decide(trial: Trial, form: Form, answers: list[_Returned], tally: Tally) -> list[Problem]:
    rulings = [(file, answer) for file, answer in answers if file.lower() in RULINGS]
    answers = rulings or answers
    intact, problems = [], []
    for file, answer in answers:
        if edits := "; ".join(_edits(trial, form, answer)):
            cause = f"trial {trial.trial} of {trial.judge} was edited, so it is not counted"
            problems.append(warning(file, f"{cause}: {edits}", f"{_HOW_TO_SETTLE}.", answer.where))
        else:
            intact.append(answer)
    conflict = len({answer.choice for _, answer in answers}) > 1
    if conflict:
        problems.append(_conflict(trial, answers))
    problems += (_doubt(trial, file) for file, answer in answers if answer.is_doubtful)
    if conflict or not intact:
        tally.disputed.add(trial.trial)
    else:
        seconds = max((each.seconds for each in intact if each.seconds is not None), default=None)
        extra = {name: text for each in intact for name, text in each.extra.items()}
        tally.counted[trial.trial] = replace(intact[0], seconds=seconds, extra=extra)
        tally.settled.update([trial.trial] if rulings else [])
    return problems


def _edits(trial: Trial, form: Form, answer: Answer) -> Iterator[str]:
    for name, text in zip(form.OPTIONS, trial.texts, strict=True):
        if _plain(shown := answer.options.get(name, text)) != _plain(text):
            yield f'{name.replace("_", " ")} reads "{shown}", where the key has "{text}"'


def _plain(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()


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
