"""Places and poses that parse as numbers, but cannot mean what they would be read as."""

import math
import re
from array import array
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, count
from operator import sub
from statistics import median, pstdev
from typing import Any

from pipeline.corpus.settings import PoseSettings
from pipeline.formats.cells import parse_number
from pipeline.formats.tables import Row, column_name

# The cause, the remedy and the place.
Fault = tuple[str, str, str]

_SAMPLE = 2000
# By how many rows one may arrive late.
_LATE = 20
# Radians a second. Nobody turns faster.
_FASTEST_TURN = 30.0
# A height varies less than this share of what the ground's axes do.
_FLAT = 0.2


class PoseLog:
    """The usable rows in the file's order and units, packed: a tracker's log has a million."""

    def __init__(self) -> None:
        self.lines = array("L")
        self.times, self.xs, self.ys, self.turns = (array("d") for _ in range(4))
        # The times of the other rows.
        self.lost = array("d")

    def add(self, line: int, time: float, x: float, y: float, turn: float) -> None:
        self.lines.append(line)
        self.times.append(time)
        self.xs.append(x)
        self.ys.append(y)
        self.turns.append(turn)

    def distance(self, at: int, other: int) -> float:
        return math.hypot(self.xs[at] - self.xs[other], self.ys[at] - self.ys[other])

    def sampled(self, reach: int) -> range:
        """Rows from all over the log, each of which `reach` more follow."""
        return range(0, len(self.times) - reach, 1 + len(self.times) // _SAMPLE)


def pose_faults(log: PoseLog, stated: PoseSettings) -> Iterator[Fault]:
    # Rows of zeros look like every other fault, so they are told alone.
    if not stated.zeros and (zeros := _zeros(log)):
        yield zeros
    else:
        yield from filter(None, (_restart(log) or _two_paths(log), _angle_unit(log, stated)))


def _zeros(log: PoseLog) -> Fault | None:
    """A listener may start at the origin or walk over it, but does not leap there."""
    zeros = {at for at, x in enumerate(log.xs) if not x and not log.ys[at]}
    if not zeros:
        return None
    steps = (log.distance(at, at + 1) for at in log.sampled(1) if zeros.isdisjoint((at, at + 1)))
    moves = sorted(filter(None, steps))
    stride = moves[len(moves) * 9 // 10] if moves else 0.0
    begins = next(at for at in count() if at not in zeros)
    for at in sorted(zeros):
        if at < begins and (len(moves) < 3 or log.turns[at]):
            continue
        beside = (each for each in (at - 1, at + 1) if 0 <= each < len(log.xs))
        leap = max((log.distance(at, each) for each in beside), default=0.0)
        if leap > (3 if at < begins else 1.5) * stride:
            cause = f"{len(zeros)} row(s) are at x = y = 0, here {leap:.3g} from the pose beside it"
            remedy = (
                'If the tracker had lost sight, set zeros = "lost" under [poses], and they are '
                'skipped. If the listener was there, set zeros = "real".'
            )
            return cause, remedy, f"line {log.lines[at]}"
    return None


def _restart(log: PoseLog) -> Fault | None:
    """Rows in no order, or a few that arrived late, are just sorted."""
    times = log.times
    falls = list(compress(count(1), map(float.__gt__, times, times[1:])))
    if not falls or len(falls) > 0.4 * (len(times) - 1):
        return None
    for at in falls:
        # A restart goes back over more than a few rows, or over nearly all of them.
        if at > 1 and times[at] < times[max(1, at - _LATE)]:
            cause = f"the time falls from {times[at - 1]:.12g} to {times[at]:.12g}, as if the clock"
            remedy = (
                "Put all rows on one clock, or keep only this dialog's. If the times are right, "
                "sort the rows by them."
            )
            return f"{cause} had restarted", remedy, f"line {log.lines[at]}"
    return None


def _two_paths(log: PoseLog) -> Fault | None:
    rows = log.sampled(2)
    if len(rows) < 10:
        return None
    next_one, next_but_one = (median(log.distance(at, at + n) for at in rows) for n in (1, 2))
    # A tracker at rest may flicker between two values, but only within a small part of its path.
    extent = max(max(each) - min(each) for each in (log.xs, log.ys))
    if next_one <= max(3 * next_but_one, extent / 20) or not next_but_one:
        return None
    cause = "its rows alternate between two paths, as if it logged two people or devices"
    return cause, "Keep only the listener's rows.", ""


def _angle_unit(log: PoseLog, stated: PoseSettings) -> Fault | None:
    turns = log.turns
    largest = max(map(abs, turns))
    cause = f"the largest heading is {largest:g}, so the headings look like"
    if not stated.angle_unit and largest < 2 * math.tau and any(turn % 1 for turn in turns):
        remedy = 'Set angle_unit = "radians" under [poses], or "degrees" if they are small.'
        if largest > 1:
            return f"{cause} radians", remedy, ""
        cause += " part of a quaternion or a vector, or like radians"
        return cause, f"Give a column of angles. If these are: {remedy}", ""
    if stated.angle_unit == "radians" and 45 <= largest <= 360:
        # Radians get so large only by adding up a listener's turns, little by little.
        steps = map(abs, map(sub, turns[1:], turns))
        pauses = map(abs, map(sub, log.times[1:], log.times))
        leaps = (
            s > min(math.tau, 1 + _FASTEST_TURN * p) for s, p in zip(steps, pauses, strict=True)
        )
        if abs(turns[0]) > 2 * math.tau or any(leaps):
            remedy = 'Set angle_unit = "degrees" under [poses], or bring radians within one turn.'
            return f"{cause} degrees", remedy, ""
    return None


def quaternion_fault(rows: Sequence[Row], heading: str) -> Fault | None:
    for axes in ("xyzw", "0123"):
        for family in _families(heading, axes):
            parts = _numbers(rows, family)
            units = sum(abs(math.hypot(*each) - 1) < 0.02 for each in parts)
            if 2 * units > len(parts):
                x, y, z, w = family if axes == "xyzw" else (*family[1:], family[0])
                cause = f"{heading!r} is no angle, but part of the quaternion {', '.join(family)}"
                remedy = (
                    "Add a column of headings, and name it under [columns.poses]. If y is up, they "
                    f"are atan2(2({w}*{y} + {x}*{z}), 1 - 2({x}^2 + {y}^2)) radians."
                )
                return cause, remedy, ""
    return None


def height_fault(rows: Sequence[Row], named: Mapping[Any, str], kind: str) -> Fault | None:
    x, y = (column_name(named.get(axis, axis)) for axis in "xy")
    # Any other header has to be named, so naming that is no sign of having looked.
    is_settled = "z" in named or named.get("y", "").lower() == "y"
    if is_settled or not (found := height_among(rows, x, y)):
        return None
    ours, unused = found
    height = x if ours == "x" else y
    cause = f"{height!r} hardly changes while {unused!r} does, so it looks like the height"
    remedy = (
        f'If it is, set {ours} = "{unused}" under [columns.{kind}]. If {unused!r} is the height, '
        f'say so there with z = "{unused}".'
    )
    return cause, remedy, ""


def height_among(rows: Sequence[Row], x: str, y: str) -> tuple[str, str] | None:
    """The axis of ours whose column holds the height, and the column that it should have."""
    for family in _families(x, "xyz"):
        if y not in family or y == x:
            continue
        [unused] = (column for column in family if column not in (x, y))
        places = _numbers(rows[:: 1 + len(rows) // _SAMPLE], (x, y, unused))
        if len(places) < 3:
            continue
        along_x, along_y, third = map(pstdev, zip(*places, strict=True))
        if min(along_x, along_y) < _FLAT * third and third > _FLAT * max(along_x, along_y):
            return "x" if along_x < along_y else "y", unused
    return None


def _families(column: str, axes: str) -> Iterator[list[str]]:
    """For rot_y: rot_x, rot_y and so on. A y may also be part of another word, as in body_y."""
    for letter in re.finditer(f"[{axes}]", column):
        yield [column[: letter.start()] + axis + column[letter.end() :] for axis in axes]


def _numbers(rows: Sequence[Row], columns: Sequence[str]) -> list[list[float]]:
    """Of the rows that have them all, and not only zeros."""
    cells = ([parse_number(row.text(column)) for column in columns] for row in rows)
    numbers = ([each for each in row if each is not None] for row in cells)
    return [row for row in numbers if len(row) == len(columns) and any(row)]
