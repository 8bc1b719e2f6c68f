"""All that judges read and hear in a corpus's language, with English for what that lacks."""

from dataclasses import dataclass, replace
from pathlib import Path

from pipeline.bundle.practice import PRACTICE, PRACTICE_SOUND, read_practice, read_practice_sound
from pipeline.bundle.texts import TEXTS, Texts, english_entries, read_entries, shipped_entries
from pipeline.corpus.language import LANGUAGES, SHIPPED, language_code, language_file
from pipeline.corpus.names import first_few
from pipeline.design.question import DEFAULT_QUESTION, QUESTIONS
from pipeline.errors import Problem, SiturefError, input_error, legible, warning
from pipeline.formats.text import read_text

INSTRUCTIONS = "instructions.txt"
_ENGLISH = SHIPPED / "en"
_MOST_NAMED = 5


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
    reworded = _questions_file(question, code, TEXTS)
    own = _questions_file(question, code, INSTRUCTIONS) or found[INSTRUCTIONS]
    path = own or _ENGLISH / INSTRUCTIONS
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
    if found[PRACTICE_SOUND] not in (sound, language_file(None, language, PRACTICE_SOUND)):
        causes.append(f"{PRACTICE_SOUND} is not used without a {PRACTICE} beside it")
    remedy = f"Copy what is missing from {_ENGLISH} into this folder, and translate it."
    return Translation(
        question,
        Texts(code if entries else "en", entries | (shipped_entries(reworded) if reworded else {})),
        instructions,
        read_practice(practice, question),
        read_practice_sound(sound) if sound else b"",
        [warning(f"{LANGUAGES}/{code}", "; ".join(causes), remedy)] if causes else [],
    )


def _questions_file(question: str, code: str, name: str) -> Path | None:
    """A language's own files word the default question."""
    files = {
        path.parent.name: path for path in (QUESTIONS / question).glob(f"{LANGUAGES}/*/{name}")
    }
    return files.get(code) or files.get("en")


def _within(corpus: Path | None, file: str) -> str:
    path, folder = Path(file), legible(corpus or "")
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else file
