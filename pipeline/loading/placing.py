"""Places the elements of mention and unit tracks on a speaker's words, with their attributes."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pipeline.corpus.dialog import Mention, Stretch, Unit
from pipeline.corpus.names import fold, hint, listed, nearest, tidy
from pipeline.corpus.settings import AttributeSettings
from pipeline.formats.model import TOKEN, Element, Track
from pipeline.loading.findings import Findings
from pipeline.loading.tiers import SNAP, Layer, Speakers, Tier, attribute_key
from pipeline.loading.words import SpeakerWords
from pipeline.span import Span

_OF_MENTIONS = "speaker referent det head mod role subject exclude antecedent".split()


class MarkedTier:
    """A tier of mentions or units, with its attributes. `used` names other tracks that supply some.

    ELAN and Praat give an interval one label, so a further attribute needs a tier of its own.
    """

    def __init__(self, tier: Tier, names: AttributeSettings, findings: Findings) -> None:
        wanted = _OF_MENTIONS if tier.layer is Layer.MENTIONS else ["speaker"]
        wanted = [*wanted, "id"] if names.antecedent else wanted
        self.tier = tier
        self.used: list[str] = []
        self.keys: dict[str, str] = {}
        self._beside: dict[str, Mapping[int, str]] = {}
        present = {fold(name): name for name in tier.track.attribute_names}
        for ours in wanted:
            theirs = getattr(names, ours)
            if key := present.get(fold(theirs)):
                self.keys[ours] = key
            elif theirs and (track := _tier_of(theirs, tier)):
                self.used.append(track.name)
                self._beside[ours] = _match(track, theirs, tier, findings)
        for name in present.values():
            if name not in self.keys.values():
                self._check_spelling(name, {getattr(names, o): o for o in wanted}, findings)

    def _check_spelling(self, name: str, ours: Mapping[str, str], findings: Findings) -> None:
        """An attribute that is nearly one of ours, and stands where that one is missing."""
        tier, meant = self.tier, nearest(name, ours, 0.8)
        if not meant or (ours[meant] == "speaker" and tier.speaker):
            return
        for element in tier.track.elements:
            if element.attributes.get(name) and not self.text(element, ours[meant]):
                cause = f"the attribute {name!r} is not read (did you mean {meant!r}?)"
                remedy = f'Correct it, or set {ours[meant]} = "{name}" or "" under [attributes].'
                findings.error(tier.source.file, cause, remedy, f"track {tier.track.name!r}")
                return

    def has(self, attribute: str) -> bool:
        return attribute in self.keys or attribute in self._beside

    def text(self, element: Element, attribute: str) -> str:
        if attribute in self.keys:
            return tidy(element.attributes.get(self.keys[attribute], ""))
        return self._beside[attribute].get(element.index, "") if attribute in self._beside else ""

    def speaker_of(self, element: Element, speakers: Speakers) -> str:
        label = "" if self.tier.speaker else self.text(element, "speaker")
        return speakers.named(label) if label else self.tier.speaker


def _tier_of(attribute: str, tier: Tier) -> Track | None:
    """For `role` and the track giver.mentions: giver.mentions:role, giver.role or role@giver."""
    by_name = tier.source.tracks_by_name
    if not any(fold(attribute) in name for name in by_name):
        return None
    names = [f"{tier.track.name}{mark}{attribute}" for mark in (":", ".", " - ")]
    if tier.layer is Layer.MENTIONS:
        joined = (f"{tier.speaker}{mark}{attribute}" for mark in (".", " - ", "_", "-"))
        names += [*joined, f"{attribute}@{tier.speaker}"] if tier.speaker else [attribute]
    found = (by_name[name] for name in map(fold, names) if name in by_name)
    return next((track for track in found if track is not tier.track), None)


def _match(track: Track, attribute: str, tier: Tier, findings: Findings) -> dict[int, str]:
    """The labels of `track`, by the index of the element of `tier` that has the same times."""
    key = attribute_key(track, attribute) or TOKEN
    ordered = sorted(tier.track.elements, key=lambda element: element.start)
    labels = {}
    for element in track.elements:
        if not (label := tidy(element.attributes.get(key, ""))):
            continue
        at = bisect_left(ordered, element.start - SNAP, key=lambda each: each.start)
        until = bisect_left(ordered, element.start + SNAP, key=lambda each: each.start)
        same = [each for each in ordered[at:until] if abs(each.end - element.end) <= SNAP]
        if track.ref == tier.track.name and element.first is not None:
            labels[element.first] = label
        elif same:
            labels[same[0].index] = label
        else:
            cause = f"{label!r} has the times of nothing on {tier.track.name!r}"
            remedy = "Give it the boundaries of the element that it describes."
            findings.error(tier.source.file, cause, remedy, tier.source.place(track, element))
    return labels


@dataclass(frozen=True)
class MarkedElement:
    """Where a mention or a unit is written in a file."""

    marked: MarkedTier
    element: Element

    @property
    def file(self) -> str:
        return self.marked.tier.source.file

    @property
    def place(self) -> str:
        return self.marked.tier.source.place(self.marked.tier.track, self.element)

    def text(self, attribute: str) -> str:
        return self.marked.text(self.element, attribute)


Placed = tuple[Stretch, MarkedElement]


def place_all(
    kind: type[Stretch],
    marks: Sequence[MarkedTier],
    speech: Mapping[str, SpeakerWords],
    speakers: Speakers,
    findings: Findings,
) -> list[Placed[Stretch]]:
    """A mention's attributes are left for `MentionReader`."""
    layer = Layer.MENTIONS if kind is Mention else Layer.UNITS
    return by_start(
        placed
        for marked in marks
        if marked.tier.layer is layer
        for placed in _place(kind, marked, speech, speakers, findings)
    )


def by_start(placed: Iterable[Placed[Stretch]]) -> list[Placed[Stretch]]:
    """The longer first."""

    def order(pair: Placed[Stretch]) -> tuple[float, float, str, int, int]:
        part, _ = pair
        return part.span.start, -part.span.end, part.speaker, part.first, -part.last

    return sorted(placed, key=order)


def _place(
    kind: type[Stretch],
    marked: MarkedTier,
    speech: Mapping[str, SpeakerWords],
    speakers: Speakers,
    findings: Findings,
) -> Iterator[Placed[Stretch]]:
    tier = marked.tier
    source, noun = tier.source, tier.layer.removesuffix("s")
    wordless = set()
    for element in tier.track.elements:
        named = marked.speaker_of(element, speakers)
        if named and named not in speech:
            wordless.add(named)
            continue
        covered = {
            speaker: words
            for speaker in ([named] if named else speech)
            if (words := speech[speaker].covered(tier, element))
        }
        if not covered and named and (words := _untimed_word(speech[named], tier, element)):
            covered = {named: words}
        if len(covered) == 1:
            [(speaker, (first, last))] = covered.items()
            part = kind(speaker, speech[speaker].extent(first, last), first, last)
            written = MarkedElement(marked, element)
            if isinstance(part, Mention):
                part = _with_edges_checked(part, written, speech[speaker], findings)
            yield part, written
            continue
        where = source.place(tier.track, element)
        if covered:
            cause = f"this {noun} covers words of {listed(covered)}"
            findings.error(source.file, cause, "Give it a speaker attribute.", where)
        elif tier.layer is Layer.MENTIONS:
            remedy = "Move it onto its words, or set [offsets] if the files' clocks differ."
            findings.error(source.file, "this mention covers no word", remedy, where)
        else:
            remedy = "Move it onto its words, or remove it."
            findings.warn(source.file, "this unit covers no word and is left out", remedy, where)
    for speaker in sorted(wordless):
        cause = f"{speaker!r} has {tier.layer} but no words{hint(speaker, speech)}"
        cause += f"; there are words of {listed(speech)}"
        remedy = 'Add the words, or map their tier or channel under [speakers], as in A = "giver".'
        findings.error(source.file, cause, remedy, f"track {tier.track.name!r}")


def _untimed_word(speech: SpeakerWords, tier: Tier, element: Element) -> tuple[int, int] | None:
    """The only word that can lie within an element which misses that word's estimated time."""
    span, words = Span(*tier.source.times(element)), speech.words
    after = bisect_left(words, span.start, key=lambda word: word.span.midpoint)
    near = range(max(0, after - 2), min(len(words), after + 2))
    possible = [at for at in near if (bounds := words[at].bounds) and bounds.overlaps(span)]
    return (possible[0], possible[0]) if len(possible) == 1 else None


def _with_edges_checked(
    mention: Mention, written: MarkedElement, speech: SpeakerWords, findings: Findings
) -> Mention:
    tier = written.marked.tier
    if tier.track.ref and tier.track.ref == speech.spoken[mention.first].tier.track.name:
        return mention
    edges = tier.source.times(written.element)
    beside = (at for at in (mention.first - 1, mention.last + 1) if 0 <= at < len(speech.words))
    if any((bounds := speech.words[at].bounds) and bounds.overlaps(Span(*edges)) for at in beside):
        return replace(mention, is_guess=True)
    for edge in edges:
        for word in speech.cut_at(edge):
            taken = " ".join(w.text for w in speech.words[mention.first : mention.last + 1])
            cause = f"this mention cuts the word {word.text!r}, and is read as {taken[:80]!r}"
            remedy = "Move its edge to the word's, or set [offsets] if the files' clocks differ."
            # A mention may end before the clitic of its last word, as in "it's".
            has_clitic = word is speech.words[mention.last] and {"'", "’"} & set(word.text)
            if abs(edge - word.span.midpoint) < word.span.duration / 4 and not has_clitic:
                cause = f"this mention cuts the word {word.text!r} in half, so it is no target"
                mention = replace(mention, exclude="its edge cuts a word in half")
            findings.warn(written.file, cause, remedy, written.place)
    return mention


def make_units(
    placed: Sequence[Placed[Unit]], speech: Mapping[str, SpeakerWords], findings: Findings
) -> tuple[Unit, ...]:
    """A word is in one unit only: the first that takes it."""
    units = []
    free: dict[str, int] = {}
    for unit, written in sorted(placed, key=lambda pair: (pair[0].first, -pair[0].last)):
        first = free.get(unit.speaker, 0)
        if unit.first < first:
            cause = "this unit shares words with the one before it, which keeps them"
            findings.warn(written.file, cause, "Move the boundary between them.", written.place)
            if unit.last < first:
                continue
            unit = replace(unit, first=first, span=speech[unit.speaker].extent(first, unit.last))
        free[unit.speaker] = unit.last + 1
        units.append(unit)
    return tuple(sorted(units, key=lambda u: (u.span.start, -u.span.end, u.speaker, u.first)))
