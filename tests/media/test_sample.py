"""The shipped sample corpus is what its README says, and its script is seeded."""

import math
from collections import Counter

import numpy as np
import pytest
import soundfile

from pipeline.checking.dialogs import load_checked
from pipeline.loading.discovery import discover
from pipeline.loading.reader import CorpusReader
from pipeline.loading.settings_file import load_settings
from pipeline.media.mp4 import is_fit
from pipeline.resources import SAMPLE_CORPUS
from pipeline.seeding import seeded
from scripts.make_sample import simulate
from scripts.sample.building import build
from scripts.sample.corpus_files import Style, write_dialog, write_shared
from scripts.sample.voices import Speech

# Degrees to the left of the line of sight.
TRUE_ANGLES = {
    "on the left": lambda angle: 20 < angle < 120,
    "on your left": lambda angle: 20 < angle < 120,
    "on the right": lambda angle: -120 < angle < -20,
    "on your right": lambda angle: -120 < angle < -20,
    "in front of you": lambda angle: abs(angle) < 20,
    "straight ahead": lambda angle: abs(angle) < 20,
    "behind you": lambda angle: abs(angle) > 120,
}


def load(folder):
    settings = load_settings(folder)
    listing, reader = discover(folder, settings), CorpusReader(folder, settings)
    loaded = [load_checked(reader, files) for files in listing.dialogs.values()]
    assert [*listing.problems, *(problem for each in loaded for problem in each.problems)] == []
    return {each.dialog.name: each.dialog for each in loaded}


@pytest.fixture(scope="module")
def dialogs():
    return load(SAMPLE_CORPUS)


def targets(dialog):
    single = (m for m in dialog.mentions if len(m.referents) == 1 and not m.exclude)
    return [mention for mention in single if mention.speaker == "director"]


def test_its_size_and_split(dialogs):
    settings = load_settings(SAMPLE_CORPUS)
    assert settings.simulated
    assert (len(dialogs), len(settings.test_dialogs)) == (15, 5)
    assert 280 <= sum(len(targets(dialogs[name])) for name in settings.test_dialogs) <= 300
    assert sum(path.stat().st_size for path in SAMPLE_CORPUS.iterdir()) <= 15_000_000
    assert all(is_fit(SAMPLE_CORPUS / f"{name}.mp4", name) for name in settings.test_dialogs)


def test_modifiers_are_true_at_the_onset(dialogs):
    checked = Counter()
    for dialog in dialogs.values():
        for mention in targets(dialog):
            text, pose = dialog.text_of(mention), dialog.scene.pose_at(mention.span.start)
            thing = dialog.scene.objects_at(mention.span.start, "director")[mention.referent]
            bearing = math.degrees(math.atan2(thing.y - pose.y, thing.x - pose.x))
            for place, holds in TRUE_ANGLES.items():
                if text.endswith(place):
                    assert holds((bearing - pose.heading + 180) % 360 - 180), mention
                    checked["place"] += 1
            for colour in {"red", "green", "blue", "yellow", "brown", "white"} & set(text.split()):
                assert thing.extra["colour"] == colour
                checked["colour"] += 1
    assert min(checked["place"], checked["colour"]) > 50


@pytest.mark.parametrize("name", ["d03", "d06", "d09"])
def test_word_times_match_the_sound(dialogs, name):
    sound, rate = soundfile.read(SAMPLE_CORPUS / f"{name}.ogg")
    spoken = np.zeros(len(sound), bool)
    for word in (word for words in dialogs[name].words.values() for word in words):
        part = slice(round(word.span.start * rate), round(word.span.end * rate))
        assert np.abs(sound[part]).max() > 0.01, word
        spoken[part] = True
    # What is left are the buttons' quiet beeps.
    assert np.sum(sound[~spoken] ** 2) < 0.005 * np.sum(sound**2)


class SteadyVoice:
    def speak(self, tokens):
        return Speech(np.zeros(1), [(0.3 * at, 0.3 * at + 0.3) for at in range(len(tokens))])


def test_the_simulation_is_seeded_and_reads_back_the_same_in_every_style(tmp_path):
    building = build(seeded("test"))
    write_shared(building, ["a"], tmp_path)
    styles = {"a": Style(), "b": Style("TextGrid"), "c": Style("ctm"), "d": Style(utf16=True)}
    for name, style in styles.items():
        write_dialog(simulate(building, "d01", [SteadyVoice()] * 2), name, style, tmp_path)
        (tmp_path / f"{name}.mp4").write_bytes((SAMPLE_CORPUS / "d09.mp4").read_bytes())
    first, *others = load(tmp_path).values()
    assert len(targets(first)) >= 48
    for other in others:
        assert [other.text_of(m) for m in other.mentions] == list(
            map(first.text_of, first.mentions)
        )
        assert len(other.units) == len(first.units)
