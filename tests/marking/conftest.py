from contextlib import ExitStack

import pytest

from benchmarks.annotator import annotating, unmark
from tests.builders import small_corpus


@pytest.fixture
def corpus(tmp_path):
    """d01 and d02 have no mentions, and the other four have."""
    folder = small_corpus(tmp_path / "corpus", audio=True)
    for name in ("d01", "d02"):
        unmark(folder / f"{name}.anvil")
    return folder


class MarkingPage:
    def __init__(self, page, server):
        self.page, self.server = page, server
        page.goto(server.link)
        page.wait_for_selector(".word")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.page.evaluate("queue")

    def text(self, name):
        self.page.evaluate("queue")
        return self.page.text_content(f"#{name}")

    def word(self, text, number=0):
        return self.page.locator(".word").get_by_text(text, exact=True).nth(number)

    def add_object(self, category, name=""):
        self.press("o")
        self.page.fill("#category", category)
        self.page.fill("#name", name)
        self.press("Enter")


@pytest.fixture
def marking(browser):
    """Starts `situref annotate` and opens its page. An error in its script fails the test."""
    faults = []
    with ExitStack() as stack:

        def start(folder, *options, **named):
            server = stack.enter_context(annotating(folder, *options, **named))
            page = browser.new_page(viewport={"width": 1300, "height": 800})
            stack.callback(page.close)
            page.set_default_timeout(20_000)
            page.on("pageerror", faults.append)
            return MarkingPage(page, server)

        yield start
    assert faults == []
