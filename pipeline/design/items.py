"""The items of a study, and what judges get of a dialog that has some.

No system has a say in either, so retraining rewrites no media.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from pipeline.build.files import safe_name
from pipeline.corpus.dialog import Dialog, Recordings
from pipeline.media.cuts import Cuts
from pipeline.seeding import stable_hash
from pipeline.span import Span

OVER_THE_LIMIT = "beyond --max-items"
UNNAMED = "?"


@dataclass(frozen=True)
class Item:
    """A target and the gap that hides it. Nothing here depends on a system.

    The gap is words `first` to `last` (inclusive) of the speaker: the phrase, any restart or fusing
    `preposition` before it, and a `verb` after it that was or could have been a clitic. `crosstalk`
    has the speaker and index of the same words on other tiers. `left_out` is the reason why the
    item is not judged, if any. Where the scene does not tell the target from its neighbours, it
    is not `is_distinct`, and may be `known_as` a description that judges can see. Where judges must
    find the target, it is one of the `choices`, which are IDs in the order shown.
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
    preposition: str = ""
    crosstalk: tuple[tuple[str, int], ...] = ()
    left_out: str = ""
    is_distinct: bool = True
    known_as: str = ""
    is_anaphoric: bool = False
    choices: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """What its gap shows."""
        return UNNAMED if self.choices else self.referent

    @property
    def hidden(self) -> set[tuple[str, int]]:
        """The speaker and index of each word that judges must not get."""
        return {(self.speaker, at) for at in range(self.first, self.last + 1)} | {*self.crosstalk}

    def option(self, phrase: str) -> str:
        return f"{self.preposition} {phrase}".strip()


@dataclass(frozen=True)
class Selection:
    """`items` are in dialog, then time order; `left_out` counts all the others by reason."""

    items: tuple[Item, ...]
    left_out: Mapping[str, int]

    def without(self, items: Container[str], reason: str) -> "Selection":
        kept = tuple(item for item in self.items if item.id not in items)
        lost = {reason: count} if (count := len(self.items) - len(kept)) else {}
        return Selection(kept, {**self.left_out, **lost})


@dataclass(frozen=True)
class Stimulus:
    """All of `items` are blanked for every judge, whichever of them that judge is asked about.

    `cuts` are made in its recordings, and put all its times on the judges' clock. Where it
    `hides_replies`, a trial ends with its item's turn.
    """

    dialog: Dialog
    recordings: Recordings
    items: tuple[Item, ...]
    cuts: Cuts = field(default_factory=Cuts)
    hides_replies: bool = False

    @property
    def is_played(self) -> bool:
        """A typed dialog's times say nothing of where a phrase lies in a recording."""
        return bool(self.recordings.playable) and not self.dialog.typed

    @property
    def hides_targets(self) -> bool:
        return any(item.choices for item in self.items[:1])

    def clip_of(self, item: Item) -> str:
        """An item's ID holds its onset, from which the length of earlier cuts would follow."""
        onset = round(self.cuts.silence_of(item.gap).start * 1000)
        name = f"{item.dialog}_{onset:07d}"
        if not item.choices:
            name = f"{name}_{item.referent}" if self.cuts.length else item.id
        return f"{safe_name(name)}.wav"


def select_items(items: Sequence[Item], max_items: int, seed: int) -> Selection:
    left_out = Counter(item.left_out for item in items if item.left_out)
    judgeable = sorted((item for item in items if not item.left_out), key=reading_order)
    dialogs = [list(same) for _, same in groupby(judgeable, lambda item: item.dialog)]
    dialogs.sort(key=lambda items: stable_hash("dialogs to judge", seed, items[0].dialog))
    chosen = _whole_dialogs_first(dialogs, max_items)
    left_out[OVER_THE_LIMIT] += len(judgeable) - len(chosen)
    return Selection(tuple(sorted(chosen, key=reading_order)), dict(sorted((+left_out).items())))


def reading_order(item: Item) -> tuple[str, float, float, float, str]:
    """By dialog and start; of two that start together, the outer one first."""
    return item.dialog, item.gap.start, -item.gap.end, -item.phrase.duration, item.id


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
