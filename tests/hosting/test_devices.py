"""One simulated judge on several devices: the last choice counts, and every page catches up."""

import random
import re
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

import pytest
from playwright.sync_api import expect

from benchmarks.hosting import LOOPBACK, running_server
from pipeline.collect.database import hosted_sheets
from pipeline.corpus.settings import Settings, StudySettings
from tests.study.builders import exported_study
from tests.study.simulated_judge import answer_trials, current_trial, start

CHOICES = ("1", "2", "equal")


def counted(study):
    (sheet,) = hosted_sheets(study)
    return {answer.trial: answer.choice for answer in sheet.answers}, sheet.about


@dataclass
class Device:
    """What a page knows, and how wrong its own clock is."""

    skew: float
    revision: int = 0
    answers: dict = field(default_factory=dict)

    def hear(self, reply):
        news = reply.json["result"]
        self.revision = news["revision"]
        self.answers |= {trial: answer["choice"] for trial, answer in news["answers"].items()}


@pytest.mark.parametrize("seed", range(12))
def test_delayed_repeated_and_reordered_saves_across_restarts(host, exported, seed):
    draw, now, last, said, under_way = random.Random(seed), [time.time()], {}, {}, []
    devices = [Device(draw.uniform(-9e4, 9e4)) for _ in range(draw.randint(2, 3))]

    def restart():
        visitor = host()
        visitor.site.register.clock = lambda: now[0]
        return visitor

    def send(device, action, at="", body=None):
        address = f"{visitor.link()}api/{action}?at={at}&since={device.revision}"
        device.hear(visitor.client.post(address, json=body))

    visitor = restart()
    for step in range(70):
        now[0] += draw.uniform(0.01, 5)
        device, at, event = draw.choice(devices), round(now[0] * 1000), draw.random()
        if event < 0.35 or not under_way:
            trial = draw.choice(exported.trials()[:3]).trial
            last[trial] = draw.choice(CHOICES)
            clock = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now[0] + device.skew))
            answer = {"trial": trial, "choice": last[trial], "answered_at": clock}
            under_way.append((device, "answer", at, answer | {"seconds": step, "plays": 1}))
        elif event < 0.5:
            reply = {draw.choice("ab"): draw.choice(["", f"reply {step}"])}
            said |= reply
            under_way.append((device, "about", at, reply))
        elif event < 0.95:
            save = draw.choice(under_way)
            send(*save)
            if draw.random() < 0.6:
                under_way.remove(save)
        else:
            visitor = restart()
    for save in draw.sample(under_way, len(under_way)):
        send(*save)
    assert counted(exported.study) == (last, {question: r for question, r in said.items() if r})
    for device in devices:
        send(device, "news")
        assert device.answers == last


def test_a_save_that_is_not_dated_is_refused(host, exported):
    reply = host().answer(exported.trials()[0], at="")
    assert reply.status_code == 400 and "reload the page" in reply.json["error"]


def test_a_date_in_the_future_blocks_no_later_choice(host, exported):
    visitor, trial = host(), exported.trials()[0]
    visitor.answer(trial, "1", at=10**30)
    visitor.answer(trial, "2", at=round(time.time() * 1000) + 1)
    assert counted(exported.study)[0] == {trial.trial: "2"}


@pytest.fixture
def study(tmp_path):
    asking = Settings(simulated=True, study=StudySettings(questions=("Language", "Age")))
    return exported_study(tmp_path, dialogs=1, max_items=5, settings=asking)


@pytest.fixture
def open_page(browser, study, tmp_path):
    """Opens judge01's link on a new device, whose clock is wrong by so many hours."""
    with ExitStack() as stack:
        server = stack.enter_context(running_server(tmp_path))

        def open_on_device(hours=0):
            page = stack.enter_context(closing(browser.new_context())).new_page()
            page.clock.set_system_time(time.time() + 3600 * hours)
            page.goto(f"http://{LOOPBACK}:{server.port}{server.paths['judge01']}")
            return page

        yield open_on_device


def go_to(page, number):
    page.click("#show-items")
    page.get_by_label(f"Item {number},").click()


@pytest.mark.parametrize("hours", [-3, 3])
def test_a_desktop_that_reconnects_does_not_overrule_the_phone(open_page, study, hours):
    desktop, trials = open_page(hours), [trial.trial for trial in study.trials()]
    start(desktop)
    answer_trials(desktop, lambda _: "1", 3)
    desktop.context.set_offline(True)
    desktop.click("[data-choice='1']")
    expect(desktop.locator("#connection")).to_be_visible()
    phone = open_page(-hours)
    start(phone)
    assert list(answer_trials(phone, lambda _: "2")) == trials[3:]
    desktop.context.set_offline(False)
    expect(desktop.locator("#finished-title")).to_contain_text("All done", timeout=20e3)
    assert [counted(study.study)[0][trial] for trial in trials] == [*"11122"]
    go_to(desktop, 4)
    expect(desktop.locator("[data-choice='2']")).to_have_attribute("aria-pressed", "true")


def test_a_second_device_catches_up_and_erases_no_reply(open_page, study):
    first, second = open_page(), open_page()
    second.wait_for_selector("#welcome")
    second.route("**/api/news*", lambda route: route.abort())
    start(first, ["Welsh"])
    answer_trials(first, lambda _: "1", 2)
    second.fill("#questions label:nth-of-type(2) input", "40")
    second.click("#start")
    expect(second.locator("#trial")).to_be_visible()
    expect(second.locator("#progress-text")).to_have_text("2 of 5 answered")
    assert current_trial(second) == study.trials()[2].trial
    assert counted(study.study)[1] == {"Language": "Welsh", "Age": "40"}
    answer_trials(second, lambda _: "2", 1)
    expect(first.locator("[data-choice='2']")).to_have_attribute(
        "aria-pressed", "true", timeout=2e4
    )
    first.click("#help")
    expect(first.locator("#questions input").nth(1)).to_have_value("40")


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.extra)])
def test_real_pages_with_wrong_clocks_and_held_saves(open_page, study, seed):
    draw, last, held = random.Random(seed), {}, {}
    pages = [open_page(hours) for hours in (-5, 0, 5)]

    def deliver(page):
        route = held.pop(page)
        # The save arrives twice.
        route.fetch()
        route.continue_()
        expect(page.locator("#hint")).not_to_have_text("Saving…")

    for page in pages:
        start(page)
        page.route(re.compile("api/answer"), lambda route, _, page=page: held.update({page: route}))
    for _ in range(4):
        for page in draw.sample(pages, 3):
            go_to(page, draw.randint(1, 2))
            last[current_trial(page)] = choice = draw.choice(CHOICES)
            page.click(f"[data-choice='{choice}']")
            while page not in held:
                page.wait_for_timeout(10)
        for page in draw.sample(pages, 3):
            deliver(page)
        assert counted(study.study)[0] == last


def test_a_choice_made_offline_outlasts_its_tab(open_page, study):
    page, trials = open_page(), [trial.trial for trial in study.trials()]
    start(page)
    context, link = page.context, page.url
    context.set_offline(True)
    page.click("[data-choice='2']")
    expect(page.locator("#connection")).to_be_visible()
    page.close()
    context.set_offline(False)
    assert hosted_sheets(study.study) == []
    (page := context.new_page()).goto(link)
    expect(page.locator("#trial")).to_have_attribute("data-trial", trials[1])
    assert counted(study.study)[0] == {trials[0]: "2"}
    assert not page.evaluate("Object.keys(localStorage).some((name) => name.includes('unsent'))")
