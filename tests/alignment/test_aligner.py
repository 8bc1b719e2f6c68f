"""The aligner on real speech. `pytest -s` prints the figures."""

import random

import numpy as np
import pytest
import soundfile

from pipeline.alignment import aligner
from pipeline.alignment.decoder import _decoder
from pipeline.alignment.pronunciation import pronunciations
from pipeline.checking.corpus import corpus_reader
from pipeline.loading.discovery import discover
from pipeline.loading.settings_file import load_settings
from pipeline.span import Span
from tests.alignment.speech import RATE, ami, timit
from tests.builders import write_anvil_tracks


def aligned(folder, sound, utterances, memory=None):
    """The dialog's draft. `sound` is the samples, or those of each speaker."""
    for speaker, samples in sound.items() if isinstance(sound, dict) else [("", sound)]:
        soundfile.write(folder / f"d.{speaker}.wav".replace("..", "."), samples, RATE)
    tracks = {}
    for speaker, span, words in utterances:
        row = (span.start, span.end, {"text": " ".join(word.text for word in words)})
        tracks.setdefault(f"{speaker}.utterances", []).append(row)
    write_anvil_tracks(folder / "d.anvil", tracks)
    settings = load_settings(folder)
    return corpus_reader(folder, settings, memory).draft(discover(folder, settings).dialogs["d"])


def errors(draft, utterances):
    """For each word: the errors of its start and end, and whether it is in doubt."""
    rows = []
    for speaker, found in draft.dialog.words.items():
        truth = (word for who, _, words in utterances if who == speaker for word in words)
        for word, true in zip(found, truth, strict=True):
            is_doubted = any(doubt.overlaps(word.span) for doubt in draft.doubts[speaker])
            offs = word.span.start - true.span.start, word.span.end - true.span.end
            rows.append((*np.abs(offs), is_doubted))
    return np.array(rows)


def figures(title, parts):
    rows = np.concatenate(parts)
    within, mean, doubted = (rows[:, :2] <= 0.05).mean(), rows[:, :2].mean(), rows[:, 2].mean()
    trusted = rows[rows[:, 2] == 0, :2]
    print(
        f"\n{title}: {len(rows)} words, {within:.1%} within 50 ms, mean {mean * 1000:.1f} ms; "
        f"{doubted:.1%} in doubt; the rest {(trusted <= 0.05).mean():.1%}, "
        f"{trusted.mean() * 1000:.1f} ms"
    )
    return within, mean, doubted


@pytest.fixture
def speakers(real_data):
    return sorted((real_data / "speech" / "timit").glob("dr*"))


def test_timit(tmp_path, speakers):
    parts = []
    for folder in speakers:
        sound, utterances, _ = timit(folder)
        draft = aligned(tmp_path, sound, utterances)
        assert not any(word.bounds for word in draft.dialog.words["a"])
        parts.append(errors(draft, utterances))
    figures("TIMIT, the last six speakers", parts[4:])
    within, mean, doubted = figures("TIMIT", parts)
    assert within >= 0.88 and mean <= 0.025 and doubted < 0.02


@pytest.mark.extra
def test_timit_as_its_damaged_files_are(tmp_path, speakers):
    parts, caught = [], []
    for folder in speakers:
        sound, utterances, damaged = timit(folder, mend=False)
        draft = aligned(tmp_path, sound, utterances)
        parts.append(errors(draft, utterances))
        caught += [any(d.overlaps(utterances[at][1]) for d in draft.doubts["a"]) for at in damaged]
    figures(f"TIMIT unmended ({sum(caught)} of {len(caught)} damaged in doubt)", parts)
    assert sum(caught) > len(caught) / 2


@pytest.mark.extra
@pytest.mark.parametrize("trouble", ["rough cuts", "unknown words"])
def test_timit_under_trouble(tmp_path, speakers, monkeypatch, trouble):
    draw, parts = random.Random(0), []
    if trouble == "unknown words":

        def without_long_words(word, lookup):
            return pronunciations(
                word, lambda w: None if len(word) > 5 and word in w else lookup(w)
            )

        monkeypatch.setattr("pipeline.alignment.decoder.pronunciations", without_long_words)
        monkeypatch.setattr("pipeline.alignment.decoder._OWN", "?")
    for folder in speakers:
        sound, utterances, _ = timit(folder)
        for at, (who, _, words) in enumerate(utterances if trouble == "rough cuts" else ()):
            edges = (words[0].span.start, words[-1].span.end)
            start, end = (max(0, edge + draw.uniform(-0.25, 0.25)) for edge in edges)
            utterances[at] = who, Span(start, end), words
        parts.append(errors(aligned(tmp_path, sound, utterances), utterances))
    within, _, doubted = figures(f"TIMIT, {trouble}", parts)
    assert within >= 0.85 and doubted < 0.1


def test_meetings(tmp_path, real_data):
    parts = []
    for file in sorted((real_data / "speech" / "ami").glob("*.wav")):
        sound, utterances = ami(file)
        draft = aligned(tmp_path, sound, utterances)
        parts.append(errors(draft, utterances))
    within, _, doubted = figures("AMI", parts)
    assert within >= 0.7 and 0 < doubted < 0.3


def test_wrong_words_and_silence_are_listed(tmp_path, speakers):
    sound, utterances, _ = timit(speakers[-1])
    wrong = [(who, span, utterances[at - 1][2]) for at, (who, span, _) in enumerate(utterances)]
    wrong.append(("a", Span(len(sound) / RATE + 1, len(sound) / RATE + 3), utterances[0][2]))
    draft = aligned(tmp_path, sound, wrong)
    assert errors(draft, wrong)[:, 2].all()
    assert len(draft.findings.problems) == len(wrong)
    assert "has no sound" in draft.findings.problems[-1].cause


def test_speakers_who_overlap_need_recordings_of_their_own(tmp_path, speakers):
    (one, first, _), (other, second, _) = timit(speakers[-1]), timit(speakers[-2])
    utterances = [first[0], ("b", *second[0][1:])]
    sounds = {"a": one[: 5 * RATE], "b": other[: 5 * RATE]}
    apart = errors(aligned(tmp_path, sounds, utterances), utterances)
    assert not apart[:, 2].any() and apart[:, :2].mean() < 0.03
    together = errors(aligned(tmp_path, sounds["a"] + sounds["b"], utterances), utterances)
    assert together[:, 2].mean() > 0.8


def test_only_what_changed_is_aligned_again(tmp_path, speakers, monkeypatch):
    sound, utterances, _ = timit(speakers[0])
    utterances, memory = utterances[:4], tmp_path / "memory"
    aligned(tmp_path, sound, utterances, memory)
    del utterances[2][2][4]
    sound[RATE : RATE + 50] = 0
    afresh, scripts, align = aligned(tmp_path, sound, utterances).dialog, [], aligner.align
    monkeypatch.setattr(aligner, "align", lambda *given: scripts.append(given[1]) or align(*given))
    assert aligned(tmp_path, sound, utterances, memory).dialog == afresh
    assert [script.words[0] for script in scripts] == [utterances[n][2][0].text for n in (0, 2)]


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("21", "twenty one"),
        ("3rd,", "third"),
        ("1984", "nineteen eighty four"),
        ("205", "two oh five"),
        ("1,200", "one thousand two hundred"),
        ("2.5%", "two point five percent"),
        ("B12", "b twelve"),
        ("(Greenish-Blue)", "greenish blue"),
        ("frontknob", "front knob"),
        ("Café", "cafe"),
    ],
)
def test_words_outside_the_dictionary(written, spoken):
    lookup = _decoder(False).lookup_word
    assert " ".join(map(lookup, spoken.split())) in pronunciations(written, lookup)


def test_fragments_are_not_spelt_out():
    found = [
        pronunciations(word, _decoder(False).lookup_word) for word in ("b-", "'s", "blorf", "门")
    ]
    assert [each[:1] for each in found] == [["B"], ["Z"], ["B L AO R F"], []]
