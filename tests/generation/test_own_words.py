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
SHARED = parse_settings("[scene]\nshared_ids = true")
TRAINING = [make_dialog("g: [the red gate|A] and [the gate with a knob|A]", n) for n in "ab"]


def texts(before, phrase, after="", settings=SETTINGS, training=(), scene=SCENE):
    """For each frame, of the target that follows `before`."""
    dialog = make_dialog(f"{before} {phrase} {after}", **scene)
    earlier = len(own_words_of([make_dialog(before, **scene)], settings))
    material = list(own_words_of([dialog], settings, training).values())[earlier]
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
    learned = {"settings": SHARED, "training": TRAINING}
    assert texts(before, phrase, later, **learned) == texts(before, "[the red door|A]", **learned)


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


def test_a_shared_object_gets_the_training_dialogs_words_until_this_pair_has_its_own():
    def text(before):
        return texts(before, "[it|A]", settings=SHARED, training=TRAINING)["the/noun/+"]

    assert text("g: open") == "the red gate with a knob"
    assert text("f: [the wooden hatch|A] / g: open") == "the wooden hatch with a knob"


@pytest.mark.parametrize(("other", "text"), [("-1", "the large one"), ("1", "the black one")])
def test_of_the_words_for_like_objects_it_takes_those_that_fit_no_neighbour(other, text):
    def dot(name, size, shade):
        return SceneObject(name, "dot", extra={"size": size, "shade": shade})

    settings = parse_settings('[scene]\nsize_column = "size"\nshade_column = "shade"')
    script = "g: [a black dot|A] [a large dot|A] [a black dot|B] [a large dot|C]"
    things = [dot("A", "1", "-1"), dot("B", "-1", "-1"), dot("C", "1", "1")]
    training = [make_dialog(script, name, objects=things) for name in "abc"]
    scene = {"objects": [dot("A", "1", "-1"), dot("N", other, other)]}
    assert texts("g: see", "[it|A]", "", settings, training, scene)["the/one/+"] == text


def test_an_attribute_that_is_an_adjective_needs_no_training():
    def door(name, colour):
        return SceneObject(name, "door", extra={"colour": colour, "state": "open"})

    settings = parse_settings('[scene]\nfeatures = ["state", "colour"]')
    scene = {"objects": [door("A", "Red"), door("B", "blue")]}
    assert texts("g: see", "[it|A]", "", settings, (), scene)["the/one/+"] == "the open red one"


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("the one with a knob on the left", "the one with a knob"),
        ("the one that has two knobs", "the one that has two knobs"),
        ("the one with lots of knobs", "the one with lots of knobs"),
        ("the one that looks like it", None),
        ("the one next to the hatch", None),
        ("the door w the knob", None),
        ("the door darker", None),
        ("the one on the with table", None),
    ],
)
def test_only_what_stays_true_and_is_tidy_is_said_again(said, text):
    dialog = make_dialog(f"f: [{said}|A] / g: open [it|A]", objects=[SceneObject("A", "door")])
    modifier = list(own_words_of([dialog]).values())[-1].modifier
    assert (modifier and " ".join(("the one", *modifier.words))) == text


def test_a_description_that_cannot_be_said_gives_way_to_another_and_not_to_a_pronoun():
    dialog = make_dialog("g: open [the door|A]", objects=[SceneObject("A", "door")])
    own, borrowing = own_words_of([dialog]), materials_of([dialog])
    answers = {"frame": "the/one/+", "alternatives": "none/it/- the/noun/-", "text": None}
    chosen = pd.DataFrame({**answers, "system": ["trees", "random"], "item": next(iter(own))})
    said = realized(chosen, corpus_of([dialog]), own, borrowing, ["trees"])
    assert said["own_text"].tolist() == ["the door", "it"]


def test_what_is_known_only_by_name_is_not_called_after_a_part():
    scene = {"objects": [SceneObject("A", "bay", name="green bay")]}
    said = texts("f: [the wee dent|A] / g: see", "[it|A]", scene=scene)
    assert (said["the/noun/+"], said["the/noun/-"]) == ("the green bay", "the bay")


def test_a_noun_from_elsewhere_gives_way_to_this_dialogs_gender():
    settings = parse_settings('language = "de"\n[scene]\nshared_ids = true')
    scene = {"objects": [SceneObject("A", "teil")]}
    training = [make_dialog("g: nimm [den braunen Stein|A]", name, **scene) for name in "ab"]

    def text(before):
        return texts(before, "[ihn|A]", "", settings, training, scene)["the/none/+"]

    assert (text("g: nimm"), text("g: [das braune|A] nimm")) == ("den braunen", "das braune")


@pytest.mark.parametrize(
    ("colour", "y", "text"),
    [
        ("red", -1, "the red door on the left"),
        ("blue", -1, "the red door"),
        ("red", 9, "the red door"),
    ],
)
def test_a_place_is_added_where_a_visible_neighbour_fits_the_words_too(colour, y, text):
    things = [SceneObject("A", "door", 1, 1), SceneObject("B", "door", 1, y)]
    before = f"f: [the red door|A] and [the {colour} door|B] / g: open"
    assert texts(before, "[it|A]", scene={**SCENE, "objects": things})["the/noun/+"] == text
