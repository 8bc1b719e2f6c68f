"""Makes a key: a question deals the items to judges, and each trial gets its texts and its ID."""

import hashlib
import typing
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType

import msgspec
import pandas as pd

from pipeline.corpus.settings import Scale
from pipeline.design.casting import ALONE, CROWDED, INDISTINCT, NOT_OFFERED, UNSETTLED
from pipeline.design.gaps import UNTIMED
from pipeline.design.hearing import SILENT
from pipeline.design.items import Item, Selection, reading_order
from pipeline.design.keys import Key, Protocol, Source, Trial, sources_of
from pipeline.design.question import DEFAULT_QUESTION, Facts, part_of
from pipeline.errors import input_error
from pipeline.features.census import counted
from pipeline.systems.lineup import CONTROL

MISSED = "a judged system gave no usable phrase"
SET_ASIDE = "its gap holds an attention check"
_LIST_OBJECTS = "List the target and its neighbours in the objects table."
# By the reason why targets are left out.
_REMEDIES = {
    UNTIMED: "Give the words their times: `situref align` writes what to correct or align.",
    SILENT: "Check that the word times belong to the recording, or set [offsets].",
    UNSETTLED: "Give the nouns their genders under [lexicon.genders] in corpus.toml.",
    INDISTINCT: "In the objects table, give each object an image, a name, or x and y in a "
    "layout that all speakers share.",
    NOT_OFFERED: _LIST_OBJECTS,
    ALONE: _LIST_OBJECTS,
    CROWDED: "In the objects table, say with from and until when each object is present.",
}


@dataclass(frozen=True)
class Wordings:
    """An item's texts by source, as judges see them.

    `borrowed` are the systems whose text has the speaker's own modifier.
    """

    texts: Mapping[str, str]
    borrowed: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Brief:
    """`items` are in reading order, and `systems` are named as their sources.

    `texts` are the entries of the judges' language, and `scales` the corpus's own, if any.
    """

    items: Sequence[Item]
    wordings: Mapping[str, Wordings]
    systems: Sequence[str]
    judges: int
    seed: int
    protocol: Protocol
    texts: Mapping[str, str]
    scales: Mapping[str, Scale]


@dataclass(frozen=True)
class Deal:
    """Each judge's load has an item's index and the sources to show, in the items' order.

    `checks` has the text of each item that is an attention check.
    """

    loads: Sequence[Sequence[tuple[int, tuple[str, ...]]]]
    # By kind, and then by dialog.
    unsent: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    checks: Mapping[int, str] = field(default_factory=dict)
    scales: Mapping[str, Scale] = field(default_factory=dict)


class Dealer(typing.Protocol):
    def deal(self, brief: Brief) -> Deal: ...

    def facts_of(self, item: Item, brief: Brief, sources: Sequence[str]) -> Facts:
        """What else the key must say of a trial, for its answer to be scored."""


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


def to_judge(selection: Selection, predictions: pd.DataFrame, judged: str) -> Selection:
    """Without the items that a judged system has missed, for any source.

    Raises if none is left, with the remedy for the commonest reason.
    """
    missed = predictions[
        predictions["system"].isin(judged.split(",")) & predictions["miss"].notna()
    ]
    if (usable := selection.without(set(missed["item"]), MISSED)).items:
        return usable
    if selection.items:
        name, causes = missed["system"].mode()[0], counted(Counter(missed["miss"]))
        cause = f"{name} gave no usable phrase for the items to be judged ({causes})"
        remedy = "Read its replies in the study's chat folder. Give it examples, or more tokens."
        raise input_error("--judged-system", cause, remedy)
    reasons = selection.left_out
    remedy = _REMEDIES.get(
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
    question: str = DEFAULT_QUESTION,
    texts: Mapping[str, str] = MappingProxyType({}),
    scales: Mapping[str, Scale] = MappingProxyType({}),
) -> Key:
    """Every judge's trials, in reading order. The same trials always get the same IDs."""
    dealer: Dealer = part_of(question, "trials")
    items, digits = sorted(items, key=reading_order), max(2, len(str(judges)))
    systems = sources_of(system.split(","))
    brief = Brief(items, wordings, systems, judges, seed, protocol, texts, scales)
    deal = dealer.deal(brief)

    def trial(judge: int, index: int, sources: tuple[str, ...]) -> Trial:
        item = items[index]
        said = {Source.CHECK: deal.checks.get(index, ""), **wordings[item.id].texts}
        return Trial(
            trial="",
            judge=f"judge{judge:0{digits}}",
            item=item.id,
            dialog=item.dialog,
            # Milliseconds, so that the drift of times in a re-saved Anvil file makes no new key.
            start=round(float(item.gap.start), 3),
            end=round(float(item.gap.end), 3),
            sources=sources,
            texts=tuple(said[source] for source in sources),
            facts=dealer.facts_of(item, brief, sources),
        )

    trials = tuple(
        trial(judge, index, sources)
        for judge, load in enumerate(deal.loads, start=1)
        for index, sources in load
    )
    unsent = {kind: sum(counts.values()) for kind, counts in deal.unsent.items()}
    key = Key("", trials, system, simulated, protocol, unsent, unsent_by_dialog=deal.unsent)
    return _with_ids(replace(key, question=question, scales=deal.scales))


def _with_ids(key: Key) -> Key:
    """IDs from a digest of the whole key, which no judge gets, so none can be worked backwards."""
    # Running studies depend on this content, so anything new counts only where it is no default.
    rows = [trial.row() for trial in key.trials]
    content = {"id": "", "trials": rows, "system": key.system, "simulated": key.simulated}
    if key.protocol is not Protocol.PAPER:
        # Earlier releases showed the reply. The same trials without it are another study.
        content |= {"protocol": key.protocol, "unsent": key.unsent, "hides_replies": True}
    if key.question != DEFAULT_QUESTION:
        content |= {"question": key.question, "scales": key.scales}
    secret = hashlib.sha256(msgspec.json.encode(content)).digest()

    def opaque(label: object) -> str:
        return hashlib.sha256(secret + str(label).encode()).hexdigest()

    # The leading letters keep spreadsheets from reading an ID as a number.
    trials = (replace(row, trial=f"t{opaque(n)[:12]}") for n, row in enumerate(key.trials))
    return replace(key, id=f"k{opaque('key')[:10]}", trials=tuple(trials))
