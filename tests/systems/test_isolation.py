"""A user's class is kept from the answers, and cannot take the run down with it."""

import sys
from dataclasses import replace

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pipeline.corpus.dialog import Word
from pipeline.corpus.scene import Pose, SceneObject
from pipeline.errors import SiturefError
from pipeline.evaluation.cross_validation import run_fold
from pipeline.evaluation.predictions import predicted
from pipeline.span import Span
from pipeline.systems.lineup import TREES, lineup_with
from pipeline.systems.situations import fitted, frames_of, situations_of
from tests.analysing import corpus_of
from tests.builders import make_dialog, small_dialog
from tests.systems import unruly
from tests.systems.toy import LastWord

TRAINING = corpus_of([small_dialog(f"d0{number}") for number in range(5)])
TESTED = corpus_of([small_dialog(f"t0{number}") for number in range(2)])
POSIX = pytest.mark.skipif(sys.platform == "win32", reason="it has neither signals nor fork")


def own(name, module="unruly"):
    return lineup_with({"mine": f"tests.systems.{module}:{name}"})["mine"]


def answers(entrant):
    return predicted(entrant, fitted(entrant, TRAINING, 0), TESTED)


def all_at_once(kind):
    """As a built-in system is asked."""
    system = kind(0)
    system.fit(situations_of(TRAINING), frames_of(TRAINING.targets))
    return predicted(replace(TREES, name="mine"), system, TESTED)


def test_an_honest_class_answers_as_if_asked_at_once():
    assert_frame_equal(answers(own("LastWord", "toy")), all_at_once(LastWord))


def test_a_cheat_finds_no_answer_in_later_items_nor_in_an_earlier_fold():
    unguarded = all_at_once(unruly.Cheat)
    assert (unguarded["frame"] == unguarded["human"]).mean() > 0.6
    assert set(answers(own("Cheat"))["frame"]) == {unruly.GUESS}
    folds = (run_fold({"mine": own("Cheat")}, TRAINING, "usual", fold, 0) for fold in range(2))
    assert set(pd.concat(folds)["frame"]) == {unruly.GUESS}


def test_nothing_in_its_process_leads_to_a_dialog_or_a_target():
    entrant, unguarded = own("Rummaging"), unruly.Rummaging(0)
    unguarded.fit(situations_of(TRAINING), None)
    system = fitted(entrant, TRAINING, 0)
    predicted(entrant, system, TESTED._replace(targets=TESTED.targets[:1]))
    unguarded.predict(situations_of(TESTED))
    assert system.describe() == "found 0" != unguarded.describe()


def test_the_context_of_an_item_outside_the_call_is_refused(monkeypatch):
    monkeypatch.setenv("LATER_ITEM", later := TESTED.targets[1].item)
    with pytest.raises(SiturefError, match=rf"Asking, line \d+: .*{later} is not among the items"):
        answers(own("Asking"))


def test_a_wave_has_one_item_of_each_dialog_in_order():
    waves = situations_of(TESTED).waves()
    for name in TESTED.dialogs:
        items = [target.item for target in TESTED.targets if target.dialog == name]
        found = [[item for item in wave if item in items] for wave in waves]
        assert found[: len(items)] == [[item] for item in items]


def test_a_copy_has_the_same_situations():
    door = SceneObject("D", "door", 1.0, 2.0, image="d.png", extra={"colour": "red"})
    dialog = make_dialog("g: [a door|D] / g: [it|D]", objects=[door], poses=[Pose(0, 3, 4, 90)])
    whole = situations_of(corpus_of([dialog]))
    copy = whole.only([item := whole.features.index[1]])
    assert copy.context(item) == whole.context(item)
    assert_frame_equal(copy.features, whole.features[1:])


def test_a_phrase_is_asked_before_one_that_hears_its_false_start():
    dialog = make_dialog("g: open the uh [the door|D] / f: [it|D]")
    door, it = dialog.mentions
    between = Span(door.span.start - 0.02, door.span.start - 0.01)
    words = {**dialog.words, "f": (Word(between, "it"),)}
    corpus = corpus_of([replace(dialog, words=words, mentions=(replace(it, span=between), door))])
    interruption, restarted = (target.item for target in corpus.targets)
    situations = situations_of(corpus)
    assert situations.context(interruption).turns[0].text.startswith("open the")
    assert situations.waves() == [[restarted], [interruption]]


def test_a_class_that_forgets_its_seed_still_answers_alike():
    assert_frame_equal(answers(own("Careless")), answers(own("Careless")))


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("_exit", r"Ending: the process of the system mine ended in predict \(exit code 0\)"),
        ("exit", r"Ending, line \d+: the system mine failed with SystemExit"),
        pytest.param("crash", "mine ended in predict .*Segmentation fault", marks=POSIX),
        pytest.param("fork", "mine ended in predict", marks=POSIX),
    ],
)
def test_a_class_that_ends_its_process_is_named(how, message, monkeypatch, capfd, tmp_path):
    monkeypatch.setenv("ENDING", how)
    monkeypatch.setenv("DISMISSED", str(tmp_path / "dismissed"))
    with pytest.raises(SiturefError, match=message):
        answers(own("Ending"))
    (tmp_path / "dismissed").touch()
    assert "last words" in capfd.readouterr().err
