import pytest

from tests.analysing import items
from tests.builders import make_dialog


def test_whether_an_item_can_be_judged_needs_no_prediction():
    bare, modified = items(make_dialog("g: [the door|D] [the red door|D]"))
    assert (bare.unjudgeable, modified.unjudgeable) == ("no true modifier is known", "")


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
        ("[it's|D] got a knob", "it's", "has"),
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
