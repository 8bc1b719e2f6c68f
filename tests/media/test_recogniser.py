"""A speech recogniser hears words in real speech, and none where it was silenced."""

import shutil

import numpy as np
import pytest
import soundfile
from praatio import textgrid
from scipy.signal import resample_poly

from pipeline.media.cuts import Clip
from pipeline.media.listening import clip_gaps, write_clips
from pipeline.span import Span
from tests.media.builders import export, soundtrack, write_video

pocketsphinx = pytest.importorskip("pocketsphinx")
SECONDS = 8


def words_heard(decoder, sound, rate):
    """The middle of each word, and the word. Dither, since digital silence upsets the decoder."""
    sound = resample_poly(sound, 16_000, rate) * 32767
    sound += np.random.default_rng(0).normal(0, 2, len(sound))
    decoder.start_utt()
    decoder.process_raw(sound.astype("<i2").tobytes(), full_utt=True)
    decoder.end_utt()
    found = [word for word in decoder.seg() if word.word[0] not in "<["]
    return [((w.start_frame + w.end_frame) / 200, w.word.split("(")[0]) for w in found]


def within(words, gaps):
    return [word for time, word in words if any(gap.start < time < gap.end for gap in gaps)]


def test_no_word_is_heard_in_the_gaps_of_audio_video_or_clip(tmp_path, real_data):
    folder = real_data / "speech" / "polyglotdb"
    grid = textgrid.openTextgrid(str(folder / "acoustic_corpus.TextGrid"), False)
    tier = next(tier for tier in grid.tiers if "word" in tier.name.lower())
    words = [word for word in tier.entries if word.end < SECONDS and word.label[0] != "<"]
    gaps = [Span(words[at].start, words[at + 3].end) for at in range(1, len(words) - 3, 7)]
    spoken = set(within([((w.start + w.end) / 2, w.label) for w in words], gaps))
    shutil.copyfile(folder / "acoustic_corpus.wav", tmp_path / "a.wav")
    write_video(tmp_path / "a.mp4")
    audio, video = export(tmp_path, gaps, audio="a.wav", video="a.mp4")
    write_clips(audio, {tmp_path / "clip.wav": Clip(gaps[1])})
    decoder = pocketsphinx.Decoder(loglevel="FATAL", fwdflat=False, bestpath=False, maxhmmpf=3000)

    def heard(sound, rate):
        return words_heard(decoder, sound[: SECONDS * rate], rate)

    assert len(spoken & set(within(heard(*soundfile.read(tmp_path / "a.wav")), gaps))) >= 5
    for recording, silent in (
        (soundfile.read(audio), gaps),
        (soundtrack(video), gaps),
        (soundfile.read(tmp_path / "clip.wav"), clip_gaps(Clip(gaps[1]), gaps)),
    ):
        found = heard(*recording)
        assert len(found) >= 3
        assert within(found, silent) == []
