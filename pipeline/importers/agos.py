"""A Game Of Sorts: two players rank nine pictures, over several rounds."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import msgspec

from pipeline.corpus.scene import PICTURE_ENDINGS
from pipeline.errors import input_error
from pipeline.importers.imported import ImportedCorpus, ImportedDialog, ImportedSpeaker
from pipeline.importers.sources import DOWNLOAD_AGAIN, find_file, json_lines

_NOUNS = {
    "dogs": "dog",
    "cars": "car",
    "pastries": "pastry",
    "phones": "phone",
    "paintings": "painting",
}
_BOARD_WIDTH = 3
_TOKEN = re.compile(r"&(?:gt|lt|amp|quot);|'?\w+(?:['-]\w+|(?<=\d)[.,]\d+)*|([^\w\s])\1*")
_SETTINGS = {
    "name": "A Game Of Sorts",
    "credit": "A Game Of Sorts, by Willemsen, Kalpakchi and Skantze (LREC 2022); MIT licence",
    "times": "nominal",
    "directors": ["a", "b"],
    "scene": {"shared_ids": True},
    "study": {
        "activity": "Two players rank the same nine pictures. Each has them in another order.",
        "names": {"a": "Player A", "b": "Player B"},
    },
}


class _Record(msgspec.Struct):
    interaction_id: str
    round_number: int


class _Event(_Record):
    game_id: str
    username: str
    timestamp: int
    message_number: int | None = None
    body_text: str | None = None


class _Mention(msgspec.Struct):
    mention: str
    image_ids: list[str | None]
    start: int
    end: int


class _Annotated(_Record):
    message_number: int
    annotations: list[_Mention]


class _Place(msgspec.Struct):
    position: int
    image_id: str


class _Board(_Record):
    username: str
    mapping: list[_Place]


_Mentions = dict[tuple[str, int, int | None], list[_Mention]]


def read_agos(source: Path) -> ImportedCorpus:
    notes: Counter[str] = Counter()
    log = find_file(source, "*log_interaction_all.jsonl")
    messages: dict[str, list[_Event]] = defaultdict(list)
    for event in json_lines(log, _Event):
        if event.body_text is None:
            notes["lock events skipped, which are not messages"] += 1
        else:
            messages[event.interaction_id].append(event)
    mentions: _Mentions = defaultdict(list)
    for each in json_lines(find_file(source, "annotations.jsonl"), _Annotated):
        mentions[each.interaction_id, each.round_number, each.message_number] += each.annotations
    boards: dict[str, list[_Board]] = defaultdict(list)
    for board in json_lines(find_file(source, "*board_mappings.jsonl"), _Board):
        boards[board.interaction_id].append(board)
    dialogs = [
        _dialog(messages[name], mentions, boards[name], notes, log) for name in sorted(messages)
    ]
    pictures = _add_pictures(dialogs, source, notes)
    notes["mentions dropped because their message is absent"] += sum(map(len, mentions.values()))
    return ImportedCorpus(_SETTINGS, dialogs, notes, files=pictures)


def _add_pictures(
    dialogs: Sequence[ImportedDialog], source: Path, notes: Counter[str]
) -> dict[str, Path]:
    """Each is named by its object's ID, anywhere below a folder `images`."""
    found = {
        name: path
        for path in sorted(source.rglob("images/**/*"))
        if path.suffix.lower() in PICTURE_ENDINGS and path.is_file()
        for name in (path.name, path.stem)
    }
    ids = {str(row["id"]) for dialog in dialogs for row in dialog.objects}
    notes["objects without a picture in images/"] += len(ids - found.keys())
    names = {name: f"images/{found[name].name}" for name in ids & found.keys()}
    for dialog in dialogs if names else ():
        dialog.objects = [{**row, "image": names.get(str(row["id"]), "")} for row in dialog.objects]
    return {copy: found[name] for name, copy in names.items()}


def _dialog(
    messages: list[_Event],
    mentions: _Mentions,
    boards: list[_Board],
    notes: Counter[str],
    log: Path,
) -> ImportedDialog:
    """Takes the mentions that it uses out of `mentions`."""
    messages = sorted(messages, key=lambda each: (each.round_number, each.timestamp))
    name = messages[0].interaction_id
    users = dict.fromkeys([each.username for each in messages] + [each.username for each in boards])
    if len(users) > 2:
        raise input_error(log, f"the game {name} has more than two players", DOWNLOAD_AGAIN)
    speakers = dict(zip(users, "ab", strict=False))
    dialog = ImportedDialog(name, {speaker: ImportedSpeaker() for speaker in "ab"})
    round_starts: dict[int, float] = {}
    for message in messages:
        round_starts.setdefault(message.round_number, dialog.end + 0.5)
        marked = mentions.pop((name, message.round_number, message.message_number), [])
        _add_message(dialog, speakers[message.username], message.body_text or "", marked, notes)
    noun = next((noun for key, noun in _NOUNS.items() if key in messages[0].game_id), "picture")
    dialog.objects += _objects(boards, speakers, round_starts, noun)
    return dialog


def _add_message(
    dialog: ImportedDialog, speaker: str, text: str, marked: list[_Mention], notes: Counter[str]
) -> None:
    valid = [
        each
        for each in marked
        if 0 <= each.start < each.end <= len(text)
        and each.mention.strip()
        and text[each.start : each.end] == each.mention
    ]
    notes["mentions dropped because their text is not at their place"] += len(marked) - len(valid)
    text = text.replace("’", "'")
    cuts = sorted({0, len(text), *(edge for each in valid for edge in (each.start, each.end))})
    notes["words split at a mention's edge, such as it's"] += sum(
        bool(re.fullmatch(r"\w[\w']", text[cut - 1 : cut + 1])) for cut in cuts[1:-1]
    )
    tokens = [token for start, end in pairwise(cuts) for token in _TOKEN.finditer(text, start, end)]
    offset = dialog.add_message(speaker, [token[0] for token in tokens])
    for each in valid:
        inside = [
            at for at, token in enumerate(tokens, offset) if each.start <= token.start() < each.end
        ]
        images = [image for image in each.image_ids if image]
        dialog.speakers[speaker].add_mention(inside[0], inside[-1], images, notes)


def _objects(
    boards: Sequence[_Board],
    speakers: Mapping[str, str],
    round_starts: Mapping[int, float],
    noun: str,
) -> Iterator[dict[str, object]]:
    """Each round shuffles each player's board, whose places are numbered like a page's words."""
    edges = [None, *list(round_starts.values())[1:], None]
    for number, (since, until) in zip(round_starts, pairwise(edges), strict=True):
        for board in (board for board in boards if board.round_number == number):
            for place in board.mapping:
                row, column = divmod(place.position - 1, _BOARD_WIDTH)
                yield {
                    "id": place.image_id,
                    "category": noun,
                    "speaker": speakers[board.username],
                    "x": column - 1,
                    "y": 1 - row,
                    "from": since,
                    "until": until,
                }
