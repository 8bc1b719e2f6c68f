from dataclasses import replace

import pytest

from pipeline.corpus.dialog import Word
from pipeline.corpus.scene import Pose, SceneObject
from pipeline.errors import SiturefError
from pipeline.evaluation.predictions import context_lines, predicted
from pipeline.span import Span
from pipeline.systems.lineup import lineup_with, make_system
from tests.analysing import corpus_of, own_words_of
from tests.builders import as_workbook, make_dialog

CORPUS = corpus_of([make_dialog("g: open [the door|D] and close [it|D]")])
FIRST, SECOND = (target.item for target in CORPUS[0])


def last_context(dialog):
    return list(context_lines(corpus_of([dialog]), own_words_of([dialog])))[-1]


def turns(dialog):
    return [(turn["speaker"], turn["text"]) for turn in last_context(dialog)["turns"]]


def test_a_context_ends_where_the_gap_begins():
    dialog = make_dialog("f: which one / g: open the uh [the red door|D] please")
    assert turns(dialog) == [("f", "which one"), ("g", "open")]


def test_a_context_is_the_same_whatever_the_answer():
    one, other = (make_dialog(f"g: open [{said}|D] now") for said in ("it's", "the big red door"))
    assert last_context(one) == last_context(other)


def test_what_another_says_during_the_phrase_is_left_out():
    dialog = make_dialog("g: open [it|D]")
    overlapped = replace(dialog, words={**dialog.words, "f": (Word(Span(1.3, 1.5), "this"),)})
    assert turns(overlapped) == [("g", "open")]


def test_a_phrase_that_opens_a_message_has_an_empty_turn():
    assert turns(make_dialog("g: look / g: [it|D] is", typed=True)) == [("g", "look"), ("g", "")]


def test_a_context_has_the_scene_as_it_stands_and_training_has_the_answers():
    door = SceneObject("D", "door", 1, 2, image="d.png", extra={"colour": "red"}, until=9.0)
    things = [door, SceneObject("later", "box", since=9.0), SceneObject("X", "box", speaker="f")]
    dialog = make_dialog("g: open [The door|D]", objects=things, poses=[Pose(0, 3, 4, 90)])
    given = corpus_of([dialog])._replace(pictures={dialog.name: "scene.png"})
    (asked,), (taught,) = (context_lines(given, each) for each in (own_words_of([dialog]), None))
    shown = {name: getattr(door, name) for name in "id category name x y image extra".split()}
    assert (asked["objects"], asked["pose"].x, asked["picture"]) == ([shown], 3, "scene.png")
    assert (taught["frame"], taught["text"]) == ("the/noun/-", "the door")
    assert taught.keys() ^ asked.keys() == {"frame", "text", "group", "true_modifier", "own_words"}


def test_a_context_has_the_mentions_that_have_ended_and_where_they_stand():
    context = last_context(make_dialog("f: so [both|D,E] / g: [the [red|R] door by [it|E]|D]"))
    spans = [
        (m.referents, context["turns"][m.turn]["text"][m.start : m.end])
        for m in context["mentions"]
    ]
    assert spans == [(("D", "E"), "both"), (("R",), "red")]


def test_a_long_dialog_keeps_the_last_few_mentions_of_each_object():
    script = f"g: {'[a box|B] [a door|D] [a cat|C] ' * 9} {'so ' * 300} [it|D]"
    mentions = last_context(make_dialog(script, objects=[SceneObject("B", "box")]))["mentions"]
    assert [(each.text, each.turn) for each in mentions] == [("a box", None), ("a door", None)] * 5


def test_a_table_may_give_frames(tmp_path):
    chosen = read(tmp_path, f"item,frame\n{FIRST},The / Noun / +\n{SECOND},none/it/-\n")
    assert list(chosen["frame"]) == ["the/noun/+", "none/it/-"]
    with pytest.raises(SiturefError, match=r"line 3: .* no frame"):
        read(tmp_path, f"item,frame\n{FIRST},a/noun/-\n{SECOND},the/it/-\n")
    with pytest.raises(SiturefError, match="no column text or frame"):
        read(tmp_path, f"item,phrase\n{FIRST},it\n")


def test_a_table_may_be_a_workbook(tmp_path):
    expected = read(tmp_path, f"item,text\n{FIRST},the door\n{SECOND},it\n")
    entrant = lineup_with({"own": str(as_workbook(tmp_path / "own.csv"))})["own"]
    assert predicted(entrant, make_system(entrant, 0), CORPUS).equals(expected)


def read(tmp_path, text):
    (tmp_path / "own.csv").write_text(text, encoding="utf-8")
    entrant = lineup_with({"own": str(tmp_path / "own.csv")})["own"]
    return predicted(entrant, make_system(entrant, 0), CORPUS)


def test_texts_pass_through_the_normaliser(tmp_path):
    phrases = read(tmp_path, f'Item;Text\n{FIRST};"The, uh, red door."\n{SECOND};my door\n')
    assert list(phrases["text"]) == ["the red door", "my door"]
    assert list(phrases["frame"]) == ["the/noun/+", "no frame"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (f"{FIRST},it", f"have no row, such as {SECOND}"),
        (f"{FIRST},it\n{SECOND},it\nd09_1_D,it", "no test targets, such as d09_1_D"),
        (f"{FIRST},it\n{SECOND},it\n{FIRST},that", "line 4: .* two texts"),
        (f"{FIRST},it\n{SECOND},uh", "line 3: .* no text"),
    ],
)
def test_a_table_that_does_not_fit_the_items_is_refused(tmp_path, rows, message):
    with pytest.raises(SiturefError, match=message):
        read(tmp_path, f"item,text\n{rows}\n")
