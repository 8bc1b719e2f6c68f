"""Whole browsers, each with a profile that outlasts a restart.

Playwright drives only its own build of Firefox. Mozilla's Marionette drives the real one, behind
the few methods of Playwright's page that the simulated judge uses.
"""

from contextlib import suppress

from marionette_driver import Wait
from marionette_driver.errors import JavascriptException

from benchmarks.browsers import FIREFOX_SWITCH, start_firefox
from tests.programs import chromium_options, program

_SECONDS = 30


class Chromium:
    def __init__(self, folder, playwright):
        self._folder, self._playwright = folder, playwright
        self._open()

    def _open(self):
        self._context = self._playwright.chromium.launch_persistent_context(
            self._folder / "profile", ignore_https_errors=True, **chromium_options()
        )
        self.page = self._context.pages[0]

    def restart(self):
        self.close()
        self._open()

    def download(self, selector, folder):
        with self.page.expect_download() as pending:
            self.page.click(selector)
        pending.value.save_as(folder / pending.value.suggested_filename)

    def close(self):
        self._context.close()


class Firefox:
    def __init__(self, folder, monkeypatch):
        self._downloads = folder / "downloads"
        self._downloads.mkdir()
        monkeypatch.setenv(FIREFOX_SWITCH, "1")
        self._driver = start_firefox(program("firefox-esr", "firefox"), folder)
        self.page = self.keyboard = self
        self._open()

    def _open(self):
        self._driver.start_session({"acceptInsecureCerts": True})

    def restart(self):
        self._driver.quit(in_app=True)
        self._open()

    def download(self, selector, folder):
        self.click(selector)
        found = self._wait(lambda: [p for p in self._downloads.glob("*.json") if p.stat().st_size])
        folder.mkdir(exist_ok=True)
        found[0].rename(folder / found[0].name)

    def close(self):
        self._driver.cleanup()
        self._driver.instance.profile.cleanup()

    def goto(self, url):
        self._driver.navigate(url)

    def evaluate(self, code, arg=None):
        script = f"const it = ({code}); return typeof it === 'function' ? it(arguments[0]) : it;"
        return self._driver.execute_script(script, [arg], sandbox=None)

    def wait_for_function(self, code, arg=None):
        def holds():
            with suppress(JavascriptException):  # the page is just being replaced
                return self.evaluate(code, arg)

        self._wait(holds)

    def click(self, selector):
        self._driver.find_element("css selector", selector).click()

    def fill(self, selector, text):
        self._driver.find_element("css selector", selector).send_keys(text)

    def press(self, key):
        self._driver.actions.sequence("key", "keyboard").key_down(key).key_up(key).perform()

    def _wait(self, condition):
        return Wait(None, timeout=_SECONDS, interval=0.02).until(lambda _: condition())
