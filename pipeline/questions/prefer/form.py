"""A trial shows two texts, and the judge picks one or calls them equal."""

from enum import StrEnum

OPTIONS = ("option_1", "option_2")
FACTS = ()
HIDES_TARGET, MAY_BORROW = False, True
CHOICES = "A choice is 1, 2 or equal."
# `preferred` is a source, or "equal".
COLUMNS = (
    "key trial judge item dialog source_1 source_2 text_1 text_2 choice preferred identical "
    "excluded seconds group"
).split()


class Choice(StrEnum):
    OPTION_1 = "1"
    OPTION_2 = "2"
    EQUAL = "equal"


_SPELLINGS = {
    **dict.fromkeys(("1", "1.0", "1,0", "1.00", "1,00"), Choice.OPTION_1),
    **dict.fromkeys(("2", "2.0", "2,0", "2.00", "2,00"), Choice.OPTION_2),
    "equal": Choice.EQUAL,
}


def fields_of(_: object) -> list[str]:
    return ["choice"]


def choice_of(written: str, _: object) -> str | None:
    choice = _SPELLINGS.get(written.lower())
    return choice and choice.value
