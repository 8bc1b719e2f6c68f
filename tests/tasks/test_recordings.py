"""Every kind of recording that is looked for, through a real export."""

import json
from fractions import Fraction

import av
import numpy as np
import pytest

from pipeline.errors import SiturefError
from pipeline.loading.discovery import AUDIO_ENDINGS, VIDEO_ENDINGS
from pipeline.media.levels import measure
from tests.builders import make_dialog, write_corpus
from tests.media.builders import encoded, samples, soundtrack, tone, written

RATE = 48_000
_MP4, _TS = ("libx264", "aac"), ("mpegts", "libx264", "ac3")
_MPEG, _ASF = ("mpeg2video", "mp2"), ("asf", "wmv2", "wmav2")
SNDFILE = {".wav": "NIST", ".sph": "NIST", ".flac": "FLAC", ".ogg": "OGG", ".mp3": "MP3"}
SNDFILE |= dict.fromkeys((".aiff", ".aif", ".aifc"), "AIFF")
# The container, then the codecs.
FFMPEG = {
    ".opus": ("ogg", "libopus"),
    ".oga": ("ogg", "flac"),
    ".m4a": ("ipod", "aac"),
    ".aac": ("adts", "aac"),
    ".mp2": ("mp2", "mp2"),
    ".mka": ("matroska", "flac"),
    ".weba": ("webm", "libopus"),
    ".wma": ("asf", "wmav2"),
    **dict.fromkeys((".mp4", ".m4v"), ("mp4", *_MP4)),
    ".mov": ("mov", *_MP4),
    ".3gp": ("3gp", *_MP4),
    ".mkv": ("matroska", *_MP4),
    ".flv": ("flv", "flv", "aac"),
    ".webm": ("webm", "libvpx", "libopus"),
    ".ogv": ("ogg", "libvpx", "libopus"),
    ".avi": ("avi", "mpeg4", "pcm_s16le"),
    **dict.fromkeys((".mpg", ".mpeg"), ("mpeg", *_MPEG)),
    ".vob": ("vob", *_MPEG),
    **dict.fromkeys((".mts", ".m2ts", ".ts", ".m2t"), _TS),
    **dict.fromkeys((".wmv", ".asf"), _ASF),
    ".dv": ("dv", "dvvideo", "pcm_s16le"),
    ".mxf": ("mxf", "mpeg2video", "pcm_s16le"),
}


def record(path, sound):
    if path.suffix in SNDFILE:
        path.write_bytes(written(sound, SNDFILE[path.suffix]))
    elif path.suffix in AUDIO_ENDINGS:
        path.write_bytes(encoded(sound, *FFMPEG[path.suffix], bit_rate=128_000))
    else:
        film(path, sound, *FFMPEG[path.suffix])


def film(path, sound, form, picture_codec, sound_codec):
    width, height = (720, 576) if form == "dv" else (64, 48)
    with av.open(str(path), "w", form) as container:
        picture = container.add_stream(picture_codec, 25, width=width, height=height)
        picture.pix_fmt = "yuv420p"
        track = container.add_stream(sound_codec, RATE, layout="stereo", bit_rate=192_000)
        grey = np.full((height * 3 // 2, width), 128, np.uint8)
        for at, part in enumerate(sound.astype("f4").reshape(-1, RATE // 25)):
            frame = av.VideoFrame.from_ndarray(grey, "yuv420p")
            frame.pts, frame.time_base = at, Fraction(1, 25)
            heard = av.AudioFrame.from_ndarray(np.stack([part, part]), "fltp", "stereo")
            heard.sample_rate, heard.time_base, heard.pts = RATE, Fraction(1, RATE), at * len(part)
            container.mux(picture.encode(frame) + track.encode(heard))
        container.mux(picture.encode(None) + track.encode(None))


@pytest.mark.parametrize("ending", sorted({*AUDIO_ENDINGS, *VIDEO_ENDINGS}))
def test_two_joined_are_never_taken_for_one(tmp_path, ending):
    record(path := tmp_path / f"a{ending}", tone(2, RATE))
    path.write_bytes(path.read_bytes() * 2)
    if ending in (".aac", ".mp2", ".dv"):  # These have no header.
        assert measure(path)[0] == pytest.approx(4, abs=0.06)
    else:
        with pytest.raises(SiturefError, match="header"):
            measure(path)


def test_each_is_found_and_silenced_in_place(unbuilt):
    names = [ending[1:] for ending in (*AUDIO_ENDINGS, *VIDEO_ENDINGS)]
    dialogs = [
        make_dialog("giver: so press [the red button|B1] now please", name) for name in names
    ]
    settings = f'directors = ["giver"]\ntest_dialogs = {json.dumps(names)}\n'
    write_corpus(unbuilt.corpus, dialogs, settings)
    phrase = dialogs[0].mentions[0].span
    for number, name in enumerate(names):
        sound = np.concatenate([np.zeros(RATE), tone(2.2, RATE, 300 + 70 * number)])
        record(unbuilt.corpus / f"{name}.{name}", sound)
    unbuilt.build("--protocol", "paper", task="ExportStimuli")
    media = {path.name: path for path in unbuilt.out.glob("bundles/*/media/*")}
    gap = slice(round(phrase.start * RATE), round(phrase.end * RATE))
    for name in names:
        if f".{name}" in VIDEO_ENDINGS:
            sound = np.abs(soundtrack(media[f"{name}.mp4"])[0])
        else:
            sound = np.abs(samples(media[f"{name}.wav"])[:, 0])
        slack = 0.025
        if name in ("wma", "wmv", "asf"):  # Their start is in doubt, so they get the wide margin.
            slack = 0.05
            assert sound[gap.start - RATE // 4 : gap.stop + RATE // 4].max() < 0.001, name
        assert np.argmax(sound > 0.1) / RATE == pytest.approx(1, abs=slack), name
        assert sound[gap].max() < 0.001, name
        assert sound[gap.stop :].max() == pytest.approx(0.3, abs=0.08), name
