from collections import Counter
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.span import Span
from pipeline.study.items import OVER_THE_LIMIT, OVERLAPPING, Item, select_items
from tests.builders import make_dialog
from tests.study.builders import items_of


def item(dialog, first, last=None, speaker="g"):
    """Words last a second each."""
    last = first if last is None else last
    span = Span(first, last + 1)
    return Item(f"{dialog}{speaker}{first}-{last}", dialog, speaker, "B1", span, span, first, last)


def dialogs(**sizes):
    return [item(name, word) for name, size in sizes.items() for word in range(size)]


def test_of_nested_targets_the_outermost_is_judged():
    items = items_of(make_dialog("g: take [[the box|C1] by [the door|D1]|C2] to [it|B1]"))
    selection = select_items(items, 10)
    assert [item.referent for item in selection.items] == ["C2", "B1"]
    assert selection.left_out == {OVERLAPPING: 2}


def test_of_two_speakers_at_once_the_first_is_judged():
    first, second, third = item("a", 0, 2), item("a", 2, 4, "f"), item("a", 3, 3)
    assert select_items([third, second, first], 10).items == (first, third)


def test_a_target_that_cannot_be_judged_hides_no_other():
    outer, inner = replace(item("a", 0, 5), unjudgeable="no modifier"), item("a", 2)
    selection = select_items([outer, inner], 10)
    assert (selection.items, selection.left_out) == ((inner,), {"no modifier": 1})


def test_items_that_share_a_word_without_length_are_not_both_judged():
    first, second = item("a", 0, 1), replace(item("a", 2, 3), first=1)
    assert select_items([first, second], 10).items == (first,)


@pytest.mark.parametrize(
    ("limit", "taken"),
    [(7, {"a": 4, "c": 3}), (8, {"a": 4, "b": 1, "c": 3}), (10, {"a": 4, "b": 6}), (2, {"a": 2})],
)
def test_whole_dialogs_come_first(limit, taken):
    selection = select_items(dialogs(a=4, b=6, c=3), limit)
    assert list(selection.items) == dialogs(**taken)
    assert selection.left_out == {OVER_THE_LIMIT: 13 - limit}


places = st.tuples(st.sampled_from("ab"), st.integers(0, 20), st.integers(0, 4), st.booleans())


@given(st.lists(places, unique=True), st.integers(1, 12))
def test_all_are_counted_none_overlap_and_input_order_is_irrelevant(places, limit):
    items = [item(name, at, at + more, "gf"[other]) for name, at, more, other in places]
    selection = select_items(items, limit)
    assert len(selection.items) + Counter(selection.left_out).total() == len(items)
    assert len(selection.items) <= limit
    for one, other in combinations(selection.items, 2):
        assert one.dialog < other.dialog or one.gap.end <= other.gap.start
    assert select_items(items[::-1], limit) == selection
