"""What a corpus holds, and what was left out of it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Census:
    """Targets are counted by frame, other mentions by reason, units and roles by origin.

    `marks` counts all mentions by their status, and the proposals that nobody has decided on.
    """

    dialogs: int
    dialogs_with_targets: int
    words: int
    frames: Mapping[str, int]
    left_out: Mapping[str, int]
    units: Mapping[str, int]
    roles: Mapping[str, int]
    marks: Mapping[str, int]

    @property
    def targets(self) -> int:
        return sum(self.frames.values())


def total(parts: Iterable[Census]) -> Census:
    parts = list(parts)
    return Census(
        dialogs=sum(part.dialogs for part in parts),
        dialogs_with_targets=sum(part.dialogs_with_targets for part in parts),
        words=sum(part.words for part in parts),
        frames=_added(part.frames for part in parts),
        left_out=_added(part.left_out for part in parts),
        units=_added(part.units for part in parts),
        roles=_added(part.roles for part in parts),
        marks=_added(part.marks for part in parts),
    )


def counted(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{reason} {count:,}" for reason, count in counts.items())


def _added(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    result: Counter[str] = Counter()
    for count in counts:
        result.update(count)
    return dict(sorted(result.items(), key=lambda pair: (-pair[1], pair[0])))
