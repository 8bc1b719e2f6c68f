import math

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pipeline.corpus.scene import Pose, SceneObject, Wall
from pipeline.corpus.settings import SceneSettings, Settings
from pipeline.features.space import bearing, is_visible
from pipeline.features.values import SPACE
from tests.analysing import last_features

EAST = Pose(0, 0, 0, 0)


@pytest.mark.parametrize(
    ("heading", "place", "angle"),
    [
        (0, (1, 1), 45),
        (0, (1, -1), -45),
        (90, (1, 0), -90),
        (90, (0, -1), 180),
        (350, (1, 0), 10),
        (-170, (-1, 0), -10),
        (720, (0, 1), 90),
    ],
)
def test_angles_are_positive_to_the_left(heading, place, angle):
    assert bearing(Pose(0, 0, 0, heading), *place) == angle


@pytest.mark.parametrize(
    ("place", "walls", "visible"),
    [
        ((1, math.tan(math.radians(50))), [], True),
        ((1, math.tan(math.radians(50.1))), [], False),
        ((4, 0), [Wall(2, -1, 2, 1)], False),
        ((4, 0), [Wall(2, 0.1, 2, 1)], True),
        ((4, 0), [Wall(5, -1, 5, 1), Wall(-1, -1, -1, 1)], True),
        ((4, 0), [Wall(4, -1, 4, 1)], True),
        ((4, 0), [Wall(2, -1, 2, 0), Wall(2, 0, 2, 1)], False),
        ((4, 0), [Wall(0, 1, 4, 1), Wall(3, 3, 3, 3)], True),
    ],
)
def test_visibility(place, walls, visible):
    assert is_visible(EAST, *place, walls, 100) is visible


POINT = st.tuples(st.integers(-9, 9), st.integers(-9, 9))


@given(POINT, POINT, POINT, POINT)
def test_occlusion_agrees_with_an_exact_orientation_test(eye, thing, one_end, other_end):
    def turn(a, b, c):
        return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])

    parts_the_two = turn(one_end, other_end, eye) * turn(one_end, other_end, thing)
    spans_the_line = turn(eye, thing, one_end) * turn(eye, thing, other_end)
    assume(parts_the_two and spans_the_line)
    hidden = parts_the_two < 0 and spans_the_line < 0
    assert is_visible(Pose(0, *eye, 0), *thing, [Wall(*one_end, *other_end)], 360) is not hidden


OBJECTS = (
    SceneObject("D1", "door", 3, 4, extra={"colour": "red"}),
    SceneObject("D2", "door", -1, 5),
    SceneObject("B1", "button", 0, 2),
    SceneObject("D3", "door", 0, 9),
    SceneObject("D4", "door", 0, -3),
)
WALLS = (Wall(-5, 7, 5, 7),)


def space(referent, poses, objects=OBJECTS):
    features = last_features(f"g: open [it|{referent}]", objects=objects, walls=WALLS, poses=poses)
    return [features[name] for name in SPACE]


def test_the_pose_is_the_last_at_or_before_the_onset():
    poses = [Pose(0, 9, 9, 0), Pose(1.3, 0, 0, 90), Pose(1.31, 0, 0, 270)]
    assert space("D1", poses) == [5, -36.87, True, 2, 1, False]
    assert space("D3", poses) == [9, 0, False, 3, 2, False]


def test_seen_before_looks_only_backwards():
    north, south = (0, 0, 90), (0, 0, 270)
    assert space("D4", [Pose(0, *south), Pose(1, *north)])[-1] is True
    assert space("D4", [Pose(0, *north), Pose(2, *south)])[-1] is False


def test_an_object_counts_where_and_while_it_is():
    moved = (SceneObject("A", "box", 0, 1, until=1), SceneObject("A", "box", 0, -2, since=1))
    assert space("A", [Pose(0, 0, 0, 90)], moved) == [2, 180, False, 0, 0, True]
    assert space("A", [Pose(0, 0, 0, 90)], moved[:1]) == [None, None, False, 0, 0, True]


def test_what_is_not_known_is_left_empty():
    assert space("D1", []) == space("D1", [Pose(5, 0, 0, 0)]) == [None] * 6
    assert space("X", [Pose(0, 0, 0, 90)]) == [None, None, None, 3, None, None]


def test_declared_columns_are_features():
    settings = Settings(scene=SceneSettings(features=("colour",)))
    features = last_features("g: [it|D1]", settings, objects=OBJECTS)
    assert (features["category"], features["object_colour"]) == ("door", "red")
