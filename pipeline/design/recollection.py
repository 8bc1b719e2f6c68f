"""What speakers have called each object, for options that borrow their words."""

from collections import Counter, defaultdict, deque
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from pipeline.corpus.dialog import Dialog, Mention
from pipeline.discourse.analysis import AnalysedMention
from pipeline.generation.lending import Lender, count_heads
from pipeline.generation.modifiers import Description, Modifier
from pipeline.generation.wordstock import Wordstock


@dataclass(frozen=True)
class Recalled:
    """The latest modifier for an object, and its latest noun other than its category's.

    `mention` is the latest in this dialog that `is_modified`, or else that has a noun.
    """

    noun: str = ""
    modifier: Modifier | None = None
    mention: Mention | None = None
    is_modified: bool = False


class Recollection:
    """What a dialog has called each object so far. For each, ask in time order.

    `hidden` has the speaker and index of the words that may not be drawn on.
    """

    def __init__(
        self,
        stock: Wordstock,
        lender: Lender,
        dialog: Dialog,
        mentions: Sequence[AnalysedMention],
        hidden: Container[tuple[str, int]] = (),
    ) -> None:
        self._stock, self._hidden = stock, hidden
        self._coming: dict[str, deque[tuple[AnalysedMention, Description]]] = defaultdict(deque)
        described = lender.descriptions(dialog, mentions)
        for analysed, description in sorted(described, key=lambda pair: pair[0].mention.span.end):
            self._coming[analysed.mention.referent].append((analysed, description))
        self._latest: dict[str, Recalled] = defaultdict(Recalled)
        self._as_head: dict[str, Counter[str]] = defaultdict(Counter)

    def by(self, referent: str, time: float) -> Recalled:
        """From the phrases that have ended by then. Training dialogs supply what those lack."""
        coming, latest = self._coming[referent], self._latest[referent]
        while coming and (span := coming[0][0].mention.span).ended_by(time) and span.start < time:
            analysed, description = coming.popleft()
            said = analysed.mention
            count_heads(self._as_head[referent], analysed.phrase, description.noun)
            if any((said.speaker, at) in self._hidden for at in range(said.first, said.last + 1)):
                continue
            if description.noun:
                mention = latest.mention if latest.is_modified else said
                latest = replace(latest, noun=description.noun, mention=mention)
            if modifier := description.modifier:
                latest = replace(latest, modifier=modifier, mention=said, is_modified=True)
        self._latest[referent], elsewhere = latest, self._stock.for_object(referent)
        here, there = self._as_head[referent], elsewhere.heads
        commonest = next((noun for noun in elsewhere.nouns if there[noun] > 0), "")
        nouns = (noun for noun in (latest.noun, commonest) if here[noun] + there.get(noun, 0) > 0)
        modifier = latest.modifier or next(iter(elsewhere.modifiers), None)
        return replace(latest, noun=next(nouns, ""), modifier=modifier)
