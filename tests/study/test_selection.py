from collections import Counter
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from pipeline.design.items import OVER_THE_LIMIT, Item, select_items
from pipeline.span import Span


def item(dialog, first, last=None, speaker="g"):
    """Words last a second each."""
    last = first if last is None else last
    span = Span(first, last + 1)
    return Item(f"{dialog}{speaker}{first}-{last}", dialog, speaker, "B1", span, span, first, last)


def dialogs(**sizes):
    return [item(name, word) for name, size in sizes.items() for word in range(size)]


def test_items_that_are_left_out_are_counted_by_reason():
    outer, inner = replace(item("a", 0, 5), left_out="no modifier"), item("a", 2)
    selection = select_items([outer, inner], 10, 0)
    assert (selection.items, selection.left_out) == ((inner,), {"no modifier": 1})


def test_whole_dialogs_are_drawn_by_the_seed():
    sizes, drawn = dict.fromkeys("abcdef", 4), Counter()
    for seed in range(300):
        selection = select_items(dialogs(**sizes), 9, seed)
        taken = Counter(each.dialog for each in selection.items)
        assert sorted(taken.values()) == [1, 4, 4]
        assert list(selection.items) == dialogs(**taken)
        assert selection.left_out == {OVER_THE_LIMIT: 15}
        drawn.update(name for name, count in taken.items() if count == 4)
    assert all(80 < drawn[name] < 120 for name in sizes)


places = st.tuples(st.sampled_from("ab"), st.integers(0, 20), st.integers(0, 4), st.booleans())


@given(st.lists(places, unique=True), st.integers(1, 12))
def test_all_are_counted_and_input_order_is_irrelevant(places, limit):
    items = [item(name, at, at + more, "gf"[other]) for name, at, more, other in places]
    selection = select_items(items, limit, 0)
    assert len(selection.items) + Counter(selection.left_out).total() == len(items)
    assert len(selection.items) <= limit
    assert select_items(items[::-1], limit, 0) == selection


def test_a_dialog_that_just_fits_is_taken_before_part_of_a_longer_one():
    for seed in range(20):
        assert list(select_items(dialogs(a=9, b=4), 4, seed).items) == dialogs(b=4)
