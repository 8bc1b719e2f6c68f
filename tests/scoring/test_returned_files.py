"""What judges send back, in the states in which it arrives."""

import io
import json
import os
import shutil
import zipfile
from dataclasses import replace

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.collect.reading import read_sheets
from pipeline.design.keys import Source
from pipeline.errors import SiturefError
from pipeline.score.results import summary_lines
from tests.builders import as_workbook
from tests.scoring.builders import (
    judgments_of,
    make_key,
    prefer,
    return_anvil,
    return_download,
    return_table,
    trials_of,
)


@pytest.fixture
def key(tmp_path):
    return make_key(tmp_path)


@pytest.fixture
def score(tmp_path, key):
    return lambda *excluded: judgments_of(tmp_path, key.id, excluded)


def choices_of(key, judge):
    return {trial: prefer(trial, Source.HUMAN, Source.SYSTEM) for trial in trials_of(key, judge)}


def test_no_files_is_nothing_to_report_and_blank_files_are_explained(tmp_path, key, score):
    assert score() is None
    return_anvil(tmp_path, "untouched.anvil", dict.fromkeys(key.trials, ""))
    assert [problem.cause for problem in score().problems] == ["no file here holds a choice"]


def test_a_workbook_scores_as_its_table_does_also_in_an_archive(tmp_path, key, score):
    table = return_table(tmp_path, "typed.csv", choices_of(key, "judge03"))
    expected = score()
    book = as_workbook(table)
    assert score() == expected
    book.write_bytes(zipped({"mine.xlsx": book.read_bytes()}))
    assert score() == expected


def test_the_three_routes_mix_into_the_contracts_json(tmp_path, key, score):
    return_anvil(tmp_path, "d000.anvil", choices_of(key, "judge01"))
    return_download(tmp_path, "page.json", key, choices_of(key, "judge02"))
    return_table(tmp_path, "typed.csv", choices_of(key, "judge03") | choices_of(key, "judge04"))
    written = json.loads(msgspec.json.encode(score().stored()))
    assert {
        name: [counts[part] for part in ("n", "first", "second", "equal")]
        for name, counts in written["comparisons"].items()
    } == {
        "system_vs_human": [24, 0, 24, 0],
        "system_vs_random": [12, 12, 0, 0],
        "human_vs_random": [12, 12, 0, 0],
    }
    assert written["agreement"].keys() >= {"pairs", "agreed", "raw", "expected", "kappa"}
    assert (written["format"], list(written["keys"]), written["problems"]) == (1, [key.id], [])


@pytest.mark.parametrize(
    "name", ["d000.anvil", "mail/Zoë (2)/FINAL.ANVIL", "d000.anvil.xml", "d000.txt", "attachment"]
)
@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-16-le", "utf-8"])
def test_an_anvil_file_scores_the_same_however_it_is_saved(tmp_path, key, score, name, encoding):
    choices = choices_of(key, "judge01")
    clean = return_anvil(tmp_path, "clean.anvil", choices)
    expected = score()
    clean.unlink()
    path = return_anvil(tmp_path, name, choices, shift=0.03999)
    text = path.read_text(encoding="utf-8").replace("UTF-8", "UTF-16").replace("\n", "\r\n")
    path.write_bytes(f"\ufeff{text}".encode(encoding))
    return_anvil(tmp_path, f"{name}.backup", dict.fromkeys(choices, "equal"))
    assert score() == expected
    assert expected.keys[key.id].answered == 12


def test_a_table_scores_the_same_from_a_spreadsheet(tmp_path, key, score):
    choices = dict(zip(key.trials, ["1", "2", "equal"], strict=False))
    path = return_table(tmp_path, "a.csv", choices)
    expected = score()
    one, two, three, four = (trial.trial for trial in key.trials[:4])
    lines = ["My answers;", " Trial ;CHOICE", f"{one.upper()};1,0", ";", f"{two}; 2"]
    path.write_bytes("\r\n".join([*lines, f"{three};Equal", f"{four};"]).encode("utf-8-sig"))
    assert score() == expected


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize(
    "content",
    [
        "trial;choice;option_1\r\nt1;2;Tür’s\r\n",
        '{"format": 1, "kind": "situref-answers", "key": "k",'
        ' "answers": [{"trial": "t1", "choice": "2", "option_1": "Tür’s"}]}',
        *(
            f'<?xml version="1.0" encoding="{declared}"?><annotation><body>'
            '<track name="trials" type="primary"><el index="0" start="0" end="1">'
            '<attribute name="trial">t1</attribute><attribute name="choice">2</attribute>'
            '<attribute name="option_1">Tür’s</attribute></el></track></body></annotation>'
            for declared in ("UTF-8", "UTF-16", "ISO-8859-1")
        ),
    ],
    ids=["table", "download", "anvil-8", "anvil-16", "anvil-latin"],
)
def test_an_answer_is_read_in_whatever_encoding_the_judge_saved_it(tmp_path, content, encoding):
    (tmp_path / "returned").write_bytes(content.encode(encoding))
    (sheet,) = read_sheets(tmp_path / "returned", "returned")
    assert [(each.trial, each.choice, each.options["option_1"]) for each in sheet.answers] == [
        ("t1", "2", "Tür’s")
    ]


def test_a_file_returned_twice_counts_once(tmp_path, key, score):
    path = return_download(tmp_path, "a.json", key, choices_of(key, "judge01"))
    expected = score()
    shutil.copy(path, path.with_name("a (1).json"))
    assert score() == expected
    return_table(tmp_path, "same.csv", choices_of(key, "judge01"))
    assert score().keys[key.id].judges == expected.keys[key.id].judges


def test_partial_answers_count_and_the_rest_is_owed(tmp_path, key, score):
    return_table(tmp_path, "a.csv", dict.fromkeys(trials_of(key, "judge01")[:4], "1"))
    first, second, *_ = score().keys[key.id].judges
    assert (first.answered, first.owed) == (4, {"d000": 2, "d001": 6})
    assert (second.answered, second.owed) == (0, {"d000": 6, "d001": 6})
    assert "still owed: judge01 (8), judge02 (12)" in "".join(summary_lines(score()))


def test_a_changed_mind_is_named_until_it_is_settled(tmp_path, key, score):
    trial, other = key.trials[:2]
    return_download(tmp_path, "early.json", key, {trial: "1", other: "1"}, at="2026-01-01T09:00Z")
    return_download(tmp_path, "late.json", key, {trial: "2", other: "1"}, at="2026-01-02T09:00Z")
    judge = score().keys[key.id].judges[0]
    assert (judge.answered, judge.disputed, sum(judge.owed.values())) == (1, 1, 10)
    [problem] = score().problems
    for part in (trial.trial, '"1" in answers/early.json', "2026-01-02", "settled.csv", "later"):
        assert part in str(problem)

    return_table(tmp_path, "settled.csv", {trial: "2"})
    results = score().keys[key.id]
    assert (results.settled, results.judges[0].option_2) == ((trial.trial,), 1)
    as_workbook(tmp_path / "answers/settled.csv")
    assert score().keys[key.id] == results
    assert not score().problems


@pytest.mark.parametrize("edit", ["reworded", "swapped", "emptied"])
def test_an_edited_option_is_named_and_not_counted(tmp_path, key, score, edit):
    trial = next(trial for trial in key.trials if trial.texts[0] != trial.texts[1])
    first, second = {
        "reworded": ("my own words", trial.texts[1]),
        "swapped": (trial.texts[1], trial.texts[0]),
        "emptied": ("", trial.texts[1]),
    }[edit]
    return_anvil(tmp_path, "a.anvil", {replace(trial, texts=(first, second)): "1"})
    assert score().keys[key.id].answered == 0
    [problem] = score().problems
    assert (problem.file, problem.where) == ("answers/a.anvil", "element 0")
    assert f'option 1 reads "{first}"' in problem.cause


def test_spacing_and_unicode_form_are_no_edit(tmp_path, key, score):
    trial = next(trial for trial in key.trials if "é" in trial.texts[0])
    return_anvil(
        tmp_path,
        "a.anvil",
        {replace(trial, texts=("\nthe cafe\u0301  door ", trial.texts[1])): "1"},
    )
    assert (score().keys[key.id].answered, score().problems) == (1, ())


def test_unknown_trials_and_choices_are_named_and_the_rest_counts(tmp_path, key, score):
    good, odd, lost = key.trials[:3]
    strays = {replace(lost, trial="t404"): "1", replace(lost, trial=""): "2"}
    return_table(tmp_path, "a.csv", {good: "1", odd: "both"} | strays)
    assert score().keys[key.id].answered == 1
    no_id, bad_choice, unknown = map(str, score().problems)
    assert "line 3" in bad_choice and '"both"' in bad_choice
    assert "line 5" in no_id and "t404" in unknown


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.anvil", "<annotation><body><track", "XML"),
        ("empty.anvil", "", "empty"),
        ("corpus.anvil", "<annotation><head/><body/></annotation>", "trials"),
        ("cut.json", '{"format": 1, "kind": "situref-answers", "ans', "not a whole download"),
        ("newer.json", '{"format": 2, "kind": "situref-answers"}', "format 2"),
        ("deep.json", '{"a":' * 100_000, "not a whole download"),
        ("bare.csv", "t1,1\nt2,2\n", "no column trial"),
        ("lone.anvil.backup", "<annotation/>", "backup"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unreadable_file_is_named_and_stops_nothing(tmp_path, key, score, name, content, cause):
    return_table(tmp_path, "good.csv", choices_of(key, "judge01")).with_name(name).write_text(
        content
    )
    judgments = score()
    [problem] = judgments.problems
    assert (problem.file, judgments.keys[key.id].answered) == (f"answers/{name}", 12)
    assert cause in problem.cause
    assert str(tmp_path) not in str(problem)
    assert f"  {problem}" in summary_lines(judgments)


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def test_an_archive_scores_the_same_as_its_files(tmp_path, key, score):
    anvil = return_anvil(tmp_path, "d.anvil", choices_of(key, "judge01"))
    page = return_download(tmp_path, "a.json", key, choices_of(key, "judge02"))
    expected = score()
    members = {
        "../Zoë/d.anvil": anvil.read_bytes(),
        "../Zoë/d.anvil.backup": "an earlier save",
        "/inner.zip": zipped({"a.json": page.read_bytes()}),
        "judge01\\index.html": "<html>",
        "judge01/media/d.wav": bytes(99),
        "__MACOSX/._d.anvil": bytes(9),
        "empty/": "",
    }
    anvil.unlink()
    page.rename(page.with_name("attachment")).write_bytes(zipped(members))
    assert score() == expected
    assert sorted(path.name for path in tmp_path.iterdir()) == ["answers", "keys"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a.csv": "trial,choice"})[:-30], "damaged"),
        (zipped({"a.csv": "trial,choice"}, zipfile.ZIP_STORED).replace(b"ice", b"ize"), "CRC"),
        (zipped({"[Content_Types].xml": "<Types/>"}), "office document"),
        (zipped({"a.csv": bytes(2**24)}), "holds too much"),
        (zipped({"a": zipped({"b": zipped({"c": ""})})}), "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_reported_even_with_no_answers(tmp_path, score, content, cause):
    (tmp_path / "answers").mkdir()
    (tmp_path / "answers" / "judge01.zip").write_bytes(content)
    assert (score().key, score().keys, score().headline["comparisons"].system_vs_human.n) == (
        None,
        {},
        0,
    )
    assert cause in summary_lines(score())[-1]


def test_a_folder_that_cannot_be_listed_is_named(tmp_path, key, score, monkeypatch):
    locked = return_table(tmp_path, "locked/a.csv", choices_of(key, "judge01")).parent
    scandir = os.scandir

    # Permissions would not bind an administrator.
    def refuse(path):
        if path == str(locked):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    (problem,) = score().problems
    assert (problem.file, "cannot be listed" in problem.cause) == ("answers/locked", True)


@pytest.mark.parametrize("name", ["answers.csv", "answers.json", "notes.txt", "copy.csv"])
def test_a_stray_among_the_keys_is_named_and_stops_nothing(tmp_path, key, score, name):
    returned = return_table(tmp_path, "a.csv", choices_of(key, "judge01"))
    source = tmp_path / "keys" / f"{key.id}.csv" if name == "copy.csv" else returned
    shutil.copy(source, tmp_path / "keys" / name)
    (problem,) = score().problems
    assert (problem.file, score().keys[key.id].answered) == (f"keys/{name}", 12)
    assert "move it to answers/" in problem.remedy


def test_answers_to_different_keys_stay_apart(tmp_path, key):
    newer, newest = make_key(tmp_path, seed=1), make_key(tmp_path, seed=2)
    return_table(tmp_path, "old.csv", choices_of(key, "judge01"))
    return_table(tmp_path, "new.csv", dict.fromkeys(newer.trials[:5], "1"))
    judgments = judgments_of(tmp_path, newest.id, [])
    assert {name: each.answered for name, each in judgments.keys.items()} == {
        key.id: 12,
        newer.id: 5,
    }
    assert judgments.key == newer.id
    assert "NOT the current one" in summary_lines(judgments)[0]
    assert judgments_of(tmp_path, key.id, []).key == key.id


def test_exclusion_shows_both_ways(tmp_path, key, score):
    return_table(tmp_path, "a.csv", choices_of(key, "judge01") | choices_of(key, "judge02"))
    everyone, judgments = score(), score("judge02")
    results = judgments.keys[key.id]
    assert sum(each.n for each in vars(judgments.headline["comparisons"]).values()) == 12
    assert results.before_exclusions == everyone.keys[key.id].results
    assert [judge.excluded for judge in results.judges] == [False, True, False, False]
    assert "Excluded above: judge02" in "".join(summary_lines(judgments))
    assert score(f"{key.id}:judge02") == judgments
    assert score(f"{make_key(tmp_path, seed=1).id}:judge02") == everyone


def test_a_dialog_that_only_an_excluded_judge_answered_is_not_counted(tmp_path, key, score):
    own = {"judge01": "d000", "judge02": "d001"}
    return_table(tmp_path, "a.csv", {t: "1" for t in key.trials if own.get(t.judge) == t.dialog})
    assert [each.keys[key.id].groups for each in (score(), score("judge02"))] == [2, 1]


def test_excluding_no_judge_is_an_error(score):
    with pytest.raises(SiturefError, match=r'"judge2" is no judge.*judge02'):
        score("judge2")


@given(st.data())
def test_damaged_files_never_raise(tmp_path, key, data):
    choices = choices_of(key, "judge01")
    paths = [return_table(tmp_path, "a.csv", choices), return_anvil(tmp_path, "a.anvil", choices)]
    paths.append(tmp_path / "a.zip")
    paths[-1].write_bytes(zipped({"a.csv": paths[0].read_bytes()}))
    for path in [*paths, return_download(tmp_path, "a.json", key, choices)]:
        content = path.read_bytes()
        at = data.draw(st.integers(0, len(content)))
        path.write_bytes(content[:at] + data.draw(st.binary(max_size=4)) + content[at + 2 :])
        (sheet,) = read_sheets(path, path.name)
        assert sheet.problems or len(sheet.answers) >= 11
