import random
import re
from dataclasses import replace

import pandas as pd
import pytest

from pipeline.cli.main import main
from pipeline.questions.prefer.figures import analyse
from pipeline.questions.prefer.simulation import Expectation, power_of
from pipeline.score.planning import Forecast, Plan, smallest_plan
from tests.scoring.builders import make_key

PLAIN = Expectation(lead=0.25, ties=0.2, identical=0, by_group=0, by_item=0, by_judge=0)
USUAL = Expectation(0.2, 0.2, 0.35, 0.05, 0.5, 0.03)


def test_the_power_is_how_often_the_report_finds_the_lead(tmp_path):
    trials = pd.DataFrame(trial.row() for trial in make_key(tmp_path, items=72, judges=10).trials)
    trials, draw, found = trials.assign(group=trials.dialog, identical=False), random.Random(0), 0
    trials = trials[trials.source_1.ne("random") & trials.source_2.ne("random")]
    for _ in range(60):
        preferred = draw.choices(["system", "equal", "human"], [52.5, 20, 27.5], k=len(trials))
        (pair,) = analyse(trials.assign(preferred=preferred)).without_identical.pairs
        found += pair.p < 0.05
    assert power_of(Plan(1, 72, 10, 6), PLAIN) == pytest.approx(found / 60, abs=0.13)


def test_power_goes_the_way_it_should():
    plan = Plan(1, 300, 10, 10)
    usual = power_of(plan, USUAL)
    assert power_of(plan, replace(USUAL, lead=0)) < 0.025 < usual
    assert power_of(replace(plan, items=600), USUAL) > usual
    for harder in (replace(plan, systems=3), replace(plan, items_per_group=100)):
        assert power_of(harder, USUAL) < usual - 0.1


def test_the_smallest_plan_is_just_enough_and_asks_no_judge_for_too_much():
    forecast = Forecast(lambda plan: power_of(plan, USUAL), lambda _: 4, "", "")
    plan = smallest_plan(Plan(1, 300, 4, 10), forecast, 0.8, 100)
    assert power_of(plan, USUAL) >= 0.8 > power_of(replace(plan, items=plan.items - 100), USUAL)
    assert 90 < forecast.trials_each(plan) <= 100
    assert smallest_plan(Plan(1, 300, 4, 5000), forecast, 0.8, 10**6) is None


def test_the_command(capsys):
    assert (
        main("plan --difference 40 --items 100 --judges 5 --seconds 30 --protocol paper".split())
        == 0
    )
    printed = capsys.readouterr().out
    assert "60% wins, 20% ties and 20% losses" in printed
    assert re.search(
        r"100 items .* power \d+%. Each judge has 80 trials, about 40 minutes", printed
    )
    assert main("plan --difference 90".split()) == 1
    with pytest.raises(SystemExit):
        main("plan --difference nan".split())
