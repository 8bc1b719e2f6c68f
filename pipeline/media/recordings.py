"""A dialog's recordings as judges get them, with the test phrases silenced."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pipeline.corpus.dialog import Recordings
from pipeline.media.audio_files import write_sound
from pipeline.media.cuts import Cuts
from pipeline.media.listening import mixed
from pipeline.media.mp4 import write_grey_mp4, write_mp4
from pipeline.media.silence import silenced
from pipeline.media.sound import Sound, for_browsers, unreadable
from pipeline.media.sources import open_sound, survey
from pipeline.media.video_files import open_video, picture_stream

# Seconds of picture after the end, since Anvil's tracks move words that overlap.
_SPARE = 2


def write_audio(
    corpus: Path, recordings: Recordings, cuts: Cuts, name: str, dest: Path
) -> Path | None:
    """Write `<name>.wav`, unless the dialog has only a mute video."""
    with source_sound(corpus, recordings) as (sound, source):
        if sound is None:
            return None
        with _whole_or_absent(dest / f"{name}.wav") as audio:
            # Silenced last, since resampling would ring into the gaps.
            write_sound(silenced(for_browsers(sound), cuts, source), audio, source)
    return audio


def write_video(
    corpus: Path, video: str, audio: Path | None, cuts: Cuts, name: str, dest: Path
) -> Path | None:
    """Write `<name>.mp4` with the sound that `write_audio` made, if `video` has a picture."""
    if not has_picture(corpus, video):
        return None
    with _whole_or_absent(dest / f"{name}.mp4") as written, ExitStack() as stack:
        track = _audio(stack, audio.parent, audio.name) if audio else None
        write_mp4(corpus / video, video, track, cuts, written)
    return written


def write_still(audio: Path | None, dest: Path, seconds: float = 0.0) -> None:
    """A grey video for Anvil, which outlasts `seconds` and the sound that `write_audio` made."""
    with _whole_or_absent(dest), ExitStack() as stack:
        track = _audio(stack, audio.parent, audio.name) if audio else None
        heard = survey(audio, audio.name).seconds if audio else 0.0
        write_grey_mp4(max(seconds, heard) + _SPARE, track, dest)


@contextmanager
def _whole_or_absent(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield path
    except BaseException:
        path.unlink(missing_ok=True)
        raise


@contextmanager
def source_sound(corpus: Path, recordings: Recordings) -> Iterator[tuple[Sound | None, str]]:
    """With its name."""
    names = [name for name in recordings.sound if name != recordings.video]
    with ExitStack() as stack:
        if names:
            yield mixed(lambda: [_audio(stack, corpus, name) for name in names]), " + ".join(names)
        elif video := recordings.video:
            yield stack.enter_context(open_sound(corpus / video, video)), video
        else:
            yield None, ""


def _audio(stack: ExitStack, folder: Path, name: str) -> Sound:
    if sound := stack.enter_context(open_sound(folder / name, name)):
        return sound
    raise unreadable(name, "it holds no sound")


def has_picture(corpus: Path, video: str) -> bool:
    if not video:
        return False
    has_sound = survey(corpus / video, video).has_sound
    with open_video(corpus / video, video) as container:
        found = picture_stream(container) is not None
        if not found and not has_sound:
            raise unreadable(video, "it holds neither picture nor sound")
        return found
