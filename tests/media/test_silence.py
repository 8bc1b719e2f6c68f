import shutil
import tracemalloc

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import SiturefError
from pipeline.media import audio_files
from pipeline.media.levels import describe_container
from pipeline.media.silence import silenced
from pipeline.media.sound import Sound
from pipeline.span import Span
from tests.media.builders import SECRET, cuts_at, export, noise, samples, tone

GAPS = [Span(0.0, 0.1), Span(0.5, 0.8), Span(0.7, 0.9), Span(0.95, 1.2), Span(1.9, 2.0)]


def near(gaps, frames, rate, seconds):
    times = np.arange(frames) / rate
    inside = [(times >= gap.start - seconds) & (times <= gap.end + seconds) for gap in gaps]
    return np.any([np.zeros(frames, bool), *inside], axis=0)


def assert_silenced(before, after, rate, gaps, tolerance=0.0):
    assert after.shape == before.shape
    assert not after[near(gaps, len(after), rate, 0.02)].any()
    far = ~near(gaps, len(after), rate, 0.05)
    assert np.abs(after[far] - before[far]).max(initial=0) <= tolerance
    assert (np.abs(after) <= np.abs(before) + tolerance).all()


def rounding(subtype):
    return 0.0 if subtype == "PCM_16" else 2**-14


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(audio_files, "_BLOCK_SAMPLES", 3000)


@pytest.mark.parametrize(
    ("form", "subtype", "channels", "rate"),
    [
        ("WAV", "PCM_16", 2, 44_100),
        ("WAV", "PCM_24", 1, 48_000),
        ("WAV", "PCM_32", 1, 8000),
        ("WAV", "PCM_U8", 1, 11_025),
        ("WAV", "FLOAT", 2, 16_000),
        ("WAV", "DOUBLE", 1, 8000),
        ("WAVEX", "PCM_24", 2, 16_000),
        ("RF64", "PCM_24", 2, 16_000),
        ("FLAC", "PCM_16", 2, 22_050),
        ("FLAC", "PCM_24", 1, 16_000),
    ],
)
def test_lossless_audio_keeps_all_else(tmp_path, small_blocks, form, subtype, channels, rate):
    source = tmp_path / ("a.flac" if form == "FLAC" else "a.wav")
    soundfile.write(source, noise(2, rate, channels), rate, subtype, format=form)
    (written,) = export(tmp_path, GAPS, audio=source.name)
    info = soundfile.info(written)
    assert (written.name, info.format, info.subtype) == ("d.wav", "WAV", "PCM_16")
    assert info.samplerate == rate
    assert_silenced(samples(source), samples(written), rate, GAPS, rounding(subtype))
    assert describe_container(written).tags == {}


@pytest.mark.parametrize(
    ("name", "subtype"),
    [
        ("a.ogg", "VORBIS"),
        ("a.ogg", "OPUS"),
        ("a.mp3", "MPEG_LAYER_III"),
        ("a.wav", "ALAW"),
        ("a.wav", "IMA_ADPCM"),
        ("a.wav", "GSM610"),
    ],
)
def test_lossy_audio_becomes_lossless(tmp_path, small_blocks, name, subtype):
    # Loud enough to decode beyond full scale, which must not wrap around.
    soundfile.write(tmp_path / name, np.sign(tone(2, 16_000)) * 0.98, 16_000, subtype)
    (written,) = export(tmp_path, GAPS, audio=name)
    assert written.name == "d.wav"
    frames = soundfile.info(tmp_path / name).frames
    before = soundfile.read(tmp_path / name, frames, always_2d=True)[0].clip(-1, 1)
    assert_silenced(before, samples(written), 16_000, GAPS, tolerance=2**-14)


@pytest.mark.parametrize("subtype", ["FLOAT", "PCM_16", "PCM_24"])
@pytest.mark.parametrize("clip", ["dev00", "dev01", "trn05", "trn06"])
def test_real_speech_is_silenced_exactly(tmp_path, real_data, clip, subtype):
    source = real_data / "speech" / "ami" / f"{clip}.wav"
    rows = [line.split() for line in source.with_suffix(".ctm").read_text("utf-8").splitlines()]
    gaps = [Span(float(row[2]), min(float(row[2]) + float(row[3]), 30)) for row in rows[::4]]
    if subtype == "FLOAT":
        shutil.copyfile(source, tmp_path / "a.wav")
    else:
        soundfile.write(tmp_path / "a.wav", samples(source) * 0.9, 16_000, subtype)
    (written,) = export(tmp_path, gaps, audio="a.wav")
    before = samples(tmp_path / "a.wav")
    assert before[near(gaps, len(before), 16_000, 0)].any()
    assert_silenced(before, samples(written), 16_000, gaps, rounding(subtype))


@given(
    st.lists(st.tuples(st.floats(-0.1, 0.7), st.floats(0, 0.3)), max_size=6),
    st.sampled_from([8000, 11_025, 44_100]),
    st.integers(50, 5000),
)
def test_any_gaps_give_the_same_in_blocks_of_any_size(places, rate, size):
    gaps = [Span(start, start + length) for start, length in places]
    before = noise(1, rate, 2)

    def silence(step):
        blocks = [before[at : at + step].copy() for at in range(0, rate, step)]
        sound = silenced(Sound(rate, 2, blocks), cuts_at(gaps), "a.wav")
        return np.concatenate(list(sound.blocks))

    after = silence(size)
    assert_silenced(before, after, rate, gaps)
    assert np.array_equal(after, silence(rate))


def test_the_edges_fade_without_a_click(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.full(16_000, 0.5), 16_000, "FLOAT")
    after = samples(export(tmp_path, [Span(0.4, 0.6)], audio="a.wav")[0])[:, 0]
    assert after.min() == 0
    assert np.abs(np.diff(after)).max() < 0.005


def test_what_is_no_number_is_silenced_too(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.full(8000, np.nan), 8000, "FLOAT")
    assert not samples(export(tmp_path, [Span(0.25, 0.5)], audio="a.wav")[0]).any()


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.mp3"])
def test_tags_are_left_behind(tmp_path, name):
    with soundfile.SoundFile(tmp_path / name, "w", 16_000, 1) as file:
        file.title = file.comment = "the secret door"
        file.write(noise(2))
    assert "secret" in str(describe_container(tmp_path / name).tags)
    (written,) = export(tmp_path, GAPS, audio=name)
    assert b"secret" not in written.read_bytes()
    assert describe_container(written).tags == {}


def test_cue_labels_are_found_and_left_behind(tmp_path):
    source = tmp_path / "a.wav"
    soundfile.write(source, noise(2), 16_000)
    label = b"adtllabl" + (26).to_bytes(4, "little") + bytes(4) + SECRET.encode() + b"\0"
    body = source.read_bytes()[8:] + b"LIST" + len(label).to_bytes(4, "little") + label
    source.write_bytes(b"RIFF" + len(body).to_bytes(4, "little") + body)
    assert SECRET in str(describe_container(source).tags)
    assert b"secret" not in export(tmp_path, GAPS, audio="a.wav")[0].read_bytes()


def test_audio_too_long_for_a_plain_wav_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(audio_files, "_RIFF_BYTES", 1000)
    soundfile.write(tmp_path / "a.wav", noise(2), 16_000, format="RF64")
    with pytest.raises(SiturefError, match=r"a.wav: .* too long for a WAV file"):
        export(tmp_path, GAPS, audio="a.wav")
    assert not list((tmp_path / "out").iterdir())


def test_a_gap_past_the_end_is_an_error(tmp_path):
    soundfile.write(tmp_path / "a.wav", noise(2), 16_000)
    with pytest.raises(
        SiturefError, match=r"a.wav, 1.90-2.50 s: .* past the end .*2.00 s.* 1 more"
    ):
        export(tmp_path, [Span(0, 1), Span(3, 4), Span(1.9, 2.5)], audio="a.wav")
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    "sources", [{"audio": "a.wav"}, {"speaker_audio": dict.fromkeys("gf", "a.wav")}]
)
def test_memory_does_not_grow_with_length(tmp_path, small_blocks, sources):
    peaks = []
    for seconds in (5, 50):
        soundfile.write(tmp_path / "a.wav", noise(seconds), 16_000)
        tracemalloc.start()
        export(tmp_path, GAPS, **sources)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_a_dialog_without_recordings_gives_no_files(tmp_path):
    assert export(tmp_path, GAPS) == ()
