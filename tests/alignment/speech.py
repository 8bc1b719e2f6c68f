"""Real speech with known word times: a recording, and its utterances as (speaker, span, words)."""

import re
from itertools import groupby

import numpy as np
import soundfile

from pipeline.corpus.dialog import Word
from pipeline.span import Span

RATE = 16_000


def timit_samples(file, mend):
    """In a quarter of the files, some tool took each CR LF for a line end and removed the CR.

    From there on, the samples' bytes pair up wrongly and give loud noise, which shows the place.
    """
    content = file.read_bytes()
    count, most, least = (
        int(re.search(rb"sample_%s -i (-?\d+)" % name, content)[1])
        for name in (b"count", b"max", b"min")
    )
    data = content[1024:]
    is_damaged = len(data) < 2 * count
    while mend and len(data) < 2 * count:
        samples = np.frombuffer(data, "<i2", len(data) // 2)
        noise = np.flatnonzero((samples > most + 2) | (samples < least - 2))[0]
        at = data.rindex(b"\n", 0, 2 * noise + 2)
        data = data[:at] + b"\r" + data[at:]
    return np.frombuffer(data, "<i2", len(data) // 2), is_damaged and not mend


def timit(folder, mend=True):
    """One speaker's sentences joined, and the indices of those that are damaged."""
    sounds, utterances, damaged, start = [], [], [], 0
    for at, file in enumerate(sorted(folder.glob("*.wav"))):
        samples, is_damaged = timit_samples(file, mend)
        rows = (line.split() for line in file.with_suffix(".wrd").read_text().splitlines())
        words = [
            Word(Span((start + int(a)) / RATE, (start + int(b)) / RATE), w) for a, b, w in rows
        ]
        utterances.append(("a", Span(start / RATE, (start + len(samples)) / RATE), words))
        sounds.append(samples)
        damaged += [at] * is_damaged
        start += len(samples)
    return np.concatenate(sounds) / 32768, utterances, damaged


def in_utterances(speaker, words, pause=0.3):
    """Cut at pauses, and exactly at the edges of the words."""
    runs = [[words[0]]]
    for word in words[1:]:
        if word.span.start - runs[-1][-1].span.end >= pause:
            runs.append([])
        runs[-1].append(word)
    return [(speaker, Span(run[0].span.start, run[-1].span.end), run) for run in runs]


def ami(file):
    rows = [line.split() for line in file.with_suffix(".ctm").read_text().splitlines()]
    utterances = []
    for speaker, own in groupby(sorted(rows, key=lambda row: row[1]), lambda row: row[1]):
        words = [
            Word(Span(float(r[2]), float(r[2]) + float(r[3])), r[4].replace("_", "")) for r in own
        ]
        utterances += in_utterances(speaker, words)
    return soundfile.read(file)[0], sorted(utterances, key=lambda each: each[1])
