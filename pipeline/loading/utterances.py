"""A transcript by utterance: its tiers, and the mentions that are marked in its text."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from msgspec.structs import replace

from pipeline.corpus.dialog import Mention
from pipeline.corpus.names import listed
from pipeline.corpus.settings import Settings
from pipeline.formats.model import SOLE_SPEAKER, TOKEN, Element, Track, TrackType
from pipeline.loading.findings import Findings
from pipeline.loading.markup import LONGEST_UTTERANCE, InlineMention, read_markup
from pipeline.loading.placing import MarkedElement, MarkedTier, Placed
from pipeline.loading.tiers import Layer, Speakers, Tier, attribute_key
from pipeline.loading.words import SpeakerWords
from pipeline.span import Span

BROKEN = "broken markup"


@dataclass(frozen=True, eq=False)
class Utterance:
    speaker: str
    span: Span
    words: tuple[str, ...]
    mentions: tuple[InlineMention, ...]
    tier: Tier
    element: Element

    def warn(self, cause: str, remedy: str, findings: Findings) -> None:
        source = self.tier.source
        findings.warn(source.file, cause, remedy, source.place(self.tier.track, self.element))


def read_utterances(
    tiers: Sequence[Tier], settings: Settings, speakers: Speakers, findings: Findings
) -> list[Utterance]:
    """In time order. Those without a word are left out."""
    found: list[Utterance] = []
    seen: set[tuple[str, Span, tuple[str, ...]]] = set()
    for tier in tiers:
        for each in _read_tier(tier, settings, speakers, findings):
            if (each.speaker, each.span, each.words) in seen and not settings.is_typed:
                cause = "this utterance is there twice, with the same times; the first counts"
                each.warn(cause, "Remove the copy.", findings)
            else:
                found.append(each)
            seen.add((each.speaker, each.span, each.words))

    def order(each: Utterance) -> tuple[float, int]:
        return each.span.start, each.element.line * each.tier.source.annotation.is_transcript

    return sorted(found, key=order)


def _read_tier(
    tier: Tier, settings: Settings, speakers: Speakers, findings: Findings
) -> Iterator[Utterance]:
    source, track, names = tier.source, tier.track, settings.attributes
    key = attribute_key(track, names.text) or attribute_key(track, TOKEN)
    if not key and track.attribute_names:
        cause = f"the utterances of {track.name!r} have no attribute {names.text!r}"
        cause += f", but {listed(track.attribute_names)}"
        findings.error(source.file, cause, "Name theirs as `text` under [attributes].")
    speaker_key = "" if tier.speaker else attribute_key(track, names.speaker)
    for element in track.elements:
        if not (text := normalize("NFC", element.attributes.get(key, "")).strip()):
            continue
        label = element.attributes.get(speaker_key, "").strip()
        where = source.place(track, element)
        if len(text) > LONGEST_UTTERANCE:
            cause = f"this utterance has over {LONGEST_UTTERANCE:,} characters"
            findings.error(source.file, cause, "Cut it at its pauses.", where)
        elif speaker_key and not label:
            cause = f"this utterance has no {speaker_key!r}"
            findings.error(source.file, cause, "Say who spoke it.", where)
        elif element.end < element.start:
            findings.error(source.file, "this utterance runs backward", "Correct its times.", where)
        else:
            marked = read_markup(text, settings)
            for cause in marked.broken:
                remedy = "Mend the markup. Until then, no mention of this utterance is a target."
                findings.warn(source.file, cause, remedy, where)
            for quote in marked.unnamed:
                remedy = "It is read as overlapping speech. Write [the door](D1) for a mention."
                findings.warn(source.file, f"{quote[:60]!r} has no referent", remedy, where)
            faults = {names.exclude or "exclude": BROKEN} if marked.broken else {}
            mentions = (m._replace(attributes={**m.attributes, **faults}) for m in marked.mentions)
            speaker = speakers.named(label) if label else tier.speaker or SOLE_SPEAKER
            if marked.words:
                span = Span(*source.times(element))
                yield Utterance(speaker, span, tuple(marked.words), tuple(mentions), tier, element)


def word_ranges(utterances: Sequence[Utterance]) -> Iterator[tuple[Utterance, range]]:
    """Where each one's words stand among its speaker's."""
    said: dict[str, int] = defaultdict(int)
    for each in utterances:
        first = said[each.speaker]
        said[each.speaker] += len(each.words)
        yield each, range(first, said[each.speaker])


def inline_mentions(
    utterances: Sequence[Utterance],
    speech: Mapping[str, SpeakerWords],
    settings: Settings,
    findings: Findings,
) -> Iterator[Placed[Mention]]:
    """As if they stood on tiers of their own, each with the place of its utterance."""
    by_tier: dict[str, list[tuple[Utterance, range, InlineMention]]] = defaultdict(list)
    for each, words in word_ranges(utterances):
        by_tier[each.tier.track.name] += ((each, words, mention) for mention in each.mentions)
    for name, found in by_tier.items():
        if not found:
            continue
        elements = tuple(
            replace(each.element, index=index, attributes=mention.attributes, links={})
            for index, (each, _, mention) in enumerate(found)
        )
        own = found[0][0].tier
        tier = Tier(own.source, Track(name, TrackType.PRIMARY, elements), Layer.MENTIONS, "")
        marked = MarkedTier(tier, settings.attributes, findings)
        for element, (each, words, mention) in zip(elements, found, strict=True):
            first, last = words[mention.first], words[mention.last]
            span = speech[each.speaker].extent(first, last)
            yield Mention(each.speaker, span, first, last), MarkedElement(marked, element)
