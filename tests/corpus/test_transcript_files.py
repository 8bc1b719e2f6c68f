import zipfile
from datetime import time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from pipeline import load_corpus
from pipeline.cli.main import main
from pipeline.errors import SiturefError
from pipeline.formats.tables import format_rows, read_table
from pipeline.loading.discovery import discover
from pipeline.loading.settings_file import load_settings
from tests.builders import make_dialog, write_corpus, write_noise
from tests.corpus.reading import clean, load, textgrid, told, write

ROWS = [("Guide", "Open [the red door](D1).", 1, 3), ("Walker", "Done, I think.", 5, 6.5)]
HEADER = ("speaker", "text", "start", "end")
TALK = [("Guide", "Open the red door."), ("Walker", "Done, I think.")]


def srt(*texts):
    cues = (f"{n}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{t}\n\n" for n, t in enumerate(texts, 1))
    return "".join(cues)


def vtt(*texts):
    return "WEBVTT\n\n" + srt(*texts).replace(",000", ".000").replace(",900", ".900")


def workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def turns(dialog):
    return [(turn.speaker, " ".join(word.text for word in turn.words)) for turn in dialog.turns]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("d01.csv", format_rows([HEADER, *ROWS])),
        (
            "d01.TSV",
            "Talk\r\n\r\nSpeaker\tUtterance\tStart (ms)\tEnd (ms)\r\n"
            f"Guide\t{ROWS[0][1]}\t1000\t3000\r\nWalker\t{ROWS[1][1]}\t5000\t6500\r\n",
        ),
        ("dialogs.csv", format_rows([("dialog", *HEADER), *(("d01", *row) for row in ROWS)])),
        (
            "d01.vtt",
            "WEBVTT\n\nNOTE made by Teams\n\n5f-3a/12-0\n00:00:01.000 --> 00:00:03.000\n"
            "<v Guide>Open [the red\ndoor](D1).</v>\n\n5f-3a/13-0\n0:0:5.000 --> 0:0:6.500\n"
            "<v.loud Walker>Done, <i>I</i>&nbsp;think.</v>\n",
        ),
        (
            "d01.transcript.vtt",
            f"WEBVTT\n\n1\n00:00:01.000 --> 00:00:03.000\nGuide: {ROWS[0][1]}\n\n"
            f"2\n00:05.000 --> 00:06.500\nWalker: {ROWS[1][1]}\n",
        ),
        (
            "d01.wav.srt",
            f"\ufeff1\n00:00:01,000 --> 00:00:03,000\n[Guide]: {ROWS[0][1]}\n\n\n"
            f"2\n00:00:05,000 --> 00:00:06,500\n[Walker]: {ROWS[1][1]}",
        ),
    ],
)
def test_every_form_gives_the_same_dialog(tmp_path, name, text):
    write(tmp_path, {name: text, "corpus.toml": '[tracks]\nutterances = "trans@{speaker}"'})
    dialog = clean(tmp_path)
    assert turns(dialog) == TALK
    assert [(dialog.text_of(m), m.referent) for m in dialog.mentions] == [("the red door.", "D1")]
    assert [(own[0].span.start, own[-1].span.end) for own in dialog.words.values()] == [
        (1, 3),
        (5, 6.5),
    ]
    assert main(["check", str(tmp_path / name)]) == 0


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Open it.", "The thing is: it jams."], [("speaker", "Open it. The thing is it jams.")]),
        (["A: go", "on", "B: yes", "A: so", "B: no"], ["go on", "yes", "so", "no"]),
        (["[music]", "Dr. A (lab): go", "Dr. A (lab): on"], [("Dr. A (lab)", "go on")]),
        (["A: Note: go"], [("A", "Note go")]),
    ],
)
def test_names_are_told_from_words_before_a_colon(tmp_path, texts, expected):
    write(tmp_path, {"d01.srt": srt(*texts)})
    found = turns(clean(tmp_path))
    assert expected in (found, [text for _, text in found])


@pytest.mark.parametrize("form", [srt, vtt])
def test_empty_cues_are_passed_over(tmp_path, form):
    write(tmp_path, {f"d01.{form.__name__}": form("", "A: go", "", "B: yes", "")})
    assert turns(clean(tmp_path)) == [("A", "go"), ("B", "yes")]


@pytest.mark.parametrize("text", ["- A: go\n- B: yes", "A: go\nB: yes", "<v A>go</v> <v B>yes</v>"])
def test_two_speakers_may_share_a_cue(tmp_path, text):
    write(tmp_path, {"d01.vtt": vtt(text)})
    assert turns(clean(tmp_path)) == [("A", "go"), ("B", "yes")]


@pytest.mark.parametrize(
    ("name", "text", "parts"),
    [
        ("d01.vtt", "", ("no subtitles",)),
        ("d01.vtt", "WEBVTT\n", ("no utterance",)),
        ("d01.vtt", vtt("A: go", "B: no").replace("02.000 -->", "02.000 ->"), ("line 7", "no cue")),
        ("d01.srt", srt("A: go", "B: no").replace("02,000 -->", "02,000 ->"), ("line 6", "no cue")),
        ("d01.srt", srt("A: go", "B: no").replace("00:00:02,000", "x"), ("line 7", "no cue")),
        ("d01.vtt", vtt("A: go\n\non"), ("line 7", "no cue")),
        ("d01.vtt", vtt("<v A>go", "<v >no"), ("line 8", "names no speaker")),
        ("d01.srt", srt("A: go", "A: on", "who"), ("line 10", "names no speaker")),
        ("d01.srt", srt("A: go", "on", "Okay: left"), ("'Okay' may be a speaker",)),
        ("d01.vtt", vtt(*(f"w{n}\nw{n + 1}" for n in range(9))), ("rolling",)),
        ("d01.csv", "who,text\nA,go\n", ("no column speaker",)),
        ("d01.csv", "speaker,text\nA,go\n,on\n", ("line 3", "nobody is named")),
        ("d01.csv", "speaker,text,start,end\nA,go,1,2\nB,on,3,\n", ("line 3", "time is missing")),
        ("d01.csv", "speaker,text,start,end\nA,go,1000,2500\n", ("no unit", "start_ms")),
        ("d01.csv", "speaker,text,start,end\nA,go,1:05:00,1:07:00\n", ("minutes for hours",)),
        ("d01.xlsx", "PK\x03\x04 and no more", ("workbook",)),
    ],
)
def test_a_malformed_file_gets_an_error_with_its_cause(tmp_path, name, text, parts):
    write(tmp_path, {name: text})
    told(load(tmp_path), "error", name, *parts)


@given(st.lists(st.tuples(st.sampled_from("ABC"), st.booleans()), min_size=1), st.booleans())
def test_rows_keep_their_order_without_times_or_with_equal_ones(tmp_path_factory, rows, is_timed):
    folder, minute, table = tmp_path_factory.mktemp("c"), 0, [HEADER[:3]]
    for number, (speaker, is_later) in enumerate(rows):
        table.append(
            (speaker, f"w{number}", 60 * (minute := minute + is_later) if is_timed else "")
        )
    write(folder, {"d01.csv": format_rows(table)})
    assert load_settings(folder).times == ("messages" if is_timed else "nominal")
    assert turns(clean(folder)) == [row[:2] for row in table[1:]]


def test_beside_a_recording_a_row_lasts_until_the_next(tmp_path):
    write(tmp_path, {"d01.csv": "speaker,text,start\nA,go on,1\nB,yes,4\n"})
    write_noise(tmp_path / "d01.wav", 6)
    loaded = load(tmp_path)
    assert loaded.recordings.audio == "d01.wav" and loaded.dialog.words["A"][-1].span.end == 4


def test_a_table_without_times_is_refused_among_dialogs_that_have_them(tmp_path):
    write(tmp_path, {"d01.csv": "speaker,text\nA,go\n", "d02.srt": srt("A: go")})
    told(load(tmp_path), "error", "d01.csv", 'times = "nominal"')


def test_one_table_holds_many_dialogs(tmp_path, capsys):
    rows = [
        ("dialog", "speaker", "text"),
        (7, "A", "[it](X)"),
        (None, "B", "no"),
        ("b", "A", "so it is ."),
    ]
    book = workbook(tmp_path / "chats.xlsx", notes=[["by the lab"]], talk=rows)
    assert main(["check", str(tmp_path)]) == 1
    assert "line 3, column dialog: the dialog is missing" in capsys.readouterr().out
    book["talk"].merge_cells("A2:A3")
    book.save(tmp_path / "chats.xlsx")
    dialogs = load_corpus(tmp_path).dialogs
    assert {name: turns(each) for name, each in dialogs.items()} == {
        "7": [("A", "it"), ("B", "no")],
        "b": [("A", "so it is .")],
    }
    assert main(["check", str(tmp_path), "--propose"]) == 0
    write(tmp_path, {"corpus.toml": (proposal := capsys.readouterr().out)})
    assert 'times = "nominal"' in proposal and load_corpus(tmp_path).dialogs == dialogs


@pytest.mark.parametrize("name", ["../a", ".a", "a\\b", "a" * 101, "D1"])
def test_a_dialogs_name_must_do_for_a_file(tmp_path, name):
    write(tmp_path, {"dialogs.csv": f"dialog,speaker,text\nd1,A,go\n{name},A,go\n"})
    with pytest.raises(SiturefError, match=r"cannot be a file's name|in one way"):
        load_corpus(tmp_path)


def test_an_annotation_stays_the_dialog_and_other_tables_are_none(tmp_path):
    write_corpus(tmp_path, [make_dialog("g: go")])
    write(tmp_path, {"d01.srt": srt("A: no"), "dialogs.csv": "dialog,speaker,age\nd01,g,30\n"})
    listing = discover(tmp_path, load_settings(tmp_path))
    assert [files.paths for files in listing.dialogs.values()] == [("d01.anvil",)]
    assert sorted(problem.file for problem in listing.problems) == ["d01.srt", "dialogs.csv"]


def test_an_aligners_textgrid_never_takes_a_transcripts_place(tmp_path):
    grid = textgrid({"A - words": [(1, 1.4, "open"), (1.4, 1.9, "it")]})
    write(tmp_path, {"d01.srt": srt("A: open [it](D)"), "d01.TextGrid": grid})
    write(tmp_path, {"d02.srt": srt("A: shut [it](D)")})
    with pytest.raises(SiturefError, match=r"rename it d01\.words\.TextGrid"):
        load_corpus(tmp_path)
    (tmp_path / "d01.TextGrid").rename(tmp_path / "d01.words.TextGrid")
    assert [(m.referent, m.span.start) for m in clean(tmp_path).mentions] == [("D", 1.4)]


def test_workbooks_give_what_their_csv_files_give(tmp_path):
    tables = {
        "d01": [HEADER, *ROWS],
        "objects": [("id", "category", "name", "x", "y"), ("D1", "door", '"a", b;', 1.234, -2)],
        "walls": [("x1", "y1", "x2", "y2"), (0, 5, 5, 5)],
        "d01.pose": [("time", "x", "y", "heading"), *((t, t / 8, 0, 40 * t) for t in range(8))],
    }
    for folder in (plain := tmp_path / "csv", books := tmp_path / "xlsx"):
        folder.mkdir()
    write(plain, {f"{n}.csv": format_rows(rows) for n, rows in tables.items()})
    tables["d01"][2] = (*ROWS[1][:2], time(0, 0, 5), timedelta(seconds=6.5))
    for name, rows in tables.items():
        workbook(books / f"{name}.xlsx", sheet=[["A title"], [], *rows])
    assert load(books).dialog == load(plain).dialog
    assert load(books).dialog.scene.poses


@given(st.lists(st.text(st.sampled_from("a1,;|\"' ä"), max_size=6), min_size=1, max_size=4))
def test_a_workbooks_cells_stay_as_they_are(tmp_path_factory, cells):
    path = tmp_path_factory.mktemp("w") / "t.xlsx"
    workbook(path, sheet=[("id", "text"), *enumerate(cells)])
    rows = read_table(path, ["id"]).rows
    assert [(r.line - 2, r.text("text")) for r in rows] == [
        (n, " ".join(cell.split())) for n, cell in enumerate(cells)
    ]


@pytest.mark.parametrize(
    ("cell", "value", "cause"),
    [
        ("XFD1048576", 1, "limit of 5,000,000 cells"),
        ("B2", "=1+1", "cell B2: this formula has no value"),
        ("B2", "#REF!", "line 2, column x: '#REF!' is not a number"),
    ],
)
def test_a_workbook_that_cannot_be_read_as_meant_is_refused(tmp_path, cell, value, cause):
    book = workbook(path := tmp_path / "t.xlsx", sheet=[("id", "x"), ("a", 1)])
    book["sheet"][cell] = value
    book.save(path)
    with pytest.raises(SiturefError, match=cause):
        read_table(path, ["id"]).rows[0].number("x")


def test_twin_sheets_and_a_huge_workbook_are_refused(tmp_path):
    workbook(path := tmp_path / "t.xlsx", old=[["id"], ["a"]], new=[["ID"], ["b"]])
    with pytest.raises(SiturefError, match="'old' and 'new' could both be meant"):
        read_table(path, ["id"])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/padding.xml", bytes(129 << 20))
    with pytest.raises(SiturefError, match="unpacked, the workbook is over the limit of 128 MB"):
        read_table(path, ["id"])
