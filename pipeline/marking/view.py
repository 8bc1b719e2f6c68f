"""What the page is told: a dialog once, and the state of its marks after each action."""

import re
from collections import Counter
from collections.abc import Mapping
from urllib.parse import quote

from pipeline.bundle.page import labels_for, place_of, thing_data
from pipeline.corpus.dialog import Edges
from pipeline.design.choices import MOST, caption_of, offered
from pipeline.marking.sitting import Sitting

_OPTIONS = 9
_NOUN_AND_NUMBER = re.compile(r"\D{3,}\d{2,3}")


def dialog_view(sitting: Sitting) -> Mapping[str, object]:
    own, settings = sitting.place.dialogs[sitting.name], sitting.place.settings
    dialog, recordings = own.dialog, own.recordings
    address = f"?dialog={quote(dialog.name)}"
    return {
        "opened": sitting.opened,
        "name": dialog.name,
        "who": " and ".join(sitting.assignment.compared) or sitting.assignment.annotator,
        "is_comparing": bool(sitting.assignment.compared),
        "turns": [
            (turn.speaker, turn.first, [(w.text, w.span.start, w.span.end) for w in turn.words])
            for turn in dialog.turns
        ],
        "walls": [(wall.x1, wall.y1, wall.x2, wall.y2) for wall in dialog.scene.walls],
        "field_of_view": settings.scene.field_of_view,
        "audio": f"recording/audio{address}" * bool(recordings.sound),
        "video": f"recording/video{address}" * bool(recordings.video),
        "picture": _picture(recordings.picture),
        "shares_objects": not own.has_own_objects,
        "dialogs": [
            (
                name,
                sitting.is_finished(name),
                len(sitting.marking(name).confirmed),
                _size(sitting, name),
            )
            for name in sitting.names
        ],
    }


def state_view(sitting: Sitting) -> Mapping[str, object]:
    sheet, learner = sitting.sheet, sitting.learner
    marking, current, _ = sheet.state
    left = [name for name in sitting.names if not sitting.is_finished(name)]
    return {
        "revision": sitting.revision,
        "opened": sitting.opened,
        "notice": sitting.notice or (learner.trouble if learner else ""),
        "marks": [(*e, sheet.marks[e].status, sheet.marks[e].referents) for e in sheet.shown()],
        "current": current,
        "options": sheet.options[:_OPTIONS],
        "others": sheet.adviser.note(current) if current else (),
        **_scene(sitting, current),
        "is_finished": marking.is_finished,
        "can_undo": sheet.can_undo,
        "dialogs_left": len(left),
        "words_left": sum(_size(sitting, name) for name in left),
        "learned_from": learner and learner.proposer.dialogs,
        "is_learning": bool(learner and learner.is_learning),
    }


def _scene(sitting: Sitting, current: Edges | None) -> Mapping[str, object]:
    """As the speaker has it where the mention begins. `elsewhere` are the objects not in it."""
    dialog, settings = sitting.sheet.adviser.dialog, sitting.place.settings
    edges = current or (min(dialog.words, key=lambda name: dialog.words[name][0].span), 0, 0)
    onset = dialog.mention_at(edges).span.start
    rows, pose = offered(dialog, edges[0], onset)[:MOST], dialog.scene.pose_at(onset)
    names = sitting.referents()
    short = labels_for(dialog.scene.objects, names, settings.lexicon)
    # An ID such as door47 is a label already, and one that stays when objects are added.
    short = {name: text for name, text in short.items() if not _NOUN_AND_NUMBER.fullmatch(name)}
    known = {name: own[0] for name, own in dialog.scene.by_id.items()}
    labels = {name: (name in known and known[name].name) or short.get(name, name) for name in names}
    uses = Counter(labels.values())
    labels |= {name: f"{label} ({name})" for name, label in labels.items() if uses[label] > 1}
    things = [
        thing_data(row, settings, _picture(row.image), caption_of(row, settings)) for row in rows
    ]
    shown = {row.id for row in rows}
    return {
        "labels": [*labels.items()],
        "things": things,
        "elsewhere": [name for name in names if name not in shown],
        "pose": pose and place_of(pose),
    }


def _picture(path: str) -> str:
    return path and f"picture?path={quote(path)}"


def _size(sitting: Sitting, name: str) -> int:
    return sum(map(len, sitting.place.dialogs[name].dialog.words.values()))
