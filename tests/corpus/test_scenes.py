import math
import tomllib

import pytest

from pipeline.checking.proposal import propose_settings
from pipeline.corpus.scene import Pose, Wall
from pipeline.errors import SiturefError
from tests.builders import write_corpus
from tests.corpus.reading import DIALOG, load, told, write

BUTTON = "id,category,x,y\nB1,button,1,2\n"


def with_tables(folder, **tables):
    names = {"pose": "d01.pose.csv", "own": "d01.objects.csv", "settings": "corpus.toml"}
    write_corpus(folder, [DIALOG])
    tables.setdefault("objects", BUTTON)
    write(folder, {names.get(key, f"{key}.csv"): text for key, text in tables.items()})
    return load(folder)


@pytest.mark.parametrize(
    ("settings", "table"),
    [
        ("", "time,x,y,heading\n0.5,1,2,-330"),
        ('[poses]\nangle_unit = "radians"', "time,x,y,heading\n0.5,1,2,0.5235987756"),
        ('[poses]\nzero = "+y"\nclockwise = true', "time,x,y,heading\n0.5,1,2,60"),
        ('[poses]\nzero = "-x"', "time,x,y,heading\n0.5,1,2,210"),
        ('poses.time_unit = "milliseconds"\noffsets.poses = -2', "time,x,y,heading\n2500,1,2,30"),
        ('[columns.poses]\ny = "Z"\nheading = "Rot Y"', "time,x,y,z,rot y\n0.5,1,1.8,2,30"),
        (
            'scene.y_axis = "down"\n[poses]\nzero = "-y"\nclockwise = true',
            "time,x,y,heading\n0.5,1,-2,60",
        ),
    ],
)
def test_pose_conventions(tmp_path, settings, table):
    loaded = with_tables(tmp_path, pose=table, settings=settings)
    assert (loaded.dialog.scene.poses, loaded.problems) == ((Pose(0.5, 1, 2, 30),), ())


def test_screen_coordinates_are_turned_over_everywhere(tmp_path):
    walls = "x1,y1,x2,y2\n1,2,3,4"
    scene = with_tables(tmp_path, walls=walls, settings='scene.y_axis = "down"').dialog.scene
    assert (scene.walls, scene.objects[0].y) == ((Wall(1, -2, 3, -4),), -2)


def test_lost_poses_are_skipped_and_counted(tmp_path):
    loaded = with_tables(tmp_path, pose="time,x,y,heading\n9,0,0,0\n1,NaN,0,0\n2,0,,0\n0,0,0,0")
    assert [pose.time for pose in loaded.dialog.scene.poses] == [0, 9]
    told(loaded, "warning", "2 of 4 poses", "line 3")


@pytest.mark.parametrize(
    ("rows", "severity", "cause"),
    [
        ("0,0,0,north", "error", "line 2, column heading"),
        ("0,0,0,inf", "error", "line 2, column heading"),
        ("", "error", "no usable pose"),
        ("1700000000,0,0,0", "error", "[offsets]"),
        ("0,0,0,0\n2000,0,0,0\n4000,0,0,0", "error", "time_unit"),
        ("2,0,0,0\n9,0,0,0", "warning", "1 mention(s) come before the first pose"),
        ("0,0,0,0\n0.5,0,0,0", "warning", "1 mention(s) come well after"),
        ("0,0,0,1.57\n9,0,0,3.14", "error", "look like radians"),
        ("0,0,0,0.21\n9,0,0,0.99", "error", "part of a quaternion"),
        ("-90,0,0,0\n-80,0,0,0", "error", "[offsets]"),
        ("0,1,1,0\n1,2,1,0\n2,3,1,0\n0,4,1,0\n1,5,1,0", "error", "line 5: the time falls from 2"),
        ("0,1,1,0\n1,2,1,0\n2,0,0,0\n3,4,1,0\n4,5,1,0", "error", "line 4: 1 row(s) are at x = y"),
        ("0,0,0,0\n1,7,7,0\n2,8,7,0\n3,9,7,0\n4,9,8,0", "error", 'zeros = "lost"'),
        ("\n".join(f"{t},1,1,0" for t in range(0, 5000, 4)), "error", "like milliseconds"),
        ("\n".join(f"17{t:08}000000000,1,1,0" for t in range(8)), "error", "like nanoseconds"),
        ("\n".join(f"{t // 10},{t},1,0" for t in range(60)), "error", "more decimals"),
        ("\n".join(f"{t / 4},{t / 9},{t % 2 * 5},0" for t in range(20)), "error", "two paths"),
        ("0,1,2,0\n0,1,1,0\n9,1,1,0", "warning", "different poses"),
    ],
)
def test_faulty_poses(tmp_path, rows, severity, cause):
    told(with_tables(tmp_path, pose=f"time,x,y,heading\n{rows}"), severity, "d01.pose.csv", cause)


def walk(header, row):
    return "\n".join([header, *(",".join(map(str, (t, *row(t)))) for t in range(8))])


QUATERNION = walk(
    "time,x,y,rot_x,rot_y,rot_z,rot_w", lambda t: (t, 1, 0, math.sin(t / 5), 0, math.cos(t / 5))
)
UPRIGHT = walk("time,x,y,z,heading", lambda t: (t / 2, 1.7 + t % 2 / 50, t, 20 * t))
NAMED = '[columns.poses]\nx = "px"\ny = "py"\n'


@pytest.mark.parametrize(
    ("table", "settings", "cause"),
    [
        (QUATERNION, 'columns.poses.heading = "rot_y"', "'rot_y' is no angle"),
        (QUATERNION, 'columns.poses.heading = "rot_y"\nposes.angle_unit = "radians"', "quaternion"),
        (UPRIGHT, "", 'set y = "z"'),
        (UPRIGHT.replace("x,y,z", "px,py,pz"), NAMED, 'set y = "pz"'),
        (UPRIGHT, 'columns.poses.y = "z"\nposes.angle_unit = "radians"', "like degrees"),
    ],
)
def test_poses_that_cannot_be_right(tmp_path, table, settings, cause):
    told(with_tables(tmp_path, pose=table, settings=settings), "error", "d01.pose.csv", cause)


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        (UPRIGHT, 'columns.poses.y = "z"'),
        (UPRIGHT, 'columns.poses.y = "y"'),
        (UPRIGHT.replace("x,y,z", "px,py,pz"), NAMED + 'z = "pz"'),
        (walk("time,x,y,z,heading", lambda t: (t, 2, 1.7 + t % 2 / 50, 0)), ""),
        (walk("time,x,y,heading", lambda t: (t - 3, 0, 0)), ""),
        (walk("time,x,y,heading", lambda t: (1, 1, t / 9)), 'poses.angle_unit = "degrees"'),
        (walk("time,x,y,heading", lambda t: (1, 1, 12 + 5 * t)), 'poses.angle_unit = "radians"'),
        (walk("time,x,y,heading", lambda t: (9 * (t != 4), 0, 0)), 'poses.zeros = "real"'),
        ("time,x,y,heading\n" + "\n".join(f"{t},1,1,0" for t in "01243567"), ""),
        ("time,x,y,heading\n" + "\n".join(f"{t},1,1,0" for t in "76543210"), ""),
        (
            "time,x,y,heading\n" + "\n".join(f"17{t:08}000000000,1,1,0" for t in range(8)),
            'poses.time_unit = "nanoseconds"\noffsets.poses = -1.7e9',
        ),
    ],
)
def test_honest_poses_have_a_way_in(tmp_path, table, settings):
    loaded = with_tables(tmp_path, pose=table, settings=settings)
    assert (loaded.problems, [p.time for p in loaded.dialog.scene.poses]) == ((), [*range(8)])


def test_an_offset_in_nanoseconds_is_told_so(tmp_path):
    with pytest.raises(SiturefError, match=r"like nanoseconds.*-1700000000\.000"):
        with_tables(tmp_path, settings="offsets.poses = -1.7e18")


def test_the_ground_is_proposed(tmp_path):
    with_tables(tmp_path, pose=UPRIGHT)
    assert tomllib.loads(propose_settings(tmp_path))["columns"]["poses"] == {"y": "z"}


@pytest.mark.parametrize("lost", ["0,0,0", ",,"])
def test_a_pose_is_bridged_for_a_second_and_no_longer(tmp_path, lost):
    """The mentions begin at 1.3 and 3.7 s."""
    rows = f"time,x,y,heading\n0,5,5,0\n1,{lost}\n2,{lost}\n3,{lost}\n4,6,5,0"
    dialog = with_tables(tmp_path, pose=rows, settings='poses.zeros = "lost"').dialog
    assert [each.exclude for each in dialog.mentions] == ["", "the listener's pose is lost"]


def test_a_mention_long_after_the_last_pose_is_no_target(tmp_path):
    dialog = with_tables(tmp_path, pose="time,x,y,heading\n0,1,1,0\n0.5,1,2,0").dialog
    assert [each.exclude for each in dialog.mentions] == ["", "the listener's pose is lost"]


def test_two_peoples_poses_are_not_mixed(tmp_path):
    pose = "speaker,time,x,y,heading\ngiver,0,0,0,0\nfollower,1,5,5,0"
    told(with_tables(tmp_path, pose=pose), "error", "more than one speaker")


def test_ids_stay_as_typed(tmp_path):
    scene = with_tables(
        tmp_path, objects="ID,Category,Size\n007,a,1\nNA,a,\n7,a,\n1e3,a,"
    ).dialog.scene
    assert [thing.id for thing in scene.objects] == ["007", "NA", "7", "1e3"]
    assert scene.objects[0].extra == {"size": "1"}


def test_rows_for_a_dialog_a_speaker_and_a_time(tmp_path):
    objects = """id,category,x,y,dialog,speaker,from,until
        B1,button,0,0
        B1,button,1,0,D01,,,5
        B1,button,2,0,d01,,5,8
        B1,button,3,0,d01,Follower
        B2,button,4,0,d02
    """
    scene = with_tables(tmp_path, objects=objects, settings="offsets.objects = 1").dialog.scene
    places = [{k: v.x for k, v in scene.objects_at(t, "giver").items()} for t in (5, 6, 9)]
    assert places == [{"B1": 1}, {"B1": 2}, {}]
    assert scene.objects_at(0, "follower")["B1"].x == 3


def test_a_dialogs_own_table_replaces_the_shared_one(tmp_path):
    scene = with_tables(tmp_path, own="id,category\nB1,lever").dialog.scene
    assert [thing.category for thing in scene.objects] == ["lever"]


@pytest.mark.parametrize(
    ("objects", "severity", "cause"),
    [
        (BUTTON + "B1,button,5,5", "error", "another row for the same time, on line 2"),
        (BUTTON + "B1,button,1,2", "warning", "repeats line 2"),
        (BUTTON + "B2,button,5,", "error", "only one of x and y"),
        (BUTTON + ",button,5,5", "error", "is no ID"),
        (BUTTON + "B2,Button,5,5", "error", "differ only in case"),
        ("id,category,dialogue\nB1,button,d02", "error", "did you mean 'dialog'"),
        ("id,category,x,y,z\nB1,b,0,1,0\nB2,b,5,1,2\nB3,b,2,1,7", "error", "like the height"),
        ("id,category", "warning", "no rows"),
        ("id,type\nB1,button", "error", "[columns.objects]"),
        ("id,category,from,until\nB1,button,5,2", "error", "later than"),
        ("id,category,image\nB1,button,../b.png", "error", "not a picture in the corpus"),
        ("id,category\nb01,button", "error", "'B1' is not in objects.csv (did you mean 'b01'?)"),
        ("id,category\nB2,button", "warning", "'B1' is not in objects.csv"),
        ("id,category,until\nB1,button,2", "warning", "no row for 'B1' at this time"),
        ("id,category,dialog\nB1,button,1", "warning", "no row is for the dialog 'd01'"),
        ("id,category,speaker\nB1,button,guide", "error", "views of 'guide'"),
    ],
)
def test_faulty_objects(tmp_path, objects, severity, cause):
    told(with_tables(tmp_path, objects=objects), severity, cause)


def test_a_declared_feature_must_be_a_column(tmp_path):
    loaded = with_tables(
        tmp_path, objects="id,category,colour\nB1,button,red", settings='scene.features = ["Color"]'
    )
    told(loaded, "error", "did you mean 'colour'")
