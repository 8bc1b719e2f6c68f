"""Gathers problems, so that reading goes on and reports all of them at once."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pipeline.errors import Problem, Severity, SiturefError, warning


class Findings:
    """`consulted` holds the files that were read or looked for beyond a dialog's own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problems: list[Problem] = []
        self.consulted: set[str] = set()

    @property
    def failed(self) -> bool:
        return any(problem.severity is Severity.ERROR for problem in self.problems)

    def failed_in(self, file: str) -> bool:
        return any(p.file == file and p.severity is Severity.ERROR for p in self.problems)

    def error(self, file: str, cause: str, remedy: str, where: str = "") -> None:
        self.problems.append(Problem(file, cause, remedy, where))

    def warn(self, file: str, cause: str, remedy: str, where: str = "") -> None:
        self.problems.append(warning(file, cause, remedy, where))

    def adopt(self, file: str, problems: Iterable[Problem]) -> None:
        """Take a reader's problems, which name the file by its full path."""
        self.problems += (replace(problem, file=file) for problem in problems)

    def merge(self, other: "Findings") -> None:
        self.problems += other.problems
        self.consulted |= other.consulted

    @contextmanager
    def reading(self, file: str) -> Iterator[Path]:
        """Give the file's path, and turn a failure in the block into a problem of that file."""
        try:
            yield self.folder / file
        except SiturefError as error:
            self.adopt(file, error.problems)
        except OSError as error:
            cause = f"it cannot be read ({error.strerror})"
            self.error(file, cause, "Check that the file is there and that you may read it.")

    def look_for(self, candidates: Iterable[Path]) -> str:
        """The first that exists, relative to the corpus, or "". Every place tried is noted."""
        for path in candidates:
            try:
                beside = path.parent == self.folder  # relpath is slow, and mostly needless.
                relative = (
                    path.name if beside else Path(os.path.relpath(path, self.folder)).as_posix()
                )
                found = (self.folder / relative).is_file()
            except (ValueError, OSError):  # Another drive, or no possible file name.
                continue
            self.consulted.add(relative)
            if found:
                return relative
        return ""
