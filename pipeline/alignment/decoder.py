"""Aligns one utterance with pocketsphinx's English model, and says when not to trust that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.alignment.pronunciation import pronunciations
from pipeline.span import Span

RATE = 16_000
_FRAME = 0.01
# A frame's window reaches past its step, so words would come this much too early.
_LAG = 0.006
_BEAM = 1e-100
# For a few words whose times are roughly known: every other frame, and a narrower search.
_QUICK = {"ds": 2, **dict.fromkeys(("beam", "wbeam", "pbeam"), 1e-50)}
_PAUSE_CHANCE = 0.1
_SCORE_SCALE = 1000
# How the dictionary's names begin, for the utterance's words and for its neighbours'.
_OWN, _OTHERS = "=", "~"
# The words' log likelihood per frame, against the best sound at hand. Wrong words fall below the
# worst, and clean speech stays above the close one.
_WORST_FIT, _CLOSE_FIT = -4.5, -2.5


@dataclass(frozen=True)
class Script:
    """What may be heard in a stretch of sound.

    Utterances are cut roughly, so it may begin with the end of what was said `before`, and end
    with the beginning of what comes `after`.
    """

    words: tuple[str, ...]
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


@dataclass(frozen=True)
class Fit:
    """Each word's span in the sound. There are none after a failure.

    A fit `is_close` where no noise or echo blurs the words' edges.
    """

    spans: tuple[Span, ...] = ()
    doubt: str = ""
    is_close: bool = False


def align(sound: NDArray[np.float32], script: Script, is_quick: bool = False) -> Fit:
    """The result depends on nothing that was aligned before."""
    decoder = _decoder(is_quick)
    spoken = [_entry(decoder, word, _OWN) for word in script.words]
    if "" in spoken:
        return Fit(doubt=f"nothing says how {script.words[spoken.index('')][:40]!r} sounds")
    if len(sound) < RATE // 10 or not sound.any():
        return Fit(doubt="the recording has no sound for this utterance")
    before, after = (
        [entry for word in words if (entry := _entry(decoder, word, _OTHERS))]
        for words in (script.before, script.after)
    )
    decoder.add_fsg("utterance", _grammar(decoder, before, spoken, after))
    decoder.activate_search("utterance")
    decoder.reinit_feat()
    decoder.start_utt()
    decoder.process_raw(_levelled(sound).tobytes(), full_utt=True)
    decoder.end_utt()
    found = [segment for segment in decoder.seg() or () if segment.word.startswith(_OWN)]
    if len(found) != len(spoken):
        return Fit(doubt="this utterance's words were not found in the sound")
    edges = np.array([(each.start_frame, each.end_frame + 1) for each in found])
    fit = sum(_SCORE_SCALE * math.log(max(each.ascore, 1e-300)) for each in found)
    fit /= np.diff(edges).sum()
    spans = tuple(Span(*times) for times in (edges * _FRAME + _LAG).tolist())
    doubt = "this utterance's words fit the sound poorly" if fit < _WORST_FIT else ""
    return Fit(spans, doubt, bool(fit >= _CLOSE_FIT))


def is_pronounceable(word: str) -> bool:
    return bool(_entry(_decoder(True), word, _OWN))


@cache
def _decoder(is_quick: bool) -> Any:
    import pocketsphinx

    search = _QUICK if is_quick else dict.fromkeys(("beam", "wbeam", "pbeam"), _BEAM)
    return pocketsphinx.Decoder(
        loglevel="FATAL", lm=None, bestpath=False, silprob=_PAUSE_CHANCE, **search
    )


@cache
def _entry(decoder: Any, word: str, mark: str) -> str:
    """Adds the word to the dictionary, under a name that begins with `mark`. "" if it is mute."""
    name = mark + word.encode().hex()
    sounds = pronunciations(word, decoder.lookup_word)
    for number, phones in enumerate(sounds, 1):
        decoder.add_word(name if number == 1 else f"{name}({number})", phones, False)
    return name if sounds else ""


def _grammar(
    decoder: Any, before: Sequence[str], words: Sequence[str], after: Sequence[str]
) -> Any:
    chain = [*before, *words, *after]
    first, stop, final = len(before), len(before) + len(words), len(chain)
    steps: list[tuple[Any, ...]] = [(at, at + 1, 1.0, word) for at, word in enumerate(chain)]
    steps += [(0, at, 1.0) for at in range(1, first + 1)]
    steps += [(at, final, 1.0) for at in range(stop, final)]
    return decoder.create_fsg("utterance", 0, final, steps)


def _levelled(sound: NDArray[np.float32]) -> NDArray[np.int16]:
    """With a little noise, since the model has never heard digital silence."""
    noise = np.random.default_rng(0).normal(0, 2, len(sound))
    return np.asarray(np.round(sound * (4000 / np.abs(sound).max()) + noise), "<i2")
