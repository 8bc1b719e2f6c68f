"""A question is one folder: put beside the others, it works by every route with no other edit."""

import csv
import json
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from benchmarks.hosting import LOOPBACK, running_server
from pipeline.design.question import QUESTIONS, question_names
from tests.builders import small_dialog, write_corpus
from tests.study.simulated_judge import current_trial, download
from tests.tasks.running import ROOT, environment, run_luigi

# What each simulated judge gives a source.
STARS = {"human": ("3", "2"), "system": ("1", "2")}


def give_stars(page, sources):
    page.click("#start")
    page.click("#next")
    while trial := current_trial(page):
        expect(page.locator("#stars")).to_have_attribute("aria-disabled", "false")
        for key in STARS[sources[trial]]:
            page.keyboard.press(key)
        expect(page.locator(f"#trial[data-trial='{trial}']")).to_be_hidden()


def test_a_toy_question_from_export_to_report(tmp_path, browser, monkeypatch):
    for name in ("pipeline", "tasks", "anvil_specs"):
        shutil.copytree(ROOT / name, tmp_path / "code" / name)
    shutil.copytree(Path(__file__).with_name("stars"), tmp_path / "code/pipeline/questions/stars")
    env = {"PYTHONPATH": str(tmp_path / "code")}
    dialogs = [small_dialog(f"d{n}") for n in range(3)]
    write_corpus(tmp_path / "data" / "sample", dialogs, 'test_dialogs = ["d0"]\n')
    options = "--question stars --protocol paper --judges 4 --max-items 4".split()
    exported = run_luigi(tmp_path, *options, task="ExportStimuli", env=env)
    assert "The longest phrase has" in exported.stdout, exported.stderr
    (table,) = tmp_path.glob("study/keys/*.csv")
    key = pd.read_csv(table)
    assert list(key.columns[6:]) == ["source", "text", "target"]
    sources = dict(zip(key["trial"], key["source"], strict=True))
    bundles, answers = tmp_path / "out" / "bundles", tmp_path / "study" / "answers"
    assert (bundles / "judge01" / "instructions.txt").read_text("utf-8").startswith("Give each")

    answers.mkdir()
    with closing(browser.new_page()) as page:
        page.goto((bundles / "judge01" / "index.html").as_uri())
        assert page.title() == "How many stars?"
        give_stars(page, sources)
        download(page, answers)
        monkeypatch.setenv("PYTHONPATH", env["PYTHONPATH"])
        with running_server(tmp_path) as server:
            link = re.search(r"judge02.*(/judge/\S+)", server.announcement)[1]
            page.goto(f"http://{LOOPBACK}:{server.port}{link}")
            give_stars(page, sources)

    def filled_in(found):
        values = zip(("clear", "natural"), STARS[sources[found[1]]], strict=True)
        return found[0] + "".join(f'<attribute name="{n}">{v}</attribute>' for n, v in values)

    anvil = (bundles / "judge03" / "d0.anvil").read_text("utf-8")
    anvil = re.sub(r'<attribute name="trial">(\w+)</attribute>', filled_in, anvil)
    (answers / "d0.anvil").write_text(anvil, "utf-8")
    odd, *rest = key["trial"][key["judge"] == "judge04"]
    with (answers / "table.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(odd, "4", "1"), *((trial, *STARS[sources[trial]]) for trial in rest)]
        csv.writer(file).writerows([("trial", "clear", "natural"), *rows])

    scored = run_luigi(tmp_path, env=env)
    assert "15 of 16 trials answered" in scored.stdout, scored.stderr
    assert "human: 3 stars" in scored.stdout and "Give 1 to 3 stars" in scored.stdout
    judgments = json.loads((tmp_path / "out" / "judgments.json").read_bytes())
    assert judgments["stars"] == {"human": 3, "system": 1}
    assert len(judgments["keys"][table.stem]["routes"]) == 4
    assert set(pd.read_csv(tmp_path / "out" / "answers.csv")["natural"]) == {2}
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    for said in ("Mean stars for clarity", "Judges gave stars", "One to three stars"):
        assert said in report
    assert not re.search("prefer|option|Bradley", report.partition("<body>")[2].split("<img")[0])

    command = [sys.executable, "-m", "pipeline.cli", "plan", "--question", "stars"]
    run = subprocess.run(command, env=environment(**env), cwd=tmp_path, capture_output=True)
    assert b"To detect 0.2 stars" in run.stdout, run.stderr


def test_no_other_code_names_a_question_or_what_it_shows():
    named = re.compile(rf"questions[./]({'|'.join(question_names())})|(option|source|text)_[12]")
    files = (file for top in ("pipeline", "tasks") for file in (ROOT / top).rglob("*.*"))
    found = {
        file.relative_to(ROOT).as_posix()
        for file in files
        if file.suffix in (".py", ".js", ".html") and not file.is_relative_to(QUESTIONS)
        if named.search(file.read_text("utf-8"))
    }
    # The format of a language's practice item.
    assert found == {"pipeline/bundle/translation.py"}
