"""What a transcript and the clips' table may show, and whether their times count hidden words."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Reversible, Sequence
from dataclasses import replace
from itertools import islice, pairwise, zip_longest
from pathlib import Path

from pipeline.corpus.scene import SceneObject
from pipeline.design.choices import offered
from pipeline.design.items import Item, Stimulus
from pipeline.design.keys import Key, Protocol, Trial
from pipeline.design.question import form_of
from pipeline.formats.tables import read_table
from pipeline.span import Span

# A word or a blank (as `[ID]`) that was read back: start, end and text.
Read = tuple[float, float, str]
_OF_CLIP = ("clip", "gap_start", "gap_end")
# Seconds. Anvil allows no empty words, so those that a cut swallows take a millisecond each.
_NUDGE = 0.03


class Allowed:
    """Each speaker's words outside the gaps, in order, with `[ID]` and its verb for each gap.

    With `hides_targets`, every gap is `[?]`, and a transcript may stop early.
    """

    def __init__(self, stimulus: Stimulus, hides_targets: bool) -> None:
        self.stimulus, self.hides_targets = stimulus, hides_targets
        self.hides_lengths = bool(stimulus.cuts.length) or not stimulus.is_played
        self.items = {item.id: item for item in stimulus.items}
        self.words: dict[str, list[str]] = {}
        self._is_blank: dict[str, list[bool]] = {}
        self._indices: dict[str, list[float]] = {}
        crosstalk = {word for item in stimulus.items for word in item.crosstalk}
        for speaker, words in stimulus.dialog.words.items():
            slots: dict[float, tuple[str, bool]] = {
                index: (" ".join(word.text.split()), False)
                for index, word in enumerate(words)
                if (speaker, index) not in crosstalk
            }
            for item in stimulus.items:
                if item.speaker == speaker:
                    for index in range(item.first, item.last + 1):
                        slots.pop(index, None)
                    slots[item.first] = (f"[{self.label(item)}]", True)
                    if item.verb:
                        slots[item.last + 0.5] = (item.verb, False)
            if slots:
                self._indices[speaker] = sorted(slots)
                self.words[speaker] = [slots[index][0] for index in sorted(slots)]
                self._is_blank[speaker] = [slots[index][1] for index in sorted(slots)]
        self._lines = {speaker: f" {' '.join(said)} " for speaker, said in self.words.items()}

    def label(self, item: Item) -> str:
        return "?" if self.hides_targets else item.referent

    def scene_cell(self, trial: Trial) -> tuple[str, str]:
        """What Anvil's files and the table say of a trial's objects, under its name."""
        item = self.items[trial.item]
        if self.hides_targets:
            return "objects", ", ".join(row.id for row in self.choices(item))
        return "target", item.referent

    def choices(self, item: Item) -> list[SceneObject]:
        """These are found from the speaker and the time alone, so they cannot hint at a target."""
        return offered(self.stimulus.dialog, item.speaker, item.phrase.start)

    def clip_of(self, item: Item) -> str:
        unnamed = replace(item, id="", referent="")
        return self.stimulus.clip_of(unnamed if self.hides_targets else item)

    def ends_with(self, item: Item, transcript: Mapping[str, Reversible[Read]]) -> bool:
        """Whether the item's blank is its speaker's last word, and nobody begins one after it."""
        own = list(transcript.get(item.speaker, ()))
        if len(own) != bisect_right(self._indices[item.speaker], item.first):
            return False
        lasts = (last for read in transcript.values() for last in islice(reversed(read), 1))
        return all(start <= own[-1][0] + _NUDGE for start, _, _ in lasts)

    def uncovered_phrases(self) -> Iterator[str]:
        """Items whose gap leaves out some of the mention as it is annotated."""
        mentions = {(m.speaker, m.span, m.referent): m for m in self.stimulus.dialog.mentions}
        for item in self.stimulus.items:
            said = mentions.get((item.speaker, item.phrase, item.referent), item)
            covered = item.first <= said.first and said.last <= item.last
            if not (covered and item.gap.contains(item.phrase)):
                yield item.id

    def is_excerpt(self, speaker: str, text: str) -> bool:
        return f" {text} " in self._lines.get(speaker, "")

    def faults(self, transcript: Mapping[str, Sequence[Read]]) -> Iterator[str]:
        """Why a whole transcript, by speaker, shows more than it may."""
        for speaker in sorted({*transcript, *self.words}):
            shown = [text for _, _, text in transcript.get(speaker, ())]
            allowed = self.words.get(speaker, [])[: len(shown) if self.hides_targets else None]
            for found, due in zip_longest(shown, allowed):
                if found != due:
                    yield f"the words of {speaker} have {found!r} where {due!r} belongs"
                    return
        if not self.stimulus.is_played and not self._is_nominal(transcript):
            yield "it has no recording, yet its times vary, so they may count the hidden words"
        if self.stimulus.cuts.length and not self._is_spliced(transcript):
            yield "its times are not those of the cut recording, so they may show a phrase's length"

    def _is_spliced(self, transcript: Mapping[str, Sequence[Read]]) -> bool:
        """Each blank is one of the silences, and no word begins or ends within one."""
        silences = self.stimulus.cuts.silences

        def begun_by(time: float) -> Span:
            return silences[bisect_right(silences, time + _NUDGE, key=lambda span: span.start) - 1]

        for speaker, read in transcript.items():
            for (start, end, _), blank in zip(read, self._is_blank[speaker], strict=False):
                if any(begun_by(time).padded(-_NUDGE).holds(time) for time in (start, end)):
                    return False
                own = begun_by(start)
                if blank and abs(own.start - start) + abs(own.end - end) > _NUDGE:
                    return False
        return True

    def _is_nominal(self, transcript: Mapping[str, Sequence[Read]]) -> bool:
        """One length for words, one for blanks, one for pauses, and no time before the first."""
        timeline = sorted(
            (round(start * 1000), round(end * 1000), blank)
            for speaker, read in transcript.items()
            for (start, end, _), blank in zip(read, self._is_blank[speaker], strict=False)
        )
        lengths = {(blank, end - start) for start, end, blank in timeline}
        pauses = {after[0] - before[1] for before, after in pairwise(timeline)} - {0}
        kinds = {blank for blank, _ in lengths}
        return len(lengths) == len(kinds) and len(pauses) <= 1 and timeline[0][0] == 0


def table_faults(path: Path, key: Key, dialogs: Mapping[str, Allowed]) -> Iterator[str]:
    table, form = read_table(path, ["trial"]), form_of(key.question)
    scene = "objects" if form.HIDES_TARGET else "target"
    from_key = ("trial", "judge", "dialog", scene, *form.OPTIONS)
    if unknown := set(table.columns) - {*from_key, *_OF_CLIP, "context"}:
        yield f"it has the columns {sorted(unknown)}"
    if len(table.rows) != len(key.trials):
        yield "it has other rows than the key"
        return
    for row, trial in zip(table.rows, key.trials, strict=True):
        allowed = dialogs[trial.dialog]
        target = allowed.label(allowed.items[trial.item])
        due = trial.trial, trial.judge, trial.dialog, allowed.scene_cell(trial)[1], *trial.texts
        if [row.text(column).strip() for column in from_key] != [text.strip() for text in due]:
            yield f"line {row.line} is not the key's trial"
        if not allowed.stimulus.is_played and any(row.text(column) for column in _OF_CLIP):
            yield f"line {row.line} has the corpus's own times, which count the hidden words"
        elif row.text("clip") not in ("", allowed.clip_of(allowed.items[trial.item])):
            yield f"line {row.line} names another clip than its item's"
        elif row.text("clip") and (length := allowed.stimulus.cuts.length):
            found = row.number("gap_end") - row.number("gap_start")
            if abs(found - length) > _NUDGE:
                yield f"the gap on line {row.line} has not the length that all have"
        if not _is_blanked(row.text("context"), target, allowed):
            yield f"the context on line {row.line} is no excerpt of the blanked transcript"
        elif form.HIDES_TARGET and not row.text("context").endswith(f"[[{target}]]"):
            yield f"the context on line {row.line} goes on beyond its gap"
        elif (
            key.protocol is Protocol.STRICT
            and "\n" in row.text("context").rpartition(f"[[{target}]]")[2]
        ):
            yield f"the context on line {row.line} goes on to the reply"


def _is_blanked(context: str, target: str, allowed: Allowed) -> bool:
    gap = f"[{target}]"
    said = defaultdict(list)
    for line in context.split("\n"):
        speakers = (name for name in allowed.words if line.startswith(f"{name}: "))
        speaker = max(speakers, key=len, default="")
        said[speaker].append(line.removeprefix(f"{speaker}: "))
    return f"[{gap}]" in context and all(
        allowed.is_excerpt(speaker, " ".join(lines))
        or allowed.is_excerpt(speaker, " ".join(lines).replace(f"[{gap}]", gap))
        for speaker, lines in said.items()
    )
