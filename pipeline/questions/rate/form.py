"""A trial shows one text, and the judge gives it a number on each scale."""

from pipeline.design.question import Facts
from pipeline.formats.cells import parse_number

OPTIONS = ("phrase",)
FACTS = ("target", "scales", "instructed")
HIDES_TARGET, MAY_BORROW = False, False
POINTS = range(1, 8)
CHOICES = "Give a whole number from 1 to 7 on every scale."
COLUMNS = "key trial judge item dialog group source text target excluded seconds".split()


def fields_of(facts: Facts) -> list[str]:
    return str(facts["scales"]).split()


def choice_of(written: str, facts: Facts) -> str | None:
    numbers = [parse_number(part) or 0 for part in written.split()]
    if len(numbers) == len(fields_of(facts)) and all(number in POINTS for number in numbers):
        return " ".join(f"{number:.0f}" for number in numbers)
    return None
