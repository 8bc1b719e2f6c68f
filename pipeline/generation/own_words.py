"""The noun and modifier of a system that only chooses frames, found without the speaker's help.

`OwnWords` is only ever told the past. The pipeline and the live generator both use it.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence

from pipeline.corpus.dialog import Dialog, Hearing
from pipeline.corpus.frame import Frame
from pipeline.corpus.scene import Pose, Scene, SceneObject
from pipeline.discourse.agreement import cells_by_words
from pipeline.discourse.analysis import AnalysedMention
from pipeline.discourse.phrases import Phrase, known_nouns, noun_for, phrase_of
from pipeline.discourse.vocabulary import Vocabulary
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
from pipeline.generation.portrait import Portrait, best_modifier
from pipeline.generation.realization import PhraseMaterial, Slot, declined
from pipeline.generation.slots import Neighbours, case_of
from pipeline.generation.wordstock import Naming, Wordstock, attributes_of, words_in

# These were chosen on the training dialogs of four corpora. The latest description has the weight
# 1, and each one before it fades.
_REMEMBERED, _FADING = 8, 0.6
_TRAINING_WEIGHT = 0.7
# The category's noun tells less than any other.
_USUAL_NOUN = 0.5


class OwnWords:
    """For one dialog. A place must hold for its `speakers`, and for all whom the scene names."""

    def __init__(
        self,
        stock: Wordstock,
        lender: Lender,
        scene: Scene,
        is_typed: bool,
        speakers: Iterable[str] = (),
    ) -> None:
        self._stock, self._lender, self._scene, self._is_typed = stock, lender, scene, is_typed
        self._viewers = {*speakers, *(row.speaker for row in scene.objects if row.speaker)}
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
        category = row.category if row else ""
        modifier = best_modifier(target, neighbours, category, vocabulary) or true_modifier(
            row, scene, {speaker, *self._viewers}, time, pose, vocabulary
        )
        noun = self._best_noun(referent, category, target, modifier)
        material = PhraseMaterial(category, modifier, noun=noun, slot=slot.for_object(row))
        if not case:
            return material
        return declined(material, case, self._lender.gender_of, vocabulary.lexicon)

    def _is_seen(self, row: SceneObject, pose: Pose | None) -> bool:
        if pose is None or row.x is None or row.y is None:
            return True
        return is_visible(pose, row.x, row.y, self._scene.walls, self._stock.scene.field_of_view)

    def _portrait(
        self, referent: str, row: SceneObject | None, time: float, pose: Pose | None
    ) -> Portrait:
        said = ((_FADING**age, each) for age, each in enumerate(self._said[referent]))
        # The scene holds each of its rows for as long as this lives.
        if id(row) not in self._fixed:
            self._fixed[id(row)] = self._stock.for_look(row), self._own_of(row) if row else ()
        look, own = self._fixed[id(row)]
        place = from_pose(row, time, pose, self._vocabulary.lexicon) if row else None
        trained = ((_TRAINING_WEIGHT, each) for each in (self._stock.for_object(referent), look))
        return Portrait([*said, *trained], own, place)

    def _own_of(self, row: SceneObject) -> tuple[Modifier, ...]:
        """From its name, and from those of its attributes that are adjectives."""
        attributes, lexicon = attributes_of(row, self._stock.scene), self._vocabulary.lexicon
        adjectives = tuple(each for each in attributes if each in lexicon.adjectives)
        named, alone = from_name(row, self._vocabulary), ((each,) for each in adjectives)
        return *filter(None, [named]), *(Modifier(each) for each in (*alone, adjectives) if each)

    def _best_noun(
        self, referent: str, category: str, target: Portrait, modifier: Modifier | None
    ) -> str:
        """Empty for the category's. It has the gender that this dialog last gave the object."""
        here, there = self._heads[referent], self._stock.for_object(referent).heads
        usual = noun_for(category, self._vocabulary.lexicon).lower()
        chances = {"": _USUAL_NOUN * target.chance(usual)}
        genders, used = self._genders.get(referent), modifier.words if modifier else ()
        for noun in (noun for naming in target.namings for noun in naming.nouns):
            agrees = not genders or self._lender.gender_of(noun) in genders
            if agrees and here[noun] + there.get(noun, 0) > 0 and noun not in used:
                chances[noun] = min(map(target.chance, noun.split()))
        return max(chances, key=chances.__getitem__)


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
    own = OwnWords(stock, lender, scene, dialog.typed, dialog.words)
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
