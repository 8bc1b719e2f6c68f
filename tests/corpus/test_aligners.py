"""Each tool's output as a dialog's alignment."""

import pytest

from pipeline import load_corpus
from pipeline.formats.anvil import Annotation, Track, write_anvil
from tests.formats.outputs import OUTPUTS, SAID, elan_rows


def dialog_with(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    mentions = Track.primary("ann.mentions", [(0.75, 1.875, {"referent": "B1"})])
    write_anvil(Annotation.of([mentions]), folder / "d01.anvil")
    return load_corpus(folder).dialogs["d01"]


@pytest.mark.parametrize("tool", OUTPUTS)
def test_only_words_become_words(tmp_path, tool):
    stem, ending = tool.split(".")
    name = "d01" + ".ann" * (stem != "mfa") + ".words" * (ending in ("json", "csv", "txt"))
    dialog = dialog_with(tmp_path, f"{name}.{ending}", OUTPUTS[tool])
    assert [(w.span.start, w.span.end, w.text) for w in dialog.words["ann"]] == SAID
    assert list(dialog.words) == (["ann", "bo"] if stem == "mfa" else ["ann"])
    assert dialog.recognised_in == f"{name}.{ending}"


def test_elans_other_tiers_are_no_speakers(tmp_path):
    text = elan_rows(SAID, {"ss.msec"}, False, False) + "gesture\t\t1\t2\tpoints\n"
    assert list(dialog_with(tmp_path, "d01.words.txt", text).words) == ["ann"]


def test_a_channel_of_one_speaker_takes_their_name(tmp_path):
    text = "d 1 1 0.5 it NA lex ann\nd 2 2 1 yes NA lex bo"
    assert list(dialog_with(tmp_path, "d01.ctm", text).words) == ["ann", "bo"]
