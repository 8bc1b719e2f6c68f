"""Shares items among judges: each gets a consecutive run of them, and none twice."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate, pairwise
from random import Random
from typing import TypeVar

from pipeline.design.keys import Source
from pipeline.seeding import seeded

T = TypeVar("T")
# An item's number, and the one source that is shown.
Showing = tuple[int, tuple[str, ...]]
# One trial in so many is an attention check. A shorter load still has one, down to the shortest.
CHECK_EVERY, SHORTEST_CHECKED = 25, 8
# Blocks are drawn from this many times their size of consecutive items.
_BLOCKS_MIXED = 4


def cut_into_loads(
    rounds: Sequence[Sequence[T]], judges: int, longer_last: bool = False
) -> list[list[T]]:
    """The rounds laid end to end, and cut into a piece per judge."""
    laid_out = [task for round_ in rounds for task in round_]
    size, longer = divmod(len(laid_out), judges)
    sizes = sorted([size + 1] * longer + [size] * (judges - longer), reverse=not longer_last)
    return [
        laid_out[start:stop]
        for start, stop in pairwise(accumulate(sizes, initial=0))
        if stop > start
    ]


def all_sources(systems: Sequence[str]) -> tuple[str, ...]:
    return (*systems, Source.HUMAN, Source.RANDOM)


def latin_square(
    items: int, sources: Sequence[str], rounds: int, judges: int, seed: int
) -> list[list[Showing]]:
    """Each judge's load. An item has every source once, and each judge has all equally often.

    An item goes to `rounds` judges, or to all if they are fewer. There may be one round more than
    sources, which repeats one of them. Some items hold an attention check, for all their judges.
    """
    random, rounds, size = seeded(seed, "latin square"), min(rounds, judges), len(sources)
    loads = cut_into_loads([[(item, n) for item in range(items)] for n in range(rounds)], judges)
    checks = _check_places(items, [*map(len, loads)], random)
    scored = [item for item in range(items) if item not in checks]
    window = {item: at // (_BLOCKS_MIXED * size) for at, item in enumerate(scored)}
    scored.sort(key=lambda item: (window[item], random.random()))
    block = {item: at // size for at, item in enumerate(scored)}
    cells: list[tuple[int, int]] = []
    lines: list[tuple[Hashable, Hashable]] = []
    for judge, load in enumerate(loads):
        own = [(item, n) for item, n in load if item in block]
        # Whole blocks stay together, which keeps each exchange of sources within one block.
        held = Counter(block[item] for item, _ in own)
        own.sort(key=lambda task: (held[block[task[0]]] < size, block[task[0]]))
        for at, (item, n) in enumerate(own):
            is_repeat = rounds > size and n == item % rounds
            cells.append((judge, item))
            lines.append((("judge", judge, at // size), ("item", item, is_repeat)))
    drawn = dict(zip(cells, _symbols(lines, size, random), strict=True))
    return [
        sorted(
            (item, (Source.CHECK if item in checks else sources[drawn[judge, item]],))
            for item, _ in load
        )
        for judge, load in enumerate(loads)
    ]


def checks_in(loads: Sequence[Sequence[Showing]]) -> set[int]:
    return {item for load in loads for item, sources in load if Source.CHECK in sources}


def _check_places(items: int, loads: Sequence[int], random: Random) -> set[int]:
    if not (shortest_load := min((load for load in loads if load >= SHORTEST_CHECKED), default=0)):
        return set()
    count, start = math.ceil(items / min(CHECK_EVERY, shortest_load)), int(random.random() * items)
    return {(start + n * items // count) % items for n in range(count)}


def _symbols(cells: Sequence[tuple[Hashable, Hashable]], size: int, random: Random) -> list[int]:
    """For cells given by row and column, so that neither has a symbol twice.

    This is König's colouring of a bipartite graph's edges, which never fails.
    """
    symbols: list[int] = []
    taken: dict[Hashable, dict[int, int]] = defaultdict(dict)

    def free(line: Hashable) -> list[int]:
        return [symbol for symbol in range(size) if symbol not in taken[line]]

    def chain(line: Hashable, one: int, other: int) -> Iterator[int]:
        while (cell := taken[line].get(one)) is not None:
            yield cell
            row, column = cells[cell]
            line, one, other = column if line == row else row, other, one

    def put(cell: int, symbol: int) -> None:
        symbols[cell : cell + 1] = [symbol]
        for line in cells[cell]:
            taken[line][symbol] = cell

    for cell, (row, column) in enumerate(cells):
        options = [symbol for symbol in free(row) if symbol not in taken[column]] or free(row)
        # Unlike `choice`, `random` draws alike in every version of Python.
        symbol, spare = options[int(random.random() * len(options))], free(column)[0]
        exchanged = list(chain(column, symbol, spare))
        for each in exchanged:
            for line in cells[each]:
                del taken[line][symbols[each]]
        for each in exchanged:
            put(each, symbol + spare - symbols[each])
        put(cell, symbol)
    return symbols
