"""How well a phrase's words match each object's name, and what the object has been called."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.discourse.phrases import Phrase
from pipeline.listener.attention import Moment, described_by

_MEASURES = 4
# How many descriptions' weight is given to how common a word is.
_SMOOTHING = 2.0
# The most descriptions' weight that other dialogs get beside this one's.
_ELSEWHERE = 3.0


class Matcher:
    """Knows the training dialogs' words. A dialog's own never count for it as from elsewhere."""

    def __init__(self, said: Iterable[tuple[Moment, Phrase, str]], shared_ids: bool) -> None:
        self._counts: Counter[str] = Counter()
        self._by_object: dict[str, dict[str, Counter[str]]] = defaultdict(
            lambda: defaultdict(Counter)
        )
        self._elsewhere: dict[tuple[str, str], Mapping[str, float]] = {}
        for moment, phrase, referent in said:
            self._counts.update(described_by(phrase))
            if shared_ids:
                self._by_object[referent][moment.dialog].update(described_by(phrase))

    def matches(self, moment: Moment, phrase: Phrase) -> NDArray[np.float64]:
        """A row for each candidate."""
        said, candidates = described_by(phrase)[1:], moment.candidates
        here = [each.called for each in candidates]
        sources: list[Sequence[Mapping[str, float]]] = [here, [each.named for each in candidates]]
        if self._by_object:
            there = [self._called_elsewhere(each.id, moment.dialog) for each in candidates]
            pairs = zip(here, there, strict=True)
            both = [{s: a.get(s, 0) + b.get(s, 0) for s in ("", *said)} for a, b in pairs]
            sources += [there, both]
        rows = np.zeros((len(candidates), len(sources), _MEASURES))
        for stem in said:
            usual = (self._counts[stem] + 0.5) / (self._counts[""] + 1)
            for at, called in enumerate(sources):
                if any(stem in each for each in called):
                    rows[:, at] += _fits(stem, usual, called)
        return rows.reshape(len(candidates), -1)

    def _called_elsewhere(self, referent: str, dialog: str) -> Mapping[str, float]:
        if (referent, dialog) not in self._elsewhere:
            others = self._by_object.get(referent, {})
            counts: Counter[str] = sum(
                (each for name, each in others.items() if name != dialog), Counter()
            )
            scale = min(1, _ELSEWHERE / (counts[""] or 1))
            self._elsewhere[referent, dialog] = {stem: n * scale for stem, n in counts.items()}
        return self._elsewhere[referent, dialog]


def _fits(stem: str, usual: float, called: Sequence[Mapping[str, float]]) -> list[list[float]]:
    """For each object: the word's evidence if it has had it, the same if not, its share of the
    word's uses, and the word's share of its descriptions.
    """
    total, rarity, rows = sum(each.get(stem, 0) for each in called), -math.log(usual) / 4, []
    for each in called:
        count, all_told = each.get(stem, 0), each.get("", 0)
        odds = math.log((count / usual + _SMOOTHING) / (all_told + _SMOOTHING)) / 4
        if count:
            rows.append([odds, 0, rarity * count / (total + 0.1), count / math.fsum(each.values())])
        else:
            rows.append([0, odds * bool(total), 0, 0])
    return rows
