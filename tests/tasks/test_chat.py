"""A chat model in real runs, from chat.toml to the judges' bundles and the report."""

import json
import shutil
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.browsers import free_port
from benchmarks.mock_chat import Response, completion, serving
from pipeline.design.keys import load_keys
from pipeline.design.trials import MISSED
from tests.builders import make_dialog, small_corpus, write_corpus
from tests.guides.following import shell
from tests.tasks.project import answer_all
from tests.tasks.running import environment

CHAT = ("--own-system", "chat=chat.toml")
JUDGED = (*CHAT, "--judged-system", "chat")


def answer(request):
    """It only ever fails on doors and cabinets."""
    noun = request["messages"][-1]["content"].partition("target:\n")[2].split()[1]
    replies = {
        "door,": completion("Open the door, please."),
        "cabinet,": completion("the", "length"),
    }
    return replies.get(noun, completion('<think>Hm.</think> "The shiny button."'))


@pytest.fixture
def mock(built):
    with serving(answer) as server:
        (built.folder / "chat.toml").write_text(f'url = "{server.url}"\nmodel = "mock"\n', "utf-8")
        yield server


@pytest.mark.parametrize("protocol", ["strict", pytest.param("paper", marks=pytest.mark.extra)])
def test_misses_are_scored_and_counted_and_reach_no_judge(built, mock, protocol):
    run = built.run(*JUDGED, "--protocol", protocol)
    assert f"dialogs to {mock.url}: 24 requests" in run.stderr and "24 of 24" in run.stderr
    assert "scored as misses: cut off 8; sentence 8" in run.stdout, run.stderr
    said = pd.read_csv(built.out / "predictions.csv", index_col="item")
    is_miss, metrics = (
        said["chat_miss"].notna(),
        json.loads((built.out / "metrics.json").read_bytes()),
    )
    assert set(said["chat_text"][~is_miss]) == {"the shiny button"}
    assert said["chat_text"][is_miss].isna().all()
    assert metrics["misses"] == {"chat": {"cut off": 8, "sentence": 8}}
    assert metrics["exact_match"]["chat"] == (~is_miss & (said["human"] == "the/noun/+")).mean()
    described = ~said["human"].isin(["none/it/-", "none/that/-"])
    assert metrics["pronouns"]["chat"] == (~is_miss & described)[said["anaphoric"]].mean()
    longest = said["human_text"].str.split().str.len().max()
    assert metrics["texts"]["chat"]["word_edits"] > longest * is_miss.mean()
    heard = pd.read_csv(built.out / "listener.csv").query("source == 'chat'").set_index("item")
    assert heard["found"][is_miss].sum() == 0 < heard["found"].sum()
    key = load_keys(built.study)[-1]
    assert key.design.left_out[MISSED] and f"{MISSED} {key.design.left_out[MISSED]}" in run.stdout
    assert not is_miss[[trial.item for trial in key.trials]].any()

    answer_all(built)
    built.build()
    report = " ".join((built.out / "report.html").read_text("utf-8").split())
    for fact in ("mock-1.0", "temperature 0", "2,400", "Fill the gap", "so flatter that system"):
        assert fact in report
    assert len(mock.requests) == 24


def test_a_killed_run_resumes_and_a_deleted_out_asks_nothing(built, mock):
    built.task = "Evaluate"
    assert built.run(*CHAT, kill_on="staging/AskChatModel-chat/").returncode < 0
    lost, *_ = sorted(built.study.glob("chat/*.json"))
    lost.unlink()
    built.build(*CHAT)
    assert len(mock.requests) == 25
    before, mock.answer = (built.out / "metrics.json").read_bytes(), None
    shutil.rmtree(built.out)
    built.build(*CHAT)
    assert (built.out / "metrics.json").read_bytes() == before and len(mock.requests) == 25


def test_a_changed_template_or_a_deleted_reply_leaves_nothing_stale(built, mock):
    def texts():
        built.build(*CHAT, task="Evaluate", module="tests.tasks.auditing")
        return set(pd.read_csv(built.out / "predictions.csv")["chat_text"])

    mock.answer = lambda request: completion(request["messages"][0]["content"])
    built.edit("chat.toml", "model", 'prompt = "p.txt"\nmodel')
    (built.folder / "p.txt").write_text("the {{ target.noun }}", "utf-8")
    assert texts() == {"the door", "the button", "the cabinet"} and len(mock.requests) == 3
    (built.folder / "p.txt").write_text("a {{ target.noun }}", "utf-8")
    assert texts() == {"a door", "a button", "a cabinet"}
    mock.answer = lambda _: completion("it")
    shutil.rmtree(built.study / "chat")
    assert texts() == {"it"}
    audit = map(json.loads, (built.folder / "audit.jsonl").read_text("utf-8").splitlines())
    assert [missed for step, *_, missed in audit if step.startswith("AskChat")] == [[]] * 3


def test_a_refusal_of_the_server_stops_the_run_before_any_training(built, mock):
    shutil.rmtree(built.out)
    mock.answer = lambda _: Response("no", 401)
    said = built.refuse(*CHAT)
    assert said.count("error: ") == 1 and "wants a key" in said
    assert not built.rebuilt_kinds() & {"Train", "Predict"}


def test_a_model_that_always_misses_is_scored_but_cannot_be_judged(built, mock):
    mock.answer = lambda _: completion("")
    assert "no usable phrase for the items to be judged (empty 24)" in built.refuse(*JUDGED)
    assert "chat 0.0%" in built.build(*CHAT, "--analyses", "cross-validation", task="Evaluate")


@pytest.fixture
def real_server(tmp_path):
    model, port = "HuggingFaceTB/SmolLM2-135M-Instruct", free_port()
    command = [Path(sys.executable).with_name("transformers"), "serve", model]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    with (tmp_path / "server.log").open("wb") as log:
        server = subprocess.Popen(
            command, env=environment(OMP_NUM_THREADS="1"), stdout=log, stderr=log
        )
    try:
        for _ in range(600):
            assert server.poll() is None, (tmp_path / "server.log").read_text("utf-8")
            try:
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                    f"http://127.0.0.1:{port}/health"
                ).close()
                break
            except OSError:
                time.sleep(1)
        yield f"http://127.0.0.1:{port}/v1", model
    finally:
        server.kill()
        server.wait()


@pytest.mark.extra
def test_a_real_local_server_from_chat_toml_to_bundles(tmp_path, real_server):
    (url, model), corpus = real_server, small_corpus(tmp_path / "corpus", dialogs=3)
    script = (
        "giver: go to [the red door|D1] / follower: okay / giver: open [the door|D1] and then find "
        "[a button|B1] / follower: yes / giver: press [it|B1] and look for [the cabinet|C1]"
    )
    write_corpus(corpus, [make_dialog(script, "short")])
    sampling = "[sampling]\ntemperature = 0\nmax_tokens = 12\n"
    settings = f'url = "{url}"\nmodel = "{model}"\nexamples = 2\n{sampling}'
    (tmp_path / "chat.toml").write_text(settings, "utf-8")
    options = "--corpus corpus --test-dialogs short --judges 4 --protocol paper"
    shell(f"luigi --module tasks FullPipeline {options} {' '.join(JUDGED)}", tmp_path)
    said = pd.read_csv(tmp_path / "out/predictions.csv", index_col="item")["chat_text"].dropna()
    (key,) = load_keys(tmp_path / "study")
    shown = {
        t.item: t.texts[t.sources.index("system")] for t in key.trials if "system" in t.sources
    }
    assert shown and shown == said.to_dict()
    pages = "".join(page.read_text("utf-8") for page in tmp_path.glob("out/bundles/*/index.html"))
    assert all(text in pages for text in shown.values()) and "SmolLM" not in pages
    facts = pd.read_csv(tmp_path / "out/tables/chat.csv", index_col="What")["Value"]
    assert facts["Requests"] == "5" and int(facts["Prompt tokens"].replace(",", "")) > 1000
