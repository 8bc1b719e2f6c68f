"""How well a phrase's words match each object's name, and what the object has been called."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.discourse.phrases import Phrase
from pipeline.listener.attention import Moment, described_by

# How many descriptions' weight is given to how common a word is.
_SMOOTHING = 2.0
# The most descriptions' weight that other dialogs get beside this one's.
_ELSEWHERE = 3.0
# In telling whose word it is, a use in this dialog counts as so many.
_HERE = 2


class Matcher:
    """Knows the training dialogs' words. A dialog's own never count for it as from elsewhere."""

    def __init__(self, said: Iterable[tuple[Moment, Phrase, str]], shared_ids: bool) -> None:
        self._counts: Counter[str] = Counter()
        self._by_object: dict[str, dict[str, Counter[str]]] = {}
        self._elsewhere: dict[tuple[str, str], Counter[str]] = {}
        for moment, phrase, referent in said:
            self._counts.update(described_by(phrase))
            if shared_ids:
                by_dialog = self._by_object.setdefault(referent, {})
                by_dialog.setdefault(moment.dialog, Counter()).update(described_by(phrase))

    def matches(self, moment: Moment, phrase: Phrase) -> NDArray[np.float64]:
        """A row for each candidate."""
        said, candidates = described_by(phrase)[1:], moment.candidates
        here = [each.called for each in candidates]
        blocks = [self._fits(said, here), self._fits(said, [each.named for each in candidates])]
        if self._by_object:
            there = [self._called_elsewhere(each.id, moment.dialog) for each in candidates]
            pairs = list(zip(here, there, strict=True))
            both = [
                {s: a.get(s, 0) + b[s] * min(1, _ELSEWHERE / (b[""] or 1)) for s in ("", *said)}
                for a, b in pairs
            ]
            uses = [[_HERE * a.get(stem, 0) + b[stem] for a, b in pairs] for stem in said]
            blocks += [self._fits(said, both), _ownership(uses, len(candidates))]
        return np.hstack(blocks)

    def _fits(
        self, said: Sequence[str], called: Sequence[Mapping[str, float]]
    ) -> NDArray[np.float64]:
        rows = np.zeros((len(called), 4))
        for stem in said:
            if any(stem in each for each in called):
                rows += _fit(stem, (self._counts[stem] + 0.5) / (self._counts[""] + 1), called)
        return rows

    def _called_elsewhere(self, referent: str, dialog: str) -> Counter[str]:
        if (referent, dialog) not in self._elsewhere:
            others = self._by_object.get(referent, {})
            said = (counts for name, counts in others.items() if name != dialog)
            self._elsewhere[referent, dialog] = sum(said, Counter())
        return self._elsewhere[referent, dialog]


def _ownership(uses: Sequence[Sequence[float]], objects: int) -> NDArray[np.float64]:
    """From each word's uses by object: how far the words belong to each object, and the most that
    any one word speaks for it and against it.
    """
    rows = np.zeros((objects, 3))
    for counts in filter(any, uses) if objects > 1 else ():
        shares = (np.array(counts) + 0.5 / objects) / (sum(counts) + 0.5)
        odds, focus = np.log(shares * objects) / 4, 1 + shares @ np.log(shares) / math.log(objects)
        rows[:, 0] += odds
        rows[:, 1] = np.maximum(rows[:, 1], focus * shares)
        rows[:, 2] = np.minimum(rows[:, 2], focus * odds)
    return rows


def _fit(stem: str, usual: float, called: Sequence[Mapping[str, float]]) -> list[list[float]]:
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
