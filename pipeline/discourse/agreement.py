"""The genders and cases that a phrase can have, by its own words and by those around it."""

from collections.abc import Callable, Sequence
from itertools import dropwhile

from pipeline.corpus.dialog import Mention
from pipeline.corpus.frame import Head, Role
from pipeline.corpus.inflection import Cell
from pipeline.discourse.phrases import Phrase
from pipeline.discourse.vocabulary import EDGE, Token, Vocabulary, WordClass


def cells_by_words(phrase: Phrase, vocabulary: Vocabulary) -> list[Cell]:
    """None where the words do not agree with each other, or the language does not inflect."""
    lexicon, inflection = vocabulary.lexicon, vocabulary.lexicon.inflection
    if not (frame := phrase.frame) or not phrase.words or not inflection.cases:
        return []
    cells = list(inflection.cells) if frame.is_bare else inflection.cells_of(phrase.words[0])
    for at, word in enumerate(phrase.before, 1):
        inflects = inflection.ending_of(word) or vocabulary.is_adjective(word)
        if inflects and not vocabulary.is_invariable(word, at < len(phrase.before)):
            endings = inflection.adjective_endings[frame.det]
            cells = [c for c in cells if inflection.form(endings, c) == inflection.ending_of(word)]
    if frame.head is not Head.NOUN or not phrase.head:
        return cells
    noun = " ".join(phrase.head)
    gender, lemmas = lexicon.gender_of(noun), lexicon.lemmas_of(noun)
    fitting = [cell for cell in cells if cell in lemmas or cell.gender == gender]
    return fitting if fitting or gender else cells


def lemma_of(phrase: Phrase, vocabulary: Vocabulary) -> str:
    """Its noun without the ending of a case; empty if an unknown noun may have one."""
    lexicon, noun = vocabulary.lexicon, " ".join(phrase.head)
    if not (cells := cells_by_words(phrase, vocabulary)):
        return ""
    lemmas = lexicon.lemmas_of(noun)
    if known := [lemmas[cell] for cell in cells if cell in lemmas]:
        return known[-1]
    return noun if any(lexicon.inflection.noun(noun, cell) == noun for cell in cells) else ""


def cells_in_place(
    phrase: Phrase,
    mention: Mention,
    before: Sequence[Token],
    after: Sequence[Token],
    vocabulary: Vocabulary,
) -> tuple[Cell, ...]:
    """`before` and `after` are fluent words, the nearest first.

    Each kind of evidence narrows down what the surer ones have left, unless it contradicts them.
    """
    inflection = vocabulary.lexicon.inflection
    if not (cells := cells_by_words(phrase, vocabulary)):
        return ()
    links = vocabulary.lexicon.verb_links
    previous = next(dropwhile(lambda token: token.text in links, before), EDGE)
    if phrase.preposition:
        previous = vocabulary.token(phrase.preposition)
    following = after[0] if after and after[0].is_predicate else EDGE
    by_previous, by_following = (inflection.cases_beside(t.text) for t in (previous, following))
    if previous.kind is WordClass.PREPOSITION:
        # In "put it on [that] comes next", the preposition was the verb's.
        is_torn = by_following == {inflection.cases[0]}
        beside = by_previous | by_following if is_torn else by_previous
    else:
        beside = by_previous & by_following or by_previous | by_following
    is_attached = previous.kind in (WordClass.PREPOSITION, WordClass.OTHER)
    is_object = mention.role is Role.PATIENT and not mention.subject
    parsed = mention.parsed
    evidence: Sequence[Callable[[Cell], object]] = (
        lambda cell: mention.subject and cell.case == inflection.cases[0],
        lambda cell: is_object and cell.case != inflection.cases[0],
        lambda cell: cell.case in beside,
        lambda cell: parsed and parsed.case and cell.case.startswith(parsed.case),
        lambda cell: parsed and parsed.gender and cell.gender.startswith(parsed.gender),
        lambda cell: not is_attached and cell.case in inflection.plain_cases,
    )
    for fits in evidence:
        cells = list(filter(fits, cells)) or cells
    return tuple(cells)
