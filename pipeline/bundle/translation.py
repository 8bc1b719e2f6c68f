"""All that judges read and hear in a corpus's language, with English for what that lacks."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import msgspec

from pipeline.bundle.texts import TEXTS, Texts, english_entries, read_entries, shipped_entries
from pipeline.corpus.language import LANGUAGES, SHIPPED, language_code, language_file
from pipeline.corpus.names import first_few
from pipeline.design.question import DEFAULT_QUESTION, QUESTIONS, form_of
from pipeline.errors import Problem, SiturefError, input_error, legible, warning
from pipeline.formats.text import read_bytes, read_text

INSTRUCTIONS = "instructions.txt"
_ENGLISH = SHIPPED / "en"
_MOST_NAMED = 5
PRACTICE, PRACTICE_SOUND = "practice.json", "practice.mp3"
_Text = Annotated[str, msgspec.Meta(min_length=1)]
_Seconds = Annotated[float, msgspec.Meta(ge=0)]


@dataclass(frozen=True, eq=False)
class Translation:
    """`sound` is the practice item's, or empty. There is at most one warning."""

    question: str
    texts: Texts
    instructions: str
    practice: dict[str, object]
    sound: bytes
    warnings: list[Problem]


def load_translation(
    corpus: Path | None, language: str, question: str = DEFAULT_QUESTION
) -> Translation:
    try:
        return _load(corpus, language, question)
    except SiturefError as error:
        # Like all files of a corpus, they are named from its folder.
        named = (replace(each, file=_within(corpus, each.file)) for each in error.problems)
        raise SiturefError(*named) from None


def translation_problems(corpus: Path, language: str) -> list[Problem]:
    """The errors that would stop an export, or else its warning."""
    try:
        return load_translation(corpus, language).warnings
    except SiturefError as error:
        return list(error.problems)


def _load(corpus: Path | None, language: str, question: str) -> Translation:
    code = language_code(language)
    found = {
        name: language_file(corpus, language, name)
        for name in (TEXTS, INSTRUCTIONS, PRACTICE, PRACTICE_SOUND)
    }
    entries: dict[str, str] = {}
    for path in filter(None, dict.fromkeys([language_file(None, language, TEXTS), found[TEXTS]])):
        entries |= read_entries(path)
    reworded, own, lacking = _questions_wording(corpus, language, question)
    path = own or found[INSTRUCTIONS] or _ENGLISH / INSTRUCTIONS
    if not (instructions := read_text(path).strip()):
        raise input_error(path, "the file is empty", "Write the instructions, or remove it.")
    practice = found[PRACTICE] or _ENGLISH / PRACTICE
    # The sound of any other folder would say other words, or say them at other times.
    beside = (path for path in practice.parent.iterdir() if path.name.lower() == PRACTICE_SOUND)
    sound = min(beside, default=None)
    missing = [name for name in (TEXTS, INSTRUCTIONS, PRACTICE) if not found[name]]
    if found[TEXTS] and (names := [name for name in english_entries() if name not in entries]):
        share = f"{len(names)} of the {len(english_entries())} entries of {TEXTS}"
        missing.append(f"{share} ({first_few(names, _MOST_NAMED)})")
    causes = [f"judges get English in place of {', '.join(missing)}"] if missing else []
    causes += [f"judges are asked in English, for want of {lacking}"] if lacking else []
    if found[PRACTICE_SOUND] not in (sound, language_file(None, language, PRACTICE_SOUND)):
        causes.append(f"{PRACTICE_SOUND} is not used without a {PRACTICE} beside it")
    remedy = f"Copy what is missing from {_ENGLISH} into this folder, and translate it."
    if lacking:
        remedy += f" The question's two files are in {QUESTIONS / question / LANGUAGES / 'en'}."
    return Translation(
        question,
        Texts(code if entries else "en", entries | reworded),
        instructions,
        _read_practice(practice, question),
        _read_practice_sound(sound) if sound else b"",
        [warning(f"{LANGUAGES}/{code}", "; ".join(causes), remedy)] if causes else [],
    )


def _questions_wording(
    corpus: Path | None, language: str, question: str
) -> tuple[dict[str, str], Path | None, str]:
    """Its entries, its instructions, and what of those is in English for want of a translation.

    A language's own files word the default question. A corpus words any other in two files that
    are named after it.
    """
    shipped = {path.name: path for path in (QUESTIONS / question).glob(f"{LANGUAGES}/*")}
    if not shipped:
        return {}, None, ""
    original, translated = shipped["en"] / TEXTS, shipped.get(language_code(language))
    english = shipped_entries(original)
    entries = shipped_entries(translated / TEXTS) if translated else {}
    if own := language_file(corpus, language, f"{question}.toml"):
        entries |= read_entries(own, original)
    instructions = language_file(corpus, language, f"{question}.txt")
    lacking = [] if instructions or translated else [f"{question}.txt"]
    if names := [name for name in english if name not in entries]:
        lacking.append(f"{question}.toml with {first_few(names, _MOST_NAMED)}")
    usual = (translated or shipped["en"]) / INSTRUCTIONS
    return english | entries, instructions or usual, " and ".join(lacking)


def _within(corpus: Path | None, file: str) -> str:
    path, folder = Path(file), legible(corpus or "")
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else file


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
    """practice.json: the invented item that judges try first."""

    title: _Text
    turns: list[_Turn]
    things: list[_Thing]
    pose: tuple[float, float, float] | None
    option_1: _Text
    option_2: _Text


def _read_practice(path: Path, question: str) -> dict[str, object]:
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
    form = form_of(question)
    options = dict(zip(form.OPTIONS, (item.option_1, item.option_2), strict=False))
    until = gaps[0]["start"] if form.HIDES_TARGET else None
    return {
        "dialog": {"name": item.title, "walls": [], "poses": [], "labels": {}, "turns": item.turns},
        "things": [
            msgspec.structs.asdict(each) | {"caption": each.category} for each in item.things
        ],
        "trial": {"trial": "practice", **gaps[0], "pose": item.pose, "until": until, **options},
    }


def _read_practice_sound(path: Path) -> bytes:
    sound = read_bytes(path)
    # A tag, or the first bits of a frame.
    if not sound.startswith((b"ID3", *(bytes([0xFF, second]) for second in range(0xE0, 0xFE)))):
        raise input_error(path, "this is no MP3 file", "Save the sound as MP3, or remove the file.")
    return sound
