"""Transcribers' marks, in utterances and on tiers of words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.settings import Settings
from pipeline.loading.markup import read_markup
from tests.analysing import analysed_dialog, items
from tests.builders import write_anvil_tracks
from tests.corpus.reading import clean, load, textgrid, write

DOORS = [
    *("the (0.6) door", "the (.) door", "the(.)door", "the (--) door", "the (1:02.5) door"),
    *("the ((points at (the) screen)) door", "the (laughs) door", "the [clears throat] door"),
    *("the .hhh door", "the °h door", "the hh° door", "the do(h)or", "the <noise> door"),
    *("°the door°", "↑the DOOR=", "the do::or", "the=door", "the_door", "£the door£"),
    *(">the door<", "<the door>", "<<laughing> the door>", "the `DOOR", "the !DOOR!"),
    *("(the) door", "(the/a) door", "the d[oo]r", "the ⌈door⌉", "the do[or", "the ʔdoor"),
    *("the &-uh door", "the &-like door", "the &=laughs door", "the &+do door", "the 0big door"),
    *("the [/] the door", "the door [!]", "the door [=! sings loudly]", "the door@q +..."),
    *("the...uh...door", "the… the door", "the—uh—door", "the reʔ door", "the uh,door"),
]


def by_utterance(folder, phrase, settings=""):
    tiers = {"g.utterances": [(1, 9, f"open [{phrase}](D1) now")]}
    write(folder, {"d01.TextGrid": textgrid(tiers), "corpus.toml": settings})
    return analysed_dialog(load(folder).dialog).mentions[0]


def by_word(folder, phrase, settings=""):
    labels = ["open", *phrase.split(), "now", "on", "your", "left"]
    words = [(at, at + 1, {"token": label}) for at, label in enumerate(labels)]
    mentions = [(1, len(labels) - 5, {"referent": "D1"})]
    write_anvil_tracks(folder / "d01.anvil", {"g.words": words, ("g.m", "g.words"): mentions})
    write(folder, {"corpus.toml": f'tracks.mentions = "{{speaker}}.m"\n{settings}'})
    return analysed_dialog(clean(folder)).mentions[0]


@pytest.mark.parametrize("read", [by_utterance, by_word])
@pytest.mark.parametrize(
    ("phrase", "words", "frame"),
    [
        *((each, "the door", "the/noun/-") for each in DOORS),
        *((each, "it", "none/it/-") for each in ("i:t", "it´s", "it`s", "IT´S", "it_s", "[it]")),
        *((f"the {r} door", "the red door", "the/noun/+") for r in ("[red]", "<red>", "(red)")),
        ("the 90° door", "the 90° door", "the/noun/+"),
        ("the $5 door", "the $5 door", "the/noun/+"),
        ("the 1:30 door", "the 1:30 door", "the/noun/+"),
        ("the R&D door", "the r&d door", "the/noun/+"),
    ],
)
def test_marks_change_no_frame_and_reach_no_option(tmp_path, read, phrase, words, frame):
    found = read(tmp_path, phrase)
    assert (" ".join(found.phrase.words), str(found.phrase.frame)) == (words, frame)
    assert not found.left_out


@pytest.mark.parametrize(
    ("text", "words", "mention"),
    [
        ("now open (0.6) [the door](D1)", "now open the door", "the door"),
        ("open ((points at screen)) [it](D1)", "open it", "it"),
        ("open [the...uh...door](D1)", "open the uh door", "the uh door"),
        ("[yeah open [the door](D1)", "yeah open the door", "the door"),
        ("[click on [the door](D1)] [clicks on it]", "click on the door", "the door"),
        ("[yeah](0.6) open] [the door](D1)", "yeah open the door", "the door"),
        ("op[en [the red] door](D1)", "open the red door", "the red door"),
        ("open [the do[or](D1) now]", "open the door now", "the door"),
        ("[open [[the] door](D1)]", "open the door", "the door"),
        ("[it](D1)´s red", "it 's red", "it"),
        ("[<the red> [//] the blue door](D1)", "the- red- the blue door", None),
        ("[dat [: that] door](D1) +/.", "that door", "that door"),
        ("open [the DOOR-](D1)", "open the DOOR", "the DOOR"),
        ("((in + in) + (on a)) [it](D1)", "in + in + on a it", "it"),
        ("(be)cause [the noise](1.2) stops...", "because the noise stops...", "the noise"),
    ],
)
def test_only_what_was_said_is_left_to_align(text, words, mention):
    found = read_markup(text, Settings())
    [(first, last, _)] = found.mentions
    assert (" ".join(found.words), found.broken, found.unnamed) == (words, [], [])
    assert " ".join(found.words[first : last + 1]) == (mention or words)


def test_a_restart_before_an_ellipsis_is_blanked(tmp_path):
    tiers = {"g.utterances": [(1, 3, "open the... [the door](D1) now")]}
    write(tmp_path, {"d01.TextGrid": textgrid(tiers)})
    assert [(item.first, item.last) for item in items(clean(tmp_path))] == [(1, 3)]


@pytest.mark.parametrize("read", [by_utterance, by_word])
@pytest.mark.parametrize("unknown", ["xxx", "(xxx)", "(?)", "<unk>", "[inaudible]", "[…]"])
def test_a_phrase_that_was_not_understood_is_counted_out(tmp_path, read, unknown):
    found = read(tmp_path, f"the red {unknown}")
    assert found.left_out == "excluded (has a word that was not understood)"
    assert found.phrase.words == ("the", "red")


@pytest.mark.parametrize("read", [by_utterance, by_word])
def test_a_corpus_adds_marks_of_its_own(tmp_path, read):
    found = read(tmp_path, "the (thud) do%or", 'markup.no_words = ["(*)", "%"]')
    assert found.phrase.words == ("the", "door")


def test_typed_text_keeps_its_symbols():
    text = "look: [it](D1)´s (0.6) big :) ((really)) <3 a=b `x` so...yes"
    assert " ".join(read_markup(text, Settings(times="nominal")).words) == (
        "look: it 's (0.6) big :) ((really)) <3 a=b `x` so... yes"
    )


@given(st.lists(st.sampled_from([*"[]()<>&=:/+.´ \x1f", "the", "((", "))", "[//]", "](X)", "[: "])))
def test_any_marks_leave_mentions_within_the_words(pieces):
    found = read_markup("".join(pieces), Settings())
    assert all(0 <= first <= last < len(found.words) for first, last, _ in found.mentions)
