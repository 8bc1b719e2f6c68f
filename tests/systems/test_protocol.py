"""What every system is held to, and what is done with one that breaks the protocol."""

import random
from dataclasses import replace
from functools import cache

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pipeline.corpus.frame import NO_FRAME, Frame
from pipeline.corpus.scene import Pose
from pipeline.errors import SiturefError
from pipeline.evaluation.predictions import predicted
from pipeline.formats.tables import write_table
from pipeline.seeding import seeded
from pipeline.systems import System
from pipeline.systems.lineup import lineup_with, make_system, parse_own_systems
from pipeline.systems.situations import choices_of, fitted, situations_of
from tests.analysing import LINEUP, SETTINGS, corpus_of
from tests.builders import OBJECTS, make_dialog, small_dialog

TRAINING = corpus_of([small_dialog(f"d{number}") for number in range(8)])
TESTED = corpus_of([small_dialog("tested")])
ANSWER = ["frame", "text", "pronoun"]
FORMS = ("it", "that one", "the door", "a red button", "the big one on the left")


class Peeking(System):
    """Reads each item's answer in the next item's situation."""

    def predict(self, situations):
        told = situations.features["own_last_frame"].shift(-1)
        return told.fillna("the/noun/-").to_frame("frame")


class Trial:
    """A fitted system. A table is written afresh for the items that it is asked about."""

    def __init__(self, name, folder):
        self.table = folder / "own.csv"
        sources = {"own": str(self.table), "toy": "tests.systems.toy:LastWord"}
        self.entrant = lineup_with(sources)[name]
        self.system = fitted(self.entrant, TRAINING, seed=3)

    def answers(self, given, system=None):
        rows = [(target.item, seeded(target.item).choice(FORMS)) for target in given.targets]
        write_table(self.table, ("item", "text"), rows)
        found = predicted(self.entrant, system or self.system, given)
        return found.set_index("item")[ANSWER].astype(object).fillna("")


@pytest.fixture(scope="module", params=[*LINEUP, "own", "toy"])
def trial(request, tmp_path_factory):
    return Trial(request.param, tmp_path_factory.mktemp("system"))


@cache
def futures(seed):
    """Dialogs that are the same up to one phrase's onset, and differ in it and in all later."""
    draw = random.Random(seed)

    def turns(count):
        return [
            draw.choice(("g: open [{}|{}]", "g: [{}|{}] is near", "f: i see [{}|{}]")).format(
                draw.choice(FORMS), draw.choice(OBJECTS[:3]).id
            )
            for _ in range(count)
        ]

    past, line = turns(draw.randint(0, 6)), draw.choice(("g: go to [{}|B1]", "g: [{}|B1] is red"))
    onset = make_dialog(" / ".join([*past, line.format("it")])).mentions[-1].span.start
    found = []
    for phrase in FORMS:
        later = onset + draw.uniform(0.01, 2)
        poses = [Pose(0.0, 0.0, 0.0, 10.0), Pose(later, draw.random(), 3.0, draw.randrange(360))]
        moved = [
            replace(OBJECTS[0], until=later),
            replace(OBJECTS[0], x=draw.random(), since=later),
        ]
        script = " / ".join([*past, line.format(phrase), *turns(draw.randint(1, 3))])
        dialog = make_dialog(script, objects=[*moved, *OBJECTS[1:]], poses=poses)
        corpus = corpus_of([dialog])
        found.append((next(t.item for t in corpus[0] if t.mention.span.start == onset), corpus))
    return found


def check_blind(trial):
    for seed in range(6):
        answers = {tuple(trial.answers(corpus).loc[item]) for item, corpus in futures(seed)}
        assert len(answers) == 1


def check_each_answer_stands_alone(trial):
    targets = TESTED.targets
    alone = pd.concat([trial.answers(TESTED._replace(targets=[target])) for target in targets])
    assert_frame_equal(alone, trial.answers(TESTED))
    assert_frame_equal(trial.answers(TESTED._replace(targets=targets[::-1]))[::-1], alone)


def test_it_answers_every_item_and_again_alike(trial):
    answers = trial.answers(TESTED)
    assert list(answers.index) == [target.item for target in TESTED[0]]
    assert all(Frame.parse(f).is_sayable for f in set(answers["frame"]) - {"", NO_FRAME})
    again = fitted(trial.entrant, TRAINING, seed=3)
    assert_frame_equal(trial.answers(TESTED, again), answers)


def test_it_cannot_see_its_own_phrase_or_anything_later(trial):
    """The rest of the phrase's unit is held still here, since centering may see that."""
    check_blind(trial)


def test_no_answer_depends_on_another_item(trial):
    check_each_answer_stands_alone(trial)


@pytest.mark.parametrize(
    "trial", [name for name, each in LINEUP.items() if each.model_file], indirect=True
)
def test_a_stored_model_answers_as_the_fitted_one(trial, tmp_path):
    trial.system.save(tmp_path / trial.entrant.model_file, SETTINGS)
    loaded = make_system(trial.entrant, 3)
    loaded.load(tmp_path / trial.entrant.model_file)
    assert_frame_equal(trial.answers(TESTED, loaded), trial.answers(TESTED))
    assert loaded.describe() == trial.system.describe()


@pytest.mark.parametrize("check", [check_blind, check_each_answer_stands_alone])
def test_the_checks_catch_a_system_that_peeks(check, tmp_path):
    """In the place of a built-in system, which is asked about all items at once."""
    trial = Trial("baseline", tmp_path)
    trial.system = Peeking(0)
    with pytest.raises(AssertionError):
        check(trial)


@pytest.mark.parametrize("seed", range(20))
def test_a_situation_holds_nothing_from_the_onset_on(seed):
    seen = []
    for item, corpus in futures(seed):
        situations = situations_of(corpus)
        seen.append((situations.features.loc[item].dropna().to_dict(), situations.context(item)))
    assert all(each == seen[0] for each in seen)


def test_only_centering_sees_the_rest_of_the_unit():
    def shown(rest, entrant):
        corpus = corpus_of([make_dialog(f"g: see [a door|D] / g: so [it|D] {rest}")])
        return situations_of(corpus, entrant.sees_unit).features.iloc[-1].dropna().to_dict()

    lineup = lineup_with({"own": "module:Class"})
    seeing = [name for name, each in lineup.items() if shown("is red", each) != shown("", each)]
    assert seeing == ["centering"]


def answered(answer):
    """What comes of a system that gives `answer(items)`."""

    class Giving(System):
        def predict(self, situations):
            return answer(situations.features.index)

    situations = situations_of(corpus_of([make_dialog("g: [a door|D] [it|D]")]))
    return choices_of(LINEUP["baseline"], Giving(0), situations)


def test_rows_are_matched_by_item_or_else_by_order():
    frames = {"frame": ["a/noun/-", "none/it/-"]}
    in_order = answered(lambda items: pd.DataFrame(frames))
    assert list(in_order["pronoun"]) == [False, True]
    assert_frame_equal(answered(lambda items: pd.DataFrame(frames, items)[::-1]), in_order)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda items: ["it", "it"], "predict gave a list"),
        (lambda items: pd.DataFrame({"text": ["it"]}), "for 2 items, predict gave 1 rows"),
        (lambda items: pd.DataFrame({"frames": "none/it/-"}, items), "a column frame, text or"),
        (lambda items: pd.DataFrame({"text": "it"}, [1, 0]), "cannot be matched to items"),
        (lambda items: pd.DataFrame({"text": ["it", None]}), "no answer for 1 items"),
        (lambda items: pd.DataFrame({"text": ["it", "uh"]}), "no answer for 1 items"),
        (lambda items: pd.DataFrame({"frame": "the/it/-"}, items), 'the frame "the/it/-"'),
        (lambda items: pd.DataFrame({"frame": "it"}, items), 'the frame "it"'),
        (lambda items: pd.DataFrame({"pronoun": "no"}, items), "not all True or False"),
    ],
)
def test_an_answer_that_breaks_the_protocol_is_explained(answer, message):
    with pytest.raises(SiturefError, match=message):
        answered(answer)


def test_own_systems_are_named_and_a_bare_file_is_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, odd = tmp_path / "a.csv", tmp_path / "t=0.7,k=5.csv"
    table.touch(), odd.touch()
    assert parse_own_systems("A=a.csv, b_2 = my.module:B") == {
        "A": str(table),
        "b_2": "my.module:B",
    }
    assert parse_own_systems(odd.name) == {"own": str(odd)}
    for text in ("trees=a.csv", "human=a.csv", "A=a.csv,a=a.csv", "x_text=a.csv"):
        with pytest.raises(SiturefError, match="is in use"):
            parse_own_systems(text)
    for text in ("A=a.csv,a.csv", "../x=a.csv", "A="):
        with pytest.raises(SiturefError, match="neither a file"):
            parse_own_systems(text)
