"""Aligning a simulated dialog's recording, repeated to one and to ten times its length."""

from pathlib import Path

import soundfile

from benchmarks.commands import python
from benchmarks.figures import Figure
from pipeline import load_corpus
from pipeline.formats.anvil import Annotation, Track, write_anvil
from pipeline.resources import SAMPLE_CORPUS


def _corpus(folder: Path, repeats: int) -> float:
    """Returns its seconds of sound."""
    folder.mkdir()
    turns = load_corpus(SAMPLE_CORPUS).dialogs["d01"].turns
    sound, rate = soundfile.read(SAMPLE_CORPUS / "d01.ogg")
    with soundfile.SoundFile(folder / "d.wav", "w", rate, 1) as file:
        for _ in range(repeats):
            file.write(sound)
    seconds: float = len(sound) / rate
    rows = (
        (shift + t.words[0].span.start, shift + t.words[-1].span.end, {"text": f"[{t.text}](X)"})
        for shift in (seconds * repeat for repeat in range(repeats))
        for t in turns
    )
    write_anvil(Annotation.of([Track.primary("g.utterances", rows)]), folder / "d.anvil")
    return seconds * repeats


def run(work: Path) -> list[Figure]:
    _corpus(work / "short", 1)
    seconds = _corpus(work / "long", 10)
    short, long = (
        python(work, "-m", "pipeline.cli", "align", name, f"{name}-times")
        for name in ("short", "long")
    )
    label = f"aligning {seconds / 60:.0f} minutes on one core"
    return [
        Figure(label, long.seconds, "the recording's length", seconds, at_most=0.05),
        Figure("its peak memory", long.megabytes, "a tenth as long", short.megabytes, 1.1, "MB"),
    ]
