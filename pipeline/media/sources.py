"""Any recording's sound and true length, by whichever library reads the whole of it.

An Ogg or MP3 file whose sound is not where its own times put it is refused. Decoders pass over a
damaged page or frame without a word, and differ on where a trimmed file begins. Which of them the
aligner used cannot be known.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import av

from pipeline.errors import SiturefError, input_error
from pipeline.loading.discovery import AUDIO_ENDINGS
from pipeline.media.audio_files import file_sound, open_audio
from pipeline.media.h264 import Packets
from pipeline.media.headers import check_header, overfull
from pipeline.media.listening import mixed
from pipeline.media.sound import Block, Sound, unreadable
from pipeline.media.video_files import (
    decoding,
    end_of,
    heard_tracks,
    held_length,
    open_video,
    track_sound,
)

# libsndfile's count for a FLAC without a total.
_UNKNOWN_FRAMES = 2**63 - 1
# Three frames, for the encoder's delay and padding that an MP3's header takes off its length.
_MP3_PADDING = 3 * 1152

# Less than the shortest MP3 frame, and than any margin that is of use.
_SLACK = 0.015
# So many packets reach beyond the first page of an Ogg file.
_FIRST_PAGES = 256
# What all frames of an MP3 begin with alike: the sync word, version, layer and rate.
_KIND_BITS = 0xFFFE0C00
# None of these is set in a frame that was overwritten with zeros.
_BIT_RATE_BITS = 0xF000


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
            yield _checked(file_sound(file, name), path, form, name)
    else:
        with open_video(path, name) as container:
            tracks, is_mp3 = heard_tracks(container, name), container.format.name == "mp3"
        with ExitStack() as stack:

            def track(index: int) -> Sound:
                return track_sound(stack.enter_context(open_video(path, name)), index, name)

            sound = mixed(lambda: list(map(track, tracks))) if tracks else None
            yield _checked(sound, path, "MP3", name) if sound and is_mp3 else sound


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


def _checked(sound: Sound, path: Path, form: str, name: str) -> Sound:
    """`form` is libsndfile's name for the format. Reading the result to its end may raise."""
    if form not in ("OGG", "MP3"):
        return sound
    with open_video(path, name) as container, decoding(name):
        stream = container.streams.audio[0]
        packets = (packet for packet in container.demux(stream) if packet.size)
        stated = (_ogg_length if form == "OGG" else _mp3_length)(stream, packets, name)
    return replace(sound, blocks=_counted(sound, stated, name))


def _counted(sound: Sound, stated: float | None, name: str) -> Iterator[Block]:
    frames = 0
    for block in sound.blocks:
        frames += len(block)
        yield block
    if stated is not None and abs(frames / sound.rate - stated) > _SLACK:
        raise _misplaced(name, f"{frames / sound.rate:.2f} s of sound have times to {stated:.2f} s")


def _ogg_length(stream: av.AudioStream, packets: Packets, name: str) -> float:
    # The first packet of Vorbis holds no sound. Only some decoders drop what else lies before 0.
    last = next(packets, None)
    if last is None:
        return 0.0
    tick, early, held = float(stream.time_base or 0), -end_of(last), 0
    for number, last in enumerate(packets):
        if number < _FIRST_PAGES:  # newer FFmpeg starts at 0 regardless, and steps back later
            early = max(early, (held - (last.pts or 0)) * tick)
            held += last.duration or 0
    if early > _SLACK and stream.codec_context.name == "vorbis":
        raise _misplaced(name, f"its sound begins {early:.2f} s before its times do")
    # Newer FFmpeg does not shorten the last packet to where the file says that it ends.
    stated = ((stream.start_time or 0) + (stream.duration or 0)) * tick
    return min(end_of(last), stated) if stream.duration else end_of(last)


def _mp3_length(stream: av.AudioStream, packets: Packets, name: str) -> float | None:
    """None if it has no header that states it."""
    kinds, broken = set(), None
    for packet in packets:
        if broken is not None:  # after the last frame, it would only be a tag
            raise _misplaced(name, f"a frame near {broken:.1f} s is broken")
        header = int.from_bytes(bytes(packet)[:4])
        kinds.add((header & _KIND_BITS, bool(header & _BIT_RATE_BITS)))
        broken = float((packet.pts or 0) * (packet.time_base or 0)) if len(kinds) > 1 else None
    return float((stream.duration or 0) * (stream.time_base or 0)) if stream.start_time else None


def _misplaced(name: str, found: str) -> SiturefError:
    return input_error(
        name,
        f"this recording is damaged, or was cut or joined without encoding it again: {found}",
        "Use a sound copy; or convert it to WAV, and check the word times against that.",
    )
