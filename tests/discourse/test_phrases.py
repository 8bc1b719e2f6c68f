import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.settings import Settings
from pipeline.discourse.phrases import read_phrase
from tests.analysing import VOCABULARY, analysed, targets

NOUNS = {"door", "button", "dot", "fire exit"}


def read(text):
    return read_phrase(text.split(), VOCABULARY, NOUNS)


@pytest.mark.parametrize(
    ("frame", "texts"),
    {
        "none/it/-": ["it", "It", "it's", "it ’s", "it it", "uh it,", "she"],
        "none/that/-": ["that", "this", "that's", "thats", "That."],
        "that/one/-": ["that one", "this one", "that that one", "the uh that one"],
        "that/noun/-": ["that door", "this button"],
        "a/noun/-": ["a door", "an exit", "a um door"],
        "the/noun/-": [
            *("the door", "the uh the door", "the do- door", "The DOOR.", "the beagle"),
            *("the red uh the door", "a the door", "the fire exit", "the door's"),
        ],
        "the/noun/+": [
            *("the button on the left", "the red button", "the next door", "the open door"),
            *("the door you opened", "the door uh that you opened", "the dot a bit higher"),
            *("the big round cake", "the door facing you", "the one big door"),
        ],
        "the/one/+": ["the left one", "the one on the left", "the dot one", "the one sitting"],
        "the/one/-": ["the one"],
        "the/none/+": ["the left", "the darkest", "the other", "the left of the door"],
        "a/none/+": ["a med/grey", "a light grey"],
        "none/noun/+": ["one large dot", "large , dark dot", "another door"],
        "none/one/-": ["one"],
        "none/none/+": ["top", "small black"],
        None: [
            *("its", "itself", "my largest dot", "yours", "there", "the", "a one", "uh"),
            *("that on the left", "with the boat", "it says pyramid", "the f--", "?"),
        ],
    }.items(),
)
def test_frames_from_words(frame, texts):
    found = {text: read(text).frame for text in texts}
    assert {text: got and str(got) for text, got in found.items()} == dict.fromkeys(texts, frame)


def test_modifiers_keep_their_side_of_the_head():
    phrase = read("the uh the big red door on the left")
    assert (phrase.before, phrase.after) == (("big", "red"), ("on", "the", "left"))


PIECES = "the a that it one uh do- red door on of 's , . my you is it's x".split()


@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_any_words_give_a_sayable_frame_or_none(words):
    frame = read(" ".join(words)).frame
    assert frame is None or frame.is_sayable


def test_an_annotated_slot_wins():
    found = targets("g: [the door|D1|mod=+] [my door|D1|det=the|head=noun|mod=-]")
    assert [str(target.phrase.frame) for target in found] == ["the/noun/+", "the/noun/-"]


def test_every_other_mention_is_counted_by_reason():
    script = (
        "g: [the door|D1] [both doors|D1,D2] [its|D1] [that|D1|exclude=vague] [you|f] "
        "[the door|D1|head=it] / f: [it|D1]"
    )
    references = analysed(script, Settings(directors=("g",))).mentions
    assert [reference.left_out for reference in references] == [
        "",
        "refers to a set",
        "fits no frame",
        "excluded (vague)",
        "refers to the speakers",
        "fits no frame",
        "not said by a director",
    ]


def test_adding_a_mention_renames_no_item():
    before = targets("g: open that and [the door|D1]")
    after = targets("g: open [that|B1] and [the door|D1]")
    assert before[0].item == after[1].item == "d01_0001900_D1"
