import re
import shutil
from contextlib import ExitStack
from dataclasses import replace

import pytest

from pipeline.collect.hosting.server import create_app
from pipeline.collect.hosting.site import Hosting, open_site
from tests.study.builders import exported_study


@pytest.fixture(scope="session")
def original_export(tmp_path_factory):
    return exported_study(tmp_path_factory.mktemp("export"), audio=True, judges=8, max_items=24)


@pytest.fixture
def exported(original_export, tmp_path):
    """Eight judges with one dialog of twelve trials each, in `tmp_path`."""
    shutil.copytree(original_export.out / "bundles", tmp_path / "out" / "bundles")
    shutil.copy(original_export.out / "bundles.json", tmp_path / "out")
    shutil.copytree(original_export.study, tmp_path / "study")
    return replace(original_export, out=tmp_path / "out", study=tmp_path / "study")


class Visitor:
    """A site, and a client that reaches it without a socket."""

    def __init__(self, site):
        self.site = site
        self.client = create_app(site).test_client()
        self.researcher = f"/{site.researcher_path}"

    def place(self, judge):
        held = "key = ? AND judge = ? AND released_at IS NULL"
        return self.site.register.progress(held, self.site.snapshot.key, judge)[0].place

    def press(self, path, form_of=None):
        """Press the button of the page at `path`, or of that page as it was loaded earlier."""
        shown = re.search(r'name="shown" value="(\w+)"', form_of or self.get(path).text)
        return self.client.post(path, data={"shown": shown[1]} if shown else {})

    def join(self, participant):
        """The participant's own link, or else the status of the refusal."""
        reply = self.press(f"/{self.site.open_path}?PID={participant}")
        return reply.location.removeprefix("..") if reply.status_code == 303 else reply.status_code

    def form(self, verb, judge="judge01"):
        """The last such form on the researcher's page."""
        fields = rf'name="seen" value="([^"]+)">\s*<button name="{verb}" value="(\d+)">\w+ {judge}'
        seen, place = re.findall(fields, self.get(self.researcher).text)[-1]
        return {"seen": seen, verb: place}

    def submit(self, form):
        return self.client.post(self.researcher, data=form)

    def link(self, judge="judge01"):
        return f"/{self.site.judge_path(self.place(judge))}"

    def get(self, path, **options):
        return self.client.get(path, buffered=True, **options)

    def answer(self, trial, choice="1", link=None, at=2**53, **fields):
        body = {"trial": trial.trial, "choice": choice, "seconds": 2.5, "plays": 1}
        body |= {"answered_at": "2026-01-01T10:00:00.000Z"} | fields
        return self.client.post(f"{link or self.link(trial.judge)}api/answer?at={at}", json=body)


@pytest.fixture
def host(exported, tmp_path):
    """Each call starts the server anew, with these options."""
    with ExitStack() as running:

        def start(**options):
            running.close()
            hosting = Hosting(tmp_path / "corpus", exported.out, exported.study)
            return Visitor(running.enter_context(open_site(replace(hosting, **options))))

        yield start
