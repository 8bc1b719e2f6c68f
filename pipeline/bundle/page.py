"""The judges' page, its data and their instructions, from `assets/`, a question and a language.

The question brings its controls in page.html, their keys in keys.html, page.css, and page.js, which
defines `createQuestion` as app.js calls it.
The audit has its own list of what may stand in the data.
"""

import base64
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from html import escape
from pathlib import Path
from urllib.parse import quote

import msgspec

from pipeline.bundle.dialogs import BlindDialog
from pipeline.bundle.other_tools import options_of
from pipeline.bundle.texts import fill_in
from pipeline.bundle.translation import Translation
from pipeline.corpus.dialog import Word
from pipeline.corpus.lexicon import Lexicon
from pipeline.corpus.scene import Pose, SceneObject
from pipeline.corpus.settings import Settings
from pipeline.design.blinding import Blank
from pipeline.design.choices import caption_of
from pipeline.design.keys import Key, Source, Trial
from pipeline.design.question import QUESTIONS, form_of
from pipeline.discourse.phrases import noun_for
from pipeline.formats.cells import parse_number

ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ("dom", "store", "transcript", "player", "map", "scene", "items", "ending")
_SLOT = re.compile(r"\{\{ ([\w.]+) \}\}")
# What stands for the placeholders of the texts in page.html.
_MARKUP = {
    "count": '<strong class="trial-count"></strong>',
    "label": '<span class="blank current">B2</span>',
}
FORMAT = 1
# Seconds between the poses that move the listener on the map.
_POSE_STEP = 0.2
_SHORT_ID = re.compile(r"[^\W\d_][\w-]{0,7}")
_Json = dict[str, object]


def page_text(data: object, translation: Translation) -> str:
    before, after = page_frame(translation)
    return before + _inline(data) + after


@lru_cache(maxsize=1)
def page_frame(translation: Translation) -> tuple[str, str]:
    """All of the page before and after its data. Only the question and the language shape it."""
    own = QUESTIONS / translation.question
    texts, sound = translation.texts.for_page(), base64.b64encode(translation.sound).decode()
    constants = {
        "texts": texts,
        "optionNames": form_of(translation.question).OPTIONS,
        "hidesTarget": form_of(translation.question).HIDES_TARGET,
        "practice": translation.practice,
        "practiceSound": sound and f"data:audio/mpeg;base64,{sound}",
    }
    script = "".join(f"const {name} = {_inline(value)};\n" for name, value in constants.items())
    scripts = [*(ASSETS / f"{name}.js" for name in _SCRIPTS), own / "page.js", ASSETS / "app.js"]
    script += _joined(*scripts)
    slots = {name: fill_in(escape(text), _MARKUP) for name, text in texts.items()}
    slots |= {"language": escape(translation.texts.language)}
    slots |= {"style": _joined(ASSETS / "page.css", own / "page.css"), "script": script}
    frame = _joined(ASSETS / "page.html")
    for name in ("page.html", "keys.html"):
        frame = frame.replace(f"<!-- question:{name} -->", _joined(own / name))
    # In one pass, so that nothing in a user's text is taken for a slot.
    before, after = (
        _SLOT.sub(lambda slot: slots[slot[1]], half) for half in frame.split("{{ data }}")
    )
    return before, after


def instructions_text(key: Key, settings: Settings, translation: Translation) -> str:
    parts, texts = [translation.instructions], translation.texts
    parts += (f"{n}: {s.question} (1 = {s.low}, 7 = {s.high})" for n, s in key.scales.items())
    parts += [texts["instructions.phones"], texts["alert.phone"]]
    if settings.study.activity:
        parts += [texts["instructions.activity"], settings.study.activity.strip()]
    if settings.study.instructions:
        parts += [texts["instructions.researcher"], settings.study.instructions.strip()]
    if key.simulated:
        parts.append(texts["welcome.simulated"])
    return "\n\n".join(filter(None, [*parts, settings.credit])) + "\n"


def _inline(value: object) -> str:
    """Without a raw "<", no text of a corpus can close the script or open a comment."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def _joined(*files: Path) -> str:
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


def page_data(
    key: Key, trials: Sequence[Trial], dialogs: Mapping[str, BlindDialog], settings: Settings
) -> _Json:
    """`dialogs` are those of this judge's `trials`."""
    numbers = {name: number for number, name in enumerate(dialogs)}
    # Each object as it stands at some time is stored once, and so is each list of them.
    things: dict[bytes, int] = {}
    scenes: dict[tuple[int, ...], int] = {}
    numbered: dict[tuple[str, int], int] = {}

    def number_of(row: SceneObject, dialog: str) -> int:
        if (dialog, id(row)) not in numbered:
            thing = msgspec.json.encode(_thing(row, dialogs[dialog], settings))
            numbered[dialog, id(row)] = things.setdefault(thing, len(things))
        return numbered[dialog, id(row)]

    rows, last_items = [], {trial.dialog: trial.item for trial in trials}
    for trial in trials:
        shown = dialogs[trial.dialog]
        view = tuple(number_of(row, trial.dialog) for row in shown.views[trial.item].values())
        scene = scenes.setdefault(view, len(scenes))
        place = {"dialog": numbers[trial.dialog], "scene": scene}
        rows.append(_trial(trial, shown) | options_of(key.question, trial) | place)
    return {
        "format": FORMAT,
        "key": key.id,
        "judge": trials[0].judge,
        "simulated": key.simulated,
        "credit": settings.credit,
        "instructions": settings.study.instructions,
        "activity": settings.study.activity,
        "names": settings.study.names,
        "questions": settings.study.questions,
        "scales": [*key.scales.values()],
        "field_of_view": settings.scene.field_of_view,
        "trials": rows,
        "things": [msgspec.Raw(thing) for thing in things],
        "scenes": [*scenes],
        "dialogs": [
            _dialog(shown, last_items[n], settings.lexicon) for n, shown in dialogs.items()
        ],
    }


def _trial(trial: Trial, shown: BlindDialog) -> _Json:
    item = shown.items[trial.item]
    turn, token = shown.transcript.places[item.id]
    blank = shown.transcript.blank_of(item.id)
    pose = shown.stimulus.dialog.scene.pose_at(item.phrase.start)
    start, end = round(blank.span.start, 3), round(blank.span.end, 3)
    until = shown.transcript.played_until(item.id)
    pointer: _Json = {"target": item.referent, "known_as": " ".join(item.known_as.split())}
    if item.choices:
        # The phrase appears as the sound stops. An attention check names an object by its ID.
        until, pointer = start, {"shows_ids": Source.CHECK in trial.sources}
    return {
        "trial": trial.trial,
        "turn": turn,
        "token": token,
        "start": start,
        "end": end,
        # When the video shows what the map does.
        "moment": round(item.phrase.start if _keeps_time(shown) else (start + end) / 2, 3),
        "until": until,
        **pointer,
        "pose": pose and place_of(pose),
    }


def _keeps_time(shown: BlindDialog) -> bool:
    return shown.stimulus.is_played and not shown.stimulus.cuts.length


def _dialog(shown: BlindDialog, last_item: str, lexicon: Lexicon) -> _Json:
    scene, is_hidden = shown.stimulus.dialog.scene, shown.stimulus.hides_targets
    picture = shown.pictures.get(shown.stimulus.recordings.picture)
    targets = (item.referent for item in shown.items.values())
    return {
        "audio": quote(shown.audio),
        "video": quote(shown.video),
        "picture": picture.name if picture else "",
        "walls": [(wall.x1, wall.y1, wall.x2, wall.y2) for wall in scene.walls],
        # The listener's way across a cut would show how long that was, or lead to the target.
        "poses": list(_path(scene.poses)) if _keeps_time(shown) and not is_hidden else [],
        # A picture of the scene may have the IDs written on it.
        "labels": {} if picture or is_hidden else labels_for(scene.objects, targets, lexicon),
        "turns": [
            {"speaker": turn.speaker, "tokens": [_token(word) for word in turn.words]}
            for turn in shown.transcript.sent_for(last_item)
        ],
    }


def labels_for(
    rows: Iterable[SceneObject], others: Iterable[str], lexicon: Lexicon
) -> dict[str, str]:
    """By ID, such as "car 3". Numbers follow the objects table. IDs like B2 are kept."""
    categories = {row.id: row.category for row in rows}
    names = dict.fromkeys([*categories, *others])
    if all(_SHORT_ID.fullmatch(name) for name in names):
        return {}
    counts: Counter[str] = Counter()
    labels = {}
    for name in names:
        noun = noun_for(categories.get(name, ""), lexicon)
        counts[noun] += 1
        labels[name] = f"{noun} {counts[noun]}"
    return labels


def _token(word: Word) -> tuple[float, float, str, bool]:
    return round(word.span.start, 3), round(word.span.end, 3), word.text, isinstance(word, Blank)


def place_of(pose: Pose) -> tuple[float, float, float]:
    return pose.x, pose.y, round(pose.heading, 1)


def _path(poses: Sequence[Pose]) -> Iterator[tuple[float, ...]]:
    due = -math.inf
    for pose in poses:
        if pose.time >= due:
            due = pose.time + _POSE_STEP * 0.99
            yield round(pose.time, 3), *place_of(pose)


def _thing(row: SceneObject, shown: BlindDialog, settings: Settings) -> _Json:
    picture, is_offered = shown.pictures.get(row.image), shown.stimulus.hides_targets
    return thing_data(
        row, settings, picture.name if picture else "", caption_of(row, settings) * is_offered
    )


def thing_data(row: SceneObject, settings: Settings, image: str, caption: str) -> _Json:
    """As map.js draws it."""

    def scale(column: str) -> float | None:
        value = parse_number(row.extra.get(column, ""))
        return None if value is None else max(-1.0, min(1.0, value))

    values = {
        "id": row.id,
        "category": row.category and noun_for(row.category, settings.lexicon),
        "name": row.name,
        "caption": caption,
        "x": row.x,
        "y": row.y,
        "size": scale(settings.scene.size_column),
        "shade": scale(settings.scene.shade_column),
        "image": image,
    }
    return {name: value for name, value in values.items() if value not in (None, "")}
