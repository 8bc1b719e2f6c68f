"""What the training dialogs call each object, and objects that look alike. model.json holds it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pipeline.corpus.dialog import Dialog
from pipeline.corpus.frame import Det
from pipeline.corpus.lexicon import is_among
from pipeline.corpus.scene import SceneObject
from pipeline.corpus.settings import SceneSettings, Settings
from pipeline.discourse.phrases import Phrase
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.formats.cells import parse_number
from pipeline.generation.lending import Lender, WordFacts, count_heads
from pipeline.generation.modifiers import Description, Modifier

# Sizes and shades go in these steps, on their scale from -1 to 1.
_LOOK_STEP = 0.33
# A modifier is taken to be true of a look if speakers have used it this often.
_AGREED = 3
_MOST_MODIFIERS = 12
_RAREST_WORD = 0.01


@dataclass(frozen=True)
class Naming:
    """How speakers describe something. Modifiers and nouns are the commonest first.

    `shares` has the share of descriptions that hold each word. `heads` is from `count_heads`.
    """

    shares: Mapping[str, float] = field(default_factory=dict)
    modifiers: tuple[Modifier, ...] = ()
    nouns: tuple[str, ...] = ()
    heads: Mapping[str, int] = field(default_factory=dict)


_UNNAMED = Naming()


@dataclass(frozen=True)
class Wordstock:
    """`objects` goes by ID, and is empty unless an ID is the same object in every dialog."""

    scene: SceneSettings = field(default_factory=SceneSettings)
    facts: WordFacts = field(default_factory=WordFacts)
    objects: Mapping[str, Naming] = field(default_factory=dict)
    looks: Mapping[str, Naming] = field(default_factory=dict)

    def for_object(self, referent: str) -> Naming:
        return self.objects.get(referent, _UNNAMED)

    def for_look(self, row: SceneObject | None) -> Naming:
        return self.looks.get(_look_of(row, self.scene), _UNNAMED) if self.looks else _UNNAMED


def learn_words(
    settings: Settings, training: Sequence[Dialog], test: Sequence[Dialog] = ()
) -> Wordstock:
    """The `test` dialogs lend nothing. They only help to spot slips, and show genders."""
    scene, lexicon = settings.scene, settings.lexicon
    facts = WordFacts.of([*training, *test], settings)
    lender = Lender(facts, Vocabulary(lexicon))
    objects: dict[str, _Tally] = defaultdict(_Tally)
    looks: dict[str, _Tally] = defaultdict(_Tally)
    has_looks = scene.size_column or scene.shade_column or scene.features
    for dialog in training if scene.shared_ids or has_looks else ():
        for analysed, lent in lender.descriptions(dialog, lender.mended_mentions(dialog, settings)):
            said, phrase = analysed.mention, analysed.phrase
            if len(set(said.referents)) != 1 or (phrase.frame and phrase.frame.is_pronoun):
                continue
            # A superlative may have held only among the objects left in its own dialog.
            lent = _without(lexicon.unique_modifiers, lent)
            if scene.shared_ids:
                objects[said.referent].add(phrase, lent, dialog.name)
            row = dialog.scene.describe(said.referent, said.speaker, said.span.start)
            if look := _look_of(row, scene):
                looks[look].add(phrase, _without(lexicon.comparatives, lent), analysed.item)
    return Wordstock(
        scene,
        facts,
        # A noun of one dialog alone may be a nickname.
        {referent: each.naming(1, 2) for referent, each in objects.items()},
        {look: replace(each.naming(_AGREED, _AGREED), nouns=()) for look, each in looks.items()},
    )


def words_in(phrase: Phrase, lent: Description) -> set[str]:
    """But for its determiner: as they were said, and without the endings that they had there."""
    said = phrase.words[bool(phrase.frame and phrase.frame.det is not Det.NONE) :]
    return {*said, *lent.noun.split(), *(lent.modifier.words if lent.modifier else ())}


class _Tally:
    def __init__(self) -> None:
        self._phrases = 0
        self._words: Counter[str] = Counter()
        self._heads: Counter[str] = Counter()
        self._modifiers: dict[Modifier, set[str]] = defaultdict(set)
        self._nouns: dict[str, set[str]] = defaultdict(set)

    def add(self, phrase: Phrase, lent: Description, witness: str) -> None:
        """A witness counts once for each noun and modifier."""
        self._phrases += 1
        self._words.update(words_in(phrase, lent))
        count_heads(self._heads, phrase, lent.noun)
        if lent.noun:
            self._nouns[lent.noun].add(witness)
        if lent.modifier:
            self._modifiers[lent.modifier].add(witness)

    def naming(self, for_modifier: int, for_noun: int) -> Naming:
        """With those that have so many witnesses."""
        shares = {word: count / self._phrases for word, count in sorted(self._words.items())}
        modifiers = Counter({each: len(said) for each, said in self._modifiers.items()})
        nouns = Counter({each: len(said) for each, said in self._nouns.items()})
        return Naming(
            {word: round(share, 3) for word, share in shares.items() if share >= _RAREST_WORD},
            tuple(each for each, n in modifiers.most_common(_MOST_MODIFIERS) if n >= for_modifier),
            tuple(each for each, n in nouns.most_common() if n >= for_noun),
            dict(sorted(self._heads.items())),
        )


def _without(unsafe: tuple[str, ...], lent: Description) -> Description:
    is_unsafe = lent.modifier and any(is_among(word, unsafe) for word in lent.modifier.words)
    return replace(lent, modifier=None) if is_unsafe else lent


def _look_of(row: SceneObject | None, scene: SceneSettings) -> str:
    """Its category, size and shade, and its attributes that are words. Empty if it has none."""
    if row is None:
        return ""
    drawn = [
        parse_number(row.extra.get(c, "")) for c in (scene.size_column, scene.shade_column) if c
    ]
    steps = [str(round(value / _LOOK_STEP)) for value in drawn if value is not None]
    parts = [*steps, *attributes_of(row, scene)] if len(steps) == len(drawn) else []
    return " | ".join([row.category, *parts]) if parts else ""


def attributes_of(row: SceneObject, scene: SceneSettings) -> list[str]:
    """Its values in the columns that models may use, apart from numbers."""
    values = (row.extra.get(column, "").strip().lower() for column in scene.features)
    return [value for value in values if value and parse_number(value) is None]
