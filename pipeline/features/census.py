"""What a corpus holds, and what was left out of it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Census:
    """Targets are counted by frame, other mentions by reason, units and roles by origin."""

    dialogs: int
    dialogs_with_targets: int
    words: int
    frames: Mapping[str, int]
    left_out: Mapping[str, int]
    units: Mapping[str, int]
    roles: Mapping[str, int]

    @property
    def targets(self) -> int:
        return sum(self.frames.values())


def total(parts: Iterable[Census]) -> Census:
    rows = (vars(part).values() for part in (Census(0, 0, 0, {}, {}, {}, {}), *parts))
    dialogs, used, words, *counts = zip(*rows, strict=True)
    return Census(sum(dialogs), sum(used), sum(words), *map(_added, counts))


def counted(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{reason} {count:,}" for reason, count in counts.items())


def _added(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    result: Counter[str] = Counter()
    for count in counts:
        result.update(count)
    return dict(sorted(result.items(), key=lambda pair: (-pair[1], pair[0])))
