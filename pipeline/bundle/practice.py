"""A language's practice.json: the invented item that judges try first."""

from pathlib import Path
from typing import Annotated

import msgspec

from pipeline.corpus.language import SHIPPED
from pipeline.design.question import form_of
from pipeline.errors import input_error
from pipeline.formats.text import read_bytes, read_text

PRACTICE, PRACTICE_SOUND = "practice.json", "practice.mp3"
_Text = Annotated[str, msgspec.Meta(min_length=1)]
_Seconds = Annotated[float, msgspec.Meta(ge=0)]


class _Closed(msgspec.Struct, forbid_unknown_fields=True):
    pass


class _Turn(_Closed):
    speaker: _Text
    # Start, end, text, and whether it is the gap, whose text is the target's ID.
    tokens: Annotated[list[tuple[_Seconds, _Seconds, _Text, bool]], msgspec.Meta(min_length=1)]


class _Thing(_Closed):
    id: _Text
    category: str
    x: float
    y: float


class _Practice(_Closed):
    title: _Text
    turns: list[_Turn]
    things: list[_Thing]
    pose: tuple[float, float, float] | None
    option_1: _Text
    option_2: _Text


def read_practice(path: Path, question: str) -> dict[str, object]:
    """The dialog, the things and the trial, as the page has those of a study."""
    try:
        item = msgspec.json.decode(read_text(path), type=_Practice)
    except (msgspec.MsgspecError, RecursionError) as error:
        remedy = f"Copy {SHIPPED / 'en' / PRACTICE}, and change only its words and numbers."
        raise input_error(path, f"this is no practice item ({error})", remedy) from None
    gaps = [
        {"turn": number, "token": place, "start": start, "end": end, "target": text}
        for number, turn in enumerate(item.turns)
        for place, (start, end, text, is_gap) in enumerate(turn.tokens)
        if is_gap
    ]
    if len(gaps) != 1:
        remedy = "End the gap's token with true, and all others with false."
        raise input_error(path, f"it has {len(gaps)} gaps, and needs one", remedy, "entry turns")
    if (target := gaps[0]["target"]) not in [thing.id for thing in item.things]:
        remedy = "Give the gap the id of one of the things as its text."
        raise input_error(path, f"the gap's {target!r} is none of them", remedy, "entry things")
    # A question takes as many of the two phrases as it shows.
    options = dict(zip(form_of(question).OPTIONS, (item.option_1, item.option_2), strict=False))
    return {
        "dialog": {"name": item.title, "walls": [], "poses": [], "labels": {}, "turns": item.turns},
        "things": item.things,
        "trial": {"trial": "practice", **gaps[0], "pose": item.pose, **options},
    }


def read_practice_sound(path: Path) -> bytes:
    sound = read_bytes(path)
    # A tag, or the first bits of a frame.
    if not sound.startswith((b"ID3", *(bytes([0xFF, second]) for second in range(0xE0, 0xFE)))):
        raise input_error(path, "this is no MP3 file", "Save the sound as MP3, or remove the file.")
    return sound
