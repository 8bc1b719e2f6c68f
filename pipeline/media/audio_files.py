"""Reading and writing audio files. Only samples are carried over: tags may hold a transcript."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

from pipeline.errors import input_error
from pipeline.media.sound import Block, Sound, as_floats, to_samples, unreadable
from pipeline.span import Span

# What a plain WAV holds. Not every browser plays its larger variant, RF64.
_RIFF_BYTES = 2**32 - 2**16
# Smaller blocks are slower, and larger ones no faster.
_BLOCK_SAMPLES = 2**20


class _Sequential(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Or soundfile would seek after every block, which garbles an MP3's next frames."""
        return False

    def flush(self) -> None:
        """Or closing would wait for the disk, as no other output of ours does."""


@contextmanager
def open_audio(path: Path, name: str) -> Iterator[soundfile.SoundFile]:
    """`name` is what messages call the file."""
    if not path.is_file():
        raise unreadable(name, "there is no such file")
    with _reading(name):
        file = _Sequential(path)
    with file:
        if not file.frames:
            raise unreadable(name, "it holds no sound")
        yield file


def file_sound(file: soundfile.SoundFile, name: str) -> Sound:
    return Sound(file.samplerate, file.channels, _blocks(file, name))


def read_span(file: soundfile.SoundFile, span: Span, name: str) -> Block:
    """As much of `span` as the file has."""
    start, end = (
        min(max(to_samples(time, file.samplerate), 0), file.frames)
        for time in (span.start, span.end)
    )
    if end <= start:
        return np.zeros((0, file.channels), np.float32)
    with _reading(name):
        file.seek(start)
        block: Block = file.read(end - start, _sample_type(file), always_2d=True)
    return block


def write_sound(sound: Sound, path: Path, name: str) -> None:
    """As plain 16-bit WAV, which every browser plays and seeks exactly. `name` is its source."""
    frames, most = 0, _RIFF_BYTES // (2 * sound.channels)
    try:
        with _Sequential(path, "w", sound.rate, sound.channels, "PCM_16", format="WAV") as file:
            for block in sound.blocks:
                if (frames := frames + len(block)) > most:
                    hours = most / sound.rate / 3600
                    cause = f"this recording lasts over {hours:.1f} hours, too long for a WAV file"
                    raise input_error(name, cause, "Split the dialog, or save it as 16 kHz mono.")
                file.write(block if block.dtype.kind == "i" else as_floats(block))
        complete = _ends_at(path, frames)
    except (soundfile.LibsndfileError, AssertionError):  # soundfile asserts on a short write
        complete = False
    if not complete:
        raise OSError(errno.EIO, "The audio could not be written; is the disk full?", str(path))


def _sample_type(file: soundfile.SoundFile) -> str:
    return "int16" if file.subtype == "PCM_16" else "float32"


def _blocks(file: soundfile.SoundFile, name: str) -> Iterator[Block]:
    buffer = np.empty((_BLOCK_SAMPLES // file.channels, file.channels), _sample_type(file))
    with _reading(name):
        while len(block := file.read(len(buffer), out=buffer)):
            yield block


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except soundfile.LibsndfileError as error:
        raise unreadable(name, f"it is damaged or no audio ({error.error_string})") from error


def _ends_at(path: Path, frames: int) -> bool:
    """libsndfile does not report a failure to write what it had held back until closing."""
    with soundfile.SoundFile(path) as file:
        return bool(file.frames == frames and file.seek(frames - 1) >= 0 and len(file.read(1)))
