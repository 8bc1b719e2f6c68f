"""CoNLL-U with coreference in `Entity=`, as in GUM and CorefUD. Each document is a dialog."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import conllu
from conllu.exceptions import ParseException

from pipeline.checking.language import guess_language
from pipeline.errors import input_error
from pipeline.formats.text import read_text
from pipeline.importers.imported import ImportedCorpus, ImportedDialog, ImportedSpeaker
from pipeline.importers.sources import find_files

_WRITER = "writer"
# An opening with its fields, which may close at once, or a closing.
_BRACKET = re.compile(r"\(([^()]+)(\))?|([^()]+)\)")
_MEND = "Mend the file; validate.py of Universal Dependencies finds such faults."


def read_conllu(source: Path) -> ImportedCorpus:
    dialogs: dict[str, ImportedDialog] = {}
    notes: Counter[str] = Counter()
    for path in [source] if source.is_file() else find_files(source, "*.conllu"):
        dialog, id_field = None, 0
        for where, sentence in _sentences(path):
            told = sentence.metadata
            if dialog is None or "newdoc" in told or "newdoc id" in told:
                name = told.get("newdoc id") or path.stem + f"-{len(dialogs) + 1}" * bool(dialog)
                name = re.sub(r"[^A-Za-z0-9_-]+", "_", name).lstrip("_-")[:100]
                if name.lower() in dialogs:
                    cause = f"two documents are called {name!r}"
                    raise input_error(path, cause, "Give each its own `newdoc id`.", where)
                dialog = dialogs[name.lower()] = ImportedDialog(name, defaultdict(ImportedSpeaker))
            if fields := (told.get("global.Entity") or "").lower():
                id_field = max(
                    0, *(n * (f in ("eid", "grp")) for n, f in enumerate(fields.split("-")))
                )
            try:
                _add(sentence, dialog, id_field, notes)
            except ValueError as error:
                raise input_error(path, str(error), _MEND, where) from error
    said = Counter(w for d in dialogs.values() for s in d.speakers.values() for _, w in s.words)
    settings = {"name": source.resolve().stem, "times": "nominal"}
    if language := guess_language([said], source if source.is_dir() else source.parent):
        settings["language"] = language
    return ImportedCorpus(settings, list(dialogs.values()), notes)


def _sentences(path: Path) -> Iterator[tuple[str, conllu.TokenList]]:
    """One at a time, since the library's errors name no line."""
    numbered = enumerate(read_text(path).split("\n"), 1)
    told: dict[str, str] = {}
    for is_filled, group in groupby(numbered, lambda each: bool(each[1].strip())):
        lines = list(group)
        for number, line in lines if is_filled else ():
            if line[0] != "#" and (count := line.rstrip().count("\t") + 1) != 10:
                cause = f"this line has {count} column(s) between tabs, and a word has 10"
                raise input_error(path, cause, _MEND, f"line {number}")
        where = f"the sentence at line {lines[0][0]}"
        try:
            text = "\n".join(line for _, line in lines)
            found = conllu.parse(text, field_parsers={"misc": lambda cells, at: cells[at]})
        except ParseException as error:
            raise input_error(path, str(error)[:200], _MEND, where) from error
        for sentence in found:
            sentence.metadata.update(told | sentence.metadata)
            # Comments that stand apart belong to the next sentence.
            told = {} if sentence else sentence.metadata
            if sentence:
                yield where, sentence


def _add(
    sentence: conllu.TokenList, dialog: ImportedDialog, id_field: int, notes: Counter[str]
) -> None:
    """Words are as written, so a mention of "it" in "it's" has the whole word."""
    words: list[str] = []
    opened: dict[str, list[int]] = defaultdict(list)
    mentions: list[tuple[str, int, int]] = []
    joined_until = 0
    for token in sentence:
        number = token["id"]
        is_empty = isinstance(number, tuple) and number[1] == "."
        if not is_empty and (isinstance(number, tuple) or (number or 0) > joined_until):
            words.append(token["form"])
            joined_until = number[2] if isinstance(number, tuple) else 0
        marks = re.search(r"(?:^|\|)Entity=([^|]*)", token["misc"] or "")
        for fields, closes, closed in _BRACKET.findall(marks[1].strip() if marks else ""):
            entity = closed or "".join(fields.split("-")[id_field : id_field + 1])
            if fields:
                opened[entity].append(len(words) - 1 + is_empty)
            if closes or closed:
                if not opened[entity]:
                    raise ValueError(f"a mention of {entity[:40]} ends, and none has begun")
                mentions.append((entity, opened[entity].pop(), len(words) - 1))
    if unclosed := [entity for entity, starts in opened.items() if starts]:
        raise ValueError(f"a mention of {unclosed[0][:40]} does not end within its sentence")
    speaker = (sentence.metadata.get("speaker") or _WRITER).lstrip("#")
    offset = dialog.add_message(speaker, words)
    for entity, first, last in mentions:
        if "[" in entity:
            notes["mentions left out, since other words lie between their parts"] += "[1/" in entity
        elif first > last:
            notes["mentions left out, since they have no word"] += 1
        else:
            name = f"e{entity}" if entity.isdigit() else entity
            dialog.speakers[speaker].add_mention(offset + first, offset + last, [name], notes)
