"""The noun and modifier of a system that only chooses frames, found without the speaker's help.

`OwnWords` is only ever told the past. The pipeline and the live generator both use it.
"""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise

from pipeline.corpus.dialog import Dialog, Hearing
from pipeline.corpus.frame import Frame
from pipeline.corpus.scene import Pose, Scene, SceneObject
from pipeline.discourse.agreement import cells_by_words
from pipeline.discourse.analysis import AnalysedMention
from pipeline.discourse.phrases import Phrase, known_nouns, noun_for, phrase_of
from pipeline.discourse.vocabulary import Vocabulary, WordClass
from pipeline.features.space import is_visible
from pipeline.features.targets import TargetSet
from pipeline.generation.lending import Lender, count_heads
from pipeline.generation.modifiers import (
    Modifier,
    from_name,
    from_pose,
    is_another_thing,
    is_only_named,
    true_modifier,
)
from pipeline.generation.realization import PhraseMaterial, Slot, declined
from pipeline.generation.slots import Neighbours, case_of
from pipeline.generation.wordstock import Naming, Wordstock, attributes_of, words_in

# These were chosen on the training dialogs of four corpora. The latest description has the weight
# 1, and each one before it fades.
_REMEMBERED, _FADING = 8, 0.6
_TRAINING_WEIGHT, _SCENE_WEIGHT = 0.7, 0.2
# A word that is left out costs this many times as much as one that is needless.
_RECALL = 4
# The letters of a determiner and a head, and those of them that are likely to be the speaker's.
_FRAME_LETTERS, _FRAME_SHARED = 7, 3
# How far it counts that a modifier fits no neighbour as well.
_TELLING = 0.1
_UNHEARD = 0.02
# The category's noun tells less than any other.
_USUAL_NOUN = 0.5
# "The dotted one with dots" repeats itself in so many letters.
_ALIKE = 3
_MOST_WORDS, _MOST_BEFORE, _MOST_IN_COMPOUND = 6, 3, 2


class _Portrait:
    """What speakers have called one object, each with its weight, and what is `true` of it."""

    def __init__(self, said: Sequence[tuple[float, Naming]], true: Sequence[Modifier]) -> None:
        self.namings, self.true = [naming for _, naming in said], true
        parts = [(weight, naming.shares) for weight, naming in said if naming.shares]
        if true:
            parts.append((_SCENE_WEIGHT, {word: 1.0 for each in true for word in _words_of(each)}))
        total = sum(weight for weight, _ in parts)
        self._parts = [(weight / total, shares) for weight, shares in parts]

    def chance(self, word: str) -> float:
        """That a description of the object holds this word."""
        return sum(weight * shares.get(word, 0.0) for weight, shares in self._parts)

    def letters(self) -> float:
        """Those that a description is expected to have."""
        each = (
            w * share * len(word) for w, shares in self._parts for word, share in shares.items()
        )
        return math.fsum(each)


class OwnWords:
    """For one dialog."""

    def __init__(self, stock: Wordstock, lender: Lender, scene: Scene, is_typed: bool) -> None:
        self._stock, self._lender, self._scene, self._is_typed = stock, lender, scene, is_typed
        self._vocabulary = lender.vocabulary
        self._said: dict[str, deque[Naming]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
        self._heads: dict[str, Counter[str]] = defaultdict(Counter)
        self._genders: dict[str, set[str]] = {}
        self._latest_start: dict[str, int] = {}
        self._fixed: dict[int, tuple[Naming, tuple[Modifier, ...]]] = {}

    def hear(
        self, speaker: str, referents: Collection[str], time: float, first: int, phrase: Phrase
    ) -> None:
        """A mention has ended. It began at this time, with the speaker's word `first`."""
        holds_another = self._latest_start.get(speaker, -1) >= first
        self._latest_start[speaker] = first
        if len(set(referents)) != 1 or not phrase.words:
            return
        (referent,), phrase = set(referents), self._lender.slips.mended(phrase, self._scene)
        row = self._scene.describe(referent, speaker, time)
        if phrase.frame and phrase.frame.is_pronoun:
            return
        if genders := {cell.gender for cell in cells_by_words(phrase, self._vocabulary)}:
            self._genders[referent] = genders & self._genders.get(referent, genders) or genders
        if row and is_only_named(row) and is_another_thing(phrase, row, self._vocabulary.lexicon):
            return
        lent = self._lender.lent(Phrase(()) if holds_another else phrase, row, self._is_typed)
        count_heads(self._heads[referent], phrase, lent.noun)
        shares = dict.fromkeys(words_in(phrase, lent), 1.0)
        modifiers = (lent.modifier,) if lent.modifier else ()
        self._said[referent].appendleft(Naming(shares, modifiers, (lent.noun,) * bool(lent.noun)))

    def material(
        self, speaker: str, referent: str, time: float, pose: Pose | None, slot: Slot, case: str
    ) -> PhraseMaterial:
        scene, vocabulary = self._scene, self._vocabulary
        row = scene.describe(referent, speaker, time)
        target = self._portrait(referent, row, time, pose)
        neighbours = (
            self._portrait(each.id, each, time, pose)
            for each in scene.objects_at(time, speaker).values()
            if each.id != referent and self._is_seen(each, pose)
        )
        viewers = {speaker, *(each.speaker or speaker for each in scene.objects)}
        category = row.category if row else ""
        lent = (each for naming in target.namings for each in naming.modifiers)
        tidy = [each for each in dict.fromkeys(lent) if self._is_tidy(each, category)]
        known = [*tidy, *_recombined(tidy), *target.true]
        modifier = _best_modifier(dict.fromkeys(known), target, neighbours)
        modifier = modifier or true_modifier(row, scene, viewers, time, pose, vocabulary)
        noun = self._best_noun(referent, category, target, modifier)
        material = PhraseMaterial(category, modifier, noun=noun, slot=slot.for_object(row))
        if not case:
            return material
        return declined(material, case, self._lender.gender_of, vocabulary.lexicon)

    def _is_tidy(self, modifier: Modifier, category: str) -> bool:
        """No run-on note ("a dot darker"), no shorthand ("w the ears"), and no plural as head."""
        lexicon, token = self._vocabulary.lexicon, self._vocabulary.token
        short = (word for word in _words_of(modifier) if len(word) < 3 and word.isalpha())
        return (
            len(modifier.words) <= _MOST_WORDS
            and len(modifier.before) <= (_MOST_IN_COMPOUND if modifier.noun else _MOST_BEFORE)
            and lexicon.is_plural(modifier.noun) <= lexicon.is_plural(noun_for(category, lexicon))
            and not (modifier.after and token(modifier.after[0]).kind is WordClass.ADJECTIVE)
            and (WordClass.ARTICLE, WordClass.PREPOSITION)
            not in pairwise(token(w).kind for w in modifier.after)
            and all(token(word).kind is not WordClass.OTHER for word in short)
        )

    def _is_seen(self, row: SceneObject, pose: Pose | None) -> bool:
        if pose is None or row.x is None or row.y is None:
            return True
        return is_visible(pose, row.x, row.y, self._scene.walls, self._stock.scene.field_of_view)

    def _portrait(
        self, referent: str, row: SceneObject | None, time: float, pose: Pose | None
    ) -> _Portrait:
        said = ((_FADING**age, each) for age, each in enumerate(self._said[referent]))
        # The scene holds each of its rows for as long as this lives.
        if id(row) not in self._fixed:
            self._fixed[id(row)] = self._stock.for_look(row), self._own_of(row) if row else ()
        look, own = self._fixed[id(row)]
        place = row and from_pose(row, time, pose, self._vocabulary.lexicon)
        trained = ((_TRAINING_WEIGHT, each) for each in (self._stock.for_object(referent), look))
        return _Portrait([*said, *trained], (place, *own) if place else own)

    def _own_of(self, row: SceneObject) -> tuple[Modifier, ...]:
        """From its name, and from those of its attributes that are adjectives."""
        attributes, lexicon = attributes_of(row, self._stock.scene), self._vocabulary.lexicon
        adjectives = tuple(each for each in attributes if each in lexicon.adjectives)
        named, alone = from_name(row, self._vocabulary), ((each,) for each in adjectives)
        return *filter(None, [named]), *(Modifier(each) for each in (*alone, adjectives) if each)

    def _best_noun(
        self, referent: str, category: str, target: _Portrait, modifier: Modifier | None
    ) -> str:
        """Empty for the category's. It has the gender that this dialog last gave the object."""
        here, there = self._heads[referent], self._stock.for_object(referent).heads
        usual = noun_for(category, self._vocabulary.lexicon).lower()
        chances = {"": _USUAL_NOUN * target.chance(usual)}
        for noun in (noun for naming in target.namings for noun in naming.nouns):
            agrees = (
                referent not in self._genders
                or self._lender.gender_of(noun) in self._genders[referent]
            )
            if (
                agrees
                and here[noun] + there.get(noun, 0) > 0
                and not (modifier and noun in modifier.words)
            ):
                chances[noun] = min(map(target.chance, noun.split()))
        return max(chances, key=chances.__getitem__)


def _best_modifier(
    known: Collection[Modifier], target: _Portrait, neighbours: Iterable[_Portrait]
) -> Modifier | None:
    """The one that is most like a speaker's description, and that best rules out the neighbours."""
    if len(known) < 2:
        return next(iter(known), None)
    chances = {word: target.chance(word) for each in known for word in _words_of(each)}
    leads = [
        {w: math.log((p + _UNHEARD) / (other.chance(w) + _UNHEARD)) for w, p in chances.items()}
        for other in neighbours
    ]
    expected = target.letters()

    def merit(modifier: Modifier) -> float:
        words = _words_of(modifier)
        shared = _FRAME_SHARED + sum(len(word) * chances[word] for word in dict.fromkeys(words))
        likeness = shared / (_RECALL * expected + _FRAME_LETTERS + sum(map(len, words)))
        lead = min((sum(map(each.__getitem__, words)) for each in leads), default=0.0)
        return round(likeness * (1 + _TELLING * math.tanh(lead / 2)), 9)

    return max(known, key=merit)


def _recombined(said: Sequence[Modifier]) -> Iterator[Modifier]:
    """ "The round one" and "the one with nuts" give "the round one with nuts"."""
    free = [each for each in said if not each.noun]
    for after in dict.fromkeys(each.after for each in free if each.after):
        for before in dict.fromkeys(((), *(each.before for each in free))):
            repeats = any(one[:_ALIKE] == other[:_ALIKE] for one in before for other in after)
            if not repeats and len(before + after) <= _MOST_WORDS:
                yield Modifier(before, after)


def _words_of(modifier: Modifier) -> tuple[str, ...]:
    return *modifier.words, *modifier.noun.split()


def same_kind_first(frames: Sequence[Frame]) -> list[Frame]:
    """Where own words cannot say a description, a pronoun would tell the listener nothing."""
    return sorted(frames, key=lambda frame: frame.is_pronoun and not frames[0].is_pronoun)


def own_materials(given: TargetSet, stock: Wordstock) -> dict[str, PhraseMaterial]:
    """By item. Of a target's phrase, only its case is taken over."""
    lender = Lender(stock.facts, Vocabulary(given.lexicon), is_new=True)
    return {
        item: material
        for dialog, targets in given.by_dialog()
        for item, material in _materials_in(dialog, targets, stock, lender)
    }


def _materials_in(
    dialog: Dialog, targets: Sequence[AnalysedMention], stock: Wordstock, lender: Lender
) -> Iterator[tuple[str, PhraseMaterial]]:
    vocabulary, scene = lender.vocabulary, dialog.scene
    own = OwnWords(stock, lender, scene, dialog.typed)
    nouns = known_nouns(scene.objects, vocabulary.lexicon)
    for target, ended in Hearing(dialog).replay(targets, lambda t: (t.mention.speaker, t.begins)):
        for past in ended:
            # Not the parser's reading, for that has seen the whole unit.
            phrase = Phrase(()) if past.exclude else phrase_of(past, dialog, vocabulary, nouns)
            own.hear(past.speaker, past.referents, past.span.start, past.first, phrase)
        said, onset = target.mention, target.mention.span.start
        around = Neighbours(dialog, said.speaker, target.begins, said.last, vocabulary)
        slot = around.slot_so_far(target.phrase.preposition)
        case, pose = case_of(target, dialog, vocabulary), scene.pose_at(onset)
        yield target.item, own.material(said.speaker, said.referent, onset, pose, slot, case)
