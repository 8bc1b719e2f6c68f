from collections import Counter, defaultdict
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from pipeline.audit.study import is_regular
from pipeline.design.loads import SHORTEST_CHECKED, checks_in, latin_square


def spread(counts, sources):
    return max(counts[s] for s in sources) - min(counts[s] for s in sources)


@given(st.integers(1, 150), st.integers(3, 8), st.booleans(), st.integers(4, 60), st.integers(0, 9))
def test_sources_are_balanced_over_items_and_judges(items, size, repeats, judges, seed):
    sources = "abcdefgh"[:size]
    loads = latin_square(items, sources, size + repeats, judges, seed)
    checks, by_item = checks_in(loads), defaultdict(Counter)
    assert max(map(len, loads)) - min(map(len, loads)) <= 1
    for load in loads:
        own = [item for item, _ in load]
        assert own == sorted(set(own))
        assert spread(Counter(source for _, (source,) in load), sources) <= 1
        assert not checks.isdisjoint(own) or len(load) < SHORTEST_CHECKED
        assert not is_regular([source for item, source in load if item not in checks])
        for item, (source,) in load:
            by_item[item][source] += 1
    assert len(by_item) == items and len(checks) <= items / SHORTEST_CHECKED + 1
    for item, counts in by_item.items():
        assert counts.total() == min(size + repeats, judges)
        if item in checks:
            assert list(counts) == ["attention check"]
        elif judges >= size + repeats:
            assert set(counts) == set(sources)
        else:
            assert spread(counts, sources) <= 1


def test_no_source_tends_to_follow_another():
    follows = Counter(
        (before, after)
        for load in latin_square(3000, "abc", 3, 10, 0)
        for (_, (before,)), (_, (after,)) in pairwise(load)
        if before != after and {before, after} < set("abc")
    )
    assert len(follows) == 6 and max(follows.values()) < 1.15 * min(follows.values())
