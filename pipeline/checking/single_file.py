"""Checks one file, with the settings of the folder that it lies in."""

from pathlib import Path

from pipeline.checking.corpus import CheckResult, corpus_reader, take_inventory
from pipeline.checking.dialogs import load_checked
from pipeline.configuration import unreadable
from pipeline.corpus.settings import Settings
from pipeline.formats.annotations import read_annotation
from pipeline.formats.anvil_spec import read_spec
from pipeline.formats.tables import TABLE_ENDINGS, stream_table
from pipeline.formats.text import read_bytes
from pipeline.formats.transcripts import is_transcript
from pipeline.loading.discovery import (
    AUDIO_ENDINGS,
    TABLES,
    VIDEO_ENDINGS,
    DialogFiles,
    FileKind,
    Part,
    discover,
    is_dialog_name,
)
from pipeline.loading.findings import Findings
from pipeline.loading.scenes import SceneReader
from pipeline.loading.settings_file import load_settings, read_settings
from pipeline.loading.specs import SpecChecker
from pipeline.loading.tiers import Layer, Speakers, classify, speaker_in
from pipeline.media.levels import measure

_TELLING_COLUMNS = {"heading": FileKind.POSES, "category": FileKind.OBJECTS, "x1": FileKind.WALLS}


def check_file(path: Path) -> CheckResult:
    findings, found = Findings(path.parent), ""
    suffix = path.suffix.lower()
    if suffix == ".cfg":
        return CheckResult("", tuple(unreadable([path])))
    settings = Settings() if suffix == ".toml" else load_settings(path.parent)
    with findings.reading(path.name):
        if suffix == ".toml":
            read_settings(path)
            found = "Read the settings. Check the folder to see whether they fit its dialogs."
        elif suffix in (*AUDIO_ENDINGS, *VIDEO_ENDINGS):
            found = f"Read a recording of {measure(path)[0]:.2f} s."
        elif suffix == ".xml" and b"<annotation-spec" in read_bytes(path).replace(b"\0", b""):
            found = f"Read a spec of {len(read_spec(path).tracks)} track(s)."
        elif suffix in TABLE_ENDINGS and (kind := _table_kind(path)):
            found = _check_table(path, kind, settings, findings)
        elif (
            suffix in TABLE_ENDINGS
            and is_transcript(path)
            and (dialogs := _dialogs_in(path, settings))
        ):
            reader = corpus_reader(path.parent, settings, is_hasty=True)
            whole = take_inventory(reader, (load_checked(reader, files) for files in dialogs))
            findings.problems += whole.problems
            found = whole.summary(len(dialogs))
        else:
            found = _check_annotation(path, settings, findings)
    return CheckResult(found, tuple(dict.fromkeys(findings.problems)))


def _table_kind(path: Path) -> FileKind | None:
    """None for a table of words."""
    name = path.stem.rpartition(".")[2].lower()
    if name in TABLES:
        return None if name == "words" else TABLES[name]
    if is_transcript(path):
        return None
    columns = stream_table(path, case_twins=True)[0].columns
    if "start" in columns:
        return None
    return next((kind for column, kind in _TELLING_COLUMNS.items() if column in columns), None)


def _check_table(path: Path, kind: FileKind, settings: Settings, findings: Findings) -> str:
    scenes = SceneReader(path.parent, settings)

    def rows_for(dialog: str) -> set[str]:
        scene = scenes.read(
            DialogFiles(dialog, (Part(kind, path.name),)), Speakers(settings), findings
        )
        return {repr(row) for row in (*scene.poses, *scene.objects, *scene.walls)}

    rows = rows_for("")
    for dialog in scenes.dialogs_named().get(path.name, ()):
        rows |= rows_for(dialog)
    return f"Read {len(rows):,} distinct row(s) of {kind}."


def _check_annotation(path: Path, settings: Settings, findings: Findings) -> str:
    annotation = read_annotation(path)
    layers = {found[0] for name in annotation.tracks if (found := classify(name, settings.tracks))}
    # Only a file with mentions or utterances is held to be a dialog.
    transcribed = {speaker_in(name, settings.tracks.utterances) for name in annotation.tracks}
    is_dialog = Layer.MENTIONS in layers or transcribed - {None} or annotation.is_transcript
    is_dialog = is_dialog and path.suffix.lower() not in TABLE_ENDINGS
    if is_dialog and (dialogs := _dialogs_in(path, settings)):
        reader = corpus_reader(path.parent, settings, is_hasty=True)
        findings.problems += load_checked(reader, dialogs[0]).problems
    else:
        findings.adopt(path.name, annotation.problems)
        SpecChecker().check(path.name, annotation, findings)
    lines = [
        f"  {name!r}: {len(track.elements):,} element(s), {track.type}"
        for name, track in annotation.tracks.items()
    ]
    return "\n".join([f"Read {len(lines)} track(s):", *lines])


def _dialogs_in(path: Path, settings: Settings) -> list[DialogFiles]:
    if not is_dialog_name(path.name):
        return []
    own = Part(FileKind.ANNOTATION, path.name)
    return [each for each in discover(path.parent, settings).dialogs.values() if own in each.parts]
