"""What the page shows of the scene in real Chromium: the map, pictures and video."""

import shutil
from dataclasses import replace
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from pipeline.corpus.dialog import Recordings
from pipeline.corpus.scene import SceneObject, Wall
from pipeline.corpus.settings import SceneSettings, Settings, StudySettings
from tests.builders import make_dialog, small_dialog, write_noise
from tests.study import simulated_judge as judge
from tests.study.builders import exported_study, write_picture, write_video
from tests.study.simulated_judge import begin
from tests.study.test_page import SCRIPT, centre


def test_the_map_puts_what_is_ahead_and_left_of_the_listener_up_and_left(page, tmp_path):
    dialog = small_dialog("d01")
    west = replace(dialog.scene.poses[0], x=0, y=0, heading=180)
    things = tuple(replace(thing, x=-3, y=-2) for thing in dialog.scene.objects)
    scene = replace(dialog.scene, objects=things, poses=(west,), walls=(Wall(-3, -9, -3, 9),))
    begin(page, exported_study(tmp_path, [replace(dialog, scene=scene)]))
    (x, y), (own_x, own_y) = centre(page, ".ring"), centre(page, ".listener:not(.now)")
    assert (own_x - x) / (own_y - y) == pytest.approx(2 / 3, abs=0.05)
    assert y < own_y
    # The view ends at the wall on which the target hangs.
    assert page.locator(".view").bounding_box()["y"] == pytest.approx(y, abs=1)


def test_dots_are_drawn_as_the_speaker_sees_them(page, tmp_path):
    def dot(name, speaker, x, scale):
        return SceneObject(name, "dot", x, 0, speaker=speaker, extra={"s": scale, "c": scale})

    dots = [dot("B1", "g", 0, "-1"), dot("D1", "g", 1, "0,9"), dot("X", "f", 0, "0")]
    settings = Settings(scene=SceneSettings(size_column="s", shade_column="c"))
    dialog = make_dialog(SCRIPT, objects=dots, typed=True)
    begin(page, exported_study(tmp_path, [dialog], settings=settings))
    look = "(dots) => dots.map((dot) => [dot.r.baseVal.value, parseInt(dot.style.fill.slice(4))])"
    (big, light), (small, dark) = page.locator(".thing").evaluate_all(look)
    assert big > 1.5 * small
    assert light > dark + 100
    expect(page.locator("#player")).to_be_hidden()


def test_a_video_and_pictures_load_under_an_awkward_name_and_fit_a_phone(page, tmp_path):
    write_picture(tmp_path / "corpus" / "scene #1.png")
    write_noise(tmp_path / "corpus" / "v.wav", 8)
    write_video(tmp_path / "corpus" / "v.mp4", 8, tmp_path / "corpus" / "v.wav")
    recordings = {"é #1": Recordings(video="v.mp4", picture="scene #1.png")}
    study = exported_study(tmp_path, [make_dialog(SCRIPT, "é #1")], recordings=recordings)
    page.set_viewport_size({"width": 360, "height": 700})
    begin(page, study)
    page.wait_for_function("media.videoWidth === 64")
    page.wait_for_function("document.querySelector('.picture img').naturalWidth === 40")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for selector in (
        "[data-choice='2']",
        "[data-choice='equal']",
        "#replay",
        "#transcript .current",
    ):
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)

    next((study.bundle() / "media").glob("*.mp4")).unlink()
    begin(page, study)
    expect(page.locator("#trial")).to_have_attribute("data-kind", "audio")
    expect(page.locator("#error")).to_contain_text("only its sound")
    assert len(judge.answer_trials(page, lambda _: "1", 1)) == 1


def test_a_board_shows_every_picture_under_a_short_label(tmp_path, page):
    (tmp_path / "corpus").mkdir()
    square = '<svg xmlns="http://www.w3.org/2000/svg"><rect width="{}" height="9"/></svg>'
    things = []
    for at in range(3):
        (tmp_path / "corpus" / f"{at}.svg").write_text(square.format(at + 1), encoding="utf-8")
        things.append(SceneObject(f"58064231_{at}_o", "car", at, 0, image=f"{at}.svg"))
    dialog = make_dialog(
        "a: i 'd take [it|58064231_2_o] , yes ? / b: no", objects=things, typed=True
    )
    told = Settings(study=StudySettings(activity="They rank cars.", names={"a": "Player A"}))
    page.goto(exported_study(tmp_path, [dialog], settings=told).url())
    judge.start(page)
    expect(page.locator("#transcript")).to_have_text("Player Ai'd take car 3, yes?Speaker Bno")
    expect(page.locator("#activity")).to_have_text("They rank cars.")
    assert sorted(page.locator("#scene text").all_text_contents()) == ["car 1", "car 2", "car 3"]
    boxes = sorted(
        (each.bounding_box() for each in page.locator("#scene image").all()),
        key=lambda box: box["x"],
    )
    assert len(boxes) == 3
    assert all(
        one["width"] > 40 and one["x"] + one["width"] < other["x"] for one, other in pairwise(boxes)
    )


@pytest.mark.parametrize(("protocol", "moment"), [("paper", 1.3), ("strict", 1.75)])
def test_when_the_item_stops_the_video_shows_the_maps_moment(tmp_path, page, protocol, moment):
    (tmp_path / "corpus").mkdir()
    write_noise(tmp_path / "corpus" / "v.wav", 8)
    write_video(tmp_path / "corpus" / "v.mp4", 8, tmp_path / "corpus" / "v.wav")
    recordings = {"d01": Recordings(video="v.mp4")}
    study = exported_study(
        tmp_path, [make_dialog(SCRIPT)], recordings=recordings, protocol=protocol
    )
    page.goto(study.url(next(t.judge for t in study.key.trials if t.start == 1.3)))
    judge.start(page)
    judge.listen(page)
    page.wait_for_function("media.paused && !media.seeking")
    assert page.evaluate("media.currentTime") == pytest.approx(moment, abs=0.01)


@pytest.mark.parametrize("x", [(0, 1, 2), (None,) * 3])
def test_pictures_have_room_on_a_wide_screen_and_are_reached_with_tab(page, tmp_path, x):
    things = []
    for at, name in enumerate(("B1", "D1", "E1")):
        write_picture(tmp_path / "corpus" / f"{name}.png", 50 * at)
        things.append(SceneObject(name, "car", x[at], x[0], image=f"{name}.png"))
    page.set_viewport_size({"width": 1920, "height": 1080})
    begin(page, exported_study(tmp_path, [make_dialog(SCRIPT, objects=things)]))
    assert page.locator("#scene").bounding_box()["width"] > 900
    page.focus("#transcript")
    enlarged = set()
    for _ in things:
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("#enlarged")).to_be_visible()
        enlarged.add(page.get_attribute("#enlarged img", "src"))
        page.keyboard.press("Escape")
    assert len(enlarged) == len(things)


def test_a_phone_that_cannot_load_the_pictures_says_so_and_takes_no_answer(browser, tmp_path):
    write_picture(tmp_path / "corpus" / "B1.png")
    things = [SceneObject("B1", "button", image="B1.png"), SceneObject("D1", "door")]
    study = exported_study(tmp_path, [make_dialog(SCRIPT, objects=things)])
    assert "ask the researcher for a link" in (study.bundle() / "instructions.txt").read_text(
        "utf-8"
    )
    with browser.new_context(user_agent="Mozilla/5.0 (Linux; Android 14)") as context:
        page = context.new_page()
        page.goto(shutil.copyfile(study.bundle() / "index.html", tmp_path / "alone.html").as_uri())
        judge.start(page)
        expect(page.locator("#error")).to_contain_text("A phone or tablet cannot load")
        page.keyboard.press("1")
        expect(page.locator("#progress-text")).to_have_text("0 of 3 answered")


def test_a_moving_object_adds_little_to_a_page(tmp_path):
    still = [SceneObject(f"S{n}", "door", n, 1, name=f"door number {n}") for n in range(150)]
    moving = [SceneObject("B1", "button", n, 0, since=n, until=n + 1) for n in range(200)]
    script = " / ".join(["g: press [the button|B1] now"] * 100)

    def size(name, things):
        study = exported_study(tmp_path / name, [make_dialog(script, objects=things)])
        return (study.bundle() / "index.html").stat().st_size

    assert size("moving", still + moving) < 1.4 * size(
        "still", [*still, SceneObject("B1", "button", 0, 0)]
    )
