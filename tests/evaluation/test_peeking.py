"""A table that read its answers in later lines is found, and marked wherever its score stands."""

import json

import numpy as np
import pandas as pd
import pytest

from pipeline.evaluation.metrics import score
from pipeline.report.headlines import headlines
from pipeline.report.latex import as_latex
from pipeline.report.system_tables import metric_tables
from pipeline.report.word_tables import text_table
from pipeline.systems.lineup import lineup_with
from tests.guides.following import shell
from tests.tasks.running import run_luigi

FRAMES = np.array(["none/it/-", "the/noun/-", "the/noun/+"])
MARKED = "m (may have seen answers)"


def scored(dialogs, length, table, seed=0):
    """The trees are right on about half. A dialog's last phrase is mostly "it", and easier."""
    draw, size = np.random.default_rng(seed), dialogs * length
    last = np.arange(size) % length == length - 1
    human = np.where(last & (draw.random(size) < 0.7), FRAMES[0], draw.choice(FRAMES, size))

    def knowing(share):
        return np.where(draw.random(size) < share, human, draw.choice(FRAMES, size))

    frames = {"trees": knowing(0.2 + 0.2 * last), "baseline": FRAMES[0], "m": table(knowing, last)}
    names = np.arange(size) // length
    items = pd.DataFrame({"item": range(size), "dialog": names, "group": names, "human": human})
    rows = pd.concat(items.assign(system=name, frame=frame) for name, frame in frames.items())
    rows = rows.assign(anaphoric=True, pronoun=rows["frame"] == FRAMES[0], pronoun_chance=None)
    rows = rows.assign(miss=None, text="it", own_text="it", human_text="it").reset_index(drop=True)
    return score(rows, lineup_with({"m": "m.csv"}), simulated=False)


@pytest.mark.parametrize(("dialogs", "length"), [(2, 150), (600, 5), (50, 1)])
@pytest.mark.parametrize(
    "table",
    [
        pytest.param(lambda knowing, last: knowing(0.5), id="better than the trees"),
        pytest.param(lambda knowing, last: FRAMES[2], id="never says what is said last"),
    ],
)
def test_an_honest_table_is_not_suspected(dialogs, length, table):
    metrics = scored(dialogs, length, table)
    assert metrics.suspected == () and metrics.title("m") == "m"
    assert "warning" not in "".join(headlines(metrics, ""))


def test_copying_some_answers_shows_by_the_drop_on_many_dialogs():
    test = scored(600, 5, lambda knowing, last: knowing(0.2 + 0.4 * ~last)).peeking["m"]
    assert (test.shown, test.hidden) == (2400, 600)
    assert test.p_drop < 0.01 < test.p_lead


def test_a_table_is_set_against_the_best_built_in_system():
    metrics = scored(600, 5, lambda knowing, last: knowing(0.5))
    rates, test = metrics.exact_match.rates, metrics.peeking["m"]
    assert rates["m"] > rates["trees"] > rates["baseline"]
    assert test.reference == "trees"
    on_all = 0.8 * test.reference_on_shown + 0.2 * test.reference_on_hidden
    assert on_all == pytest.approx(rates["trees"])


def test_copying_all_shows_by_the_lead_on_two_dialogs_and_is_said_everywhere():
    metrics = scored(2, 150, lambda knowing, last: knowing(1))
    assert metrics.peeking["m"].p_lead < 0.01 < metrics.peeking["m"].p_drop
    assert metrics.suspected == metrics.published()["suspected"] == ("m",)
    summary = list(headlines(metrics, ""))
    assert f"{MARKED} 100.0%" in summary[1] and "Do not quote the results of m" in summary[-1]
    for table in (*metric_tables(metrics, "", ""), text_table(metrics)):
        cells = set(map(str, table.figures.to_numpy().flat))
        assert MARKED in cells and "m" not in cells
        assert "answers)" in as_latex(table)


@pytest.mark.extra
def test_published_generators_pass_and_a_reader_of_later_lines_does_not(real_data, tmp_path):
    shell(f"situref import agos {real_data / 'agos'} agos", tmp_path)
    assert run_luigi(tmp_path, "--corpus", "agos", task="Evaluate").returncode == 0
    lines = pd.read_json(tmp_path / "out/contexts.jsonl", lines=True).set_index("item")
    published = pd.read_csv(real_data / "agos-generated/phrases.csv", index_col="item")
    tables = published.drop(columns="speaker_text").reindex(lines.index).fillna("it")
    # Its frame is in the features of the speaker's next line, unless another mention comes between.
    told = lines["features"].str["own_last_frame"].groupby([lines["dialog"], lines["speaker"]])
    tables["m"] = told.shift(-1).fillna(FRAMES[0])
    for name, answers in tables.items():
        answers.rename("frame" if name == "m" else "text").to_csv(tmp_path / f"{name}.csv")
    given = ",".join(f"{name}={name}.csv" for name in tables)
    result = run_luigi(tmp_path, "--corpus", "agos", "--own-system", given)
    assert MARKED in result.stdout, result.stdout + result.stderr
    assert json.loads((tmp_path / "out/metrics.json").read_bytes())["suspected"] == ["m"]
    report = (tmp_path / "out/report.html").read_text("utf-8")
    assert "Do not quote the results of m" in report and f"<dt>{MARKED}</dt>" in report
