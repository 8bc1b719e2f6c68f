"""Whether a trial's ID, or its place among a judge's trials, tells its sources."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pipeline.study.keys import Key, Source

# From this many trials on, chance makes one of the patterns below in under one study of a million.
_ENOUGH = 40


def key_faults(key: Key) -> Iterator[str]:
    ids = [trial.trial for trial in key.trials]
    opaque = all(re.fullmatch("t[0-9a-f]{12}", trial) for trial in ids)
    if not (opaque and re.fullmatch("k[0-9a-f]{10}", key.id) and len(set(ids)) == len(ids)):
        yield "its IDs are not all opaque and distinct"
    elif len(ids) >= 2 * _ENOUGH:
        for place in range(1, len(ids[0])):
            meanings = {(trial.trial[place], trial.source_1) for trial in key.trials}
            if len(meanings) == len(dict(meanings)):
                yield f"character {place + 1} of a trial's ID tells the source of option 1"
    sides: dict[tuple[str, Source, Source], list[bool]] = defaultdict(list)
    for trial in key.trials:
        first, second = sorted((trial.source_1, trial.source_2))
        sides[trial.judge, first, second].append(trial.source_1 == first)
    for (judge, first, second), order in sides.items():
        if abs(2 * sum(order) - len(order)) > 1 or _is_regular(order):
            yield f"{judge} could tell {first} from {second} by their sides"


def _is_regular(order: Sequence[bool]) -> bool:
    """Sides that repeat in a short cycle, or that change only once or twice."""
    if len(order) < _ENOUGH:
        return False
    changes = sum(before != after for before, after in pairwise(order))
    return changes <= 2 or any(order[period:] == order[:-period] for period in range(2, 9))
