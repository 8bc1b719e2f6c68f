"""The examples for notebooks, systems and users' own tasks, and what the data frames hold."""

import json
import runpy
import shutil

import pytest

from pipeline import load_corpus, load_results
from pipeline.design.keys import load_keys
from pipeline.errors import SiturefError
from tests.builders import make_dialog, small_corpus, small_dialog, write_corpus
from tests.guides.following import blocks, shell
from tests.scoring.builders import prefer, return_table


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A small corpus stands in for the sample. One dialog's name and words look like values."""
    folder = tmp_path_factory.mktemp("pages")
    corpus = small_corpus(folder / "data" / "sample")
    write_corpus(
        corpus, [make_dialog("giver: null [the door|D1] =1+1 [it|D1] true [it|D1]", "007")]
    )
    shell("luigi --module tasks ExportStimuli", folder)
    (key,) = load_keys(folder / "study")
    return_table(folder / "study", "all.csv", {t: prefer(t, "human") for t in key.trials[1:]})
    shell("luigi --module tasks FullPipeline", folder)
    return folder


def test_the_notebook(folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "notebook.txt").write_text(*blocks("notebooks.md", "python"))
    found = runpy.run_path("notebook.txt")
    corpus, results = found["corpus"], found["results"]
    assert corpus.dialogs["d03"].words == small_dialog("d03").words
    assert len(corpus.words) == sum(
        len(w) for d in corpus.dialogs.values() for w in d.words.values()
    )
    assert len(corpus.mentions.query("speaker == 'giver'")) == len(results.features) == 6 * 12 + 3
    assert found["is_right"].mean() == results.metrics["exact_match"]["trees"]
    table = results.tables["exact-match"].set_index("System")
    assert table["Accuracy"]["Trees"] == pytest.approx(found["is_right"].mean(), abs=1e-6)


def test_answers_are_those_that_count(folder):
    answers, (key,) = load_results(folder / "out").answers, load_keys(folder / "study")
    assert list(answers["trial"]) == [trial.trial for trial in key.trials[1:]]
    has_human = (answers[["source_1", "source_2"]] == "human").any(axis=1)
    assert list(answers["preferred"]) == ["human" if each else "equal" for each in has_human]
    assert set(answers["choice"]) == {"1", "2", "equal"}
    assert list(answers["identical"]) == list(answers["text_1"] == answers["text_2"])


def test_ids_and_words_stay_text(folder):
    odd = load_results(folder / "out").features.query("dialog == '007'")
    assert list(odd["word_before"]) == ["null", "1+1", "true"]
    assert list(odd["mention_count"]) == [0, 1, 2]
    assert list(odd["mentioned_in_turn"].isna()) == [True, False, False]


def test_what_is_missing_broken_or_stale_is_said(folder, tmp_path):
    with pytest.raises(SiturefError, match="holds no results"):
        load_results(tmp_path)
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "data/sample/d01.anvil").unlink()
    shell("luigi --module tasks ExtractFeatures", tmp_path)
    results = load_results(tmp_path / "out")
    assert len(results.features)
    with pytest.raises(SiturefError, match=r"predictions\.csv: .* out of date"):
        len(results.predictions)
    shutil.rmtree(tmp_path / "out/tables")
    with pytest.raises(SiturefError, match="FullPipeline"):
        len(results.tables)
    (tmp_path / "data/sample/d02.anvil").write_text("<annotation>")
    with pytest.raises(SiturefError, match=r"d02\.anvil"):
        load_corpus(tmp_path / "data/sample")
    shell("! luigi --module tasks FullPipeline", tmp_path)
    with pytest.raises(SiturefError, match=r"features\.csv: the last run failed"):
        len(load_results(tmp_path / "out").features)


@pytest.mark.parametrize(("page", "module"), [("systems.md", "habit"), ("own-tasks.md", "mine")])
def test_a_module_of_the_readers(page, module, folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / f"{module}.py").write_text(*blocks(page, "python"))
    shell("".join(blocks(page, "sh")).replace("PYTHONPATH=.", "PYTHONPATH=.:$PYTHONPATH"), tmp_path)
    if module == "habit":
        exact = json.loads((tmp_path / "out/metrics.json").read_bytes())["exact_match"]
        assert exact["habit"] > exact["baseline"]
    else:
        assert (tmp_path / "count.txt").read_text() == "75\n"
