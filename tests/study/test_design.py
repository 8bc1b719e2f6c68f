from collections import Counter, defaultdict

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pipeline.audit.study import key_faults
from pipeline.design.casting import UNSETTLED
from pipeline.design.gaps import UNTIMED
from pipeline.design.items import Selection
from pipeline.design.keys import Protocol
from pipeline.design.trials import design_key, to_judge
from pipeline.errors import SiturefError
from tests.builders import worded
from tests.study.test_selection import dialogs

WORDINGS = worded("human", "system", "random", borrowed=True)


def design(count, judges=10, seed=0, wordings=WORDINGS):
    items = dialogs(a=count)
    return design_key(
        items, {item.id: wordings for item in items}, judges, seed, "trees", False, Protocol.PAPER
    )


def comparison(trial):
    return "-".join(sorted(trial.sources))


def grouped(trials, by):
    groups = defaultdict(list)
    for trial in trials:
        groups[by(trial)].append(trial)
    return groups


@given(st.integers(1, 120), st.integers(4, 130), st.integers())
@example(300, 10, 0)
@example(1, 4, 0)
@example(2, 10, 0)
@example(7, 5, 0)
def test_the_design_is_balanced(count, judges, seed):
    key = design(count, judges, seed)
    items = grouped(key.trials, lambda trial: trial.item)
    assert len(items) == count
    for trials in items.values():
        assert len({trial.judge for trial in trials}) == 4
        expected = {"human-system": 2, "random-system": 1, "human-random": 1}
        assert Counter(map(comparison, trials)) == expected

    loads = grouped(key.trials, lambda trial: trial.judge)
    sizes = [len(load) for load in loads.values()] + [0] * (judges - len(loads))
    assert len(sizes) == judges
    assert max(sizes) - min(sizes) <= 1
    assert list(loads) == sorted(loads)
    for load in loads.values():
        places = [round(trial.start) for trial in load]
        assert places == sorted(set(places))
        # Consecutive, where the first item follows the last.
        assert sum((place + 1) % count not in places for place in places) <= 1
        wraps = places[0] == 0 and places[-1] == count - 1
        if len(load) >= (7 if wraps else 4):
            assert len(set(map(comparison, load))) == 3

    for by in (comparison, lambda trial: (trial.judge, comparison(trial))):
        for trials in grouped(key.trials, by).values():
            in_order = sum(trial.sources[0] < trial.sources[1] for trial in trials)
            assert abs(2 * in_order - len(trials)) <= 1

    for trial in key.trials:
        assert trial.texts == trial.sources
        assert trial.facts["borrowed"] == ("system" in comparison(trial))
    assert not list(key_faults(key))


def test_a_trials_place_tells_neither_its_comparison_nor_its_sides():
    keys = [design(8, 4, seed) for seed in range(300)]
    for place in (0, 1, 7, 31):
        trials = [key.trials[place] for key in keys]
        assert len(set(map(comparison, trials))) == 3
        assert 110 < sum(trial.sources[0] < trial.sources[1] for trial in trials) < 190
    ids = [trial.trial for trial in keys[0].trials]
    assert ids != sorted(ids)


def test_equal_trials_make_the_same_key_and_any_change_shares_no_id():
    key = design(20)
    assert design(20) == key
    ids = {key.id, *(trial.trial for trial in key.trials)}
    reworded = worded("human", "another", "random", borrowed=True)
    for other in (design(21), design(20, 11), design(20, seed=1), design(20, wordings=reworded)):
        assert ids.isdisjoint({other.id, *(trial.trial for trial in other.trials)})


@pytest.mark.parametrize(
    ("left_out", "remedy"),
    [
        ({}, "Choose test dialogs"),
        ({UNTIMED: 9, UNSETTLED: 1}, "no times of their own 9; .*situref align"),
        ({UNTIMED: 1, UNSETTLED: 9}, "lexicon.genders"),
    ],
)
def test_no_item_is_refused_with_the_remedy_for_its_commonest_reason(left_out, remedy):
    with pytest.raises(SiturefError, match=f"no target that can be judged.*{remedy}"):
        to_judge(Selection((), left_out), pd.DataFrame(columns=["system", "item", "miss"]), "trees")
