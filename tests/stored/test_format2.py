"""A key with several systems, and a database, as format 2 stored them. The judges are simulated.

Every later release must open them. Never regenerate them.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from pipeline.collect.hosting.places import Register
from pipeline.design.keys import load_keys
from tests.scoring.builders import judgments_of

STORED = Path(__file__).with_name("format2")


def test_each_judge_ranked_the_sources_alike_and_a_late_save_overruled_nothing(tmp_path):
    study = shutil.copytree(STORED, tmp_path / "study")
    with closing(sqlite3.connect(study / "hosted.sqlite")) as database:
        database.executescript((STORED / "hosted.sql").read_text(encoding="utf-8"))
    (key,) = load_keys(study)
    judgments = judgments_of(study, key.id, [])
    assert not judgments.problems
    assert [(pair.sources, pair.first, pair.second) for pair in judgments.headline["pairs"]] == [
        (("A", "B"), 4, 0),
        (("A", "human"), 0, 4),
        (("B", "human"), 0, 4),
        (("human", "random"), 4, 0),
    ]
    with closing(Register(study)) as register:
        assert register.by_participant(key.id, "gone").timed_out
        assert register.snapshot().return_url == "https://back.invalid/"
