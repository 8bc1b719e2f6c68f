"""OneCommon's reference layer: two players chat to find a dot that both can see."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.errors import SiturefError, input_error
from pipeline.importers.imported import ImportedCorpus, ImportedDialog, ImportedSpeaker
from pipeline.importers.sources import DOWNLOAD_AGAIN, find_files, numbered_lines

_FIELDS = ("input", "dialogue", "referents", "real_ids", "scenario_id", "agent", "chat_id")
_SPEAKERS = {"0": "a", "1": "b"}
_TURN_ENDS = ("<eos>", "<selection>")
# The source's tokeniser wrote quotation marks as LaTeX does.
_QUOTES = {"``": "“", "''": "”"}
_DOTS = 7
_SETTINGS = {
    "name": "OneCommon",
    "credit": "OneCommon's reference annotation, by Udagawa and Aizawa (AAAI 2020)",
    "times": "nominal",
    "directors": ["a", "b"],
    "scene": {"features": ["size", "shade"], "size_column": "size", "shade_column": "shade"},
    "study": {
        "activity": "Two players look for a dot that both can see. Their views overlap in part.",
        "names": {"a": "Player A", "b": "Player B"},
    },
}


@dataclass(frozen=True)
class _View:
    """One player's line: `dots` maps an ID to x, y, size and colour."""

    chat: str
    scenario: str
    speaker: str
    tokens: list[str]
    dots: Mapping[str, list[float]]
    mentions: list[tuple[int, int, list[str]]]
    origin: tuple[Path, str] = field(compare=False)

    def error(self, cause: str) -> SiturefError:
        return input_error(self.origin[0], cause, DOWNLOAD_AGAIN, self.origin[1])


def read_onecommon(source: Path) -> ImportedCorpus:
    notes: Counter[str] = Counter()
    chats: dict[str, dict[str, _View]] = defaultdict(dict)
    for path in find_files(source, "*_reference_*.txt"):
        for where, line in numbered_lines(path):
            view = _parse(line, path, where)
            known = chats[view.chat].setdefault(view.speaker, view)
            if known != view:
                raise view.error(f"this view differs from the one in {known.origin[0].name}")
            notes["lines skipped because they repeat an earlier one"] += known is not view
    scenarios: dict[str, list[str]] = defaultdict(list)
    dialogs = []
    for chat in sorted(chats):
        views = [view for _, view in sorted(chats[chat].items())]
        scenarios[views[0].scenario].append(chat)
        dialogs.append(_merge(views, notes))
    groups = {scenario: names for scenario, names in scenarios.items() if len(names) > 1}
    return ImportedCorpus(_SETTINGS | ({"groups": groups} if groups else {}), dialogs, notes)


def _parse(line: str, path: Path, where: str) -> _View:
    parts = {}
    for name in _FIELDS:
        inside, closed, _ = line.partition(f"<{name}>")[2].partition(f"</{name}>")
        if not closed:
            raise input_error(path, f"the line has no <{name}>", DOWNLOAD_AGAIN, where)
        parts[name] = inside.split()
    ids, values, marks = parts["real_ids"], parts["input"], parts["referents"]
    try:
        if len(set(ids)) != _DOTS or len(values) != 4 * _DOTS or len(marks) % (3 + _DOTS):
            raise ValueError("a list has the wrong length")
        dots = {dot: list(map(float, values[4 * at : 4 * at + 4])) for at, dot in enumerate(ids)}
        mentions = []
        for at in range(0, len(marks), 3 + _DOTS):
            first, last, _, *flags = map(int, marks[at : at + 3 + _DOTS])
            mentions.append((first, last, [d for d, on in zip(ids, flags, strict=True) if on]))
        (chat,), (scenario,), (agent,) = parts["chat_id"], parts["scenario_id"], parts["agent"]
        speaker = _SPEAKERS[agent]
    except (ValueError, KeyError) as error:
        raise input_error(path, f"the line is damaged ({error})", DOWNLOAD_AGAIN, where) from error
    return _View(chat, scenario, speaker, parts["dialogue"], dots, mentions, (path, where))


def _turns(view: _View) -> Iterator[tuple[str, int, list[str]]]:
    """Each turn's speaker, the position of its first token in the line, and its tokens."""
    names = {"YOU:": view.speaker, "THEM:": "b" if view.speaker == "a" else "a"}
    opened = 0
    for at, token in enumerate(view.tokens):
        if token in _TURN_ENDS:
            if view.tokens[opened] not in names:
                raise view.error("a turn does not open with YOU: or THEM:")
            yield names[view.tokens[opened]], opened + 1, view.tokens[opened + 1 : at]
            opened = at + 1
    if opened < len(view.tokens):
        raise view.error("the last turn is not closed")


def _merge(views: list[_View], notes: Counter[str]) -> ImportedDialog:
    dialog = ImportedDialog(
        views[0].chat, {speaker: ImportedSpeaker() for speaker in _SPEAKERS.values()}
    )
    turns = list(_turns(views[0]))
    if list(_turns(views[-1])) != turns:
        raise views[-1].error("the two players' views of this chat have different words")
    word_at: dict[tuple[str, int], int] = {}
    for speaker, position, tokens in turns:
        first = dialog.add_message(speaker, [_QUOTES.get(token, token) for token in tokens])
        word_at |= {(speaker, position + at): first + at for at in range(len(tokens))}
    notes["dialogs merged from two players' views"] += len(views) == 2
    notes["dialogs with one view, which lack the other's mentions and dots"] += len(views) == 1
    for view in views:
        for first, last, dots in view.mentions:
            edges = word_at.get((view.speaker, first)), word_at.get((view.speaker, last))
            if edges[0] is None or edges[1] is None or not 0 <= edges[1] - edges[0] == last - first:
                notes["mentions dropped because they cover no words of one turn"] += 1
            else:
                dialog.speakers[view.speaker].add_mention(edges[0], edges[1], dots, notes)
        if dialog.speakers[view.speaker].words:
            dialog.objects += (_dot(dot, view.speaker, *view.dots[dot]) for dot in view.dots)
        else:
            notes["views of the dots left out because their player wrote nothing"] += 1
    return dialog


def _dot(
    dot: str, speaker: str, x: float, y: float, size: float, shade: float
) -> dict[str, object]:
    # The source has screen coordinates: dots that players call "top" have negative y.
    numbers = {"x": x, "y": 0.0 - y, "size": size, "shade": shade}
    rounded = {name: round(value, 4) for name, value in numbers.items()}
    return {"id": dot, "category": "dot", "speaker": speaker, **rounded}
