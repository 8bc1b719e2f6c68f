"""Who directs when, by a tier whose labels say so."""

from bisect import bisect_right
from collections.abc import Collection, Mapping
from dataclasses import replace

from pipeline.corpus.dialog import Mention
from pipeline.corpus.names import fold, listed
from pipeline.corpus.settings import Settings
from pipeline.loading.findings import Findings
from pipeline.loading.placing import MarkedElement
from pipeline.loading.tiers import SourceFile, Speakers, tiers_named
from pipeline.span import Span


def with_directors(
    mentions: Mapping[Mention, MarkedElement],
    source: SourceFile,
    settings: Settings,
    speakers: Speakers,
    speaking: Collection[str],
    findings: Findings,
) -> dict[Mention, MarkedElement]:
    """A mention is a director's if it begins in an interval that names its speaker."""
    name = settings.tracks.who_directs
    tracks = [track for track, _ in tiers_named(source, name)]
    if not tracks:
        cause = f"it has no track {name!r}, which should say who directs"
        findings.error(source.file, cause, "Add it, or correct `who_directs` under [tracks].")
    meanings = {fold(label): who for label, who in settings.values.who_directs.items()}
    spells: dict[str, list[Span]] = {speaker: [] for speaker in speaking}
    for track in tracks:
        for element in track.elements:
            label = next(iter(element.attributes.values()), "")
            for who in filter(str.strip, meanings.get(fold(label), label).split(",")):
                if speakers.named(who) in spells:
                    spells[speakers.named(who)].append(Span(*source.times(element)))
                else:
                    cause = f"{label[:60]!r} names none of the speakers {listed(speaking)}"
                    remedy = 'Say who directs then under [values.who_directs]; "" for nobody.'
                    findings.error(source.file, cause, remedy, source.place(track, element))
                    break
    for own in spells.values():
        own.sort()

    def directs(mention: Mention) -> bool:
        own, onset = spells[mention.speaker], Span(mention.span.start, mention.span.start).widened
        begun = bisect_right(own, onset.end, key=lambda span: span.start)
        return bool(begun) and own[begun - 1].end > onset.end

    return {replace(m, is_directing=directs(m)): written for m, written in mentions.items()}
