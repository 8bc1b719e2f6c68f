"""Each speaker's words, from the annotation or from an alignment beside it."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple
from unicodedata import normalize

from pipeline.corpus.dialog import Word
from pipeline.corpus.names import listed, tidy
from pipeline.corpus.settings import Settings
from pipeline.formats.annotations import read_annotation
from pipeline.formats.intervals import clean_token
from pipeline.formats.model import (
    SOLE_SPEAKER,
    TOKEN,
    Ambiguity,
    Annotation,
    Element,
    Track,
    TrackType,
)
from pipeline.formats.tables import TABLE_ENDINGS
from pipeline.formats.transcripts import read_transcripts
from pipeline.loading.conventions import SEAM, plainly_spelt, seamed, without_comments
from pipeline.loading.discovery import DialogFiles, FileKind
from pipeline.loading.findings import Findings
from pipeline.loading.tiers import (
    SNAP,
    Layer,
    SourceFile,
    Speakers,
    Tier,
    aligned_tiers,
    attribute_key,
    beside_words,
    report_unused,
)
from pipeline.span import Span, at_or_after

CHANNEL = re.compile(
    r"(ch(an(nel)?)?|track|mic|sp(ea)?k(e?r)?)?[ _-]?([a-z]|\d+)|left|right|mono", re.IGNORECASE
)
_MAP_IT = 'Say who that is under [speakers] in corpus.toml, as in {0} = "giver" or {0} = "{0}".'


class Spoken(NamedTuple):
    word: Word
    tier: Tier
    element: Element

    @property
    def place(self) -> str:
        return self.tier.source.place(self.tier.track, self.element)


def read_words(
    tier: Tier, settings: Settings, speakers: Speakers, findings: Findings
) -> dict[str, list[Spoken]]:
    """A tier's words by speaker; under "" if it names none."""
    source, track, names = tier.source, tier.track, settings.attributes
    key = attribute_key(track, names.token) or attribute_key(track, TOKEN)
    if not key:
        cause = f"the words of {track.name!r} have no attribute {names.token!r}"
        cause += f", but {listed(track.attribute_names)}"
        findings.error(source.file, cause, "Name theirs as `token` under [attributes].")
        return {}
    speaker_key = "" if tier.speaker else attribute_key(track, names.speaker)
    labels = [normalize("NFC", each.attributes.get(key, "")) for each in track.elements]
    spoken, wholes = defaultdict(list), _evenly_divided(track)
    for element, text in zip(track.elements, _words_in(labels, settings), strict=True):
        if not text:
            continue
        edges = element.bounds or wholes.get(element.first)
        bounds = Span(edges[0] + source.offset, edges[1] + source.offset) if edges else None
        word = Word(Span(*source.times(element)), text, bounds=bounds)
        label = element.attributes.get(speaker_key, "").strip() if speaker_key else ""
        if speaker_key and not label:
            cause = f"the word {text!r} has no {speaker_key!r}"
            findings.error(source.file, cause, "Say who spoke it.", source.place(track, element))
        elif element.end < element.start:
            remedy = "Correct its times, as they decide what is silenced."
            cause = f"the word {text!r} runs backward"
            findings.error(source.file, cause, remedy, source.place(track, element))
        else:
            spoken[speakers.named(label) if label else tier.speaker].append(
                Spoken(word, tier, element)
            )
    return spoken


def _words_in(labels: Sequence[str], settings: Settings) -> list[str]:
    """Each label without its marks, and empty if it is nothing else."""
    text = without_comments(seamed(labels), settings)
    # No aligner has been at typed text, where "[sic]" is a word.
    if not settings.is_typed:
        lexicon, pieces = settings.lexicon, text.split(SEAM)
        listed_words = (*lexicon.adjectives, *lexicon.common_nouns, *lexicon.definite)
        known = {*listed_words, *lexicon.personal_pronouns, *(each.lower() for each in pieces)}
        # Aligners put noises of any name in brackets, and transcribers the words of an overlap.
        text = SEAM.join(
            piece
            if (bare := piece.strip("[]<>")) != piece and len(bare) > 1 and bare.lower() in known
            else clean_token(piece) or ""
            for piece in pieces
        )
    return [tidy(each) for each in plainly_spelt(text, settings).split(SEAM)]


def _evenly_divided(track: Track) -> dict[int | None, tuple[float, float]]:
    """The times of each parent whose parts are all equally long, as no spoken words are."""
    wholes = {}
    divided = track.elements if track.type is TrackType.SUBDIVISION else ()
    for parent, group in groupby(divided, lambda element: element.first):
        parts = list(group)
        lengths = [part.end - part.start for part in parts]
        if len(parts) > 1 and at_or_after(min(lengths), max(lengths)):
            wholes[parent] = parts[0].start, parts[-1].end
    return wholes


Heard = dict[str, list[Spoken]]


class SpeakerWords:
    """One speaker's words in time order."""

    def __init__(self, spoken: list[Spoken]) -> None:
        self.spoken = sorted(spoken, key=lambda each: each.word.span.start)
        self.words = tuple(each.word for each in self.spoken)
        self._starts = [word.span.start for word in self.words]
        self._latest_ends = list(accumulate((word.span.end for word in self.words), max))
        self._indices: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
        for position, (_, tier, element) in enumerate(self.spoken):
            self._indices[tier.source.file, tier.track.name].append((element.index, position))
        for pairs in self._indices.values():
            pairs.sort()

    def covered(self, tier: Tier, element: Element) -> tuple[int, int] | None:
        """The first and last word: by index for a span over the words, else by their midpoints."""
        pairs = self._indices.get((tier.source.file, tier.track.ref))
        if pairs and element.first is not None and element.last is not None:
            at, until = (
                bisect_left(pairs, (element.first,)),
                bisect_left(pairs, (element.last + 1,)),
            )
            inside = [position for _, position in pairs[at:until]]
        else:
            span = Span(*tier.source.times(element))
            inside = [at for at in self._touching(span) if span.holds(self.words[at].span.midpoint)]
        return (min(inside), max(inside)) if inside else None

    def retimed(self, words: Sequence[Word]) -> "SpeakerWords":
        return SpeakerWords(
            [old._replace(word=new) for old, new in zip(self.spoken, words, strict=True)]
        )

    def extent(self, first: int, last: int) -> Span:
        return Span(self._starts[first], max(w.span.end for w in self.words[first : last + 1]))

    def cut_at(self, time: float) -> Iterator[Word]:
        """The words that `time` lies well inside of."""
        for position in self._touching(Span(time, time)):
            word = self.words[position]
            if word.span.start + SNAP < time < word.span.end - SNAP:
                yield word

    def _touching(self, span: Span) -> range:
        near = span.widened
        first = bisect_left(self._latest_ends, near.start)
        return range(first, bisect_right(self._starts, near.end))


def read_source(file: str, offset: float, findings: Findings) -> SourceFile | None:
    with findings.reading(file) as path:
        annotation = read_annotation(path)
        for each in annotation.problems:
            report = findings.error if isinstance(each, Ambiguity) else findings.warn
            report(file, each.cause, each.remedy, each.where)
        return SourceFile(file, annotation, offset)
    return None


class DialogSources:
    """Reads the file that each dialog is. A table of many dialogs is read once for them all."""

    def __init__(self, needs_times: bool) -> None:
        self._needs_times = needs_times
        self._tables: dict[str, tuple[Mapping[str, Annotation], Findings]] = {}

    def read(self, file: str, dialog: str, offset: float, findings: Findings) -> SourceFile | None:
        if not file.lower().endswith(TABLE_ENDINGS):
            return read_source(file, offset, findings)
        tables, found = self._tables.get(file) or ({}, Findings(findings.folder))
        if file not in self._tables:
            with found.reading(file) as path:
                tables = read_transcripts(path, self._needs_times)
            if len(tables) != 1:
                self._tables[file] = tables, found
        findings.merge(found)
        own = tables.get(dialog) or next(iter(tables.values()), None)
        return SourceFile(file, own, offset) if own else None


def gather_speech(
    files: DialogFiles,
    tiers: Sequence[Tier],
    annotated: Collection[str],
    settings: Settings,
    speakers: Speakers,
    findings: Findings,
) -> dict[str, SpeakerWords]:
    """`annotated` is the speakers who have mentions or units, and so must have words."""
    heard = _hear([t for t in tiers if t.layer is Layer.WORDS], settings, speakers, findings)
    known = {*annotated, *heard, *settings.directors, *settings.speakers.values()} - {""}
    _name_the_unnamed(heard, annotated, known, findings)
    wordless = set(annotated) - set(heard)
    aligned: Heard = {}
    for part in files.of(FileKind.ALIGNMENT):
        is_spare = bool(heard) and not wordless and not part.speaker
        own = Findings(findings.folder) if is_spare else findings
        more: Heard = {}
        if source := read_source(part.path, settings.offsets.of(files.name, "alignment"), own):
            found = aligned_tiers(source, part.speaker, settings, speakers, known)
            used = [tier.track.name for tier in found] + beside_words(source)
            report_unused(source, used, settings, own)
            more = _hear(found, settings, speakers, own)
        new = sorted(more.keys() - heard.keys() - {""})
        has_others = any(name in known or not CHANNEL.fullmatch(name) for name in new)
        if is_spare and len(more) <= len(heard) and not has_others:
            cause = f"it is not used, as {files.parts[0].path} has words of its own"
            findings.warn(part.path, cause, "Remove whichever words are out of date.")
            continue
        if is_spare:
            findings.merge(own)
        for name in new:
            if name not in known and not part.speaker and (is_spare or CHANNEL.fullmatch(name)):
                cause = f"the channel {name!r} names no speaker"
                findings.error(part.path, cause, _MAP_IT.format(name))
        _name_the_unnamed(more, wordless, known, findings)
        _add_aligned(more, aligned, heard, part.path, findings)
    speech = {name: SpeakerWords(spoken) for name, spoken in sorted((aligned | heard).items())}
    for each in speech.values():
        _check_words(each.spoken, findings)
    return speech


def _hear(
    tiers: Sequence[Tier], settings: Settings, speakers: Speakers, findings: Findings
) -> Heard:
    heard: Heard = defaultdict(list)
    for tier in tiers:
        for speaker, spoken in read_words(tier, settings, speakers, findings).items():
            heard[speaker] += spoken
    return dict(heard)


def _name_the_unnamed(
    heard: Heard, candidates: Collection[str], known: Collection[str], findings: Findings
) -> None:
    """`known` is everyone who may speak, whose words could be among these too."""
    if "" not in heard:
        return
    spoken = heard.pop("")
    tier = spoken[0].tier
    cause = f"the words of {tier.track.name!r} name no speaker"
    if heard or len(known) > 1:
        remedy = "Give each speaker a tier or a file of their own, such as d01.giver.TextGrid."
        findings.error(tier.source.file, f"{cause}, and there are several", remedy)
        return
    speaker = next(iter(candidates), SOLE_SPEAKER)
    heard[speaker] = spoken
    if candidates:
        remedy = 'If that is right, say so under [speakers], as in words = "giver".'
        findings.warn(tier.source.file, f"{cause}, so all are taken for {speaker!r}", remedy)


def _add_aligned(more: Heard, aligned: Heard, own: Heard, file: str, findings: Findings) -> None:
    if twice := sorted(more.keys() & aligned.keys()):
        other = aligned[twice[0]][0].tier.source.file
        cause = f"both this and {other} hold the words of {listed(twice)}"
        findings.error(file, cause, "Remove the alignment that is out of date.")
    if unused := sorted(more.keys() & own.keys()):
        cause = f"its words of {listed(unused)} are not used, as the annotation has its own"
        findings.warn(file, cause, "Remove whichever words are out of date.")
    aligned |= more


def _check_words(spoken: Sequence[Spoken], findings: Findings) -> None:
    for before, this in pairwise(spoken):
        word, file = this.word, this.tier.source.file
        if at_or_after(word.span.start, before.word.span.end):
            continue
        if word == before.word:
            cause = f"the word {word.text!r} is there twice, with the same times"
            findings.error(file, cause, "Remove the copy, or the track of copies.", this.place)
        # The readers of the other formats name the overlaps within a tier themselves.
        elif file.lower().endswith(".anvil") or this.tier is not before.tier:
            cause = f"the word {word.text!r} overlaps the speaker's {before.word.text!r}"
            findings.warn(file, cause, "Move the boundary between the two words.", this.place)
    phrases = [each for each in spoken if each.word.text.count(" ") > 1]
    # A tier of whole utterances would make every frame and every gap wrong.
    if len(phrases) * 3 > len(spoken):
        first = phrases[0]
        cause = f"{len(phrases)} of a speaker's {len(spoken)} words are several words each"
        cause += f", such as {first.word.text[:60]!r}"
        remedy = "If these are utterances, name their tier as `utterances` under [tracks]."
        findings.error(first.tier.source.file, cause, remedy, first.place)
