import json
import random
import re
import runpy

import pandas as pd
import pytest

from benchmarks.mock_chat import completion, serving
from tests.guides.following import blocks, shell

# What the simulated judges think of each source.
WORTH = {"human": 3, "habit": 2, "words": 1, "usual": 0, "random": -1}


@pytest.mark.extra
def test_three_generators_are_ranked_on_a_tenth_of_onecommon(real_data, tmp_path, monkeypatch):
    (tmp_path / "download").mkdir()
    source = real_data / "onecommon/valid_reference_0.txt"
    (tmp_path / "download" / source.name).symlink_to(source)
    (tmp_path / "generate.py").write_text(*blocks("guides/own-generator.md", "python"))
    (tmp_path / "habit.py").write_text(*blocks("systems.md", "python"))
    *export, score = blocks("guides/own-generator.md", "sh")
    (settings,) = blocks("guides/own-generator.md", "toml")
    with serving(lambda _: completion("a dot")) as mock:
        (tmp_path / "chat.toml").write_text(settings.replace("http://127.0.0.1:8080/v1", mock.url))
        said = shell("".join(export), tmp_path)
    assert "Needed for 80%" in said and re.search(r"model listener.*, chat [\d.]+%", said)

    predictions = pd.read_csv(tmp_path / "out/predictions.csv", index_col="item")
    metrics = json.loads((tmp_path / "out/metrics.json").read_bytes())
    exact = metrics["exact_match"]
    for name in ("words", "usual", "habit"):
        assert exact[name] == (predictions[name] == predictions.human).mean()
    assert exact["trees"] > 1.8 * exact["baseline"]
    mine = pd.read_csv(tmp_path / "words.csv", index_col="item").text
    assert predictions.words_text.to_dict() == mine.to_dict()
    assert metrics["texts"]["words"]["exact"] == round((mine == predictions.human_text).mean(), 6)
    key = pd.read_csv(next((tmp_path / "study/keys").glob("*.csv")))
    shown = key[key.source_1 == "words"]
    assert len(shown) > 100
    assert all(map(str.startswith, shown.text_1, mine[shown["item"]]))

    draw = random.Random(0)
    leads = key.source_1.map(WORTH) - key.source_2.map(WORTH)
    liking = [lead + draw.gauss(0, 1.5) for lead in leads]
    key["choice"] = pd.cut(liking, [-99, -0.5, 0.5, 99], labels=["2", "equal", "1"])
    key.loc[key.text_1 == key.text_2, "choice"] = "equal"
    (tmp_path / "study/answers").mkdir()
    key[["trial", "choice"]].to_csv(tmp_path / "study/answers/simulated.csv", index=False)
    assert "Ranking: human" in shell(score, tmp_path)
    judgments = json.loads((tmp_path / "out/judgments.json").read_bytes())
    assert [each["source"] for each in judgments["ranking"]] == list(WORTH)
    assert (len(judgments["pairs"]), sum(pair["n"] for pair in judgments["pairs"])) == (7, len(key))
    assert next((tmp_path / "out/plots").glob("*-ranking.pdf"))

    (tmp_path / "live.py").write_text(*blocks("generator.md", "python"))
    monkeypatch.chdir(tmp_path)
    assert runpy.run_path("live.py")["said"].text
