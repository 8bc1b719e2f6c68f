"""The design: four judges see each item, in three comparisons of its sources.

With one system these are the paper's. With more, the pairs take turns along the items.
The strict protocol sends only the pairs that differ, and a few others as attention checks.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, combinations, pairwise, permutations

import msgspec
import pandas as pd

from pipeline.errors import input_error
from pipeline.features.census import counted
from pipeline.seeding import seeded
from pipeline.study.casting import UNSETTLED
from pipeline.study.gaps import UNTIMED
from pipeline.study.hearing import SILENT
from pipeline.study.items import Item, Selection, reading_order
from pipeline.study.keys import Key, Protocol, Source, Trial, sources_of
from pipeline.systems.lineup import CONTROL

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
# What a key's ID is made from. Running studies depend on these names and their order, so a further
# field may count only where it differs from its default.
_IDENTIFYING = (
    *("trial", "judge", "item", "dialog", "start", "end"),
    *("source_1", "source_2", "text_1", "text_2", "borrowed"),
)


@dataclass(frozen=True)
class Wordings:
    """An item's texts by source, as judges see them.

    `borrowed` are the systems whose text has the speaker's own modifier.
    """

    texts: Mapping[str, str]
    borrowed: frozenset[str] = frozenset()


def wordings_of(
    items: Sequence[Item], predictions: pd.DataFrame, judged: str
) -> dict[str, Wordings]:
    """From realized predictions. `judged` names the systems, with commas between."""
    names = dict(zip(sources_of(judged.split(",")), judged.split(","), strict=True))
    said = {
        source: predictions[predictions["system"] == name].set_index("item").to_dict("index")
        for source, name in {**names, Source.RANDOM: CONTROL.name}.items()
    }
    wordings = {}
    for item in items:
        texts = {source: rows[item.id]["text"] for source, rows in said.items()}
        for name in (name for source, name in names.items() if not texts[source]):
            cause = f"{name} only chooses between pronoun and description, so it has no texts"
            raise input_error("--judged-system", cause, "Judge one that gives frames or texts.")
        texts[Source.HUMAN] = said[Source.RANDOM][item.id]["human_text"]
        wordings[item.id] = Wordings(
            {source: item.option(text) for source, text in texts.items()},
            frozenset(source for source in names if said[source][item.id]["borrowed"] is True),
        )
    return wordings


def compared_pairs(systems: Sequence[str]) -> Sequence[_Pair]:
    if len(systems) == 1:
        return _COMPARISONS
    return [*combinations((*systems, Source.HUMAN), 2), (Source.HUMAN, Source.RANDOM)]


def paper_loads(items: int, systems: Sequence[str], judges: int, seed: int) -> list[list[_Task]]:
    return _cut(_rounds(items, systems, seed), judges)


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


def items_to_judge(selection: Selection) -> tuple[Item, ...]:
    """Raises if there are none, with the remedy for the commonest reason."""
    if selection.items:
        return selection.items
    reasons = selection.left_out
    remedies = {
        UNTIMED: "Give the words their times: `situref align` writes what to correct or align.",
        SILENT: "Check that the word times belong to the recording, or set [offsets].",
        UNSETTLED: "Give the nouns their genders under [lexicon.genders] in corpus.toml.",
    }
    remedy = remedies.get(
        max(reasons, key=reasons.__getitem__, default=""),
        "Choose test dialogs in which a director mentions single objects, "
        "and give those a name, a place or an image in the objects table.",
    )
    cause = f"they hold no target that can be judged ({counted(reasons) or 'they have none'})"
    raise input_error("the test dialogs", cause, remedy)


def design_key(
    items: Sequence[Item],
    wordings: Mapping[str, Wordings],
    judges: int,
    seed: int,
    system: str,
    simulated: bool,
    protocol: Protocol,
) -> Key:
    """Every judge's trials, in reading order. The same trials always get the same IDs."""
    ordered = sorted(items, key=reading_order)
    digits = max(2, len(str(judges)))
    rounds = _rounds(len(ordered), system.split(","), seed)
    if protocol is Protocol.STRICT:
        loads, ties = _strict_loads(rounds, ordered, wordings, judges, seed)
    else:
        loads, ties = _cut(rounds, judges), []
    trials = [
        _trial(f"judge{judge + 1:0{digits}}", ordered[index], wordings[ordered[index].id], sides)
        for judge, load in enumerate(_with_sides(map(sorted, loads), seed))
        for index, sides in load
    ]
    unsent = Counter(f"{first}_vs_{second}" for _, (first, second) in ties)
    return _with_ids(
        Key("", tuple(trials), system, simulated, protocol, dict(sorted(unsent.items())))
    )


def _cut(
    rounds: Sequence[list[_Task]], judges: int, longer_last: bool = False
) -> list[list[_Task]]:
    """The rounds laid end to end, and cut into a piece per judge."""
    laid_out = [task for round_ in rounds for task in round_]
    size, longer = divmod(len(laid_out), judges)
    sizes = sorted([size + 1] * longer + [size] * (judges - longer), reverse=not longer_last)
    return [
        laid_out[start:stop]
        for start, stop in pairwise(accumulate(sizes, initial=0))
        if stop > start
    ]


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
    loads = _cut(dealt, judges, longer_last=True)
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


def _trial(judge: str, item: Item, wordings: Wordings, sides: _Pair) -> Trial:
    return Trial(
        trial="",
        judge=judge,
        item=item.id,
        dialog=item.dialog,
        # Milliseconds, so that the drift of times in a re-saved Anvil file makes no new key.
        start=round(float(item.gap.start), 3),
        end=round(float(item.gap.end), 3),
        source_1=sides[0],
        source_2=sides[1],
        text_1=wordings.texts[sides[0]],
        text_2=wordings.texts[sides[1]],
        borrowed=not wordings.borrowed.isdisjoint(sides),
    )


def _with_ids(key: Key) -> Key:
    """IDs from a digest of the whole key, which no judge gets, so none can be worked backwards."""
    rows = [{name: getattr(trial, name) for name in _IDENTIFYING} for trial in key.trials]
    content = {"id": "", "trials": rows, "system": key.system, "simulated": key.simulated}
    if key.protocol is not Protocol.PAPER:
        # Earlier releases showed the reply. The same trials without it are another study.
        content |= {"protocol": key.protocol, "unsent": key.unsent, "hides_replies": True}
    secret = hashlib.sha256(msgspec.json.encode(content)).digest()

    def opaque(label: object) -> str:
        return hashlib.sha256(secret + str(label).encode()).hexdigest()

    # The leading letters keep spreadsheets from reading an ID as a number.
    trials = (replace(row, trial=f"t{opaque(n)[:12]}") for n, row in enumerate(key.trials))
    return replace(key, id=f"k{opaque('key')[:10]}", trials=tuple(trials))
