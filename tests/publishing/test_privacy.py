import io
import json
import re
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from pipeline.cli.main import main
from pipeline.collect.hosting.site import Hosting, open_site
from pipeline.design.keys import load_keys
from tests.builders import as_workbook
from tests.guides.following import blocks
from tests.hosting.conftest import Visitor
from tests.programs import program
from tests.publishing.conftest import PLANTED, SECRETS, found_in, judgments
from tests.scoring.builders import return_download, return_table, trials_of
from tests.tasks.project import refusal
from tests.tasks.running import run, run_luigi, snapshot

EVERYTHING = [word for words in PLANTED.values() for word in words]


def test_the_results_name_people_only_in_the_private_file_and_in_further_columns(original):
    found = found_in(original / "out", [*EVERYTHING, *SECRETS])
    published = {(word, name) for word, name in found if name in snapshot(original / "out")}
    private = {word for word, name in published if name == "private-judges.csv"}
    assert private == {"Tolkienish", "Betatongue", "Gammadottir", "Gammaspeak", "Deltanote"}
    assert {
        (w, name) for w, name in published if name not in ("private-judges.csv", "bundles.json")
    } == {
        ("Deltaberg", "answers.csv"),
        ("Epsilonsky", "answers.csv"),
    }
    assert not found_in(original / "out" / "tables", EVERYTHING)
    stored = judgments(original)
    assert stored["keys"][stored["key"]]["replies"] == {"Language": 3}
    assert re.fullmatch(r"the choice for trial \w+ is not counted", stored["problems"][0]["cause"])
    answers = pd.read_csv(original / "out" / "answers.csv")
    assert set(answers.group) == {"group g", "d03", "d04"}
    assert set(answers.returned_group.dropna()) == {"x", "two\nlines"}


def test_an_archive_holds_nothing_personal_and_scores_alike_without_the_corpus(finished, tmp_path):
    before = snapshot(finished / "study")
    dest, more = tmp_path / "osf", tmp_path / "more"
    assert main(["archive", str(dest)]) == 0
    with closing(sqlite3.connect(finished / "study" / "hosted.sqlite")) as database:
        links = [token for (token,) in database.execute("SELECT token FROM places")]
    assert not found_in(dest, [*EVERYTHING, *SECRETS, *links, str(finished), "go to"])
    assert not [*dest.rglob("*.wav")] and snapshot(finished / "study") == before
    readme = (dest / "README.md").read_text("utf-8")
    for table in (*dest.glob("*.csv"), *dest.glob("study/*/*.csv"), dest / "results/answers.csv"):
        assert all(f"`{column}`" in readme for column in pd.read_csv(table).columns)

    assert "Judgments for key" in run(dest, task="ScoreJudgments")
    assert judgments(dest) == judgments(finished) | {"problems": []}
    assert (dest / "out/answers.csv").read_bytes() == (dest / "results/answers.csv").read_bytes()
    assert "Run ScoreJudgments" in refusal(run_luigi(dest))

    assert main(["archive", "--with-dialogs", str(more)]) == 0
    assert {"report.html", "d01.anvil"} <= {name for _, name in found_in(more, ["go to", ">go<"])}
    assert [*more.glob("bundles/judge01/media/*.wav")] and not found_in(more, EVERYTHING)


def test_no_archive_is_made_of_stale_results_or_over_other_files(finished, capsys):
    assert main(["archive", "data"]) == main(["archive", "out/a"]) == 1
    (finished / "out" / "report.html").write_text("Gammadottir", "utf-8")
    assert main(["archive", "a"]) == 1 and "not as the last run wrote it" in capsys.readouterr().err
    (finished / "study" / "answers" / "survey.csv").unlink()
    assert main(["archive", "a"]) == 1 and "answers have changed" in capsys.readouterr().err
    assert {path.name for path in finished.iterdir()} == {"data", "out", "study"}


@pytest.mark.parametrize(
    ("who", "person", "judge"),
    [
        ("workerAlpha", "workerAlpha", "judge01"),
        ("judge02", "workerBeta", "judge02"),
        ("judge03", "judge03", "judge03"),
        ("judge04", "judge04", "judge04"),
    ],
)
def test_erasing_leaves_nothing_of_one_and_all_of_the_others(
    finished, monkeypatch, capsys, who, person, judge
):
    before, answers = snapshot(finished), pd.read_csv(finished / "out" / "answers.csv")
    others = [word for name, words in PLANTED.items() if name != person for word in words]
    kept = found_in(finished / "study", others)
    assert {word for word, _ in found_in(finished, PLANTED[person])} == set(PLANTED[person])
    monkeypatch.setattr("sys.stdin", io.StringIO("\nyes\n"))
    assert main(["erase", who]) == 1 and snapshot(finished) == before
    assert re.search(r"(?s)\d+ answers to key.*cannot reach.*backups", capsys.readouterr().out)

    assert main(["erase", who]) == 0
    assert not found_in(finished, PLANTED[person]) and found_in(finished / "study", others) == kept
    assert main(["erase", "--yes", who]) == 1
    (record,) = json.loads((finished / "study" / "erasures.json").read_bytes())["erasures"]
    assert record["answers"] >= (answers.judge == judge).sum()
    if who == "judge04":
        run(finished, "--exclude-judges", "judge05")
        assert "We erased answers after 1 withdrawal" in (finished / "out/report.html").read_text(
            "utf-8"
        )
    else:
        run(finished, "--exclude-judges", "judge05", task="ScoreJudgments")
    columns = ["trial", "choice", "seconds", "name"]
    left = pd.read_csv(finished / "out" / "answers.csv")[columns]
    assert left.equals(answers[answers.judge != judge][columns].reset_index(drop=True))


def test_erasing_stops_where_it_could_hit_someone_else(finished, capsys):
    study = finished / "study"
    with open_site(Hosting(None, finished / "out", study)) as site:
        visitor = Visitor(site)
        link = visitor.join("workerZeta")
        before = snapshot(finished)
        assert main(["erase", "--yes", "judge03"]) == 1 and snapshot(finished) == before
        assert re.search(r"any of 2 people: k\w+:judge03, workerZeta", capsys.readouterr().err)
        assert main(["erase", "--yes", "workerZeta"]) == 0
        assert (
            visitor.get(link).status_code == 404
            and visitor.get(visitor.link("judge03")).status_code == 200
        )
    assert (study / "answers" / "from Gammadottir").exists()

    with zipfile.ZipFile(study / "answers" / "all.zip", "w") as packed:
        packed.write(study / "answers" / "survey.csv", "survey.csv")
    assert main(["erase", "--yes", "judge04"]) == 1
    assert "Unpack or split it" in capsys.readouterr().err

    (study / "answers" / "all.zip").unlink()
    as_workbook(study / "answers" / "survey.csv")
    before = snapshot(finished)
    assert main(["erase", "--yes", "judge04"]) == 1 and snapshot(finished) == before
    assert "save it as CSV" in capsys.readouterr().err


def test_erasing_spares_what_merely_lies_beside_their_answers(finished, tmp_path, capsys):
    answers, (key,) = finished / "study" / "answers", load_keys(finished / "study")
    own, other = (trials_of(key, judge) for judge in ("judge06", "judge05"))
    (inbox := tmp_path / "inbox").mkdir()
    (answers / "inbox").symlink_to(inbox)
    (inbox / "Zetamann.csv").write_text(f"trial,choice\n{own[0].trial},1\ntmistyped,2\n")
    (answers / "week").mkdir()
    (answers / "week" / "Zetamann.csv").write_text(f"trial,choice\n{own[1].trial},1\n")
    rest = f"trial,choice,name\n{other[0].trial},,Someone\n"
    (answers / "master.csv").write_text(
        f"{rest}{own[2].trial},1,Zetamann\n{own[3].trial},,Zetamann"
    )
    spared = [answers / "week" / "consent.jpg", finished / "out" / "plots" / "mine.R"]
    for path in spared:
        path.write_text("kept")
    with zipfile.ZipFile(answers / "mail.zip", "w") as packed:
        packed.write(inbox / "Zetamann.csv", "a.csv")
        packed.writestr("b.json", "{")
    assert main(["erase", "--yes", "judge06"]) == 1 and "mail.zip" in capsys.readouterr().err
    (answers / "mail.zip").unlink()
    assert main(["erase", "--yes", "judge06"]) == 0
    assert not found_in(tmp_path, ["Zetamann"]) and all(
        map(Path.exists, [*spared, answers / "inbox"])
    )
    assert (answers / "master.csv").read_text().strip() == rest.strip()


def test_two_senders_are_two_people_and_a_ruling_is_nobody(finished, capsys):
    study, (key,) = finished / "study", load_keys(finished / "study")
    later = dict.fromkeys(trials_of(key, "judge03"), "1")
    second = return_download(study, "Ben.json", key, later, about={"Language": "Benish"})
    assert main(["erase", "--yes", "judge03"]) == 1 and "any of 2 people" in capsys.readouterr().err
    assert main(["erase", "--yes", str(second)]) == 0
    assert not second.exists() and (study / "answers" / "from Gammadottir").exists()

    ruling = return_table(study, "settled.csv", {trials_of(key, "judge02")[0]: "1"})
    assert main(["erase", "--yes", "judge02"]) == 0
    assert not ruling.exists() and not found_in(finished, PLANTED["workerBeta"])
    assert main(["erase", "--yes", "Epsilonsky"]) == 0 and not found_in(finished, ["Epsilonsky"])


def test_an_archive_has_the_instructions_of_the_key_that_was_judged(finished, capsys):
    sent = (finished / "out/bundles/judge01/instructions.txt").read_bytes()
    run(finished, "--question", "rate")
    assert main(["archive", "--with-dialogs", "a"]) == 1
    assert "nobody has judged" in capsys.readouterr().err
    assert main(["archive", "a"]) == 0 and (finished / "a/instructions.txt").read_bytes() == sent


@pytest.mark.extra
def test_the_manuals_lines_of_r_read_the_answers_and_fit_a_model(original):
    (code,) = blocks("publishing.md", "r")
    check = "stopifnot(is.logical(a$identical), is.character(a$choice)); cat(nobs(model))"
    printed = subprocess.check_output(
        [program("Rscript"), "-e", f"{code.strip()}; {check}"], cwd=original, text=True
    )
    answers = pd.read_csv(original / "out" / "answers.csv").query("not excluded and not identical")
    assert (
        int(printed.split()[-1])
        == (answers[["source_1", "source_2"]] != "random").all(axis=1).sum()
    )
