"""Silencing a simulated panning picture: the paper's protocol copies it, the strict one cannot."""

import sys
from pathlib import Path

import av
import numpy as np

from benchmarks.commands import Cost, python
from benchmarks.figures import Figure, best_time
from benchmarks.silencing import cuts_at, spread_gaps, write_recording
from pipeline.corpus.dialog import Recordings
from pipeline.media.levels import describe_container, peak_levels, picture_changes
from pipeline.media.recordings import write_audio, write_video

RATE, MINUTE = 25, 60


def _write(folder: Path, seconds: int, width: int, height: int) -> Path:
    folder.mkdir()
    squares = np.random.default_rng(0).integers(0, 255, (45, 200, 3), np.uint8)
    scenery = squares.repeat(16, 0).repeat(16, 1)[:height]
    with av.open(str(folder / "v.mp4"), "w") as file:
        stream = file.add_stream(
            "libx264", RATE, {"preset": "veryfast"}, width=width, height=height
        )
        assert isinstance(stream, av.VideoStream)
        for number in range(seconds * RATE):
            at = number % (MINUTE * RATE)
            file.mux(
                stream.encode(av.VideoFrame.from_ndarray(scenery[:, at : at + width], "rgb24"))
            )
        file.mux(stream.encode())
    write_recording(folder / "v.wav", seconds)
    return folder


def _export(folder: Path, seconds: int, length: float) -> None:
    """With all that the audit reads back."""
    cuts, out = cuts_at(spread_gaps(seconds, 4 * seconds // MINUTE), length), folder / "out"
    audio = write_audio(folder, Recordings(audio="v.wav"), cuts, "d", out)
    video = write_video(folder, "v.mp4", audio, cuts, "d", out)
    assert video
    describe_container(video)
    peak_levels(video, cuts.silences)
    if length:
        picture_changes(video, cuts.silences)


def _strictly(work: Path, seconds: int) -> Cost:
    folder = _write(work / str(seconds), seconds, 640, 360)
    return python(folder, "-m", __name__, str(seconds))


def run(work: Path) -> list[Figure]:
    folder = _write(work / "720p", MINUTE, 1280, 720)
    strict = best_time(lambda: _export(folder, MINUTE, 1.0), 1)
    paper = best_time(lambda: _export(folder, MINUTE, 0.0), 1)
    long, short = (_strictly(work, seconds).megabytes for seconds in (10 * MINUTE, MINUTE))
    timed = "silencing and auditing a minute of 720p video, strictly"
    return [
        Figure(timed, strict, "the paper's protocol", paper),
        Figure("peak memory in that, for 10 minutes of 360p", long, "one minute", short, 1.1, "MB"),
    ]


if __name__ == "__main__":
    _export(Path(), int(sys.argv[1]), 1.0)
