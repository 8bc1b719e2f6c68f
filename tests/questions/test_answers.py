"""Returned objects and ratings: what counts, and who is flagged."""

import random
import re

import pytest

from pipeline.collect.rescue import rescue_answers
from pipeline.corpus.scene import SceneObject
from pipeline.corpus.settings import Scale, Settings, StudySettings
from pipeline.design.keys import load_keys
from pipeline.errors import SiturefError
from pipeline.loading.settings_file import parse_settings
from pipeline.questions.identify.form import choice_of
from pipeline.score.archived import Circumstances
from pipeline.score.judgments import score_study
from tests.builders import make_dialog
from tests.study.builders import exported_study


@pytest.fixture
def identify(tmp_path):
    return exported_study(tmp_path, 4, question="identify")


@pytest.fixture
def rate(tmp_path):
    return exported_study(tmp_path, 4, question="rate")


def scored(study, excluded=()):
    found = score_study(study.study, Circumstances(study.key.id, excluded))
    return found.judgments, found.answers


def returned(study, *rows, name="t.csv", excluded=(), separator=","):
    (folder := study.study / "answers").mkdir(exist_ok=True)
    (folder / name).write_text("".join(separator.join(map(str, r)) + "\n" for r in rows), "utf-8")
    judgments, answers = scored(study, excluded)
    return judgments, answers, [problem.cause for problem in judgments.problems]


def scored_trials(study):
    return [trial for trial in study.key.trials if trial.sources != ("attention check",)]


@pytest.mark.parametrize(
    ("written", "objects", "choice"),
    [
        ("b1", "B1, B2", "B1"),
        ("b1", "B1, b1", "b1"),
        ("Ab", "AB, ab", None),
        ("7", "007, 8", "007"),
        ("7,0", "7, 8", "7"),
        ("7.0", "007, 7", None),
        ("old mill", "old mill, mill", "old mill"),
        ("B1, B2", "B1, B2", None),
    ],
)
def test_an_id_as_people_and_spreadsheets_write_it(written, objects, choice):
    assert choice_of(written, {"objects": objects}) == choice


def test_what_is_no_object_is_named_and_a_bad_time_loses_only_itself(identify):
    trials = scored_trials(identify)
    rows = zip(trials, ("B9", "b1", "B1", "B1", "B1"), (1, "2,5", "fast", -1, "NA"), strict=False)
    head = ("Trial", "Choice", "Seconds")
    _, answers, causes = returned(identify, head, *((t.trial, *r) for t, *r in rows), separator=";")
    assert (list(answers.choice), list(answers.seconds.dropna())) == (["B1"] * 4, [2.5])
    assert causes == [
        'the time "fast" is not counted',
        'the time "-1" is not counted',
        f'the choice "B9" for trial {trials[0].trial} is not counted',
    ]


def test_an_object_may_be_called_none_and_a_scale_self(tmp_path):
    things = [SceneObject(name, "door", name=name) for name in ("none", "D2")]
    dialog = make_dialog("g: open [the door|none]", objects=things)
    study = exported_study(tmp_path / "a", [dialog], question="identify")
    _, answers, _ = returned(study, ("trial", "choice"), (study.key.trials[0].trial, "none"))
    assert list(answers.correct) == [True]
    settings = Settings(study=StudySettings(scales={"self": Scale("?", "no", "yes")}))
    study = exported_study(tmp_path / "b", [dialog], question="rate", settings=settings)
    _, answers, _ = returned(study, ("trial", "self"), (study.key.trials[0].trial, 3))
    assert list(answers["self"]) == [3]


def test_milliseconds_are_not_taken_for_seconds(identify):
    rows = [(trial.trial, "B1", 2300) for trial in scored_trials(identify)]
    _, answers, (cause,) = returned(identify, ("trial", "choice", "seconds"), *rows)
    assert "milliseconds" in cause and len(answers) == len(rows) and answers.seconds.isna().all()


def test_identification_is_counted_by_source_without_the_checks(identify):
    def row(trial):
        is_right = trial.sources != ("random",) and trial.judge != "judge04"
        return trial.trial, trial.facts["target"] if is_right else "B1", len(trial.sources[0])

    head, rows = ("trial", "choice", "seconds"), map(row, identify.key.trials)
    judgments, answers, _ = returned(identify, head, *rows, excluded=["judge04"])
    found = {each.source: each for each in judgments.headline["identification"]}
    kept = answers[~answers.excluded]
    assert {s: each.n for s, each in found.items()} == kept.source.value_counts().to_dict()
    assert (found["human"].correct, found["human"].median_seconds) == (found["human"].n, 5)
    assert found["human"].accuracy.interval.low > 0.6
    assert found["random"].correct == ((kept.source == "random") & (kept.target == "B1")).sum()
    assert found["system"].chance == pytest.approx(1 / 6, abs=1e-5)
    slower = judgments.headline["time_differences"][0]
    assert (slower.sources, slower.difference.value) == (("system", "human"), 1)

    results = judgments.keys[identify.key.id]
    assert {each.chosen for each in results.results.confusions} == {"B1"}
    assert results.before_exclusions.all_mentions.identification[1].accuracy.value < 1
    assert [bool(judge.flags) for judge in results.judges] == [False, False, False, True]
    assert "where chance gives" in results.judges[3].flags[-1]
    assert results.answered == len(identify.key.trials) > len(answers)


def test_a_rating_off_the_scale_or_half_given_is_named(rate):
    ratings = (("5.0", 7), (8, 1), (0, 1), (3.5, 1), (4, ""), ("good", 2), ("", ""))
    rows = ((n, c, t.trial) for t, (c, n) in zip(scored_trials(rate), ratings, strict=False))
    _, answers, causes = returned(rate, ("Naturalness", "Clarity", "Trial"), *rows)
    assert answers[["clarity", "naturalness"]].to_numpy().tolist() == [[5, 7]]
    written = [re.search('"(.*)"', cause)[1] for cause in causes]
    assert written == ["8 1", "0 1", "3.5 1", "4 (blank)", "good 2"]


def test_a_missing_scale_is_named_and_a_ruling_may_be_one_choice(rate):
    trial = scored_trials(rate)[0].trial
    *_, (cause,) = returned(rate, ("trial", "clarity"), (trial, 3))
    assert "no column naturalness" in cause
    _, answers, _ = returned(rate, ("trial", "choice"), (trial, "3 4"), name="settled.csv")
    assert list(answers.naturalness) == [4]


def test_careless_raters_are_flagged(rate):
    draw = random.Random(0)

    def row(trial):
        if trial.judge == "judge02":
            return trial.trial, 4, 4
        instructed = trial.facts["instructed"].split() if trial.judge != "judge03" else [1, 7]
        is_check = trial.sources == ("attention check",)
        assert not is_check or trial.facts["instructed"][0] in trial.texts[0]
        return trial.trial, *(instructed if is_check else draw.choices(range(1, 8), k=2))

    head = ("trial", "clarity", "naturalness")
    judgments, *_ = returned(rate, head, *map(row, rate.key.trials))
    failed = "0 of 2 attention checks passed"
    flags = [judge.flags for judge in judgments.keys[rate.key.id].judges]
    assert flags == [(), (failed, "the same ratings for 46 of 46 phrases"), (failed,), ()]


@pytest.mark.parametrize(
    ("question", "values"),
    [("identify", {"choice": "B1"}), ("rate", {"clarity": 2, "naturalness": 6})],
)
def test_anvil_files_that_were_saved_in_the_bundle_count_without_the_keys_record(
    tmp_path, question, values
):
    study = exported_study(tmp_path, 1, question=question)
    assert rescue_answers(study.out, study.study) == []
    filled = "".join(f'<attribute name="{n}">{v}</attribute>' for n, v in values.items())
    for path in study.bundle().glob("*.anvil"):
        text = re.sub('(?=<attribute name="phrase">)', filled, path.read_text("utf-8"))
        path.write_text(text, "utf-8")
    assert rescue_answers(study.out, study.study)
    whole, answers = scored(study)
    assert whole.keys[study.key.id].answered == len(study.trials())
    assert answers[list(values)].drop_duplicates().to_dict("records") == [values]
    (study.study / "keys" / f"{study.key.id}.json").unlink()
    assert load_keys(study.study)[0].question == question
    assert scored(study)[0].headline == whole.headline


@pytest.mark.parametrize(
    ("name", "parts", "message"),
    [
        ("fluency", "question low", "line 1: the scale fluency lacks high"),
        ("Seconds", "question low high", "already have a column seconds"),
        ('"a,b"', "question low high", "cannot be called"),
        ("fluency", "question low high points", "no setting study.scales.fluency.points"),
    ],
)
def test_a_faulty_scale_is_refused(name, parts, message):
    text = f"[study.scales.{name}]\n" + "".join(f'{part} = "x"\n' for part in parts.split())
    with pytest.raises(SiturefError, match=message):
        parse_settings(text)
