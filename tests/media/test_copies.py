"""Copies and excerpts of a recording are found, and other recordings are not taken for them."""

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from pipeline.media.copies import shared_stretches
from pipeline.resources import SAMPLE_CORPUS
from tests.media.builders import babble, encoded, noise, tone, write_video

RATE = 16_000
TALK = babble(40)


def part(start, end, sound=TALK):
    return sound[round(start * RATE) : round(end * RATE)]


def shared(folder, **sounds):
    """Samples are written as WAV. Each stretch is (other, start, end, shift)."""
    for name, sound in sounds.items():
        if not isinstance(sound, list):
            soundfile.write(folder / f"{name}.wav", sound, RATE)
            sounds[name] = [f"{name}.wav"]
    return {
        name: [(each.other, each.span.start, each.span.end, each.shift) for each in stretches]
        for name, stretches in shared_stretches(folder, sounds).items()
    }


def near(other, *times):
    return (other, *(pytest.approx(time, abs=0.01) for time in times))


@pytest.mark.parametrize(("start", "end"), [(0, 40), (0.3, 40), (0, 39.7), (17.1234, 22.1234)])
def test_a_copy_or_an_excerpt_is_found_from_both_sides(tmp_path, start, end):
    assert shared(tmp_path, a=TALK, b=part(start, end), c=babble(40, seed=1)) == {
        "a": [near("b", start, end, -start)],
        "b": [near("a", 0, end - start, start)],
        "c": [],
    }


def test_one_file_is_shared_whatever_it_holds(tmp_path):
    found = shared(tmp_path, a=tone(1, RATE), b=["a.wav"], c=tone(1, RATE), d=[])
    assert (found["b"], found["d"]) == ([("a", 0, 1, 0), ("c", 0, 1, 0)], [])


def test_two_excerpts_share_their_overlap(tmp_path):
    assert shared(tmp_path, a=part(3, 25), b=part(20, 38))["a"] == [near("b", 17, 22, -17)]


@pytest.mark.parametrize("name", ["b.mp3", "b.opus", "b.sph", "b.mp4"])
def test_another_encoding_rate_and_level_is_found(tmp_path, name):
    excerpt, path = part(11.5037, 16.5037) / 20, tmp_path / name
    if name == "b.sph":
        soundfile.write(path, resample_poly(excerpt, 1, 2), 8000, "ULAW", format="NIST")
    elif name == "b.mp4":
        write_video(path, sound=resample_poly(excerpt, 441, 160), rate=44_100)
    elif name == "b.mp3":
        soundfile.write(path, excerpt, RATE, compression_level=0.9)
    else:
        path.write_bytes(encoded(excerpt, "ogg", "libopus", RATE, bit_rate=16_000))
    ((other, start, end, shift),) = shared(tmp_path, a=TALK, b=[name])["b"]
    assert (other, start, shift) == near("a", 0, 11.504)
    assert end == pytest.approx(5, abs=0.05)


def test_each_piece_of_an_edited_copy_has_its_shift(tmp_path):
    edited = np.concatenate([part(0, 15), part(20, 25), part(28, 40)])
    found = shared(tmp_path, a=TALK, b=edited)["b"]
    assert [shift for *_, shift in found] == pytest.approx([0, 5, 8], abs=0.01)
    for (_, start, end, _), piece in zip(found, [(0, 15), (15, 20), (20, 32)], strict=True):
        assert piece[0] - 2 < start <= piece[0] + 0.01 and piece[1] - 0.01 <= end < piece[1] + 2


def test_microphones_are_found_in_their_mix_as_one_stretch(tmp_path):
    has_turn = np.arange(len(TALK)) // (2 * RATE) % 5 == 2
    follower = TALK * has_turn + noise(40)[:, 0] / 300
    giver = babble(40, seed=1) * ~has_turn + noise(40, seed=1)[:, 0] / 300
    found = shared(tmp_path, f=follower, g=giver, m=part(1, 40, follower + giver))
    assert found["f"] == found["g"] == [near("m", 1, 40, -1)]
    assert shared(tmp_path, d=["f.wav", "g.wav"], m=["m.wav"])["d"] == [near("m", 1, 40, -1)]


def test_a_common_opening_is_shared_and_no_more(tmp_path):
    other = np.concatenate([part(0, 15), babble(25, seed=1)])
    ((_, start, end, shift),) = shared(tmp_path, a=TALK, b=other)["a"]
    assert (start, shift) == (0, 0) and 15 <= end < 17


def test_noise_silence_tones_and_mute_videos_are_no_copies(tmp_path):
    write_video(tmp_path / "mute.mp4")
    sounds = {f"noise{seed}": noise(20, seed=seed) for seed in range(2)}
    sounds |= {f"hum{n}": tone(20, RATE, 150) + noise(20, seed=n)[:, 0] / 100 for n in (2, 3)}
    sounds |= {"s1": np.zeros(9 * RATE), "s2": np.zeros(9 * RATE), "brief": noise(0.01)}
    assert not any(shared(tmp_path, **sounds, v1=["mute.mp4"], v2=["mute.mp4"]).values())


def test_a_single_dialog_is_not_read(tmp_path):
    assert shared(tmp_path, a=["absent.wav", "too.wav"], b=[]) == {"a": [], "b": []}


def test_sentences_that_the_samples_voices_repeat_are_no_copies():
    """These two have the longest run of identical sound."""
    assert shared(SAMPLE_CORPUS, a=["d05.ogg"], b=["d11.ogg"]) == {"a": [], "b": []}


def test_real_speech_is_paired_only_with_its_excerpt(tmp_path, real_data):
    """TIMIT's speakers all begin with the same two sentences."""
    speech = real_data / "speech"
    sounds = {path.stem: soundfile.read(path)[0] for path in speech.glob("ami/*.wav")}
    for folder in speech.glob("timit/dr*"):
        sentences = sorted(folder.glob("*.wav"))
        sounds[folder.name] = np.concatenate([soundfile.read(path)[0] for path in sentences])
    (tmp_path / "x.opus").write_bytes(encoded(part(9, 14, sounds["dev00"]), "ogg", "libopus", RATE))
    found = shared(tmp_path, x=["x.opus"], **sounds)
    assert found.pop("x") == [near("dev00", 0, 5, 9)]
    assert [name for name, stretches in found.items() if stretches] == ["dev00"]
