"""A trial shows one text and some objects, and the judge picks one of those."""

from pipeline.design.question import Facts
from pipeline.formats.cells import parse_number

OPTIONS = ("phrase",)
FACTS = ("target", "objects", "anaphoric")
HIDES_TARGET, MAY_BORROW = True, False
CHOICES = "A choice is the ID of one of the trial's objects."
COLUMNS = (
    "key trial judge item dialog group source text target choice correct anaphoric chance "
    "listener excluded seconds"
).split()


def fields_of(_: Facts) -> list[str]:
    return ["choice"]


def objects_of(facts: Facts) -> list[str]:
    return str(facts["objects"]).split(", ")


def choice_of(written: str, facts: Facts) -> str | None:
    """People type b2 for B2, and spreadsheets turn 007 into 7. Either must fit one object only."""
    if written in (objects := objects_of(facts)):
        return written
    alike = [name for name in objects if _loosely(name) == _loosely(written)]
    return alike[0] if len(alike) == 1 else None


def _loosely(name: str) -> float | str:
    number = parse_number(name)
    return name.casefold() if number is None else number
