"""What aligners, recognisers and editors write, in each one's own layout."""

import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import SiturefError
from pipeline.formats.annotations import read_annotation
from pipeline.formats.conversion import write_annotation
from pipeline.formats.intervals import OPEN_END, clean_token
from pipeline.formats.model import Annotation, Track
from tests.formats.outputs import OUTPUTS, SAID, elan_rows, textgrid
from tests.formats.samples import eaf, labels


def tracks(path):
    return {name: labels(track) for name, track in read_annotation(path).tracks.items()}


def spoken(*pieces):
    words = [{"word": text, "start": start, "end": end} for start, end, text in pieces]
    return json.dumps({"segments": [{"words": words}]})


@pytest.mark.parametrize("name", OUTPUTS)
def test_each_tool_gives_the_same_words(saved, name):
    annotation = read_annotation(saved(name, OUTPUTS[name]))
    words = labels(next(iter(annotation.tracks.values())))
    assert [each for each in words if clean_token(each[2] or "")] == SAID
    assert len(annotation.problems) == (name == "whisper-cpp.csv")


@pytest.mark.parametrize("name", ["mfa.csv", "mfa.json", "mfa.TextGrid"])
def test_phones_are_kept_apart_from_words(saved, name):
    assert tracks(saved(name, OUTPUTS[name])) == {
        "ann - words": SAID,
        "ann - phones": [(0.5, 0.6, "L"), (0.6, 0.75, "IH1")],
        "bo - words": [(2, 2.5, "yes")],
    }
    assert not read_annotation(saved(name, OUTPUTS[name])).only_words


def test_another_column_of_types_stays_an_attribute(saved):
    text = "start,end,word,type\n0,1,uh,filler\n1,2,go,word"
    (track,) = read_annotation(saved("d.csv", text)).tracks.values()
    assert [each.attributes["type"] for each in track.elements] == ["filler", "word"]


@pytest.mark.parametrize(
    ("pieces", "words"),
    [
        ([(1, 2, " 3"), (2, 3, "."), (3, 4, "5"), (4, 5, "%")], [(1, 5, "3.5%")]),
        ([(1, 2, " go"), (2, 9, ".")], [(1, 2, "go.")]),
        ([(1, 2, " go"), (4, 5, "now")], [(1, 2, "go"), (4, 5, "now")]),
        ([(1, 2, " 红"), (2, 3, "门")], [(1, 2, "红"), (2, 3, "门")]),
        ([(1, 2, "go"), (2, 3, "now")], [(1, 2, "go"), (2, 3, "now")]),
    ],
)
def test_only_the_pieces_of_one_word_are_joined(saved, pieces, words):
    assert tracks(saved("d.json", spoken((0, 1, "so"), *pieces))) == {
        "words": [(0, 1, "so"), *words]
    }


@given(st.lists(st.lists(st.text("abü-'", min_size=1, max_size=3), min_size=1), min_size=2))
def test_words_come_back_however_they_were_cut(scratch, words):
    pieces = [
        (at + n / len(parts), at + (n + 1) / len(parts), " " * (n == 0) + part)
        for at, parts in enumerate(words)
        for n, part in enumerate(parts)
    ]
    (scratch / "d.json").write_text(spoken(*pieces), encoding="utf-8")
    expected = [(at, at + 1, "".join(parts)) for at, parts in enumerate(words)]
    assert tracks(scratch / "d.json") == {"words": expected}


def test_a_word_that_gentle_missed_may_lie_where_it_heard_another(saved):
    words = [
        {"case": "success", "word": "the", "alignedWord": "the", "start": 1, "end": 2},
        {"case": "not-found-in-transcript", "alignedWord": "uh", "start": 2, "end": 3},
        {"case": "not-found-in-audio", "word": "urn"},
        {"case": "success", "word": "Zed", "alignedWord": "<unk>", "start": 4, "end": 5},
    ]
    (track,) = read_annotation(saved("d.json", json.dumps({"words": words}))).tracks.values()
    assert labels(track) == [(1, 2, "the"), (2, 3, "uh"), (3, 4, "urn"), (4, 5, "Zed")]
    assert track.elements[2].bounds == (2, 4)
    (track,) = read_annotation(saved("d.csv", "Oh,,,\nZed,<unk>,4,5\n12,,,")).tracks.values()
    assert [each.bounds for each in track.elements] == [(0, 4), None, (5, OPEN_END)]


def test_a_title_above_a_table_without_a_header_is_no_word(saved):
    assert tracks(saved("d.csv", "Take 2,,,\n" + OUTPUTS["gentle.csv"])) == {"words": SAID}


def test_a_last_chunk_without_an_end_is_an_estimate(saved):
    chunks = [{"text": " go", "timestamp": [0, 1]}, {"text": " on", "timestamp": [1, None]}]
    (track,) = read_annotation(saved("d.json", json.dumps({"chunks": chunks}))).tracks.values()
    assert track.elements[1].bounds == (1, OPEN_END)


def test_the_speakers_and_types_of_an_extended_ctm(saved):
    text = """r 1 0 1 %HESITATION 0.5 fp ann
        r 1 1 1 lam NA frag ann
        r 1 2 1 cough NA non-lex null
        r 1 3 1 yes <NA> lex bo
        r 2 4 1 no<space>way NA lex cy"""
    found = tracks(saved("d.ctm", text))
    assert {name: [clean_token(each[2]) for each in found[name]] for name in found} == {
        "ann": ["uh", "lam-"],
        "1": [None],
        "bo": ["yes"],
        "cy": ["no way"],
    }
    assert list(tracks(saved("d.ctm", "r A 0 1 go NA lex s7"))) == ["A"]


@pytest.mark.parametrize(
    ("text", "times", "warned"),
    [
        ("start_ms,end_ms,word\n500,505,a", (0.5, 0.505), ""),
        ("Onset (s),Duration (ms),word\n1.5,250,a", (1.5, 1.75), ""),
        ("start,end,word\n0:01:02.5,01:03.25,a", (62.5, 63.25), ""),
        ("start,duration,word\n500,250,a", (0.5, 0.75), "as milliseconds"),
        ("start,end,word\n50,75,a", (50, 75), "as seconds"),
        ("start_s,end_s,word\n500,750,a", (500, 750), ""),
        ("track,index,start,end,token\nwords,0,500,750,a", (500, 750), ""),
    ],
)
def test_the_unit_of_a_table(saved, text, times, warned):
    annotation = read_annotation(saved("d.csv", text))
    assert labels(annotation.tracks["words"]) == [(*times, "a")]
    assert [warned in problem.cause for problem in annotation.problems] == [True] * bool(warned)


@given(
    st.lists(st.tuples(st.integers(0, 4_000_000), st.integers(60, 900)), min_size=1, unique=True),
    st.sets(st.sampled_from(["hh:mm:ss.ms", "ss.msec", "msec"]), min_size=1),
    st.tuples(st.booleans(), st.booleans(), st.booleans()),
)
def test_any_choice_of_elans_time_columns(scratch, spans, forms, choices):
    said = [(at / 1000, (at + ms) / 1000, '"a') for at, ms in sorted(spans)]
    (scratch / "d.txt").write_text(elan_rows(said, forms, *choices), encoding="utf-8")
    assert tracks(scratch / "d.txt") == {"ann.words": said}


def test_praats_backslashes_and_repeated_tier_names(saved):
    said = [(0, 1, r'gr\u""\sse'), (1, 2, r"\E't\e'"), (2, 3, r"\sh\bsae")]
    path = saved("d.TextGrid", textgrid(("n", said), ("n (2)", []), ("n", [(0, 1, "x")])))
    assert tracks(path) == {
        "n": [(0, 1, "grüße"), (1, 2, "Été"), (2, 3, r"\sh\ae")],
        "n (2)": [],
        "n (3)": [(0, 1, "x")],
    }


@given(st.text('\\bsae"_', min_size=1))
def test_a_backslash_survives_a_textgrid(scratch, label):
    track = Track.primary("g", [(0, 1, {"token": label})])
    write_annotation(Annotation.of([track]), scratch / "d.TextGrid")
    assert tracks(scratch / "d.TextGrid") == {"g": [(0, 1, label)]}


def test_an_eaf_hands_over_all_its_recordings_and_tells_their_offset(saved):
    header = """<HEADER>
        <MEDIA_DESCRIPTOR MEDIA_URL="file:///lab/take%201.wav" MIME_TYPE="audio/x-wav"
            TIME_ORIGIN="1234567"/>
        <MEDIA_DESCRIPTOR MEDIA_URL="file:///lab/cam.mts" RELATIVE_MEDIA_URL="./cam.mts"
            MIME_TYPE="unknown"/></HEADER><TIME_ORDER>"""
    annotation = read_annotation(saved("d.eaf", eaf([]).replace("<TIME_ORDER>", header)))
    assert annotation.video == ("/lab/take%201.wav", "./cam.mts")
    copy = saved("copy.eaf", "")
    assert "annotation = 1234.567 " in write_annotation(annotation, copy)[0]
    assert read_annotation(copy).video == annotation.video
    assert 'MIME_TYPE="audio/x-wav"' in copy.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("source", "url", "relative", "read"),
    [
        ("Tür 100%25.wav", "Tür 100%25.wav", "./Tür 100%25.wav", "./Tür 100%25.wav"),
        ("../a b.wav", "../a b.wav", "../a b.wav", "../a b.wav"),
        ("/lab/a #1.wav", "file:///lab/a #1.wav", None, "/lab/a #1.wav"),
        ("C:\\my lab\\a.wav", "file:///C:/my lab/a.wav", None, "C:/my lab/a.wav"),
        ("file:/C:/a.wav", "file:///C:/a.wav", None, "C:/a.wav"),
        ("\\\\nas\\lab\\a.wav", "file://nas/lab/a.wav", None, "//nas/lab/a.wav"),
        ("rtsp://lab/a.mp4", "rtsp://lab/a.mp4", None, "rtsp://lab/a.mp4"),
    ],
)
def test_an_eaf_spells_addresses_as_elan_does(tmp_path, source, url, relative, read):
    write_annotation(Annotation.of([], video=[source]), tmp_path / "d.eaf")
    media = ElementTree.parse(tmp_path / "d.eaf").find("HEADER/MEDIA_DESCRIPTOR")
    assert (media.get("MEDIA_URL"), media.get("RELATIVE_MEDIA_URL")) == (url, relative)
    assert read_annotation(tmp_path / "d.eaf").video == (read,)


SENTENCE = {"text": " lift it", "offsets": {"from": 0, "to": 900}}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("d.json", json.dumps({"transcription": [SENTENCE]}), "-ojf for whisper.cpp"),
        ("d.json", '{"chunks": [{"text": " lift it", "timestamp": [0, 1]}]}', "no times of single"),
        ("d.json", '{"tiers": {"words": {"entries": [[1, "a"]]}}}', "entries[0]"),
        ("d.ctm", "r 1 0 1 ▁li\nr 1 1 1 ft", "line 1: the file holds parts of words"),
        ("d.csv", "ann,lift,0.5,1\nann,it,1,2", "a header row that names its columns: start, end"),
        ("d.csv", "lift,0.5,0.25\nit,0.75,0.25", "a header row"),
        ("d.csv", "1,0.5,1,lift\n2,1,3,it", "a header row"),
        ("d.csv", "from,to,word\n0.5,1,lift\n1,2,it", "the header has from, to, word"),
        ("d.txt", "0.5\t1\tlift\nnotes\n1\t2\tit", "line 2: 'notes' is not a time"),
        ("d.txt", "Begin Time - msec\tEnd Time - msec\twords", "no column start"),
        ("d.csv", "a,a,0,1\nb,b,1,2\nTotal,,1,3", "line 3: this row adds up the others"),
        ("d.txt", "w\t00:00:01:05\t00:00:02:00\tlift", "a header row"),
        ("d.txt", "w\t0\t1\ta\nw\t1\t2x\tb\nw\t2\t3\tc", "line 2: '2x' is not a time"),
    ],
    ids=lambda value: value[-20:],
)
def test_what_is_unclear_is_refused(saved, name, text, message):
    with pytest.raises(SiturefError, match=re.escape(message)):
        read_annotation(saved(name, text))
