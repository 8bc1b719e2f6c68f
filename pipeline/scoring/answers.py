"""Answers as they were returned, before any key is consulted, and the files that may hold them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from pipeline.errors import Problem

ANSWERS = "answers"
# Of the answers that count, as in answers.csv. `preferred` is a source, or "equal".
ANSWER_COLUMNS = (
    "key trial judge item dialog source_1 source_2 text_1 text_2 choice preferred identical "
    "excluded seconds"
).split()
# What comes along when a judge returns a whole bundle, and what file managers leave behind.
_MEDIA = frozenset(".wav .flac .mp4 .png .jpg .jpeg .gif .webp .svg".split())
_NO_ANSWERS = frozenset("index.html instructions.txt thumbs.db desktop.ini __macosx".split())


class Choice(StrEnum):
    OPTION_1 = "1"
    OPTION_2 = "2"
    EQUAL = "equal"


@dataclass(frozen=True)
class Answer:
    """An option is None if the route does not carry it. `where` is its place in its file."""

    trial: str
    choice: Choice
    option_1: str | None = None
    option_2: str | None = None
    seconds: float | None = None
    answered_at: str = ""
    where: str = ""


@dataclass(frozen=True)
class Sheet:
    """The answers of one file or one hosted place. `key` is empty unless the sheet names it.

    No returned file stops the scoring of the others, so its `problems` are warnings.
    """

    file: str
    answers: tuple[Answer, ...] = ()
    key: str = ""
    about: Mapping[str, str] = field(default_factory=dict)
    released: bool = False
    problems: tuple[Problem, ...] = ()


def answer_files(study: Path) -> list[Path]:
    """Every file in study/answers, at any depth, that scoring will look into."""
    return candidate_files(study / ANSWERS)


def candidate_files(folder: Path) -> list[Path]:
    found: list[Path] = []
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_may_hold_answers, folders))
        found += (Path(parent, name) for name in files if _may_hold_answers(name))
    return sorted(found, key=Path.as_posix)


def _may_hold_answers(name: str) -> bool:
    name = name.lower()
    return not (name.startswith((".", "~$")) or name in _NO_ANSWERS or Path(name).suffix in _MEDIA)
