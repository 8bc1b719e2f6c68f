"""The items of a study: each test target's gap, and which of them are judged.

No system has a say, so retraining rewrites no media.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from pipeline.corpus.dialog import Dialog, Recordings
from pipeline.span import Span

OVERLAPPING = "inside or overlapping another item"
OVER_THE_LIMIT = "beyond --max-items"


@dataclass(frozen=True)
class Item:
    """A target and the gap that hides it. Nothing here depends on a system.

    The gap is words `first` to `last` (inclusive) of the speaker: the phrase, with any restart
    before it and clitic after it. `verb` spells that clitic out. `unjudgeable` is the reason why
    the item cannot be judged, if any.
    """

    id: str
    dialog: str
    speaker: str
    referent: str
    phrase: Span
    gap: Span
    first: int
    last: int
    verb: str = ""
    unjudgeable: str = ""


@dataclass(frozen=True)
class Selection:
    """`items` are in dialog, then time order; `left_out` counts all the others by reason."""

    items: tuple[Item, ...]
    left_out: Mapping[str, int]


@dataclass(frozen=True)
class Stimulus:
    """All of `items` are blanked for every judge, whichever of them that judge is asked about."""

    dialog: Dialog
    recordings: Recordings
    items: tuple[Item, ...]


def select_items(items: Sequence[Item], max_items: int) -> Selection:
    left_out = Counter(item.unjudgeable for item in items if item.unjudgeable)
    judgeable = sorted((item for item in items if not item.unjudgeable), key=reading_order)
    dialogs = [_apart(list(same)) for _, same in groupby(judgeable, lambda item: item.dialog)]
    chosen = _whole_dialogs_first(dialogs, max_items)
    apart = sum(map(len, dialogs))
    left_out[OVERLAPPING] += len(judgeable) - apart
    left_out[OVER_THE_LIMIT] += apart - len(chosen)
    return Selection(tuple(sorted(chosen, key=reading_order)), dict(sorted((+left_out).items())))


def reading_order(item: Item) -> tuple[str, float, float, float, str]:
    """By dialog and start; of two that start together, the outer one first."""
    return item.dialog, item.gap.start, -item.gap.end, -item.phrase.duration, item.id


def _apart(items: Sequence[Item]) -> list[Item]:
    """Those of a dialog's items that share no time and no word with an earlier one."""
    kept: list[Item] = []
    last_word: dict[str, int] = {}
    for item in items:
        shares_time = bool(kept) and not kept[-1].gap.ended_by(item.gap.start)
        if not shares_time and item.first > last_word.get(item.speaker, -1):
            kept.append(item)
            last_word[item.speaker] = item.last
    return kept


def _whole_dialogs_first(dialogs: Sequence[list[Item]], limit: int) -> list[Item]:
    """Every dialog that still fits, then the beginning of the first one that did not."""
    chosen: list[Item] = []
    passed_over: list[Item] = []
    for items in dialogs:
        if len(chosen) + len(items) <= limit:
            chosen += items
        elif not passed_over:
            passed_over = items
    return chosen + passed_over[: limit - len(chosen)]


def gather_stimuli(
    items: Iterable[Item], dialogs: Mapping[str, Dialog], recordings: Mapping[str, Recordings]
) -> dict[str, Stimulus]:
    judged = defaultdict(list)
    for item in items:
        judged[item.dialog].append(item)
    return {n: Stimulus(dialogs[n], recordings[n], tuple(own)) for n, own in judged.items()}


def pictures_in(stimuli: Iterable[Stimulus]) -> set[str]:
    """The corpus's files that judges may be shown."""
    pictures = set()
    for stimulus in stimuli:
        pictures.add(stimulus.recordings.picture)
        pictures.update(row.image for row in stimulus.dialog.scene.objects)
    return pictures - {""}
