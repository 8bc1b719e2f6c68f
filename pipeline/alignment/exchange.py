"""Word times for other programs: TextGrids for Praat, and a folder for another aligner."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pipeline.alignment.decoder import RATE
from pipeline.build.files import safe_name
from pipeline.corpus.settings import Settings
from pipeline.formats.conversion import write_annotation
from pipeline.formats.model import TOKEN, Annotation, Track
from pipeline.loading.discovery import FileKind
from pipeline.loading.reader import Draft
from pipeline.loading.tiers import DOUBTS, Layer, classify, person_of, speaker_in
from pipeline.loading.timing import Aligner, timed_speech
from pipeline.loading.utterances import Utterance
from pipeline.loading.words import SpeakerWords, read_source
from pipeline.media.audio_files import write_sound
from pipeline.media.recordings import source_sound
from pipeline.media.sound import resampled, unreadable
from pipeline.span import Span

# Seconds. A recogniser's words are cut into utterances at such a pause, or at such a length.
_PAUSE, _LONG = 0.5, 20.0


def realigned(draft: Draft, aligner: Aligner) -> Draft:
    """With new times for the words that a recogniser timed."""
    if not (wanted := draft.recognised):
        return draft
    utterances, findings = _utterances(draft), draft.findings
    timings = aligner(draft.files.name, draft.recordings, utterances, wanted, findings)
    own = [each for each in utterances if each.speaker in wanted]
    speech, doubts = timed_speech(own, timings, False, True, findings)
    return replace(draft, speech={**draft.speech, **speech}, doubts={**draft.doubts, **doubts})


def write_word_times(draft: Draft, settings: Settings, file: Path) -> None:
    """If the annotation is a TextGrid, this file will replace it, and so has its tiers too."""
    annotation = draft.files.of(FileKind.ANNOTATION)[0].path
    replaces = annotation.lower().endswith(".textgrid")
    offset = settings.offsets.of(draft.files.name, "annotation" if replaces else "alignment")
    source = read_source(annotation, 0.0, draft.findings) if replaces else None
    tracks = [
        track
        for name, track in (source.annotation.tracks.items() if source else ())
        if speaker_in(name, DOUBTS) is None
        if (classify(name, settings.tracks) or [None])[0] is not Layer.WORDS
    ]
    for speaker, speech in draft.speech.items():
        is_transcribed = any(each.speaker == speaker for each in draft.utterances)
        if not (replaces or is_transcribed) and speech.spoken[0].tier.source.file == annotation:
            continue  # The annotation has this speaker's words.
        words = [(word.span, word.text) for word in speech.words]
        doubts = [(span, "check") for span in _merged(draft.doubts.get(speaker, ()))]
        tracks.append(_tier(f"{speaker} - words", words, offset))
        tracks.append(_tier(f"{speaker} - doubts", doubts, offset))
    write_annotation(Annotation.of(tracks), file)


def name_for_aligner(draft: Draft) -> str:
    """The aligner's output has the same name, and by that a corpus knows it as an alignment."""
    speakers = sorted({each.speaker for each in _utterances(draft)})
    # Its tiers do not name a lone speaker, so the file does.
    lone = speakers[0] if len(speakers) == 1 else ""
    owner = f".{lone}" if safe_name(lone) == lone and "." not in lone else ""
    return f"{draft.files.name}{owner}.words.TextGrid"


def write_for_aligner(draft: Draft, corpus: Path, file: Path) -> None:
    """As the Montreal Forced Aligner takes it: a tier for each speaker, and the sound beside it."""
    with source_sound(corpus, draft.recordings) as (sound, name):
        if sound is None:
            raise unreadable(name, "it holds no sound")
        write_sound(resampled(sound, RATE, 1), file.with_suffix(".wav"), name)
    utterances, tracks = _utterances(draft), []
    for speaker in draft.speech:
        own = [(u.span, " ".join(u.words)) for u in utterances if u.speaker == speaker]
        tracks.append(_tier(person_of(speaker, draft.files.name), own, 0.0))
    write_annotation(Annotation.of(tracks), file)


def _utterances(draft: Draft) -> list[Utterance]:
    uncut = sorted(set(draft.recognised) - {each.speaker for each in draft.utterances})
    cut = (each for speaker in uncut for each in _cut(speaker, draft.speech[speaker]))
    return sorted([*draft.utterances, *cut], key=lambda each: each.span.start)


def _cut(speaker: str, speech: SpeakerWords) -> Iterator[Utterance]:
    first, words = 0, speech.words
    for stop in range(1, len(words) + 1):
        span = speech.extent(first, stop - 1)
        if stop == len(words) or span.gap_to(words[stop].span).lasts(_PAUSE) or span.lasts(_LONG):
            _, tier, element = speech.spoken[first]
            texts = tuple(word.text for word in words[first:stop])
            yield Utterance(speaker, span, texts, (), tier, element)
            first = stop


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans):
        touches = merged and not merged[-1].gap_to(span).lasts(0.01)
        merged.append(merged.pop().joined(span) if touches else span)
    return merged


def _tier(name: str, labels: Sequence[tuple[Span, str]], offset: float) -> Track:
    """A tier has no overlaps, so a label ends where the next begins."""
    rows = []
    for at, (span, text) in enumerate(labels):
        end = min(span.end, labels[at + 1][0].start) if at + 1 < len(labels) else span.end
        rows.append((span.start - offset, end - offset, {TOKEN: text}))
    return Track.primary(name, rows)
