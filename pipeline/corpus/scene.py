"""Where things are. x runs to the right and y upwards, as on a map."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from pipeline.span import Span, at_or_before

# The kinds that browsers show.
PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
# Trackers sample so often that the tolerance of words' times would let a later pose in.
_POSE_DRIFT = 0.0001


@dataclass(frozen=True, slots=True)
class Pose:
    """The listener at one time. `heading` is in degrees, counter-clockwise from +x."""

    time: float
    x: float
    y: float
    heading: float


@dataclass(frozen=True, slots=True)
class Wall:
    x1: float
    y1: float
    x2: float
    y2: float


@dataclass(frozen=True, slots=True)
class SceneObject:
    """One row of the objects table. An object that moves has a row for each place.

    The row holds from `since` up to, but not at, `until`, and only for `speaker` if one is named.
    `image` is relative to the corpus folder. `extra` holds the further columns, as text.
    One that `is_described_here` got its name or category from someone who was marking this dialog.
    """

    id: str
    category: str
    x: float | None = None
    y: float | None = None
    name: str = ""
    speaker: str = ""
    since: float | None = None
    until: float | None = None
    image: str = ""
    extra: Mapping[str, str] = field(default_factory=dict)
    is_described_here: bool = False

    def exists_at(self, time: float) -> bool:
        begun = self.since is None or at_or_before(self.since, time)
        return begun and (self.until is None or not at_or_before(self.until, time))


@dataclass(frozen=True)
class Scene:
    """`poses` are in time order. `lost` holds the times at which the log has rows but no pose."""

    objects: tuple[SceneObject, ...] = ()
    walls: tuple[Wall, ...] = ()
    poses: tuple[Pose, ...] = ()
    lost: tuple[Span, ...] = ()

    def count_poses(self, time: float) -> int:
        """How many samples were taken at or before `time`."""
        return bisect_right(self.poses, time + _POSE_DRIFT, key=lambda pose: pose.time)

    def pose_at(self, time: float) -> Pose | None:
        count = self.count_poses(time)
        return self.poses[count - 1] if count else None

    def objects_at(self, time: float, speaker: str) -> dict[str, SceneObject]:
        """What `speaker` has before them, by ID. Their own row wins over a shared one."""
        present = [row for row in self.objects if row.exists_at(time)]
        shared = {row.id: row for row in present if not row.speaker}
        return shared | {row.id: row for row in present if row.speaker == speaker}

    def describe(self, referent: str, speaker: str, time: float) -> SceneObject | None:
        """The referent's row now or, if it is not there now, its nearest row in the past."""
        rows = [row for row in self.rows_of(referent) if row.speaker in ("", speaker)]
        rows = rows or self.rows_of(referent)
        begun = [row for row in rows if row.since is None or row.since <= time] or rows[:1]
        return max(
            begun, key=lambda r: (r.exists_at(time), bool(r.speaker), r.since or 0), default=None
        )

    def rows_of(self, referent: str) -> list[SceneObject]:
        return self.by_id.get(referent, [])

    @cached_property
    def by_id(self) -> dict[str, list[SceneObject]]:
        rows: dict[str, list[SceneObject]] = {}
        for row in self.objects:
            rows.setdefault(row.id, []).append(row)
        return rows
