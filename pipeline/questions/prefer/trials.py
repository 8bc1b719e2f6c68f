"""Four judges see each item, in three comparisons of its sources.

With one system these are the paper's. With more, the pairs take turns along the items.
The strict protocol sends only the pairs that differ, and a few others as attention checks.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations, permutations

from pipeline.design.items import Item
from pipeline.design.keys import Protocol, Source
from pipeline.design.loads import cut_into_loads
from pipeline.design.question import Facts
from pipeline.design.trials import Brief, Deal, Wordings
from pipeline.errors import input_error
from pipeline.seeding import seeded

_Pair = tuple[str, str]
# An item's number, and the sources that are compared on it.
_Task = tuple[int, _Pair]

_COMPARISONS: tuple[_Pair, ...] = (
    (Source.SYSTEM, Source.HUMAN),
    (Source.SYSTEM, Source.RANDOM),
    (Source.SYSTEM, Source.HUMAN),
    (Source.HUMAN, Source.RANDOM),
)
ROUNDS = len(_COMPARISONS)
ATTENTION_CHECKS = 3


def compared_pairs(systems: Sequence[str]) -> Sequence[_Pair]:
    if len(systems) == 1:
        return _COMPARISONS
    return [*combinations((*systems, Source.HUMAN), 2), (Source.HUMAN, Source.RANDOM)]


def paper_loads(items: int, systems: Sequence[str], judges: int, seed: int) -> list[list[_Task]]:
    return cut_into_loads(_rounds(items, systems, seed), judges)


def _rounds(items: int, systems: Sequence[str], seed: int) -> list[list[_Task]]:
    """Each round runs through the cycle of pairs, from a place of its own.

    Two rounds share theirs, so that one of an item's three pairs is seen twice.
    """
    # The cycle is drawn, so that a trial's place does not tell its comparison.
    cycle, random = list(compared_pairs(systems)), seeded(seed, "comparisons")
    if len(systems) == 1:
        phase = random.randrange(ROUNDS)
        starts = [[phase + round_ for round_ in range(ROUNDS)]]
    else:
        cycle.sort(key=lambda _: random.random())
        # After each cycle other rounds share, so that every judge has some of the doubled pairs.
        starts = sorted(map(list, set(permutations([0, 0, len(cycle) // 3, 2 * len(cycle) // 3]))))
        starts.sort(key=lambda _: random.random())

    def pair(item: int, round_: int) -> _Pair:
        return cycle[(item + starts[item // len(cycle) % len(starts)][round_]) % len(cycle)]

    return [[(item, pair(item, round_)) for item in range(items)] for round_ in range(ROUNDS)]


def deal(brief: Brief) -> Deal:
    rounds = _rounds(len(brief.items), brief.systems, brief.seed)
    if brief.protocol is Protocol.STRICT:
        loads, ties = _strict_loads(rounds, brief.items, brief.wordings, brief.judges, brief.seed)
    else:
        loads, ties = cut_into_loads(rounds, brief.judges), []
    unsent: dict[str, Counter[str]] = defaultdict(Counter)
    for index, (first, second) in sorted(ties):
        unsent[f"{first}_vs_{second}"][brief.items[index].dialog] += 1
    return Deal(list(_with_sides(map(sorted, loads), brief.seed)), dict(sorted(unsent.items())))


def facts_of(item: Item, brief: Brief, sources: Sequence[str]) -> Facts:
    return {"borrowed": not brief.wordings[item.id].borrowed.isdisjoint(sources)}


def _strict_loads(
    rounds: Sequence[list[_Task]],
    items: Sequence[Item],
    wordings: Mapping[str, Wordings],
    judges: int,
    seed: int,
) -> tuple[list[list[_Task]], list[_Task]]:
    """Each judge's tasks, and the ties that no one gets."""
    differing: list[_Task] = []
    ties: list[_Task] = []
    for index, pair in chain.from_iterable(zip(*rounds, strict=True)):
        first, second = map(wordings[items[index].id].texts.get, pair)
        (ties if first == second else differing).append((index, pair))
    if not differing:
        cause = "all sources give the same text for every item, so there is nothing to judge"
        raise input_error("the test dialogs", cause, "Choose more test dialogs, or more items.")
    # Dealt like cards, an item's tasks fall into different rounds. With the rounds in reverse, a
    # piece that reaches into the next one ends before the item that it began with.
    dealt = [differing[start::ROUNDS] for start in reversed(range(ROUNDS))]
    loads = cut_into_loads(dealt, judges, longer_last=True)
    random = seeded(seed, "attention checks")
    ties.sort(key=lambda _: random.random())
    for _ in range(ATTENTION_CHECKS):
        left = list(ties)
        checks = [_take_check(left, load, items) for load in loads]
        if None in checks:  # all get one or none, which keeps the loads even
            break
        loads = [[*load, check] for load, check in zip(loads, checks, strict=True) if check]
        ties = left
    return loads, ties


def _take_check(ties: list[_Task], load: Sequence[_Task], items: Sequence[Item]) -> _Task | None:
    """A tie on an item that the judge has not got, from one of their dialogs if there is any."""
    own = {index for index, _ in load}
    dialogs = {items[index].dialog for index in own}
    free = (task for task in ties if task[0] not in own)
    check = min(free, key=lambda task: items[task[0]].dialog not in dialogs, default=None)
    if check:
        ties.remove(check)
    return check


def _with_sides(loads: Iterable[list[_Task]], seed: int) -> Iterator[list[_Task]]:
    """Swap a random half of each judge's trials of each comparison."""
    random = seeded(seed, "sides")
    # A judge's odd trial is drawn and the next odd one offsets it, which balances the study too.
    owed: dict[_Pair, bool] = {}
    for load in loads:
        places = defaultdict(list)
        for place, (_, pair) in enumerate(load):
            places[pair].append(place)
        swapped: set[int] = set()
        for pair, same in places.items():
            half, odd = divmod(len(same), 2)
            if odd and pair in owed:
                half += owed.pop(pair)
            elif odd:
                owed[pair] = random.random() < 0.5
                half += not owed[pair]
            swapped.update(sorted(same, key=lambda _: random.random())[:half])
        yield [
            (item, (second, first) if place in swapped else (first, second))
            for place, (item, (first, second)) in enumerate(load)
        ]
