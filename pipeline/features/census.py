"""What a corpus holds, and what was left out of it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Census:
    """Targets are counted by frame, other mentions by reason, units and roles by origin."""

    dialogs: int = 0
    words: int = 0
    frames: Mapping[str, int] = field(default_factory=dict)
    left_out: Mapping[str, int] = field(default_factory=dict)
    units: Mapping[str, int] = field(default_factory=dict)
    roles: Mapping[str, int] = field(default_factory=dict)

    @property
    def targets(self) -> int:
        return sum(self.frames.values())


def total(parts: Iterable[Census]) -> Census:
    parts = list(parts)
    return Census(
        sum(part.dialogs for part in parts),
        sum(part.words for part in parts),
        _added(part.frames for part in parts),
        _added(part.left_out for part in parts),
        _added(part.units for part in parts),
        _added(part.roles for part in parts),
    )


def counted(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{reason} {count:,}" for reason, count in counts.items())


def _added(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    result: Counter[str] = Counter()
    for count in counts:
        result.update(count)
    return dict(sorted(result.items(), key=lambda pair: (-pair[1], pair[0])))
