"""Times for the words of utterances: from an alignment, from the aligner, or nominal ones."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from pipeline.corpus.dialog import Mention, Recordings, Word
from pipeline.corpus.messages import TYPED_WORD
from pipeline.loading.findings import Findings
from pipeline.loading.placing import Placed, by_start
from pipeline.loading.tiers import DOUBTS, Speakers, tiers_named
from pipeline.loading.utterances import Utterance, word_ranges
from pipeline.loading.words import SpeakerWords, Spoken
from pipeline.span import Span

# Seconds by which an alignment's words may lie outside their utterance.
_STRAY = 1.0
# Seconds within which a word is beside another.
_BESIDE = 0.1
_CORRECT = (
    "Items there are not judged. `situref align` writes word times to correct; with those in the "
    "corpus, they are."
)


class Doubt(NamedTuple):
    """`cause` is empty if it has been reported for the whole dialog."""

    span: Span
    cause: str


class Timing(NamedTuple):
    """An utterance's words with their times, or none if those are unknown."""

    words: tuple[Word, ...] = ()
    doubts: tuple[Doubt, ...] = ()

    @classmethod
    def failed(cls, utterance: Utterance, cause: str) -> "Timing":
        return cls((), (Doubt(utterance.span, cause),))


# Takes a dialog's name, recordings and utterances, and the speakers to align. Without sound, it
# gives nothing.
Aligner = Callable[
    [str, Recordings, Sequence[Utterance], Collection[str], Findings], Mapping[Utterance, Timing]
]


def timed_speech(
    utterances: Sequence[Utterance],
    timings: Mapping[Utterance, Timing],
    is_typed: bool,
    is_heard: bool,
    findings: Findings,
) -> tuple[dict[str, SpeakerWords], dict[str, list[Span]]]:
    """Each speaker's words in the transcript's order, and the stretches that are in doubt."""
    spoken: dict[str, list[Spoken]] = defaultdict(list)
    doubts: dict[str, list[Span]] = defaultdict(list)
    for each in utterances:
        own, (words, doubted) = spoken[each.speaker], timings.get(each, Timing())
        free = max(each.span.start, own[-1].word.span.end) if own else each.span.start
        end = free + TYPED_WORD * len(each.words)
        nominal = Span(free, end if is_typed else max(end, each.span.end))
        bounds = each.span.joined(nominal) if is_heard else None
        for word in words or _spread(each.words, nominal, bounds):
            # Words are kept in order of their starts, which rough cuts must not disturb.
            if own and word.span.start < (start := own[-1].word.span.start):
                word = Word(Span(start, max(start, word.span.end)), word.text, bounds=word.bounds)
            own.append(Spoken(word, each.tier, each.element))
        doubts[each.speaker] += (doubt.span if words else nominal for doubt in doubted)
        for cause in dict.fromkeys(doubt.cause for doubt in doubted if doubt.cause):
            each.warn(f"{cause}: {' '.join(each.words)[:50]!r}", _CORRECT, findings)
    return {speaker: SpeakerWords(own) for speaker, own in spoken.items()}, doubts


def _spread(texts: Sequence[str], span: Span, bounds: Span | None) -> Iterator[Word]:
    """Estimates. Where no sound is to be silenced, each needs no wider bounds than its own."""
    edges = [round(span.start + span.duration * n / len(texts), 5) for n in range(len(texts) + 1)]
    for text, start, end in zip(texts, edges, edges[1:], strict=False):
        yield Word(Span(start, end), text, bounds=bounds or Span(start, end))


def matched(
    utterances: Sequence[Utterance], given: Mapping[str, SpeakerWords], findings: Findings
) -> dict[Utterance, Timing]:
    """The times that the `given` words have for those of the same speakers' utterances."""
    timings: dict[Utterance, Timing] = {}
    for speaker, words in given.items():
        if own := [each for each in utterances if each.speaker == speaker]:
            timings.update(_match(own, words, findings))
    return timings


def _match(
    utterances: Sequence[Utterance], given: SpeakerWords, findings: Findings
) -> Iterator[tuple[Utterance, Timing]]:
    texts = [text for each in utterances for text in each.words]
    found: dict[int, Word] = {}
    surplus: list[Spoken] = []
    for ours, theirs, is_alike in spelt_alike(texts, [word.text for word in given.words]):
        words = given.words[theirs.start : theirs.stop]
        if not ours:
            surplus += given.spoken[theirs.start : theirs.stop]
        elif is_alike or len(ours) == len(words) == 1:
            for at, word in zip(ours, words, strict=True):
                found[at] = Word(word.span, texts[at], bounds=word.bounds)
        elif words:  # cut otherwise, as "t-shirt" and "t shirt" are
            span = words[0].span.joined(*(word.bounds or word.span for word in words))
            parts = _spread(texts[ours.start : ours.stop], span, span)
            found.update(zip(ours, parts, strict=True))
    strays = sorted(each.word.span for each in surplus if any(map(str.isalnum, each.word.text)))
    for each, places in word_ranges(utterances):
        near = each.span.padded(_STRAY)
        if lost := [at for at in places if at not in found or not near.contains(found[at].span)]:
            cause = f"{given.spoken[0].tier.source.file} has no time here for {texts[lost[0]]!r}"
            yield each, Timing.failed(each, cause)
        else:
            # Words that the transcript lacks may belong to a phrase beside them, and be heard.
            since, stop = (bisect_left(strays, Span(edge, edge)) for edge in (near.start, near.end))
            doubts = (Doubt(span.padded(_BESIDE), "") for span in strays[since:stop])
            yield each, Timing(tuple(found[at] for at in places), tuple(doubts))
    if surplus:
        first = surplus[0]
        cause = f"{len(surplus)} word(s) are in no utterance, such as {first.word.text!r}"
        remedy = "Items beside them are not judged. Add them to the utterances, or remove them."
        findings.warn(first.tier.source.file, cause, remedy, first.place)


def spelt_alike(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[range, range, bool]]:
    """The stretches that are spelt alike, and those between them."""
    from rapidfuzz.distance import Indel

    numbers: dict[str, int] = {}
    keys = (
        [
            numbers.setdefault("".join(filter(str.isalnum, t.casefold())), len(numbers))
            for t in texts
        ]
        for texts in (ours, theirs)
    )
    here = there = 0
    for block in Indel.editops(*keys).as_matching_blocks():
        yield range(here, block.a), range(there, block.b), False
        here, there = block.a + block.size, block.b + block.size
        yield range(block.a, here), range(block.b, there), True


def marked_doubts(
    speaker: str, given: SpeakerWords, speakers: Speakers, findings: Findings
) -> Iterator[Span]:
    """Those that `situref align` wrote beside these words, and that nobody has cleared."""
    source = given.spoken[0].tier.source
    for track, named in tiers_named(source, DOUBTS):
        if speakers.named(named) == speaker:
            for element in track.elements:
                cause = "these word times are marked as doubtful"
                remedy = "Items there are not judged. Correct the times, and clear this label."
                findings.warn(source.file, cause, remedy, source.place(track, element))
                yield Span(*source.times(element))


def in_doubt(
    placed: Sequence[Placed[Mention]], doubts: Mapping[str, Sequence[Span]]
) -> list[Placed[Mention]]:
    """In order, and with those that a doubt overlaps marked as guesses."""
    ordered = {speaker: sorted(spans) for speaker, spans in doubts.items()}
    ends = {name: list(accumulate((s.end for s in spans), max)) for name, spans in ordered.items()}

    def is_doubted(mention: Mention) -> bool:
        spans, span = ordered.get(mention.speaker, []), mention.span
        begun = bisect_left(spans, span.end, key=lambda doubt: doubt.start)
        return bool(begun) and span.overlaps(Span(spans[0].start, ends[mention.speaker][begun - 1]))

    return by_start(
        (replace(mention, is_guess=True) if is_doubted(mention) else mention, written)
        for mention, written in placed
    )
