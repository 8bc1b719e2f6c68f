"""Silencing 60 phrases in 15 minutes of 44.1 kHz stereo, against a copy and a pydub splice."""

import shutil
import tracemalloc
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
from pydub import AudioSegment

from benchmarks.figures import Figure, best_time
from pipeline.corpus.dialog import Recordings
from pipeline.media.cuts import Cuts, Gap
from pipeline.media.recordings import write_audio
from pipeline.seeding import stable_hash
from pipeline.span import Span

RATE = 44_100
SECONDS = 15 * 60


def write_recording(path: Path, seconds: int = SECONDS) -> None:
    """16-bit stereo noise, which differs by name so that no two dialogs share a recording."""
    second = np.random.default_rng(stable_hash(path.name)).integers(
        -8000, 8000, (RATE, 2), np.int16
    )
    with soundfile.SoundFile(path, "w", RATE, 2, "PCM_16") as file:
        for _ in range(seconds):
            file.write(second)


def spread_gaps(seconds: int = SECONDS, count: int = 60) -> list[Span]:
    starts = ((index + 0.25) * seconds / count for index in range(count))
    return [Span(start, start + 0.8) for start in starts]


def pydub_splice(source: Path, gaps: Sequence[Span], dest: Path) -> None:
    """The usual way: load the recording, and rebuild it around each gap."""
    with source.open("rb") as file:
        sound = AudioSegment.from_wav(file)
    for gap in gaps:
        start, end = round(gap.start * 1000), round(gap.end * 1000)
        sound = sound[:start] + AudioSegment.silent(end - start, sound.frame_rate) + sound[end:]
    with dest.open("wb") as file:
        sound.export(file, format="wav")


def cuts_at(gaps: Sequence[Span], length: float) -> Cuts:
    return Cuts.of((Gap(span, span.start) for span in gaps), Cuts.margin, length)


def run(work: Path) -> list[Figure]:
    source, out = work / "long.wav", work / "silenced"
    write_recording(source)
    write_recording(work / "short.wav", SECONDS // 10)

    def silence(name: str = "long.wav", seconds: int = SECONDS, length: float = 0.0) -> None:
        shutil.rmtree(out, ignore_errors=True)
        write_audio(work, Recordings(audio=name), cuts_at(spread_gaps(seconds), length), "d", out)

    def copy() -> None:
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        shutil.copyfile(source, out / "d.wav")

    def megabytes(name: str, seconds: int, length: float = 0.0) -> float:
        """The lesser of two, since Python's own tables may happen to grow during one."""
        peaks = []
        for _ in range(2):
            tracemalloc.start()
            silence(name, seconds, length)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        return min(peaks) / 1e6

    silencing, copying = best_time(silence, 5), best_time(copy, 5)
    splicing = best_time(lambda: pydub_splice(source, spread_gaps(), out / "d.wav"), 1)
    long, short = megabytes("long.wav", SECONDS), megabytes("short.wav", SECONDS // 10)
    strict = best_time(lambda: silence(length=1.0), 5)
    strict_long, strict_short = (
        megabytes("long.wav", SECONDS, 1),
        megabytes("short.wav", SECONDS // 10, 1),
    )
    label = "silencing 15 minutes of 44.1 kHz stereo"
    return [
        Figure(label, silencing, "a file copy", copying, at_most=1.5),
        Figure(label, silencing, "the usual pydub splice", splicing),
        Figure(f"memory allocated in {label}", long, "a tenth as long", short, 1.1, "MB"),
        Figure(f"{label}, strictly", strict, "the paper's protocol", silencing, at_most=1.5),
        Figure("memory allocated in that", strict_long, "a tenth as long", strict_short, 1.1, "MB"),
    ]
