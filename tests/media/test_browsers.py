"""Whatever a recording was, judges get a WAV that browsers play, seek in, and decode as it is."""

import struct
from base64 import b64encode

import numpy as np
import pytest
import soundfile

from pipeline.span import Span
from tests.media.builders import export, samples, tone
from tests.study.browsers import Firefox

GAP = Span(0.8, 1.2)
# The source's format, subtype, rate and channels, and the rate and channels that judges get.
SOURCES = [
    ("WAV", "DOUBLE", 44_100, 2, 44_100, 2),
    ("WAV", "PCM_32", 20_000, 1, 20_000, 1),
    ("WAV", "ULAW", 11_127, 1, 11_127, 1),
    ("WAV", "PCM_16", 2000, 1, 8000, 1),
    ("WAV", "PCM_16", 16_000, 40, 16_000, 1),
    ("WAVEX", "FLOAT", 96_000, 6, 48_000, 1),
    ("RF64", "PCM_24", 800_000, 2, 48_000, 2),
    ("FLAC", "PCM_24", 48_000, 2, 48_000, 2),
]
PLAY = """async (encoded) => {
  const bytes = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
  const audio = new Audio(URL.createObjectURL(new Blob([bytes], {type: "audio/wav"})));
  const once = (event) => new Promise((resolve, reject) => {
    audio.addEventListener(event, resolve);
    audio.onerror = () => reject(audio.error.message);
  });
  audio.muted = true;
  await once("loadedmetadata");
  audio.currentTime = 1.875;
  await once("seeked");
  const sought = audio.currentTime;
  await Promise.all([once("ended"), audio.play()]);
  const decoded = await new OfflineAudioContext(1, 1, 48000).decodeAudioData(bytes.buffer);
  const peak = (start, end) => decoded.getChannelData(0).slice(start * 48000, end * 48000)
    .reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
  return [audio.duration, sought, peak(0.6, 0.7), peak(0.8, 1.2)];
}"""


def exported(folder, form, subtype, rate, channels):
    name = "a.flac" if form == "FLAC" else "a.wav"
    sound = np.outer(tone(2, rate, 200), np.ones(channels))
    soundfile.write(folder / name, sound, rate, subtype, format=form)
    return export(folder, [GAP], audio=name)[0]


def assert_played(result):
    assert result[:3] == pytest.approx([2, 1.875, 0.3], abs=0.01)
    assert result[1] == pytest.approx(1.875, abs=1e-4)
    assert result[3] < 1e-6


@pytest.mark.parametrize("source", SOURCES, ids=str)
def test_the_file_is_plain_pcm_in_step_with_its_source(tmp_path, source):
    written, (rate, channels) = exported(tmp_path, *source[:4]), source[4:]
    header = struct.unpack("<4s4x8sIHHI6xH4s", written.read_bytes()[:40])
    assert header == (b"RIFF", b"WAVEfmt ", 16, 1, channels, rate, 16, b"data")
    sound = samples(written)
    assert not sound[round(GAP.start * rate) : round(GAP.end * rate)].any()
    before = slice(rate // 10, rate * 7 // 10)
    assert np.abs(sound[before].T - tone(2, rate, 200)[before]).max() < 0.01


@pytest.mark.parametrize("source", SOURCES, ids=str)
def test_chromium_plays_it(tmp_path, page, source):
    written = exported(tmp_path, *source[:4])
    assert_played(page.evaluate(PLAY, b64encode(written.read_bytes()).decode()))


@pytest.mark.extra
def test_firefox_plays_it(tmp_path, monkeypatch):
    (tmp_path / "index.html").write_text("<!doctype html>", encoding="utf-8")
    firefox = Firefox(tmp_path, monkeypatch)
    try:
        firefox.goto((tmp_path / "index.html").as_uri())
        for source in SOURCES:
            encoded = b64encode(exported(tmp_path, *source[:4]).read_bytes()).decode()
            assert_played(firefox.evaluate(PLAY, encoded))
    finally:
        firefox.close()
