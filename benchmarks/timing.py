"""How exactly the page times a click, against the clock of the program that makes it.

A simulated judge sees when the phrase enters the page, waits for a drawn delay, and lets go of the
mouse button through the browser's own input. So the error holds the driver's lag too.
"""

import json
import os
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.browsers import CHROMIUM_FLAGS, FIREFOX_SWITCH, start_firefox
from benchmarks.commands import luigi
from benchmarks.figures import Figure, Skipped
from benchmarks.simulated import write_corpus
from pipeline.seeding import seeded

TRIALS = 200
_BEGIN = """
  const phrase = document.getElementById("phrase");
  new MutationObserver(() => { document.body.dataset.shown = phrase.textContent && Date.now(); })
    .observe(phrase, { childList: true });
  document.getElementById("start").click();
  setTimeout(() => document.getElementById("next").click());
"""
_REVEAL = """
  document.getElementById("reveal").click();
  const { x, y, width, height } = document.querySelector(".thing").getBoundingClientRect();
  return [Math.round(x + width / 2), Math.round(y + height / 2)];
"""
_SHOWN = "return Number(document.body.dataset.shown) / 1000;"
_STORED = "return localStorage[Object.keys(localStorage).find((n) => n.startsWith('situref:'))];"


@dataclass(frozen=True)
class _Driver:
    run: Callable[[str], Any]
    press_at: Callable[[int, int], object]
    release: Callable[[], object]


def run(work: Path) -> list[Figure]:
    write_corpus(work / "corpus", 30, 120)
    options = "--corpus corpus --question identify --judges 4".split()
    luigi(work, "ExportStimuli", *options, expect="900 trials")
    url, figures = (work / "out/bundles/judge01/index.html").as_uri(), []
    for name, browser in (("Chromium", _chromium), ("Firefox", _firefox)):
        with browser(url, work) as driver:
            error = statistics.quantiles(_errors(driver), n=20)[-1]
        label = f"error in timing {TRIALS} clicks in {name}, 95th percentile"
        figures.append(Figure(label, 1000 * error, "the limit", 20, 1, "ms"))
    return figures


def _errors(driver: _Driver) -> list[float]:
    random, delays = seeded("delays"), []
    driver.run(_BEGIN)
    for _ in range(TRIALS):
        time.sleep(0.3)
        driver.press_at(*driver.run(_REVEAL))
        while not (shown := driver.run(_SHOWN)):
            time.sleep(0.01)
        time.sleep(max(0, shown + random.uniform(0.3, 0.8) - time.time()))
        delays.append(time.time() - shown)
        driver.release()
    answers = json.loads(driver.run(_STORED))["answers"].values()
    return [abs(answer["seconds"] - delay) for answer, delay in zip(answers, delays, strict=True)]


def _program(*names: str) -> str:
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        raise Skipped(f"{names[0]} is not installed")
    return found


@contextmanager
def _chromium(url: str, _: Path) -> Iterator[_Driver]:
    from playwright.sync_api import sync_playwright

    binary = _program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=binary, args=CHROMIUM_FLAGS).new_page()
        page.goto(url)

        def press_at(x: int, y: int) -> None:
            page.mouse.move(x, y)
            page.mouse.down()

        yield _Driver(lambda code: page.evaluate(f"() => {{{code}}}"), press_at, page.mouse.up)


@contextmanager
def _firefox(url: str, folder: Path) -> Iterator[_Driver]:
    os.environ[FIREFOX_SWITCH] = "1"
    # Its driver would print into the table.
    with redirect_stdout(sys.stderr):
        firefox = start_firefox(_program("firefox-esr", "firefox"), folder)
        firefox.start_session()

    def mouse() -> Any:
        return firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})

    try:
        firefox.navigate(url)
        yield _Driver(
            lambda code: firefox.execute_script(code, sandbox=None),
            lambda x, y: mouse().pointer_move(x, y).pointer_down().perform(),
            lambda: mouse().pointer_up().perform(),
        )
    finally:
        firefox.cleanup()
