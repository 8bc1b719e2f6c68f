"""The model listener learns what words mean, and the answer cannot reach it."""

import random
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.scene import SceneObject
from pipeline.corpus.settings import SceneSettings
from pipeline.evaluation.listening import listened
from pipeline.evaluation.metrics import listener_scores
from pipeline.listener.attention import Attention, moments
from tests.analysing import LINEUP, VOCABULARY, corpus_of
from tests.builders import make_dialog
from tests.generation.test_own_words import EARLIER, LATER

SCENE = SceneSettings(size_column="size")
SIZES = {"tiny": "-1", "medium": "0", "huge": "1"}


def dialog(name, words=tuple(SIZES)):
    """Any ID may have any size. One is described, and then taken up."""
    draw = random.Random(name)
    ids = dict(zip(words, draw.sample("ABC", 3), strict=True))
    sizes = zip(ids.values(), SIZES.values(), strict=True)
    things = [SceneObject(each, "dot", extra={"size": size}) for each, size in sizes]
    word = draw.choice(words)
    return make_dialog(
        f"g: see [a {word} dot|{ids[word]}] take [it|{ids[word]}]", name, objects=things
    )


TRAINING = [dialog(f"a{n}") for n in range(60)]
TESTED = [dialog(f"b{n}") for n in range(30)]


def found(tested=TESTED, training=TRAINING, scene=SCENE, text="the dot"):
    test = corpus_of(tested)
    rows = [(t.item, "trees", "a frame", text, " ".join(t.phrase.words)) for t in test.targets]
    said = pd.DataFrame(rows, columns=["item", "system", "frame", "own_text", "human_text"])
    return listened(said, test, training, scene)


def rates(**options):
    return listener_scores(found(**options), LINEUP).rates


def test_words_and_pronouns_lead_to_the_target_and_an_empty_phrase_does_not():
    shares = rates()
    assert shares["human"] == 1 and shares["by chance"] == pytest.approx(1 / 3)
    assert 0.55 < shares["no phrase"] < 0.8 and shares["trees"] < 0.8
    assert rates(text="")["trees"] == 0


def test_objects_that_nothing_tells_apart_share_the_credit():
    first = found(scene=SceneSettings()).query("source == 'human' and text != 'it'")
    assert list(first["found"]) == pytest.approx([1 / 3] * 30) and set(first["picked"]) == {""}


def test_a_word_is_known_by_this_dialog_or_for_a_shared_object_by_others():
    things = [SceneObject(each, "dog") for each in "ABC"]
    names = {"A": "husky", "B": "poodle", "C": "beagle"}

    def named(name, names):
        order = random.Random(name).sample([*names] * 2, 6)
        script = " and ".join(f"[the {names[each]}|{each}]" for each in order)
        return make_dialog(f"g: {script}", name, objects=things)

    training = [named(f"a{n}", names) for n in range(12)]
    shared = SceneSettings(shared_ids=True)
    assert rates(tested=[named("b", names)], training=training, scene=shared)["human"] == 1
    new = named("b", {"A": "wolf", "B": "sheep", "C": "bear"})
    heard = found([new], training, SceneSettings()).query("source == 'human'")
    assert heard["found"][heard["text"].duplicated()].min() == 1 > heard["found"].iloc[0]


def test_targets_outside_the_scene_are_left_out_and_no_scene_gives_no_listener():
    stray = make_dialog("g: see [a huge dot|Z]", "z", objects=TESTED[0].scene.objects)
    assert listener_scores(found([*TESTED, stray]), LINEUP).n == 60
    bare = [replace(each, scene=replace(each.scene, objects=())) for each in TRAINING]
    assert listener_scores(found(training=bare), LINEUP).n == 0


@given(st.lists(EARLIER, max_size=3), st.sampled_from(["[it|A]", "[the old K|K]"]), LATER)
def test_neither_the_target_nor_what_follows_changes_what_it_knows(earlier, phrase, later):
    def moment(rest):
        things = [SceneObject("A", "door", 1, 1), SceneObject("K", "knob", 2, 0)]
        said = make_dialog(f"f: well {' so '.join(earlier)} / g: open {rest}", objects=things)
        own = [each for each in said.mentions if each.speaker == "g"]
        return next(moments(Attention(said, SCENE, VOCABULARY), own, lambda m: (m, m.first)))[1]

    assert moment(f"{phrase} {later}") == moment("[a gate|A]")
