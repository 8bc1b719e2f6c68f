"""The goals, their options, the files that scripts rely on, and what a run prints."""

import csv
import hashlib
import json
import os
import subprocess

import pytest

from tests.tasks.project import CONFIG
from tests.tasks.running import LUIGI, ROOT, environment, run_luigi, snapshot

GOALS = {
    "ExtractFeatures": "features.csv",
    "TrainTrees": "model.json",
    "Evaluate": "metrics.json",
    "ExportStimuli": "bundles",
    "FullPipeline": "report.html",
}
COLUMNS = {
    "out/features.csv": "item dialog speaker start end referent text det head mod split "
    "mention_count distance angle visible visible_distractors visible_same_category",
    "out/units.csv": "dialog speaker start end text origin",
    "out/predictions.csv": "item dialog start referent anaphoric human system random human_text "
    "system_text random_text centering",
    "study/keys/*.csv": "trial judge item dialog start end source_1 source_2 text_1 text_2",
}


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_each_goal_stops_at_its_stage_and_the_next_goes_on_from_there(unbuilt, reference):
    done = set()
    for count, goal in enumerate(GOALS, 1):
        unbuilt.build(task=goal)
        made = [name for name in GOALS.values() if (unbuilt.out / name).exists()]
        assert made == list(GOALS.values())[:count]
        assert not unbuilt.rebuilt() & done
        done |= unbuilt.rebuilt()
    assert unbuilt.result() == reference.result()


def test_an_early_goal_names_the_results_that_it_leaves_stale(built):
    assert "NOT UPDATED" not in built.build(task="ExtractFeatures")
    built.edit("corpus/d03.anvil", ">the<", ">a<")
    (line,) = (s for s in built.build(task="ExtractFeatures").splitlines() if "NOT UPDATED" in s)
    assert all(name in line for name in ("metrics.json", "bundles", "report.html", "manifest.json"))
    assert "model.json" not in line


@pytest.mark.parametrize(("pattern", "columns"), COLUMNS.items())
def test_tables_have_their_columns(reference, pattern, columns):
    (table,) = reference.folder.glob(pattern)
    assert set(columns.split()) <= set(rows(table)[0])


def test_the_other_files_have_their_shape(reference):
    out = reference.out
    assert (len(rows(out / "features.csv")), len(rows(out / "predictions.csv"))) == (72, 24)
    metrics = json.loads((out / "metrics.json").read_bytes())
    assert {"n", "trees", "baseline"} <= set(metrics["exact_match"])
    assert {"n", "trees", "centering", "baseline"} <= set(metrics["pronouns"])
    assert json.loads((out / "model.json").read_bytes())["format"] == 1
    bundle = snapshot(out / "bundles" / "judge04")
    assert {"index.html", "d03.anvil", "media/d03.wav", "instructions.txt"} <= set(bundle)
    clips = {row["clip"] for row in rows(out / "clips" / "trials.csv")}
    assert clips <= {clip.name for clip in out.glob("clips/*.wav")} and len(clips) > 10
    assert not any("source" in column for column in rows(out / "clips" / "trials.csv")[0])


def test_the_manifest_has_the_hash_of_every_input_and_output(reference):
    text = (reference.out / "manifest.json").read_text("utf-8")
    manifest, outputs = json.loads(text), snapshot(reference.out)
    del outputs["manifest.json"]
    assert manifest["outputs"] == outputs
    assert manifest["inputs"] == {
        f"corpus/{file.name}": hashlib.sha256(file.read_bytes()).hexdigest()
        for file in reference.corpus.iterdir()
    }
    assert manifest["options"]["test_dialogs"] == ["d03", "d05"]
    assert manifest["settings"]["directors"] == ["giver"]
    assert {"python", "situref", "scikit-learn"} <= set(manifest["versions"])
    assert reference.folder.name not in text


def test_answers_are_scored_when_there_are_any(exported):
    (key,) = exported.study.glob("keys/*.csv")
    answers = exported.study / "answers" / "returned.csv"
    answers.parent.mkdir()
    trials = [row["trial"] for row in rows(key)]
    answers.write_text("trial,choice\n" + "".join(f"{t},equal\n" for t in trials), "utf-8")
    assert "answers/returned.csv was added" in exported.build()
    assert exported.rebuilt() == {"ScoreAnswers"}
    comparisons = json.loads((exported.out / "judgments.json").read_bytes())["comparisons"]
    assert sum(each["equal"] for each in comparisons.values()) == len(trials) > 40

    answers.unlink()
    exported.build()
    assert not (exported.out / "judgments.json").exists()


def test_the_german_example_runs(unbuilt):
    assert "Exact match" in unbuilt.build("--corpus", ROOT / "data" / "german")
    assert {"der", "die", "das"} & {
        row["system_text"].split()[0] for row in rows(unbuilt.out / "predictions.csv")
    }
    assert (unbuilt.out / "bundles" / "judge01" / "index.html").exists()


def test_the_command_line_beats_the_tasks_section_which_beats_ours(built):
    def seed_with(config, *args, task="TrainTrees"):
        (built.folder / "luigi.cfg").write_text(f"{CONFIG}{config}\n", encoding="utf-8")
        result = built.run(*args, task=task)
        assert result.returncode == 0 and "Warning" not in result.stderr, result.stderr
        return json.loads((built.out / "model.json").read_bytes())["seed"]

    assert seed_with("seed = 5") == 5
    assert seed_with("seed = 5", "--seed", "0") == 0
    both = "seed = 5\n[FullPipeline]\nseed = 6\nworkers = 1\nzip = true\nmax-items = 9"
    assert seed_with(both) == seed_with(both, task="FullPipeline") == 6
    assert (built.out / "bundles" / "judge01.zip").exists()
    assert seed_with("zip = false", task="ExportStimuli") == 6, "the study remembers it"
    assert not (built.out / "bundles" / "judge01.zip").exists()


@pytest.mark.parametrize(
    ("config", "is_parallel"),
    [("", False), ("workers = 2", True), ("workers = 1\n[core]\nworkers = 2", True)],
)
def test_workers_can_stand_in_the_configuration(built, config, is_parallel):
    (built.folder / "luigi.cfg").write_text(f"{CONFIG}{config}\n", encoding="utf-8")
    log = built.run("--log-level", "INFO").stderr
    assert f"Running Worker with {2 if is_parallel else 1} processes" in log


def test_the_shipped_configuration_is_valid_with_every_option_switched_on(built):
    text = (ROOT / "luigi.cfg").read_text("utf-8").partition("# To share")[0]
    for name in ("test_dialogs", "zip", "exclude_judges", "analyses"):
        text = text.replace(f"# {name} =", f"{name} =")
    (built.folder / "luigi.cfg").write_text(text, encoding="utf-8")
    built.build("--corpus", "corpus", task="ExtractFeatures")
    tested = {row["dialog"] for row in rows(built.out / "features.csv") if row["split"] == "test"}
    assert tested == {"d03", "d06"}


@pytest.mark.parametrize("task", [[], ["Evaluate"]])
def test_help_lists_the_options(tmp_path, task):
    command = [*LUIGI, *task, "--help"]
    shown = subprocess.check_output(command, cwd=tmp_path, env=environment(), text=True)
    options = "corpus out study test-dialogs seed judges max-items zip".split()
    assert all(f"  --{option} " in shown for option in options)


def test_a_run_ends_with_a_few_lines_and_none_of_luigis(reference):
    result = reference.first_run
    assert len(result.stdout.splitlines()) <= 20
    assert all(word in result.stdout for word in ("SIMULATED", "Exact match", "report.html"))
    assert "Parsing dialogs" in result.stderr
    assert not any(word in result.stderr for word in ("INFO", "DEBUG", "Luigi"))


def test_a_new_key_is_the_last_thing_said(exported):
    before = snapshot(exported.study / "keys")
    *_, rule, first, changed, second, last = exported.build("--seed", "1").splitlines()
    assert rule == last == "*" * 80
    assert first.startswith("NEW KEY")
    assert changed == "Changed options: --seed from 0 to 1."
    assert "out of date" in second
    assert before.items() < snapshot(exported.study / "keys").items()
    again = exported.build("--seed", "1")
    assert "NEW KEY" not in again
    assert "Other keys: 1" in again


def test_an_ascii_locale_and_a_closed_pipe(built):
    built.edit("corpus/corpus.toml", "format = 1", 'format = 1\nname = "Gespräche"')
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    (built.out / "units.csv").unlink()
    result = run_luigi(
        built.folder, task="ExtractFeatures", env=ascii_only | {"PYTHONIOENCODING": ""}
    )
    assert (result.returncode, "Gespr\\xe4che" in result.stdout) == (0, True), result.stderr

    (built.out / "units.csv").unlink()
    reading, writing = os.pipe()
    os.close(reading)
    pipes = {"stdout": writing, "stderr": writing}
    code = subprocess.call(
        [*LUIGI, "ExtractFeatures"], cwd=built.folder, env=environment(), **pipes
    )
    os.close(writing)
    assert code == 0
    assert (built.out / "units.csv").exists()


def test_any_file_name_will_do_for_a_dialog(built):
    names = {"d01": 'a:b*c? "é"', "d03": "con", "d05": "long" * 61}
    for old, new in names.items():
        built.rename(old, new)
    built.build("--test-dialogs", ",".join(names.values()))
    made = [path.name for path in built.out.rglob("*")]
    assert not [name for name in made if set(name) & set(':*?"') or name.split(".")[0] == "con"]
    assert len({path.name for path in built.out.glob("bundles/*/media/*.wav")}) == 3
