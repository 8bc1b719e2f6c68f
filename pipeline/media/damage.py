"""Ogg and MP3 files whose sound is not where their own times put it.

Decoders pass over a damaged page or frame without a word, and differ on where a trimmed file
begins. Which of them the aligner used cannot be known, so such a file is refused.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import av

from pipeline.errors import SiturefError, input_error
from pipeline.media.h264 import Packets
from pipeline.media.sound import Block, Sound
from pipeline.media.video_files import decoding, end_of, open_video

# Less than the shortest MP3 frame, and than any margin that is of use.
_SLACK = 0.015
# So many packets reach beyond the first page of an Ogg file.
_FIRST_PAGES = 256
# What all frames of an MP3 begin with alike: the sync word, version, layer and rate.
_KIND_BITS = 0xFFFE0C00
# None of these is set in a frame that was overwritten with zeros.
_BIT_RATE_BITS = 0xF000


def checked(sound: Sound, path: Path, form: str, name: str) -> Sound:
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
