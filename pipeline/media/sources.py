"""Any recording's sound and true length, by whichever library reads the whole of it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from pipeline.errors import SiturefError
from pipeline.loading.discovery import AUDIO_ENDINGS
from pipeline.media.audio_files import file_sound, open_audio
from pipeline.media.damage import checked
from pipeline.media.headers import check_header, overfull
from pipeline.media.listening import mixed
from pipeline.media.sound import Sound, unreadable
from pipeline.media.video_files import heard_tracks, held_length, open_video, track_sound

# libsndfile's count for a FLAC without a total.
_UNKNOWN_FRAMES = 2**63 - 1
# Three frames, for the encoder's delay and padding that an MP3's header takes off its length.
_MP3_PADDING = 3 * 1152


@dataclass(frozen=True)
class Survey:
    """`form` is libsndfile's name for the format, or "" if FFmpeg must decode the sound."""

    seconds: float
    has_sound: bool
    form: str = ""


def survey(path: Path, name: str) -> Survey:
    """Decodes nothing. Raises if the file cannot be read whole; `name` is what messages call it."""
    if not path.is_file():
        raise unreadable(name, "there is no such file")
    check_header(path, name)
    is_audio = path.suffix.lower() in AUDIO_ENDINGS
    if is_audio and (found := _survey_audio(path, name)):
        return found
    with open_video(path, name) as container:
        found = Survey(held_length(container, name), bool(container.streams.audio))
    if is_audio and not (found.has_sound and found.seconds):
        raise unreadable(name, "by its header, it holds no sound")
    return found


@contextmanager
def open_sound(path: Path, name: str) -> Iterator[Sound | None]:
    """None for a mute video; a mix of several tracks. Reading the sound to its end may raise."""
    if form := survey(path, name).form:
        with open_audio(path, name) as file:
            yield checked(file_sound(file, name), path, form, name)
    else:
        with open_video(path, name) as container:
            tracks, is_mp3 = heard_tracks(container, name), container.format.name == "mp3"
        with ExitStack() as stack:

            def track(index: int) -> Sound:
                return track_sound(stack.enter_context(open_video(path, name)), index, name)

            sound = mixed(lambda: list(map(track, tracks))) if tracks else None
            yield checked(sound, path, "MP3", name) if sound and is_mp3 else sound


def _survey_audio(path: Path, name: str) -> Survey | None:
    """None unless libsndfile, which stops where it takes the sound to end, would read it all."""
    try:
        with open_audio(path, name) as file:
            form, frames, rate = file.format, file.frames, file.samplerate
    except SiturefError:
        return None
    if frames == _UNKNOWN_FRAMES:
        return None
    if form not in ("FLAC", "MP3"):
        return Survey(frames / rate, True, form)
    with open_video(path, name) as container:
        # Only an MP3 with a length header starts late. Of any other, the length is a guess.
        is_stated = form == "FLAC" or bool(container.streams.audio[0].start_time)
        held = held_length(container, name)
    surplus = round(held * rate) - frames
    if not is_stated:
        return Survey(held, True, "" if surplus > 0 else form)
    if surplus > (_MP3_PADDING if form == "MP3" else 0):
        raise overfull(name, f"it states {frames / rate:.2f} s of {held:.2f} s")
    return Survey(min(frames / rate, held), True, form)
