"""Whether a table's generator has read its answers in the later lines of contexts.jsonl.

A line holds the phrases before it, in its turns and its features. So the file shows every phrase
but each dialog's last, or at least its frame.
"""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import softmax

from pipeline.evaluation.results import Peeking
from pipeline.systems.lineup import Lineup

# An honest system's odds of being right may be this much better on the shown items. Without such
# a margin, any difference in kind between the two sets would count, given enough dialogs.
_HONEST_ODDS = 1.5
# No honest system is expected to get below this share of the best built-in one's mistakes.
_FEWEST_MISTAKES = 1 / 3


def peeking_tests(predictions: pd.DataFrame, lineup: Lineup) -> dict[str, Peeking]:
    """By table. The `predictions` all have frames, and come in the order of their onsets."""
    tables = [name for name, each in lineup.items() if each.is_table]
    if not tables:
        return {}
    items = predictions.drop_duplicates("item").set_index("item")
    shown = items["dialog"].duplicated(keep="last")
    chosen = predictions.pivot(index="item", columns="system", values="frame").loc[items.index]
    right = chosen.eq(items["human"], axis=0)
    built_in = [n for n, e in lineup.items() if n in right and not (e.is_file or e.is_own_class)]
    reference = str(right[built_in].sum().idxmax())
    # Last phrases differ from the others, so only like items are compared.
    kinds = [items["human"], items["anaphoric"], right[reference]]
    mistakes = (~right[shown]).sum()

    def rates(name: str) -> tuple[float | None, float]:
        on_shown = float(right[name][shown].mean()) if shown.any() else None
        return on_shown, float(right[name][~shown].mean())

    return {
        name: Peeking(
            int(shown.sum()),
            int((~shown).sum()),
            *rates(name),
            reference,
            *rates(reference),
            p_drop=_rounded(_chance_of_drop(right[name], shown, kinds)),
            p_lead=_rounded(_chance_of_lead(mistakes[name], mistakes[reference])),
        )
        for name in tables
    }


def _chance_of_drop(
    right: "pd.Series[bool]", shown: "pd.Series[bool]", kinds: list["pd.Series[str]"]
) -> float:
    """That so few of an honest system's right answers fall on the last items.

    The test is exact, for a corpus may have only two of these. Each is from another dialog.
    """
    counts = pd.DataFrame({"all": 1, "right": right, "last": ~shown}).groupby(kinds).sum()
    chances = np.ones(1)
    for size, hits, last in counts.itertuples(index=False):
        found = np.arange(last + 1)
        evenly = stats.hypergeom.logpmf(found, size, hits, last)
        chances = np.convolve(chances, softmax(evenly - found * np.log(_HONEST_ODDS)))
    return float(chances[: right[~shown].sum() + 1].sum())


def _chance_of_lead(mistakes: int, reference: int) -> float:
    """That an honest system makes so few mistakes. This needs no last items."""
    share = _FEWEST_MISTAKES / (1 + _FEWEST_MISTAKES)
    return float(stats.binom.cdf(mistakes, mistakes + reference, share))


def _rounded(p: float) -> float:
    return round(min(p, 1.0), 6)
