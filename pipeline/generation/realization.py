"""Turns a frame into words, unless it cannot be said with an item's words or in its place."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

from pipeline.corpus.frame import Det, Frame, Head, Mod
from pipeline.corpus.inflection import Cell
from pipeline.corpus.lexicon import Lexicon, Words, is_among
from pipeline.corpus.scene import SceneObject
from pipeline.discourse.phrases import Phrase, noun_for
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.generation.modifiers import Modifier
from pipeline.generation.spelling import spelled

_DETERMINER_LISTS = {Det.THE: "definite", Det.A: "indefinite", Det.THAT: "demonstrative"}
_HEAD_LISTS = {Head.ONE: "one", Head.IT: "personal_pronouns", Head.THAT: "demonstrative_pronouns"}
_FRAMES = [frame for slots in product(Det, Head, Mod) if (frame := Frame(*slots)).is_sayable]


@dataclass(frozen=True, slots=True)
class Slot:
    """What the words around a phrase allow.

    `agrees` means that a verb shows its number, and `shows_gender` that a pronoun takes it up.
    `cells` are the genders and cases that the speaker's phrase can have had.
    """

    is_subject: bool = False
    agrees: bool = False
    takes_it: bool = True
    takes_that: bool = True
    takes_bare: bool = False
    takes_headless: bool = True
    takes_weak: bool = True
    shows_gender: bool = False
    cells: tuple[Cell, ...] = ()

    def for_object(self, row: SceneObject | None) -> "Slot":
        """A name keeps its head: Green Bay is not "the green"."""
        return replace(self, takes_headless=False) if row and row.name else self


@dataclass(frozen=True, slots=True)
class PhraseMaterial:
    """What a phrase can be made of. Without a `noun`, it is the category's.

    `modifier` is the one that all frames get: the speaker's, if it `is_borrowed`. The frame of the
    `spoken` phrase gets that phrase's very words. Where `opening` is a demonstrative, such as
    "this", it stands in for the usual one. `gender` is the noun's, if it has one and that is known.
    """

    category: str
    modifier: Modifier | None = None
    is_borrowed: bool = False
    noun: str = ""
    opening: str = ""
    spoken: Phrase | None = None
    slot: Slot = Slot()
    gender: str = ""


def first_sayable(
    frames: Sequence[Frame], material: PhraseMaterial, vocabulary: Vocabulary
) -> tuple[Frame, str]:
    """With its text. If none of `frames` can be said, the nearest to the first that can."""
    for frame in _then_nearest(frames):
        if text := realize(frame, material, vocabulary):
            return frame, text
    return frames[0], ""


def _then_nearest(frames: Sequence[Frame]) -> Iterable[Frame]:
    yield from frames
    wanted = frames[0]
    yield from sorted(
        _FRAMES, key=lambda f: (f.mod != wanted.mod, f.head != wanted.head, f.det != wanted.det)
    )


def realize(frame: Frame, material: PhraseMaterial, vocabulary: Vocabulary) -> str | None:
    """None if it could be ungrammatical, or wants a modifier where no true one is known."""
    lexicon = vocabulary.lexicon
    if material.spoken and frame == material.spoken.frame:
        return spelled(material.spoken.words, vocabulary)
    modifier = material.modifier if frame.mod is Mod.PRESENT else Modifier()
    if modifier is None or (modifier.noun and frame.head is not Head.NOUN):
        return None
    noun = modifier.noun or material.noun or noun_for(material.category, lexicon).lower()
    if frame.head is Head.NOUN and not modifier.noun and " " in noun:  # "a blue blue can"
        modifier = replace(
            modifier, before=tuple(w for w in modifier.before if w not in noun.split())
        )
        if frame.mod is Mod.PRESENT and not modifier.words:
            return None
    said_plural = _is_said_plural(material.spoken, lexicon)
    is_plural = lexicon.is_plural(noun)
    if frame.head is not Head.NOUN and said_plural is not None:
        is_plural = said_plural
    if material.slot.agrees and said_plural not in (None, is_plural):
        return None
    if (
        frame.head is Head.NOUN
        and not modifier.noun
        and _clashes(noun, modifier, material, lexicon)
    ):
        return None
    if frame.head is Head.NONE and not modifier.before:
        modifier = Modifier(_bare_place(modifier.after, lexicon))
    if not _is_grammatical(frame, modifier, noun, is_plural, material.slot, lexicon):
        return None
    if lexicon.inflection.cases:
        # "das" leaves two cases, and the words must be right in both.
        cells = material.slot.cells
        forms = {_agreeing(frame, modifier.before, noun, c, material, vocabulary) for c in cells}
        words = forms.pop() if len(forms) == 1 else ()
    else:
        determiner = _word(_DETERMINER_LISTS.get(frame.det), is_plural, material, lexicon)
        head = _word(_HEAD_LISTS.get(frame.head), is_plural, material, lexicon)
        words = (determiner, *modifier.before, noun if frame.head is Head.NOUN else head)
    if not words:
        return None
    return spelled(" ".join((*words, *modifier.after)).lower().split(), vocabulary)


def has_alternative(material: PhraseMaterial, vocabulary: Vocabulary) -> bool:
    """Whether any frame but the speaker's can be said."""
    spoken = material.spoken and material.spoken.frame
    return any(realize(frame, material, vocabulary) for frame in _FRAMES if frame != spoken)


def declined(
    material: PhraseMaterial, case: str, gender_of: Callable[[str], str], lexicon: Lexicon
) -> PhraseMaterial:
    """In one case. A wrong article would be worse than a vague noun."""
    noun = material.noun or noun_for(material.category, lexicon).lower()
    noun = noun if gender_of(noun) else lexicon.default_noun
    gender = gender_of(noun) or lexicon.inflection.cells[0].gender
    slot = replace(material.slot, cells=(Cell(gender, case),))
    return replace(material, noun=noun, gender=gender, slot=slot)


def _agreeing(
    frame: Frame,
    adjectives: Words,
    noun: str,
    cell: Cell,
    material: PhraseMaterial,
    vocabulary: Vocabulary,
) -> Words:
    """A noun has its own gender. Without one it is the speaker's, as the antecedent's will be."""
    lexicon, slot = vocabulary.lexicon, material.slot
    inflection = lexicon.inflection
    if frame.head is Head.NOUN:
        if not material.gender or (slot.shows_gender and material.gender != cell.gender):
            return ()
        cell = Cell(material.gender, cell.case)
    lists = _DETERMINER_LISTS.get(frame.det), _HEAD_LISTS.get(frame.head)
    determiner, head = (name and inflection.word(name, cell) for name in lists)
    if "" in (determiner, head) or (head in lexicon.weak_pronouns and not slot.takes_weak):
        return ()
    said = [
        word
        if vocabulary.is_invariable(word, at < len(adjectives))
        else inflection.adjective(word, frame.det, cell)
        for at, word in enumerate(adjectives, 1)
    ]
    if frame.head is Head.NOUN:
        head = inflection.noun(noun, cell)
    if frame.head is Head.NONE and frame.det is Det.A and vocabulary.is_invariable(adjectives[-1]):
        return ()  # "ein lila" shows no gender
    return determiner or "", *said, head or ""


def template_words(material: PhraseMaterial, lexicon: Lexicon) -> set[str]:
    """The words that texts for this item can have without drawing on any speaker's."""
    plain = PhraseMaterial(material.category)
    lists = (*_DETERMINER_LISTS.values(), *_HEAD_LISTS.values())
    texts = [
        *(_word(name, many, plain, lexicon) for name, many in product(lists, (False, True))),
        *lexicon.subject_forms.values(),
        *lexicon.places.values(),
        *lexicon.bare_places.values(),
        lexicon.indefinite_before_vowel,
        lexicon.called,
        noun_for(material.category, lexicon),
    ]
    words, inflection = set(" ".join(texts).lower().split()), lexicon.inflection
    for cell in inflection.cells:
        words.update(inflection.word(name, cell) for name in lists)
        words.add(inflection.noun(noun_for(material.category, lexicon).lower(), cell))
        places = product(lexicon.bare_places.values(), Det)
        words.update(inflection.adjective(place, det, cell) for place, det in places)
    return words


def _clashes(noun: str, modifier: Modifier, material: PhraseMaterial, lexicon: Lexicon) -> bool:
    """As in "the boats painting" or "the nuts with nuts". "A dot by a dot" is the speaker's own."""
    words = modifier.before if material.is_borrowed else modifier.words
    repeats = any(word.startswith(noun) if noun[1:] else word == noun for word in words)
    return repeats or lexicon.is_plural(" ".join(modifier.before))


def _is_grammatical(
    frame: Frame, modifier: Modifier, noun: str, is_plural: bool, slot: Slot, lexicon: Lexicon
) -> bool:
    before, det, head = modifier.before, frame.det, frame.head
    if frame.is_pronoun:
        return slot.takes_it if head is Head.IT else slot.takes_that
    is_unique = any(is_among(word, lexicon.unique_modifiers) for word in before)
    is_mass = is_among(noun, lexicon.mass_nouns)
    if head is Head.NONE:  # "the darkest", but not "a darkest" or "the diamond"
        stands = bool(before) and (not lexicon.headless or is_among(before[-1], lexicon.headless))
        stands = stands and set(before).isdisjoint(lexicon.conjunctions)
        # An ending marks an adjective as standing for its noun: "dieser blaue", "ein blauer".
        stands = stands and (
            det is Det.THE or bool(lexicon.inflection.cases and det is not Det.NONE)
        )
        if not stands or not slot.takes_headless or modifier.after:
            return False
    if det is Det.NONE:  # "dark dot?" can be typed, and "carved stones" said
        is_headline = slot.takes_bare and bool(before)
        is_name_like = bool(before) and (is_plural or is_mass)
        return is_headline or (head is Head.NOUN and is_name_like and not is_unique)
    if det is Det.A:
        return not (is_plural or is_mass or is_unique) and (head is Head.NOUN or bool(before))
    if det is Det.THAT:
        return not any(word in lexicon.restrictives for word in before)
    return head is Head.NOUN or frame.mod is Mod.PRESENT


def _is_said_plural(spoken: Phrase | None, lexicon: Lexicon) -> bool | None:
    """None if the speaker's phrase does not show its number."""
    if spoken is None or not spoken.head:
        return None
    return spoken.head[-1] in lexicon.plurals or (
        spoken.frame is not None
        and spoken.frame.head is Head.NOUN
        and lexicon.is_plural(spoken.head[-1])
    )


def _word(
    word_list: str | None, is_plural: bool, material: PhraseMaterial, lexicon: Lexicon
) -> str:
    if word_list is None:
        return ""
    category, listed = material.category, getattr(lexicon, word_list)
    forms = lexicon.forms.get(category) or lexicon.forms.get(category.lower(), {})
    if word_list in forms:
        return forms[word_list]
    is_own = word_list.startswith("demonstrative") and material.opening in listed
    usual: Words = (material.opening, *listed) if is_own else listed
    fitting = [word for word in usual if (word in lexicon.plurals) == is_plural]
    word = next(iter(fitting or usual), "")
    return lexicon.subject_forms.get(word, word) if material.slot.is_subject else word


def _bare_place(after: Words, lexicon: Lexicon) -> Words:
    """ "on the left" becomes "left"; any other modifier, nothing."""
    place = next((name for name, text in lexicon.places.items() if text == " ".join(after)), "")
    words = tuple(lexicon.bare_places.get(place, "").split())
    has_ending = len(words) == 1 and lexicon.inflection.ending_of(words[0])
    is_adjective = has_ending and words[0] not in lexicon.adverbs
    return words if is_adjective or not lexicon.inflection.cases else ()
