"""Turns a `Context` into the message that asks for its phrase."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import jinja2
from jinja2 import meta
from jinja2.sandbox import SandboxedEnvironment

from pipeline.corpus.frame import Head, Mod
from pipeline.corpus.scene import SceneObject
from pipeline.corpus.settings import Settings
from pipeline.discourse.phrases import noun_for, read_phrase
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import input_error
from pipeline.features.space import bearing, is_visible
from pipeline.formats.text import read_text
from pipeline.systems.protocol import Context

GAP = "____"
MOST_OBJECTS, _MOST_CALLED = 30, 3
_VARIABLES = ("activity", "speaker", "dialog", "target", "neighbours", "case", "pictures")
_LISTED = f"A template can use {', '.join(_VARIABLES)}, each written like {{{{ dialog }}}}."


@dataclass(frozen=True)
class ShownObject:
    """What a template knows of an object. An ID may be a file's name, so it has a `label`."""

    label: str
    noun: str
    name: str
    x: float | None
    y: float | None
    size: str
    shade: str
    attributes: Mapping[str, str]
    angle: int | None
    distance: float | None
    visible: bool | None
    called: tuple[str, ...]


class Prompt:
    def __init__(self, file: Path, settings: Settings) -> None:
        self._file, self._settings, self.text = file, settings, read_text(file)
        self._vocabulary = Vocabulary(settings.lexicon)
        environment = SandboxedEnvironment(
            undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        try:
            used = meta.find_undeclared_variables(environment.parse(self.text))
            self._template = environment.from_string(self.text)
        except jinja2.TemplateSyntaxError as error:
            where = f"line {error.lineno}"
            raise input_error(file, str(error.message), "Write it in Jinja.", where) from None
        if unknown := sorted(used - set(_VARIABLES)):
            raise input_error(file, f"there is no variable {unknown[0]}", _LISTED)
        if used.isdisjoint(("dialog", "target")):
            raise input_error(file, "it shows neither the dialog nor the target", _LISTED)

    def written(self, context: Context, has_pictures: bool) -> str:
        rows, names = shown_objects(context), self._settings.study.names
        labels = {row.id: label for label, row in rows.items()}
        shown = {row.id: self._shown(label, row, context) for label, row in rows.items()}
        values = {
            "activity": self._settings.study.activity,
            "speaker": names.get(context.speaker, context.speaker),
            "dialog": "\n".join(_marked_turns(context, labels, names)),
            "target": shown.pop(context.referent),
            "neighbours": list(shown.values()),
            "case": context.case,
            "pictures": has_pictures,
        }
        try:
            return self._template.render(values).strip()
        except Exception as error:  # a template may call any method of a text or a number
            remedy = "See docs/chat.md for what each variable holds."
            raise input_error(self._file, f"it cannot be filled in: {error}", remedy) from None

    def _shown(self, label: str, row: SceneObject, context: Context) -> ShownObject:
        scene, pose = self._settings.scene, context.pose
        angle = distance = visible = None
        if pose and row.x is not None and row.y is not None:
            angle = round(bearing(pose, row.x, row.y))
            distance = round(math.hypot(row.x - pose.x, row.y - pose.y), 1)
            visible = is_visible(pose, row.x, row.y, context.walls, scene.field_of_view)
        columns = (c for c in scene.features if c not in (scene.size_column, scene.shade_column))
        said = (each.text for each in context.mentions[::-1] if set(each.referents) == {row.id})
        return ShownObject(
            label=label,
            noun=noun_for(row.category, self._settings.lexicon),
            name=row.name,
            x=row.x,
            y=row.y,
            size=row.extra.get(scene.size_column, ""),
            shade=row.extra.get(scene.shade_column, ""),
            attributes={column: row.extra[column] for column in columns if row.extra.get(column)},
            angle=angle,
            distance=distance,
            visible=visible,
            called=tuple(dict.fromkeys(filter(self._describes, said)))[:_MOST_CALLED][::-1],
        )

    def _describes(self, text: str) -> bool:
        frame = read_phrase(text.split(), self._vocabulary, ()).frame
        return bool(frame and (frame.head is Head.NOUN or frame.mod is Mod.PRESENT))


def shown_objects(context: Context) -> dict[str, SceneObject]:
    """By label. Of very many, the target's kind comes first, and then what is nearest to it."""
    # Without an objects table, they are those that have been mentioned.
    mentioned = (name for each in context.mentions for name in each.referents)
    things = context.objects or [SceneObject(name, "") for name in mentioned]
    rows = {row.id: row for row in things}
    target = rows.setdefault(context.referent, SceneObject(context.referent, context.noun))

    def remoteness(row: SceneObject) -> tuple[bool, bool, float]:
        far = math.dist((row.x or 0, row.y or 0), (target.x or 0, target.y or 0))
        return row is not target, row.category != target.category, far

    kept = sorted(row.id for row in sorted(rows.values(), key=remoteness)[:MOST_OBJECTS])
    return {f"#{number}": rows[name] for number, name in enumerate(kept, 1)}


def _marked_turns(
    context: Context, labels: Mapping[str, str], names: Mapping[str, str]
) -> Iterator[str]:
    """A mention is written [the door](#2)."""
    marks: dict[int | None, list[tuple[int, str]]] = defaultdict(list)
    for each in context.mentions:
        if meant := ", ".join(labels[name] for name in sorted(set(each.referents) & set(labels))):
            marks[each.turn] += [(each.start, "["), (each.end, f"]({meant})")]
    for at, turn in enumerate(context.turns):
        text = turn.text
        for place, mark in sorted(marks[at], key=lambda each: each[0])[::-1]:
            text = text[:place] + mark + text[place:]
        if at == len(context.turns) - 1:
            text = f"{text} {GAP}".lstrip()
        yield f"{names.get(turn.speaker, turn.speaker)}: {text}"
