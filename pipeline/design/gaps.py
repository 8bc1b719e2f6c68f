"""The gap that hides a target from judges: its phrase, and what beside it would give that away."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence

from pipeline.corpus.dialog import MESSAGE_GAP, Dialog, Word
from pipeline.design.items import Item
from pipeline.discourse.analysis import Reference
from pipeline.discourse.phrases import FUSION_REACH, Phrase
from pipeline.discourse.vocabulary import PREDICATES, UNSPOKEN, Vocabulary, WordClass
from pipeline.generation.realization import Slot
from pipeline.generation.slots import Neighbours
from pipeline.span import Span

UNTIMED = "its words have no times of their own"
MISMARKED = "marked on more or less than its phrase"
RELATIVE = "a relative pronoun"
# Seconds. Silencing more than this for one phrase leaves a judge too little to follow.
_WIDEST = 30.0
# Seconds by which one word's times may differ between two tiers: measured ones, and estimates.
_DRIFT, _ESTIMATES_DRIFT = 0.35, 1.0


def gap_of(
    target: Reference, dialog: Dialog, nouns: Collection[str], vocabulary: Vocabulary
) -> tuple[Item, Slot]:
    """Where a word's time is an estimate, the gap takes all the time that could hold it."""
    said, phrase = target.mention, target.phrase
    ends, clitic = _clitic(target, dialog, vocabulary)
    last, verb = (
        (ends, clitic) if clitic else _full_verb(dialog.words[said.speaker], ends, vocabulary)
    )
    first, preposition = _gap_start(target, dialog, vocabulary)
    hidden = dialog.words[said.speaker][first : last + 1]
    bounds = [word.bounds for word in hidden if word.bounds and not dialog.typed]
    gap = hidden[0].span.joined(*(word.span for word in hidden), *bounds)
    around = Neighbours(dialog, said.speaker, target.begins, ends, vocabulary)
    may_possess = clitic in vocabulary.lexicon.copulas and around.suggest_possessive(phrase)
    left_out = ""
    if said.is_guess or (bounds and gap.lasts(_WIDEST)):
        left_out = UNTIMED
    elif (
        may_possess
        or _opens_with_verb(phrase, vocabulary)
        or _lacks_its_article(target, dialog, vocabulary)
        or around.continue_phrase(phrase, nouns)
    ):
        left_out = MISMARKED
    elif around.suggest_relative(phrase):
        left_out = RELATIVE
    item = Item(
        id=target.item,
        dialog=dialog.name,
        speaker=said.speaker,
        referent=said.referent,
        phrase=said.span,
        gap=gap,
        first=first,
        last=last,
        verb=verb,
        preposition=preposition,
        crosstalk=tuple(_crosstalk(dialog, said.speaker, hidden, gap, vocabulary)),
        left_out=left_out,
    )
    return item, around.slot(phrase, said, bool(clitic))


def _opens_with_verb(phrase: Phrase, vocabulary: Vocabulary) -> bool:
    """As in "where it [says lagoon]"."""
    first, _, rest = " ".join(phrase.words).partition(" ")
    kinds = {vocabulary.token(word).kind for word in (first, first.removesuffix("s"))}
    return bool(rest and kinds & PREDICATES) and first not in vocabulary.adjectives


def _lacks_its_article(target: Reference, dialog: Dialog, vocabulary: Vocabulary) -> bool:
    """In "the [red door]", the article looks like a false start."""
    frame, said = target.phrase.frame, target.mention
    started = dialog.words[said.speaker][target.begins : said.first]
    spoken = [kind for w in started if (kind := vocabulary.token(w.text).kind) not in UNSPOKEN]
    return frame is not None and frame.is_bare and spoken[-1:] == [WordClass.ARTICLE]


def _gap_start(target: Reference, dialog: Dialog, vocabulary: Vocabulary) -> tuple[int, str]:
    """The gap's first word, and the preposition within it.

    One that can fuse is taken whether or not it did, or the options would show the article.
    """
    first, preposition = target.begins, target.phrase.preposition
    fusing = {words.split()[0] for words in vocabulary.lexicon.fusions.values()}
    words, at = dialog.words[target.mention.speaker], target.begins - 1
    while fusing and at >= max(first - FUSION_REACH, 0):
        token = vocabulary.token(words[at].text)
        if token.unfused in ([preposition] if preposition else fusing):
            first, preposition = at, token.unfused
        elif token.kind not in UNSPOKEN:
            break
        at -= 1
    return first, preposition


def _clitic(target: Reference, dialog: Dialog, vocabulary: Vocabulary) -> tuple[int, str]:
    """The last word of the phrase and its clitic, and the verb that this stands for."""
    last, clitic, clitics = target.mention.last, target.phrase.clitic, vocabulary.lexicon.clitics
    words = dialog.words[target.mention.speaker][last + 1 : last + 3]
    following = [vocabulary.token(word.text).text for word in words]
    if not clitic and following:
        # Typists leave the apostrophe out, and an annotator then marks the "it" of "its".
        spellings = (f"'{following[0]}", following[0])
        if clitic := next((each for each in spellings if each in clitics), ""):
            last, following = last + 1, following[1:]
    return last, clitics.get(" ".join((clitic, *following[:1])), clitics.get(clitic, ""))


def _full_verb(words: Sequence[Word], last: int, vocabulary: Vocabulary) -> tuple[int, str]:
    """A verb that could have been a clitic goes into the gap too, so that none shows it was not."""
    if last + 1 == len(words) or words[last].span.gap_to(words[last + 1].span).lasts(MESSAGE_GAP):
        return last, ""
    own, following = (vocabulary.token(word.text) for word in words[last : last + 2])
    is_verb = following.text.partition(" ")[0] in vocabulary.lexicon.clitics.values()
    if not is_verb or own.ends_sentence or following.ends_sentence:
        return last, ""
    return last + 1, following.text


def _crosstalk(
    dialog: Dialog, speaker: str, hidden: Sequence[Word], gap: Span, vocabulary: Vocabulary
) -> Iterator[tuple[str, int]]:
    """Where another's tier has half the hidden words at their times, all its words in the gap."""

    def is_same(one: Word, other: Word) -> bool:
        drift = _ESTIMATES_DRIFT if one.bounds or other.bounds else _DRIFT
        is_alike = vocabulary.token(one.text).host == vocabulary.token(other.text).host
        return is_alike and abs(one.span.midpoint - other.span.midpoint) <= drift

    reach = gap.padded(2 * _ESTIMATES_DRIFT)
    for other, words in dialog.words.items():
        if other == speaker or dialog.typed:
            continue
        edges = (reach.start, reach.end)
        near = range(*(bisect_left(words, time, key=lambda w: w.span.start) for time in edges))
        heard = {at for at in near if any(is_same(word, words[at]) for word in hidden)}
        if 2 * len(heard) >= len(hidden):
            heard.update(at for at in near if gap.holds(words[at].span.midpoint))
            yield from ((other, at) for at in range(min(heard), max(heard) + 1))
