"""A learned segmenter. Logistic regression gives each word's odds of starting a unit, and boosted
trees then weigh those against the neighbours' odds and the exact timing."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.boosted_trees import Floats, ScoreTree
from pipeline.corpus.dialog import MESSAGE_GAP, Dialog, Word
from pipeline.discourse.units import Cuts
from pipeline.discourse.vocabulary import Token, Vocabulary, WordClass
from pipeline.span import Span

# The log odds of 0.4: F1 peaks below even odds when boundaries are the rarer class.
THRESHOLD = -0.4
_SECONDS = (0.01, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0, 1.5, 2.5, 4.0)
_WORD_COUNTS = (1, 2, 3, 5, 9)
_KIND_CODES = {kind: code for code, kind in enumerate(WordClass)}
_FAR = 1e6
# The other speaker may come in this many seconds before this one has finished.
_OVERLAP = 0.3


@dataclass(frozen=True)
class Segmenter:
    weights: Mapping[str, float]
    intercept: float
    trees: tuple[ScoreTree, ...]

    def cuts(self, dialog: Dialog, vocabulary: Vocabulary) -> Cuts:
        cuts: dict[str, set[int]] = {speaker: set() for speaker in dialog.words}
        for speaker in (speaker for speaker, words in dialog.words.items() if words):
            cues = boundary_cues(dialog, speaker, vocabulary)
            odds = [sum(self.weights.get(label, 0.0) for label in row) for row in cues.labels]
            matrix = in_context(np.array(odds) + self.intercept, cues.measures)
            scores = np.sum([tree.scores(matrix) for tree in self.trees], axis=0)
            cuts[speaker].update(np.flatnonzero(scores > THRESHOLD).tolist())
        return cuts


@dataclass(frozen=True)
class Cues:
    """A row for each word of one speaker. The first two `measures` are the pause and the words
    that others said in it."""

    labels: Sequence[list[str]]
    measures: Floats


def boundary_cues(dialog: Dialog, speaker: str, vocabulary: Vocabulary) -> Cues:
    words = dialog.words[speaker]
    others = [word for name, said in dialog.words.items() if name != speaker for word in said]
    others = [Word(Span(-_FAR, -_FAR), ""), *sorted(others, key=lambda word: word.span)]
    others.append(Word(Span(_FAR, _FAR), ""))
    starts, replies = [w.span.start for w in others], [vocabulary.token(w.text) for w in others]
    edge = [vocabulary.token("")] * 3
    tokens = edge + [vocabulary.token(word.text) for word in words] + edge
    pauses = [_pause(words, index, dialog.typed) for index in range(len(words) + 2)]
    classes = [bisect_right(_SECONDS, pause) for pause in pauses]
    labels, measures, run = [], [], 0
    for index, word in enumerate(words):
        before, window = words[max(index - 1, 0)].span, tokens[index : index + 6]
        first = bisect_left(
            starts, min(before.end - _OVERLAP * (not dialog.typed), word.span.start)
        )
        last = bisect_left(starts, word.span.start)
        run = 1 if index and classes[index - 1] > 2 else run + 1
        times: tuple[float, ...] = (
            before.duration,
            word.span.duration,
            starts[first] - before.end,
            before.end - others[first - 1].span.end,
            starts[last] - word.span.start,
            word.span.start - others[last - 1].span.end,
        )
        times = (0.0,) * len(times) if dialog.typed else times
        heard, reply = last - first, replies[last - 1].text if last > first else ""
        labels.append(_labels(window, classes[index : index + 3], heard, reply, run, times))
        nearby = (
            *window[1:5],
            replies[first - 1],
            replies[first],
            replies[last - 1],
            replies[last],
        )
        kinds = (_KIND_CODES[token.kind] for token in window[1:5])
        measures.append(
            [pauses[index], heard, *times, *kinds, *map(vocabulary.is_backchannel, nearby)]
        )
    return Cues(labels, np.array(measures, dtype=np.float64))


def in_context(odds: Floats, measures: Floats) -> Floats:
    """Each word's measures beside its neighbours' odds, pauses and distance from a boundary."""
    places = np.arange(len(odds))
    likely = np.concatenate([[-1], np.flatnonzero(odds > 0), [len(odds)]])
    since = places - likely[np.searchsorted(likely, places) - 1]
    until = likely[np.searchsorted(likely, places, side="right")] - places
    neighbours = [
        np.pad(values, reach)[shift : shift + len(odds)]
        for values, reach in ((odds, 4), (measures[:, 0], 2), (measures[:, 1], 1))
        for shift in range(2 * reach + 1)
    ]
    return np.column_stack([*neighbours, since, until, measures[:, 2:]])


def _pause(words: Sequence[Word], index: int, typed: bool) -> float:
    if not 0 < index < len(words):
        return _FAR
    pause = words[index].span.start - words[index - 1].span.end
    return _FAR * (pause >= MESSAGE_GAP) if typed else pause


def _labels(
    window: Sequence[Token],
    pauses: Sequence[int],
    heard: int,
    reply: str,
    run: int,
    lengths: Sequence[float],
) -> list[str]:
    """`window` holds three words on either side; `run` counts the words since the last pause."""
    texts, kinds = [token.text for token in window], [token.kind for token in window]
    pause, before, after = pauses[0], texts[2], texts[3]
    heard, run = bisect_right(_WORD_COUNTS, heard), bisect_right(_WORD_COUNTS, run)
    timing = f"{(pause + 2) // 4} {min(heard, 2)}"
    return [
        *(f"word {place} {text}" for place, text in enumerate(texts)),
        *(f"pair {place} {texts[place]} {texts[place + 1]}" for place in range(1, 5)),
        *(f"kinds {place} {' '.join(kinds[place : place + 3])}" for place in range(4)),
        f"timed before {timing} {before}",
        f"timed {timing} {after}",
        f"timed kinds {timing} {kinds[2]} {kinds[3]}",
        f"kind then word {kinds[2]} {after}",
        f"word then kind {before} {kinds[3]}",
        f"sentence end {window[2].ends_sentence}",
        f"pause {pause} heard {heard}",
        f"reply {reply}",
        f"reply {reply} then {after}",
        f"run {run} paused {pause > 1} {before}",
        f"run {run} pause {pause}",
        f"next pause {pauses[1] // 2} {after}",
        f"pauses {pause // 2} {pauses[1] // 2} {pauses[2] // 2}",
        f"length before {round(lengths[0] * 6)} {kinds[2]}",
        f"length {round(lengths[1] * 6)} {kinds[3]}",
    ]
