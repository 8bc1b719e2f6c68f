import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.programs import chromium_options

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def real_data():
    """The folder of public corpora, which are read in place and never committed."""
    folder = Path(os.environ.get("SITUREF_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public corpora are absent: set SITUREF_DATA to their folder")
    return folder


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="module")
def browser(playwright):
    chromium = playwright.chromium.launch(**chromium_options())
    yield chromium
    chromium.close()


@pytest.fixture
def page(browser):
    """Without a network. An error in its script fails the test."""
    context = browser.new_context(offline=True, viewport={"width": 1200, "height": 750})
    context.set_default_timeout(15_000)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith("http") and faults.append(request))
    yield page
    context.close()
    assert faults == []
