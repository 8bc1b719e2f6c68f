"""Bonferroni's correction in the judges' results and in planning, against Student's test."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import nct, t, ttest_1samp

from pipeline.questions.prefer.figures import analyse
from pipeline.questions.prefer.simulation import Expectation, power_of
from pipeline.score.planning import Plan

ONE_SYSTEM = [("system", "human"), ("system", "random"), ("human", "random")]
TWO_SYSTEMS = [("a", "b"), ("a", "human"), ("b", "human"), ("human", "random")]


@pytest.mark.parametrize(
    ("systems", "pairs"), [(["system"], ONE_SYSTEM), (["a", "b"], TWO_SYSTEMS)]
)
def test_a_lead_allows_for_the_comparisons_that_the_study_makes(systems, pairs):
    """Each simulated judge has a dialog of their own, so the jackknife gives Student's test."""
    wins = np.array([13, 9, 15, 12, 10, 14, 11, 16])
    answers = pd.DataFrame(
        {"source_1": first, "source_2": second, "preferred": first if item < won else second}
        | {"judge": f"j{dialog}", "group": f"d{dialog}", "item": f"d{dialog}-{item}"}
        for first, second in pairs
        for dialog, won in enumerate(wins)
        for item in range(20)
    )
    found = analyse(answers.assign(identical=False, borrowed=False), systems).with_identical.pairs
    student = ttest_1samp((wins - (20 - wins)) / 20, 0)
    assert student.pvalue < 0.05 < 3 * student.pvalue
    assert [pair.sources for pair in found] == pairs
    for pair in found:
        among = 3 if len(systems) == 2 and "random" not in pair.sources else 1
        ends = student.confidence_interval(1 - 0.05 / among)
        assert (pair.among, pair.p) == (among, pytest.approx(among * student.pvalue, 1e-4))
        assert (pair.lead.interval.low, pair.lead.interval.high) == pytest.approx(ends, abs=1e-5)
        assert pair.verdict.startswith("reliably") == (among == 1)


@pytest.mark.parametrize(("systems", "pairs", "items"), [(1, 1, 300), (3, 6, 1050)])
def test_the_power_allows_for_the_number_of_pairs(systems, pairs, items):
    """Either design has 600 answers on the tested pair. Uncorrected, the power would be 78%."""
    independent = Expectation(lead=0.1, ties=0.2, identical=0, by_group=0, by_item=0, by_judge=0)
    error = np.sqrt((0.8 - 0.1**2) / 600)
    expected = nct.sf(t.isf(0.025 / pairs, 149), 149, 0.1 / error)
    plan = Plan(systems=systems, items=items, judges=150, items_per_group=2)
    assert power_of(plan, independent) == pytest.approx(expected, abs=0.05)
