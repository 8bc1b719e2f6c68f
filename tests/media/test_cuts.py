"""Cutting phrases out, and refusing sound that is not where its times put it."""

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import SiturefError
from pipeline.media.silence import silenced
from pipeline.media.sound import Sound
from pipeline.span import Span
from tests.media.builders import FPS, cuts_at, export, noise, samples, tone, write_video

RATE = 1000
spans = st.builds(
    lambda at, ms: Span(at / 1000, (at + ms) / 1000), st.integers(0, 4000), st.integers(1, 900)
)


@given(st.lists(spans, max_size=6), st.integers(1, 3000), st.sampled_from([0.3, 1.0]))
def test_each_gap_becomes_one_silence_and_the_rest_moves_with_the_clock(gaps, block, length):
    cuts, before = cuts_at(gaps, length, 0.05), np.arange(1.0, 5 * RATE + 1).reshape(-1, 1) / 1e4
    blocks = (before[at : at + block].copy() for at in range(0, len(before), block))
    after = np.concatenate(list(silenced(Sound(RATE, 1, blocks), cuts, "a").blocks))
    for silence in cuts.silences:
        assert silence.duration == pytest.approx(length)
        assert not after[round(silence.start * RATE) : round(silence.end * RATE)].any()
    removed = sum(splice.removed.duration for splice in cuts.splices)
    assert len(after) == round((5 - removed + length * len(cuts.splices)) * RATE)
    for at in range(0, len(before), 37):
        if not any(gap.padded(0.07).holds(at / RATE) for gap in gaps):
            assert after[round(cuts.moved(at / RATE) * RATE)] == before[at]


def test_the_picture_holds_the_frame_at_the_onset(tmp_path):
    write_video(tmp_path / "v.mp4", sound=tone(3, 48_000))
    *_, video = export(tmp_path, [Span(1.0, 1.4)], length=1.0, video="v.mp4")
    with av.open(str(video)) as file:
        greys = [frame.to_ndarray(format="gray")[-1, -1] for frame in file.decode(video=0)]
    # The source is white at 1.0 s alone. 0.44 s make way for a second, from 0.98 s on.
    assert [at for at, grey in enumerate(greys) if grey > 220] == list(range(FPS, 2 * FPS))
    assert len(greys) == pytest.approx(3.56 * FPS, abs=1)


@pytest.mark.parametrize(("name", "subtype"), [("a.ogg", "VORBIS"), ("a.mp3", "MPEG_LAYER_III")])
def test_damage_that_would_move_later_speech_is_refused(tmp_path, name, subtype):
    soundfile.write(tmp_path / name, noise(8, 16_000) / 2, 16_000, subtype)
    whole, (clean,) = (tmp_path / name).read_bytes(), export(tmp_path, audio=name)
    refused = 0
    for number, at in enumerate(range(len(whole) // 3, len(whole) * 2 // 3, len(whole) // 20)):
        size = 1 if subtype == "VORBIS" else 600
        (tmp_path / name).write_bytes(whole[:at] + b"\x55" * size + whole[at + size :])
        try:
            (written,) = export(tmp_path, dest=str(number), audio=name)
        except SiturefError:
            refused += 1
        else:
            assert samples(written)[112_000:120_000] == pytest.approx(
                samples(clean)[112_000:120_000], abs=0.01
            )
    assert refused


def test_an_ogg_that_was_trimmed_without_encoding_is_refused(tmp_path):
    soundfile.write(tmp_path / "a.ogg", noise(8, 16_000) / 2, 16_000)
    with av.open(str(tmp_path / "a.ogg")) as source, av.open(str(tmp_path / "b.ogg"), "w") as cut:
        stream = cut.add_stream_from_template(source.streams.audio[0])
        for packet in source.demux(audio=0):
            if packet.dts is not None and packet.pts >= 2 * 16_000:
                packet.pts = packet.dts = packet.pts - 40_000
                packet.stream = stream
                cut.mux(packet)
    with pytest.raises(SiturefError, match="cut or joined without encoding"):
        export(tmp_path, audio="b.ogg")
