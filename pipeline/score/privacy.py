"""Keeps what could identify a judge in one file, and out of all that may be published.

That is what they say of themselves, and the names and stray contents of their files.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from pipeline.collect.answers import ANSWERS
from pipeline.collect.database import DATABASE
from pipeline.errors import Problem
from pipeline.score.verdicts import RULINGS, Tally

PRIVATE = "private-judges.csv"
PRIVATE_COLUMNS = ("private", "key", "judge", "kind", "name", "value")
_MARK = "do not publish"
_PLACE = re.compile(r"(line|element|answer) \d+")


def private_rows(
    tallies: Mapping[str, Tally], problems: Sequence[Problem]
) -> Iterator[tuple[str, ...]]:
    for key, tally in tallies.items():
        for judge, files in sorted(tally.files.items()):
            replies = sorted(tally.about.get(judge, {}).items())
            yield from ((_MARK, key, judge, "reply", *reply) for reply in replies)
            yield from ((_MARK, key, judge, "file", file, "") for file in sorted(files))
    for number, problem in enumerate(problems, 1):
        yield _MARK, "", "", f"problem {number}", problem.file, str(problem)


def published(problems: Iterable[Problem]) -> Iterator[Problem]:
    """A cause tells what happened, and gives details after a colon or in quotes."""
    names: dict[str, str] = {}
    for number, problem in enumerate(problems, 1):
        place = _PLACE.match(problem.where)
        is_ours = problem.file in (DATABASE, ANSWERS, *RULINGS)
        yield replace(
            problem,
            file=problem.file
            if is_ours
            else names.setdefault(problem.file, f"file {len(names) + 1}"),
            where=place[0] if place else "",
            cause=re.sub(r'(?s)\A([^:"]*) ".*"', r"\1", problem.cause).partition(": ")[0],
            remedy=f"See problem {number} in {PRIVATE}.",
        )
