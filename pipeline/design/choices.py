"""The objects that judges see with an item, and whether they can tell them apart.

Which are offered, and in what order, never depends on the target.
"""

import math
from collections import Counter
from collections.abc import Collection, Hashable

from pipeline.corpus.dialog import Dialog
from pipeline.corpus.scene import SceneObject
from pipeline.corpus.settings import SceneSettings
from pipeline.formats.cells import parse_number
from pipeline.seeding import stable_hash

# A listener who walks about has the nearest objects to choose from. No screen holds more than MOST.
NEAREST, MOST = 12, 60


def offered(dialog: Dialog, speaker: str, onset: float) -> list[SceneObject]:
    """By name, and otherwise shuffled: a table's order may be that of the mentions."""
    things = sorted(
        dialog.scene.objects_at(onset, speaker).values(),
        key=lambda row: (row.name.casefold(), stable_hash("choices", dialog.name, row.id)),
    )
    if pose := dialog.scene.pose_at(onset):
        distances = {
            row.id: math.hypot(row.x - pose.x, row.y - pose.y)
            for row in things
            if row.x is not None and row.y is not None
        }
        far = set(sorted(distances, key=distances.__getitem__)[NEAREST:])
        return [row for row in things if row.id not in far]
    return things


def look_of(row: SceneObject, scene: SceneSettings) -> str:
    """The words that stand for what a listener would see of it, such as its colour."""
    values = (row.extra.get(name, "").strip() for name in scene.label_columns or scene.features)
    return " ".join(value for value in values if value and parse_number(value) is None)


def distinct_among(
    things: Collection[SceneObject],
    dialog: Dialog,
    onset: float,
    scene: SceneSettings,
    shows_looks: bool,
) -> set[str]:
    """Those of which the page shows enough to match them to the dialog's words."""

    def shown(row: SceneObject) -> Hashable:
        drawn = (row.extra.get(column) for column in (scene.size_column, scene.shade_column))
        return row.category, row.name, row.image, shows_looks and look_of(row, scene), *drawn

    looks, places = {row.id: shown(row) for row in things}, {r.id: (r.x, r.y) for r in things}
    alike, together = Counter(looks.values()), Counter(places.values())
    # A place means something to the dialog only in a layout that all speakers have.
    theirs = (row for who in dialog.words for row in dialog.scene.objects_at(onset, who).values())
    is_shared = all((row.x, row.y) == places[row.id] for row in theirs if row.id in places)
    return {
        name
        for name, place in places.items()
        if alike[looks[name]] == 1 or (is_shared and place[0] is not None and together[place] == 1)
    }
