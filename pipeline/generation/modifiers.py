"""Modifiers that other frames can use: taken from a phrase or a name, or true of the scene."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pipeline.corpus.frame import Head
from pipeline.corpus.lexicon import Lexicon, Words, is_among
from pipeline.corpus.scene import Pose, Scene, SceneObject
from pipeline.discourse.agreement import cells_by_words, lemma_of
from pipeline.discourse.phrases import Phrase, noun_for
from pipeline.discourse.vocabulary import Vocabulary, WordClass
from pipeline.features.space import bearing

IN_FRONT = 20.0
BEHIND = 120.0
_DESCRIPTIVE = (WordClass.ADJECTIVE, WordClass.OTHER)
_OPENS_AFTER = (WordClass.PREPOSITION, WordClass.RELATIVE, WordClass.SPEAKER, WordClass.ADVERB)
_TWO_PHRASES = (WordClass.PREPOSITION, WordClass.OTHER, WordClass.PREPOSITION)
_POINTING = (
    WordClass.SPEAKER,
    WordClass.PRONOUN,
    WordClass.POSSESSIVE,
    WordClass.DEMONSTRATIVE,
    WordClass.EXISTENTIAL,
)


@dataclass(frozen=True, slots=True)
class Modifier:
    """The words before and after a head. Where only one `noun` can be that head, it is given.

    Adjectives that inflect are in the form that `Inflection.cited` gives.
    """

    before: Words = ()
    after: Words = ()
    noun: str = ""

    @property
    def words(self) -> Words:
        return *self.before, *self.after


@dataclass(frozen=True, slots=True)
class Description:
    """What other frames can take from a phrase: a noun for the object, and a modifier."""

    noun: str = ""
    modifier: Modifier | None = None


def description_in(phrase: Phrase, vocabulary: Vocabulary) -> Description | None:
    """None if the phrase has a modifier that no other frame can take, as in "one of the two"."""
    lexicon, before, after = vocabulary.lexicon, phrase.before, phrase.after
    if phrase.frame is None:
        return None
    while before and before[0] in lexicon.quantifiers + lexicon.counting:
        before = before[1:]  # the "one" of "one large dot" stood where the determiner now does
    noun = " ".join(phrase.head) if phrase.frame.head is Head.NOUN else ""
    if (inflection := lexicon.inflection).cases:
        if not (cells := cells_by_words(phrase, vocabulary)):
            return None
        # In "ein plumper Stein", an unlisted word may have an ending or be like "Berliner".
        endings = {
            inflection.form(inflection.adjective_endings[phrase.frame.det], c) for c in cells
        }
        unlisted = (
            w for w in before if vocabulary.is_invariable(w) and w not in inflection.invariable
        )
        if any(inflection.ending_of(word) in endings for word in unlisted):
            return None
        noun = noun and lemma_of(phrase, vocabulary)
    if noun and is_among(noun, lexicon.not_nouns):  # "a medium size" has no head
        before, noun = (*before, noun), ""
    if any(vocabulary.token(w).kind in _POINTING or w in lexicon.verb_links for w in noun.split()):
        return None
    if not (before or after):
        return Description(noun)
    modifier = _modifier(before, noun, after, vocabulary)
    # In "the edge of the bay" or "the red and gold", the head does not name the object.
    names_it = _is_regular(before, after, vocabulary)
    return Description(noun if names_it else "", modifier) if modifier else None


def means_a_part(phrase: Phrase, row: SceneObject, vocabulary: Vocabulary) -> bool:
    """As "the tip of green bay" does, where it is marked as a mention of the bay."""
    names, partitives = words_for(row, vocabulary.lexicon), vocabulary.lexicon.partitives
    is_partitive = bool(phrase.after) and phrase.after[0] in partitives
    return is_partitive and names.isdisjoint(phrase.head) and not names.isdisjoint(phrase.after)


def is_only_named(row: SceneObject) -> bool:
    return bool(row.name) and not row.image and row.x is None


def is_another_thing(phrase: Phrase, row: SceneObject, lexicon: Lexicon) -> bool:
    """Whether it has a noun, and no word of the object's name: "the dent", for Green Bay."""
    has_noun = phrase.frame is not None and phrase.frame.head is Head.NOUN
    return has_noun and words_for(row, lexicon).isdisjoint(phrase.words)


def words_for(row: SceneObject, lexicon: Lexicon) -> set[str]:
    """Those of an object's name and noun."""
    words = f"{row.name} {noun_for(row.category, lexicon)}".lower().replace("_", " ").split()
    return set(words) - {*lexicon.definite, *lexicon.indefinite, *lexicon.prepositions}


def lasting(description: Description, vocabulary: Vocabulary) -> Description:
    """Without what is true only at one moment, or from one side."""
    said = description.modifier or Modifier()
    # Of a row of plain adjectives, each is true alone.
    parts = (
        [(word,) for word in said.before]
        if vocabulary.adjectives >= set(said.before)
        else [said.before]
    )
    before = tuple(word for part in parts if _lasts(part, vocabulary) for word in part)
    kept = Modifier(before, _lasting_start(said.after, vocabulary), said.noun)
    is_usable = kept.words and (not kept.noun or (kept == said and _lasts([kept.noun], vocabulary)))
    noun = description.noun if _lasts([description.noun], vocabulary) else ""
    return Description(noun, kept if is_usable else None)


def _lasts(words: Sequence[str], vocabulary: Vocabulary) -> bool:
    passing = vocabulary.lexicon.passing_modifiers
    return bool(passing) and not any(
        vocabulary.token(part).kind in _POINTING or is_among(part, passing)
        for part in re.split("[ /-]", " ".join(words))
    )


def _lasting_start(after: Words, vocabulary: Vocabulary) -> Words:
    """Of "with a tree in the front", it is "with a tree"."""
    lexicon, kinds = vocabulary.lexicon, [vocabulary.token(word).kind for word in after]

    def is_harmless(at: int, word: str) -> bool:
        """As in "that has a fork", "with lots of fruit" or "with two boats"."""
        is_count = word in lexicon.counting and lexicon.is_plural("".join(after[at + 1 : at + 2]))
        is_link = word in (lexicon.partitives if at > 1 else () if at else lexicon.relatives)
        return is_link or is_count or _lasts([word], vocabulary)

    passing = (at for at, word in enumerate(after) if not is_harmless(at, word))
    if (stop := next(passing, None)) is None:
        return after
    cuts = (
        at
        for at in range(2, stop)
        if (kinds[0], kinds[at - 1], kinds[at]) == _TWO_PHRASES
        and after[at] not in lexicon.partitives
        and not is_among(after[at - 1], lexicon.adjective_endings)
    )
    return after[: max(cuts, default=0)]


def true_modifier(
    row: SceneObject | None,
    scene: Scene,
    viewers: Collection[str],
    time: float,
    pose: Pose | None,
    vocabulary: Vocabulary,
) -> Modifier | None:
    """From the listener's pose, else the object's name, else a place that all `viewers` share."""
    if row is None:
        return None
    return (
        from_pose(row, time, pose, vocabulary.lexicon)
        or from_name(row, vocabulary)
        or _placed(_shared_place(row.id, scene, viewers, time), vocabulary.lexicon)
    )


def from_pose(
    row: SceneObject, time: float, pose: Pose | None, lexicon: Lexicon
) -> Modifier | None:
    if pose and row.exists_at(time) and row.x is not None and row.y is not None:
        return _placed(_side(bearing(pose, row.x, row.y)), lexicon)
    return None


def _shared_place(referent: str, scene: Scene, viewers: Collection[str], time: float) -> str:
    """The side of the objects' bounding box that it is most clearly on in every view, if any."""
    views = [_places_among(referent, scene.objects_at(time, viewer)) for viewer in viewers]
    held = [place for place in views[0] if all(place in view for view in views)]
    return max(held, key=lambda place: min(view[place] for view in views), default="")


def _modifier(before: Words, noun: str, after: Words, vocabulary: Vocabulary) -> Modifier | None:
    """Tied to its noun in a compound ("slate mountain"), or where the parse may be wrong."""
    if vocabulary.lexicon.inflection.cases:
        return _inflectable(before, after, vocabulary)
    endings = vocabulary.lexicon.adjective_endings
    is_compound = bool(before and noun and endings) and not (
        vocabulary.is_adjective(before[-1]) or is_among(before[-1], endings)
    )
    if _is_regular(before, after, vocabulary) and not is_compound:
        return Modifier(before, after)
    return Modifier(before, after, noun) if noun else None


def _inflectable(before: Words, after: Words, vocabulary: Vocabulary) -> Modifier | None:
    """None if a word agrees in a way that cannot be changed, as a relative pronoun does."""
    inflection = vocabulary.lexicon.inflection
    fixed = (*filter(vocabulary.is_invariable, before), *inflection.intensifiers)
    kinds = [vocabulary.token(word).kind for word in after]
    agreeing = {WordClass.PRONOUN, WordClass.POSSESSIVE, WordClass.RELATIVE}
    if not all(word in fixed or inflection.ending_of(word) for word in before):
        return None
    if agreeing.intersection(kinds) or not _is_regular(before, after, vocabulary):
        return None
    return Modifier(tuple(w if w in fixed else inflection.cited(w) for w in before), after)


def _is_regular(before: Words, after: Words, vocabulary: Vocabulary) -> bool:
    lexicon = vocabulary.lexicon
    joining = (*lexicon.adjectives, *lexicon.conjunctions)
    if not all(vocabulary.token(word).kind in _DESCRIPTIVE or word in joining for word in before):
        return False
    # The true head of "the red and gold", "nokia 9 key" or "the two parts one" is elsewhere.
    if before and (before[-1] in lexicon.conjunctions or before[-1].isdigit()):
        return False
    if after and after[-1] in lexicon.one:
        return False
    opening = after[0] if after else ""
    opens = vocabulary.token(opening).kind in _OPENS_AFTER or opening in lexicon.relatives
    return not after or (opens and opening not in lexicon.partitives)


def _placed(place: str, lexicon: Lexicon) -> Modifier | None:
    words = tuple(lexicon.places.get(place, "").split())
    return Modifier(after=words) if words else None


def _side(angle: float) -> str:
    if abs(angle) <= IN_FRONT:
        return "front"
    if abs(angle) > BEHIND:
        return "behind"
    return "left" if angle > 0 else "right"


def from_name(row: SceneObject, vocabulary: Vocabulary) -> Modifier | None:
    lexicon = vocabulary.lexicon
    name = tuple(row.name.lower().replace("_", " ").split())
    noun = tuple(noun_for(row.category, lexicon).lower().split())
    if name and name[0] in lexicon.definite + lexicon.indefinite:
        name = name[1:]
    if not name or name == noun:
        return None
    for start in range(len(name)):
        if name[start : start + len(noun)] == noun:
            return _modifier(name[:start], " ".join(noun), name[start + len(noun) :], vocabulary)
    if name[0] in (*lexicon.prepositions, *lexicon.fusions, *lexicon.adverbs):
        return Modifier(after=name)
    if all(word in lexicon.adjectives or vocabulary.is_inflected(word) for word in name):
        cited = (w if w in lexicon.adjectives else lexicon.inflection.cited(w) for w in name)
        return Modifier(before=tuple(cited))
    return Modifier(after=(*lexicon.called.split(), *name))


def _places_among(referent: str, view: dict[str, SceneObject]) -> dict[str, float]:
    """The places that hold of the referent, each with how clearly it does."""
    xs = [row.x for row in view.values() if row.x is not None]
    ys = [row.y for row in view.values() if row.y is not None]
    own = view.get(referent)
    if own is None or own.x is None or own.y is None:
        return {}
    if not (size := max(max(xs) - min(xs), max(ys) - min(ys))):
        return {}
    across, upward = (
        (own.x - (min(xs) + max(xs)) / 2) / size,
        (own.y - (min(ys) + max(ys)) / 2) / size,
    )
    sides = {"right": across, "left": -across, "top": upward, "bottom": -upward}
    return {side: far for side, far in sides.items() if far >= 1 / 6} or {"middle": 0.0}
