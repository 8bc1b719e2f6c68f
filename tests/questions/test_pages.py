"""The pages for identifying and rating, in real Chromium."""

import json
from dataclasses import replace
from itertools import combinations

import pytest
from playwright.sync_api import expect

from pipeline.corpus.scene import Pose, SceneObject
from pipeline.corpus.settings import Scale, SceneSettings, Settings, StudySettings
from tests.builders import make_dialog
from tests.study import simulated_judge as judge
from tests.study.builders import exported_study, write_picture
from tests.study.german import GERMAN, assert_german, german_study
from tests.study.simulated_judge import begin
from tests.study.test_page import answers

SCRIPT = "g: press [the red one|B1] firmly / f: okay / g: then [it|B1] again near [the door|D1] now"
SCENES = {
    "map": [SceneObject("B1", "button", 0, 0), SceneObject("D1", "door", 1, 1)],
    "names": [SceneObject("B1", "button", name="alarm"), SceneObject("D1", "door", name="exit")],
    "pictures": [SceneObject(name, "thing", image=f"{name}.png") for name in ("B1", "D1")],
    "board": [SceneObject(n, "thing", x, 0, image=f"{n}.png") for x, n in enumerate(("B1", "D1"))],
}
HIDE = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def study_of(folder, question, things=SCENES["map"], poses=(), **options):
    for name, grey in (("B1", 40), ("D1", 200)):
        write_picture(folder / "corpus" / f"{name}.png", grey)
    dialog = make_dialog(SCRIPT, objects=things, poses=poses)
    return exported_study(folder, [dialog], question=question, **options)


def given(page, folder, field="choice"):
    return [answer[field] for answer in answers(page, folder)["answers"]]


@pytest.mark.parametrize("scene", SCENES)
def test_an_object_is_picked_by_mouse_keyboard_or_touch(browser, tmp_path, scene):
    study = study_of(tmp_path, "identify", SCENES[scene])
    with browser.new_context(has_touch=True, viewport={"width": 360, "height": 640}) as context:
        page = context.new_page()
        _, second, third = begin(page, study)
        assert not {"B1", "D1"} & set(page.inner_text("#trial").split())
        judge.answer_trials(page, lambda _: "D1", 1)
        page.keyboard.press("Space")
        judge.listen(page)
        while page.evaluate("document.activeElement.dataset.choice") != "B1":
            page.keyboard.press("Tab" if scene == "map" else "ArrowRight")
        assert judge.current_trial(page) == second
        page.keyboard.press("Enter")
        expect(page.locator("#trial")).to_have_attribute("data-trial", third)
        page.tap("#reveal")
        judge.listen(page)
        page.tap("button[data-choice='D1'], g[data-choice='D1'] > :first-child")
        expect(page.locator("#finished-title")).to_contain_text("All done")
        assert given(page, tmp_path) == ["D1", "B1", "D1"]
        assert all(0 < seconds < 15 for seconds in given(page, tmp_path, "seconds"))


def test_nothing_after_an_open_gap_is_shown_and_the_first_click_is_final(page, tmp_path):
    study = study_of(tmp_path, "identify")
    first, second, _ = begin(page, study)
    assert page.inner_text("#transcript").split()[-2:] == ["press", "?"]
    page.locator("[data-choice='B1'] circle").first.click(force=True)
    for hidden in ("#next", "#back", "#show-items"):
        expect(page.locator(hidden)).to_be_hidden()
    page.keyboard.press("ArrowRight")
    assert (judge.current_trial(page), page.inner_text("#phrase")) == (first, "")
    judge.listen(page)
    assert page.inner_text("#transcript").endswith(study.trials()[0].texts[0])

    other = page.context.new_page()
    begin(other, study)
    judge.answer_trials(other, lambda _: "D1", 1)
    judge.give(page, "B1")
    page.reload()
    assert (judge.current_trial(page), given(page, tmp_path)) == (second, ["D1"])
    assert "again" not in page.inner_text("#transcript")


@pytest.mark.parametrize("interruption", ["hidden", "reloaded", "help", "another tab"])
def test_an_interrupted_trial_keeps_its_choice_and_loses_its_time(page, tmp_path, interruption):
    begin(page, study := study_of(tmp_path, "identify"))
    judge.answer_trials(page, lambda _: "B1", 1)
    judge.listen(page)
    if interruption == "hidden":
        page.evaluate(HIDE, True)
        page.evaluate(HIDE, False)
    elif interruption == "reloaded":
        page.reload()
    elif interruption == "another tab":
        (page := page.context.new_page()).goto(study.url())
    else:
        page.click("#help")
    judge.start(page)
    judge.answer_trials(page, lambda _: "D1")
    assert given(page, tmp_path) == ["B1", "D1", "D1"]
    assert [seconds is None for seconds in given(page, tmp_path, "seconds")] == [False, True, False]


@pytest.mark.parametrize("scene", ["pictures", "board"])
def test_the_phrase_waits_for_the_pictures(page, tmp_path, scene):
    held = []
    page.route("**/*.png", lambda route: held.append(route))
    begin(page, study_of(tmp_path, "identify", SCENES[scene]))
    page.click("#reveal")
    page.wait_for_timeout(100)
    assert held and page.inner_text("#phrase") == ""
    while held:
        held.pop().abort()
    expect(page.locator("#error")).to_contain_text("pictures could not be loaded")
    assert page.inner_text("#phrase") == ""
    page.unroute("**/*.png")
    page.reload()
    page.click("#reveal")
    expect(page.locator("#phrase")).not_to_be_empty()
    expect(page.locator("#error")).to_be_hidden()


@pytest.mark.parametrize("protocol", ["strict", "paper"])
def test_the_phrase_appears_when_the_sound_stops_at_the_gap(page, tmp_path, protocol):
    begin(page, study_of(tmp_path, "identify", audio=True, protocol=protocol))
    expect(page.locator("#reveal")).to_be_hidden()
    page.keyboard.press("Space")
    expect(page.locator("#phrase")).not_to_be_empty()
    page.wait_for_function("media.paused")
    assert 1.2 < page.evaluate("media.played.end(0)") < 2.15


def test_a_phrase_that_another_tab_has_shown_is_not_timed(page, tmp_path):
    study, other = study_of(tmp_path, "identify"), page.context.new_page()
    for each in (page, other):
        each.goto(study.url())
    judge.start(other)
    judge.listen(other)
    judge.start(page)
    judge.answer_trials(page, lambda _: "B1", 2)
    assert [seconds is None for seconds in given(page, tmp_path, "seconds")] == [True, False]


@pytest.mark.parametrize("scene", ["map", "names"])
def test_the_focus_on_an_object_neither_swallows_space_nor_is_lost(page, tmp_path, scene):
    first, *_ = begin(page, study_of(tmp_path, "identify", SCENES[scene]))
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Space", delay=80)
    expect(page.locator("#phrase")).not_to_be_empty()
    page.keyboard.press("ArrowLeft")
    focused = page.evaluate("document.activeElement.dataset.choice")
    page.set_viewport_size({"width": 700, "height": 700})
    page.wait_for_timeout(100)
    assert page.evaluate("document.activeElement.dataset.choice") == focused
    assert focused and judge.current_trial(page) == first


def test_no_object_or_caption_hides_another_on_a_phone(page, tmp_path):
    things = [
        SceneObject(name, "button", at % 2, 0, extra={"colour": "yellow" if at % 3 else "green"})
        for at, name in enumerate(("B1", "D1", *"abcdefgh"))
    ]
    settings = Settings(scene=SceneSettings(features=("colour",)))
    page.set_viewport_size({"width": 360, "height": 640})
    begin(page, study_of(tmp_path, "identify", things, [Pose(0, 0, -4, 90)], settings=settings))
    assert sorted(page.locator("#scene text").all_text_contents())[3:5] == [
        "green button",
        "yellow button",
    ]
    boxes = [each.bounding_box() for each in page.locator(".caption").all()]
    for one, other in combinations(boxes, 2):
        apart = abs(one["y"] - other["y"]) >= one["height"] - 2
        left, right = sorted((one, other), key=lambda box: box["x"])
        assert apart or left["x"] + left["width"] <= right["x"] + 2
    places = {str(each.bounding_box()) for each in page.locator(".thing").all()}
    assert len(places) == len(boxes) == len(things)


def test_the_practice_item_says_whether_the_object_was_right(page, tmp_path):
    page.goto(study_of(tmp_path, "identify").url())
    page.click("#start")
    judge.listen(page)
    for choice, hint in (("L2", "Not this one"), ("L1", "That is the one")):
        judge.give(page, choice)
        expect(page.locator("#hint")).to_contain_text(hint)


def test_an_attention_check_and_the_view_for_anvil_show_the_ids(page, tmp_path):
    study = exported_study(tmp_path, 1, question="identify")
    trials = begin(page, study)
    check = next(trial for trial in study.trials() if trial.sources == ("attention check",))
    judge.answer_trials(page, lambda _: "B1", trials.index(check.trial))
    assert "B1" not in page.inner_text("#scene")
    judge.listen(page)
    assert page.inner_text("#phrase") == f"Attention check: please pick {check.facts['target']}"
    expect(page.locator("#scene")).to_contain_text("B1: button")
    page.goto(f"{study.url()}#objects")
    page.select_option("#scenes", trials[-1])
    expect(page.locator("#scene")).to_contain_text("D2: door")
    expect(page.locator("#transcript")).to_be_hidden()


def pressed(page):
    return page.locator("[aria-pressed='true']").all_inner_texts()


def test_ratings_begin_empty_count_when_whole_and_can_be_changed(page, tmp_path):
    study = study_of(tmp_path, "rate")
    first, second, third = begin(page, study)
    assert (pressed(page), page.inner_text(".filled")) == ([], study.trials()[0].texts[0])
    assert page.locator(".low, .high").all_inner_texts()[:2] == [
        "not at all clear",
        "perfectly clear",
    ]
    page.keyboard.type("08")
    page.locator("[data-choice='6']").last.click()
    assert (pressed(page), given(page, tmp_path)) == (["6"], [])
    page.keyboard.press("2")
    assert (judge.current_trial(page), pressed(page)) == (second, [])
    judge.listen(page)
    page.keyboard.type("7")
    page.click("#back")
    assert pressed(page) == ["2", "6"]
    page.keyboard.press("ArrowDown")
    page.keyboard.press("1")
    assert (judge.current_trial(page), pressed(page)) == (first, ["2", "1"])
    page.click("#next")
    assert pressed(page) == ["7"]
    page.locator("[data-choice='1']").last.focus()
    page.keyboard.press("5")
    assert (judge.current_trial(page), given(page, tmp_path)) == (third, ["2 1", "7 5"])
    assert page.inner_text("#transcript").count("B1") == 2


def test_a_corpus_has_its_own_scales_which_stay_text(page, tmp_path):
    scales = {name: Scale(f"<b>{name}</b>?", "<i>no", "yes") for name in ("Flüssig", "b", "c")}
    study = study_of(tmp_path, "rate", settings=Settings(study=StudySettings(scales=scales)))
    begin(page, study)
    assert page.locator(".asked").all_inner_texts() == [s.question for s in scales.values()]
    judge.answer_trials(page, lambda _: "1 2 3", 1)
    assert given(page, tmp_path) == ["1 2 3"]
    assert "flüssig: <b>Flüssig</b>? (1 = <i>no" in (study.bundle() / "instructions.txt").read_text(
        "utf-8"
    )
    assert 'name="flüssig"' in (study.bundle() / "judging.xml").read_text("utf-8")
    turned = {name: replace(each, low=each.high, high=each.low) for name, each in scales.items()}
    settings = Settings(study=StudySettings(scales=turned))
    assert study_of(tmp_path, "rate", settings=settings, out="turned").key.id != study.key.id


@pytest.mark.parametrize(
    ("question", "title", "choice"),
    [("identify", "Was ist gemeint", "T1"), ("rate", "Wie gut?", "3 4")],
)
def test_in_german_on_a_small_phone(page, tmp_path, question, title, choice):
    page.set_viewport_size({"width": 320, "height": 568})
    page.goto(german_study(tmp_path, GERMAN, question=question).url())
    assert_german(page, "Danke, dass Sie mitmachen")
    judge.start(page)
    judge.listen(page)
    page.evaluate(
        "document.querySelectorAll('.filled, #phrase').forEach((it) => it.innerText = '')"
    )
    assert_german(page, title)
    for part in page.locator("[data-choice]").all():
        expect(part).to_be_in_viewport(ratio=0.99)
    judge.answer_trials(page, lambda _: choice)
    assert_german(page, "Geschafft")
    assert json.loads(judge.download(page, tmp_path).read_bytes())["answers"][0]["choice"] == choice
