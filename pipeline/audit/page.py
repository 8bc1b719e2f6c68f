"""A judge's page: the frame of its language, around data of which each field is known."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import chain
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar
from urllib.parse import unquote

import msgspec

from pipeline.audit.words import Allowed, Read
from pipeline.bundle.page import page_frame
from pipeline.bundle.translation import Translation
from pipeline.corpus.settings import Scale, Settings
from pipeline.design.choices import caption_of
from pipeline.design.keys import Key, Protocol, Source, Trial
from pipeline.design.question import form_of
from pipeline.discourse.phrases import noun_for

# Seconds by which two times may differ, and still be the same edge.
_EDGE = 0.002


class _Closed(msgspec.Struct, forbid_unknown_fields=True):
    pass


class _Turn(_Closed):
    speaker: str
    tokens: list[tuple[float, float, str, bool]]


class _Dialog(_Closed):
    audio: str
    video: str
    picture: str
    walls: list[tuple[float, float, float, float]]
    poses: list[tuple[float, float, float, float]]
    turns: list[_Turn]
    labels: dict[str, str]


class _Thing(_Closed):
    id: str
    category: str = ""
    name: str = ""
    caption: str = ""
    image: str = ""
    x: float = 0
    y: float = 0
    size: float = 0
    shade: float = 0


class _PageTrial(_Closed):
    trial: str
    dialog: int
    scene: int
    turn: int
    token: int
    start: float
    end: float
    moment: float
    until: float | None
    pose: tuple[float, float, float] | None


class _Pointed(_PageTrial):
    target: str
    known_as: str


class _ToFind(_PageTrial):
    shows_ids: bool


_Shown = TypeVar("_Shown", bound=_PageTrial)


class _Page(_Closed, Generic[_Shown]):
    format: Literal[1]
    key: str
    judge: str
    simulated: bool
    credit: str
    instructions: str
    activity: str
    names: dict[str, str]
    questions: tuple[str, ...]
    scales: list[Scale]
    field_of_view: float
    trials: list[_Shown]
    things: list[_Thing]
    scenes: list[list[int]]
    dialogs: list[_Dialog]


def page_faults(
    path: Path,
    key: Key,
    trials: Sequence[Trial],
    dialogs: Mapping[str, Allowed],
    settings: Settings,
    translation: Translation,
    files: Set[str],
) -> Iterator[str]:
    """`dialogs` are the judge's own, in order, and `files` all that the bundle holds."""
    text = path.read_bytes().decode()
    before, after = page_frame(translation)
    data = text[len(before) : -len(after)]
    if not (text.startswith(before) and text.endswith(after)) or "<" in data:
        yield "it has markup or script that other studies' pages do not"
        return
    form = form_of(key.question)
    options, base = form.OPTIONS, _ToFind if form.HIDES_TARGET else _Pointed
    kind: Any = msgspec.defstruct("_Asked", [(name, str) for name in options], bases=(base,))
    try:
        page: _Page[_PageTrial] = msgspec.json.decode(data, type=_Page[kind])
    except msgspec.DecodeError as error:
        yield f"its data is not as expected ({error})"
        return
    study = settings.study
    own = key.id, trials[0].judge, settings.credit, study.instructions, study.activity, study.names
    found = page.key, page.judge, page.credit, page.instructions, page.activity, page.names
    if found != own or (page.questions, page.scales) != (study.questions, [*key.scales.values()]):
        yield "its heading, instructions or questions are not those of the study"
    due = [(t.trial, _due_label(t, dialogs), *t.texts) for t in trials]
    if due != [(t.trial, _label(t), *(getattr(t, name) for name in options)) for t in page.trials]:
        yield "its trials are not exactly the key's IDs, targets and options, in time order"
    if len(page.dialogs) != len(dialogs):
        yield "it has other dialogs than this judge's"
        return
    for dialog, allowed in zip(page.dialogs, dialogs.values(), strict=True):
        yield from _dialog_faults(dialog, allowed)
        yield from _label_faults(dialog.labels, allowed, settings)
    for shown, trial in zip(page.trials, trials, strict=False):
        allowed = dialogs[trial.dialog]
        known_as = shown.known_as if isinstance(shown, _Pointed) else ""
        if known_as and not any(allowed.is_excerpt(who, known_as) for who in allowed.words):
            yield "it describes a target in words that the transcript does not show"
        if allowed.hides_lengths and shown.moment != round((shown.start + shown.end) / 2, 3):
            yield "a trial's moment is not the middle of its blank"
    if not all(_is_at_blank(trial, page) for trial in page.trials):
        yield "a trial's place or times are not its blank's, so they may count the hidden words"
    elif key.protocol is Protocol.STRICT and any(_gives_reply(t, page) for t in page.trials):
        yield "a trial shows or plays what another speaker says after its gap"
    elif form.HIDES_TARGET:
        yield from _hints(page, trials, dialogs)
    yield from _scene_faults(page, dialogs, settings, files)


def _label(trial: _PageTrial) -> str:
    return trial.target if isinstance(trial, _Pointed) else "?"


def _due_label(trial: Trial, dialogs: Mapping[str, Allowed]) -> str:
    return dialogs[trial.dialog].label(dialogs[trial.dialog].items[trial.item])


def _hints(
    page: _Page[_PageTrial], trials: Sequence[Trial], dialogs: Mapping[str, Allowed]
) -> Iterator[str]:
    """All that a page whose judge must find the targets has beyond what any target would give."""
    if [*dict.fromkeys(chain(*page.scenes))] != [*range(len(page.things))]:
        yield "its objects are not stored in their order on the screen"
        return
    last_items = {trial.dialog: trial.item for trial in trials}
    for dialog, (name, allowed) in zip(page.dialogs, dialogs.items(), strict=True):
        if dialog.labels or dialog.poses:
            yield "it has labels or the listener's path, which may lead to a target"
        if not allowed.ends_with(allowed.items[last_items[name]], _transcript(dialog)):
            yield "a dialog goes on after the judge's last gap"
    for shown, trial in zip(page.trials, trials, strict=False):
        allowed = dialogs[trial.dialog]
        item = allowed.items[trial.item]
        places = [(row.id, row.x or 0, row.y or 0) for row in allowed.choices(item)]
        things = (page.things[number] for number in page.scenes[shown.scene])
        if [(thing.id, thing.x, thing.y) for thing in things] != places:
            yield "a trial's objects, their order or their places may depend on its target"
        pose = allowed.stimulus.dialog.scene.pose_at(item.phrase.start)
        if shown.pose != (pose and (pose.x, pose.y, round(pose.heading, 1))):
            yield "a trial's pose is not that of its onset"
        if shown.until != shown.start:
            yield "a trial plays on beyond its gap"
        if isinstance(shown, _ToFind) and shown.shows_ids and Source.CHECK not in trial.sources:
            yield "a trial shows the IDs of its objects"


def _transcript(dialog: _Dialog) -> dict[str, list[Read]]:
    transcript: dict[str, list[Read]] = defaultdict(list)
    for turn in dialog.turns:
        for start, end, text, blank in turn.tokens:
            transcript[turn.speaker].append((start, end, f"[{text}]" if blank else text))
    return transcript


def _dialog_faults(dialog: _Dialog, allowed: Allowed) -> Iterator[str]:
    yield from allowed.faults(_transcript(dialog))
    if allowed.hides_lengths and dialog.poses:
        yield "it has poses, whose times or steps would count the hidden words"


def _label_faults(labels: Mapping[str, str], allowed: Allowed, settings: Settings) -> Iterator[str]:
    for name, label in labels.items():
        categories = {"", *(row.category for row in allowed.stimulus.dialog.scene.rows_of(name))}
        noun, _, number = label.rpartition(" ")
        if not (number.isdigit() and noun in {noun_for(c, settings.lexicon) for c in categories}):
            yield f"the label {label!r} says more than a category and a number"


def _is_at_blank(trial: _PageTrial, page: _Page[_PageTrial]) -> bool:
    try:
        token = page.dialogs[trial.dialog].turns[trial.turn].tokens[trial.token]
    except IndexError:
        return False
    return token == (trial.start, trial.end, _label(trial), True)


def _gives_reply(trial: _PageTrial, page: _Page[_PageTrial]) -> bool:
    """The page shows the turns up to a trial's own, and plays the sound `until` its time."""
    if trial.until is None:
        return True
    turns = page.dialogs[trial.dialog].turns
    return any(
        number < trial.turn or (end > trial.end + _EDGE and max(start, trial.end) < trial.until)
        for number, turn in enumerate(turns)
        if turn.speaker != turns[trial.turn].speaker and turn.tokens[-1][0] >= trial.start
        for start, end, _, _ in turn.tokens
        if start >= trial.start
    )


def _scene_faults(
    page: _Page[_PageTrial], dialogs: Mapping[str, Allowed], settings: Settings, files: Set[str]
) -> Iterator[str]:
    things = page.things
    described = {(thing.id, thing.category, thing.name, thing.caption) for thing in things}
    due = {
        (
            row.id,
            row.category and noun_for(row.category, settings.lexicon),
            row.name,
            caption_of(row, settings) if allowed.hides_targets else "",
        )
        for allowed in dialogs.values()
        for row in allowed.stimulus.dialog.scene.objects
    }
    if unknown := described - due:
        yield f"it describes an object as the corpus does not: {min(unknown)}"
    urls = {url for dialog in page.dialogs for url in (dialog.audio, dialog.video, dialog.picture)}
    urls |= {thing.image for thing in things}
    if missing := {unquote(url) for url in urls if url} - files:
        yield f"it names a file that the bundle does not hold: {min(missing)}"
