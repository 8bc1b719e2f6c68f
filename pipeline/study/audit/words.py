"""What a transcript may show, and whether its times count the hidden words."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, zip_longest

from pipeline.study.items import Stimulus

# A word or a blank (as `[ID]`) that was read back: start, end and text.
Read = tuple[float, float, str]


class Allowed:
    """Each speaker's words outside the gaps, in order, with `[ID]` once for each gap."""

    def __init__(self, stimulus: Stimulus) -> None:
        self.stimulus = stimulus
        self.items = {item.id: item for item in stimulus.items}
        self.words: dict[str, list[str]] = {}
        self._is_blank: dict[str, list[bool]] = {}
        for speaker, words in stimulus.dialog.words.items():
            slots = {n: (" ".join(word.text.split()), False) for n, word in enumerate(words)}
            for item in stimulus.items:
                if item.speaker == speaker:
                    for index in range(item.first, item.last + 1):
                        slots.pop(index, None)
                    slots[item.first] = (f"[{item.referent}]", True)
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
        if self.stimulus.dialog.typed and not self._is_nominal(transcript):
            yield "the times of a typed dialog vary, so they may count the hidden words"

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
