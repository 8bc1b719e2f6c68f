"""What a private link gives, and what it refuses."""

import sqlite3
from contextlib import closing

import pytest

from pipeline.collect.database import hosted_fingerprint
from pipeline.collect.hosting import saves
from pipeline.collect.hosting.limits import BURST, MAX_BODY_BYTES, REQUESTS_PER_SECOND, RateLimiter
from tests.scoring.builders import judgments_of, replies_of, return_table


def query(exported, statement):
    with closing(sqlite3.connect(exported.study / "hosted.sqlite")) as database:
        return database.execute(statement).fetchall()


def test_a_repeat_counts_once_and_a_change_keeps_its_history(host, exported):
    assert hosted_fingerprint(exported.study) == ""
    visitor, trial = host(), exported.trials()[0]
    prints = [hosted_fingerprint(exported.study)]
    # The last request is a copy of the first that was held up on the way.
    for choice in ("1", "1", "equal", "1"):
        assert visitor.answer(trial, choice).status_code == 200
        prints.append(hosted_fingerprint(exported.study))
    assert prints[0] == "" != prints[1] == prints[2] != prints[3] == prints[4]
    assert query(exported, "SELECT choice FROM answers ORDER BY id") == [("1",), ("equal",)]
    restarted = host()
    state = restarted.client.post(f"{restarted.link()}api/load").json
    assert state["result"]["answers"][trial.trial]["choice"] == "equal"


def test_hosted_answers_are_scored_with_files_while_the_server_runs(host, exported):
    visitor, (one, two, three, *_) = host(), exported.trials()
    about = {"Language'); DROP TABLE answers; --": "<b>Māori</b>"}
    visitor.client.post(f"{visitor.link()}api/about?at=1", json=about)
    visitor.answer(one, "1")
    visitor.answer(two, "1")
    return_table(exported.study, "mailed.csv", {two: "2", three: "2"})
    judgments = judgments_of(exported.study, exported.key.id, [])
    judge = judgments.keys[exported.key.id].judges[0]
    assert (judge.option_1, judge.option_2, judge.disputed) == (1, 1, 1)
    assert replies_of(exported.study, exported.key.id) == about
    assert '"1" in hosted.sqlite' in judgments.problems[0].cause


def test_media_is_seekable(host, exported):
    visitor = host()
    reply = visitor.get(f"{visitor.link()}media/d01.wav", headers={"Range": "bytes=100-199"})
    assert reply.status_code == 206
    assert reply.data == (exported.bundle() / "media" / "d01.wav").read_bytes()[100:200]
    beyond = {"Range": "bytes=999999999-"}
    assert visitor.get(f"{visitor.link()}media/d01.wav", headers=beyond).status_code == 416


def test_a_wrong_link_is_refused(host, exported):
    visitor = host(id_parameter="id")
    judge, researcher = visitor.place("judge01").token, visitor.site.researcher_token
    wrong = ["/", "/judge/judge01/", f"/judge/{judge[:-1]}/", f"/judge/{researcher}/"]
    for path in [*wrong, f"/researcher/{judge}", "/researcher/é", f"/join/{judge}?id=a"]:
        reply = visitor.get(path)
        assert (reply.status_code, "no longer valid" in reply.text) == (404, True), path
    assert visitor.answer(exported.trials()[0], link=wrong[2]).status_code == 404
    assert visitor.client.post(f"/researcher/{judge}", data={"release": 1}).status_code == 404


def test_another_judges_trial_is_refused(host, exported):
    visitor = host()
    reply = visitor.answer(exported.trials("judge02")[0], link=visitor.link("judge01"))
    assert (reply.status_code, "not one of your trials" in reply.json["error"]) == (403, True)
    assert query(exported, "SELECT * FROM answers") == []


def test_nothing_outside_the_judges_own_media_is_served(host, exported):
    visitor = host()
    assert visitor.get(f"{visitor.link('judge02')}media/d02.wav").status_code == 200
    stored = visitor.site.snapshot.bundles["judge02"].page.name
    key = f"keys/{exported.key.id}.csv"
    for name in [
        *("media/d02.wav", "d01.anvil", "media/", stored, "../judge02/index.html"),
        *(f"../{key}", f"media/%2e%2e/%2e%2e/{key}", "..%5chosted.sqlite", "media/d01.wav%00"),
        str(exported.study / key),
    ]:
        assert visitor.get(visitor.link() + name).status_code == 404, name


@pytest.mark.parametrize(
    "fields",
    [{"choice": "3"}, {"choice": None}, {"seconds": -1}, {"plays": 2**70}, {"answered_at": "<b>"}],
    ids=str,
)
def test_an_impossible_answer_is_refused(host, exported, fields):
    reply = host().answer(exported.trials()[0], **fields)
    assert (reply.status_code, next(iter(fields)) in reply.json["error"]) == (400, True)
    assert query(exported, "SELECT * FROM answers") == []


def test_malformed_and_oversized_requests_are_refused(host):
    visitor = host()
    bodies = [b"", b"{", b"[]", b'{"a": 1}', b'{"a": "\xff"}', b'{"a": ' + b"[" * 50_000]
    for action in ("answer", "about"):
        address = f"{visitor.link()}api/{action}"
        replies = [visitor.client.post(address, data=body) for body in bodies]
        replies.append(visitor.client.post(address, json={"a": "a" * MAX_BODY_BYTES}))
        assert [reply.status_code for reply in replies] == [400] * len(bodies) + [413]
        assert all(reply.json["error"] for reply in replies)


def test_replies_cannot_pile_up(host):
    visitor = host()
    address = f"{visitor.link()}api/about?at=1"
    statuses = [visitor.client.post(address, json={q: "a" * 30_000}).status_code for q in "abc"]
    assert statuses == [200, 200, 400]


def test_a_trials_history_is_bounded(host, exported, monkeypatch):
    monkeypatch.setattr(saves, "MAX_CHANGES", 2)
    visitor, trial = host(), exported.trials()[0]
    statuses = [visitor.answer(trial, seconds=seconds).status_code for seconds in (1, 2, 3, 4, 3)]
    assert statuses == [200, 200, 200, 409, 200]


def test_a_flood_is_refused_and_spares_other_judges(host):
    visitor, now = host(), [0.0]
    object.__setattr__(visitor.site, "limiter", RateLimiter(lambda: now[0]))
    token = visitor.place("judge01").token
    assert sum(visitor.site.limiter.allows(token) for _ in range(2 * BURST)) == BURST
    refused = visitor.get(visitor.link())
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert visitor.get(visitor.link("judge02")).status_code == 200
    now[0] += 1
    assert sum(visitor.site.limiter.allows(token) for _ in range(BURST)) == REQUESTS_PER_SECOND


def test_consent_comes_before_everything(host, exported):
    visitor, trial = host(consent="I am <over> 18."), exported.trials()[0]
    link = visitor.link()
    assert "I am &lt;over&gt; 18." in visitor.get(link).text
    assert trial.trial not in visitor.get(link).text
    assert visitor.answer(trial).status_code == 403
    assert visitor.get(f"{link}media/d01.wav").status_code == 403
    visitor.press(link)
    assert trial.trial in visitor.get(link).text
    assert visitor.answer(trial).status_code == 200
    assert visitor.place("judge01").consent == "I am <over> 18."


def test_the_code_is_only_for_those_who_finish(host, exported):
    visitor = host(completion_code="C0DE-77")
    *most, last = exported.trials()
    for trial in most:
        visitor.answer(trial)
    early = visitor.client.post(f"{visitor.link()}api/finish")
    assert early.status_code == 409
    assert "C0DE-77" not in early.text + visitor.get(visitor.link()).text
    visitor.answer(last)
    assert visitor.client.post(f"{visitor.link()}api/finish").json["result"]["code"] == "C0DE-77"


def test_nothing_about_the_visitor_is_stored_or_passed_on(host, exported):
    visitor = host()
    visitor.client.environ_base |= {"REMOTE_ADDR": "127.0.0.77", "HTTP_USER_AGENT": "Telltale/1"}
    replies = [visitor.get(path) for path in (visitor.link(), visitor.researcher, "/")]
    for reply in [*replies, visitor.answer(exported.trials()[0])]:
        assert reply.headers["Referrer-Policy"] == "no-referrer"
        assert reply.headers["Cache-Control"] == "no-store"
        assert "Set-Cookie" not in reply.headers
    stored = (exported.study / "hosted.sqlite").read_bytes()
    assert b"127.0.0.77" not in stored and b"Telltale" not in stored


def test_a_failed_write_is_not_acknowledged_and_its_log_has_no_link(host, exported, caplog):
    visitor = host()
    link = visitor.link()
    visitor.site.register.run("PRAGMA query_only = ON")
    assert visitor.answer(exported.trials()[0], link=link).status_code == 500
    assert "readonly" in caplog.text
    assert link.split("/")[2] not in caplog.text
