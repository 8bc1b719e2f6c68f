from dataclasses import replace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pipeline.corpus.dialog import Mention, Word
from pipeline.corpus.settings import Settings
from pipeline.features.values import feature_names
from pipeline.span import Span
from tests.analysing import last_features, targets, targets_of
from tests.builders import OBJECTS, WALLS, make_dialog, small_dialog


def test_history_worked_out_by_hand():
    features = last_features(
        "f: i see [a door|D] / g: open [it|D] / f: and [the button|B] or [a box|X] "
        "/ g: no press [that|B] then close [that one|D]"
    )
    expected = {
        "mention_count": 2,
        "chain_count": 0,
        "own_mention_count": 1,
        "seconds_since": 4.5,  # eleven words and two changes of turn
        "words_since": 11,
        "units_since": 3,
        "referents_since": 2,
        "last_said_by": "self",
        "introduced_by": "other",
        "previous_frame": "none/it/-",
        "second_previous_frame": "a/noun/-",
        "previous_role": "PATIENT",
        "mentioned_in_turn": False,
        "own_last_frame": "none/that/-",
        "other_last_description": "a/noun/-",
        "word_before": "close",
        "second_word_before": "then",
        "words_in_unit": 2,
        "words_in_turn": 5,
    }
    assert {name: features[name] for name in expected} == expected
    assert tuple(features) == feature_names(())


def test_a_chain_ends_at_another_referent():
    found = targets("g: [a door|D] [it|D] [it|D] [a box|X] [it|D] [it|D]")
    assert [t.features["chain_count"] for t in found] == [0, 1, 2, 0, 0, 1]


def test_a_set_is_no_mention_of_its_members_but_other_mentions_count():
    (target,) = targets("g: [the doors|D,E] [it|D]")
    assert (target.features["mention_count"], target.features["set_mention_count"]) == (0, 1)
    assert targets("g: [its|D] [it|D]")[0].features["mention_count"]


def test_a_containing_phrase_is_not_yet_history():
    _, inner, later = targets("g: [the door by [the box|X] there|D] [it|D]")
    assert inner.features["referents_so_far"] == 0
    assert later.features["chain_count"] == 1


def test_a_mention_that_another_speaker_has_not_finished_is_not_history():
    dialog = make_dialog("g: open [it|D]")
    words = {**dialog.words, "f": (Word(Span(1.0, 1.4), "that"),)}
    mentions = (Mention("f", Span(1.0, 1.4), 0, 0, ("D",)), *dialog.mentions)
    assert not targets_of(replace(dialog, words=words, mentions=mentions))[1].features[
        "mention_count"
    ]


def test_nominal_times_give_no_seconds():
    features = last_features("g: [a dot|D] / f: [it|D]", Settings(times="nominal"), typed=True)
    assert (features["seconds_since"], features["words_since"]) == (None, 0)


@pytest.mark.parametrize(
    ("restart", "phrase"),
    [("it", "it"), ("that", "that one"), ("the red", "the red door"), ("red uh", "red door")],
)
def test_no_feature_shows_a_blanked_restart(restart, phrase):
    def wording(said):
        features = last_features(f"g: see [a door|D] / g: open {said}")
        return {name: value for name, value in features.items() if name != "seconds_since"}

    assert wording(f"{restart} [{phrase}|D]") == wording(f"[{phrase}|D]")


@pytest.mark.parametrize("restart", ["the uh", "a", "that um", "the red uh", "th-"])
def test_a_false_start_is_not_the_word_before(restart):
    assert last_features(f"g: open {restart} [the door|D]")["word_before"] == "open"


EARLIER = st.lists(
    st.sampled_from(
        [
            *"press go is and okay now the uh to you . it's".split(),
            *("<0.9>", "/ f: yes / g:", "/ f: i see [it|D1] / g:", "[a door|D1]", "[it|B1]"),
        ]
    ),
    max_size=9,
).map(" ".join)
PHRASE = st.sampled_from(
    [
        *("it", "it's", "that", "that one", "a door", "the uh the door", "top"),
        *("the door that is open", "the door <0.9> by [it|B1]", "the door by [a door|D1] there"),
    ]
)
LATER = st.sampled_from(["", "is red", "'s red", "and [it|D1] is", "/ f: [that|D1] ?", "<2> go"])


@settings(max_examples=300)
@given(EARLIER, PHRASE, PHRASE, LATER, LATER, st.booleans(), st.booleans())
def test_a_phrase_and_what_follows_never_change_its_features(
    earlier, one, other, one_rest, other_rest, is_nested, is_typed
):
    def features(phrase, rest):
        said = f"[{phrase}|D1]"
        said = f"[the button by {said}|B2]" if is_nested else said
        scene = {"objects": OBJECTS, "walls": WALLS, "poses": small_dialog("d").scene.poses}
        onset = make_dialog(f"g: look {earlier} {'the button by' * is_nested} x").words["g"][-1]
        corpus = Settings(times="nominal" if is_typed else "real")
        found = targets(f"g: look {earlier} {said} {rest}", corpus, typed=is_typed, **scene)
        (own,) = (target for target in found if target.mention.span.start == onset.span.start)
        # A false start counts as part of the phrase, so both must begin at the same word.
        return own.begins, own.features

    (begins, found), (other_begins, expected) = features(one, one_rest), features(other, other_rest)
    assume(begins == other_begins)
    assert found == expected
