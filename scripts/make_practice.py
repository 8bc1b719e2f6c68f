"""Remake a language's practice item: `python -m scripts.make_practice en`.

It is invented, so that practising shows nothing of any corpus. The words are those of the
language's practice.json, which gets new times. English needs what `make_sample` does, and German
needs eSpeak NG's library.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from pipeline.corpus.language import SHIPPED
from scripts import espeak
from scripts.sample.voices import RATE, Speech, Voice

# By turn, in rotation.
_VOICES = {"en": ("en_US-ljspeech-medium", "en_US-john-medium"), "de": ("de+f2", "de")}
_PAUSE, _GAP = 0.3, 1.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=_VOICES)
    language = parser.parse_args().language
    path = SHIPPED / language / "practice.json"
    item = json.loads(path.read_bytes())
    # The gap comes last.
    gap = item["turns"][-1]["tokens"].pop()
    sound, now = [], 0.0
    for number, turn in enumerate(item["turns"]):
        words = tuple(token[2] for token in turn["tokens"])
        speech = _speak(_VOICES[language][number % 2], words)
        turn["tokens"] = tokens = [
            (round(now + start, 2), round(now + end, 2), word, False)
            for (start, end), word in zip(speech.times, words, strict=True)
        ]
        sound += [speech.samples, np.zeros(round(_PAUSE * RATE), np.float32)]
        now += len(speech.samples) / RATE + _PAUSE
    start = tokens[-1][1]
    tokens.append((start, round(start + _GAP, 2), gap[2], True))
    samples = np.pad(np.concatenate(sound), (0, round(_GAP * RATE)))
    soundfile.write(path.with_suffix(".mp3"), samples, RATE, compression_level=0.8)
    path.write_text(_for_editing(item), encoding="utf-8")


def _speak(voice: str, words: tuple[str, ...]) -> Speech:
    if "_" not in voice:
        return espeak.speak(voice, words)
    with tempfile.TemporaryDirectory() as cache:
        return Voice(voice, 1.0, Path(cache)).speak(words)


def _for_editing(item: object) -> str:
    """Each token and each thing on one line."""
    text = json.dumps(item, indent=2, ensure_ascii=False)
    innermost = r"[\[{][^][{}]*[]}]"
    joined = re.sub(innermost, lambda x: json.dumps(json.loads(x[0]), ensure_ascii=False), text)
    return f"{joined}\n"


if __name__ == "__main__":
    main()
