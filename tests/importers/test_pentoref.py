import json
import shutil

import pytest

from pipeline.checking.proposal import propose_settings
from pipeline.loading.settings_file import parse_settings
from tests.builders import write_noise
from tests.tasks.running import run_luigi


def test_the_real_sessions(real_data, imported):
    _, dialogs = imported("pentoref", real_data / "pentoref")
    assert list(dialogs) == [f"r{number}" for number in range(1, 7)]
    first = dialogs["r1"]
    assert [(first.text_of(m), m.referent) for m in first.mentions[:2]] == [
        ("das grüne T", "T"),
        ("das rote Kreuz", "X"),
    ]
    directed = [(m.speaker, m.span.start > 1100) for m in dialogs["r2"].mentions if m.is_directing]
    assert set(directed) == {("B", False), ("A", True)}
    assert sum(len(dialog.mentions) for dialog in dialogs.values()) == 1831
    words = {w.text for dialog in dialogs.values() for own in dialog.words.values() for w in own}
    assert not [word for word in words if set(word) & set("<>{}()+$")]


def test_recordings_come_along_and_the_markup_is_recognised(real_data, imported, tmp_path):
    (tmp_path / "source/audio").mkdir(parents=True)
    shutil.copyfile(real_data / "pentoref/r1.eaf", tmp_path / "source/r1.eaf")
    write_noise(tmp_path / "source/audio/r1.wav", 1800)
    settings, _ = imported("pentoref", tmp_path / "source")
    assert (tmp_path / "corpus/r1.wav").exists()
    proposed = parse_settings(propose_settings(tmp_path / "corpus"))
    assert proposed.tracks.utterances == settings.tracks.utterances
    assert (proposed.markup.mention, proposed.markup.respelling) == ("ref", "v")
    assert (proposed.attributes.referent, proposed.language) == ("id", "de")


@pytest.mark.extra
def test_it_runs_to_a_report(real_data, imported, tmp_path):
    imported("pentoref", real_data / "pentoref")
    done = run_luigi(tmp_path, "--corpus", "corpus")
    assert done.returncode == 0, done.stderr
    assert "spread evenly" in (tmp_path / "out/report.html").read_text("utf-8")
    scores = json.loads((tmp_path / "out/metrics.json").read_text())["exact_match"]
    assert scores["trees"] > scores["baseline"]
