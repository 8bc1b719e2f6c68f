"""Chooses a dialog's audio, video and picture."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PureWindowsPath
from unicodedata import normalize
from urllib.parse import unquote

from pipeline.corpus.dialog import Recordings
from pipeline.corpus.names import fold, listed
from pipeline.loading.discovery import (
    AUDIO_ENDINGS,
    CONVERTING,
    VIDEO_ENDINGS,
    DialogFiles,
    FileKind,
)
from pipeline.loading.findings import Findings
from pipeline.loading.tiers import Speakers

_UNUSED = "Remove the one not wanted."
_UNMIXED = "If each holds one speaker, name them as in d01.giver.wav, and they are mixed."


def choose_recordings(
    files: DialogFiles,
    named: Sequence[str],
    speakers: Speakers,
    speaking: Collection[str],
    findings: Findings,
) -> Recordings:
    """`named` is the media that the annotation names, which serves where the folder has none."""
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
    video = _preferred([video, *videos] if video else videos, findings)
    sounds = _find_named(named, AUDIO_ENDINGS, files, findings)
    if not mixed and not own and (own := _by_speaker(sounds, speakers, speaking)):
        sounds = []
    if used := mixed or " + ".join(own.values()):
        _preferred([used, *sounds], findings)
    else:
        mixed = _preferred(sounds, findings, _UNMIXED)
    if own and not mixed and (unheard := [each for each in speaking if each not in own]):
        cause = f"other speakers have a recording of their own, but not {listed(unheard)}"
        findings.warn(annotation, cause, "Add it, or judges may not hear that speaker.")
    picture = _preferred([part.path for part in files.of(FileKind.PICTURE)], findings)
    return Recordings(mixed, {} if mixed else own, video, picture)


def _preferred(paths: Sequence[str], findings: Findings, remedy: str = _UNUSED) -> str:
    for other in paths[1:]:
        findings.warn(other, f"it is not used, as {paths[0]} is", remedy)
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
        if fold(_name(source)) not in own
    }
    # Where the dialog has as many files of its own, they are the named ones, renamed.
    for source, found in places.items() if len(sources) > len(own) else ():
        if not found:
            cause = f"the recording {_name(source)!r} that it names was not found"
            remedy = "Put it in the corpus folder if judges should have it."
            findings.warn(files.of(FileKind.ANNOTATION)[0].path, cause, remedy)
    return [path for path in dict.fromkeys(places.values()) if path and fold(path) not in own]


def _name(source: str) -> str:
    return PureWindowsPath(unquote(source)).name


def _places(source: str, folder: Path) -> Iterator[Path]:
    """A full path is from the annotator's computer, so only its last part is of use."""
    for text in dict.fromkeys((source, unquote(source))):  # It may be a path or a URL.
        path = PureWindowsPath(text.removeprefix("file:"))
        for spelling in (path.name,) if path.anchor else (path.as_posix(), path.name):
            yield folder / normalize("NFC", spelling)
            yield folder / normalize("NFD", spelling)
