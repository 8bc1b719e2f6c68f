"""The referent as the listener sees it: angles and lines of sight."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from pipeline.corpus.scene import Pose, Scene, SceneObject, Wall
from pipeline.features.values import SPACE, Value

# Doors and buttons lie on walls: one this close behind a wall is on it, not hidden by it.
ON_WALL = 0.001


def bearing(pose: Pose, x: float, y: float) -> float:
    """Degrees off the line of sight, above -180 and up to 180, positive to the left."""
    if (x, y) == (pose.x, pose.y):
        return 0.0
    turn = math.degrees(math.atan2(y - pose.y, x - pose.x)) - pose.heading
    return round(180 - (180 - turn) % 360, 6)


def is_visible(pose: Pose, x: float, y: float, walls: Sequence[Wall], field_of_view: float) -> bool:
    if abs(bearing(pose, x, y)) > field_of_view / 2:
        return False
    dx, dy = x - pose.x, y - pose.y
    distance = math.hypot(dx, dy)
    for wall in walls:
        wall_x, wall_y = wall.x2 - wall.x1, wall.y2 - wall.y1
        cross = dx * wall_y - dy * wall_x
        if cross:
            start_x, start_y = wall.x1 - pose.x, wall.y1 - pose.y
            along_sight = (start_x * wall_y - start_y * wall_x) / cross * distance
            along_wall = (start_x * dy - start_y * dx) / cross
            if 0 <= along_wall <= 1 and ON_WALL < along_sight < distance - ON_WALL:
                return False
    return True


class Surroundings:
    """A scene, and the listener's path through it so far."""

    def __init__(
        self, objects: Iterable[SceneObject], walls: Iterable[Wall], field_of_view: float
    ) -> None:
        self.scene = Scene(tuple(objects), tuple(walls))
        self._field_of_view = field_of_view
        self._poses: list[Pose] = []
        # By speaker and object: how many poses have been searched, and whether it was in sight.
        self._searched: dict[tuple[str, str], int] = {}
        self._seen: set[tuple[str, str]] = set()

    @property
    def pose(self) -> Pose | None:
        return self._poses[-1] if self._poses else None

    def move(self, pose: Pose) -> None:
        self._poses.append(pose)

    def features(self, referent: str, speaker: str, time: float) -> dict[str, Value]:
        values: dict[str, Value] = dict.fromkeys(SPACE)
        pose, known = self.pose, self.scene.describe(referent, speaker, time)
        if pose is None or not self.scene.objects:
            return values
        present = self.scene.objects_at(time, speaker)
        in_sight = {name: row for name, row in present.items() if self._sees(pose, row)}
        distractors = [row for name, row in in_sight.items() if name != referent]
        values["visible_distractors"] = len(distractors)
        if known is None:
            return values
        values["visible_same_category"] = sum(row.category == known.category for row in distractors)
        if known.x is None or known.y is None:
            return values
        values["visible"] = referent in in_sight
        values["seen_before"] = self._was_seen(referent, speaker, time)
        if referent in present:
            values["distance"] = round(math.hypot(known.x - pose.x, known.y - pose.y), 3)
            values["angle"] = round(bearing(pose, known.x, known.y), 3) + 0.0
        return values

    def _sees(self, pose: Pose, row: SceneObject) -> bool:
        if row.x is None or row.y is None:
            return False
        return is_visible(pose, row.x, row.y, self.scene.walls, self._field_of_view)

    def _was_seen(self, referent: str, speaker: str, time: float) -> bool:
        key = (speaker, referent)
        if key in self._seen:
            return True
        rows = [row for row in self.scene.rows_of(referent) if row.speaker in ("", speaker)]
        earlier = bisect_left(self._poses, time, key=lambda pose: pose.time)
        for index in range(self._searched.get(key, 0), earlier):
            pose = self._poses[index]
            held_until = self._poses[index + 1].time if index + 1 < earlier else time
            if any(_exists_during(r, pose.time, held_until) and self._sees(pose, r) for r in rows):
                self._seen.add(key)
                return True
        # The last pose still holds, and an object may yet appear before it.
        self._searched[key] = max(earlier - 1, 0)
        return False


def _exists_during(row: SceneObject, start: float, end: float) -> bool:
    return (row.since is None or row.since < end) and (row.until is None or row.until > start)
