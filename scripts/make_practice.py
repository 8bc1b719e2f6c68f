"""Remake the judges' practice item: `python -m scripts.make_practice`.

It is invented, so that practising shows nothing of any corpus. It needs what `make_sample` does.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from scripts.sample.voices import RATE, Voice

_ASSETS = Path(__file__).parents[1] / "pipeline" / "study" / "assets"
_VOICES = {"guide": "en_US-ljspeech-medium", "visitor": "en_US-john-medium"}
_TURNS = (
    ("guide", "can you see the two lamps?"),
    ("visitor", "yes, on both sides of the table"),
    ("guide", "good, please switch on"),
)
_PAUSE, _GAP = 0.3, 1.0


def main() -> None:
    sound, turns, now = [], [], 0.0
    with tempfile.TemporaryDirectory() as cache:
        for speaker, text in _TURNS:
            words = tuple(text.split())
            speech = Voice(_VOICES[speaker], 1.0, Path(cache)).speak(words)
            tokens = [
                (round(now + start, 2), round(now + end, 2), word, False)
                for (start, end), word in zip(speech.times, words, strict=True)
            ]
            turns.append({"speaker": speaker, "tokens": tokens})
            sound += [speech.samples, np.zeros(round(_PAUSE * RATE), np.float32)]
            now += len(speech.samples) / RATE + _PAUSE
    start = tokens[-1][1]
    end = round(start + _GAP, 2)
    tokens.append((start, end, "L1", True))
    samples = np.pad(np.concatenate(sound), (0, round(_GAP * RATE)))
    soundfile.write(_ASSETS / "practice.mp3", samples, RATE, compression_level=0.8)
    dialog = {"name": "An invented example", "walls": [], "poses": [], "labels": {}, "turns": turns}
    things = [
        {"id": name, "category": category, "x": x, "y": 3}
        for name, category, x in (("L1", "lamp", -2), ("T1", "table", 0), ("L2", "lamp", 2))
    ]
    trial = {
        "trial": "practice",
        "turn": len(turns) - 1,
        "token": len(tokens) - 1,
        "start": start,
        "end": end,
        "target": "L1",
        "pose": (0, 0, 90),
        "option_1": "the lamp on the left",
        "option_2": "that one",
    }
    text = json.dumps({"dialog": dialog, "things": things, "trial": trial})
    (_ASSETS / "practice.json").write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
