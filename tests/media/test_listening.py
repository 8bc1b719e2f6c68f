"""Mixes and clips."""

import subprocess
import sys

import numpy as np
import pytest
import soundfile

from pipeline.errors import SiturefError
from pipeline.media.cuts import Clip
from pipeline.media.levels import peak_levels
from pipeline.media.listening import clip_gaps, write_clips
from pipeline.media.sound import resampled_frames
from pipeline.media.sources import open_sound
from pipeline.span import Span
from tests.media.builders import export, noise, samples, tone, write_video

SPEAKERS = {"g": "g.wav", "f": "f.wav"}


def test_a_mix_is_the_sum_of_the_voices_and_as_long_as_the_longest(tmp_path):
    low, high = tone(3.3333, 22_050, 300), tone(2.2, 22_050, 700)
    soundfile.write(tmp_path / "g.wav", low, 22_050)
    soundfile.write(tmp_path / "f.wav", np.stack([high, high], 1), 22_050)
    (written,) = export(tmp_path, [Span(0.9, 1.1)], speaker_audio=SPEAKERS)
    assert (written.name, soundfile.info(written).subtype) == ("d.wav", "PCM_16")
    mix, expected = samples(written)[:, 0], low + np.pad(high, (0, len(low) - len(high)))
    assert len(mix) == len(low)
    assert not mix[round(0.88 * 22_050) : round(1.12 * 22_050)].any()
    assert np.abs(mix - expected)[round(1.15 * 22_050) :].max() < 2e-4


def test_voices_at_different_rates_stay_in_step_without_clicks(tmp_path):
    soundfile.write(tmp_path / "g.wav", np.zeros(5 * 44_100), 44_100, "PCM_24")
    soundfile.write(tmp_path / "f.flac", tone(5, 16_000), 16_000)
    (written,) = export(tmp_path, speaker_audio={"g": "g.wav", "f": "f.flac"})
    assert (written.name, soundfile.info(written).subtype) == ("d.wav", "PCM_16")
    assert np.abs(samples(written)[:, 0] - tone(5, 44_100))[200:-200].max() < 0.002


def test_loud_voices_are_turned_down_and_not_clipped(tmp_path):
    for name in SPEAKERS.values():
        soundfile.write(tmp_path / name, tone(1, 8000, level=0.9), 8000)
    mix = samples(export(tmp_path, speaker_audio=SPEAKERS)[0])[:, 0]
    assert np.abs(mix - tone(1, 8000, level=1)).max() < 0.001


@pytest.mark.parametrize("signs", [(1, -1), (1, -0.7), (0, 1, -1), (1, 1, -1, -1)])
def test_channels_that_cancel_out_are_heard_in_every_mixdown(tmp_path, signs):
    voice = np.concatenate([np.zeros(8000), tone(3, 8000)])
    soundfile.write(tmp_path / "a.wav", np.outer(voice, signs), 8000)
    soundfile.write(tmp_path / "idle.wav", np.zeros(8000), 8000)
    write_video(tmp_path / "a.mp4")
    level, gap, late = 0.3 * np.abs(signs).mean(), Span(2, 2.5), [Span(2.7, 2.9)]
    with open_sound(tmp_path / "a.wav", "a.wav") as sound:
        (frame,) = resampled_frames(sound, 8000, "mono", 40_000)
    assert np.abs(frame.to_ndarray()[0]) == pytest.approx(np.abs(voice) * level / 0.3, abs=0.001)
    (mix,) = export(tmp_path, dest="mix", speaker_audio={"g": "a.wav", "f": "idle.wav"})
    assert peak_levels(mix, late) == pytest.approx([level], abs=0.01)
    audio, video = export(tmp_path, [gap], audio="a.wav", video="a.mp4")
    assert peak_levels(video, late) == pytest.approx([level if len(signs) > 2 else 0.3], abs=0.03)
    write_clips(audio, {tmp_path / "clip.wav": Clip(gap)})
    assert peak_levels(tmp_path / "clip.wav", [gap, *late]) == pytest.approx([0, 0.18], abs=0.02)


def test_speakers_files_that_cancel_out_are_heard(tmp_path):
    for name, sign in zip(SPEAKERS.values(), (1, -1), strict=True):
        soundfile.write(tmp_path / name, sign * tone(2, 8000), 8000)
    (mix,) = export(tmp_path, speaker_audio=SPEAKERS)
    assert peak_levels(mix, [Span(0.1, 0.2), Span(1.5, 2)]) == pytest.approx([0.6, 0.6], abs=0.01)


def test_the_dialogs_own_recording_wins_over_the_speakers(tmp_path):
    for seed, name in enumerate(("a.wav", *SPEAKERS.values())):
        soundfile.write(tmp_path / name, noise(1, seed=seed), 16_000)
    (written,) = export(tmp_path, audio="a.wav", speaker_audio=SPEAKERS)
    assert np.array_equal(samples(written), samples(tmp_path / "a.wav"))


@pytest.mark.parametrize(
    ("form", "subtype", "rate", "channels", "level"),
    [
        ("WAV", "PCM_16", 44_100, 2, 1.0),
        ("WAVEX", "FLOAT", 16_000, 6, 0.1),
        ("WAV", "PCM_24", 11_025, 1, 0.01),
    ],
)
def test_clips_are_mono_levelled_faded_and_silent_in_gaps(
    tmp_path, form, subtype, rate, channels, level
):
    sound = noise(12, rate, channels) * level
    soundfile.write(tmp_path / "a.wav", sound, rate, subtype, format=form)
    gaps = [Span(0.5, 1.0), Span(2.9, 3.6), Span(6.2345, 6.9), Span(8.7, 9.3), Span(11.5, 12)]
    clips = {tmp_path / "clips" / f"{index}.wav": gap for index, gap in enumerate(gaps)}
    write_clips(
        export(tmp_path, gaps, audio="a.wav")[0], {path: Clip(gap) for path, gap in clips.items()}
    )
    for (path, gap), seconds in zip(clips.items(), (3, 5.6, 5.6655, 5.6, 3.5), strict=True):
        info, clip = soundfile.info(path), samples(path)[:, 0]
        assert (info.channels, info.samplerate, info.subtype) == (1, rate, "PCM_16")
        assert info.duration == pytest.approx(seconds, abs=0.002)
        assert 20 * np.log10(clip.std()) == pytest.approx(-20, abs=0.6)
        assert np.abs([*clip[: rate // 200], *clip[-rate // 200 :]]).max() < 0.03
        inside = clip_gaps(Clip(gap), gaps)
        assert peak_levels(path, inside) == [0] * len(inside)
        silent_seconds = np.count_nonzero(clip == 0) / rate
        assert silent_seconds == pytest.approx(sum(s.duration for s in inside), abs=0.15)


def test_where_gaps_lie_in_a_clip():
    gaps = [Span(1, 2), Span(6.5, 7.5), Span(10, 11), Span(12.5, 14), Span(20, 21)]
    assert clip_gaps(Clip(gaps[2]), gaps) == [Span(0, 0.5), Span(3, 4), Span(5.5, 6)]
    assert clip_gaps(Clip(gaps[0]), gaps) == [Span(1, 2)]


def test_a_clip_of_pure_silence_is_written_and_one_past_the_end_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(800), 8000)
    write_clips(tmp_path / "a.wav", {tmp_path / "c.wav": Clip(Span(0, 0.1))})
    assert samples(tmp_path / "c.wav").tolist() == [[0]] * 800
    with pytest.raises(SiturefError, match="past the end"):
        write_clips(tmp_path / "a.wav", {tmp_path / "c.wav": Clip(Span(1, 2))})


def test_peak_levels_cover_every_channel_and_the_most_negative_sample(tmp_path):
    sound = np.zeros((8000, 2), np.int16)
    sound[1000, 1], sound[5000, 0] = -32768, 8192
    soundfile.write(tmp_path / "a.WAV", sound, 8000)
    spans = [Span(0.5, 2), Span(-1, 0.2), Span(0.2, 0.5), Span(3, 4)]
    assert peak_levels(tmp_path / "a.WAV", spans) == [0.25, 1, 0, 0]


def test_nothing_warns_of_a_missing_ffmpeg(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    command = [
        sys.executable,
        "-W",
        "error::RuntimeWarning",
        "-c",
        "import pipeline.media.listening",
    ]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
