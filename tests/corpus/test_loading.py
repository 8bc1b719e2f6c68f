"""The default scheme."""

import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.frame import Role
from tests.builders import (
    dialog_tracks,
    make_dialog,
    small_corpus,
    small_dialog,
    write_anvil_tracks,
    write_corpus,
    write_noise,
)
from tests.corpus.reading import DIALOG, MENTIONS, clean, load, told, word_rows, write

WORDS = {f"{speaker}.words": word_rows(DIALOG, speaker) for speaker in DIALOG.words}


def with_mentions(folder, rows, **more):
    write_anvil_tracks(folder / "d01.anvil", {**WORDS, "giver.mentions": rows, **more})
    return load(folder)


PHRASES = st.recursive(
    st.sampled_from(["door", "NA", "007", "it's", "a&b", "Tür"]),
    lambda inner: st.builds(
        "[the {}|{}]".format,
        st.lists(inner, min_size=1, max_size=2).map(" ".join),
        st.sampled_from(["007", "NA", "B1,B2", "B1|COMP", "x|AGENT|subject", "x|exclude=vague"]),
    ),
    max_leaves=4,
)
TURNS = st.builds("{}: {{go {}}}".format, st.sampled_from(["a", "b c", "1"]), PHRASES)


@given(st.lists(TURNS, min_size=1, max_size=5))
def test_what_is_written_is_loaded(tmp_path_factory, turns):
    dialog = make_dialog(" / ".join(turns))
    assert clean(write_corpus(tmp_path_factory.mktemp("corpus"), [dialog])) == dialog


def test_a_dialog_does_not_depend_on_encoding_or_lines(tmp_path):
    folder = small_corpus(tmp_path, 1)
    for path in folder.iterdir():
        text = path.read_text(encoding="utf-8").replace("\n", "\r\n\r\n")
        if path.suffix == ".csv":
            text = "Lab notes\r\n" + text.replace(",", ";").replace(".", ",")
        path.write_bytes(text.encode("utf-16"))
    assert clean(folder) == small_dialog("d01")


def test_a_primary_mention_takes_the_words_whose_midpoints_it_covers(tmp_path):
    loaded = with_mentions(tmp_path, [(1.2, 1.8, {"referent": "B1"})])
    assert loaded.dialog.text_of(loaded.dialog.mentions[0]) == "the red"
    told(loaded, "warning", "cuts the word 'press'", "1.20-1.80 s", "line ")
    told(loaded, "warning", "cuts the word 'red' in half")
    assert loaded.dialog.mentions[0].exclude == "its edge cuts a word in half"


def test_an_edge_that_is_near_a_words_is_moved_there(tmp_path):
    loaded = with_mentions(tmp_path, [(1.24, 2.14, {"referent": "B1"}), MENTIONS[1]])
    assert loaded.dialog == DIALOG
    told(loaded, "warning", "cuts the word 'button'", "read as 'the red button'")


def test_edges_snapped_to_video_frames_cut_nothing(tmp_path):
    loaded = with_mentions(tmp_path, [(1.28, 2.24, {"referent": "B1"}), MENTIONS[1]])
    assert (loaded.dialog, loaded.problems) == (DIALOG, ())


def test_every_error_of_a_dialog_is_reported_at_once(tmp_path):
    write_noise(tmp_path / "d01.wav", 3)
    rows = [
        (1.3, 2.2, {"referent": "B1", "det": "teh", "role": "SUBJ"}),
        (2.3, 2.7, {}),
        MENTIONS[1],
    ]
    loaded = with_mentions(tmp_path, rows)
    told(loaded, "error", "covers no word", "2.30-2.70 s")
    told(loaded, "error", "'teh' is no value of det (did you mean 'the'?)")
    told(loaded, "error", "'SUBJ' is no value of role", "[values.role]")
    told(loaded, "error", "'it'", "past the end of d01.wav")


def test_values_in_any_case_and_anvils_empty_value(tmp_path):
    values = {"Referent": " B2, B1 ", "role": "patient", "exclude": "none"}
    [mention] = with_mentions(tmp_path, [(1.3, 2.2, values)]).dialog.mentions
    assert (mention.referent, mention.role) == ("B1,B2", Role.PATIENT)
    assert (mention.subject, mention.exclude) == (False, "")


def test_a_mention_without_a_referent_is_kept_and_excluded(tmp_path):
    loaded = with_mentions(tmp_path, [(1.3, 2.2, {}), MENTIONS[1]])
    assert [m.exclude for m in loaded.dialog.mentions] == ["no referent", ""]
    told(loaded, "warning", "no referent")


def test_referents_under_another_name_are_not_taken_for_missing(tmp_path):
    told(with_mentions(tmp_path, [(1.3, 2.2, {"object": "B1"})]), "error", "'object'")


def test_a_misspelt_attribute_is_named(tmp_path):
    loaded = with_mentions(tmp_path, [(1.3, 2.2, {"referent": "B1", "exlude": "vague"})])
    told(loaded, "error", "did you mean 'exclude'")
    write(tmp_path, {"corpus.toml": 'attributes.exclude = ""'})
    assert not clean(tmp_path).mentions[0].exclude


def test_links_that_no_setting_names_are_not_taken_for_missing_referents(tmp_path):
    loaded = with_mentions(tmp_path, [MENTIONS[0], (3.7, 4, {"coref": ("giver.mentions", 0)})])
    told(loaded, "error", "a link in 'coref'")


def test_a_mention_marked_twice_counts_once(tmp_path):
    loaded = with_mentions(tmp_path, MENTIONS, **{"giver.mentions.2": MENTIONS[:1]})
    assert loaded.dialog == DIALOG
    told(loaded, "warning", "marked twice")


@pytest.mark.parametrize("values", [{"referent": "B2"}, {"referent": "B1", "det": "a"}])
def test_words_that_are_marked_in_two_ways_are_no_target(tmp_path, values):
    loaded = with_mentions(tmp_path, MENTIONS, **{"giver.mentions.2": [(1.3, 2.2, values)]})
    reasons = [mention.exclude for mention in loaded.dialog.mentions]
    assert reasons == [*["marked twice, in different ways"] * 2, ""]


def test_a_needed_track_of_an_unknown_type_is_an_error(tmp_path):
    path = write_corpus(tmp_path, [DIALOG]) / "d01.anvil"
    path.write_bytes(path.read_bytes().replace(b'type="span"', b'type="spam"'))
    told(load(tmp_path), "error", "'giver.mentions' is needed")


def test_unused_tracks_are_named_until_ignored(tmp_path):
    gestures = {"giver.gesture": [(1, 2, {})]}
    told(with_mentions(tmp_path, MENTIONS, **gestures), "warning", "'giver.gesture'")
    write(tmp_path, {"corpus.toml": '[tracks]\nignore = ["*.gesture"]'})
    assert clean(tmp_path) == DIALOG


def test_a_misspelt_track_is_an_error(tmp_path):
    write_anvil_tracks(tmp_path / "d01.anvil", {**WORDS, "giver.mention": MENTIONS})
    told(load(tmp_path), "error", "did you mean 'giver.mentions'")


def test_mentions_of_a_speaker_without_words(tmp_path):
    loaded = with_mentions(tmp_path, [], **{"givr.mentions": MENTIONS})
    told(loaded, "error", "'givr' has mentions but no words (did you mean 'giver'?)")


@pytest.mark.parametrize(
    ("rows", "severity", "cause"),
    [
        ([(1, 2, {"token": "a"}), (1, 2, {"token": "a"})], "error", "there twice"),
        ([(1, 2, {"token": "a"}), (1.5, 3, {"token": "b"})], "warning", "overlaps"),
        ([(2, 1, {"token": "a"})], "error", "runs backward"),
        ([(1, 2, {"token": "go to the door"})], "error", "several words each"),
        ([(1, 2, {"wort": "a"})], "error", "no attribute 'token', but 'wort'"),
        ([(1, 2, {"token": "<sil>"})], "error", "no words were found"),
    ],
)
def test_faulty_words(tmp_path, rows, severity, cause):
    write_anvil_tracks(tmp_path / "d01.anvil", {"g.words": rows})
    told(load(tmp_path), severity, cause)


def test_spans_skip_silence_marks_and_chain(tmp_path):
    tokens = ["<sil>", "the(2)", "sp", "door", "now"]
    tracks = {
        "g.words": [(at, at + 1, {"token": token}) for at, token in enumerate(tokens)],
        ("g.mentions", "g.words"): [(0, 3, {"referent": "D"})],
        ("g.units", "g.mentions"): [(0, 0, {})],
    }
    write_anvil_tracks(tmp_path / "d01.anvil", tracks)
    dialog = clean(tmp_path)
    assert dialog.text_of(dialog.mentions[0]) == dialog.text_of(dialog.units[0]) == "the door"
    assert dialog.mentions[0].span.start == 1


def test_overlapping_units_are_parted(tmp_path):
    units = {"giver.units": [(1.0, 1.9, {}), (1.6, 4.3, {})]}
    loaded = with_mentions(tmp_path, MENTIONS, **units)
    assert [(unit.first, unit.last) for unit in loaded.dialog.units] == [(0, 2), (3, 5)]
    told(loaded, "warning", "shares words")


def test_a_corrected_file_gives_units_and_roles(tmp_path):
    script = (
        "giver: {press [the red button|B1|PATIENT]} / follower: {okay} / giver: {[it|B1] glows}"
    )
    corrected = make_dialog(script)
    write_corpus(tmp_path, [DIALOG])
    write_anvil_tracks(tmp_path / "d01.corrected.anvil", dialog_tracks(corrected))
    button, it = corrected.mentions
    assert clean(tmp_path) == replace(
        corrected,
        mentions=(replace(button, is_exported=True), it),
        units=tuple(replace(unit, is_exported=True) for unit in corrected.units),
    )


def test_a_stale_corrected_file_is_an_error(tmp_path):
    write_corpus(tmp_path, [DIALOG])
    stale = make_dialog("giver: press the red [button|B1|COMP]")
    write_anvil_tracks(tmp_path / "d01.corrected.anvil", dialog_tracks(stale))
    told(load(tmp_path), "error", "d01.corrected.anvil", "no mention of these words")


def test_files_looked_for_in_vain_are_recorded(tmp_path):
    head = '<specification src="specs/s.xml"/><video src="C:\\films\\take 1.mp4"/>'
    write_anvil_tracks(tmp_path / "d01.anvil", dialog_tracks(DIALOG), head)
    write(tmp_path, {"objects.csv": "id,category,image\nB1,button,pictures/b.png\n"})
    loaded = load(tmp_path)
    assert loaded.consulted == ("pictures/b.png", "s.xml", "specs/s.xml", "take 1.mp4")
    told(loaded, "warning", "'take 1.mp4' that it names was not found")


def test_recordings_are_chosen(tmp_path):
    write_corpus(tmp_path, [DIALOG])
    for name in ("d01.Giver.WAV", "d01.follower.wav", "d01.old.wav"):
        write_noise(tmp_path / name, 5)
    loaded = load(tmp_path)
    expected = {"follower": "d01.follower.wav", "giver": "d01.Giver.WAV"}
    assert (loaded.recordings.audio, loaded.recordings.speaker_audio) == ("", expected)
    told(loaded, "warning", "d01.old.wav", "not used")
    (tmp_path / "d01.follower.wav").unlink()
    told(load(tmp_path), "error", "but not 'follower'")
    write_noise(tmp_path / "d01.wav", 5)
    assert load(tmp_path).recordings.playable == ("d01.wav",)


def test_typed_words_are_never_taken_for_an_aligners_marks(tmp_path):
    dialog = make_dialog("a: sp <b> f(2)", typed=True)
    assert clean(write_corpus(tmp_path, [dialog])) == replace(dialog, typed=True)


def test_damaged_files_give_problems_without_full_paths(tmp_path):
    folder = small_corpus(tmp_path, 1)
    rng, failures = random.Random(0), 0
    paths = sorted(path for path in folder.iterdir() if path.suffix != ".toml")
    for path in paths * 40:
        original = path.read_bytes()
        at = rng.randrange(len(original))
        junk = rng.choice([b"", b"-", b"9999", b"e999", b",", b'"', b"\n", b"nan", b"\xff"])
        path.write_bytes(original[:at] + junk + original[at + rng.randrange(4) :])
        loaded = load(folder)
        failures += loaded.dialog is None
        assert all(str(tmp_path) not in str(problem) for problem in loaded.problems)
        path.write_bytes(original)
    assert failures > 20
