"""The design and the key with more than one judged system."""

import json
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.audit.study import key_faults
from pipeline.design.items import Item
from pipeline.design.keys import Protocol, load_keys, save_key
from pipeline.design.trials import Wordings, design_key
from pipeline.span import Span
from tests.scoring.builders import judgments_of, prefer, return_table


def design(systems, items, judges=6, seed=0, protocol=Protocol.PAPER):
    """On every third item, the first two systems say the same."""
    found = [
        Item(f"i{n:03}", f"d{n // 9:02}", "g", "B", *[Span(n, n + 1)] * 2, n, n)
        for n in range(items)
    ]
    texts = {source: source for source in (*systems, "human", "random")}
    wordings = {
        item.id: Wordings(
            texts | ({} if item.first % 3 else {systems[1]: systems[0]}), frozenset("B")
        )
        for item in found
    }
    return design_key(found, wordings, judges, seed, ",".join(systems), True, protocol)


def pair_of(trial):
    return frozenset(trial.sources)


def spread(counts):
    return max(counts.values()) - min(counts.values())


@given(st.integers(2, 5), st.integers(20, 120), st.integers(4, 15), st.integers(0, 99))
def test_pairs_are_balanced_over_items_and_judges(count, items, judges, seed):
    key = design("ABCDE"[:count], items, judges, seed)
    pairs = Counter(map(pair_of, key.trials))
    assert len(pairs) == count * (count + 1) // 2 + 1 and spread(pairs) <= 4
    assert [pair for pair in pairs if "random" in pair] == [{"human", "random"}]
    seen = Counter((trial.item, pair_of(trial)) for trial in key.trials)
    assert Counter(seen.values()) == {1: 2 * items, 2: items}
    for judge in key.judges:
        own = Counter(pair_of(trial) for trial in key.trials if trial.judge == judge)
        assert spread({pair: own[pair] for pair in pairs}) <= 3
    assert all(trial.facts["borrowed"] == ("B" in pair_of(trial)) for trial in key.trials)


@given(st.integers(2, 5), st.integers(20, 120), st.integers(4, 15), st.sampled_from(Protocol))
def test_under_either_protocol_loads_are_even_blind_and_without_repeats(
    count, items, judges, protocol
):
    key = design("ABCDE"[:count], items, judges, 0, protocol)
    assert len({(trial.judge, trial.item) for trial in key.trials}) == len(key.trials)
    assert spread(Counter(trial.judge for trial in key.trials)) <= 1
    assert len(key.trials) + sum(key.unsent.values()) == 4 * items
    assert not list(key_faults(key))


def test_every_judge_has_pairs_that_another_sees():
    key = design("ABC", 300, judges=10)
    seen = Counter((trial.item, pair_of(trial)) for trial in key.trials)
    doubled = Counter(trial.judge for trial in key.trials if seen[trial.item, pair_of(trial)] == 2)
    assert (len(doubled), min(doubled.values()) > 40) == (10, True)


@pytest.mark.parametrize("lost", [".csv", ".json"])
def test_either_file_of_such_a_key_is_enough_to_rank(tmp_path, lost):
    key = design(["Big", "small"], 36)
    save_key(tmp_path, key)
    assert json.loads((tmp_path / "keys" / f"{key.id}.json").read_bytes())["format"] == 3
    (tmp_path / "keys" / f"{key.id}{lost}").unlink()
    assert [replace(found, simulated=True) for found in load_keys(tmp_path)] == [key]
    order = ["small", "human", "Big", "random"]
    return_table(tmp_path, "a.csv", {trial: prefer(trial, *order) for trial in key.trials})
    judgments = judgments_of(tmp_path, key.id, [])
    assert [each.source for each in judgments.headline["ranking"]][:2] == order[:2]
    assert [(pair.sources, pair.first, pair.second) for pair in judgments.headline["pairs"]] == [
        (("Big", "small"), 0, 36),
        (("Big", "human"), 0, 36),
        (("small", "human"), 36, 0),
        (("human", "random"), 36, 0),
    ]
    # No pair has two kinds of answer, so chance alone would agree as often.
    agreement = judgments.headline["agreement"]
    assert (agreement.agreed, agreement.expected, agreement.alpha) == (36, 1, None)
