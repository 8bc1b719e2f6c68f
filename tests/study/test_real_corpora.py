"""Exports of the real corpora are blind, and their items are like their targets."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from pipeline.build.files import load
from pipeline.cli.main import main
from pipeline.corpus.frame import Mod
from pipeline.questions.prefer.audit import Blindness
from tests.analysing import cast
from tests.discourse.treebanks import annotated_mentions, dialog_of, sentences_in
from tests.tasks.running import run_luigi


def exported(folder, *options):
    result = run_luigi(folder, *options, task="ExportStimuli")
    assert result.returncode == 0, result.stderr
    return folder / "out"


@pytest.mark.extra
@pytest.mark.parametrize("corpus", ["agos", "maptask", "pentoref", "onecommon"])
def test_no_control_tells_the_speaker_and_no_form_is_selected(tmp_path, real_data, corpus):
    assert main(["import", corpus, str(real_data / corpus), str(tmp_path / "corpus")]) == 0
    out = exported(tmp_path, "--corpus", "corpus")
    blindness = load(out / "blindness.json", Blindness)
    assert list(blindness.sources) == ["system", "random"] and not blindness.is_telling
    for source, guesser, real, control in blindness.rows():
        print(f"{corpus}, against {source}, by {guesser}: {real}; control {control}")
    assert "& gt" not in (out / "clips" / "trials.csv").read_text("utf-8")

    exported(tmp_path, "--protocol", "paper")
    key = json.loads((out / "bundles.json").read_bytes())["key"]
    judged = set(pd.read_csv(tmp_path / "study" / "keys" / f"{key}.csv")["item"])
    targets = pd.read_csv(out / "features.csv").query("split == 'test'").set_index("item")
    modified = targets["mod"] == "+"
    shares = modified.mean(), modified[list(judged)].mean()
    print(
        f"{corpus}: {shares[0]:.1%} of the targets are modified, and {shares[1]:.1%} of the items"
    )
    assert shares[1] == pytest.approx(shares[0], abs=0.1)


def test_without_a_scene_the_items_are_still_like_the_targets(real_data):
    """Each of GUM's mentions has a referent of its own here, so no modifier can be added to any."""
    found = []
    for file in sorted((real_data / "gum").glob("*.conllu")):
        dialog, _ = dialog_of(sentences_in(file), annotated_mentions, str.lower)
        found += cast(replace(dialog, name=file.stem))
    modified = pd.Series([material.spoken.frame.mod is Mod.PRESENT for _, material in found])
    shares = modified.mean(), modified[[not item.left_out for item, _ in found]].mean()
    print(f"GUM: {shares[0]:.1%} of the targets are modified, and {shares[1]:.1%} of the items")
    assert shares[1] == pytest.approx(shares[0], abs=0.1)
