import math

import pytest

from pipeline.corpus.frame import Frame
from pipeline.corpus.lexicon import Lexicon
from pipeline.corpus.scene import Pose, SceneObject
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.generation.realization import PhraseMaterial, first_sayable, realize
from tests.analysing import VOCABULARY, cast
from tests.builders import make_dialog

LEFT = (SceneObject("D", "door", 1, 1),)
POSES = (Pose(0, 0, 0, 0),)


def said(spoken, frame, objects=LEFT, poses=POSES):
    dialog = make_dialog(f"g: open [{spoken}|D]", objects=objects, poses=poses)
    return realize(Frame.parse(frame), cast(dialog)[0][1], VOCABULARY)


@pytest.mark.parametrize(
    ("spoken", "frame", "text"),
    [
        ("the door", "none/it/-", "it"),
        ("the door", "none/that/-", "that"),
        ("it", "that/one/-", "that one"),
        ("it", "a/noun/-", "a door"),
        ("it", "none/noun/-", None),
        ("the exit", "that/noun/-", "that door"),
        # The same frame gives the speaker's text, normalised.
        ("THIS uh this Exit,", "that/noun/-", "this exit"),
        ("1 dark/red door", "none/noun/+", "one dark red door"),
        ("a orange do- door", "a/noun/+", "an orange door"),
        # The same Mod borrows the speaker's modifier.
        ("the red door by the box", "that/one/+", "that red one by the box"),
        ("the orange one", "a/noun/+", "an orange door"),
        ("an orange door", "the/none/+", "the orange"),
        ("the left", "the/noun/+", "the left door"),
        ("the door on the right", "the/none/+", "the right"),
        ("one large door", "the/noun/+", "the large door"),
        # Mod - drops it, and Mod + adds a true one.
        ("the red door", "the/noun/-", "the door"),
        ("it", "the/noun/+", "the door on the left"),
        ("the door", "the/none/+", "the left"),
    ],
)
def test_realization(spoken, frame, text):
    assert said(spoken, frame) == text


@pytest.mark.parametrize(
    ("script", "frame", "text"),
    [
        ("open [another door|D]", "the/noun/+", "the door on the left"),
        ("open [the darkest door|D]", "a/one/+", None),
        ("open [the other door|D]", "a/noun/+", None),
        ("open [the only red door|D]", "that/noun/+", "that red door"),
        ("open [one door|D]", "the/one/+", "the one on the left"),
        ("open [it|D]", "a/one/+", None),
        ("open [the door|D]", "the/one/-", None),
        ("open [the edge of the green door|D]", "the/none/+", None),
        ("open [the edge of the green door|D]", "that/noun/+", "that edge of the green door"),
        ("open [the edge of the green door|D]", "that/one/+", None),
        ("open [one of the doors|D]", "the/noun/+", None),
        ("open [the kitchen door|D]", "the/one/+", None),
        ("open [the kitchen door|D]", "a/noun/+", "a kitchen door"),
        ("open [the wooden door|D]", "the/none/+", None),
        ("open [a large one of dark color|D]", "a/noun/+", None),
        ("open [a medium size|D]", "the/noun/+", "the medium size door"),
        ("[the door|D] on top is very large", "none/none/+", None),
        ("[the door|D] on top is very large", "none/it/-", None),
        ("open [the door|D] that creaks", "none/that/-", None),
        ("put [the door|D] in the box", "none/it/-", "it"),
        ("there is [a door|D]", "none/it/-", None),
        ("is there [a door|D]", "none/that/-", None),
        ("mine is [the door|D]", "none/it/-", None),
        ("is [the door|D] red", "none/it/-", "it"),
        ("pass [the carved stones|S]", "a/noun/+", None),
        ("pass [the carved stones|S]", "that/one/+", "those carved ones"),
        ("pass [the carved stones|S]", "none/it/-", "them"),
        ("pass [the carved stones|S]", "none/noun/+", "carved stones"),
        ("[the carved stones|S] are near", "none/it/-", "they"),
        ("[it|S] is near", "the/noun/-", None),
        ("pass [the stones|S]", "none/noun/-", None),
        ("open [the doorway one|D]", "the/noun/+", None),
        ("open [the hatch with two parts one|D]", "the/one/+", None),
        ("open [the boats one|D]", "the/noun/+", None),
        ("one with [a grey door|D] its size", "none/it/-", None),
        ("open one of [the black ones|D]", "a/noun/-", None),
        ("cross [the farmed land|L]", "a/noun/+", None),
    ],
)
def test_an_option_is_grammatical_in_its_gap_or_there_is_none(script, frame, text):
    things = (*LEFT, SceneObject("S", "stones", 1, 2), SceneObject("L", "land", 2, 1))
    _, material = cast(make_dialog(f"g: {script}", objects=things, poses=POSES))[0]
    assert realize(Frame.parse(frame), material, VOCABULARY) == text


def test_no_word_is_said_twice():
    bin_ = [SceneObject("D", "blue_garbage_can")]
    assert said("the big blue one", "a/noun/+", bin_, ()) == "a big blue garbage can"
    assert said("the blue one", "a/noun/+", bin_, ()) is None


def test_the_likeliest_frame_that_can_be_said_is_taken_or_else_the_nearest():
    _, material = cast(make_dialog("g: open [the darkest door|D]", objects=LEFT))[0]
    ranked = [Frame.parse(frame) for frame in ("a/one/+", "none/noun/-", "none/it/-")]
    assert first_sayable(ranked, material, VOCABULARY) == (ranked[2], "it")
    assert first_sayable(ranked[:2], material, VOCABULARY)[1] == "the darkest one"


@pytest.mark.parametrize(
    ("angle", "place"),
    [
        *((angle, "in front") for angle in (0, 20, -20)),
        *((angle, "on the left") for angle in (20.1, 120)),
        *((angle, "on the right") for angle in (-20.1, -120)),
        *((angle, "behind you") for angle in (120.1, -121, 180)),
    ],
)
def test_an_added_modifier_follows_the_angle(angle, place):
    door = SceneObject("D", "door", math.cos(math.radians(angle)), math.sin(math.radians(angle)))
    assert said("it", "the/noun/+", [door]) == f"the door {place}"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Old Door", "the old door"),
        ("the door of fame", "the door of fame"),
        ("red", "the red door"),
        ("by the stairs", "the door by the stairs"),
        ("Kitchen", "the door called kitchen"),
        ("door", None),
        ("", None),
    ],
)
def test_without_a_pose_the_name_serves(name, text):
    assert said("it", "the/noun/+", [SceneObject("D", "door", name=name)], ()) == text


@pytest.mark.parametrize(
    ("speakers", "listeners", "text"),
    [
        ((-4, 1), (-3, 0), "the dot on the left"),
        ((4, 3), (-4, 4), "the dot at the top"),
        ((0, 0), (1, 1), "the dot in the middle"),
        ((-4, 1), (0, -4), None),
        ((-4, 1), None, None),
    ],
)
def test_without_a_name_only_a_place_that_holds_in_both_views_serves(speakers, listeners, text):
    things = [SceneObject("A", "dot", -5, -5), SceneObject("B", "dot", 5, 5)]
    places = {"g": speakers, "f": listeners}
    things += [SceneObject("D", "dot", *at, speaker=who) for who, at in places.items() if at]
    _, material = cast(make_dialog("g: take [it|D] / f: yes", objects=things))[0]
    assert realize(Frame.parse("the/noun/+"), material, VOCABULARY) == text


def test_a_language_can_inflect_by_category():
    lexicon = Lexicon(definite=("der",), nouns={"door": "Tür"}, forms={"door": {"definite": "die"}})
    assert (
        realize(Frame.parse("the/noun/-"), PhraseMaterial("door"), Vocabulary(lexicon)) == "die tür"
    )
