"""Which of a dialog's targets are blanked, and the words that each one's options are made of.

The two are decided together, in the dialog's order: an option may draw on other phrases, but
only on those that are not blanked.
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pipeline.corpus.dialog import Dialog, Mention
from pipeline.corpus.frame import Mod
from pipeline.corpus.scene import SceneObject
from pipeline.corpus.settings import Settings
from pipeline.discourse.analysis import Reference, references_in
from pipeline.discourse.phrases import known_nouns, noun_for
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.generation.modifiers import (
    Description,
    Modifier,
    description_in,
    true_modifier,
)
from pipeline.generation.realization import Material, Slot, is_settled
from pipeline.generation.usage import Usage
from pipeline.seeding import stable_hash
from pipeline.study.gaps import gap_of
from pipeline.study.items import Item, reading_order
from pipeline.study.keys import Protocol

OVERLAPPING = "inside or overlapping another item"
NO_MODIFIER = "no true modifier is known"
UNSETTLED = "gender or case is not known"
ANTECEDENT = "left in view as an antecedent"
NO_ANTECEDENT = "a gap would hide an antecedent"
INDISTINCT = "judges could not tell the target from its neighbours"


@dataclass(frozen=True)
class Casting:
    settings: Settings
    vocabulary: Vocabulary
    usage: Usage
    protocol: Protocol = Protocol.PAPER
    seed: int = 0

    def items_in(self, dialog: Dialog, is_pictured: bool = False) -> list[tuple[Item, Material]]:
        """Every target. `is_pictured` says that judges get a picture of the whole scene."""
        walk = _Walk(self, dialog, is_pictured)
        found = list(walk.items())
        if self.protocol is Protocol.STRICT:
            return [(item, walk.with_later_words(item, material)) for item, material in found]
        return found


class _Walk:
    def __init__(self, casting: Casting, dialog: Dialog, is_pictured: bool) -> None:
        self.casting, self.dialog, self.is_pictured = casting, dialog, is_pictured
        self.vocabulary, self.is_strict = casting.vocabulary, casting.protocol is Protocol.STRICT
        self.references = list(references_in(dialog, casting.settings, self.vocabulary))
        self.described: dict[str, deque[tuple[Mention, Description]]] = defaultdict(deque)
        for reference, description in casting.usage.descriptions(self.references, dialog.typed):
            self.described[reference.mention.referent].append((reference.mention, description))
        self.latest: dict[str, tuple[str, Modifier | None, str]] = {}
        self.first_modifiers: dict[str, Modifier] = {}
        self.hidden: set[tuple[str, int]] = set()
        self.blanked: list[Item] = []
        self.templated: set[str] = set()
        # Antecedents of blanked items, which a later gap could still reach.
        self.needed: list[Mention] = []

    def items(self) -> Iterator[tuple[Item, Material]]:
        nouns = known_nouns(self.dialog.scene.objects, self.vocabulary.lexicon)
        targets = [
            (gap_of(target, self.dialog, nouns, self.vocabulary), target, is_due, antecedents)
            for target, is_due, antecedents in self._chains()
            if not target.left_out
        ]
        targets.sort(key=lambda entry: reading_order(entry[0][0]))
        for (item, slot), target, is_due, antecedents in targets:
            material, known_as = self._material(target, item, slot)
            if not self._is_distinct(item):
                item = replace(item, is_distinct=False, known_as=known_as)
            left_out = item.left_out or self._why_not(item, material)
            if self.is_strict and not left_out:
                left_out = self._why_not_strictly(item, antecedents) if is_due else ANTECEDENT
            if not left_out:
                self.blanked.append(item)
                self.hidden.update((item.speaker, at) for at in range(item.first, item.last + 1))
                self.needed = [m for m in self.needed if m.span.end >= item.gap.start] + antecedents
            yield replace(item, left_out=left_out), material

    def with_later_words(self, item: Item, material: Material) -> Material:
        """Once all gaps are known, a description further on can take a template's place."""
        if item.id not in self.templated:
            return material
        self._in_view(item.referent, math.inf)
        return replace(
            material, modifier=self.first_modifiers.get(item.referent, material.modifier)
        )

    def _chains(self) -> Iterator[tuple[Reference, bool, list[Mention]]]:
        """With whether it is due, and its referent's last mentions: alone, and in any set."""
        count: Counter[str] = Counter()
        alone: dict[str, Mention] = {}
        among: dict[str, Mention] = {}
        for reference in self.references:
            said, referent = reference.mention, reference.mention.referent
            start = stable_hash("start", self.casting.seed, self.dialog.name, referent)
            antecedents = [last[referent] for last in (alone, among) if referent in last]
            yield reference, (count[referent] + start) % 2 == 0, antecedents
            if reference.is_history:
                count[referent] += 1
                alone[referent] = said
                among |= dict.fromkeys(said.referents, said)

    def _why_not(self, item: Item, material: Material) -> str:
        spoken = material.spoken
        if not is_settled(material, self.vocabulary):
            return UNSETTLED
        if not (material.modifier or (spoken and spoken.frame and spoken.frame.mod is Mod.PRESENT)):
            return NO_MODIFIER
        shares_time = bool(self.blanked) and not self.blanked[-1].gap.ended_by(item.gap.start)
        return OVERLAPPING if shares_time or (item.speaker, item.first) in self.hidden else ""

    def _why_not_strictly(self, item: Item, antecedents: Sequence[Mention]) -> str:
        if any(_hides(item, said) for said in (*self.needed, *antecedents)):
            return NO_ANTECEDENT
        if any(_hides(earlier, said) for said in antecedents for earlier in self._near(said)):
            return NO_ANTECEDENT
        return "" if item.is_distinct or item.known_as else INDISTINCT

    def _near(self, said: Mention) -> list[Item]:
        """The blanked items that touch it in time."""
        first = bisect_left(self.blanked, said.span.widened.start, key=lambda item: item.gap.end)
        stop = bisect_right(self.blanked, said.span.widened.end, key=lambda item: item.gap.start)
        return self.blanked[first:stop]

    def _material(self, target: Reference, item: Item, slot: Slot) -> tuple[Material, str]:
        """With the words of the latest description in view."""
        said, scene, onset = target.mention, self.dialog.scene, target.mention.span.start
        row = scene.describe(said.referent, said.speaker, onset)
        # What has ended by the gap's start is already known to be blanked, or not.
        noun, described, known_as = self._in_view(said.referent, item.gap.start)
        true = true_modifier(
            row, scene, self.dialog.words, onset, scene.pose_at(onset), self.vocabulary
        )
        elsewhere = self.casting.usage.in_training(said.referent)
        used = described or elsewhere.modifier
        own = description_in(target.phrase, self.vocabulary)
        # A template among speakers' words would mark its option as the machine's.
        added = (used or true) if self.is_strict else (true or used)
        modifier = (own.modifier or added) if own else None
        material = Material(
            *(row.category if row else "", added, modifier, bool(own and own.modifier)),
            spoken=target.phrase,
            # Green Bay is not "the green".
            slot=replace(slot, takes_headless=False) if row and row.name else slot,
        )
        if own and true and not (own.modifier or used):
            self.templated.add(target.item)
        if self.is_strict:
            noun = (own and own.noun) or noun or elsewhere.noun
            material = replace(material, noun=noun, opening=" ".join(target.phrase.words[:1]))
        noun = material.noun or noun_for(material.category, self.vocabulary.lexicon).lower()
        return replace(material, gender=self.casting.usage.gender_of(noun)), known_as

    def _in_view(self, referent: str, time: float) -> tuple[str, Modifier | None, str]:
        """Its latest noun and latest modifier by then, and that one's whole phrase."""
        noun, modifier, words = self.latest.get(referent, ("", None, ""))
        coming = self.described[referent]
        while coming and (span := coming[0][0].span).ended_by(time) and span.start < time:
            said, description = coming.popleft()
            places = ((said.speaker, at) for at in range(said.first, said.last + 1))
            if self.hidden.isdisjoint(places):
                noun = description.noun or noun
                if description.modifier:
                    modifier, words = description.modifier, self.dialog.text_of(said)
                    self.first_modifiers.setdefault(referent, modifier)
        self.latest[referent] = noun, modifier, words
        return noun, modifier, words

    def _is_distinct(self, item: Item) -> bool:
        """Whether the page shows enough of the target to match it to the dialog's words."""
        scene, onset, looks = self.dialog.scene, item.phrase.start, self.casting.settings.scene
        view = scene.objects_at(onset, item.speaker)
        thing = view.get(item.referent)
        if self.is_pictured or thing is None:
            return self.is_pictured

        def shown(row: SceneObject) -> tuple[str | None, ...]:
            drawn = (row.extra.get(column) for column in (looks.size_column, looks.shade_column))
            return row.category, row.name, row.image, *drawn

        if [shown(row) for row in view.values()].count(shown(thing)) == 1:
            return True
        others = (
            scene.objects_at(onset, viewer).get(thing.id, thing) for viewer in self.dialog.words
        )
        return thing.x is not None and all((row.x, row.y) == (thing.x, thing.y) for row in others)


def _hides(item: Item, said: Mention) -> bool:
    shares_words = (
        item.speaker == said.speaker and item.first <= said.last and said.first <= item.last
    )
    return shares_words or item.gap.overlaps(said.span)
