"""A study that was begun with release 0.1.0 keeps its answers, its results and its links.

study-0.1.0.zip is its working folder: a simulated corpus, out/, and study/ with a snapshot. Of four
simulated judges, judge01 came by the open link and finished, judge02 gave one hosted answer, and
the others returned files. Never regenerate it.
"""

import json
import re
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.hosting import LOOPBACK, running_server
from pipeline.collect.database import hosted_sheets
from tests.scoring import builders
from tests.study.simulated_judge import answer_trials, start
from tests.tasks.running import run_luigi, snapshot

KEY = "k8a06795385"


@pytest.fixture
def folder(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("study-0.1.0.zip")) as stored:
        stored.extractall(tmp_path)
    return tmp_path


def rerun(folder, task="FullPipeline"):
    result = run_luigi(folder, task=task)
    assert result.returncode == 0, result.stderr
    return result.stdout


def results(folder):
    out = folder / "out"
    tables = ("features.csv", "units.csv", "left_out.csv", "predictions.csv")
    found = {name: pd.read_csv(out / name, dtype=str, na_filter=False).to_dict() for name in tables}
    for name in ("model.json", "metrics.json", "judgments.json"):
        found[name] = json.loads((out / name).read_bytes())
    # It named a system that took no part.
    for measure in ("exact_match", "pronouns"):
        found["metrics.json"][measure].pop("own", None)
    # Its intervals were too narrow, and its word lists have grown.
    found["judgments.json"] = without_intervals(found["judgments.json"])
    # Its gaps gave clitics away, so the trials are others now.
    del found["judgments.json"]["keys"][KEY]["current"]
    # What judges say of themselves is private now.
    for judge in found["judgments.json"]["keys"][KEY]["judges"]:
        judge.pop("about", None)
    del found["model.json"]["settings"]["lexicon"]
    return found | {"rules.txt": (out / "rules.txt").read_bytes()}


def without_intervals(value):
    if not isinstance(value, dict):
        return value
    return {key: without_intervals(each) for key, each in value.items() if "interval" not in key}


def without_added(new, old):
    if isinstance(new, dict) and isinstance(old, dict):
        added = set() if all(isinstance(key, int) for key in new) else new.keys() - old.keys()
        return {key: without_added(new[key], old.get(key)) for key in new.keys() - added}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(without_added, new, old))
    return new


def test_a_rerun_keeps_the_protocol_the_answers_and_the_results(folder):
    study, before = snapshot(folder / "study"), results(folder)
    assert "An earlier situref made that key" in rerun(folder, "ScoreJudgments")
    printed = rerun(folder)
    assert re.search(f"{KEY} .*: 13 of 16 trials answered", printed)
    assert "Blindness (paper protocol)" in printed and "NEW KEY" not in printed
    assert study.items() < snapshot(folder / "study").items()
    assert without_added(results(folder), before) == before


def test_the_links_and_the_snapshots_page_still_work(folder, browser):
    links = json.loads((folder / "links.json").read_bytes())
    rerun(folder, "ExportStimuli")
    with running_server(folder, "--open-link", "PID") as server, closing(browser.new_page()) as tab:
        assert all(link in server.announcement for link in links.values())
        root = f"http://{LOOPBACK}:{server.port}"
        tab.goto(f"{root}{links['open']}p1")
        expect(tab.locator("#finished-code")).to_have_text("DONE42")
        tab.goto(root + links["judge02"])
        start(tab)
        assert len(answer_trials(tab, lambda _: "equal")) == 3
        expect(tab.locator("#finished-code")).to_have_text("DONE42")
        assert tab.goto(root + links["researcher"]).ok
    assert re.search(f"{KEY} .*: 16 of 16 trials answered", rerun(folder, "ScoreJudgments"))


def test_the_database_is_migrated_whole(folder):
    path, tables = folder / "study" / "hosted.sqlite", ("snapshots", "links", "places", "answers")

    def content():
        with closing(sqlite3.connect(path)) as database:
            read = {name: pd.read_sql(f"SELECT * FROM {name}", database) for name in tables}
            return database.execute("PRAGMA user_version").fetchone()[0], read

    (old_version, old), sheets = content(), hosted_sheets(folder / "study")
    with running_server(folder):
        version, new = content()
    assert (old_version, version, hosted_sheets(folder / "study")) == (1, 3, sheets)
    served = [json.loads(text) for text in new["snapshots"]["snapshot"]]
    assert [each.pop("configured")["completion_code"] for each in served] == ["DONE42"]
    assert served == [json.loads(text) for text in old.pop("snapshots")["snapshot"]]
    assert all(len(old[name]) and new[name][old[name].columns].equals(old[name]) for name in old)


def test_an_old_save_that_may_have_overruled_a_later_one_is_named(folder):
    with closing(sqlite3.connect(folder / "study" / "hosted.sqlite")) as database, database:
        database.execute(
            "INSERT INTO answers SELECT NULL, place, trial, iif(choice = '1', '2', '1'), 1, 1,"
            " '2020-01-01T00:00:00.000Z', received_at FROM answers LIMIT 1"
        )
    judgments = builders.judgments_of(folder / "study", KEY, [])
    (problem,) = judgments.problems
    assert ("another was made later" in problem.cause, judgments.keys[KEY].answered) == (True, 13)


def test_the_same_trials_keep_their_ids(tmp_path):
    key = builders.make_key(tmp_path)
    assert [key.id, key.trials[0].trial] == ["k023ca5e78c", "t8a50532094fb"]
