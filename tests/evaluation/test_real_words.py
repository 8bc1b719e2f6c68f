"""Own words and the model listener on the real corpora's test dialogs."""

import json

import pandas as pd
import pytest

from pipeline.cli.main import main
from tests.tasks.running import run_luigi

pytestmark = pytest.mark.extra


def evaluated(folder, *options):
    result = run_luigi(folder, "--corpus", "corpus", *options, task="Evaluate")
    assert result.returncode == 0, result.stderr
    print(result.stdout)
    return json.loads((folder / "out" / "metrics.json").read_bytes())


@pytest.mark.parametrize(
    ("corpus", "chrf", "found"),
    [("onecommon", 42, 0.8), ("maptask", 65, 0.92), ("pentoref", 64, 0.89)],
)
def test_the_figures_of_the_results_page_hold(tmp_path, real_data, corpus, chrf, found):
    assert main(["import", corpus, str(real_data / corpus), str(tmp_path / "corpus")]) == 0
    metrics = evaluated(tmp_path)
    assert metrics["texts"]["trees"]["chrf"] >= chrf
    assert metrics["listener"]["human"] >= found > metrics["listener"]["no phrase"] + 0.2


def test_four_published_generators_beside_the_trees(tmp_path, real_data):
    assert main(["import", "agos", str(real_data / "agos"), str(tmp_path / "corpus")]) == 0
    evaluated(tmp_path)
    items = pd.read_csv(tmp_path / "out/predictions.csv")["item"]
    published = pd.read_csv(real_data / "agos-generated/phrases.csv", index_col="item").loc[items]
    names = published.columns.drop("speaker_text")
    for name in names:
        published[name].rename("text").to_csv(tmp_path / f"{name}.csv")
    metrics = evaluated(tmp_path, "--own-system", ",".join(f"{n}={n}.csv" for n in names))
    texts, found = metrics["texts"], metrics["listener"]
    assert texts["trees"]["chrf"] >= 40 and found["human"] >= 0.64 and found["n"] == len(items)
    assert texts["tuned"]["exact"] > texts["tuned_reranked"]["exact"] > texts["one_shot"]["exact"]
    assert min(found["tuned"], found["tuned_reranked"]) > found["no phrase"] > found["one_shot"]
