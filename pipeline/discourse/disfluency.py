"""Fillers, cut-off words and restarts, inside a phrase and just before it."""

from collections.abc import Sequence

from pipeline.discourse.vocabulary import DETERMINERS, UNSPOKEN, Token, WordClass

LONGEST_RESTART = 4


def fluent(tokens: Sequence[Token]) -> list[Token]:
    """The phrase as it was meant: "the red uh the bl- blue door" is "the blue door"."""
    kept: list[Token] = []
    stumbled = False
    for token in tokens:
        if token.kind in UNSPOKEN:
            stumbled = stumbled or token.kind is WordClass.DISFLUENCY
            continue
        if _starts_over(kept, token, stumbled):
            kept.clear()
        kept.append(token)
        stumbled = False
        for length in range(1, LONGEST_RESTART + 1):
            if _hosts(kept[-2 * length : -length]) == _hosts(kept[-length:]):
                del kept[-2 * length : -length]
                break
    return kept


def restart_length(before: Sequence[Token], phrase: Sequence[Token]) -> int:
    """How many of the last words of `before` are false starts of the phrase.

    A filler alone is none: it gives nothing of the phrase away.
    """
    opening = _hosts([token for token in phrase if token.kind not in UNSPOKEN])
    start = cursor = len(before)
    while True:
        resumed = cursor
        while cursor and before[cursor - 1].kind is WordClass.DISFLUENCY:
            cursor -= 1
            if before[cursor].text.endswith("-"):
                start = cursor
        lengths = range(min(cursor, LONGEST_RESTART), 0, -1)
        attempts = (before[cursor - length : cursor] for length in lengths)
        attempt = next((a for a in attempts if _is_false_start(a, opening, cursor < resumed)), None)
        if attempt is None:
            return len(before) - start
        start = cursor = cursor - len(attempt)


def _hosts(tokens: Sequence[Token]) -> list[str]:
    return [token.host for token in tokens]


def _starts_over(kept: Sequence[Token], token: Token, stumbled: bool) -> bool:
    if not kept or kept[0].kind not in DETERMINERS or token.kind not in DETERMINERS:
        return False
    if len(kept) == 1:
        return token.kind is WordClass.ARTICLE or kept[0].kind is WordClass.ARTICLE or stumbled
    if token.kind is WordClass.DEMONSTRATIVE:  # "the door uh that you opened" goes on
        return stumbled and all(word.kind is WordClass.ADJECTIVE for word in kept[1:])
    return stumbled and all(
        word.kind in (WordClass.ADJECTIVE, WordClass.OTHER) for word in kept[1:]
    )


def _is_false_start(attempt: Sequence[Token], opening: Sequence[str], stumbled: bool) -> bool:
    if attempt[-1].ends_sentence:
        return False
    if _hosts(attempt) == opening[: len(attempt)]:
        return True
    if len(attempt) == 1 and attempt[0].kind is WordClass.ARTICLE:
        return True
    # This also takes the "the left" of "on the left uh the door": blanking too much leaks nothing.
    only_adjectives = all(token.kind is WordClass.ADJECTIVE for token in attempt[1:])
    return stumbled and attempt[0].kind in DETERMINERS and not attempt[0].clitic and only_adjectives
