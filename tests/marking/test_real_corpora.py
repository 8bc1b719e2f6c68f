"""Floors a little below what `python -m benchmarks.proposals` prints."""

from importlib.util import find_spec

import pytest

from benchmarks.proposals import Parted, span_f1, tally
from pipeline.cli.main import main
from pipeline.marking.proposer import Proposer

pytestmark = pytest.mark.extra


@pytest.mark.parametrize(
    ("name", "encoder", "spans", "referents"),
    [
        ("agos", "", 0.74, 0.57),
        ("agos", "sentence-transformers/all-MiniLM-L6-v2", 0.77, 0.57),
        ("maptask", "", 0.73, 0.88),
        ("pentoref", "", 0.72, 0.86),
    ],
)
def test_proposals_for_the_test_dialogs(real_data, tmp_path, name, encoder, spans, referents):
    if not (real_data / name).is_dir() or (encoder and not find_spec("transformers")):
        pytest.skip(f"{name} or situref[lm] is absent")
    assert main(["import", name, str(real_data / name), str(tmp_path)]) == 0
    parted = Parted.of(tmp_path)
    counts = tally(Proposer(parted.train, parted.settings, encoder), parted.test)
    assert span_f1(counts) > spans and counts["after truth"] > referents * counts["referring"]
