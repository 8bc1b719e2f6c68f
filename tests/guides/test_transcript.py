import tomllib

import pytest
from praatio import textgrid

from tests.alignment.stripped import true_dialogs, utterances, write_stripped
from tests.guides.following import blocks, shell

TIERS = {"director": "trans@Guide", "follower": "trans@Walker"}
pytestmark = pytest.mark.extra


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
