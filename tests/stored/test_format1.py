"""Files as format 1 stored them, from a simulated corpus and simulated judges.

Every later release must open them. Never regenerate them: add a folder for a new format.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from pipeline.design.keys import load_keys
from pipeline.generation.generator import Generator, SceneObject
from pipeline.loading.settings_file import load_settings
from tests.scoring.builders import judgments_of

STORED = Path(__file__).with_name("format1")


def test_settings():
    settings = load_settings(STORED)
    assert (settings.language, settings.simulated) == ("de", True)
    assert "die" in settings.lexicon.definite and settings.test_dialogs


def test_a_model():
    generator = Generator(STORED / "model.json", [SceneObject("D1", "door")])
    generator.word("giver", "to", 0.7, 1.0)
    first = generator.refer("giver", "D1", 1.0)
    generator.word("giver", "that", 1.0, 1.3)
    generator.mention("giver", "D1", 1.0, 1.3)
    assert (first.text, generator.refer("giver", "D1", 2.0).text) == ("the door", "it")


def test_a_key_and_answers_by_every_route(tmp_path):
    """Each judge preferred the speaker to the system, and both to random."""
    study = shutil.copytree(STORED, tmp_path / "study")
    with closing(sqlite3.connect(study / "hosted.sqlite")) as database:
        database.executescript((STORED / "hosted.sql").read_text(encoding="utf-8"))
    (key,) = load_keys(study)
    judgments = judgments_of(study, key.id, [])
    assert not judgments.problems
    assert [judge.answered for judge in judgments.keys[key.id].judges] == [4] * 4
    counts = [
        (each.first, each.second) for each in vars(judgments.headline["comparisons"]).values()
    ]
    assert counts == [(0, 8), (4, 0), (4, 0)]
