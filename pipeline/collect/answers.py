"""Answers as they were returned, before any key is consulted, and the files that may hold them."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.errors import Problem

ANSWERS = "answers"
BACKUP = ".backup"
# What comes along when a judge returns a whole bundle, and what file managers leave behind.
_MEDIA = frozenset(".wav .flac .mp4 .png .jpg .jpeg .gif .webp .svg".split())
_NO_ANSWERS = frozenset("index.html instructions.txt thumbs.db desktop.ini __macosx".split())


@dataclass(frozen=True)
class Answer:
    """`choice` is as written. `options` are the trial's texts by name, where the route has them.

    From a table or from Anvil, it has the `fields` that were filled in. `where` is its place in
    its file. It `is_doubtful` if it may have overruled a later choice.
    """

    trial: str
    choice: str
    options: Mapping[str, str] = field(default_factory=dict)
    seconds: float | None = None
    answered_at: str = ""
    where: str = ""
    is_doubtful: bool = False
    fields: Mapping[str, str] = field(default_factory=dict)
    # A table's further cells.
    extra: Mapping[str, str] = field(default_factory=dict)

    def given_for(self, fields: Sequence[str]) -> str:
        """The choice, as a question with these fields spells it."""
        if self.fields.keys().isdisjoint(fields):
            return self.choice
        return " ".join(self.fields.get(name, "(blank)") for name in fields)


@dataclass(frozen=True)
class Sheet:
    """The answers of one file or one hosted place. `key` is empty unless the sheet names it.

    No returned file stops the scoring of the others, so its `problems` are warnings. A hosted
    place is `set_aside` as released, timed out, or a copy that does not count. Its `history` has
    the trial and the `answered_at` of all that was ever saved there.
    """

    file: str
    answers: tuple[Answer, ...] = ()
    key: str = ""
    about: Mapping[str, str] = field(default_factory=dict)
    set_aside: str = ""
    problems: tuple[Problem, ...] = ()
    route: str = ""
    judge: str = ""
    place: int = 0
    history: tuple[tuple[str, str], ...] = ()


def answer_files(study: Path) -> list[Path]:
    """Every file in study/answers, at any depth, that scoring will look into."""
    return candidate_files(study / ANSWERS)


def candidate_files(folder: Path) -> list[Path]:
    """With each folder that cannot be listed, so that its loss is told."""
    found: list[Path] = []
    visited = set()

    def note(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError) or Path(error.filename).is_symlink():
            found.append(Path(error.filename))

    for parent, folders, files in os.walk(folder, onerror=note, followlinks=True):
        real = Path(parent).resolve()
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_may_hold_answers, folders))
        found += (Path(parent, name) for name in candidates_among(files))
    return sorted(found, key=Path.as_posix)


def candidates_among(names: Collection[str]) -> list[str]:
    """Anvil's backup of an earlier save matters only if the file itself is not there."""
    present = set(names)
    return [
        name
        for name in names
        if all(map(_may_hold_answers, re.split(r"[/\\]", name)))
        and not (name.lower().endswith(BACKUP) and name[: -len(BACKUP)] in present)
    ]


def _may_hold_answers(name: str) -> bool:
    name = name.lower()
    is_hidden = name.startswith((".", "~$")) and name not in (".", "..")
    return not (is_hidden or name in _NO_ANSWERS or Path(name).suffix in _MEDIA)
