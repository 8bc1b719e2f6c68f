"""Guesses a mention's role from the words around it, where none is annotated."""

from collections.abc import Sequence

from pipeline.corpus.frame import Role
from pipeline.corpus.inflection import Cell
from pipeline.discourse.vocabulary import DETERMINERS, UNSPOKEN, Token, Vocabulary, WordClass

# How many words on either side of a mention are worth passing in.
REACH = 12


def expected_role(before: Sequence[Token], vocabulary: Vocabulary) -> Role:
    """The role that the unit's earlier words leave open. AGENT stands for the subject."""
    words = [token for token in before if token.kind is not WordClass.DISFLUENCY]
    if not words:
        return Role.AGENT
    last, earlier = words[-1], words[-2] if len(words) > 1 else None
    if last.kind is WordClass.PREPOSITION:
        return Role.COMP if earlier and earlier.is_predicate else Role.ADJUNCT
    if last.kind is WordClass.VERB:
        return Role.PATIENT
    if last.kind in (WordClass.COPULA, WordClass.AUXILIARY):
        is_question = earlier is None or _opens_clause(earlier, vocabulary)
        return Role.AGENT if is_question else Role.COMP
    if _opens_clause(last, vocabulary) and not any(word.is_predicate for word in words):
        return Role.AGENT
    return Role.COMP


def role_in_unit(
    before: Sequence[Token], after: Sequence[Token], has_clitic: bool, vocabulary: Vocabulary
) -> Role:
    """The role given the whole unit. AGENT stands for the subject."""
    expected = expected_role(before, vocabulary)
    if has_clitic:
        return Role.AGENT
    links = vocabulary.lexicon.verb_links
    following = [t for t in after if t.kind is not WordClass.DISFLUENCY and t.text not in links]
    governed = bool(before) and before[-1].kind is WordClass.PREPOSITION
    if following and following[0].kind in (WordClass.COPULA, WordClass.AUXILIARY) and not governed:
        return Role.AGENT
    if expected is not Role.AGENT:
        return expected
    # With no verb of its own, the mention is a fragment: "the big one ?"
    return Role.AGENT if any(t.is_predicate for t in (*before, *following)) else Role.PATIENT


def role_by_case(
    by_order: Role, cells: Sequence[Cell], before: Sequence[Token], vocabulary: Vocabulary
) -> Role:
    """Where a language has cases, they say more than the order of the words."""
    if not cells or (before and before[-1].kind is WordClass.PREPOSITION):
        return by_order
    inflection = vocabulary.lexicon.inflection
    cases = {cell.case for cell in cells}
    if inflection.cases[0] not in cases:
        return Role.PATIENT if cases & set(inflection.plain_cases) else Role.COMP
    return Role.AGENT if len(cases) == 1 and not _follows_subject(before) else by_order


def _follows_subject(before: Sequence[Token]) -> bool:
    """As in "das ist [der Knopf]" and "ist das [der Knopf]"."""
    kinds = {token.kind for token in before[-2:]}
    return WordClass.COPULA in kinds and not kinds.isdisjoint({*DETERMINERS, WordClass.PRONOUN})


def _opens_clause(token: Token, vocabulary: Vocabulary) -> bool:
    return (
        token.kind in UNSPOKEN
        or token.kind in (WordClass.CONJUNCTION, WordClass.RELATIVE)
        or token.text in vocabulary.lexicon.discourse_markers
        or (vocabulary.is_backchannel(token) and token.kind not in DETERMINERS)
    )
