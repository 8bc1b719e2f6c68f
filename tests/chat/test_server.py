"""Where requests and keys go, what is retried, and what is kept."""

import json
import logging
import threading

import pytest

from benchmarks.browsers import free_port
from benchmarks.mock_chat import Response, completion, serving
from pipeline.errors import SiturefError
from tests.chat.asking import ask

KEY = "sk-a-key-that-must-stay-secret"
NAMED = 'api_key_env = "MY_KEY"\n'
SOON = {"Retry-After-Ms": "1"}


def refusal(folder, url, more=""):
    with pytest.raises(SiturefError) as raised:
        ask(folder, url, more)
    assert raised.value.__cause__ is None and "chat.toml" in str(raised.value)
    return str(raised.value)


def test_each_request_is_kept_and_never_sent_again(tmp_path, mock):
    system, first = ask(tmp_path, mock.url)
    kept = [json.loads((tmp_path / "study" / name).read_bytes()) for name in system.names.values()]
    assert sorted(map(str, (each["request"] for each in kept))) == sorted(map(str, mock.requests))
    assert (len(kept), kept[0]["reply"]) == (3, completion("the red door").body)
    account = system.account
    assert (account.prompt_tokens, account.served_as) == (300, ("mock-1.0",))
    mock.answer = None
    assert ask(tmp_path, mock.url + "/chat/completions/", "at_once = 1")[1].equals(first)


@pytest.mark.parametrize("change", ["examples = 1", "[sampling]\ntemperature = 1"])
def test_another_request_is_asked_anew(tmp_path, mock, change):
    ask(tmp_path, mock.url)
    ask(tmp_path, mock.url, change)
    assert len(mock.requests) == 6


def test_another_server_is_asked_anew(tmp_path, mock):
    ask(tmp_path, mock.url)
    with serving(lambda _: completion("it")) as other:
        assert set(ask(tmp_path, other.url)[1]["text"]) == {"it"}


def test_a_damaged_reply_is_named_and_not_replaced(tmp_path, mock):
    name = next(iter(ask(tmp_path, mock.url)[0].names.values()))
    (tmp_path / "study" / name).write_text("{", encoding="utf-8")
    with pytest.raises(SiturefError, match=f"{name}.*delete it to ask"):
        ask(tmp_path, mock.url)


def test_several_go_at_once_after_the_first(tmp_path, mock):
    meeting = threading.Barrier(2, timeout=60)

    def answer(_):
        if len(mock.requests) > 1:
            meeting.wait()
        return completion("it")

    mock.answer = answer
    assert len(ask(tmp_path, mock.url)[1]) == len(mock.requests) == 3


def test_rate_limits_server_errors_and_lost_connections_are_retried(tmp_path, mock):
    wrapped = Response({"error": {"code": 429}}, 200, SOON)
    faults = iter([Response("slow down", 429, SOON), Response("oops", 503, SOON), wrapped, None])
    mock.answer = lambda _: next(faults, completion("it"))
    assert set(ask(tmp_path, mock.url)[1]["text"]) == {"it"} and len(mock.requests) == 7


def test_a_lasting_fault_stops_it_and_the_next_run_resumes(tmp_path, mock):
    replies = iter([completion("it")])
    mock.answer = lambda _: next(replies, Response("quota", 429, SOON))
    assert "still limits the rate" in refusal(tmp_path, mock.url)
    mock.answer = lambda _: completion("that")
    assert list(ask(tmp_path, mock.url)[1]["text"]) == ["it", "that", "that"]


def test_an_error_does_not_wait_for_a_slow_reply(tmp_path, mock):
    over, waited = threading.Event(), []
    replies = iter([lambda: completion("it"), lambda: waited.append(over.wait(60))])
    mock.answer = lambda _: next(replies, lambda: Response("no", 401))()
    assert "wants a key" in refusal(tmp_path, mock.url) and not waited
    over.set()


@pytest.mark.parametrize(
    ("response", "more", "cause"),
    [
        (
            Response({"error": {"message": f"bad key {KEY}"}}, 401),
            NAMED,
            "refused the key in MY_KEY",
        ),
        (Response("no", 401), "", "wants a key"),
        (Response({"error": {"message": "no such model"}}, 404), "", "refused the model mock"),
        (Response({"error": "too many tokens"}, 400), "", "refused the request for d01_"),
        (Response("<html>Welcome</html>"), "", "no chat completion"),
        (Response({"choices": []}), "", "no chat completion"),
    ],
)
def test_what_no_retry_can_mend_fails_at_once(tmp_path, mock, monkeypatch, response, more, cause):
    monkeypatch.setenv("MY_KEY", KEY)
    mock.answer = lambda _: response
    said = refusal(tmp_path, mock.url, more)
    assert cause in said and KEY not in said and len(mock.requests) == 1
    assert not list(tmp_path.glob("study/chat/*"))


def test_a_wrong_address_or_a_missing_key_is_named(tmp_path, mock, monkeypatch):
    monkeypatch.delenv("MY_KEY", raising=False)
    assert "no server answers" in refusal(tmp_path, f"http://127.0.0.1:{free_port()}/v1")
    assert "no chat server at" in refusal(tmp_path, mock.url.removesuffix("/v1"))
    assert "MY_KEY holds no key" in refusal(tmp_path, mock.url, NAMED)


@pytest.mark.parametrize("more", ["", NAMED])
def test_only_the_named_key_is_sent_and_none_is_written(tmp_path, mock, monkeypatch, caplog, more):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "another-providers")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: another-providers")
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    mock.answer = lambda _: completion("it", echo=mock.headers[-1].get("authorization"))
    with caplog.at_level(logging.DEBUG):
        ask(tmp_path, mock.url, more)
    assert "another-providers" not in str(mock.headers)
    assert {each.get("authorization") for each in mock.headers} == {
        f"Bearer {KEY}" if more else None
    }
    written = "".join(file.read_text("utf-8") for file in tmp_path.rglob("*.*"))
    assert KEY not in written + caplog.text and f"dialogs to {mock.url}" in caplog.text


def test_nothing_goes_to_a_proxy_a_redirect_or_the_librarys_address(tmp_path, mock, monkeypatch):
    with serving(lambda _: completion("it")) as other:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, other.url)
        monkeypatch.setenv("no_proxy", "")
        mock.answer = lambda _: Response("", 307, {"Location": f"{other.url}/chat/completions"})
        assert "points to another address" in refusal(tmp_path, mock.url)
        assert len(mock.requests) == 1 and not other.headers


@pytest.mark.parametrize("code", ["content_filter", "invalid_prompt"])
def test_a_filtered_prompt_is_a_refusal(tmp_path, mock, code):
    mock.answer = lambda _: Response({"error": {"code": code}}, 400)
    system, chosen = ask(tmp_path, mock.url)
    assert set(chosen["miss"]) == {"refusal"} and system.account.prompt_tokens is None
