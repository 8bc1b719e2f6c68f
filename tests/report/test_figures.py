"""What the report says is what the run found."""

import re
from dataclasses import replace

import msgspec
import pytest

from pipeline.bundle.page import page_frame
from pipeline.bundle.translation import load_translation
from pipeline.corpus.frame import Frame
from pipeline.corpus.scene import Scene
from pipeline.design.items import Item
from pipeline.design.keys import save_key
from pipeline.report.excerpts import commonest_errors, lines_around
from tests.builders import OBJECTS, make_dialog
from tests.report.builders import ONE_OF_EACH_ANALYSIS, SEED, Report, make_findings, small_dialogs
from tests.scoring.builders import judgments_of, return_table


def chosen_by(system, report):
    return [row for row in report.findings.predictions.itertuples() if row.system == system]


def test_exact_match_is_counted_from_the_predictions(full):
    right = sum(row.frame == row.human for row in chosen_by("trees", full))
    row = full.row("exact-match", "Trees")
    low, high = full.findings.metrics.exact_match.intervals["trees"]
    assert float(row["Accuracy"]) == pytest.approx(right / 84, abs=1e-6)
    assert (float(row["Accuracy low"]), float(row["Accuracy high"])) == (low, high)
    assert row["The paper (another corpus)"] == "0.312"
    assert f"Trees84{right / 84:.1%} [{100 * low:.1f}, {100 * high:.1f}]31.2%" in full.text
    assert full.row("exact-match", "Your system (may have seen answers)")["Accuracy"] == "1.0"


def test_over_generation_is_counted_from_the_predictions(full):
    anaphoric = [row for row in chosen_by("centering", full) if row.anaphoric]
    pairs = [(Frame.parse(row.human).is_pronoun, row.pronoun) for row in anaphoric]
    both, over, missed = map(pairs.count, ((True, True), (False, True), (True, False)))
    row = full.row("pronouns", "Centering")
    assert over != missed
    assert (int(row["Over-generated"]), int(row["Missed"])) == (over, missed)
    assert float(row["Precision"]) == pytest.approx(both / (both + over), abs=1e-6)
    assert float(row["Recall"]) == pytest.approx(both / (both + missed), abs=1e-6)


def test_confusions_have_the_speaker_in_rows(full):
    frames = [map(Frame.parse, (row.human, row.frame)) for row in chosen_by("trees", full)]
    heads = [(said.head, chosen.head) for said, chosen in frames]
    assert heads.count(("that", "it")) != heads.count(("it", "that"))
    assert int(full.row("confusions-head", "that")["it"]) == heads.count(("that", "it"))


def test_the_corpus_is_accounted_for(full):
    counts = {row["Count of"]: int(row["All"]) for row in full.rows("corpus")}
    mentions = sum(len(dialog.mentions) for dialog in small_dialogs(14))
    assert (counts["Dialogs"], counts["Targets"], counts["Mentions"]) == (14, 168, mentions)
    assert int(full.row("left-out", "not said by a director")["All"]) == mentions - 168
    assert full.row("origins", "Roles")["By rules"] == str(mentions)
    assert "a word is empty" in full.text


def test_boundary_scores_are_given_for_training_and_test(full):
    assert [(row["Dialogs"], row["Segmenter"], row["F1"]) for row in full.rows("boundaries")] == [
        ("Training", "Rules", "0.71"),
        ("Training", "Learned", "0.72"),
        ("Test", "Rules", "0.73"),
        ("Test", "Learned", "0.74"),
    ]


def test_two_test_dialogs_are_said_to_prove_nothing(plain):
    text = plain.text
    assert "the trees are reliably" not in text
    assert "These tests rest on 2 dialogs. With so few, the intervals are wide" in text
    assert "--analyses all" in text


def test_enough_dialogs_can_show_a_difference(full):
    assert "the trees are reliably better than the most frequent frame" in full.text
    assert "With so few" not in full.text


def test_the_method_is_that_of_the_code_and_the_run(full):
    assert "with the baselines: 1 for exact match and 2 for pronouns" in full.text
    for part in ("ablation", "learning curve", "shuffled frames", "segmenter 0.72", "chrF"):
        assert part in full.text.partition("We followed the evaluation")[2]
    assert not re.search(
        r"[a-z]\.[A-Z][a-z]+ ", full.text.partition("We followed the eval")[2][:4000]
    )
    assert f"The seed was {SEED}." in full.text
    assert "4 judges answered 336 of 336 trials; we excluded 1 judge with 84 answers." in full.text


def test_judges_are_reported_with_and_without_identical_pairs_and_exclusions(full):
    key, measure = full.findings.key, "System equal or preferred to human"
    main = [t for t in key.trials if "random" not in t.sources]
    kept = [trial for trial in main if trial.judge != "judge04"]
    identical = sum(trial.texts[0] == trial.texts[1] for trial in kept)
    row = full.row(f"judges-{key.id}", measure)
    assert (int(row["n (all)"]), int(row["n (differing)"])) == (len(kept), len(kept) - identical)
    assert float(row["All pairs"]) == pytest.approx(identical / len(kept), abs=1e-6)
    assert float(row["Without identical pairs"]) == 0
    everyone = full.row(f"judges-{key.id}-everyone", measure)
    assert int(everyone["n (all)"]) == len(main)
    assert float(everyone["Without identical pairs"]) > 0
    assert full.row(f"judges-{key.id}-each", "judge04 (excluded)")["Answered"] == "84"


def test_plots_and_captions_say_whose_results_they_are(full):
    key = full.findings.key.id
    assert "“System” is the trees." in full.text
    for name in (key, f"{key}-ranking"):
        assert b"without judge04 (excluded)" in full.files()[f"plots/judges-{name}.svg"]


def test_each_feature_in_the_trees_is_explained(full):
    asked = set(re.findall(r'"feature":"(\w+)"', msgspec.json.encode(full.findings.model).decode()))
    assert {row["Feature"] for row in full.rows("features")} == asked != set()
    assert all(len(row["Meaning"].split()) > 1 for row in full.rows("features"))


def test_the_datasheet_has_what_the_run_knows_and_leaves_the_rest_open(full, plain):
    sheet = {row["Question"]: row["Answer"] for row in full.rows("datasheet")}
    assert (len(sheet), sheet["3.2.2.2"], sheet["5.1"]) == (62, "(open)", "(open)")
    assert (sheet["3.1.1"], sheet["3.3.2"]) == (
        "84 items went to judges.",
        "A web page opened from disk.",
    )
    assert f"Alpha {full.findings.judgments.headline['agreement'].alpha:.2f}" in sheet["4.3.11.2"]
    for question in ("4.3.2", "4.3.7"):
        for quoted in re.findall('"(.*?)"', sheet[question].replace("Item N", "")):
            assert quoted in " ".join("".join(page_frame(load_translation(None, "en"))).split())
    assert plain.row("datasheet", "3.2.1")["Answer"] == "(open)"


def test_dialogs_without_a_target_are_not_counted_as_tested(plain):
    assert "60 targets in 5 dialogs; tested on 24 targets in 2 dialogs kept out" in plain.text


def test_an_earlier_key_and_uncounted_answers_are_named(full):
    earlier, current = full.findings.judgments.keys
    assert full.text.index(f"Key {current}:") < full.text.index(f"Key {earlier}:")
    assert full.text.count("These answers are to an earlier export") == 1
    assert full.row(f"judges-{earlier}", "Kappa")["All pairs"] == ""
    assert "tnosuchtrial" in full.text


def test_returned_files_without_an_answer_that_counts(plain, tmp_path):
    save_key(tmp_path, plain.findings.key)
    return_table(tmp_path, "late.csv", {plain.findings.key.trials[0]: "maybe"})
    judgments = judgments_of(tmp_path, plain.findings.key.id, [])
    text = Report(replace(plain.findings, judgments=judgments), tmp_path / "out").text
    assert "Not all that judges returned is counted" in text
    assert "late.csv" in text
    assert "No answers have been counted" in text


def test_borrowed_modifiers_are_counted(full):
    borrowed = sum(row.borrowed for row in chosen_by("random", full))
    column = "Borrow the speaker's modifier"
    assert int(full.row("borrowing", "Random frame")[column]) == borrowed > 0
    assert full.row("borrowing", "Your system")[column] == ""


def test_space_without_poses_is_not_measured(full, tmp_path):
    dialogs = [replace(dialog, scene=Scene(OBJECTS)) for dialog in small_dialogs(4)]
    findings = make_findings(dialogs, tested=1, variants=["usual", "without-space"])
    report = Report(findings, tmp_path)
    row = report.row("ablation", "Without space")
    assert (row["Accuracy"], row["Change"]) == ("", "")
    assert "Space could not be measured" in report.text
    assert b"not measured" in report.files()["plots/ablation.svg"]
    assert full.row("ablation", "Without space")["Accuracy"]
    assert "could not be measured" not in full.text


def test_one_test_dialog_without_anaphors_and_trees_of_one_leaf(tmp_path):
    script = "giver: press [the button|B1] / giver: open [the door|D1]"
    dialogs = [make_dialog(script, f"d{number}", objects=OBJECTS) for number in range(3)]
    report = Report(make_findings(dialogs, tested=1, variants=ONE_OF_EACH_ANALYSIS), tmp_path)
    assert "No test target is anaphoric" in report.text
    assert "One dialog gives no interval" in report.text
    assert "The Head tree asks no question" in report.text
    assert "chose the speaker's frame for every test target" in report.text
    assert report.row("exact-match", "Trees")["Accuracy low"] == ""
    assert "None" not in report.text.replace("None used", "")
    assert not report.files("pronouns.*")


def test_errors_are_the_commonest_and_drawn_by_the_seed(full):
    findings = full.findings
    errors = list(commonest_errors(findings))
    assert errors[0].count == max(
        int(row["Targets"]) for row in full.rows("confusions-frame") if row["System"] == "Trees"
    )
    for error in errors:
        assert error.excerpts
        for excerpt in error.excerpts:
            said = excerpt.predictions.iloc[0]
            pieces = [piece for _, line in excerpt.lines for piece in line]
            assert said["human"] == error.said != error.chosen
            assert [text for kind, text in pieces if kind == "target"] == [said["human_text"]]
    reseeded = replace(findings, model=replace(findings.model, seed=SEED + 1))
    assert list(commonest_errors(reseeded)) != errors


def test_an_excerpt_marks_the_referent_and_where_it_is_cut():
    dialog = make_dialog(f"g: {'so ' * 50}see [a door|D1] / f: [that|B1] / g: open [it|D1] now")
    it = dialog.mentions[-1]
    item = Item("i", dialog.name, "g", "D1", it.span, it.span, it.first, it.last)
    (_, first), *others = lines_around(item, dialog)
    assert (first[0], first[-1]) == (("", "…"), ("same", "a door"))
    assert others == [
        ("f", [("", "that")]),
        ("g", [("", "open"), ("target", "it"), ("", "now")]),
    ]


def test_several_systems_are_ranked_and_a_careless_judge_is_named(several):
    name, ranking = (
        f"judges-{several.findings.key.id}",
        several.findings.judgments.headline["ranking"],
    )
    assert [float(row["All pairs"]) for row in several.rows(f"{name}-ranking")] == [
        each.strength for each in ranking
    ]
    assert len(several.rows(f"{name}-counts")) > 7
    assert "1 judge may have been careless" in several.text
    assert several.row(f"{name}-flags", "judge01")["Sign"] == "option 1 in 56 of 56"
    assert (
        "We compared the trees, gradient boosting and the external system with each" in several.text
    )


def test_the_top_has_verdicts_on_the_judges_and_the_users_systems(full):
    top = full.text.partition("The corpus Predicting the speaker")[0]
    assert "Where their texts differ, judges find the trees reliably worse than the speaker" in top
    assert re.search(r"In exact match, your system[^.]* is reliably better than the trees", top)
    for name, plot in full.files("judges-*.svg").items():
        assert full.findings.key.id.encode() not in plot, name


def test_an_errors_text_stands_beside_the_frame_that_it_says(plain, tmp_path):
    said = plain.findings.predictions.assign(said="that/one/-", text="that one")
    text = Report(replace(plain.findings, predictions=said), tmp_path).text
    assert re.search("“that one” that/one/- in place of (?!that/one/-)", text)
    assert not re.search("“that one” (?!that/one/-)", text)
