"""The paper's design: four judges see each item, in three comparisons of its sources."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec
import pandas as pd

from pipeline.errors import input_error
from pipeline.seeding import seeded
from pipeline.study.items import Item, reading_order
from pipeline.study.keys import Key, Source, Trial
from pipeline.systems.lineup import CONTROL

_Pair = tuple[Source, Source]

_COMPARISONS: tuple[_Pair, ...] = (
    (Source.SYSTEM, Source.HUMAN),
    (Source.SYSTEM, Source.RANDOM),
    (Source.SYSTEM, Source.HUMAN),
    (Source.HUMAN, Source.RANDOM),
)
ROUNDS = len(_COMPARISONS)
# What a key's ID is made from. Running studies depend on these names and their order, so a further
# field may count only where it differs from its default.
_IDENTIFYING = (
    *("trial", "judge", "item", "dialog", "start", "end"),
    *("source_1", "source_2", "text_1", "text_2", "borrowed"),
)


@dataclass(frozen=True)
class Wordings:
    """An item's three texts as judges see them: normalised, with any clitic spelled out."""

    human: str
    system: str
    random: str
    # Whether the system's text has the speaker's own modifier.
    borrowed: bool = False


def wordings_of(
    items: Sequence[Item], predictions: pd.DataFrame, judged: str
) -> dict[str, Wordings]:
    """From realized predictions, with the system called `judged` as the key's "system"."""
    own, control = (
        predictions[predictions["system"] == name].set_index("item").to_dict("index")
        for name in (judged, CONTROL.name)
    )
    wordings = {}
    for item in items:
        said = own[item.id]
        if not said["text"]:
            cause = f"{judged} only chooses between pronoun and description, so it has no texts"
            raise input_error("--judged-system", cause, "Judge one that gives frames or texts.")
        texts = (said["human_text"], said["text"], control[item.id]["text"])
        human, system, random = (f"{text} {item.verb}".strip() for text in texts)
        wordings[item.id] = Wordings(human, system, random, said["borrowed"] is True)
    return wordings


def design_key(
    items: Sequence[Item],
    wordings: Mapping[str, Wordings],
    judges: int,
    seed: int,
    system: str,
    simulated: bool,
) -> Key:
    """Every judge's trials, in reading order. The same trials always get the same IDs."""
    if not items:
        raise input_error(
            "--test-dialogs",
            "the test dialogs hold no target that can be judged",
            "Choose test dialogs in which a director mentions single objects.",
        )
    ordered = sorted(items, key=reading_order)
    digits = max(2, len(str(judges)))
    trials = [
        _trial(f"judge{judge + 1:0{digits}}", ordered[index], wordings[ordered[index].id], sides)
        for judge, load in enumerate(_with_sides(_loads(len(ordered), judges, seed), seed))
        for index, sides in load
    ]
    return _with_ids(Key("", tuple(trials), system, simulated))


def _loads(items: int, judges: int, seed: int) -> Iterator[list[tuple[int, _Pair]]]:
    """The items laid out four times and cut into a piece per judge, with their comparisons."""
    # Where the cycle begins is drawn, so that a trial's place does not tell its comparison.
    phase = seeded(seed, "comparisons").randrange(ROUNDS)
    laid_out = [
        (item, _COMPARISONS[(item + round_ + phase) % ROUNDS])
        for round_ in range(ROUNDS)
        for item in range(items)
    ]
    size, longer = divmod(len(laid_out), judges)
    for judge in range(min(judges, len(laid_out))):
        start = judge * size + min(judge, longer)
        yield sorted(laid_out[start : start + size + (judge < longer)])


def _with_sides(
    loads: Iterator[list[tuple[int, _Pair]]], seed: int
) -> Iterator[list[tuple[int, _Pair]]]:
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
    texts = {
        Source.HUMAN: wordings.human,
        Source.SYSTEM: wordings.system,
        Source.RANDOM: wordings.random,
    }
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
        text_1=texts[sides[0]],
        text_2=texts[sides[1]],
        borrowed=wordings.borrowed and Source.SYSTEM in sides,
    )


def _with_ids(key: Key) -> Key:
    """IDs from a digest of the whole key, which no judge gets, so none can be worked backwards."""
    rows = [{name: getattr(trial, name) for name in _IDENTIFYING} for trial in key.trials]
    content = {"id": "", "trials": rows, "system": key.system, "simulated": key.simulated}
    secret = hashlib.sha256(msgspec.json.encode(content)).digest()

    def opaque(label: object) -> str:
        return hashlib.sha256(secret + str(label).encode()).hexdigest()

    # The leading letters keep spreadsheets from reading an ID as a number.
    trials = (replace(row, trial=f"t{opaque(n)[:12]}") for n, row in enumerate(key.trials))
    return replace(key, id=f"k{opaque('key')[:10]}", trials=tuple(trials))
