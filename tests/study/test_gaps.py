from dataclasses import replace

import pytest

from pipeline.design.gaps import MISMARKED, UNTIMED
from pipeline.span import Span
from tests.analysing import items
from tests.builders import make_dialog


def test_no_item_is_left_out_for_want_of_a_modifier():
    bare, modified = items(make_dialog("g: [the door|D] [the red door|D]"))
    assert (bare.left_out, modified.left_out) == ("", "")


@pytest.mark.parametrize(
    ("script", "gap", "verb"),
    [
        ("open the uh [the door|D] now", "the uh the door", ""),
        ("open a uh the um [that one|D]", "a uh the um that one", ""),
        ("open the red [the red door|D]", "the red the red door", ""),
        ("open th- [that|D]", "th- that", ""),
        ("open uh [the door|D]", "the door", ""),
        ("i know that [the door|D]", "the door", ""),
        ("open the <4> [the door|D]", "the door", ""),
        ("not [that|X] uh [the door|D]", "the door", ""),
        ("it [it's|D] red", "it it's", "is"),
        ("[it|D] 's red", "it 's", "is"),
        ("[it 's|D] red", "it 's", "is"),
        ("[it|D] s red", "it s", "is"),
        ("[it's|D] got a knob", "it's", "has"),
        ("[the door|D] is red", "the door is", "is"),
        ("[The door|D] WILL open", "The door WILL", "will"),
        ("[the door|D] <2> is red", "the door", ""),
        ("see where [the door|D] is.", "the door", ""),
        ("[the door|D] opens", "the door", ""),
    ],
)
def test_the_gap_takes_in_what_would_give_it_away(script, gap, verb):
    dialog = make_dialog(f"g: {script}")
    item, words = items(dialog)[-1], dialog.words["g"]
    blanked = words[item.first : item.last + 1]
    assert (" ".join(word.text for word in blanked), item.verb) == (gap, verb)
    assert (item.gap.start, item.gap.end) == (
        blanked[0].span.start,
        blanked[-1].span.end,
    )


@pytest.mark.parametrize(
    ("script", "is_whole"),
    [
        ("open the big [door|D]", False),
        ("open my [red door|D]", False),
        ("open the [red door|D]", False),
        ("open the uh [red door|D]", False),
        ("open the uh [the red door|D]", True),
        ("open [the red|D] one", False),
        ("open [the one|D] on top", False),
        ("open [the larger|D] of the two", False),
        ("[the red door|D] 's handle", False),
        ("go to [the red one|D] 's left", False),
        ("where it [says lagoon|D]", False),
        ("take [a large light|D] grey", False),
        ("it is small and [grey|D]", False),
        ("go to [it|D] s right", False),
        ("[the red door|D] 's open", True),
        ("open [that one|D] on top", True),
    ],
)
def test_a_mention_that_is_not_marked_on_just_its_phrase_is_not_judged(script, is_whole):
    (item,) = items(make_dialog(f"g: {script}", typed=True))
    assert (item.left_out != MISMARKED) == is_whole


@pytest.mark.parametrize(("bounds", "left_out"), [(Span(0.5, 9), ""), (Span(0, 1e9), UNTIMED)])
def test_a_gap_takes_all_the_time_that_could_hold_an_estimated_word(bounds, left_out):
    dialog = make_dialog("g: open [the red door|D]")
    *timed, last = dialog.words["g"]
    (item,) = items(replace(dialog, words={"g": (*timed, replace(last, bounds=bounds))}))
    assert (item.gap, item.left_out) == (bounds, left_out)
