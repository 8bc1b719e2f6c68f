"""Loads one dialog from its files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pipeline.corpus.dialog import Dialog, Mention, Recordings, Status, Unit, WordTimes
from pipeline.corpus.messages import Message, in_turn, messages_in
from pipeline.corpus.names import listed
from pipeline.corpus.settings import Settings, TrackSettings
from pipeline.errors import Problem
from pipeline.loading.corrections import corrected_mentions, corrected_units, read_corrections
from pipeline.loading.discovery import ANNOTATION_ENDINGS, DialogFiles, FileKind
from pipeline.loading.findings import Findings
from pipeline.loading.mentions import MentionReader, find_referents, with_directors
from pipeline.loading.placing import MarkedElement, MarkedTier, by_start, make_units, place_all
from pipeline.loading.recordings import check_origins, choose_recordings, time_origin
from pipeline.loading.scenes import SceneReader, only_file
from pipeline.loading.specs import SpecChecker
from pipeline.loading.tiers import (
    DOUBTS,
    Layer,
    SourceFile,
    Speakers,
    annotated_tiers,
    classify,
    is_ignored,
    report_unused,
    speaker_in,
    tiers_named,
    utterance_tiers,
)
from pipeline.loading.timing import Aligner, Timing, in_doubt, marked_doubts, matched, timed_speech
from pipeline.loading.utterances import Utterance, inline_mentions, read_utterances, word_ranges
from pipeline.loading.words import DialogSources, SpeakerWords, gather_speech
from pipeline.span import Span


@dataclass(frozen=True)
class Loaded:
    """`dialog` is None after an error. All paths are relative to the corpus folder.

    `consulted` is every file, beyond the dialog's own, that was read or looked for in vain.
    """

    dialog: Dialog | None
    recordings: Recordings
    problems: tuple[Problem, ...]
    consulted: tuple[str, ...]


@dataclass(frozen=True)
class Draft:
    """As much of a dialog as could be read, so that checks can go on after an error.

    It knows where in its file each mention and word stands.
    """

    files: DialogFiles
    dialog: Dialog
    recordings: Recordings
    findings: Findings
    mentions: Mapping[Mention, MarkedElement] = field(default_factory=dict)
    speech: Mapping[str, SpeakerWords] = field(default_factory=dict)
    utterances: Sequence[Utterance] = ()
    doubts: Mapping[str, Sequence[Span]] = field(default_factory=dict)
    # The speakers whose words a recogniser or an unknown program timed.
    recognised: tuple[str, ...] = ()
    # Recordings that the annotation links to, in whose place the dialog's own are heard.
    overruled: tuple[str, ...] = ()
    # The mentions that the checks found unfit to be targets, and why.
    left_out: dict[Mention, str] = field(default_factory=dict)

    def warn_of(self, mention: Mention, cause: str, remedy: str) -> None:
        written = self.mentions[mention]
        self.findings.warn(written.file, cause, remedy, written.place)

    def finish(self) -> Loaded:
        mentions = (
            replace(each, exclude=each.exclude or reason)
            if (reason := self.left_out.get(each))
            else each
            for each in self.dialog.mentions
        )
        return Loaded(
            None if self.findings.failed else replace(self.dialog, mentions=tuple(mentions)),
            self.recordings,
            tuple(dict.fromkeys(self.findings.problems)),
            tuple(sorted(self.findings.consulted - set(self.files.paths))),
        )


class CorpusReader:
    """Keeps shared tables and specs between calls, so make a new one after they change.

    Aligning takes time. A reader that `is_hasty` does so only to place other tiers on the words.
    """

    def __init__(
        self,
        folder: Path,
        settings: Settings,
        aligner: Aligner | None = None,
        is_hasty: bool = False,
    ) -> None:
        self.folder, self.settings = folder, settings
        self.scenes = SceneReader(folder, settings)
        self._aligner, self._is_hasty = aligner, is_hasty
        self._sources = DialogSources(needs_times=settings.times != "nominal")
        self._specs = SpecChecker()
        self._mentions = MentionReader(settings.values)

    def draft(self, files: DialogFiles) -> Draft:
        """Bad input gives problems, never an exception. Times are on the recording's clock."""
        settings, findings, speakers = self.settings, Findings(self.folder), Speakers(self.settings)
        file = only_file(files, FileKind.ANNOTATION, findings)
        offset = settings.offsets.of(files.name, "annotation")
        source = self._sources.read(file, files.name, offset, findings)
        is_offset = settings.is_typed or settings.offsets.states(files.name, "annotation")
        if source and not is_offset:
            source = replace(source, offset=time_origin(source.annotation))
        marks, given, utterances = (
            self._read_tiers(source, files, speakers, findings) if source else ([], {}, [])
        )
        scene = self.scenes.read(files, speakers, findings)
        speaking = sorted({*given, *(each.speaker for each in utterances)})
        if not source or not speaking:
            return Draft(files, Dialog(files.name, {}, scene=scene), Recordings(), findings)
        named = () if settings.is_typed else source.annotation.video
        recordings, overruled = choose_recordings(files, named, speakers, speaking, findings)
        check_origins(source, recordings, is_offset, findings)
        is_needed = not self._is_hasty or marks
        aligned: Mapping[Utterance, Timing] = {}
        if (wordless := set(speaking) - set(given)) and self._aligner and is_needed:
            aligned = self._aligner(files.name, recordings, utterances, wordless, findings)
        timings = {**aligned, **matched(utterances, given, findings)}
        is_heard = bool(recordings.sound)
        speech, doubts = timed_speech(utterances, timings, settings.is_typed, is_heard, findings)
        speech = dict(sorted((given | speech).items()))
        for speaker, words in given.items():
            doubts[speaker] += marked_doubts(speaker, words, speakers, findings)
        placed = place_all(Mention, marks, speech, speakers, findings)
        if utterances:
            placed = by_start([*placed, *inline_mentions(utterances, speech, settings, findings)])
        ids = {thing.id for thing in scene.objects}
        referents = find_referents(
            [written for _, written in placed], settings.attributes, ids, findings
        )
        mentions = self._mentions.read(placed, referents, findings)
        units = make_units(place_all(Unit, marks, speech, speakers, findings), speech, findings)
        said, unaccepted = {speaker: each.words for speaker, each in speech.items()}, 0
        corrected = only_file(files, FileKind.CORRECTED, findings)
        if corrected and (corrections := read_corrections(corrected, said, settings, findings)):
            mentions = dict(by_start(corrected_mentions(corrections, mentions, findings)))
            units = corrected_units(corrections, units, speech, findings)
            unaccepted = sum(m.status is Status.PROPOSED for m, _ in corrections.mentions)
        if any(doubts.values()):
            mentions = dict(in_doubt(list(mentions.items()), doubts))
        if settings.tracks.who_directs:
            mentions = with_directors(mentions, source, settings, speakers, speaking, findings)
        origins = {speaker: each.spoken[0].tier.source.file for speaker, each in given.items()}
        recognised = {
            s: file for s, file in origins.items() if not file.lower().endswith(ANNOTATION_ENDINGS)
        }
        tiers = (each.spoken[0].tier for each in given.values())
        by_program = [*recognised.values(), *(t.source.file for t in tiers if t.is_aligners)]
        times = WordTimes.NOMINAL if wordless else WordTimes.GIVEN
        dialog = Dialog(
            name=files.name,
            words=said,
            mentions=tuple(mentions),
            units=units,
            scene=scene,
            typed=settings.is_typed,
            recognised_in=next(iter(by_program), ""),
            word_times=WordTimes.ALIGNED if any(each.words for each in aligned.values()) else times,
            unaccepted=unaccepted,
        )
        draft = Draft(
            files=files,
            dialog=dialog,
            recordings=recordings,
            findings=findings,
            mentions=mentions,
            speech=speech,
            utterances=utterances,
            doubts=doubts,
            recognised=tuple(recognised),
            overruled=overruled,
        )
        has_messages = settings.times == "messages" or (settings.is_typed and utterances)
        return _by_message(draft) if has_messages else draft

    def _read_tiers(
        self, source: SourceFile, files: DialogFiles, speakers: Speakers, findings: Findings
    ) -> tuple[list[MarkedTier], dict[str, SpeakerWords], list[Utterance]]:
        settings, transcript = self.settings, Findings(self.folder)
        if source.annotation.is_transcript:
            settings = replace(settings, tracks=TrackSettings(ignore=settings.tracks.ignore))
        for name in source.annotation.unread:
            is_transcript = speaker_in(name, settings.tracks.utterances) is not None
            if classify(name, settings.tracks) or (
                is_transcript and not is_ignored(name, settings.tracks)
            ):
                cause = f"the track {name!r} is needed, but its type is unknown"
                remedy = "Correct the type, or list the track in `ignore` under [tracks]."
                findings.error(source.file, cause, remedy)
        transcribed = utterance_tiers(source, settings.tracks, speakers)
        utterances = read_utterances(transcribed, settings, speakers, transcript)
        names = {tier.track.name for tier in transcribed}
        tiers = annotated_tiers(source, settings.tracks, speakers)
        tiers = [t for t in tiers if t.layer is Layer.UNITS or t.track.name not in names]
        marks = [
            MarkedTier(t, settings.attributes, findings) for t in tiers if t.layer != Layer.WORDS
        ]
        # A tier of attributes may also fit a loose pattern such as "{speaker}".
        attributes = {name for marked in marks for name in marked.used}
        tiers = [tier for tier in tiers if tier.track.name not in attributes]
        marks = [marked for marked in marks if marked.tier.track.name not in attributes]
        annotated = {m.speaker_of(e, speakers) for m in marks for e in m.tier.track.elements} - {""}
        annotated |= {each.speaker for each in utterances}
        speech = gather_speech(files, tiers, annotated, settings, speakers, findings)
        # Beside words, utterances add nothing but their mentions.
        if speech and not any(each.mentions for each in utterances):
            utterances = [each for each in utterances if each.speaker not in speech]
        if utterances or not speech:
            findings.merge(transcript)
            attributes |= names
        if not speech and not utterances and not findings.failed:
            cause = f"no words were found; the tracks are {listed(source.annotation.tracks)}"
            remedy = (
                "Name the track of words or of utterances under [tracks] in corpus.toml, or add "
                "an alignment named after the dialog."
            )
            findings.error(source.file, cause, remedy)
        elif speech or utterances:
            others = (DOUBTS, settings.tracks.who_directs)
            used = {t.name for pattern in others for t, _ in tiers_named(source, pattern)}
            used |= {tier.track.name for tier in tiers} | attributes
            report_unused(source, used, settings, findings)
        self._specs.check(source.file, source.annotation, findings)
        return marks, speech, utterances


def _by_message(draft: Draft) -> Draft:
    utterances, words = draft.utterances, draft.dialog.words
    messages = [Message(u.span.start, u.speaker, own) for u, own in word_ranges(utterances)]
    for speaker in sorted(words.keys() - {each.speaker for each in utterances}):
        messages += messages_in(speaker, words[speaker])
    dialog, moved = in_turn(draft.dialog, messages)
    mentions = {moved[mention]: written for mention, written in draft.mentions.items()}
    speech = {name: each.retimed(dialog.words[name]) for name, each in draft.speech.items()}
    return replace(draft, dialog=dialog, mentions=mentions, speech=speech)
