"""What a transcript and the clips' table may show, and whether their times count hidden words."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, zip_longest
from pathlib import Path

from pipeline.design.items import Stimulus
from pipeline.design.keys import Key, Protocol
from pipeline.design.question import form_of
from pipeline.formats.tables import read_table
from pipeline.span import Span

# A word or a blank (as `[ID]`) that was read back: start, end and text.
Read = tuple[float, float, str]
_FROM_KEY = ("trial", "judge", "dialog", "target")
_OF_CLIP = ("clip", "gap_start", "gap_end")
# Seconds. Anvil allows no empty words, so those that a cut swallows take a millisecond each.
_NUDGE = 0.03


class Allowed:
    """Each speaker's words outside the gaps, in order, with `[ID]` and its verb for each gap."""

    def __init__(self, stimulus: Stimulus) -> None:
        self.stimulus = stimulus
        self.hides_lengths = bool(stimulus.cuts.length) or not stimulus.is_played
        self.items = {item.id: item for item in stimulus.items}
        self.words: dict[str, list[str]] = {}
        self._is_blank: dict[str, list[bool]] = {}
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
                    slots[item.first] = (f"[{item.referent}]", True)
                    if item.verb:
                        slots[item.last + 0.5] = (item.verb, False)
            if slots:
                self.words[speaker] = [slots[index][0] for index in sorted(slots)]
                self._is_blank[speaker] = [slots[index][1] for index in sorted(slots)]
        self._lines = {speaker: f" {' '.join(said)} " for speaker, said in self.words.items()}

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
            shown = (text for _, _, text in transcript.get(speaker, ()))
            for found, due in zip_longest(shown, self.words.get(speaker, ())):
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
            for (start, end, _), blank in zip(read, self._is_blank.get(speaker, ()), strict=True):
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
            for (start, end, _), blank in zip(read, self._is_blank.get(speaker, ()), strict=True)
        )
        lengths = {(blank, end - start) for start, end, blank in timeline}
        pauses = {after[0] - before[1] for before, after in pairwise(timeline)} - {0}
        kinds = {blank for blank, _ in lengths}
        return len(lengths) == len(kinds) and len(pauses) <= 1 and timeline[0][0] == 0


def table_faults(path: Path, key: Key, dialogs: Mapping[str, Allowed]) -> Iterator[str]:
    table, from_key = read_table(path, ["trial"]), (*_FROM_KEY, *form_of(key.question).OPTIONS)
    if unknown := set(table.columns) - {*from_key, *_OF_CLIP, "context"}:
        yield f"it has the columns {sorted(unknown)}"
    if len(table.rows) != len(key.trials):
        yield "it has other rows than the key"
        return
    for row, trial in zip(table.rows, key.trials, strict=True):
        allowed = dialogs[trial.dialog]
        target = allowed.items[trial.item].referent
        due = trial.trial, trial.judge, trial.dialog, target, *trial.texts
        if [row.text(column).strip() for column in from_key] != [text.strip() for text in due]:
            yield f"line {row.line} is not the key's trial"
        if not allowed.stimulus.is_played and any(row.text(column) for column in _OF_CLIP):
            yield f"line {row.line} has the corpus's own times, which count the hidden words"
        elif row.text("clip") not in ("", allowed.stimulus.clip_of(allowed.items[trial.item])):
            yield f"line {row.line} names another clip than its item's"
        elif row.text("clip") and (length := allowed.stimulus.cuts.length):
            found = row.number("gap_end") - row.number("gap_start")
            if abs(found - length) > _NUDGE:
                yield f"the gap on line {row.line} has not the length that all have"
        if not _is_blanked(row.text("context"), target, allowed):
            yield f"the context on line {row.line} is no excerpt of the blanked transcript"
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
