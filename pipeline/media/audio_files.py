"""Reading and writing audio files. Only samples are carried over: tags may hold a transcript."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

from pipeline.media.headers import riff_chunks
from pipeline.media.sound import FLAC_CHANNELS, Block, Sound, to_samples, unreadable
from pipeline.span import Span

_WAV_FORMATS = ("WAV", "WAVEX", "RF64")
# Other encodings are lossy, and some (A-law, ADPCM) cannot store a run of exact zeros.
_WAV_SUBTYPES = ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")
_FLAC_SUBTYPES = ("PCM_S8", "PCM_16", "PCM_24")
_EXACT_TYPES = {"PCM_16": "int16", "PCM_24": "int32", "PCM_32": "int32", "DOUBLE": "float64"}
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
    if file.format in _WAV_FORMATS or file.channels > FLAC_CHANNELS:
        subtype = file.subtype if file.subtype in _WAV_SUBTYPES else "PCM_16"
        # Few players know RF64, so it is kept for what a plain WAV cannot hold.
        plain = "WAVEX" if file.format == "WAVEX" else "WAV"
        width = {"PCM_U8": 1, "PCM_16": 2, "PCM_24": 3, "DOUBLE": 8}.get(subtype, 4)
        form = plain if file.frames * file.channels * width < _RIFF_BYTES else "RF64"
    else:
        wider = "PCM_24" if file.subtype in ("PCM_32", "FLOAT", "DOUBLE") else "PCM_16"
        form, subtype = "FLAC", file.subtype if file.subtype in _FLAC_SUBTYPES else wider
    return Sound(file.samplerate, file.channels, form, subtype, _blocks(file, name))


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


def write_sound(sound: Sound, path: Path) -> None:
    frames = 0
    try:
        with _Sequential(
            path, "w", sound.rate, sound.channels, sound.subtype, format=sound.format
        ) as file:
            for block in sound.blocks:
                file.write(block)
                frames += len(block)
        complete = _ends_at(path, frames)
    except (soundfile.LibsndfileError, AssertionError):  # soundfile asserts on a short write
        complete = False
    if not complete:
        raise OSError(errno.EIO, "The audio could not be written; is the disk full?", str(path))
    _clear_timestamp(path)


def _sample_type(file: soundfile.SoundFile) -> str:
    return _EXACT_TYPES.get(file.subtype, "float32")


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


def _clear_timestamp(path: Path) -> None:
    """libsndfile puts the time of day into a float WAV's PEAK chunk, after its version."""
    for kind, offset, _ in riff_chunks(path):
        if kind == "PEAK":
            with path.open("r+b") as file:
                file.seek(offset + 4)
                file.write(bytes(4))
