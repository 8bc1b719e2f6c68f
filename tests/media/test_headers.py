"""Recordings whose header misstates or omits their length, and joined ones."""

import numpy as np
import pytest

from pipeline.errors import SiturefError
from pipeline.media.levels import measure, peak_levels
from pipeline.span import Span
from tests.media.builders import encoded, export, noise, samples, tone, write_video, written

RATE = 48_000
# A noisy start, whose high bit rate makes a guess at the length short; then a tone from 1 s on.
SOUND = np.concatenate([noise(0.3, RATE)[:, 0] / 12, np.zeros(RATE * 7 // 10), tone(2, RATE)])
GAP = Span(2.4, 2.7)


def patched(data, after, skip, new):
    at = data.index(after) + len(after) + skip
    return data[:at] + new + data[at + len(new) :]


def wav(size=None, subtype="PCM_16"):
    data = written(SOUND, "WAV", subtype)
    if size is None:
        return data
    field = size.to_bytes(4, "little")
    return patched(patched(data, b"RIFF", 0, field), b"data", 0, field)


def flac(total):
    return patched(written(SOUND, "FLAC"), b"fLaC", 18, total.to_bytes(4))


def mp3(sound=SOUND):
    return written(sound, "MP3", bitrate_mode="VARIABLE", compression_level=0.3)


def bare_mp3():
    data = mp3()
    return data[data.index(b"\xff\xfb", data.index(b"Xing") + 156) :]


def streamed(form, codec, **options):
    return encoded(SOUND, form, codec, streamed=True, options=options)


LIST = b"LIST" + (4000).to_bytes(4, "little") + b"INFO" * 1000
# With the seconds by which the encoder delays the sound, where no header says to take them off.
WHOLE = {
    "zero.wav": (lambda: wav(0), 0),
    "zero-24.wav": (lambda: wav(0, "PCM_24"), 0),
    "zero-float.wav": (lambda: wav(0, "FLOAT"), 0),
    "endless.wav": (lambda: wav(0xFFFFFFFF), 0),
    "signed.wav": (lambda: wav(0x7FFFFFFF), 0),
    "padded.wav": (lambda: wav() + bytes(9000), 0),
    "listed.wav": (lambda: wav() + LIST, 0),
    "unpadded.wav": (lambda: written(SOUND[1:], "WAV", "PCM_U8")[:-1] + LIST, 0),
    "tagged.wav": (lambda: wav() + b"ID3\3\0\0\0\0\x20\0" + b"x" * 4096, 0),
    "sphere.wav": (lambda: written(SOUND, "NIST"), 0),
    "aac.wav": (lambda: encoded(SOUND, "ipod", "aac"), 0),
    "miscounted.sph": (lambda: written(SOUND, "NIST").replace(b"144000", b"044000"), 0),
    "streamed.aiff": (lambda: streamed("aiff", "pcm_s16be"), 0),
    "no-total.flac": (lambda: flac(0), 0),
    "overstated.flac": (lambda: flac(RATE * 9), 0),
    "streamed.flac": (lambda: streamed("flac", "flac"), 0),
    "trimmed.ogg": (lambda: written(np.where(np.arange(3 * RATE) < RATE, 0, SOUND), "OGG"), 0),
    "flac.oga": (lambda: streamed("ogg", "flac"), 0),
    "variable.mp3": (bare_mp3, 0.023),
    "tagged.mp3": (lambda: bare_mp3() + b"TAG" + b"a" * 125, 0.023),
    "constant.mp3": (lambda: streamed("mp3", "libmp3lame"), 0.023),
    "browser.webm": (lambda: streamed("webm", "libopus"), 0),
    "browser.m4a": (
        lambda: streamed("mp4", "aac", movflags="empty_moov", frag_duration="500000"),
        0.021,
    ),
    "variable.aac": (lambda: streamed("adts", "aac"), 0.021),
}
REFUSED = {
    "rf64.wav": lambda: streamed("wav", "pcm_s16le", rf64="always"),
    "empty.wav": lambda: written(SOUND[:0], "WAV") + LIST,
    "stale.wav": lambda: wav(RATE * 2),
    "stale.aiff": lambda: patched(written(SOUND, "AIFF"), b"SSND", 0, (RATE * 2).to_bytes(4)),
    "stale.flac": lambda: flac(RATE),
    "joined.wav": lambda: wav() * 2,
    "joined-zero.wav": lambda: wav(0) * 2,
    "joined-endless.wav": lambda: wav(0xFFFFFFFF) * 2,
    "joined.aiff": lambda: written(SOUND, "AIFF") * 2,
    "joined.sph": lambda: written(SOUND, "NIST") * 2,
    "joined.flac": lambda: written(SOUND, "FLAC") * 2,
    "joined-no-total.flac": lambda: flac(0) * 2,
    "joined.mp3": lambda: mp3() * 2,
    "joined-tagged.mp3": lambda: encoded(SOUND, "mp3", "libmp3lame") * 2,
    "joined-short.mp3": lambda: mp3() + mp3(SOUND[-4800:]),
    "chained.ogg": lambda: written(SOUND, "OGG") + written(SOUND, "OGG"),
    "chained.opus": lambda: streamed("ogg", "libopus") + streamed("ogg", "libopus"),
    "joined.webm": lambda: streamed("webm", "libopus") * 2,
    "joined.m4a": lambda: encoded(SOUND, "ipod", "aac") * 2,
    "joined.wma": lambda: encoded(SOUND, "asf", "wmav2", bit_rate=128_000) * 2,
    "joined.flv": lambda: streamed("flv", "aac") * 2,
    "joined.mts": lambda: streamed("mpegts", "aac") * 2,
    "joined.mpg": lambda: streamed("mpeg", "mp2") * 2,
    "shorten.sph": lambda: written(SOUND, "NIST").replace(b"-s3 pcm", b"-s20 pcm,embedded-shorten"),
}


def as_recording(name):
    return {"video" if name.endswith((".webm", ".flv", ".mts", ".mpg")) else "audio": name}


@pytest.mark.parametrize("name", WHOLE)
def test_it_is_read_whole_and_silenced_in_place(tmp_path, name):
    make, delay = WHOLE[name]
    (tmp_path / name).write_bytes(make())
    assert measure(tmp_path / name) == (pytest.approx(3 + delay, abs=0.025), True)
    assert peak_levels(tmp_path / name, [GAP]) == pytest.approx([0.3], abs=0.03)
    sound = np.abs(samples(export(tmp_path, [GAP], **as_recording(name))[0])[:, 0])
    assert len(sound) / RATE == pytest.approx(3 + delay, abs=0.025)
    assert 0.5 + np.argmax(sound[RATE // 2 :] > 0.1) / RATE == pytest.approx(1 + delay, abs=0.002)
    assert not sound[round(GAP.start * RATE) : round(GAP.end * RATE)].any()
    assert sound[round(2.9 * RATE) : round(2.95 * RATE)].max() == pytest.approx(0.3, abs=0.03)


@pytest.mark.parametrize("name", ["zero.wav", "zero-24.wav", "no-total.flac"])
def test_whole_numbers_stay_exact_to_16_bits(tmp_path, name):
    (tmp_path / name).write_bytes(WHOLE[name][0]())
    (tmp_path / "true").write_bytes(
        written(SOUND, name.split(".")[1], "PCM_24" if "24" in name else None)
    )
    error = samples(export(tmp_path, audio=name)[0]) - samples(tmp_path / "true")
    assert np.abs(error).max() < 2**-15


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused_for_its_header(tmp_path, name):
    (tmp_path / name).write_bytes(REFUSED[name]())
    for use in (lambda: measure(tmp_path / name), lambda: export(tmp_path, **as_recording(name))):
        with pytest.raises(SiturefError, match=f"^error: {name}: .*header"):
            use()


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi"])
def test_a_joined_picture_is_refused_beside_good_audio(tmp_path, name):
    write_video(tmp_path / name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes() * 2)
    (tmp_path / "a.wav").write_bytes(wav())
    with pytest.raises(SiturefError, match=f"{name}: .*joined"):
        export(tmp_path, audio="a.wav", video=name)


def test_a_stream_whose_times_run_on_across_a_seam_is_read_whole(tmp_path):
    for name, start in (("1.ts", 1), ("2.ts", 4)):
        write_video(tmp_path / name, sound=SOUND, sound_codec="mp2", start=start)
    (tmp_path / "a.mts").write_bytes(b"".join(p.read_bytes() for p in sorted(tmp_path.iterdir())))
    assert measure(tmp_path / "a.mts")[0] == pytest.approx(6, abs=0.03)
    levels = peak_levels(tmp_path / "a.mts", [Span(3.5, 3.98), Span(4.02, 4.1)])
    assert levels == pytest.approx([0, 0.3], abs=0.03)


def test_timit_is_sphere_under_the_ending_wav(tmp_path, real_data):
    source = real_data / "speech" / "timit" / "dr1-fvmh0" / "sa1.wav"
    (tmp_path / "a.wav").write_bytes(source.read_bytes())
    assert measure(tmp_path / "a.wav") == (pytest.approx(3.4176, abs=0.0001), True)
    sound = samples(export(tmp_path, [Span(1, 2)], audio="a.wav")[0])
    assert not sound[16_000:32_000].any()
    assert np.array_equal(sound[33_000:], samples(source)[33_000:])
