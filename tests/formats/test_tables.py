import csv
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import SiturefError
from pipeline.formats.tables import format_rows, read_table, write_table


@pytest.mark.parametrize(
    "text",
    [
        "id,x,long name\n007,1.5,a\nNA,-2,b",
        "id;x;long name\n007;1,5;a\nNA;-2;b\n",
        'id,x,long name\n007,"1,5",a\nNA,−2,b\n',
        "ID \t X\tLong  Name\n007\t1.5\ta\nNA\t-2\tb\n",
        "sep=;\nid;x;long name\n007;1,5;a\nNA;-2;b\n",
        "Objects, room 1\n\nid;x;long name;;\n007;1,5;a;;\n;;;;\nNA;-2;b;;\n\n",
        "Objects,,\nid,x,long name\n007,1.5,a\nid,x,long name\nNA,-2,b\n",
        '"id", "x", "long name"\n"007", "1.5", "a"\n"NA", "-2", "b"\n',
        "```csv\nid,x,long name\n007,1.5,a\nNA,-2,b\n```",
        "id|x|long name\n007|15e-1|a\nNA|-2.|b\n",
    ],
)
@pytest.mark.parametrize("required", [(), ("id", "x")])
def test_tables_as_people_save_them(saved, text, required):
    table = read_table(saved("t.csv", text), required)
    assert table.columns == ("id", "x", "long_name")
    rows = [(row.text("id"), row.number("x"), row.text("long_name")) for row in table.rows]
    assert rows == [("007", 1.5, "a"), ("NA", -2, "b")]


def test_rows_know_their_line_and_what_is_absent(saved):
    first, second = read_table(saved("t.csv", 'id,x\n"a\nb",NA\n\nc\n')).rows
    assert (first.line, second.line) == (2, 5)
    assert first.optional_number("x") is second.optional_number("x") is None
    assert first.text("other") == ""


def test_total_may_be_a_word(saved):
    assert len(read_table(saved("t.csv", "word,start\nthe,1\ngrand,2\ntotal,2.5")).rows) == 3


def test_an_alias_yields_to_the_real_column(saved):
    aliases = {"Object ID": "id", "label": "name"}
    table = read_table(saved("t.csv", "object id,label,name\n1,2,3"), ["id"], aliases)
    assert table.columns == ("id", "label", "name")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("id,y\n1,2", "line 1: no column x; the header has id, y"),
        ("id,x,X\n1,2,3", "two columns are called x"),
        ("id,x\na,1\nb,1,5", "line 3: the row has 3 cells"),
        ('id,x\n"a,1\nb,2', "line 2: a cell's quotes"),
        ("id,x\na,1\nb,2\nTotal,3", "line 4: this row adds up the others"),
        ("id,x\na,", "line 2, column x: the number is missing"),
        ("id,x\na,inf", "'inf' is not a number"),
        ("id,x\na,1_0", "not a number"),
        ("id;x\na;1.234,5", "not a number"),
        ('id,x\na,"1,234"', "may be 1.234 or 1234"),
        ("id;x\na;0,5\nb;1.234", "line 3, column x: .*may be 1.234 or 1234"),
        ("id;x\na;0.5\nb;1,234", "may be 1.234 or 1234"),
        ("id,x," + ",".join(map(str, range(2000))), "limit of 2000 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(saved, text, message):
    with pytest.raises(SiturefError, match=message):
        [row.number("x") for row in read_table(saved("t.csv", text), ["id", "x"]).rows]


@pytest.mark.parametrize("text", ["id;x\na;1,234", "id,x\na,1.234", 'id,x\na,"1,234"\nb,"0,5"'])
def test_three_decimals_are_no_thousands(saved, text):
    assert read_table(saved("t.csv", text)).rows[0].number("x") == 1.234


def test_values_are_written_as_the_contract_says():
    plain = [None, float("nan"), True, False, -1.5, "-2", "+", "-", "'s", "nan", "True"]
    assert format_rows([plain]) == ",,true,false,-1.5,-2,+,-,'s,nan,True\n"
    assert format_rows([[np.float64(0.5), np.True_, np.float32("nan")]]) == "0.5,true,\n"
    assert format_rows([["=1+1", "@a", "-x", "'=1", " =1"]]) == "'=1+1,'@a,'-x,''=1,' =1\n"
    quoted = format_rows([["a,b", 'a"b', "a\r=1", "a\r\nb", " a", "None"], [""]])
    assert quoted == '"a,b","a""b","a\r=1","a\r\nb", a,None\n""\n'


CELLS = st.text("=+-@' \t\n\",;1.aé", max_size=6).map(str.strip)


@given(st.lists(st.tuples(CELLS, CELLS), max_size=5))
def test_cells_read_back_unchanged_and_none_is_a_formula(scratch, rows):
    path = scratch / "t.csv"
    write_table(path, ["n", "first", "second"], [(n, *row) for n, row in enumerate(rows)])
    assert [(row.text("first"), row.text("second")) for row in read_table(path, ["n"]).rows] == rows
    with path.open(encoding="utf-8", newline="") as file:
        for cell in (cell for row in csv.reader(file) for cell in row):
            if cell.startswith(("=", "+", "-", "@")) and len(cell) > 1:
                float(cell)


def test_reading_loads_no_heavy_library():
    code = (
        "import sys, pipeline.formats.tables; assert 'lxml' not in sys.modules;"
        "import pipeline.formats.annotations; assert not {'pandas', 'numpy'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
