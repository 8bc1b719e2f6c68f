"""The HCRC Map Task Corpus in its NXT layout: a giver talks a follower along a route."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from pipeline.errors import input_error
from pipeline.formats.cells import parse_number
from pipeline.formats.safe_xml import Node, place, read_xml
from pipeline.formats.tables import read_table
from pipeline.importers.imported import ImportedCorpus, ImportedDialog, ImportedSpeaker
from pipeline.importers.sources import DOWNLOAD_AGAIN, find_files
from pipeline.span import Span

_NITE = "{http://nite.sourceforge.net/}"
_WORD_FILES = ".timed-units.xml"
_POINTER = re.compile(r"id\(([^()]+)\)")
_LANDMARK = re.compile(r"(m\d+)_(.+)")
_CREDIT = (
    "HCRC Map Task Corpus (Anderson et al. 1991), (c) 2007 Human Communication Research Centre, "
    "Universities of Edinburgh and Glasgow"
)
_SETTINGS = {
    "directors": ["g"],
    # A category is the last word of a landmark's name, which for these two is not its noun.
    "lexicon": {"nouns": {"here": "treasure", "crash": "site"}},
    "study": {
        "activity": "The giver describes a route. The follower draws it, on a differing map.",
        "names": {"g": "Giver", "f": "Follower"},
    },
}


def read_maptask(source: Path) -> ImportedCorpus:
    notes: Counter[str] = Counter()
    paths = find_files(source, f"*.[gf]{_WORD_FILES}")
    dialogs: dict[str, ImportedDialog] = {}
    for path in paths:
        name, speaker = path.name.removesuffix(_WORD_FILES).rsplit(".", 1)
        dialog = dialogs.setdefault(
            name, ImportedDialog(name, {"g": ImportedSpeaker(), "f": ImportedSpeaker()})
        )
        if dialog.speakers[speaker].words:
            raise input_error(path, "this file is there twice", "Name the folder of one release.")
        moves = path.parent.parent / "moves" / f"{name}.{speaker}.moves.xml"
        _read_speech(dialog.speakers[speaker], path, moves, notes)
    references = paths[0].absolute().parent.parent.parent / "references.tsv"
    if references.exists():
        _add_mentions(dialogs, references, notes)
    _add_landmarks(list(dialogs.values()))
    # A name such as q1ec1 begins with its quad: four people who met only each other.
    groups: dict[str, list[str]] = defaultdict(list)
    for name in dialogs:
        groups[name[:2]].append(name)
    annotated = {name for name, dialog in dialogs.items() if _referents(dialog)}
    notes["dialogs kept without mentions, which only references.tsv beside Data gives"] += len(
        dialogs.keys() - annotated
    )
    # Every third quad with mentions: a rule that no result can have influenced.
    tested = [names for names in groups.values() if annotated.intersection(names)][2::3]
    settings: dict[str, object] = {"name": "HCRC Map Task", "credit": _CREDIT, **_SETTINGS}
    if tested:
        settings["test_dialogs"] = [name for names in tested for name in names]
    return ImportedCorpus(settings | {"groups": groups}, list(dialogs.values()), notes, ("move",))


def _read_speech(speech: ImportedSpeaker, path: Path, moves: Path, notes: Counter[str]) -> None:
    # Moves may begin or end on a silence, so each ID maps to the words before it and up to it.
    words_around: dict[str, tuple[int, int]] = {}
    for node in read_xml(path, f"{_NITE}root").iterchildren("tu", "sil", "noi"):
        before, token = len(speech.words), " ".join((node.text or "").split())
        if node.tag == "tu" and token:
            speech.words.append((Span(_time(node, "start", path), _time(node, "end", path)), token))
        else:
            notes["silences and noises skipped"] += 1
        words_around[node.get("id", "")] = before, len(speech.words)
    if not moves.exists():
        notes["speakers whose file of moves is absent"] += 1
        return
    covered: set[int] = set()
    for move in read_xml(moves, f"{_NITE}root").iterfind("move"):
        pointers = " ".join(child.get("href", "") for child in move.iterfind(f"{_NITE}child"))
        ids = _POINTER.findall(pointers)
        if not ids or not words_around.keys() >= set(ids):
            cause = f"the move points at nothing in {path.name}"
            raise input_error(moves, cause, DOWNLOAD_AGAIN, place(move))
        first, stop = words_around[ids[0]][0], words_around[ids[-1]][1]
        if first < stop:
            speech.units[first, stop - 1] = {"move": move.get("label", "")}
            covered.update(range(first, stop))
        else:
            notes["moves dropped because they hold no word"] += 1
    notes["words kept that are in no move"] += len(speech.words) - len(covered)


def _time(node: Node, attribute: str, path: Path) -> float:
    seconds = parse_number(node.get(attribute, ""))
    if seconds is None:
        raise input_error(path, f"the word's {attribute} is no time", DOWNLOAD_AGAIN, place(node))
    return seconds


def _add_mentions(dialogs: Mapping[str, ImportedDialog], path: Path, notes: Counter[str]) -> None:
    for row in read_table(path, ["dialog", "speaker", "start", "end", "referent"]).rows:
        where, dialog = f"line {row.line}", dialogs.get(row.text("dialog"))
        if dialog is None:
            notes["references dropped because their dialog is absent"] += 1
            continue
        speech = dialog.speakers.get(row.text("speaker").lower())
        if speech is None:
            cause = f"the speaker is {row.text('speaker')!r}"
            raise input_error(path, cause, "Write g for the giver and f for the follower.", where)
        first = bisect_left(speech.words, row.number("start"), key=_midpoint)
        last = bisect_right(speech.words, row.number("end"), key=_midpoint) - 1
        if first > last:
            raise input_error(path, "the reference covers no word", "Correct its times.", where)
        referents = [each.strip() for each in row.text("referent").split(",") if each.strip()]
        speech.add_mention(first, last, referents, notes)


def _midpoint(word: tuple[Span, str]) -> float:
    return word[0].midpoint


def _referents(dialog: ImportedDialog) -> set[str]:
    mentions = (ids for speech in dialog.speakers.values() for ids in speech.mentions.values())
    return {referent for ids in mentions for referent in ids}


def _add_landmarks(dialogs: Sequence[ImportedDialog]) -> None:
    """A dialog gets every landmark that anyone mentions on its map, such as m12_old_mill."""
    maps: dict[str, dict[str, str]] = defaultdict(dict)
    for dialog in dialogs:
        for referent in _referents(dialog):
            chart, name = _split(referent)
            maps[chart][referent] = name
    for dialog in dialogs:
        charts = {_split(referent)[0] for referent in _referents(dialog)}
        for referent, name in sorted(item for chart in charts for item in maps[chart].items()):
            dialog.objects.append({"id": referent, "category": name.split()[-1], "name": name})


def _split(referent: str) -> tuple[str, str]:
    chart, name = found.groups() if (found := _LANDMARK.fullmatch(referent)) else ("", referent)
    return chart, name.replace("_", " ").strip() or referent
