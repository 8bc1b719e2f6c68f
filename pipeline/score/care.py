"""Signs of a careless judge that any question can look for."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from pipeline.design.keys import Source
from pipeline.score.results import CheckedJudge, JudgeResults

# A habit shows after so many trials, and is flagged below this p.
ENOUGH, UNLIKELY = 20, 0.001


def haste(judge: JudgeResults, fastest: float = 1.0) -> Iterator[str]:
    if judge.answered >= ENOUGH and (seconds := judge.median_seconds) and seconds < fastest:
        yield f"a median of {seconds:.1f} s a trial"


def checked(judge: JudgeResults, trials: pd.DataFrame, due: str) -> CheckedJudge:
    """`trials` are this judge's, and the column `due` has what each check asked for."""
    checks = trials[(trials["source"] == Source.CHECK) & (trials["choice"] != "")]
    passed = int((checks["choice"] == checks[due]).sum())
    found = CheckedJudge(**vars(judge), checks=len(checks), checks_passed=passed)
    if len(checks) and 2 * passed <= len(checks):
        return replace(found, flags=(f"{passed} of {len(checks)} attention checks passed",))
    return found
