"""The objects that judges see with an item, and whether they can tell them apart.

Which are offered, and in what order, never depends on the target.
"""

import math
from collections import Counter
from collections.abc import Collection, Hashable

from pipeline.corpus.dialog import Dialog
from pipeline.corpus.scene import SceneObject
from pipeline.corpus.settings import Settings
from pipeline.discourse.phrases import noun_for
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


def caption_of(row: SceneObject, settings: Settings) -> str:
    """For an object to be picked. Words such as its colour stand in for a picture."""
    if row.image:
        return row.name
    columns = settings.scene.label_columns or settings.scene.features
    values = (row.extra.get(column, "").strip() for column in columns)
    look = [value for value in values if parse_number(value) is None and value not in row.name]
    return " ".join([*look, row.name or noun_for(row.category, settings.lexicon)])


def distinct_among(
    things: Collection[SceneObject],
    dialog: Dialog,
    onset: float,
    settings: Settings,
    to_be_picked: bool,
) -> set[str]:
    """Those of which the page shows enough to match them to the dialog's words."""

    def shown(row: SceneObject) -> Hashable:
        scene = settings.scene
        drawn = [row.extra.get(column) for column in (scene.size_column, scene.shade_column)]
        if not to_be_picked:
            return row.category, row.name, row.image, *drawn
        is_dot = row.x is not None and not row.image
        return caption_of(row, settings), row.image, *(drawn if is_dot else ())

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
