"""What is wrong with a user's input, said so that they can mend it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from os import PathLike


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True)
class Problem:
    """One fault. `file` may name an option instead; `where` is a line, an element or a time."""

    file: str
    cause: str
    remedy: str
    where: str = ""
    severity: Severity = Severity.ERROR

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.file, self.where) if part)
        return f"{self.severity}: {place}: {self.cause.rstrip('.')}. {self.remedy}"


class SiturefError(Exception):
    """The root of every error that a user can mend. Commands print it without a traceback."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(str(problem) for problem in self.problems)


def input_error(
    file: str | PathLike[str], cause: str, remedy: str, where: str = ""
) -> SiturefError:
    return SiturefError(Problem(legible(file), legible(cause), remedy, where))


def warning(file: str | PathLike[str], cause: str, remedy: str, where: str = "") -> Problem:
    return Problem(legible(file), legible(cause), remedy, where, Severity.WARNING)


def legible(name: str | PathLike[str]) -> str:
    """A file's name may hold bytes that are no UTF-8. Each is written like `\\xe9`."""
    return str(name).encode(errors="surrogateescape").decode(errors="backslashreplace")


def raise_errors(problems: Iterable[Problem]) -> None:
    """Raise all the errors among `problems` together, if there are any."""
    errors = [problem for problem in problems if problem.severity is Severity.ERROR]
    if errors:
        raise SiturefError(*errors)
