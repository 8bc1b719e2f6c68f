"""Transcripts by utterance, without a recording."""

import tomllib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.checking.proposal import propose_settings
from pipeline.corpus.frame import Role
from pipeline.corpus.settings import MarkupSettings, Settings
from pipeline.loading.markup import read_markup
from pipeline.loading.settings_file import load_settings
from pipeline.span import Span
from tests.analysing import analysed_dialog, items, targets_of
from tests.builders import write_anvil_tracks
from tests.corpus.reading import clean, load, textgrid, told, write

TAGGED = Settings(markup=MarkupSettings("ref", "v", ("{F", "}", ":", "((*))")))
TIERS = {
    "giver - utterances": [(1, 3, "open [the red door](D1)"), (5, 6, "yes [it](D1) sticks")],
    "follower - utterances": [(3.5, 4.5, "[this one](D1)?")],
}


def marked(text, settings=None):
    found = read_markup(text, settings or Settings())
    mentions = {
        " ".join(found.words[first : last + 1]): dict(attributes)
        for first, last, attributes in found.mentions
    }
    return " ".join(found.words), mentions, found.broken + found.unnamed


def texts(dialog):
    return [(dialog.text_of(mention), mention.referent) for mention in dialog.mentions]


def transcript(folder, tiers=TIERS, settings=""):
    write(folder, {"d01.TextGrid": textgrid(tiers), "corpus.toml": settings})
    return folder


def test_brackets_nest_and_may_end_within_a_word():
    assert marked("[the knob of [that door](D1)](K1), [it](K1,K2)'s stuck - right <laugh> ?") == (
        "the knob of that door, it 's stuck– right?",
        {
            "that door,": {"referent": "D1"},
            "the knob of that door,": {"referent": "K1"},
            "it": {"referent": "K1,K2"},
        },
        [],
    )


def test_a_corpus_has_tags_and_marks_of_its_own():
    text = """{F u:h} <pos>by <REF id = "T" role='COMP'>the:: T</ref></pos> ((a door slams))"""
    text += """ <v="turn <ref id="L">it</ref>">turn't</v><cough/>now"""
    assert marked(text, TAGGED) == (
        "uh by the T turn it now",
        {"the T": {"id": "T", "role": "COMP"}, "it": {"id": "L"}},
        [],
    )


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('take <ref id="T">the T', "is never closed"),
        ("take the T</ref>", "closes nothing"),
        ('take <ref id="T"> {F} </ref>', "holds no word"),
        ('take <ref id="T" the T', "is no whole tag"),
        ("take [the T", "[the T"),
        ("take [the [red T](T)", "is never closed"),
        ("take the T](T)", "closes nothing"),
        ("take [the T] (T)", "[the T]"),
    ],
)
def test_broken_markup_is_told(text, fault):
    (found,) = marked(text, TAGGED if "<" in text else None)[2]
    assert fault in found


WORDS = st.text("abcß'", min_size=1, max_size=4).filter(lambda word: word.strip("'"))
TREES = st.lists(st.recursive(WORDS, lambda inner: st.lists(inner, min_size=1, max_size=3)))


@given(TREES, st.booleans())
def test_any_nesting_is_read_back(tree, has_tags):
    words, spans = [], []

    def written(node):
        if isinstance(node, str):
            words.append(node)
            return node
        first, inner = len(words), " ".join(map(written, node))
        spans.append((first, len(words) - 1, name := f"R{len(spans)}"))
        return f'<ref id="{name}">{inner}</ref>' if has_tags else f"[{inner}]({name})"

    found = read_markup(" ".join(map(written, tree)), TAGGED if has_tags else Settings())
    assert (found.words, found.broken) == (words, [])
    assert [(first, last, *values.values()) for first, last, values in found.mentions] == spans


@given(st.lists(st.sampled_from([*'[]()<>"/= a', "<ref id=", "</ref>", '<v="', "</v>", "](X)"])))
def test_any_text_gives_mentions_within_its_words(pieces):
    for settings in (Settings(), TAGGED, replace(TAGGED, times="nominal")):
        found = read_markup("".join(pieces), settings)
        assert all(0 <= first <= last < len(found.words) for first, last, _ in found.mentions)


def test_words_share_their_utterances_time(tmp_path):
    dialog = clean(transcript(tmp_path))
    assert texts(dialog) == [("the red door", "D1"), ("this one?", "D1"), ("it", "D1")]
    assert dialog.mentions[0].span == Span(1.5, 3.0)
    assert [item.gap for item in items(dialog)] == [mention.span for mention in dialog.mentions]


def test_no_feature_tells_how_long_the_phrase_is(tmp_path):
    def features(phrase):
        tiers = {"g - utterances": [(1, 2, "see [a door](D1)"), (4, 8, f"open [{phrase}](D1) now")]}
        return targets_of(clean(transcript(tmp_path, tiers)))[-1].features

    assert features("it") == features("the big red door")


def test_anvil_with_one_track_for_all_and_attributes_in_tags(tmp_path):
    said = [("ann", 'push <np of="B1" role="patient">it</np>'), ("bo", "done")]
    rows = [(2 * at, 2 * at + 1, {"who": who, "text": text}) for at, (who, text) in enumerate(said)]
    write_anvil_tracks(tmp_path / "d01.anvil", {"talk": rows})
    settings = '[tracks]\nutterances = "talk"\n[attributes]\nspeaker = "who"\nreferent = "of"\n'
    write(tmp_path, {"corpus.toml": settings + '[markup]\nmention = "np"'})
    dialog = clean(tmp_path)
    assert (list(dialog.words), texts(dialog)) == (["ann", "bo"], [("it", "B1")])
    assert dialog.mentions[0].role is Role.PATIENT


def test_a_broken_tag_has_its_place_and_makes_no_target(tmp_path):
    tiers = {"g - utterances": [(1, 2, "[the door](D1)"), (3, 4, "[the knob of [it](D1) turns")]}
    loaded = load(transcript(tmp_path, tiers))
    told(loaded, "warning", "d01.TextGrid", "'g - utterances', 3.00-4.00 s", "never closed")
    reasons = [reference.left_out for reference in analysed_dialog(loaded.dialog).mentions]
    assert reasons == ["", "excluded (broken markup)"]


def test_beside_words_a_tier_of_that_name_changes_nothing(tmp_path):
    tracks = {"g.words": [(1, 2, {"token": "go"})], "g.utterances": [(1, 2, {"act": "order"})]}
    write_anvil_tracks(tmp_path / "d01.anvil", tracks)
    told(load(tmp_path), "warning", "not used", "g.utterances")
    write(tmp_path, {"corpus.toml": '[tracks]\nunits = "{speaker}.utterances"'})
    assert len(clean(tmp_path).units) == 1


def test_utterances_can_be_the_units_too(tmp_path):
    dialog = clean(transcript(tmp_path, settings='[tracks]\nunits = "{speaker}.utterances"'))
    assert [dialog.text_of(unit) for unit in dialog.units][:2] == ["open the red door", "this one?"]


def test_an_alignment_gives_the_times_and_the_transcript_the_words(tmp_path):
    said = [(1, 3, "Take [the T-shirt](S1), Zyx!"), (5, 6, "fold [it](S1) up")]
    timed = (
        "take 1.1 1.4, the 1.4 1.5, t 1.5 1.7, shirt 1.7 2.2, <unk> 2.4 2.9, fold 5 5.4, up 5.6 6"
    )
    rows = [(start, end, word) for word, start, end in map(str.split, timed.split(","))]
    transcript(tmp_path, {"g - utterances": said})
    write(tmp_path, {"d01.words.TextGrid": textgrid({"g - words": rows})})
    loaded = load(tmp_path)
    told(loaded, "warning", "5.00-6.00 s", "has no time here for 'it'")
    assert texts(loaded.dialog) == [("the T-shirt,", "S1"), ("it", "S1")]
    shirt, it = items(loaded.dialog)
    assert shirt.gap.contains(Span(1.4, 2.2))
    assert shirt.left_out != it.left_out == "its words have no times of their own"


def test_a_timed_word_that_the_transcript_lacks_puts_its_neighbour_in_doubt(tmp_path):
    transcript(tmp_path, {"g - utterances": [(0, 6, "take [the cup](C) and fill [it](C)")]})
    rows = [(at, at + 1, word) for at, word in enumerate("take the the cup and fill it".split())]
    write(tmp_path, {"d01.words.TextGrid": textgrid({"g - words": rows})})
    assert [each.is_guess for each in load(tmp_path).dialog.mentions] == [True, False]


def test_who_directs_changes_by_a_tier(tmp_path):
    roles = [(0, 3.2, "giver"), (3.2, 4.8, "swapped"), (4.8, 9, "break")]
    settings = '[tracks]\nwho_directs = "roles"\n[values.who_directs]\nswapped = "follower"\n'
    transcript(tmp_path, {**TIERS, "Roles": roles}, settings)
    told(load(tmp_path), "error", "4.80-9.00 s", "'break' names none of the speakers")
    write(tmp_path, {"corpus.toml": settings + 'break = ""'})
    reasons = [reference.left_out for reference in analysed_dialog(clean(tmp_path)).mentions]
    assert reasons == ["", "", "not said by a director"]


@pytest.mark.parametrize("by_word", [False, True])
def test_a_message_sees_the_scene_of_its_own_second(tmp_path, by_word):
    """The long message pushes the next ones past the move at 11 s, which they must not see."""
    long = " ".join(["so"] * 150)
    messages = [("a", 10, f"{long} [it](B)"), ("b", 10, "[that](B)"), ("a", 11, "[this](B)")]
    tracks = {}
    for speaker, time, text in messages:
        if not by_word:
            tracks.setdefault(f"{speaker}.utterances", []).append((time, time, {"text": text}))
            continue
        words = tracks.setdefault(f"{speaker}.words", [])
        words += [(time, time, {"token": word.strip("[](B)")}) for word in text.split()]
        mention = (len(words) - 1, len(words) - 1, {"referent": "B"})
        tracks.setdefault((f"{speaker}.mentions", f"{speaker}.words"), []).append(mention)
    write_anvil_tracks(tmp_path / "d01.anvil", tracks)
    files = {
        "corpus.toml": 'times = "messages"',
        "d01.pose.csv": "time,x,y,heading\n0,9,0,0\n10,1,0,0\n11,2,0,0\n12,3,0,0\n",
        "objects.csv": "id,category,x,y,from,until\nB,box,5,0,0,11\nB,box,9,0,11,12\nB,box,0,0,12,",
    }
    write(tmp_path, files)
    dialog = clean(tmp_path)
    found = [target.features for target in targets_of(dialog, load_settings(tmp_path))]
    assert [features["distance"] for features in found] == [4, 4, 7]
    assert {features["seconds_since"] for features in found} == {None}
    assert [turn.speaker for turn in dialog.turns] == ["a", "b", "a"]
    assert dialog.words["a"][0].span.start == 10


@pytest.mark.parametrize(
    ("names", "mention", "markup"),
    [
        (("Anna", "Ben"), "{F uh} [the door](D1) [laughs]", {"no_words": ["{F", "}"]}),
        (("trans@Anna", "trans@Ben"), "<re obj='D1'>the door</re>", {"mention": "re"}),
    ],
)
def test_a_transcript_and_its_markup_are_proposed(tmp_path, names, mention, markup):
    said = [(1, 2, f"open {mention}"), (3, 4, "and then go on")], [(2, 3, "all right")]
    transcript(tmp_path, {**dict(zip(names, said, strict=True)), "gesture": [(1, 2, "point")]})
    proposed = propose_settings(tmp_path)
    assert tomllib.loads(proposed)["markup"] == markup
    write(tmp_path, {"corpus.toml": proposed})
    dialog = load(tmp_path).dialog
    assert (list(dialog.words), texts(dialog)) == (["Anna", "Ben"], [("the door", "D1")])


def test_remarks_beside_words_are_not_proposed_as_a_transcript(tmp_path):
    words = [(at, at + 1, word) for at, word in enumerate("now open the red door".split())]
    transcript(tmp_path, {"Anna": words, "Ben": words[:1], "notes": [(0, 5, "she points left")]})
    assert "utterances" not in tomllib.loads(propose_settings(tmp_path))["tracks"]
