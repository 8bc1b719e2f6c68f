"""The real command, on loopback. The judges are simulated."""

import logging
import re
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection

from playwright.sync_api import expect

from benchmarks.hosting import LOOPBACK, TRIALS_EACH, put_under_load, running_server
from pipeline.cli.main import main
from pipeline.collect.hosting.limits import MAX_BODY_BYTES
from pipeline.collect.hosting.server import hide_links
from pipeline.design.keys import Source
from pipeline.design.options import StudyOptions, write_design
from tests.scoring.builders import judgments_of, prefer
from tests.study.builders import exported_study
from tests.study.simulated_judge import answer_trials, current_trial, listen, start


def test_two_judges_finish_in_a_browser_one_across_a_restart(browser, tmp_path):
    exported = exported_study(tmp_path, dialogs=1, max_items=4, audio=True)
    (tmp_path / "consent.txt").write_text("I agree to take part.")
    trials = {trial.trial: trial for trial in exported.key.trials}
    options = ("--open-link", "PID", "--consent", "consent.txt", "--completion-code", "DONE42")

    def choose(trial):
        return prefer(trials[trial], Source.SYSTEM, Source.HUMAN)

    with closing(browser.new_page()) as crowd, closing(browser.new_page()) as invited:
        with running_server(tmp_path, *options) as first:
            open_link = re.search(r"\S+PID=", first.announcement)[0] + "p1"
            private_link = f"http://{LOOPBACK}:{first.port}{first.paths['judge03']}"
            for page, link in ((crowd, open_link), (invited, private_link.rstrip("/"))):
                page.goto(link)
                page.click("text=I agree, begin")
                start(page)
            answer_trials(crowd, choose)
            expect(crowd.locator("#finished-code")).to_have_text("DONE42")
            answer_trials(invited, choose, count=1)
            listen(invited)

        waiting = current_trial(invited)
        invited.keyboard.press(choose(waiting)[0])
        expect(invited.locator("#connection")).to_be_visible()
        assert current_trial(invited) == waiting

        with running_server(tmp_path, port=first.port) as second:
            assert second.paths["judge03"] == first.paths["judge03"]
            expect(invited.locator("#progress-text")).to_have_text("2 of 4 answered", timeout=20e3)
            expect(invited.locator("#connection")).to_be_hidden()
            with closing(browser.new_page()) as other_device:
                other_device.goto(private_link)
                start(other_device)
                assert len(answer_trials(other_device, choose)) == 2
                expect(other_device.locator("#finished-code")).to_have_text("DONE42")
            judgments = judgments_of(exported.study, exported.key.id, [])

    counts = [(each.n, each.first) for each in vars(judgments.headline["comparisons"]).values()]
    assert counts == [(4, 4), (2, 2), (2, 2)]
    assert [judge.answered for judge in judgments.keys[exported.key.id].judges[:3]] == [4, 0, 4]
    assert (tmp_path / "server.log").read_text() == ""


def test_a_prefix_a_configured_folder_and_an_oversized_request(exported, tmp_path):
    exported.out.rename(tmp_path / "100% out")
    (tmp_path / "luigi.cfg").write_text("[situref]\nout = 100%% out\n")
    with running_server(tmp_path, "--public-url", "https://lab.invalid/np/study") as server:

        def ask(method, path, **headers):
            with closing(HTTPConnection(LOOPBACK, server.port, timeout=10)) as connection:
                connection.request(method, path, headers=headers)
                reply = connection.getresponse()
                return reply.status, reply.read().decode()

        path = server.paths["judge01"]
        assert f"https://lab.invalid/np/study/judge/{path[-33:]}" in server.announcement
        assert ask("GET", path)[0] == ask("GET", path.removeprefix("/np/study"))[0] == 200
        researcher = re.search(r"/np/study/researcher/\w+", server.announcement)[0]
        assert f"https://lab.invalid{path}" in ask("GET", researcher)[1]
        oversized = {"Content-Length": str(1000 * MAX_BODY_BYTES)}
        assert ask("POST", f"{path}api/answer", **oversized)[0] == 413
        assert ask("POST", f"{path}api/answer", **{"Content-Length": "many"})[0] == 400
        assert ask("POST", f"{path}api/load")[0] == 200


def test_paused_players_of_a_long_recording_hold_no_one_up(exported, tmp_path):
    with (exported.bundle() / "media" / "d01.wav").open("r+b") as recording:
        recording.truncate(40 * 2**20)
        content = recording.read()
    with running_server(tmp_path) as server, ExitStack() as connections:

        def play(stretch):
            connection = HTTPConnection(LOOPBACK, server.port, timeout=10)
            connections.callback(connection.close)
            path = f"{server.paths['judge01']}media/d01.wav"
            connection.request("GET", path, headers={"Range": f"bytes={stretch}"})
            return connection.getresponse()

        # More of them than the server has threads.
        paused = [play("7-") for _ in range(8)]
        assert play("100-199").read() == content[100:200]
        assert paused[0].read() == content[7:]


def test_a_kill_under_load_loses_no_acknowledged_answer(tmp_path):
    # put_under_load raises if one is missing.
    receipts = put_under_load(tmp_path, judges=20, kill=True)
    assert 10 * TRIALS_EACH <= len(receipts) < 20 * TRIALS_EACH


def test_a_port_in_use_is_explained_and_changes_nothing(exported, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with socket.create_server((LOOPBACK, 0)) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 1
    assert "--port" in capsys.readouterr().err
    assert not (exported.study / "hosted.sqlite").exists()


def test_the_web_servers_own_log_lines_lose_their_links():
    record = logging.makeLogRecord({"msg": "serving %s", "args": (f"/judge/{'0f' * 16}/",)})
    hide_links(record)
    assert record.getMessage() == "serving /judge/<link>/"


def test_the_consent_text_is_that_of_the_corpus_that_was_exported(tmp_path):
    exported = exported_study(tmp_path, dialogs=1, max_items=4)
    (tmp_path / "corpus" / "corpus.toml").write_text('[study]\nconsent = "I do agree."\n')
    write_design(exported.study, StudyOptions(corpus=str(tmp_path / "corpus")))
    with running_server(tmp_path) as server:
        assert "Consent text: 3 words" in server.announcement
