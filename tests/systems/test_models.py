import random
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from pipeline.boosted_trees import score_trees
from pipeline.errors import SiturefError
from pipeline.generation.cascade import Cascade, Node, Question, load_model, written_rules
from pipeline.systems import Situations
from pipeline.systems.boosting import MEMBERS, Boosting
from pipeline.systems.lineup import TREES
from pipeline.systems.situations import fitted
from pipeline.systems.trees import Trees
from tests.analysing import SETTINGS, corpus_of
from tests.builders import small_dialog

IT, THAT_ONE, NOUN, FULL = "none/it/-", "that/one/-", "a/noun/-", "the/noun/+"


def rule(features):
    if features["since"] is None:
        return NOUN if features["verb"] in ("see", "find") else FULL
    return IT if features["since"] < 5 else THAT_ONE


def table(rows, frames, groups):
    return Situations(pd.DataFrame(rows), pd.Series(groups), None, None), pd.Series(frames)


def examples(count, choose, seed=0):
    rng = random.Random(seed)
    rows = [
        {
            "since": rng.choice([None, rng.randrange(10)]),
            "verb": rng.choice(["see", "find", "open", "push", None]),
            "noise": rng.random(),
        }
        for _ in range(count)
    ]
    return table(rows, map(choose, rows), [f"d{number % 10}" for number in range(count)])


def trained(kind, told):
    system = kind(0)
    system.fit(*told)
    return system


def accuracy(system, told):
    return (system.predict(told[0])["frame"] == told[1]).mean()


@pytest.mark.parametrize(("base", "step"), [(1e-6, 1e-8), (1.7e9, 1), (1.7e12, 5), (-3e8, 0.25)])
def test_a_threshold_holds_at_any_scale(base, step, tmp_path):
    rows = [{"object_x": repr(base + step * (n % 20)) if n % 21 else None} for n in range(420)]
    frames = [NOUN if not n % 21 else IT if n % 20 < 7 else FULL for n in range(420)]
    told = table(rows, frames, [f"d{n // 42}" for n in range(420)])
    trained(Trees, told).save(tmp_path / "model.json", SETTINGS)
    loaded = Trees(0)
    loaded.load(tmp_path / "model.json")
    assert accuracy(loaded, told) == 1
    rules = (tmp_path / "rules.txt").read_text(encoding="utf-8")
    assert base + 6 * step < float(re.search(r"object_x <= (\S+):", rules)[1]) < base + 7 * step


def test_the_trees_find_a_rule():
    trees = trained(Trees, examples(400, rule))
    assert accuracy(trees, examples(200, rule, seed=1)) == 1
    assert str(trees.cascade.ranked({"since": 2, "verb": "never heard"})[0]) == IT
    assert "since is unknown" in written_rules(trees.cascade, True)
    assert "noise" not in written_rules(trees.cascade, True)


def test_a_threshold_lies_between_the_two_values_that_it_parts(tmp_path):
    rows = [{"distance": 2 + number % 10 / 10} for number in range(200)]
    frames = [IT if row["distance"] < 2.35 else FULL for row in rows]
    trees = trained(Trees, table(rows, frames, [f"d{number // 20}" for number in range(200)]))
    trees.save(tmp_path / "model.json", SETTINGS)
    assert load_model(tmp_path / "model.json").trees.mod.question == Question("distance", (), 2.35)


def test_tuning_keeps_the_trees_from_learning_noise():
    rng = random.Random(0)
    trees = trained(Trees, examples(400, lambda _: rng.choice([FULL, FULL, FULL, IT])))
    assert trees.cascade.mod.leaves == 1
    assert accuracy(trees, examples(100, lambda _: FULL, seed=1)) == 1


def naming_the_dialog():
    """The feature predicts perfectly, unless the dialog is held out."""
    names = [f"d{number}" for number in range(20)] * 20
    return table({"dialog": names}, [IT, FULL] * 200, names)


def test_tuning_holds_out_whole_groups():
    assert trained(Trees, naming_the_dialog()).cascade.mod.leaves == 1


def test_boosting_stops_by_groups_that_it_did_not_learn_from():
    """Stopped by its own rows, each member would go on for all 300 rounds."""
    assert len(trained(Boosting, naming_the_dialog()).ensemble.trees) < 30 * MEMBERS


def test_the_most_probable_whole_frame_wins_and_can_be_said():
    frames = {"none/it/-": 1, "the/noun/+": 1, "a/noun/+": 1}
    det = Node(1, {"the": 0.4, "a": 0.4, "none": 0.2})
    cascade = Cascade(frames, Node(1, {"+": 0.6, "-": 0.4}), det, Node(1, {"it": 0.9, "noun": 0.1}))
    assert str(cascade.ranked({})[0]) == IT  # 0.4, against 0.3 for either description


def test_questions_in_words():
    assert Question("word", among=("", "a")).worded(False) == 'word is not one of unknown, "a"'
    assert Question("distance", at_most=2.5).worded(False) == "distance > 2.5"


@pytest.mark.parametrize("frames", [(IT,), (IT, FULL)])
def test_a_corpus_with_nothing_to_learn_gives_its_most_frequent_frame(frames):
    said = [IT, *frames]
    told = table({"same": [1] * 2 * len(said)}, said * 2, sorted("ab" * len(said)))
    for kind in (Trees, Boosting):
        assert set(trained(kind, told).predict(told[0])["frame"]) == {IT}


def test_boosting_finds_the_rule():
    assert accuracy(trained(Boosting, examples(300, rule)), examples(200, rule, seed=1)) >= 0.98


@pytest.mark.parametrize("classes", [2, 3])
@threadpool_limits.wrap(1)  # on a busy machine, threads spend seconds waiting for each other
def test_stored_trees_score_as_scikit_learn_does(classes):
    rng = np.random.default_rng(0)
    matrix, answers = rng.normal(size=(200, 4)), rng.integers(classes, size=200)
    model = HistGradientBoostingClassifier(max_iter=5).fit(matrix, answers)
    scores = np.zeros((200, classes))
    for tree in score_trees(model):
        scores[:, tree.answer] += tree.scores(matrix)
    chances = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    assert np.allclose(chances, model.predict_proba(matrix), atol=1e-4)


def test_one_group_is_too_few():
    with pytest.raises(SiturefError, match="too few dialogs"):
        fitted(TREES, corpus_of([small_dialog("d01")]), seed=0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"format": 2}', "format 2"),
        (b'{"format": 1}', "no readable model"),
        (b"cos\nsystem", "no readable model"),
    ],
)
def test_another_file_is_refused(tmp_path, content, message):
    (tmp_path / "model.json").write_bytes(content)
    with pytest.raises(SiturefError, match=message):
        load_model(tmp_path / "model.json")
