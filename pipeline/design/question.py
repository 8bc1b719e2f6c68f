"""Finds a question's parts by its name. `pipeline.questions` lists them."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

QUESTIONS = Path(__file__).parent.parent / "questions"
# Also that of every key which names none.
DEFAULT_QUESTION = "prefer"
# What a key says of a trial for its question's sake.
Facts = Mapping[str, str | bool]


class Form(Protocol):
    # The names under which a trial's texts are shown: on the page, in Anvil and in tables.
    OPTIONS: Sequence[str]
    # The key's further columns that scoring cannot do without.
    FACTS: Sequence[str]
    # Judges must find the target: nothing names it, a trial ends at its gap, an answer is final.
    HIDES_TARGET: bool
    # Whether frames may be said with the speaker's words, so that texts differ in form alone.
    MAY_BORROW: bool
    # What a choice may be, as a sentence for messages.
    CHOICES: str
    # Those of answers.csv. Any fields that they lack follow.
    COLUMNS: Sequence[str]

    def fields_of(self, facts: Facts) -> Sequence[str]:
        """What judges fill in. A choice is their values, with spaces between."""

    def choice_of(self, written: str, facts: Facts) -> str | None:
        """In its one spelling, or None if it is no answer to a trial with these `facts`."""


@cache
def question_names() -> list[str]:
    """The default comes first."""
    names = (path.parent.name for path in QUESTIONS.glob("*/form.py"))
    return sorted(names, key=lambda name: (name != DEFAULT_QUESTION, name))


def part_of(question: str, module: str) -> Any:
    return import_module(f"pipeline.questions.{question}.{module}")


def form_of(question: str) -> Form:
    form: Form = part_of(question, "form")
    return form
