"""From `luigi` to the report, with simulated judges in Chromium: from disk, and hosted."""

import json
import random
import re
from contextlib import closing

import pandas as pd
import pytest

from benchmarks.hosting import LOOPBACK, running_server
from pipeline import load_results
from pipeline.cli.main import main
from tests.builders import small_corpus
from tests.study.simulated_judge import answer_trials, download, start
from tests.tasks.project import refusal
from tests.tasks.running import ROOT, run, run_luigi

QUESTIONS = pytest.mark.parametrize("question", ["identify", "rate"])


def choice_for(row):
    """The speaker's phrases are liked and found, and others less."""
    draw, is_check = random.Random(row.trial), row.source == "attention check"
    if "objects" in row:
        is_found = is_check or row.source == "human" or draw.random() < 0.5
        return row.target if is_found else draw.choice(row.objects.split(", "))
    least = 5 if row.source == "human" else 1
    return row.instructed if is_check else f"{draw.randint(least, 7)} {draw.randint(least, 7)}"


def judged(folder, browser, question, *options):
    """Half of the judges use their bundle, and half the server. Returns the key with choices."""
    run(folder, "--question", question, *options, task="ExportStimuli")
    (table,) = folder.glob("study/keys/*.csv")
    key = pd.read_csv(table, dtype=str).set_index("trial", drop=False)
    key["choice"] = key.apply(choice_for, axis=1)
    with running_server(folder) as server, closing(browser.new_page()) as page:
        for number, judge in enumerate(key.judge.unique()):
            hosted = f"http://{LOOPBACK}:{server.port}{server.paths[judge]}"
            page.goto(
                hosted if number % 2 else (folder / f"out/bundles/{judge}/index.html").as_uri()
            )
            start(page)
            assert len(answer_trials(page, key.choice.get)) == (key.judge == judge).sum()
            if not number % 2:
                download(page, folder / "study" / "answers")
    return key[key.source != "attention check"]


def assert_reported(folder, question, key, printed):
    judgments, results = (
        json.loads((folder / "out/judgments.json").read_bytes()),
        load_results(folder / "out"),
    )
    own = judgments["keys"][judgments["key"]]
    assert (own["answered"], judgments["problems"], len(own["routes"])) == (own["trials"], [], 2)
    assert all(judge["checks"] == judge["checks_passed"] for judge in own["judges"])
    assert sorted(results.answers.trial) == sorted(key.trial)
    assert f"{key['item'].nunique()} items" in printed
    if question == "identify":
        right = (key.choice == key.target).groupby(key.source)
        found = {
            each["source"]: (each["correct"], each["n"]) for each in judgments["identification"]
        }
        assert found == {source: (hits.sum(), len(hits)) for source, hits in right}
        for each in judgments["identification"]:
            assert each["timed"] == each["correct"] and 0 < each["median_seconds"] < 15
        listened = pd.read_csv(folder / "out/listener.csv").query("source == 'human'")
        human = results.answers.query("source == 'human'").merge(listened, on="item")
        assert list(human.listener) == list(human.found) != []
        later = results.answers.merge(results.predictions, on="item")
        assert list(later.anaphoric_x) == list(later.anaphoric_y)
    else:
        means = key.choice.str[2].astype(int).groupby(key.source).mean()
        found = {
            e["source"]: e["mean"]["value"]
            for e in judgments["ratings"]
            if e["scale"] == "naturalness"
        }
        assert found == pytest.approx(means.to_dict(), abs=1e-6)
    assert results.predictions.system_text.equals(results.predictions.system_own_text)
    report = (folder / "out/report.html").read_text("utf-8")
    assert "Latin square" in report and not re.search("Bradley|better of two", report)
    sheet = results.tables["datasheet"].set_index("Question").Answer
    assert sheet["4.2.1"] == {"identify": "Objective.", "rate": "Subjective."}[question]
    assert "which fits better" not in sheet["4.3.7"]


@QUESTIONS
def test_several_systems_on_a_small_corpus(tmp_path, browser, question):
    small_corpus(tmp_path / "data" / "sample")
    options = "--judged-system trees,boosting --judges 5".split()
    key = judged(tmp_path, browser, question, *options)
    assert set(key.source) == {"trees", "boosting", "human", "random"}
    assert_reported(tmp_path, question, key, run(tmp_path))

    # Another question makes another key, and these answers are still reported as they were asked.
    assert "NOT the current one" in run(
        tmp_path, "--question", "prefer", "--exclude-judges", "judge02"
    )
    assert "Latin square" in (tmp_path / "out/report.html").read_text("utf-8")
    assert load_results(tmp_path / "out").answers.excluded.sum() == (key.judge == "judge02").sum()


@pytest.mark.extra
@QUESTIONS
@pytest.mark.parametrize("name", ["sample", "onecommon"])
def test_a_whole_corpus(request, tmp_path, browser, name, question):
    corpus = ROOT / "data" / "sample" if name == "sample" else tmp_path / name
    if name != "sample":
        assert (
            main(["import", name, str(request.getfixturevalue("real_data") / name), str(corpus)])
            == 0
        )
    key = judged(tmp_path, browser, question, "--corpus", corpus, "--judges", 4, "--max-items", 40)
    assert_reported(tmp_path, question, key, run(tmp_path))


def test_objects_that_look_alike_get_an_error_that_says_what_to_add(tmp_path):
    corpus = small_corpus(tmp_path / "data" / "sample")
    rows = "".join(f"{name},thing\n" for name in "B1 B2 C1 C2 D1 D2".split())
    (corpus / "objects.csv").write_text(f"id,category\n{rows}", encoding="utf-8")
    message = refusal(run_luigi(tmp_path, "--question", "identify", task="ExportStimuli"))
    assert "give each object an image, a name, or x and y" in message
