"""Synthetic speech from eSpeak NG's library, which says where in the sound each word begins."""

import ctypes
from ctypes import POINTER, c_int, c_short, c_size_t, c_void_p
from ctypes.util import find_library
from itertools import count, pairwise, takewhile
from typing import Any

import numpy as np
from scipy.signal import resample_poly

from scripts.sample.voices import RATE, Speech

# From speak_lib.h.
_SYNCHRONOUS, _WORD_EVENT, _RATE_PARAMETER, _UTF8 = 2, 1, 1, 1
_WORDS_PER_MINUTE = 145
_QUIET = 0.005


class _Event(ctypes.Structure):
    _fields_ = (
        *((name, c_int) for name in ("type", "id", "place", "length", "milliseconds", "sample")),
        *((name, c_void_p) for name in ("user_data", "detail")),
    )


def speak(voice: str, words: tuple[str, ...]) -> Speech:
    """`voice` is a language with an optional variant, such as de+f3."""
    library = ctypes.CDLL(find_library("espeak-ng"))
    rate = library.espeak_Initialize(_SYNCHRONOUS, 0, None, 0)
    made: list[int] = []
    starts: list[int] = []

    def receive(sound: Any, length: int, events: Any) -> int:
        made.extend(sound[:length])
        for event in takewhile(lambda each: each.type, (events[at] for at in count())):
            if event.type == _WORD_EVENT and event.length:
                starts.append(event.milliseconds * RATE // 1000)
        return 0

    callback = ctypes.CFUNCTYPE(c_int, POINTER(c_short), c_int, POINTER(_Event))(receive)
    library.espeak_SetSynthCallback(callback)
    library.espeak_SetVoiceByName(voice.encode())
    library.espeak_SetParameter(_RATE_PARAMETER, _WORDS_PER_MINUTE, 0)
    text = " ".join(words).encode()
    library.espeak_Synth(text, c_size_t(len(text) + 1), 0, 1, 0, _UTF8, None, None)
    if len(starts) != len(words):
        raise RuntimeError(f"{voice} does not say {' '.join(words)!r} word by word")
    samples = resample_poly(np.array(made, np.float32), RATE, rate)
    samples *= min(0.1 / samples.std(), 0.8 / np.abs(samples).max())
    times = []
    for start, following in pairwise([*starts, len(samples)]):
        heard = start + np.flatnonzero(np.abs(samples[start:following]) > _QUIET)
        times.append((int(heard[0]) / RATE, int(heard[-1]) / RATE))
    return Speech(samples.astype(np.float32), times)
