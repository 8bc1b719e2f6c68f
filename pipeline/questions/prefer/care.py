"""Signs of how carefully a judge worked."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from scipy.special import bdtr

from pipeline.questions.prefer.form import Choice
from pipeline.questions.prefer.results import JudgeChoices
from pipeline.score.results import JudgeResults

# Where flags begin: a p, a share of ties, and seconds. The last two need ENOUGH trials.
SIDE_BIAS, MOST_TIES, FASTEST, ENOUGH = 0.001, 0.9, 1.0, 20


def with_choices(judge: JudgeResults, answers: pd.DataFrame) -> JudgeChoices:
    """`answers` are this judge's."""
    ones, twos, ties = (int((answers["choice"] == choice).sum()) for choice in Choice)
    checks = answers["choice"][answers["identical"]]
    tail = float(bdtr(min(ones, twos), ones + twos, 0.5))
    results = JudgeChoices(
        **vars(judge),
        option_1=ones,
        option_2=twos,
        equal=ties,
        option_1_share=ones / (ones + twos) if ones + twos else None,
        side_bias_p=float(f"{min(1.0, 2 * tail):.6g}") if ones + twos else None,
        identical=len(checks),
        identical_called_equal=int((checks == Choice.EQUAL).sum()),
    )
    return replace(results, flags=tuple(_flags(results)))


def _flags(judge: JudgeChoices) -> Iterator[str]:
    sided, differing = judge.option_1 + judge.option_2, judge.answered - judge.identical
    if judge.side_bias_p is not None and judge.side_bias_p < SIDE_BIAS:
        side, count = max((1, judge.option_1), (2, judge.option_2), key=lambda each: each[1])
        yield f"option {side} in {count} of {sided}"
    if judge.identical >= 2 and 2 * judge.identical_called_equal < judge.identical:
        yield f"{judge.identical_called_equal} of {judge.identical} identical pairs called equal"
    ties = judge.equal - judge.identical_called_equal
    if differing >= ENOUGH and ties > MOST_TIES * differing:
        yield f"{ties} of {differing} differing pairs called equal"
    if judge.answered >= ENOUGH and (seconds := judge.median_seconds) and seconds < FASTEST:
        yield f"a median of {seconds:.1f} s a trial"
