import math

import pytest

from pipeline.corpus.frame import Frame
from pipeline.corpus.lexicon import Lexicon
from pipeline.corpus.scene import Pose, SceneObject
from pipeline.generation.realization import Material, realize, target_material
from tests.analysing import SETTINGS, targets_of
from tests.builders import make_dialog

LEFT = (SceneObject("D", "door", 1, 1),)
POSES = (Pose(0, 0, 0, 0),)


def said(spoken, frame, objects=LEFT, poses=POSES):
    dialog = make_dialog(f"g: open [{spoken}|D]", objects=objects, poses=poses)
    material = target_material(targets_of(dialog)[0], dialog.scene, SETTINGS.lexicon)
    return realize(Frame.parse(frame), material, SETTINGS.lexicon)


@pytest.mark.parametrize(
    ("spoken", "frame", "text"),
    [
        ("the door", "none/it/-", "it"),
        ("the door", "none/that/-", "that"),
        ("it", "that/one/-", "that one"),
        ("it", "a/noun/-", "a door"),
        ("it", "none/noun/-", "door"),
        ("the exit", "that/noun/-", "that door"),
        # The same frame gives the speaker's text, normalised.
        ("THIS uh this Exit,", "that/noun/-", "this exit"),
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
    ("place", "words"),
    [
        ((-4, 1), "on the left"),
        ((4, 0), "on the right"),
        ((1, 4), "at the top"),
        ((0, 0), "in the middle"),
    ],
)
def test_without_a_name_the_place_in_the_speakers_own_view_serves(place, words):
    corners = [SceneObject("A", "dot", -5, -5), SceneObject("B", "dot", 5, 5)]
    views = [
        SceneObject("D", "dot", *place, speaker="g"),
        SceneObject("D", "dot", 0, -4, speaker="f"),
    ]
    assert said("it", "the/noun/+", corners + views, ()) == f"the dot {words}"


def test_a_language_can_inflect_by_category():
    lexicon = Lexicon(definite=("der",), nouns={"door": "Tür"}, forms={"door": {"definite": "die"}})
    assert realize(Frame.parse("the/noun/-"), Material("door", None), lexicon) == "die tür"
