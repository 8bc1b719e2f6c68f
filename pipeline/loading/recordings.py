"""Chooses a dialog's audio, video and picture."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from pipeline.corpus.dialog import Recordings
from pipeline.corpus.names import listed
from pipeline.loading.discovery import AUDIO_ENDINGS, VIDEO_ENDINGS, DialogFiles, FileKind
from pipeline.loading.findings import Findings
from pipeline.loading.tiers import Speakers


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
    video = video or _find_named(named, VIDEO_ENDINGS, annotation, findings)
    if not mixed and not own:
        mixed = _find_named(named, AUDIO_ENDINGS, annotation, findings)
    if own and not mixed and (unheard := [each for each in speaking if each not in own]):
        cause = f"other speakers have a recording of their own, but not {listed(unheard)}"
        findings.warn(annotation, cause, "Add it, or judges may not hear that speaker.")
    picture = _preferred([part.path for part in files.of(FileKind.PICTURE)], findings)
    return Recordings(mixed, {} if mixed else own, video, picture)


def _preferred(paths: Sequence[str], findings: Findings) -> str:
    for other in paths[1:]:
        findings.warn(other, f"it is not used, as {paths[0]} is", "Remove the one not wanted.")
    return paths[0] if paths else ""


def _find_named(
    named: Sequence[str], endings: tuple[str, ...], file: str, findings: Findings
) -> str:
    sources = [source for source in named if source.lower().endswith(endings)]
    found = findings.look_for(_places(sources, findings.folder))
    if sources and not found:
        cause = f"the recording {PureWindowsPath(sources[0]).name!r} that it names was not found"
        findings.warn(file, cause, "Put it in the corpus folder if judges should have it.")
    return found


def _places(sources: Sequence[str], folder: Path) -> Iterator[Path]:
    """A full path is from the annotator's computer, so only its last part is of use."""
    for source in sources:
        path = PureWindowsPath(source.removeprefix("file:"))
        for spelling in (path.name,) if path.anchor else (path.as_posix(), path.name):
            yield folder / normalize("NFC", spelling)
            yield folder / normalize("NFD", spelling)
