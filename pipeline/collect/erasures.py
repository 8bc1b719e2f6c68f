"""study/erasures.json: that people have withdrawn, without who they were."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from pipeline.build.files import synced_draft
from pipeline.formats.text import read_stored

ERASURES = "erasures.json"
FORMAT = 1


@dataclass(frozen=True)
class Erasure:
    """Of one person's `answers` to one key."""

    date: str
    key: str
    answers: int


@dataclass(frozen=True)
class _Stored:
    format: int
    erasures: list[Erasure]


def read_erasures(study: Path) -> list[Erasure]:
    if not (path := study / ERASURES).exists():
        return []
    return read_stored(path, _Stored, FORMAT, "record of erasures", "Restore it.").erasures


def record_erasures(study: Path, erasures: Sequence[Erasure]) -> None:
    content = msgspec.json.encode(_Stored(FORMAT, [*read_erasures(study), *erasures]))
    with synced_draft(study, msgspec.json.format(content) + b"\n") as draft:
        draft.replace(study / ERASURES)
