"""Finds dialogs that have the same recording: one file, a copy, a link, or another encoding."""

import filecmp
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.media.levels import measure, peak_levels
from pipeline.span import Span

# Seconds: what encoders add to a recording's length; the steps and the reach of a loudness curve.
_PADDING, _STEP, _REACH = 0.25, 0.2, 180.0
_ALIKE = 0.9
# A curve that varies less than this, or has fewer steps, could match another by chance.
_FLAT, _FEWEST_STEPS = 0.2, 25


def twins_among(corpus: Path, sounds: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """For each dialog, the others with any of its `sounds`. Only equal lengths are decoded."""
    files = sorted(
        (measure(corpus / file)[0], file, name) for name, own in sounds.items() for file in own
    )
    curve = cache(lambda file: _loudness(corpus / file))
    twins: dict[str, set[str]] = {name: set() for name in sounds}
    for at, (length, file, name) in enumerate(files):
        for other_length, other_file, other in files[at + 1 :]:
            if other_length > length + _PADDING:
                break
            if name != other and (
                filecmp.cmp(corpus / file, corpus / other_file, shallow=False)
                or _are_alike(curve(file), curve(other_file))
            ):
                twins[name].add(other)
                twins[other].add(name)
    return {name: sorted(others) for name, others in twins.items()}


def _loudness(path: Path) -> NDArray[np.float64]:
    length, _ = measure(path)
    steps = range(int(min(length, _REACH) / _STEP))
    return np.array(peak_levels(path, [Span(at * _STEP, (at + 1) * _STEP) for at in steps]))


def _are_alike(one: NDArray[np.float64], other: NDArray[np.float64]) -> bool:
    steps = min(len(one), len(other))
    curves = one[:steps], other[:steps]
    if steps < _FEWEST_STEPS or any(curve.std() <= _FLAT * curve.mean() for curve in curves):
        return False
    return bool(np.corrcoef(*curves)[0, 1] > _ALIKE)
