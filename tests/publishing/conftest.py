"""A finished study, with names and replies planted wherever they can come in."""

import csv
import json
import shutil
import zipfile

import pytest

from pipeline.collect.hosting.site import Hosting, open_site
from pipeline.design.keys import load_keys
from tests.builders import small_corpus
from tests.hosting.conftest import Visitor
from tests.scoring.builders import return_download, trials_of
from tests.tasks.running import run

# What each person has left: judge01 and judge02 came by the open link, and the others sent files.
PLANTED = {
    "workerAlpha": ("workerAlpha", "Tolkienish", "Alphason"),
    "workerBeta": ("workerBeta", "Betatongue"),
    "judge03": ("Gammadottir", "Gammaspeak"),
    "judge04": ("Deltaberg", "Deltanote"),
    "judge05": ("Epsilonsky",),
}
SECRETS = ("SECRETCODE", "platform.invalid", "T10:00")


def found_in(folder, words):
    """Each of them that is in a file's name or content, with that file."""
    found = set()
    for path in folder.rglob("*"):
        content = path.name.encode() + (path.read_bytes() if path.is_file() else b"")
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as packed:
                content += b"".join(map(packed.read, packed.namelist()))
        found |= {(word, path.name) for word in words if word.encode() in content}
    return found


def judgments(folder):
    return json.loads((folder / "out" / "judgments.json").read_bytes())


@pytest.fixture(scope="package")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    settings = small_corpus(folder / "data" / "sample", dialogs=9, audio=True) / "corpus.toml"
    more = '[groups]\ng = ["d01", "d02"]\n[study]\ncompletion_code = "SECRETCODE"\n'
    more = f'test_dialogs = ["d01", "d02", "d03", "d04"]\n{more}'
    settings.write_text(
        settings.read_text("utf-8") + more + 'return_url = "https://platform.invalid/"', "utf-8"
    )
    run(folder, "--judges", 6, task="ExportStimuli")
    (key,), study = load_keys(folder / "study"), folder / "study"

    def choices(judge):
        return {trial: "12"[int(trial.trial[1:], 16) % 2] for trial in trials_of(key, judge)}

    with open_site(Hosting(None, folder / "out", study, id_parameter="PID")) as site:
        visitor = Visitor(site)
        for judge, (name, reply, *_) in zip(("judge01", "judge02"), PLANTED.values(), strict=False):
            link = visitor.join(name)
            for text in (reply * 300, reply):
                visitor.client.post(f"{link}api/about?at={2**53}", json={"Language": text})
            for trial, choice in choices(judge).items():
                visitor.answer(trial, choice)
    when = "2026-01-01T10:00:00.000Z"
    return_download(
        study, "Alphason.json", key, choices("judge01"), when, about={"Language": "Tolkienish"}
    )
    return_download(
        study, "from Gammadottir/a.json", key, choices("judge03"), about={"Language": "Gammaspeak"}
    )
    (study / "answers/from Gammadottir/instructions.txt").write_text("Gammadottir", "utf-8")
    with (study / "answers" / "survey.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(t.trial, c, "Deltaberg", "two\nlines") for t, c in choices("judge04").items()]
        rows[0] = rows[0][0], "Deltanote", "Deltaberg", ""
        rows += [(t.trial, c, "Epsilonsky", "x") for t, c in choices("judge05").items()]
        csv.writer(file).writerows([("trial", "choice", "Name", "group"), *sorted(rows)])
    run(folder, "--exclude-judges", "judge05")
    return folder


@pytest.fixture
def finished(original, tmp_path, monkeypatch):
    folder = shutil.copytree(original, tmp_path / "work")
    monkeypatch.chdir(folder)
    return folder
