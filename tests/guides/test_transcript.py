import csv
import shutil
import tomllib

import numpy as np
import pytest
import soundfile
from praatio import textgrid

from pipeline.resources import SAMPLE_CORPUS
from tests.alignment.stripped import true_dialogs, utterances, write_stripped
from tests.guides.following import blocks, shell
from tests.tasks.running import run_luigi

TIERS = {"director": "trans@Guide", "follower": "trans@Walker"}
pytestmark = pytest.mark.extra


def items_of(folder):
    """The judged ones, by the newest key."""
    newest = max(folder.glob("study/keys/*.csv"), key=lambda path: path.stat().st_mtime)
    with newest.open(encoding="utf-8") as file:
        return {row["item"] for row in csv.DictReader(file)}


def test_from_an_elan_transcript_to_a_study(tmp_path):
    lab = tmp_path / "lab"
    spoilt = next(text for _, _, text in utterances(true_dialogs()["d01"]) if "[" in text)
    wrong = f"absolutely nothing of this kind whatsoever was spoken {spoilt}"
    for number in (1, 2, 3):
        write_stripped(
            lab, f"d0{number}", f"talk{number}", TIERS, lambda t: wrong if t == spoilt else t
        )
    propose, run, align, run_again = blocks("guides/transcript.md", "sh")
    (settings,) = blocks("guides/transcript.md", "toml")

    assert "0 errors" in shell(propose, tmp_path)
    proposed = tomllib.loads((lab / "corpus.toml").read_text())
    assert proposed["tracks"]["utterances"] == tomllib.loads(settings)["tracks"]["utterances"]
    (lab / "corpus.toml").write_text(f'test_dialogs = ["talk1"]\n{settings}')

    assert "its words have no times of their own" in shell(run, tmp_path)
    assert "absolutely nothing" in (tmp_path / "out/corpus-warnings.txt").read_text()
    assert "by pocketsphinx" in (tmp_path / "out/report.html").read_text("utf-8")
    assert "Everything was up to date" in shell(run, tmp_path)

    shell(align, tmp_path)
    assert "NEW KEY" not in shell(run_again, tmp_path), "uncorrected doubts stay doubts"
    file = str(tmp_path / "times/talk1.TextGrid")
    grid = textgrid.openTextgrid(file, False)
    assert grid.getTier("Guide - doubts").entries
    grid.removeTier("Guide - doubts")
    grid.save(file, "long_textgrid", includeBlankSpaces=True)
    assert "its words have no times of their own" not in shell(run_again, tmp_path)


def test_how_much_of_the_stripped_samples_phrases_stays_audible(tmp_path):
    """`pytest -s` prints the figures."""
    for name in true_dialogs():
        write_stripped(tmp_path / "lab", name, name)
    shutil.copyfile(SAMPLE_CORPUS / "corpus.toml", tmp_path / "lab/corpus.toml")
    done = run_luigi(tmp_path, "--corpus", "lab", task="ExportStimuli")
    assert done.returncode == 0, done.stderr
    sounds, audible = {}, []
    for item in sorted(items_of(tmp_path)):
        name, onset, referent = item.split("_")
        if name not in sounds:
            sounds[name] = soundfile.read(next(tmp_path.glob(f"out/bundles/*/media/{name}.*")))
        own = (m.span for m in true_dialogs()[name].mentions if m.referent == referent)
        true = min(own, key=lambda span: abs(span.start - int(onset) / 1000))
        sound, rate = sounds[name]
        heard = np.flatnonzero(sound[round(true.start * rate) : round(true.end * rate)])
        audible.append(len(heard) / rate)
    audible = np.array(audible)
    print(f"\n{done.stdout}\n{len(audible)} items; seconds audible: mean {audible.mean():.4f}")
    print({f"over {s}": int((audible > s).sum()) for s in (0, 0.03, 0.05, 0.1)}, audible.max())
    assert len(audible) > 250 and (audible > 0.05).mean() < 0.02
