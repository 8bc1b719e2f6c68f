"""The page in real Chromium, opened from disk with the network off."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from pipeline.corpus.dialog import Recordings
from pipeline.corpus.scene import SceneObject
from pipeline.corpus.settings import Settings, StudySettings
from pipeline.design.question import question_names
from tests.builders import make_dialog, write_noise
from tests.scoring.builders import judgments_of
from tests.study import simulated_judge as judge
from tests.study.builders import exported_study, write_video
from tests.study.simulated_judge import begin

ASKING = Settings(simulated=True, study=StudySettings(questions=("Native language",)))
SCRIPT = "g: press [the red button|B1] now / f: okay / g: yes [it|B1] is near [the door|D1]"


@pytest.fixture(scope="module")
def spoken(tmp_path_factory):
    return exported_study(tmp_path_factory.mktemp("spoken"), judges=8, audio=True, settings=ASKING)


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    dialog = make_dialog(SCRIPT, typed=True)
    return exported_study(tmp_path_factory.mktemp("typed"), [dialog], settings=ASKING)


def centre(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def answers(page, folder):
    return json.loads(judge.download(page, folder).read_text(encoding="utf-8"))


def test_a_whole_bundle_with_a_reload_is_scored_as_chosen(page, tmp_path):
    study = exported_study(tmp_path, judges=5, audio=True, settings=ASKING)
    trials = {trial.trial: trial for trial in study.trials("judge02")}
    assert len({trial.dialog for trial in trials.values()}) == 2

    def prefer_human(shown):
        sides = {trials[shown].sources[0]: "1", trials[shown].sources[1]: "2"}
        assert page.inner_text("#option-1") == trials[shown].texts[0]
        return sides.get("human", "equal")

    page.goto(study.url("judge02"))
    judge.start(page, ["Welsh"])
    given = judge.answer_trials(page, prefer_human, 9)
    page.reload()
    expect(page.locator("#progress-text")).to_have_text("9 of 19 answered")
    assert judge.current_trial(page) == [*trials][9]
    given |= judge.answer_trials(page, prefer_human)
    expect(page.locator("#finished-title")).to_contain_text("All done")

    saved = answers(page, study.study / "answers")
    assert (saved["key"], saved["judge"]) == (study.key.id, "judge02")
    assert saved["about"] == {"Native language": "Welsh"}
    assert {answer["trial"]: answer["choice"] for answer in saved["answers"]} == given
    assert all(answer["seconds"] > 0 and answer["plays"] >= 1 for answer in saved["answers"])
    scored = judgments_of(study.study, study.key.id, []).headline["comparisons"]
    assert scored.system_vs_human.n + scored.human_vs_random.n + scored.system_vs_random.n == 19
    assert scored.system_vs_human.second == scored.system_vs_human.n > 0
    assert scored.human_vs_random.first == scored.human_vs_random.n > 0
    assert scored.system_vs_random.equal == scored.system_vs_random.n > 0


def test_an_item_must_be_played_and_jumping_over_it_does_not_count(page, spoken):
    first, second, *_ = begin(page, spoken)
    page.keyboard.press("1")
    page.locator("#seek").fill(str(round(spoken.trials()[0].end + 1)))
    page.click("#play")
    expect(page.locator(".spoken").first).to_be_visible()
    page.keyboard.press("1")
    assert judge.current_trial(page) == first
    expect(page.locator("#hint")).to_have_text("Play the item first.")
    page.evaluate("media.playbackRate = 4")
    page.keyboard.press("r")
    expect(page.locator("#replay")).to_have_text("Replay item")
    page.wait_for_function("media.paused")
    assert page.evaluate("media.currentTime") < spoken.trials()[0].end + 6
    page.click("[data-choice='2']")
    expect(page.locator("#trial")).to_have_attribute("data-trial", second)


def test_the_reply_is_neither_shown_nor_played(page, tmp_path):
    study = exported_study(tmp_path, [make_dialog(SCRIPT)], audio=True, protocol="strict")
    begin(page, study)
    assert page.locator("#transcript").inner_text().split()[-3:] == ["press", "B1", "now"]
    until, reply = 2.7, 3.1
    expect(page.locator("#seek")).to_have_attribute("max", str(until))
    page.evaluate("media.playbackRate = 2")
    for start in ("#replay", "#play"):
        page.click(start)
        page.wait_for_function("media.currentTime < 2")
        page.wait_for_function(f"media.paused && media.currentTime >= {until}")
        assert page.evaluate("media.played.end(media.played.length - 1)") < reply
    page.locator("#seek").press("ArrowRight")
    assert page.evaluate("media.currentTime") <= until + 0.001
    page.keyboard.press("1")
    expect(page.locator("#transcript")).to_contain_text("okay", use_inner_text=True)


def test_the_keyboard_alone_is_enough(page, spoken, tmp_path):
    def tab_to(element):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.id") == element:
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {element}")

    page.goto(spoken.url())
    page.keyboard.press("Tab")
    page.keyboard.type("1 Welsh\n")
    expect(page.locator("#question")).to_contain_text("Practice")
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    page.evaluate("media.playbackRate = 8")
    page.keyboard.press("Space")
    for number, key in enumerate("e1", 1):
        expect(page.locator("#question")).to_contain_text(f"Item {number}:")
        expect(page.locator("[data-choice='1']")).to_be_enabled()
        page.keyboard.press(key)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("[data-choice='1']")).to_have_attribute("aria-pressed", "true")
    judge.listen(page)
    page.keyboard.press("2")
    with page.expect_download() as pending:
        tab_to("download")
    saved = json.loads(pending.value.path().read_text(encoding="utf-8"))
    assert [answer["choice"] for answer in saved["answers"]] == ["equal", "2"]
    assert saved["about"] == {"Native language": "1 Welsh"}


def test_a_double_click_or_a_held_key_answers_once_and_skipped_items_return(page, typed):
    trials = begin(page, typed)
    page.click("#next")
    page.dblclick("[data-choice='1']", delay=30)
    assert judge.current_trial(page) == trials[2]
    page.keyboard.press("ArrowLeft")
    expect(page.locator("[data-choice='2']")).to_be_enabled()
    page.keyboard.down("2")
    page.keyboard.down("2")
    page.keyboard.up("2")
    assert judge.current_trial(page) == trials[2]
    judge.answer_trials(page, lambda _: "1")
    expect(page.locator("#finished-title")).to_have_text("1 item is still open")
    page.click("#resume")
    assert judge.current_trial(page) == trials[0]


def test_two_tabs_lose_no_answer_and_judges_do_not_mix(page, typed, tmp_path):
    other = page.context.new_page()
    trials = begin(page, typed)
    begin(other, typed)
    judge.answer_trials(page, lambda _: "1", 1)
    other.click("#next")
    judge.answer_trials(other, lambda _: "2", 1)
    page.reload()
    assert [answer["trial"] for answer in answers(page, tmp_path)["answers"]] == trials[:2]
    page.goto(typed.url("judge02"))
    expect(page.locator("#progress-text")).to_have_text("0 of 3 answered")


def test_without_storage_the_judge_is_warned_and_can_still_download(page, typed, tmp_path):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    page.goto(typed.url())
    assert "saved" not in page.inner_text("#welcome")
    judge.start(page)
    page.click("#next")
    judge.answer_trials(page, lambda _: "equal")
    expect(page.locator("#unsaved")).to_be_visible()
    assert "saved" not in page.inner_text("#finished")
    assert len(answers(page, tmp_path)["answers"]) == 2


def test_an_older_tab_catches_up_and_erases_nothing(page, typed, tmp_path):
    older = page.context.new_page()
    older.goto(typed.url())
    page.goto(typed.url())
    judge.start(page, ["Welsh"])
    judge.answer_trials(page, lambda _: "1", 2)
    expect(older.locator("#progress-text")).to_have_text("2 of 3 answered")
    judge.start(older)
    assert judge.current_trial(older) == typed.trials()[2].trial
    saved = answers(older, tmp_path)
    assert (len(saved["answers"]), saved["about"]) == (2, {"Native language": "Welsh"})


def test_a_change_wins_though_the_clock_was_set_back(page, typed, tmp_path):
    begin(page, typed)
    judge.answer_trials(page, lambda _: "1", 1)
    page.clock.set_system_time(1e9)
    page.click("#back")
    judge.answer_trials(page, lambda _: "2", 1)
    page.reload()
    assert [answer["choice"] for answer in answers(page, tmp_path)["answers"]] == ["2"]


def test_a_bouncing_key_answers_once_and_no_option_looks_chosen(page, typed):
    page.clock.install()
    page.goto(typed.url())
    judge.start(page, hurried=False)
    page.clock.pause_at(2e9)
    page.keyboard.press("1")
    page.clock.run_for(60)
    page.keyboard.press("1")
    expect(page.locator("#progress-text")).to_have_text("1 of 3 answered")
    page.clock.run_for(250)
    page.click("[data-choice='2']")
    page.clock.run_for(250)
    expect(page.locator("#progress-text")).to_have_text("2 of 3 answered")
    look = "(all) => all.map(getComputedStyle).map((s) => s.border + s.background + s.outline)"
    assert len(set(page.locator("[data-choice]").evaluate_all(look))) == 1


def test_the_list_a_review_and_a_reload_keep_the_judges_place(page, typed, tmp_path):
    trials = begin(page, typed)
    page.click("#show-items")
    page.get_by_label("Item 3, open").click()
    page.reload()
    assert list(judge.answer_trials(page, lambda _: "1")) == trials[2:]
    expect(page.locator("#finished-message")).to_contain_text("download your answers, and send")
    expect(page.locator("#download-all")).to_be_visible()
    page.click("#resume")
    judge.answer_trials(page, lambda _: "1")
    answers(page, tmp_path)
    expect(page.locator("#downloaded")).to_contain_text("with 3 of 3 answers")

    page.click("#review")
    judge.answer_trials(page, lambda _: "2", 1)
    page.reload()
    assert judge.current_trial(page) == trials[1]
    page.click("#show-items")
    page.click("#items-end")
    expect(page.locator("#finished-message")).to_contain_text("download your answers")
    page.click("#review")
    assert judge.current_trial(page) == trials[1]


def test_the_practice_item_has_sound_where_the_study_has(page, spoken, typed):
    for study in (typed, spoken):
        page.goto(study.url())
        page.click("#start")
        assert page.is_visible("#player") == (study is spoken)
    page.click("#replay")
    expect(page.locator(".spoken")).to_be_visible()
    page.evaluate("media.playbackRate = 16")
    expect(page.locator("#replay")).to_have_text("Replay item")
    expect(page.locator("#error")).to_be_hidden()


@pytest.mark.parametrize("kind", ["text", "audio", "video"])
def test_on_a_small_phone_the_target_is_in_view_when_answering(page, tmp_path, kind):
    (tmp_path / "corpus").mkdir()
    write_noise(tmp_path / "corpus" / "v.wav", 8)
    write_video(tmp_path / "corpus" / "v.mp4", 8, tmp_path / "corpus" / "v.wav")
    files = {"audio": Recordings(audio="v.wav"), "video": Recordings(video="v.mp4")}
    things = [SceneObject("B1", "button", 0, 0), SceneObject("D1", "door", 1, 1)]
    dialog = make_dialog(SCRIPT, objects=things, typed=kind == "text")
    study = exported_study(tmp_path, [dialog], recordings={"d01": files.get(kind, Recordings())})
    for width, height in ((360, 560), (560, 360), (640, 300), (844, 390)):
        page.set_viewport_size({"width": width, "height": height})
        begin(page, study)
        parts = ["#target-id", ".ring", "#transcript .current", "#option-2", "#download"]
        for selector in parts + ["#replay"] * (kind != "text"):
            expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)


HOSTED = """window.siturefStore = {
  hosted: true,
  load: async () => ({ about: {}, answers: {} }),
  saveAbout: async () => {},
  saveAnswer: () => new Promise((resolve, reject) => { window.pending = { resolve, reject }; }),
  finish: async () => ({ message: "Received.", code: "C0DE" }),
};"""


def test_the_page_waits_for_a_hosted_store(page, typed):
    page.add_init_script(HOSTED)
    trials = begin(page, typed)
    page.keyboard.press("1")
    page.keyboard.press("ArrowRight")
    page.evaluate("pending.reject(new Error('This place was released.'))")
    expect(page.locator("#error")).to_have_text("This place was released.")
    expect(page.locator("#progress-text")).to_have_text("0 of 3 answered")
    for trial in trials:
        judge.listen(page)
        page.keyboard.press("1")
        assert judge.current_trial(page) == trial
        page.evaluate("pending.resolve()")
    expect(page.locator("#finished-code")).to_have_text("C0DE")
    expect(page.locator("#download-all")).to_be_hidden()


def test_markup_stays_text(page, tmp_path):
    markup = "</script><img/src=x/onerror=window.hit=1><!--&amp;"
    things = [SceneObject(markup, markup, 1, 1, name=markup)]
    script = f"<b>g</b>: {markup} [{markup}|{markup}]"
    asking = Settings(credit=markup, study=StudySettings(markup, (markup,)))
    study = exported_study(tmp_path, [make_dialog(script, markup, objects=things)], settings=asking)
    page.goto(study.url())
    for place in ("#own-instructions", "#questions label", "#credit"):
        expect(page.locator(place)).to_have_text(markup)
    judge.start(page)
    label = f"{markup.lower()} 1"
    expect(page.locator("#transcript")).to_have_text(f"<b>g</b>{markup} {label}")
    expect(page.locator("#target-name")).to_have_text(markup)
    expect(page.locator("#target-id")).to_have_text(label)
    assert page.evaluate("[window.hit, document.querySelector('main img, main b')]") == [None, None]


def test_a_page_without_its_media_says_what_to_do(page, spoken, tmp_path):
    shutil.copy(spoken.bundle() / "index.html", tmp_path)
    page.goto((tmp_path / "index.html").as_uri())
    judge.start(page)
    expect(page.locator("#error")).to_contain_text("unpack all of it")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#error")).to_contain_text("unpack all of it")


EVERY_QUESTION = pytest.mark.parametrize("question", question_names())


@EVERY_QUESTION
def test_turning_a_phone_keeps_the_gap_in_view(page, tmp_path, question):
    talk = " / ".join(f"{who}: {'and so on ' * 12}" for who in "fg" * 10)
    things = [SceneObject("B1", "button", 0, 0), SceneObject("D1", "door", 1, 1)]
    dialog = make_dialog(f"{talk} / {SCRIPT} / {talk}", objects=things)
    page.set_viewport_size({"width": 740, "height": 360})
    begin(page, exported_study(tmp_path, [dialog], question=question))
    for width, height in ((360, 740), (740, 360)):
        page.set_viewport_size({"width": width, "height": height})
        expect(page.locator("#transcript .current")).to_be_in_viewport(ratio=0.99)


@EVERY_QUESTION
def test_a_double_click_skips_neither_the_practice_nor_the_first_item(page, tmp_path, question):
    study = exported_study(tmp_path, 1, question=question)
    page.goto(study.url())
    page.click("#start")
    # The second half lands on whatever has come to lie under the pointer.
    page.mouse.move(*centre(page, "#next"))
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert judge.current_trial(page) == "practice"
    page.dblclick("#next")
    assert judge.current_trial(page) == study.trials()[0].trial


@pytest.mark.parametrize("way_out", ["download", "items", "reload"])
def test_what_is_typed_about_you_is_in_the_download(page, typed, tmp_path, way_out):
    page.goto(typed.url())
    page.locator("#questions input").press_sequentially("Welsh")
    if way_out == "items":
        page.click("#show-items")
        page.click("#items-end")
    if way_out != "download":
        page.reload()
    assert answers(page, tmp_path)["about"] == {"Native language": "Welsh"}
