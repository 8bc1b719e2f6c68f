"""The judges are simulated: each prefers the speaker to the system, and both to random."""

import json
import re
import zipfile
from collections import Counter
from contextlib import closing
from xml.etree import ElementTree

import pytest

from benchmarks.hosting import LOOPBACK, running_server
from pipeline.design.keys import Source, load_keys
from tests.guides.following import blocks, shell
from tests.scoring.builders import prefer
from tests.study.simulated_judge import answer_trials, download, start


def judge_in_page(browser, bundle, choose, returned):
    with closing(browser.new_page()) as page:
        page.goto((bundle / "index.html").as_uri())
        start(page, about=["English"])
        given = answer_trials(page, choose, count=57)
        page.reload()
        start(page)
        given |= answer_trials(page, choose)
        download(page, returned)
    return given


def judge_in_anvil(bundle, choose, returned):
    given = {}
    for path in bundle.glob("*.anvil"):
        tree = ElementTree.parse(path)
        for element in tree.iterfind("body/track[@name='trials']/el"):
            trial = element.findtext("attribute[@name='trial']")
            given[trial] = choose(trial)
            ElementTree.SubElement(element, "attribute", name="choice").text = given[trial]
        tree.write(returned / f"mine {path.name}", encoding="utf-16")
    return given


@pytest.mark.extra
def test_a_study_on_the_sample(browser, tmp_path):
    export, serve, score, correct, exclude = blocks("guides/study.md", "sh")
    assert "SIMULATED" in shell(export, tmp_path)
    (key,) = load_keys(tmp_path / "study")
    trials = {trial.trial: trial for trial in key.trials}

    def choose(trial):
        return prefer(trials[trial], Source.HUMAN, Source.SYSTEM)

    def received(judge):
        with zipfile.ZipFile(tmp_path / f"out/bundles/{judge}.zip") as archive:
            archive.extractall(tmp_path / "mail" / judge)
        return next((tmp_path / "mail" / judge).rglob("index.html")).parent

    def judgments():
        return json.loads((tmp_path / "out/judgments.json").read_bytes())

    (returned := tmp_path / "returned").mkdir()
    given = judge_in_page(browser, received("judge01"), choose, returned)
    given |= judge_in_anvil(received("judge02"), choose, returned)
    assert set(given) == {t.trial for t in key.trials if t.judge in ("judge01", "judge02")}
    assert serve == "situref serve\n"
    with running_server(tmp_path) as server, closing(browser.new_page()) as page:
        page.goto(f"http://{LOOPBACK}:{server.port}{server.paths['judge03']}")
        start(page)
        given |= answer_trials(page, choose, count=3)
        assert "judge04" in shell(score, tmp_path)
        assert judgments()["keys"][key.id]["answered"] == len(given)

        annotation = tmp_path / "data/sample/d03.anvil"
        corrected, changes = re.subn(rb">door<", b">gate<", annotation.read_bytes())
        annotation.write_bytes(corrected)
        given |= answer_trials(page, choose, count=2)
        assert changes and "NEW KEY" in shell(correct, tmp_path)

    pairs = Counter(frozenset((trials[t].sources[0], trials[t].sources[1])) for t in given)
    for name, counts in judgments()["comparisons"].items():
        asked = pairs[frozenset(name.split("_vs_"))]
        winner = "second" if name == "system_vs_human" else "first"
        assert (counts["n"], counts[winner]) == (asked, asked)
    assert (judgments()["key"], judgments()["problems"]) == (key.id, [])

    shell(exclude, tmp_path)
    results = judgments()["keys"][key.id]
    assert not results["current"] and results["before_exclusions"]
    counted = sum(counts["n"] for counts in judgments()["comparisons"].values())
    assert counted == sum(trials[trial].judge != "judge02" for trial in given)
