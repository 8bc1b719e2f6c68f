import json
import re

import pytest

from pipeline.errors import SiturefError
from pipeline.formats.annotations import read_annotation
from tests.corpus.reading import textgrid
from tests.formats import samples
from tests.formats.samples import ALIGNMENTS, TEXTGRID, WORDS, aligned, eaf, labels, symbolic, tier


def causes(annotation):
    return [problem.cause for problem in annotation.problems]


@pytest.mark.parametrize("name", ALIGNMENTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_format_gives_the_same_words(saved, name, encoding):
    content = ALIGNMENTS[name].replace("\n", "\r\n").encode(encoding)
    annotation = read_annotation(saved(name.upper(), content))
    assert {name: labels(track) for name, track in annotation.tracks.items()} == {"g": WORDS}
    assert annotation.problems == ()


def test_a_short_textgrid_with_comments_and_awkward_labels(saved):
    text = (
        'File type = "ooTextFile"\nObject class = "TextGrid"\n-1 3 <exists> 2 ! 2 tiers\n'
        '"IntervalTier" "g" -1 3 2\n-1 5e-1 "item [2]:\nxmin = 7 ! ""x"""\n1 2 "b"\n'
        '"TextTier" "p" 0 3 1 2.5 "click"'
    )
    tracks = read_annotation(saved("d.TextGrid", text)).tracks
    assert labels(tracks["g"]) == [(-1, 0.5, 'item [2]:\nxmin = 7 ! "x"'), (1, 2, "b")]
    assert (tracks["p"].type, labels(tracks["p"])) == ("primarypoint", [(2.5, 2.5, "click")])


def test_overlapping_and_backward_intervals_are_named_and_kept(saved):
    annotation = read_annotation(saved("d.ctm", "r g 0 2 long\nr g 1 0.5 in\nr g 5 -1 back\n"))
    assert causes(annotation) == [
        "'back' at 5.00-4.00 s ends before it starts",
        "'in' at 1.00-1.50 s overlaps 'long' at 0.00-2.00 s",
    ]
    assert annotation.problems[0].where == "line 3, track 'g'"
    assert len(annotation.tracks["g"].elements) == 3


def test_a_ctm_keeps_recordings_apart_and_scores_out_of_words(saved):
    annotation = read_annotation(saved("d.ctm", "r1 A 0 1 new york 0.9\nr2 A 0 1 5 NA\n"))
    assert [(name, track.elements[0].attributes) for name, track in annotation.tracks.items()] == [
        ("r1.A", {"token": "new york", "confidence": "0.9"}),
        ("r2.A", {"token": "5", "confidence": "NA"}),
    ]
    assert "2 recordings" in causes(annotation)[0]


def test_whisper_words_without_times_share_the_gap(saved):
    words = [{"word": "20"}, {"word": "a", "start": 2, "end": 3}, {"word": "1"}, {"word": "2"}]
    segments = [
        {"start": 1, "end": 5, "words": words},
        {"start": 6, "end": 7, "text": " not aligned"},
    ]
    annotation = read_annotation(saved("d.json", json.dumps({"segments": segments})))
    assert labels(annotation.tracks["words"]) == [
        *[(1, 2, "20"), (2, 3, "a"), (3, 4, "1"), (4, 5, "2")],
        *[(6, 6.5, "not"), (6.5, 7, "aligned")],
    ]
    assert len(annotation.problems) == 5


def test_whisper_words_go_to_their_speakers(saved):
    speakers = ["A", None, "B"]
    words = [{"word": "w", "start": n, "end": n + 1, "speaker": s} for n, s in enumerate(speakers)]
    annotation = read_annotation(saved("d.json", json.dumps({"words": words})))
    assert {name: len(track.elements) for name, track in annotation.tracks.items()} == {
        "A": 2,
        "B": 1,
    }
    assert "1 words have no speaker" in causes(annotation)[0]


def test_a_table_with_durations_and_a_word_without_times(saved):
    text = "Onset;Duration;Text;Part Of Speech\n0;0,5;a;DT\n;;b;\n1;1;c;\n"
    track = read_annotation(saved("d.tsv", text)).tracks["words"]
    assert labels(track) == [(0, 0.5, "a"), (0.5, 1, "b"), (1, 2, "c")]
    assert track.elements[0].attributes["part_of_speech"] == "DT"


def test_elan_child_tiers_are_resolved(saved):
    text = eaf(
        [1000, None, None, 4000],
        tier("tags", symbolic("noun", "y"), parent="parts"),
        tier("parts", symbolic("y", "all", after="x"), symbolic("x", "all"), parent="top"),
        tier("timed", aligned("c", 2, 3), aligned("a", 0, 1), aligned("b", 1, 2), parent="top"),
        tier("top", aligned("all", 0, 3)),
    )
    annotation = read_annotation(saved("d.eaf", text))
    assert [(track.type, labels(track)) for track in annotation.tracks.values()] == [
        ("singleton", [(2.5, 4, "noun")]),
        ("subdivision", [(1, 2.5, "x"), (2.5, 4, "y")]),
        ("primary", [(1, 2, "a"), (2, 3, "b"), (3, 4, "c")]),
        ("primary", [(1, 4, "all")]),
    ]
    assert len(annotation.problems) == 2


def test_tiers_that_only_look_related_stay_apart(saved):
    names = ["Speaker", "Speaker #2", "Speaker:notes"]
    tiers = [tier(name, aligned(f"a{n}", 2 * n, 2 * n + 1)) for n, name in enumerate(names)]
    assert list(read_annotation(saved("d.eaf", eaf(range(6), *tiers))).tracks) == names


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("d.docx", "", "names no format"),
        ("d.TextGrid", "hello", "not a TextGrid"),
        ("d.TextGrid", TEXTGRID.replace("size = 4", "size = 5"), "the file ends"),
        ("d.TextGrid", TEXTGRID.replace("size = 4", "size = 3"), "line 28: the file goes on"),
        ("d.TextGrid", TEXTGRID.replace('"NA"', '"N"A"'), "line 22"),
        ("d.TextGrid", TEXTGRID.replace("xmax = 1.5", "xmax = x"), "line 26: an end time"),
        ("d.ctm", "", "no words"),
        ("d.ctm", "r g 0 1\n", "line 1: the line has 4 of the 5 fields"),
        ("d.ctm", "r g 0:01 1 a\n", "'0:01' is not a time"),
        ("d.ctm", "r g * * a\n", "no word of this track has a time"),
        ("d.json", samples.WHISPER[:80], "line 2: the JSON is damaged"),
        ("d.json", '{"segments": [{"start": 0, "end": 1, "text": "a b"}]}', "no times of single"),
        ("d.json", '{"words": [{"word": "a", "start": "soon"}]}', "$.words[0].start"),
        ("d.json", "[" * 100_000, "nested too deeply"),
        ("d.csv", "start,word\n1,a", "no column end"),
        ("d.csv", "speaker,start,end\n,1,2", "line 2: the speaker is missing"),
        ("d.eaf", eaf([0], tier("g", aligned("a", 0, 1))), "time slot 't1' does not exist"),
        ("d.eaf", eaf([0, None], tier("g", aligned("a", 0, 1))), "has no time"),
        ("d.eaf", eaf([], tier("g", parent="g")), "its own child"),
        ("d.eaf", eaf([], tier("g"), tier("g")), "repeated"),
    ],
    ids=lambda value: value[-20:],
)
def test_faults_are_named(saved, name, text, message):
    with pytest.raises(SiturefError, match=f"{name}.*{re.escape(message)}"):
        read_annotation(saved(name, text))


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("d.ctm", 16),
        ("d.csv", 8),
        ("d.json", 32),
        ("d.TextGrid", 64),
        ("d.eaf", 64),
        ("d.anvil", 64),
    ],
)
def test_a_file_over_its_formats_limit_is_refused_unread(tmp_path, name, limit):
    for size, cause in (
        ((limit << 20) + 1, f"over the limit of {limit} MB"),
        (limit << 20, "saved|damaged"),
    ):
        with (tmp_path / name).open("wb") as file:
            file.truncate(size)
        with pytest.raises(SiturefError, match=cause):
            read_annotation(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("d.ctm", "r g 0 1 a\nr f 1 1 b\n"),
        ("d.csv", "start,end,word\n0,1,a\n1,2,b\n"),
        ("d.txt", "0\t1\ta\n1\t2\tb\n"),
        ("d.json", json.dumps([{"word": "a", "start": n, "end": n + 1} for n in range(2)])),
        ("d.TextGrid", textgrid({"g": [(0, 1, "a")], "f": [(1, 2, "b")]})),
    ],
)
def test_the_words_of_all_tracks_count_towards_the_limit(saved, monkeypatch, name, text):
    monkeypatch.setattr("pipeline.formats.intervals.MAX_ELEMENTS", 2)
    read_annotation(saved(name, text))
    monkeypatch.setattr("pipeline.formats.intervals.MAX_ELEMENTS", 1)
    with pytest.raises(SiturefError, match="the limit of 1 words"):
        read_annotation(saved(name, text))
