import csv
import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.design.keys import load_keys, save_key, stray_key_files
from pipeline.errors import SiturefError
from tests.builders import worded
from tests.study.test_design import design

KEY = design(3, 4, wordings=worded("=the café, left", "007", 'a "door"', borrowed=True))


@pytest.fixture
def table(tmp_path):
    save_key(tmp_path, KEY)
    return tmp_path / "keys" / f"{KEY.id}.csv"


def read_rows(table):
    with table.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_the_table_has_the_promised_columns(table):
    header, *rows = read_rows(table)
    assert header[:6] == ["trial", "judge", "item", "dialog", "start", "end"]
    assert header[6:10] == ["source_1", "source_2", "text_1", "text_2"]
    assert [row[0] for row in rows] == [trial.trial for trial in KEY.trials]
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_keys_are_added_once_and_load_oldest_first(tmp_path):
    assert load_keys(tmp_path) == []
    keys = [design(3, seed=seed) for seed in range(5)]
    assert [save_key(tmp_path, key) for key in (*keys, keys[1])] == [True] * 5 + [False]
    assert load_keys(tmp_path) == keys
    assert len(list((tmp_path / "keys").iterdir())) == 10


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"])))
def test_any_text_survives(tmp_path_factory, text):
    study, key = tmp_path_factory.mktemp("study"), design(1, wordings=worded(text, "a", "b"))
    save_key(study, key)
    assert load_keys(study) == [key]


def test_a_key_saved_again_by_a_spreadsheet_is_the_same_key(tmp_path, table):
    header, *rows = read_rows(table)
    mangled = {"007": "7", "true": "WAHR", "0.0": "0", "1.0": "01. Jan"}
    with table.open("w", encoding="cp1252", newline="") as file:
        rows = sorted([mangled.get(cell, cell) for cell in row] for row in rows)
        csv.writer(file, delimiter=";").writerows([header, *rows, []])
    (table.parent / f"~${table.name}").write_bytes(b"\0lock")
    saved = table.read_bytes()
    assert load_keys(tmp_path) == [KEY]
    assert not save_key(tmp_path, KEY)
    assert table.read_bytes() == saved


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text.replace("system,human", "human,system"), "changed since"),
        (lambda text: text.replace(KEY.trials[0].trial, "t1"), KEY.trials[0].trial),
        (lambda text: text.replace("random", "chance"), "changed since"),
        (lambda text: text + text.splitlines()[1], "has 2 rows"),
        (lambda text: text.replace("source_1", "left"), "no column source_1"),
    ],
)
def test_an_edited_key_is_named_and_left_alone(tmp_path, table, edit, message):
    edited = edit(table.read_text(encoding="utf-8"))
    table.write_text(edited, encoding="utf-8")
    for attempt in (lambda: load_keys(tmp_path), lambda: save_key(tmp_path, KEY)):
        with pytest.raises(SiturefError, match=message):
            attempt()
    assert table.read_text(encoding="utf-8") == edited


@pytest.mark.parametrize("lost", [".csv", ".json"])
def test_either_file_is_enough_and_the_other_comes_back(tmp_path, table, lost):
    content = table.with_suffix(lost).read_bytes()
    table.with_suffix(lost).unlink()
    assert [key.trials for key in load_keys(tmp_path)] == [KEY.trials]
    assert not save_key(tmp_path, KEY)
    assert table.with_suffix(lost).read_bytes() == content


def test_another_key_under_the_same_id_is_refused(tmp_path, table):
    with pytest.raises(SiturefError, match="differs"):
        save_key(tmp_path, replace(KEY, system="boosting"))


@pytest.mark.parametrize("suffix", [".csv", ".json"])
def test_a_stray_copy_is_named(tmp_path, table, suffix):
    shutil.copy(table.with_suffix(suffix), table.with_name(f"backup{suffix}"))
    assert load_keys(tmp_path) == [KEY]
    assert [path.stem for path in stray_key_files(tmp_path)] == ["backup"]


@pytest.mark.parametrize(
    ("content", "message"),
    [(json.dumps({"format": 4}), "Upgrade situref"), ('{"format": 1, "seq', "no readable key")],
)
def test_a_newer_or_damaged_record_is_refused(tmp_path, table, content, message):
    table.with_suffix(".json").write_text(content)
    with pytest.raises(SiturefError, match=message):
        load_keys(tmp_path)
