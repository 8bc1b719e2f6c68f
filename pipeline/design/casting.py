"""Which of a dialog's targets are blanked, and the words that each one's options are made of.

The two are decided together, in the dialog's order: an option may draw on other phrases, but
only on those that are not blanked.
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pipeline.corpus.dialog import Dialog, Mention
from pipeline.corpus.settings import Settings
from pipeline.design.choices import MOST, distinct_among, offered
from pipeline.design.gaps import gap_of
from pipeline.design.items import Item, reading_order
from pipeline.design.keys import Protocol
from pipeline.design.recollection import Recalled, Recollection
from pipeline.discourse.analysis import AnalysedMention
from pipeline.discourse.phrases import known_nouns, noun_for
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.generation.lending import Lender
from pipeline.generation.modifiers import (
    description_in,
    is_another_thing,
    is_only_named,
    means_a_part,
    true_modifier,
    words_for,
)
from pipeline.generation.realization import PhraseMaterial, Slot, has_alternative
from pipeline.generation.wordstock import Wordstock
from pipeline.seeding import stable_hash

OVERLAPPING = "inside or overlapping another item"
UNSETTLED = "gender or case is not known"
ANTECEDENT = "left in view as an antecedent"
NO_ANTECEDENT = "a gap would hide an antecedent"
INDISTINCT = "judges could not tell the target from its neighbours"
PART = "it means only a part of the object"
NOT_OFFERED = "the target is not among the objects on the screen"
CROWDED = f"over {MOST} objects to choose from"
ALONE = "no other object to choose"
UNINTRODUCED = "only a gap has described the object"


class Casting:
    def __init__(
        self,
        settings: Settings,
        stock: Wordstock,
        protocol: Protocol,
        seed: int,
        hides_targets: bool = False,
    ) -> None:
        self.settings, self.stock, self.protocol, self.seed = settings, stock, protocol, seed
        self.hides_targets = hides_targets
        self.lender = Lender(stock.facts, Vocabulary(settings.lexicon))

    def items_in(
        self, dialog: Dialog, is_pictured: bool = False
    ) -> list[tuple[Item, PhraseMaterial]]:
        """Every target. `is_pictured` says that judges get a picture of the whole scene."""
        walk = _Walk(self, dialog, is_pictured)
        found = list(walk.items())
        return [(item, walk.with_later_words(item, material)) for item, material in found]


class _Walk:
    def __init__(self, casting: Casting, dialog: Dialog, is_pictured: bool) -> None:
        self.casting, self.dialog, self.is_pictured = casting, dialog, is_pictured
        self.lender, self.vocabulary = casting.lender, casting.lender.vocabulary
        # Without labels in the gaps, only an antecedent in view says what a pronoun means.
        self.is_strict = casting.protocol is Protocol.STRICT or casting.hides_targets
        self.references = self.lender.mended_mentions(dialog, casting.settings)
        self.hidden: set[tuple[str, int]] = set()
        self.in_view = Recollection(
            casting.stock, self.lender, dialog, self.references, self.hidden
        )
        self.blanked: list[Item] = []
        # The items for which no speaker had a modifier yet.
        self.undescribed: set[str] = set()
        # Antecedents of blanked items, which a later gap could still reach.
        self.needed: list[Mention] = []
        self.anaphoric: set[str] = set()
        # The objects whose first mention is blanked.
        self.unintroduced: set[str] = set()
        self.heads: dict[str, set[str]] = defaultdict(set)
        for reference in self.references:
            self.heads[reference.mention.referent].update(reference.phrase.head)

    def items(self) -> Iterator[tuple[Item, PhraseMaterial]]:
        nouns = known_nouns(self.dialog.scene.objects, self.vocabulary.lexicon)
        targets = [
            (gap_of(target, self.dialog, nouns, self.vocabulary), target, is_due, antecedents)
            for target, is_due, antecedents in self._chains()
            if not target.left_out
        ]
        targets.sort(key=lambda entry: reading_order(entry[0][0]))
        for (item, slot), target, is_due, antecedents in targets:
            # What has ended by the gap's start is already known to be blanked, or not.
            known = self.in_view.by(item.referent, item.gap.start)
            material = self._material(target, slot, known)
            shown = self._to_be_found if self.casting.hides_targets else self._as_shown
            item = replace(shown(item, known), is_anaphoric=target.item in self.anaphoric)
            left_out = item.left_out or self._why_not(item, material)
            if self.is_strict and not left_out:
                left_out = (
                    self._why_not_strictly(item, target, antecedents) if is_due else ANTECEDENT
                )
            if not left_out:
                self.blanked.append(item)
                self.hidden |= item.hidden
                self.unintroduced.update(() if item.is_anaphoric else [item.referent])
                self.needed = [m for m in self.needed if m.span.end >= item.gap.start] + antecedents
            yield replace(item, left_out=left_out), material

    def with_later_words(self, item: Item, material: PhraseMaterial) -> PhraseMaterial:
        """Once all gaps are known, a description further on can take a template's place."""
        if not self.is_strict:
            return material
        later = self.in_view.by(item.referent, math.inf)
        if item.id in self.undescribed and later.modifier:
            material = replace(material, modifier=later.modifier)
        return self._with_noun(material, material.noun or later.noun)

    def _chains(self) -> Iterator[tuple[AnalysedMention, bool, list[Mention]]]:
        """With whether it is due, and its referent's last mentions: alone, and in any set."""
        count: Counter[str] = Counter()
        alone: dict[str, Mention] = {}
        among: dict[str, Mention] = {}
        for reference in self.references:
            said, referent = reference.mention, reference.mention.referent
            start = stable_hash("start", self.casting.seed, self.dialog.name, referent)
            antecedents = [last[referent] for last in (alone, among) if referent in last]
            self.anaphoric.update([reference.item] if referent in alone else ())
            yield reference, (count[referent] + start) % 2 == 0, antecedents
            if reference.is_history:
                count[referent] += 1
                alone[referent] = said
                among |= dict.fromkeys(said.referents, said)

    def _why_not(self, item: Item, material: PhraseMaterial) -> str:
        inflects = self.vocabulary.lexicon.inflection.cases
        if inflects and not has_alternative(material, self.vocabulary):
            return UNSETTLED
        shares_time = bool(self.blanked) and not self.blanked[-1].gap.ended_by(item.gap.start)
        return OVERLAPPING if shares_time or not self.hidden.isdisjoint(item.hidden) else ""

    def _why_not_strictly(
        self, item: Item, target: AnalysedMention, antecedents: Sequence[Mention]
    ) -> str:
        if any(_hides(item, said) for said in (*self.needed, *antecedents)):
            return NO_ANTECEDENT
        if any(_hides(earlier, said) for said in antecedents for earlier in self._near(said)):
            return NO_ANTECEDENT
        if self._means_a_part(target):
            return PART
        return "" if item.is_distinct or item.known_as else INDISTINCT

    def _near(self, said: Mention) -> list[Item]:
        """The blanked items that touch it in time."""
        first = bisect_left(self.blanked, said.span.widened.start, key=lambda item: item.gap.end)
        stop = bisect_right(self.blanked, said.span.widened.end, key=lambda item: item.gap.start)
        return self.blanked[first:stop]

    def _material(self, target: AnalysedMention, slot: Slot, known: Recalled) -> PhraseMaterial:
        said, scene, onset = target.mention, self.dialog.scene, target.mention.span.start
        row = scene.describe(said.referent, said.speaker, onset)
        true = true_modifier(
            row, scene, self.dialog.words, onset, scene.pose_at(onset), self.vocabulary
        )
        own = description_in(target.phrase, self.vocabulary)
        # A template among speakers' words would mark its option as the machine's.
        used = known.modifier or next(iter(self.casting.stock.for_look(row).modifiers), None)
        added = (used or true) if self.is_strict else (true or used)
        material = PhraseMaterial(
            category=row.category if row else "",
            modifier=(own.modifier or added) if own else None,
            is_borrowed=bool(own and own.modifier),
            spoken=target.phrase,
            slot=slot.for_object(row),
        )
        if not self.is_strict:
            return self._with_noun(material, "")
        if own and not (own.modifier or known.modifier):
            self.undescribed.add(target.item)
        material = replace(material, opening=" ".join(target.phrase.words[:1]))
        return self._with_noun(material, (own and own.noun) or known.noun)

    def _with_noun(self, material: PhraseMaterial, noun: str) -> PhraseMaterial:
        """With the category's if there is none, or if it is among the phrase's modifiers."""
        spoken, lexicon = material.spoken, self.vocabulary.lexicon
        if spoken and noun in spoken.before + spoken.after and noun not in spoken.head:
            noun = ""
        gender = self.lender.gender_of(noun or noun_for(material.category, lexicon).lower())
        return replace(material, noun=noun, gender=gender)

    def _means_a_part(self, target: AnalysedMention) -> bool:
        """Also "the tip", for what judges know only as "green bay" and the dialog calls a bay."""
        said, phrase = target.mention, target.phrase
        if not (row := self.dialog.scene.describe(said.referent, said.speaker, said.span.start)):
            return False
        lexicon = self.vocabulary.lexicon
        is_known_by_name = is_only_named(row) and not self.is_pictured
        is_known_by_name &= not words_for(row, lexicon).isdisjoint(self.heads[row.id])
        is_other = is_known_by_name and is_another_thing(phrase, row, lexicon)
        return is_other or means_a_part(phrase, row, self.vocabulary)

    def _as_shown(self, item: Item, known: Recalled) -> Item:
        """With what the page can show of its target."""
        if self.is_pictured:
            return item
        onset, settings = item.phrase.start, self.casting.settings
        things = self.dialog.scene.objects_at(onset, item.speaker).values()
        if item.referent in distinct_among(
            things, self.dialog, onset, settings, to_be_picked=False
        ):
            return item
        quoted = self.dialog.text_of(known.mention) if known.mention else ""
        return replace(item, is_distinct=False, known_as=quoted)

    def _to_be_found(self, item: Item, known: Recalled) -> Item:
        """With the objects to choose from, or with the reason why nobody could find its target."""
        onset, settings = item.phrase.start, self.casting.settings
        things = offered(self.dialog, item.speaker, onset)
        choices = tuple(row.id for row in things)
        distinct = distinct_among(things, self.dialog, onset, settings, to_be_picked=True)
        reasons = {
            NOT_OFFERED: item.referent not in choices,
            CROWDED: len(choices) > MOST,
            ALONE: len(choices) < 2,
            INDISTINCT: item.referent not in distinct or len(distinct) < 2,
            # Gaps have no labels, so "it" could lead back to nothing but a gap.
            UNINTRODUCED: item.referent in self.unintroduced and not known.mention,
        }
        reason = next((reason for reason, holds in reasons.items() if holds), "")
        return replace(item, choices=choices, left_out=item.left_out or reason)


def _hides(item: Item, said: Mention) -> bool:
    words = ((said.speaker, at) for at in range(said.first, said.last + 1))
    return not item.hidden.isdisjoint(words) or item.gap.overlaps(said.span)
