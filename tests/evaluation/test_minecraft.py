"""The Minecraft dialogs: typed messages with real poses. `pytest -s` prints the figures."""

import json

import pandas as pd
import pytest

from tests.builders import write_anvil_tracks
from tests.tasks.running import run_luigi

# The ground is x and z, and z grows downwards as seen from above. A yaw of 0 faces +z.
SETTINGS = """
times = "messages"
directors = ["Architect"]
[scene]
y_axis = "down"
[poses]
zero = "+y"
clockwise = true
[columns.poses]
y = "z"
heading = "yaw"
[columns.objects]
id = "block"
y = "z"
"""


def write_dialog(folder, name, words, mentions):
    """A mention's referent is its blocks, or else the first of its chain of antecedents."""
    tracks, places, referents = {}, {}, {}
    for row in words[words.speaker != "ACTION"].itertuples():
        own = tracks.setdefault(f"{row.speaker}.words", [])
        places[row.word] = len(own)
        own.append((row.time, row.time, {"token": row.token}))
    for row in mentions.sort_values("first", key=pd.to_numeric).to_dict("records"):
        chain = referents.get(row["antecedent"], f"R{row['markable']}")
        referent = referents[row["markable"]] = ",".join(row["blocks"].split()) or chain
        if {row["first"], row["last"]} <= places.keys():
            track = f"{row['speaker']}.mentions", f"{row['speaker']}.words"
            mention = places[row["first"]], places[row["last"]], {"referent": referent}
            tracks.setdefault(track, []).append(mention)
    write_anvil_tracks(folder / f"{name}.anvil", tracks)


@pytest.fixture(scope="module")
def corpus(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("minecraft")
    words, mentions, poses, blocks = (
        pd.read_csv(
            real_data / f"minecraft/{n}.tsv", sep="\t", dtype=str, na_filter=False, quoting=3
        )
        for n in ("words", "mentions", "poses", "blocks")
    )
    for name, own in words.groupby("dialog"):
        write_dialog(folder, name, own, mentions[mentions.dialog == name])
        path = poses.loc[poses.dialog == name, ["time", "x", "z", "yaw"]]
        path.to_csv(folder / f"{name}.pose.csv", index=False)
    centres = {axis: blocks[axis].astype(float) + 0.5 for axis in ("x", "z")}
    blocks.assign(category="block", **centres).to_csv(folder / "objects.csv", index=False)
    (folder / "corpus.toml").write_text(SETTINGS)
    return folder


def test_the_builder_mostly_faces_the_block_that_is_meant(corpus, tmp_path):
    done = run_luigi(tmp_path, "--corpus", corpus, task="ExtractFeatures")
    assert done.returncode == 0, done.stderr
    features = pd.read_csv(tmp_path / "out/features.csv")
    angles = features.angle.dropna().abs()
    print(f"\n{len(angles)} of {len(features)} have an angle; {(angles <= 50).sum()} within 50")
    assert len(angles) > 20 and (angles <= 50).mean() > 0.8
    assert features.seconds_since.isna().all()


@pytest.mark.extra
def test_it_runs_to_a_report_and_summed_chances_lift_the_trees(corpus, tmp_path):
    done = run_luigi(tmp_path, "--corpus", corpus, "--analyses", "cross-validation,ablation")
    assert done.returncode == 0, done.stderr
    analyses = json.loads((tmp_path / "out/analyses.json").read_text())
    print(done.stdout, analyses["ablation"])
    found = analyses["cross_validation"]
    assert found["pronouns_summed"]["trees"] > found["pronouns"]["trees"]
