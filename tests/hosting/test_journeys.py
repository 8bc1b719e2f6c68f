"""A simulated judge's whole way in Chromium and Firefox: from disk, and behind nginx with TLS."""

import re
import socket
import subprocess
import time
from contextlib import closing, contextmanager

import pytest

from benchmarks.browsers import free_port
from benchmarks.hosting import LOOPBACK, running_server
from pipeline.corpus.settings import Settings, StudySettings
from tests.programs import program
from tests.scoring.builders import judgments_of, replies_of
from tests.study.browsers import Chromium, Firefox
from tests.study.builders import exported_study
from tests.study.simulated_judge import answer_trials, current_trial, start
from tests.tasks.running import ROOT


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.extra)])
def device(request, tmp_path_factory, playwright, monkeypatch):
    folder = tmp_path_factory.mktemp(request.param)
    is_chromium = request.param == "chromium"
    with closing(
        Chromium(folder, playwright) if is_chromium else Firefox(folder, monkeypatch)
    ) as it:
        yield it


@pytest.fixture
def study(tmp_path):
    asking = Settings(simulated=True, study=StudySettings(questions=("Language",)))
    return exported_study(tmp_path, dialogs=1, max_items=4, audio=True, settings=asking)


def wait_for_text(page, selector, text):
    holds = "([selector, text]) => !!document.querySelector(selector)?.innerText.includes(text)"
    page.wait_for_function(holds, arg=[selector, text])


def judge_across_a_restart(device, url, study):
    """Skips the first item, and comes back to it at the end."""
    trials = [trial.trial for trial in study.trials()]
    start(device.page, ["Welsh"])
    device.page.click("#next")
    answer_trials(device.page, lambda _: "1", 1)
    assert device.page.evaluate("document.getElementById('error').textContent") == ""
    device.restart()
    page = device.page
    page.goto(url)
    start(page)
    assert current_trial(page) == trials[2]
    answer_trials(page, lambda _: "2")
    wait_for_text(page, "#finished-title", "1 item is still open")
    page.click("#resume")
    assert list(answer_trials(page, lambda _: "equal")) == trials[:1]


def assert_scored(study):
    judgments = judgments_of(study.study, study.key.id, [])
    judge = judgments.keys[study.key.id].judges[0]
    assert (judge.option_1, judge.option_2, judge.equal) == (1, 2, 1)
    assert (replies_of(study.study, study.key.id), judgments.problems) == (
        {"Language": "Welsh"},
        (),
    )


def test_from_disk(device, study):
    device.page.goto(study.url())
    judge_across_a_restart(device, study.url(), study)
    device.download("#download-all", study.study / "answers")
    wait_for_text(device.page, "#downloaded", "with 4 of 4 answers")
    assert_scored(study)


@contextmanager
def documented_nginx(folder, port, upstream):
    """The manual's block, with only its ports and its certificate's paths changed."""
    block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text("utf-8"), re.S)[1]
    for old, new in (
        ("listen 443", f"listen {LOOPBACK}:{port}"),
        ("/etc/ssl/lab.example.org", str(folder)),
        (":8000", f":{upstream}"),
    ):
        assert old in block
        block = block.replace(old, new)
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=lab.example.org -days 1"
    files = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
    subprocess.run([program("openssl"), *request.split(), *files], cwd=folder, check=True)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}"
        f"http {{ access_log access.log; {folders} {block} }}"
    )
    command = [program("nginx", "/usr/sbin/nginx"), "-p", folder, "-c", "nginx.conf"]
    with subprocess.Popen([*command, "-e", "error.log"]) as nginx:
        try:
            while nginx.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex((LOOPBACK, port)) == 0:
                        break
                time.sleep(0.05)
            yield
        finally:
            nginx.kill()


@pytest.mark.extra
def test_from_prolific_through_the_documented_proxy(device, study, tmp_path):
    port, back = free_port(), "https://platform.invalid/complete?cc=DONE42"
    (tmp_path / "consent.txt").write_text("I agree to take part.")
    options = ["--public-url", f"https://{LOOPBACK}:{port}/study", "--open-link", "PROLIFIC_PID"]
    options += ["--consent", "consent.txt", "--completion-code", "DONE42", "--return-url", back]
    with (
        running_server(tmp_path, *options) as server,
        documented_nginx(tmp_path, port, server.port),
    ):
        pasted = re.search(r"Prolific.*: (https\S+)", server.announcement)[1]
        url = pasted.replace("{{%PROLIFIC_PID%}}", "5f8a1c") + "&STUDY_ID=1&SESSION_ID=2"
        device.page.goto(url)
        device.page.click("form button")
        device.page.wait_for_function("() => location.pathname.startsWith('/study/judge/')")
        judge_across_a_restart(device, url, study)
        wait_for_text(device.page, "#finished-code", "DONE42")
        assert device.page.evaluate("document.querySelector('#way-back a').href") == back
        device.page.goto(re.search(r"https\S+/researcher/\w+", server.announcement)[0])
        wait_for_text(device.page, "tbody tr", "5f8a1c")
    assert_scored(study)
    logs = [(tmp_path / f"{name}.log").read_text() for name in ("access", "error", "server")]
    assert not re.search("[0-9a-f]{32}", "".join(logs))
