"""A mention's frame and modifiers, from its words."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from pipeline.corpus.dialog import Dialog, Mention, Parsed
from pipeline.corpus.frame import Det, Frame, Head, Mod
from pipeline.corpus.lexicon import Lexicon, Words
from pipeline.corpus.scene import SceneObject
from pipeline.discourse.disfluency import fluent
from pipeline.discourse.vocabulary import (
    DETERMINERS,
    PREDICATES,
    UNSPOKEN,
    Token,
    Vocabulary,
    WordClass,
)

# How many words a fused article can stand before the rest of its phrase: "vom äh ähm Kreuz".
FUSION_REACH = 3
_PLACING = frozenset({WordClass.PREPOSITION, WordClass.ADVERB, WordClass.EXISTENTIAL})
_OPENS_POSTMODIFIER = frozenset(
    {
        *_PLACING,
        WordClass.RELATIVE,
        WordClass.SPEAKER,
        WordClass.COPULA,
        *DETERMINERS,
    }
)
_OPENS_NO_PHRASE = (
    _OPENS_POSTMODIFIER
    | PREDICATES
    | {WordClass.PRONOUN, WordClass.POSSESSIVE, WordClass.CONJUNCTION, WordClass.ACKNOWLEDGEMENT}
)


@dataclass(frozen=True, slots=True)
class Phrase:
    """Fluent words without a final clitic, their head, and the modifiers before and after it.

    `frame` is None if the words fit none. `preposition` is the one that had the article in it.
    """

    words: Words
    frame: Frame | None = None
    before: Words = ()
    after: Words = ()
    clitic: str = ""
    head: Words = ()
    preposition: str = ""


def noun_for(category: str, lexicon: Lexicon) -> str:
    """The one noun that is generated for a category."""
    fallback = category.replace("_", " ").lower() or lexicon.default_noun
    noun = lexicon.nouns.get(category) or lexicon.nouns.get(category.lower(), fallback)
    first, space, last = noun.rpartition(" ")
    return first + space + with_capitals(last) if lexicon.capital_nouns else noun


def with_capitals(noun: str) -> str:
    return "-".join(part.capitalize() for part in noun.split("-"))


def known_nouns(objects: Iterable[SceneObject], lexicon: Lexicon) -> frozenset[str]:
    categories = {row.category for row in objects} | set(lexicon.nouns)
    return frozenset(noun_for(category, lexicon).lower() for category in categories)


def phrase_of(
    mention: Mention,
    dialog: Dialog,
    vocabulary: Vocabulary,
    nouns: Collection[str],
    parsed: Parsed | None = None,
) -> Phrase:
    """As its words show it, whatever is annotated."""
    earlier = dialog.words[mention.speaker][max(mention.first - FUSION_REACH, 0) : mention.first]
    written, before = ([w.text for w in words] for words in (dialog.words_of(mention), earlier))
    return read_phrase(written, vocabulary, nouns, before, parsed)


def read_phrase(
    written: Iterable[str],
    vocabulary: Vocabulary,
    nouns: Collection[str],
    before: Sequence[str] = (),
    parsed: Parsed | None = None,
) -> Phrase:
    """`before` are the speaker's last words, which may have this phrase's article in them."""
    tokens = fluent(vocabulary.tokens(written))
    earlier = reversed(vocabulary.tokens(before))
    previous = next((token for token in earlier if token.kind not in UNSPOKEN), None)
    is_bare = tokens and tokens[0].kind not in (*DETERMINERS, WordClass.PRONOUN, *_PLACING)
    if previous and previous.fused and is_bare:
        tokens.insert(0, previous)
    preposition = ""
    if len(tokens) > 1 and tokens[0].fused:
        preposition, tokens[0] = tokens[0].unfused, vocabulary.token(tokens[0].fused[-1])
    clitic = ""
    if len(tokens) > 1 and tokens[-1].text in vocabulary.lexicon.clitics:
        clitic = tokens.pop().text
    elif tokens and tokens[-1].clitic:
        clitic = tokens[-1].clitic
        tokens[-1] = vocabulary.token(tokens[-1].host)
    return replace(
        _parse(tokens, vocabulary, nouns, parsed), clitic=clitic, preposition=preposition
    )


def frame_contradictions(dialog: Dialog, lexicon: Lexicon) -> Iterator[tuple[Mention, str]]:
    """Mentions whose annotated slots disagree with their words, each with the cause."""
    annotated = [m for m in dialog.mentions if m.det or m.head or m.mod]
    if not annotated:
        return
    vocabulary, nouns = Vocabulary(lexicon), known_nouns(dialog.scene.objects, lexicon)
    for mention in annotated:
        derived = phrase_of(mention, dialog, vocabulary, nouns).frame
        slots = {"det": mention.det, "head": mention.head, "mod": mention.mod}
        differing = [
            f"{slot}={value}"
            for slot, value in slots.items()
            if derived and value and value != getattr(derived, slot)
        ]
        if differing:
            text = dialog.text_of(mention)
            yield mention, f'"{text}" reads as {derived} but is annotated {", ".join(differing)}'


def _parse(
    tokens: Sequence[Token], vocabulary: Vocabulary, nouns: Collection[str], parsed: Parsed | None
) -> Phrase:
    lexicon = vocabulary.lexicon
    words = tuple(token.text for token in tokens)
    if len(words) == 1 and words[0] in lexicon.personal_pronouns:
        return Phrase(words, Frame(Det.NONE, Head.IT, Mod.ABSENT), head=words)
    if len(words) == 1 and words[0] in lexicon.demonstrative_pronouns:
        return Phrase(words, Frame(Det.NONE, Head.THAT, Mod.ABSENT), head=words)
    det = _determiner(words[0], lexicon) if words else Det.NONE
    rest = tokens if det is Det.NONE else tokens[1:]
    texts = tuple(token.text for token in rest)
    # An article that shows gender can stand for the noun: "der da", "die mit dem Loch".
    is_standing = det in (Det.THE, Det.THAT) and lexicon.inflection.cases
    nominal = texts[: _nominal_length(rest, vocabulary)]
    if is_standing and rest and rest[0].kind in _PLACING:
        head, start, stop = Head.NONE, 0, 0
    elif rest and _opens_nominal(rest[0], det, vocabulary, nouns):
        head, start, stop = _find_head(nominal, det, vocabulary, nouns)
    else:
        return Phrase(words)
    if parsed and parsed.head in texts:
        # A parser replaces guesses. It often errs on a listed noun, or "the boat one with nuts".
        found, is_final_one = " ".join(texts[start:stop]), head is Head.ONE and stop == len(nominal)
        if not (found in nouns or vocabulary.is_noun(found) or is_final_one):
            head, start, stop = _parsed_head(texts, det, parsed, vocabulary)
    before, after = texts[:start], texts[stop:]
    frame = Frame(det, head, Mod.PRESENT if before or after else Mod.ABSENT)
    return Phrase(words, frame if frame.is_sayable else None, before, after, head=texts[start:stop])


def _parsed_head(
    texts: Words, det: Det, parsed: Parsed, vocabulary: Vocabulary
) -> tuple[Head, int, int]:
    stop = texts.index(parsed.head) + 1
    if parsed.head in vocabulary.lexicon.one:
        return Head.ONE, stop - 1, stop
    # Parsers take "the left" for a noun, and a name in lower case for an adjective.
    if vocabulary.is_adjective(parsed.head) or not (parsed.is_noun or det is Det.NONE):
        return Head.NONE, stop, stop
    return Head.NOUN, stop - 1, stop


def _determiner(word: str, lexicon: Lexicon) -> Det:
    if word in lexicon.definite:
        return Det.THE
    if word in lexicon.indefinite:
        return Det.A
    return Det.THAT if word in lexicon.demonstrative else Det.NONE


def _opens_nominal(token: Token, det: Det, vocabulary: Vocabulary, nouns: Collection[str]) -> bool:
    if token.text in nouns or token.text in vocabulary.adjectives:
        return True
    if token.text in vocabulary.lexicon.no_frame:
        return False
    if (
        token.kind is WordClass.ACKNOWLEDGEMENT
        and token.text in vocabulary.lexicon.adjective_endings
    ):
        return True  # "good things"
    # An article makes a noun of anything ("the start"); "that" may be a pronoun ("that is").
    return det in (Det.THE, Det.A) or token.kind not in _OPENS_NO_PHRASE


def _nominal_length(tokens: Sequence[Token], vocabulary: Vocabulary) -> int:
    """The number of words up to the first that opens a modifier after the head."""
    for index, token in enumerate(tokens[1:], start=1):
        following = tokens[index + 1].kind if index + 1 < len(tokens) else None
        is_adjective = token.text in vocabulary.adjectives and following not in _OPENS_POSTMODIFIER
        if token.kind in _OPENS_POSTMODIFIER and not is_adjective:
            return index
    return len(tokens)


def _find_head(
    nominal: Words, det: Det, vocabulary: Vocabulary, nouns: Collection[str]
) -> tuple[Head, int, int]:
    """The head's kind, and the slice of `nominal` that it takes."""
    for index, word in enumerate(nominal):
        is_numeral = index == 0 and det is Det.NONE and len(nominal) > 1  # "one large dot"
        following = nominal[index + 1 :]
        if word in vocabulary.lexicon.one and not is_numeral and not set(following) & set(nouns):
            return Head.ONE, index, index + 1
    for stop in range(len(nominal), 0, -1):
        for start in range(max(0, stop - 3), stop):
            if " ".join(nominal[start:stop]) in nouns:
                return Head.NOUN, start, stop
    if vocabulary.is_adjective(nominal[-1]):
        return Head.NONE, len(nominal), len(nominal)
    return Head.NOUN, len(nominal) - 1, len(nominal)
