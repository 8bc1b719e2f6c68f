"""Loads one dialog from its files."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from pipeline.corpus.dialog import Dialog, Mention, Recordings, Unit
from pipeline.corpus.names import listed
from pipeline.corpus.settings import Settings
from pipeline.errors import Problem, Severity
from pipeline.loading.discovery import DialogFiles, FileKind
from pipeline.loading.findings import Findings
from pipeline.loading.markings import MarkedTier, Marking, make_units, place_all
from pipeline.loading.mentions import MentionReader, find_referents
from pipeline.loading.recordings import choose_recordings
from pipeline.loading.scenes import SceneReader, only_file
from pipeline.loading.specs import SpecChecker
from pipeline.loading.tiers import Layer, SourceFile, Speakers, annotated_tiers, report_unused
from pipeline.loading.words import SpeakerWords, gather_speech, read_source

_EXPORT_AGAIN = "If the dialog has changed since this file was exported, correct a new export."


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
    mentions: Mapping[Mention, Marking] = field(default_factory=dict)
    speech: Mapping[str, SpeakerWords] = field(default_factory=dict)

    def warn_of(self, mention: Mention, cause: str, remedy: str) -> None:
        marking = self.mentions[mention]
        self.findings.warn(marking.file, cause, remedy, marking.place)

    def finish(self) -> Loaded:
        return Loaded(
            None if self.findings.failed else self.dialog,
            self.recordings,
            tuple(dict.fromkeys(self.findings.problems)),
            tuple(sorted(self.findings.consulted - set(self.files.paths))),
        )


class CorpusReader:
    """Keeps shared tables and specs between calls, so make a new one after they change."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder, self.settings = folder, settings
        self.scenes = SceneReader(folder, settings)
        self._specs = SpecChecker()
        self._mentions = MentionReader(settings.values)

    def draft(self, files: DialogFiles) -> Draft:
        """Bad input gives problems, never an exception. Times are on the recording's clock."""
        settings, findings, speakers = self.settings, Findings(self.folder), Speakers(self.settings)
        file = only_file(files, FileKind.ANNOTATION, findings)
        source = read_source(file, settings.offsets.of(files.name, "annotation"), findings)
        marks, speech = self._read_tiers(source, files, speakers, findings) if source else ([], {})
        scene = self.scenes.read(files, speakers, findings)
        if not source or not speech:
            return Draft(files, Dialog(files.name, {}, scene=scene), Recordings(), findings)
        markings = place_all(Layer.MENTIONS, marks, speech, speakers, findings)
        ids = {thing.id for thing in scene.objects}
        referents = find_referents(markings, settings.attributes, ids, findings)
        mentions = self._mentions.read(markings, referents, findings)
        cut = place_all(Layer.UNITS, marks, speech, speakers, findings)
        units = make_units(cut, speech, findings)
        file = only_file(files, FileKind.CORRECTED, findings)
        if file and (corrected := read_source(file, 0.0, findings)):
            mentions, units = apply_corrections(corrected, mentions, units, speech, findings)
        typed = settings.times == "nominal"
        words = {speaker: each.words for speaker, each in speech.items()}
        origins = (each.spoken[0].tier.source.file for each in speech.values())
        recognised = next((name for name in origins if name.lower().endswith(".json")), "")
        dialog = Dialog(files.name, words, tuple(mentions), units, scene, typed, recognised)
        named = () if typed else source.annotation.video
        recordings = choose_recordings(files, named, speakers, speech, findings)
        return Draft(files, dialog, recordings, findings, mentions, speech)

    def _read_tiers(
        self, source: SourceFile, files: DialogFiles, speakers: Speakers, findings: Findings
    ) -> tuple[list[MarkedTier], dict[str, SpeakerWords]]:
        settings = self.settings
        tiers = annotated_tiers(source, settings.tracks, speakers)
        marks = [
            MarkedTier.of(t, settings.attributes, findings) for t in tiers if t.layer != Layer.WORDS
        ]
        # A tier of attributes may also fit a loose pattern such as "{speaker}".
        attributes = {name for marked in marks for name in marked.labels.used}
        tiers = [tier for tier in tiers if tier.track.name not in attributes]
        marks = [marked for marked in marks if marked.tier.track.name not in attributes]
        annotated = {m.speaker_of(e, speakers) for m in marks for e in m.tier.track.elements} - {""}
        speech = gather_speech(files, tiers, annotated, settings, speakers, findings)
        if not speech and not findings.failed:
            cause = f"no words were found; the tracks are {listed(source.annotation.tracks)}"
            remedy = (
                "Name the words' track under [tracks] in corpus.toml, or add an alignment "
                "named after the dialog."
            )
            findings.error(source.file, cause, remedy)
        elif speech:
            report_unused(source, {t.track.name for t in tiers} | attributes, settings, findings)
        self._specs.check(source.file, source.annotation, findings)
        return marks, speech


def apply_corrections(
    source: SourceFile,
    mentions: Mapping[Mention, Marking],
    units: tuple[Unit, ...],
    speech: Mapping[str, SpeakerWords],
    findings: Findings,
) -> tuple[dict[Mention, Marking], tuple[Unit, ...]]:
    """The file is in the default scheme, whatever the corpus's own."""
    default = Settings(directors=tuple(speech))
    speakers = Speakers(default)
    tiers = annotated_tiers(source, default.tracks, speakers)
    marks = [
        MarkedTier.of(t, default.attributes, findings) for t in tiers if t.layer != Layer.WORDS
    ]
    if not marks:
        cause = "it has no track <speaker>.units or <speaker>.mentions"
        findings.error(source.file, cause, "Keep the names of the exported tracks.")
    placing = Findings(findings.folder)
    cut = place_all(Layer.UNITS, marks, speech, speakers, placing)
    labelled = place_all(Layer.MENTIONS, marks, speech, speakers, placing)
    # What no longer fits the words is only out of date: the annotation itself is sound.
    findings.problems += (
        replace(problem, remedy=_EXPORT_AGAIN, severity=Severity.WARNING)
        for problem in placing.problems
    )
    present = {(mention.speaker, mention.first, mention.last) for mention in mentions}
    reader, roles = MentionReader(default.values), {}
    for marking in labelled:
        words = (marking.speaker, marking.first, marking.last)
        roles[words] = reader.read_one(marking, (), findings)
        if words not in present:
            cause = "the annotation has no mention of these words, so this role is not used"
            findings.warn(source.file, cause, _EXPORT_AGAIN, marking.place)
    corrected = {}
    for mention, marking in mentions.items():
        new = roles.get((mention.speaker, mention.first, mention.last), mention)
        is_exported = not mention.role and bool(new.role)
        labels = replace(mention, role=new.role, subject=new.subject, is_exported=is_exported)
        corrected[labels] = marking
    if not cut:
        return corrected, units
    original = set(units)
    made = make_units(cut, speech, findings)
    return corrected, tuple(replace(unit, is_exported=unit not in original) for unit in made)
