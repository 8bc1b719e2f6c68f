"""A simulated dialog's annotation and scene, in the several forms that a corpus may have."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pipeline.formats.anvil import Annotation, Track, write_anvil
from pipeline.formats.tables import write_table
from pipeline.formats.textgrid import write_textgrid
from pipeline.resources import ANVIL_SPECS
from scripts.sample.building import Building
from scripts.sample.conversation import DIRECTOR, Conversation, Reference, Speaker

_POSES_A_SECOND = 10
_SPAN_SPEC, _PRIMARY_SPEC = "spec.xml", "spec-aligned.xml"
_SETTINGS = """\
format = 1
name = "Sample corpus"
simulated = true
directors = ["{director}"]
test_dialogs = [{test_dialogs}]

[scene]
shared_ids = true
label_columns = ["colour"]

[study]
activity = "A director guides a follower through the rooms of a virtual building."
questions = ["What is your native language?"]
"""


@dataclass(frozen=True)
class Style:
    """Where the words are kept, and whether units and roles are `annotated`."""

    words: Literal["anvil", "TextGrid", "ctm"] = "anvil"
    annotated: bool = True
    utf16: bool = False


def write_shared(building: Building, test_dialogs: Sequence[str], folder: Path) -> None:
    names = ", ".join(f'"{name}"' for name in test_dialogs)
    _write(folder / "corpus.toml", _SETTINGS.format(director=DIRECTOR, test_dialogs=names))
    spec = (ANVIL_SPECS / "corpus.xml").read_text("utf-8").replace("giver", DIRECTOR)
    _write(folder / _SPAN_SPEC, spec)
    _write(folder / _PRIMARY_SPEC, re.sub(r'type="span" ref="[^"]*"', 'type="primary"', spec))
    objects = [(t.id, t.category, *_xy(t.place), t.colour) for t in building.things]
    write_table(folder / "objects.csv", ("id", "category", "x", "y", "colour"), objects)
    ends = {tuple(sorted((_xy(face.start), _xy(face.end)))) for face in building.faces}
    write_table(folder / "walls.csv", ("x1", "y1", "x2", "y2"), [a + b for a, b in sorted(ends)])


def write_dialog(talk: Conversation, name: str, style: Style, folder: Path) -> None:
    tracks = [
        track for who, speaker in talk.speakers.items() for track in _tracks(who, speaker, style)
    ]
    path = folder / f"{name}.anvil"
    spec = _SPAN_SPEC if style.words == "anvil" else _PRIMARY_SPEC
    write_anvil(Annotation.of(tracks, spec, [f"{name}.mp4"], {"coder": "simulation"}), path)
    if style.utf16:
        text = path.read_text("utf-8").replace('encoding="UTF-8"', 'encoding="UTF-16"', 1)
        path.write_bytes(f"\ufeff{text}".encode("utf-16-be"))
    if style.words == "TextGrid":
        tiers = [_words(f"{who} - words", speaker) for who, speaker in talk.speakers.items()]
        write_textgrid(tiers, folder / f"{name}.TextGrid")
    elif style.words == "ctm":
        words = sorted((*word, who) for who, s in talk.speakers.items() for word in s.words)
        lines = (f"{name} {who} {a:.2f} {b - a:.2f} {text}\n" for a, b, text, who in words)
        _write(folder / f"{name}.ctm", "".join(lines))
    write_table(folder / f"{name}.pose.csv", ("time", "x", "y", "heading"), _poses(talk))


def _tracks(who: str, speaker: Speaker, style: Style) -> Iterator[Track]:
    words = _words(f"{who}.words", speaker)
    layers = {"mentions": [(r.first, r.last, _labels(r, style)) for r in speaker.references]}
    if style.annotated:
        layers["units"] = [(first, last, {}) for first, last in speaker.units]
    if style.words == "anvil":
        yield words
    for layer, rows in layers.items():
        track = Track.span(f"{who}.{layer}", words, rows)
        if style.words != "anvil":
            track = Track.primary(
                track.name, [(e.start, e.end, e.attributes) for e in track.elements]
            )
        yield track


def _words(name: str, speaker: Speaker) -> Track:
    return Track.primary(name, [(a, b, {"token": text}) for a, b, text in speaker.words])


def _labels(reference: Reference, style: Style) -> dict[str, str]:
    labels = {"referent": ",".join(thing.id for thing in reference.things)}
    if style.annotated and reference.role:
        labels["role"] = reference.role
        if reference.role == "AGENT":
            labels["subject"] = "true"
    if reference.vague:
        labels["exclude"] = "vague"
    return labels


def _poses(talk: Conversation) -> Iterator[tuple[float, ...]]:
    """Ten samples a second while the follower moves, and one while they stand."""
    previous = None
    for index in range(talk.duration * _POSES_A_SECOND + 1):
        stance = talk.follower.stance_at(index / _POSES_A_SECOND)
        pose = (*_xy(stance.place), round(stance.heading % 360, 1))
        if pose != previous or index % _POSES_A_SECOND == 0:
            yield (stance.time, *pose)
        previous = pose


def _xy(place: complex) -> tuple[float, float]:
    return round(place.real, 2) + 0.0, round(place.imag, 2) + 0.0


def _write(path: Path, text: str) -> None:
    path.write_bytes(text.encode("utf-8"))
