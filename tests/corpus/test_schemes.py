"""Other files and other schemes end in the same dialog."""

import json
from dataclasses import replace

import pytest

from pipeline.cli.main import main
from pipeline.corpus.frame import Role
from tests.builders import make_dialog, write_anvil_tracks, write_corpus
from tests.conftest import ROOT
from tests.corpus.reading import (
    DIALOG,
    MENTIONS,
    clean,
    ctm,
    load,
    textgrid,
    tier,
    told,
    word_rows,
    write,
)

TIERS = {f"{speaker} - words": tier(DIALOG, speaker) for speaker in DIALOG.words}
CTM = ctm(DIALOG, {"giver": "giver", "follower": "follower"})
ROWS = [(speaker, *row) for speaker in DIALOG.words for row in tier(DIALOG, speaker)]
WHISPERX = {
    "segments": [
        {"start": a, "end": b, "speaker": who, "words": [{"word": text, "start": a, "end": b}]}
        for who, a, b, text in ROWS
    ]
}
TABLE = "speaker,start,end,word\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS)


@pytest.fixture
def wordless(tmp_path):
    write_anvil_tracks(tmp_path / "d01.anvil", {"giver.mentions": MENTIONS})
    return tmp_path


@pytest.mark.parametrize(
    "files",
    [
        {"d01.TextGrid": textgrid({**TIERS, "giver - phones": [(1, 2, "p")]})},
        {"d01.ctm": CTM},
        {"d01.words.json": json.dumps(WHISPERX)},
        {"d01.words.csv": TABLE},
        {f"d01.{who}.TextGrid": textgrid({"words": tier(DIALOG, who)}) for who in DIALOG.words},
        {
            "d01.ctm": ctm(DIALOG, {"A": "giver", "B": "follower"}),
            "corpus.toml": '[speakers]\nA = "giver"\nB = "follower"',
        },
        {
            "d01.TextGrid": textgrid({f"{w}.words": tier(DIALOG, w, 10) for w in DIALOG.words}),
            "corpus.toml": "[offsets]\nalignment = 3\n[offsets.dialogs.d01]\nalignment = -10",
        },
    ],
)
def test_words_from_an_alignment(wordless, files):
    write(wordless, files)
    is_annotators = "giver.words" in files.get("d01.TextGrid", "")
    recognised = "" if is_annotators else min(name for name in files if name.startswith("d01"))
    assert clean(wordless) == replace(DIALOG, recognised_in=recognised)


def test_channels_that_name_no_speaker(wordless):
    write(wordless, {"d01.ctm": ctm(DIALOG, {"A": "giver", "B": "follower"})})
    loaded = load(wordless)
    told(loaded, "error", "'giver' has mentions but no words", "'A', 'B'", "[speakers]")
    write(wordless, {"corpus.toml": 'speakers.A = "giver"'})
    told(load(wordless), "error", "d01.ctm", "channel 'B' names no speaker", 'B = "B"')
    write(wordless, {"corpus.toml": 'speakers = {A = "giver", B = "B"}'})
    assert list(clean(wordless).words) == ["B", "giver"]


def spoken_by(*speakers):
    """WhisperX's JSON of the giver's words, and of a word for each of these."""
    more = [{"speaker": who, "words": [{"word": "ok", "start": 6, "end": 7}]} for who in speakers]
    own = [each for each in WHISPERX["segments"] if each["speaker"] == "giver"]
    return json.dumps({"segments": own + more})


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("d01.ctm", CTM + "d02 giver 9 1 go\n", "2 recordings"),
        ("d01.ctm", CTM + "d01 giver * * <ALT>\n", "which words were said"),
        ("d01.ctm", CTM + "d01 ch2 9 1 go\n", "'ch2' names no speaker"),
        ("d01.words.json", spoken_by("follower", None), "6.00 s: 1 words have no speaker"),
        ("d01.giver.words.csv", "start,end,word\n16000,20800,go", "have no unit"),
        ("d01.giver.words.csv", "start,end,word\n100,130,go", "have no unit"),
    ],
)
def test_an_ambiguous_alignment_converts_but_gives_no_results(wordless, name, text, cause):
    write(wordless, {name: text})
    told(load(wordless), "error", name, cause)
    assert main(["convert", str(wordless / name), str(wordless / "copy.csv")]) == 0


def test_two_alignments_of_one_speaker(wordless):
    write(wordless, {"d01.ctm": CTM, "d01.TextGrid": textgrid(TIERS)})
    told(load(wordless), "error", "d01.ctm", "d01.TextGrid")


def test_an_alignment_without_speakers_is_the_sole_speakers_with_a_warning(wordless):
    write(wordless, {"d01.TextGrid": textgrid({"words": tier(DIALOG, "giver")})})
    loaded = load(wordless)
    assert loaded.dialog.mentions == DIALOG.mentions
    told(loaded, "warning", "all are taken for 'giver'")
    write(wordless, {"corpus.toml": 'directors = ["giver", "follower"]'})
    told(load(wordless), "error", "name no speaker, and there are several")


def test_an_alignment_of_a_speaker_whom_the_annotation_lacks_is_not_passed_over(tmp_path):
    tracks = {"giver.words": word_rows(DIALOG, "giver"), "giver.mentions": MENTIONS}
    write_anvil_tracks(tmp_path / "d01.anvil", tracks)
    write(tmp_path, {"d01.ctm": ctm(DIALOG, {"follower": "follower"})})
    told(load(tmp_path), "error", "'follower' names no speaker")
    write(tmp_path, {"corpus.toml": 'speakers.follower = "follower"'})
    assert clean(tmp_path) == replace(DIALOG, recognised_in="d01.ctm")


def test_an_alignment_beside_annotated_words_is_named(tmp_path):
    write(write_corpus(tmp_path, [DIALOG]), {"d01.ctm": "d01 A 1 1 other\n"})
    loaded = load(tmp_path)
    assert loaded.dialog == DIALOG
    told(loaded, "warning", "d01.ctm", "not used")


def test_a_dialog_wholly_in_praat(tmp_path):
    marks = {
        "giver - mentions": [(1.3, 2.2, "B1"), (2.2, 3.7, ""), (3.7, 4.0, "B1")],
        "giver.role": [(3.71, 4.0, "AGENT")],
        "subject@giver": [(3.7, 4.0, "yes")],
    }
    write(tmp_path, {"d01.TextGrid": textgrid(TIERS | marks)})
    assert clean(tmp_path) == replace(DIALOG, recognised_in="d01.TextGrid")
    write(tmp_path, {"d01.TextGrid": textgrid(TIERS | marks | {"giver.role": [(1, 2, "COMP")]})})
    told(load(tmp_path), "error", "'COMP' has the times of nothing")


@pytest.mark.parametrize("ending", ["TextGrid", "eaf"])
def test_a_converted_dialog_loads_alike(tmp_path, ending):
    dialog = make_dialog("g: {take [the top of [the box|B]|T|PATIENT]} / f: [that|T|exclude=vague]")
    source = write_corpus(tmp_path / "anvil", [dialog]) / "d01.anvil"
    assert main(["convert", str(source), str(tmp_path / f"d01.{ending}")]) == 0
    assert clean(tmp_path) == dialog


def test_other_names_and_values(tmp_path):
    tracks = {f"Wörter ({who})": word_rows(DIALOG, who) for who in DIALOG.words}
    tracks["NP giver"] = [(1.3, 2.2, {"obj": "B1"}), (3.7, 4, {"obj": "B1", "gf": "SB"})]
    write_anvil_tracks(tmp_path / "d01.anvil", tracks)
    settings = """
        tracks = {words = "Wörter ({speaker})", mentions = "NP {speaker}"}
        attributes = {referent = "obj", role = "gf", subject = "gf"}
        values = {role = {SB = "AGENT"}, subject = {SB = true}}
    """
    write(tmp_path, {"corpus.toml": settings})
    assert clean(tmp_path) == DIALOG


def test_speakers_as_an_attribute_of_one_track(tmp_path):
    said = [("g", "the"), ("f", "mhm"), ("g", "door"), ("f", "it")]
    words = [(at, at + 1, {"token": text, "who": who}) for at, (who, text) in enumerate(said)]
    settings = 'tracks = {words = "w", mentions = "m"}\nattributes = {speaker = "who"}'
    write(tmp_path, {"corpus.toml": settings})
    mentions = [(0, 2, {"referent": "D", "who": "g"}), (3, 3, {"referent": "D"})]
    write_anvil_tracks(tmp_path / "d01.anvil", {"w": words, ("m", "w"): mentions})
    dialog = clean(tmp_path)
    assert [(m.speaker, dialog.text_of(m)) for m in dialog.mentions] == [
        ("g", "the door"),
        ("f", "it"),
    ]
    del mentions[0][2]["who"]
    write_anvil_tracks(tmp_path / "d01.anvil", {"w": words, ("m", "w"): mentions})
    told(load(tmp_path), "error", "covers words of 'f', 'g'")


def linked(folder, *mentions):
    write(folder, {"corpus.toml": '[attributes]\nantecedent = "ante"'})
    words = [(at, at + 1, {"token": "x"}) for at in range(len(mentions))]
    rows = [(at, at, values) for at, values in enumerate(mentions)]
    write_anvil_tracks(folder / "d01.anvil", {"g.words": words, ("g.mentions", "g.words"): rows})
    return load(folder)


def after(*indices):
    return {"ante": [("g.mentions", index) for index in indices]}


def test_links_make_chains_and_sets(tmp_path):
    mentions = [{}, {}, after(0), after(1) | {"referent": "R1"}, after(2, 3), after(4), {}]
    referents = [m.referent for m in linked(tmp_path, *mentions).dialog.mentions]
    assert referents == ["R2", "R1", "R2", "R1", "R1,R2", "R1,R2", "R3"]


def test_an_antecedent_by_its_id(tmp_path):
    loaded = linked(tmp_path, {"id": "m1", "referent": "B1"}, {"ante": "m1"})
    assert [m.referent for m in loaded.dialog.mentions] == ["B1", "B1"]


@pytest.mark.parametrize(
    ("mentions", "cause"),
    [
        ([{"referent": "A"}, after(0) | {"referent": "B"}], "'B', but is linked with 'A'"),
        ([{}, after(7)], "'g.mentions[7]' is no mention"),
        ([{}, after(0, 1)], "linked to itself"),
    ],
)
def test_faulty_links(tmp_path, mentions, cause):
    told(linked(tmp_path, *mentions), "error", cause)


def test_the_german_example():
    dialog = clean(ROOT / "data" / "german", "gespraech2")
    second = dialog.mentions[1]
    assert (second.speaker, dialog.text_of(second), second.referent) == ("Spiel", "die", "T2")
    assert (second.role, second.subject) == (Role.AGENT, True)
    assert dialog.scene.poses[0].time == -2
    assert [dialog.scene.objects_at(time, "Spiel")["B1"].x for time in (0, 99)] == [-2.5, -3.5]
