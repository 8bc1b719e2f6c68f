"""Chooses a dialog's audio, video and picture."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PureWindowsPath
from unicodedata import normalize
from urllib.parse import unquote

from pipeline.corpus.dialog import Recordings
from pipeline.corpus.names import fold, listed
from pipeline.formats.model import Annotation
from pipeline.loading.discovery import (
    AUDIO_ENDINGS,
    CONVERTING,
    VIDEO_ENDINGS,
    DialogFiles,
    FileKind,
)
from pipeline.loading.findings import Findings
from pipeline.loading.tiers import SNAP, SourceFile, Speakers

_UNMIXED = (
    "Name one that holds everyone as in d01.wav. If each holds one speaker, name them as in "
    "d01.giver.wav, and they are mixed."
)


def choose_recordings(
    files: DialogFiles,
    named: Sequence[str],
    speakers: Speakers,
    speaking: Collection[str],
    findings: Findings,
) -> tuple[Recordings, tuple[str, ...]]:
    """`named` is the media that the annotation names, which serves where the folder has none.

    Also gives the named files in whose place judges would hear the folder's own.
    """
    audio = defaultdict(list)
    for part in files.of(FileKind.AUDIO):
        speaker = part.speaker and speakers.named(part.speaker)
        if speaker and speaker not in speaking:
            cause = f"it is not used: the speakers are {listed(speaking)}, not {speaker!r}"
            findings.warn(part.path, cause, "Rename it, or map the name under [speakers].")
        else:
            audio[speaker].append(part.path)
    own = {speaker: _preferred(audio[speaker], findings) for speaker in sorted(audio)}
    mixed = own.pop("", "")
    video = _preferred([part.path for part in files.of(FileKind.VIDEO)], findings)
    annotation = files.of(FileKind.ANNOTATION)[0].path
    for source in named:
        if source and not source.lower().endswith((*AUDIO_ENDINGS, *VIDEO_ENDINGS)):
            cause = f"it names {_name(source)!r}, and recordings of this kind are not read"
            findings.warn(annotation, cause, CONVERTING)
    videos = _find_named(named, VIDEO_ENDINGS, files, findings)
    overruled = videos if video else []
    video = _preferred([video, *videos] if video else videos, findings)
    sounds = _find_named(named, AUDIO_ENDINGS, files, findings)
    if not mixed and not own and (own := _by_speaker(sounds, speakers, speaking)):
        sounds = []
    if used := mixed or " + ".join(own.values()):
        _preferred([used, *sounds], findings)
        overruled = sounds
    elif sounds:
        mixed, overruled = sounds[0], []
        if others := [each for each in sounds if Path(each).stem != Path(mixed).stem]:
            cause = f"it links to {mixed} and to {listed(others)}, and only one can be played"
            findings.error(annotation, cause, _UNMIXED)
    if own and not mixed and (unheard := [each for each in speaking if each not in own]):
        cause = f"other speakers have a recording of their own, but not {listed(unheard)}"
        remedy = "Add it. A recording that holds everyone is named like d01.wav."
        findings.error(annotation, cause, remedy)
    picture = _preferred([part.path for part in files.of(FileKind.PICTURE)], findings)
    return Recordings(mixed, {} if mixed else own, video, picture), tuple(overruled)


def time_origin(annotation: Annotation, file: str = "") -> float:
    """The seconds into `file`, or else into the linked sound, at which the times begin."""
    is_video = file.lower().endswith(VIDEO_ENDINGS)

    def likeness(source: str) -> tuple[bool, bool]:
        is_named = fold(Path(file).name) in _folded_names(source)
        return is_named, source.lower().endswith(VIDEO_ENDINGS) == is_video

    return annotation.origins.get(max(annotation.video, key=likeness, default=""), 0.0)


def check_origins(
    source: SourceFile, recordings: Recordings, is_offset: bool, findings: Findings
) -> None:
    """All that is played must be on one clock. An offset in the settings names that clock."""
    origins = {file: time_origin(source.annotation, file) for file in recordings.playable}
    starts = ", ".join(f"{origin} s into {file}" for file, origin in origins.items())
    if origins and max(origins.values()) - min(origins.values()) > SNAP:
        remedy = "Cut the recordings so that they begin together and link them anew, or remove one."
        findings.error(source.file, f"its times count from {starts}", remedy)
    elif not is_offset and any(abs(each - source.offset) > SNAP for each in origins.values()):
        cause = f"its times count from {starts}, but from {source.offset} s into its linked sound"
        remedy = f"Set annotation = {max(origins.values())} for this dialog under [offsets]."
        findings.error(source.file, cause, remedy)


def _preferred(paths: Sequence[str], findings: Findings) -> str:
    for other in paths[1:]:
        findings.warn(other, f"it is not used, as {paths[0]} is", "Remove the one not wanted.")
    return paths[0] if paths else ""


def _by_speaker(
    paths: Sequence[str], speakers: Speakers, speaking: Collection[str]
) -> dict[str, str]:
    """Empty unless there are several, and each has another speaker's name as a word of its own."""
    own = {}
    for path in paths:
        words = re.findall(r"[^\W_]+", Path(path).stem)
        names = {fold(speakers.named(word) if speakers.maps(word) else word) for word in words}
        if len(whose := [speaker for speaker in speaking if fold(speaker) in names]) == 1:
            own[whose[0]] = path
    return dict(sorted(own.items())) if len(own) == len(paths) > 1 else {}


def _find_named(
    named: Sequence[str], endings: tuple[str, ...], files: DialogFiles, findings: Findings
) -> list[str]:
    """Those that are not among the dialog's own files."""
    sources = [source for source in dict.fromkeys(named) if source.lower().endswith(endings)]
    own = [fold(path) for path in files.paths if path.lower().endswith(endings)]
    places = {
        source: findings.look_for(_places(source, findings.folder))
        for source in sources
        if _folded_names(source).isdisjoint(own)
    }
    # Where the dialog has as many files of its own, they are the named ones, renamed.
    for source, found in places.items() if len(sources) > len(own) else ():
        if not found:
            cause = f"the recording {_name(source)!r} that it names was not found"
            remedy = "Put it in the corpus folder if judges should have it."
            findings.warn(files.of(FileKind.ANNOTATION)[0].path, cause, remedy)
    return [path for path in dict.fromkeys(places.values()) if path and fold(path) not in own]


def _name(source: str) -> str:
    return PureWindowsPath(source).name


def _spellings(source: str) -> list[str]:
    """ELAN and Anvil write a path as it is, and other programs as a percent-encoded URL."""
    return list(dict.fromkeys((source, unquote(source))))


def _folded_names(source: str) -> set[str]:
    return {fold(_name(text)) for text in _spellings(source)}


def _places(source: str, folder: Path) -> Iterator[Path]:
    """A full path is from the annotator's computer, so only its last part is of use."""
    for text in _spellings(source):
        path = PureWindowsPath(text.removeprefix("file:"))
        for spelling in (path.name,) if path.anchor else (path.as_posix(), path.name):
            yield folder / normalize("NFC", spelling)
            yield folder / normalize("NFD", spelling)
