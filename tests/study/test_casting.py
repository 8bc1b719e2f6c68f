from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.frame import Frame
from pipeline.corpus.scene import Pose, SceneObject
from pipeline.corpus.settings import SceneSettings, Settings
from pipeline.design.casting import ANTECEDENT, INDISTINCT, OVERLAPPING, PART
from pipeline.design.gaps import MISMARKED
from pipeline.generation.realization import realize
from pipeline.span import Span
from tests.analysing import SETTINGS, VOCABULARY, cast, items
from tests.builders import make_dialog

GIVER = Settings(directors=("g",))
SHARED = replace(GIVER, scene=SceneSettings(shared_ids=True))
DOORS = [SceneObject(name, "door", 1, at + 1) for at, name in enumerate("ABC")]
POSES = [Pose(0, 0, 0, 0)]
# Each has the two doors the other way round.
BOARDS = [
    SceneObject(name, "door", side * turn, 0, speaker=who)
    for who, turn in (("g", 1), ("f", -1))
    for name, side in (("A", -1), ("B", 1))
]


def strict(dialog, settings=GIVER, **more):
    """Under a seed that blanks the last target, if one does."""
    runs = [cast(dialog, settings, "strict", seed, **more)[-1] for seed in range(8)]
    return next(run for run in runs if run[0].left_out != ANTECEDENT)


def say(material, frame):
    return realize(Frame.parse(frame), material, VOCABULARY)


def test_of_nested_targets_the_outermost_is_judged():
    script = "g: take [[the box|A] by [the door|B]|C] to [it|A]"
    found = items(make_dialog(script, objects=DOORS, poses=POSES))
    assert [item.left_out for item in found] == ["", OVERLAPPING, OVERLAPPING, ""]


def test_a_target_that_cannot_be_judged_hides_no_other():
    found = items(make_dialog("g: take [[the red box|A] uh|B|det=the|head=noun|mod=-]"))
    assert [(item.referent, item.left_out) for item in found] == [("B", ""), ("A", OVERLAPPING)]
    found = items(make_dialog("g: my [red [box|A|det=none|head=noun|mod=+]|B]"))
    assert found[0].left_out == MISMARKED
    assert found[1].left_out != OVERLAPPING


@pytest.mark.parametrize(
    ("script", "text"),
    [
        ("f: [the red door|A] / g: open [it|A]", "the red door"),
        ("f: [the red door|A] [the old one|A] / g: open [it|A]", "the old door"),
        ("f: [the left red door|A] / g: open [it|A]", "the red door"),
        # Blanked, later, or true only from one side.
        ("f: yes / g: [the red door|A] open [it|A]", None),
        ("g: open [it|A] / f: [the red door|A]", None),
        ("f: [the door on my left|A] / g: open [it|A]", None),
        ("f: [the door by [that one|B]|A] / g: open [it|A]", None),
    ],
)
def test_an_added_modifier_comes_only_from_an_earlier_phrase_in_view(script, text):
    _, material = cast(make_dialog(script, objects=BOARDS), GIVER)[-1]
    assert say(material, "the/noun/+") == text


def test_training_dialogs_lend_words_only_if_their_ids_are_shared():
    script = "g: [the biggest one|A] [the red hatch|A] [the hatch|A]"
    training = [make_dialog(script, name, objects=BOARDS) for name in ("d02", "d03")]
    dialog = make_dialog("f: yes / g: open [it|A]", objects=BOARDS)
    lent, unlent = (cast(dialog, each, training=training)[0][1] for each in (SHARED, GIVER))
    assert (say(lent, "the/noun/+"), say(unlent, "the/noun/+")) == ("the red door", None)
    assert say(strict(dialog, SHARED, training=training)[1], "a/noun/+") == "a red hatch"
    # The noun of a single dialog may be its speakers' nickname.
    assert say(strict(dialog, SHARED, training=training[:1])[1], "a/noun/+") == "a red door"


def test_an_object_that_nobody_has_described_gets_the_words_for_its_like():
    def dot(name, size):
        return SceneObject(name, "dot", extra={"size": str(size)})

    settings = replace(GIVER, scene=SceneSettings(size_column="size"))
    script = "g: [a larger dot|A] [a larger dot|A] [a large dot|A] [a tiny dot|B]"
    training = [make_dialog(script, n, objects=[dot("A", 0.9), dot("B", -1)]) for n in "xyz"]
    for size, text in ((1, "the large dot"), (-0.9, "the tiny dot"), (0, None)):
        dialog = make_dialog("g: take [it|C]", objects=[dot("C", size)])
        assert say(cast(dialog, settings, training=training)[0][1], "the/noun/+") == text


@pytest.mark.parametrize(
    ("script", "frame", "text"),
    [
        ("g: open [the red hatch|A]", "that/noun/-", "that hatch"),
        ("g: open [this red one|A]", "that/noun/-", "this door"),
        ("f: [the old hatch|A] / g: open [the red one|A]", "a/noun/+", "a red hatch"),
        ("f: [the old hatch|A] / g: open [it|A]", "the/noun/+", "the old hatch"),
        ("f: [the oak|A] / g: open [the oak one|A]", "the/noun/+", "the oak door"),
        ("g: open [the edge of the hatch|A]", "the/noun/-", "the door"),
        ("g: open [it|A]", "the/noun/+", "the door on the left"),
        ("g: open [it|A] / f: [the old one|A]", "the/noun/+", "the old door"),
        ("g: open [it|A] / f: [the hatch|A]", "the/noun/-", "the hatch"),
        ("f: [the hatches|A] / g: open [it|A]", "the/noun/-", "the door"),
    ],
)
def test_strictly_an_item_has_one_vocabulary(script, frame, text):
    assert say(strict(make_dialog(script, objects=DOORS, poses=POSES))[1], frame) == text


def test_a_word_that_one_typist_alone_uses_is_not_lent():
    chat = " / ".join(f"{who}: {'so red so ' * 600}" for who in "fg")
    for word, text in (("red", "the red door"), ("rxq", None)):
        script = f"{chat} / f: [the {word} one|A] / g: open [it|A]"
        dialog = make_dialog(script, objects=BOARDS, typed=True)
        assert say(cast(dialog, GIVER)[-1][1], "the/noun/+") == text


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("the balck door", "the black door"),
        ("thhe blck door", "the black door"),
        ("the blank door", "the blank door"),
        ("the blackish door", "the blackish door"),
    ],
)
def test_a_slip_is_put_right_for_all_options(typed, shown):
    usual = " / ".join(f"{who}: [the black door|B]" for who in "fgfgf")
    _, material = cast(make_dialog(f"{usual} / g: open [{typed}|A]", objects=DOORS), GIVER)[-1]
    assert say(material, "the/noun/+") == shown
    assert say(material, "that/noun/+") == shown.replace("the", "that")


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ("the tip of green bay", PART),
        ("the wee dent", PART),
        ("the green inlet", ""),
        ("the bay", ""),
        ("it", ""),
    ],
)
def test_strictly_a_phrase_must_mean_the_whole_object(said, reason):
    bay = [SceneObject("A", "bay", name="green bay")]
    assert (
        strict(make_dialog(f"f: [green bay|A] / g: go to [{said}|A]", objects=bay))[0].left_out
        == reason
    )


def test_strictly_a_target_must_be_told_from_its_neighbours():
    def last(script, things=BOARDS):
        item, _ = strict(make_dialog(script, objects=things))
        return item.left_out, item.known_as

    first = "f: yes / g: open [the red door|A]"
    assert last(first) == (INDISTINCT, "")
    assert last(first, [replace(row, image=f"{row.id}.png") for row in BOARDS]) == ("", "")
    assert last(first, DOORS) == ("", "")
    assert last("f: [the red door|A] / g: open [it|A]") == ("", "the red door")
    assert last("f: [the hatch|A] / g: open [it|A]") == ("", "the hatch")
    assert last("f: [the door|A] / g: open [it|A]") == (INDISTINCT, "")
    # It is in the middle for both by chance, and no word of the dialog goes by that.
    middle = SceneObject("C", "door", 0, 0)
    assert last(first.replace("|A", "|C"), [*BOARDS, middle]) == (INDISTINCT, "")


PHRASES = ["[it|{}]", "[the red door|{}]", "[the door by [that one|B]|{}]", "[both|{},C]"]
mentions = st.tuples(st.sampled_from("gf"), st.sampled_from(PHRASES), st.sampled_from("AB"))


@given(st.lists(mentions, min_size=1, max_size=12), st.integers(0, 9), st.floats(0, 1.5))
def test_no_gap_hides_an_antecedent_or_another_gap(said, seed, delay):
    script = " / ".join(f"{who}: see {phrase.format(name)}" for who, phrase, name in said)
    dialog = make_dialog(script, objects=DOORS, poses=POSES)

    def late(part, speaker):
        """The speakers then overlap."""
        shift = delay * (speaker == "f")
        return replace(part, span=Span(part.span.start + shift, part.span.end + shift))

    words = {who: tuple(late(word, who) for word in own) for who, own in dialog.words.items()}
    moved = sorted((late(m, m.speaker) for m in dialog.mentions), key=lambda m: m.span.start)
    dialog = replace(dialog, words=words, mentions=tuple(moved))
    for protocol in ("paper", "strict"):
        blanked = [item for item in items(dialog, SETTINGS, protocol, seed) if not item.left_out]
        assert not any(one.gap.overlaps(other.gap) for one, other in combinations(blanked, 2))
    for item in blanked:
        earlier = [m for m in moved if m.span.start < item.phrase.start - 0.001]
        for antecedent in [m for m in earlier if item.referent in m.referents][-1:]:
            assert not any(other.gap.overlaps(antecedent.span) for other in blanked)


def test_items_alternate_from_a_seeded_start_whatever_their_form():
    script = "g: " + " so ".join(["[it|A]", "[the red door|A]", "[that|A]"] * 2)
    dialog = make_dialog(script, objects=DOORS, poses=POSES)
    patterns = {
        "".join("-" if item.left_out else "x" for item in items(dialog, SETTINGS, "strict", seed))
        for seed in range(8)
    }
    assert patterns == {"x-x-x-", "-x-x-x"}
