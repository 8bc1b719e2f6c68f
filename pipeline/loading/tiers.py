"""Finds each speaker's words, mentions and units among a file's tracks, by the corpus's names."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import accumulate

from pipeline.corpus.names import fold, listed, nearest, tidy
from pipeline.corpus.settings import Settings, TrackSettings
from pipeline.formats.intervals import element_place
from pipeline.formats.model import Annotation, Element, Track
from pipeline.loading.findings import Findings

# The tier on which `situref align` marks the word times that it doubts.
DOUBTS = "{speaker}.doubts"
# Editors snap times to video frames of 0.04 s.
SNAP = 0.05
_LONGEST_NAME = 200
_PIECES = {"{speaker}": "(?P<speaker>.+?)", "*": ".*", ".": r"(?:\.| - )"}
# Elements of a track cannot overlap, so nested mentions go on in giver.mentions.2 and so on.
_NUMBERED = r"(?:[ ._#-]{0,3}\(?\d+\)?)?"
# What aligners call the words of an unnamed speaker, and the other tiers that they write.
UNNAMED_WORDS = ("words", "word", "ort-mau", "ort")
PHONETIC = re.compile(r"(.*(\.| - ))?(phones?|phonemes|syllables)|mau|kan(-mau)?", re.IGNORECASE)


class Layer(StrEnum):
    WORDS = "words"
    MENTIONS = "mentions"
    UNITS = "units"


@dataclass(frozen=True)
class SourceFile:
    """An annotation or alignment file. `offset` takes its times to the recording's clock."""

    file: str
    annotation: Annotation
    offset: float = 0.0

    @cached_property
    def tracks_by_name(self) -> dict[str, Track]:
        """The tracks that hold anything, by their folded names."""
        return {fold(name): t for name, t in self.annotation.tracks.items() if t.elements}

    def times(self, element: Element) -> tuple[float, float]:
        if not self.offset:
            return element.start, element.end
        return round(element.start + self.offset, 6), round(element.end + self.offset, 6)

    def place(self, track: Track, element: Element) -> str:
        """With the file's own times, which are those that its editor shows."""
        return f"{element_place(track, element)}, {element.start:.2f}-{element.end:.2f} s"


class Speakers:
    """Gives each of a dialog's speakers one name, however its files spell it."""

    def __init__(self, settings: Settings) -> None:
        preferred = {
            fold(name): name for name in (*settings.speakers.values(), *settings.directors)
        }
        self._mapped = {fold(a): preferred[fold(name)] for a, name in settings.speakers.items()}
        self._names = preferred | self._mapped

    def named(self, label: str) -> str:
        return self._names.setdefault(fold(label), tidy(label))

    def maps(self, label: str) -> bool:
        return fold(label) in self._mapped


@lru_cache(maxsize=1024)
def classify(name: str, tracks: TrackSettings) -> tuple[Layer, str] | None:
    """A track's layer and its speaker ("" if the pattern has none), or None if it has no layer."""
    if is_ignored(name, tracks):
        return None
    # A bare {speaker} fits every name, so the more explicit patterns go first.
    for layer in sorted(
        Layer, key=lambda each: -len(getattr(tracks, each).replace("{speaker}", ""))
    ):
        speaker = speaker_in(name, getattr(tracks, layer), layer is Layer.MENTIONS)
        if speaker is not None:
            return layer, speaker
    return None


@lru_cache(maxsize=1024)
def speaker_in(name: str, pattern: str, may_be_numbered: bool = False) -> str | None:
    """None if the track's name does not fit the pattern, and "" if that has no speaker."""
    if not pattern or len(name) > _LONGEST_NAME:
        return None
    parts = re.split(r"(\{speaker\}|\*|\.)", tidy(pattern))
    expression = "".join(_PIECES.get(part) or re.escape(part) for part in parts)
    if may_be_numbered and not pattern.endswith("{speaker}"):
        expression += _NUMBERED
    found = re.fullmatch(expression, tidy(name), re.IGNORECASE)
    return found.groupdict().get("speaker", "") if found else None


def tiers_named(source: SourceFile, pattern: str) -> Iterator[tuple[Track, str]]:
    """The tracks that fit, each with the speaker in its name."""
    for track in source.annotation.tracks.values():
        if (speaker := speaker_in(track.name, pattern)) is not None:
            yield track, speaker


def beside_words(source: SourceFile) -> list[str]:
    """The further tiers that `situref align` writes."""
    patterns = (DOUBTS, TrackSettings().utterances)
    return [track.name for pattern in patterns for track, _ in tiers_named(source, pattern)]


def is_ignored(name: str, tracks: TrackSettings) -> bool:
    return any(fnmatchcase(fold(name), fold(each).replace("[", "[[]")) for each in tracks.ignore)


def attribute_key(track: Track, name: str) -> str:
    """The track's own spelling of an attribute, or "" if none of its elements has it."""
    names = track.attribute_names
    return name if name in names else next((n for n in names if fold(n) == fold(name)), "")


@dataclass(frozen=True)
class Tier:
    """A track in use. `speaker` is "" where its name does not tell."""

    source: SourceFile
    track: Track
    layer: Layer
    speaker: str

    @property
    def is_aligners(self) -> bool:
        """Named as aligners, and `situref align`, name the words in a TextGrid."""
        name = self.track.name.lower().rpartition(" - ")[2]
        return self.source.file.lower().endswith(".textgrid") and name in UNNAMED_WORDS


def annotated_tiers(source: SourceFile, tracks: TrackSettings, speakers: Speakers) -> list[Tier]:
    return [
        Tier(source, track, found[0], found[1] and speakers.named(found[1]))
        for track in source.annotation.tracks.values()
        if track.elements and (found := classify(track.name, tracks))
    ]


def utterance_tiers(source: SourceFile, tracks: TrackSettings, speakers: Speakers) -> list[Tier]:
    """One may serve as a tier of units too. A bare {speaker} leaves other layers their names."""
    others = {found.track.name for found in annotated_tiers(source, tracks, speakers)}
    others |= {
        track.name for p in (DOUBTS, tracks.who_directs) for track, _ in tiers_named(source, p)
    }
    is_bare = tracks.utterances == "{speaker}"
    return [
        Tier(source, track, Layer.WORDS, speaker and speakers.named(speaker))
        for track, speaker in tiers_named(source, tracks.utterances)
        if track.elements and not is_ignored(track.name, tracks)
        if not (is_bare and track.name in others and tracks.units != tracks.utterances)
    ]


def person_of(speaker: str, dialog: str) -> str:
    """The Montreal Forced Aligner takes all tiers of one name, in any file, for one voice."""
    return f"{speaker} ({dialog})"


def _without_dialog(tier: str, file: str) -> str:
    """Undoes `person_of`. A file begins with its dialog's name, which may hold dots."""
    for dialog in accumulate(tidy(file).split("."), "{}.{}".format):
        tier = tier.replace(f"{person_of('', dialog)} - ", " - ")
    return tier


def aligned_tiers(
    source: SourceFile, owner: str, settings: Settings, speakers: Speakers, known: Collection[str]
) -> list[Tier]:
    """The words of an alignment. `owner` is the speaker in the file's name, if there is one."""
    sure, by_name = [], []
    for track in source.annotation.tracks.values():
        name = _without_dialog(track.name, source.file)
        if not track.elements or is_ignored(name, settings.tracks):
            continue
        found = classify(name, TrackSettings()) or classify(name, settings.tracks)
        if speakers.maps(name):
            sure.append((track, name))
        elif fold(name) in UNNAMED_WORDS:
            sure.append((track, ""))
        elif found:
            sure += [(track, found[1])] if found[0] is Layer.WORDS else []
        elif fold(name) in map(fold, known):
            by_name.append((track, name))
        elif source.annotation.only_words:
            # A CTM's eighth column may name the one speaker of a channel.
            voices = (each.attributes.get("speaker") for each in track.elements)
            is_ctm = source.file.lower().endswith(".ctm")
            by_name.append((track, next(filter(None, voices), name) if is_ctm else name))
    # Beside "giver - words", a tier "giver" holds whole utterances.
    taken = {speakers.named(owner or label) for _, label in sure}
    sure += [(track, name) for track, name in by_name if speakers.named(owner or name) not in taken]
    labels = [(track, owner or label) for track, label in sure]
    return [Tier(source, t, Layer.WORDS, label and speakers.named(label)) for t, label in labels]


def report_unused(
    source: SourceFile, used: Collection[str], settings: Settings, findings: Findings
) -> None:
    """A track that is passed over in silence may be a speaker's whole annotation."""
    unused = [
        name
        for name, track in source.annotation.tracks.items()
        if track.elements and name not in used
        if not PHONETIC.fullmatch(name) and not is_ignored(name, settings.tracks)
    ]
    if not unused:
        return
    absent = set(_expected(source, settings.tracks)) - {fold(name) for name in used}
    misspelt = {name: nearest(name, sorted(absent), 0.9) for name in unused}
    for name, meant in misspelt.items():
        if meant and not classify(name, settings.tracks):
            cause = f"the track {name!r} matches no pattern (did you mean {meant!r}?)"
            findings.error(source.file, cause, "Rename it, or list it in `ignore` under [tracks].")
            unused.remove(name)
    if unused:
        remedy = "Map them under [tracks] in corpus.toml, or list them in its `ignore`."
        findings.warn(source.file, f"these tracks are not used: {listed(unused)}", remedy)


def _expected(source: SourceFile, tracks: TrackSettings) -> Iterator[str]:
    present = [found for name in source.annotation.tracks if (found := classify(name, tracks))]
    for speaker in {speaker for _, speaker in present}:
        for layer in Layer:
            if (layer, speaker) not in present:
                yield fold(getattr(tracks, layer).replace("{speaker}", speaker))
