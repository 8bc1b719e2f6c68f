"""A system's own words take nothing from the phrase, or from anything later."""

from itertools import product

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.frame import Det, Frame, Head, Mod
from pipeline.corpus.scene import Pose, SceneObject
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.evaluation.predictions import realized
from pipeline.generation.realization import first_sayable
from pipeline.loading.settings_file import parse_settings
from tests.analysing import SETTINGS, corpus_of, materials_of, own_words_of
from tests.builders import make_dialog

FRAMES = [frame for slots in product(Det, Head, Mod) if (frame := Frame(*slots)).is_sayable]
SCENE = {
    "objects": [SceneObject("A", "door", 1, 1), SceneObject("K", "knopf", 1, -1)],
    "poses": [Pose(0, 0, 0, 0)],
}
GERMAN = parse_settings('language = "de"')


def texts(before, phrase, after="", settings=SETTINGS):
    """For each frame, of the target that follows `before`."""
    dialog = make_dialog(f"{before} {phrase} {after}", **SCENE)
    earlier = len(own_words_of([make_dialog(before, **SCENE)], settings))
    material = list(own_words_of([dialog], settings).values())[earlier]
    vocabulary = Vocabulary(settings.lexicon)
    return {str(frame): first_sayable([frame], material, vocabulary)[1] for frame in FRAMES}


EARLIER = st.sampled_from(["[the old hatch|A]", "[the hatch one|A]", "[it|A]", "okay", "[a K|K]"])
PHRASES = st.sampled_from(
    ["[it|A]", "[it's|A]", "[them|A]", "[this hatch one|A]", "[the old|A]", "[a door by [it|K]|A]"]
)
LATER = st.sampled_from(["", "is red", "with a knob", "/ f: [the hatch door|A]", "/ f: [a gate|A]"])


@given(st.lists(EARLIER, max_size=3), st.sampled_from(["so", "open", "there is"]), PHRASES, LATER)
def test_neither_the_phrase_nor_what_follows_changes_its_own_texts(earlier, verb, phrase, later):
    before = f"f: well {' so '.join(earlier)} / g: {verb}"
    assert texts(before, phrase, later) == texts(before, "[the red door|A]")


@pytest.mark.parametrize(
    ("before", "phrases"),
    [
        ("g: drück", ["[ihn|K]", "[die rote Taste|K]", "[einen Knopf|K]"]),
        ("g: geh weg", ["von [ihr|K]", "vom [Knopf|K]", "[vom Ding|K]"]),
    ],
)
def test_only_the_case_is_taken_over(before, phrases):
    first, *others = (texts(before, phrase, settings=GERMAN) for phrase in phrases)
    assert first["the/noun/-"] in ("den Knopf", "dem Knopf")
    assert all(each == first for each in others)


@pytest.mark.parametrize(
    ("before", "text"),
    [
        ("g: open", "the door on the left"),
        ("f: [the old hatch|A] / g: open", "the old hatch"),
        ("g: [the old one|A] and [the hatch|A] open", "the old hatch"),
    ],
)
def test_own_words_come_from_earlier_descriptions_or_the_scene(before, text):
    assert texts(before, "[the red gate|A]")["the/noun/+"] == text


@pytest.mark.parametrize(
    ("judged", "shown"), [(["a"], "the red gate"), (["a", "b"], "the door on the left")]
)
def test_frames_borrow_only_while_no_judged_system_writes_texts(judged, shown):
    dialog = make_dialog("g: open [the red gate|A]", **SCENE)
    own, borrowing = own_words_of([dialog]), materials_of([dialog])
    answers = {"system": ["a", "b"], "frame": "the/noun/+", "text": [None, "the big door"]}
    chosen = pd.DataFrame({**answers, "item": next(iter(own)), "alternatives": None})
    said = realized(chosen, corpus_of([dialog]), own, borrowing, judged)
    assert said["own_text"].tolist() == ["the door on the left", "the big door"]
    assert said["text"].tolist() == [shown, "the big door"]
