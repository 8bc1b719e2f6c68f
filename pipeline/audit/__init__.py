"""The leak audit: reads an export back, and allows only what it can account for.

It works from the corpus and the key, with parsers and rules of its own, so that a fault in the
writers does not excuse itself. It never searches for a phrase's words, since the same words are
rightly shown wherever else they were said.
"""

from collections.abc import Iterable
from itertools import islice

from pipeline.errors import Problem, raise_errors

_MOST_REPORTED = 20


def leak(file: str, cause: str, where: str = "") -> Problem:
    remedy = "Send nothing of this export to judges, and report this as a fault in situref."
    return Problem(file, f"the leak audit failed: {cause}", remedy, where)


def stop_on(leaks: Iterable[Problem]) -> None:
    raise_errors(islice(leaks, _MOST_REPORTED))
