from fractions import Fraction
from itertools import count

import av
import numpy as np
import pytest
import soundfile
from av.stream import Disposition

from pipeline.errors import SiturefError
from pipeline.media.levels import describe_container, peak_levels, picture_changes
from pipeline.span import Span
from tests.media.builders import (
    FPS,
    SECRET,
    export,
    noise,
    pictures,
    samples,
    soundtrack,
    tone,
    write_video,
)

RATE = 48_000
GAP = Span(1.5, 2.0)
# A sound that begins with the white frame, at 1.0 s.
BEEP = np.concatenate([np.zeros(RATE), tone(2, RATE)])
SOURCES = {
    "fit.mp4": {},
    "fit.mov": {"sound_codec": "pcm_s24le"},
    "fit.mkv": {"sound_codec": "flac"},
    "late.ts": {"start": 7},
    "late.mp4": {"start": 7, "sound_codec": "alac"},
    "deep.mp4": {"pix_fmt": "yuv444p"},
    "old.avi": {"codec": "mpeg4", "sound_codec": "pcm_s16le"},
    "h264.avi": {"sound_codec": "pcm_s16le"},
    "cinepak.avi": {"codec": "cinepak", "pix_fmt": "rgb24", "sound_codec": "pcm_u8"},
    "odd.mov": {"codec": "mjpeg", "pix_fmt": "yuvj422p", "size": (65, 49)},
    "late.mov": {"codec": "mpeg4", "start": 7, "sound_codec": "pcm_s16le"},
    "web.webm": {"codec": "libvpx-vp9", "sound_codec": "libopus"},
}


def codecs(path):
    with av.open(str(path)) as container:
        return [stream.codec_context.codec.canonical_name for stream in container.streams]


def onset(sound, rate):
    return np.argmax(np.abs(sound) > 0.1) / rate


def flash(path):
    (time,) = (time for time, pixels in pictures(path) if pixels.mean() > 230)
    return time


def is_copy(video, source):
    """Whether each frame's last unit, its slice, is the source's, and decodes alike."""
    with av.open(str(video)) as container:
        data = source.read_bytes()
        is_held = all(bytes(packet)[-8:] in data for packet in container.demux(video=0))
    return is_held and np.array_equal(*([p for _, p in pictures(each)] for each in (video, source)))


@pytest.mark.parametrize("name", SOURCES)
def test_any_video_becomes_a_silenced_mp4_in_step(tmp_path, name):
    write_video(tmp_path / name, sound=BEEP, **SOURCES[name])
    audio, video = export(tmp_path, [GAP], video=name)
    assert (audio.name, video.name) == ("d.wav", "d.mp4")
    container = describe_container(video)
    assert codecs(video) == ["h264", "aac"]
    assert (container.tags, container.chapters) == ({}, ())
    with av.open(str(video)) as file:
        assert file.streams.video[0].codec_context.pix_fmt == "yuv420p"
    assert len(pictures(video)) == 3 * FPS
    track, master = soundtrack(video)[0], samples(audio)[:, 0]
    assert flash(video) == pytest.approx(1.0, abs=0.025)
    assert onset(track, RATE) == pytest.approx(flash(video), abs=0.01)
    assert onset(master, RATE) == pytest.approx(onset(track, RATE), abs=0.002)
    gap = slice(round(GAP.start * RATE), round(GAP.end * RATE))
    assert not master[gap].any()
    assert np.abs(track[gap]).max() < 0.001 < np.abs(track[gap.stop + RATE // 10 :]).max()
    data = video.read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    assert export(tmp_path, [GAP], "again", video=name)[1].read_bytes() == data


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv"])
def test_a_fit_picture_is_copied(tmp_path, name):
    write_video(tmp_path / name, sound=BEEP)
    assert is_copy(export(tmp_path, [GAP], video=name)[1], tmp_path / name)


def test_a_held_picture_is_told_from_a_moving_one(tmp_path):
    write_video(tmp_path / "a.mp4", size=(960, 540))
    (held,) = export(tmp_path, [Span(0.75, 1.25)], length=1, video="a.mp4")
    spans = [Span(0.775, 1.685), Span(0.3, 0.35), Span(9, 10)]
    times, changes = picture_changes(held, spans)
    assert times == pytest.approx([time for time, _ in pictures(held)])
    assert changes == pytest.approx([0, 0, 0], abs=0.002)
    assert picture_changes(tmp_path / "a.mp4", spans)[1] == pytest.approx([0.73, 0, 0], abs=0.02)
    (again,) = export(tmp_path, [Span(0.75, 1.25)], "again", length=1, video="a.mp4")
    assert again.read_bytes() == held.read_bytes()


def test_a_phrases_length_leaves_no_trace_in_the_video(tmp_path):
    def exported(seconds):
        """Four seconds of moving noise, with the phrase's own frames after the first."""
        frames = np.random.default_rng(0).integers(0, 255, (4 * FPS, 48, 64, 3), np.uint8)
        phrase = np.repeat(255 - frames[:1], round(seconds * FPS), axis=0)
        with av.open(str(tmp_path / "a.mkv"), "w") as file:
            stream = file.add_stream("ffv1", FPS, width=64, height=48)
            for pixels in (*frames[: FPS + 1], *phrase, *frames[FPS + 1 :]):
                file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        gap = Span(1.02, 1.08 + seconds)
        return export(tmp_path, [gap], length=1, video="a.mkv")[0].read_bytes()

    assert exported(0.2) == exported(1.7)


def test_an_audio_file_replaces_the_videos_own_sound(tmp_path):
    write_video(tmp_path / "a.mp4", sound=noise(3, RATE))
    soundfile.write(tmp_path / "a.wav", BEEP[::3], RATE // 3)
    audio, video = export(tmp_path, [GAP], audio="a.wav", video="a.mp4")
    assert audio.name == "d.wav"
    assert onset(*soundtrack(video)) == pytest.approx(1.0, abs=0.002)


def test_sound_that_starts_late_keeps_its_place(tmp_path):
    write_video(tmp_path / "a.mkv", sound=tone(2, RATE), sound_codec="flac", sound_delay=1)
    audio, video = export(tmp_path, [GAP], video="a.mkv")
    assert onset(samples(audio)[:, 0], RATE) == pytest.approx(1.0, abs=0.002)
    assert flash(video) == pytest.approx(1.0)


def test_sound_after_lost_packets_keeps_its_place(tmp_path):
    write_video(tmp_path / "whole.mkv", sound=BEEP, sound_codec="pcm_s16le")
    remux(tmp_path / "whole.mkv", tmp_path / "a.mkv", lambda p: not is_sound(p, 0.2, 0.6))
    audio, _ = export(tmp_path, video="a.mkv")
    assert onset(samples(audio)[:, 0], RATE) == pytest.approx(1.0, abs=0.002)


def is_sound(packet, start, end):
    return packet.stream.type == "audio" and start <= packet.pts * packet.time_base < end


def remux(source, dest, keep=lambda packet: True, change=lambda packet: packet):
    with av.open(str(source)) as old, av.open(str(dest), "w") as new:
        streams = [new.add_stream_from_template(stream) for stream in old.streams]
        for packet in old.demux():
            if packet.size and keep(packet):
                stream = streams[packet.stream.index]
                packet = change(packet)
                packet.stream = stream
                new.mux(packet)


def test_a_video_trimmed_by_an_edit_list_stays_trimmed(tmp_path):
    def earlier(packet):
        shift = round(0.5 / packet.time_base)
        packet.pts, packet.dts = packet.pts - shift, packet.dts - shift
        return packet

    write_video(tmp_path / "whole.mp4", sound=BEEP)
    remux(tmp_path / "whole.mp4", tmp_path / "a.mp4", change=earlier)
    assert flash(tmp_path / "a.mp4") == pytest.approx(0.5)
    _, video = export(tmp_path, video="a.mp4")
    assert flash(video) == pytest.approx(0.5)
    assert onset(*soundtrack(video)) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("layout", "kept"), [("stereo", 2), ("5.1", 1), ("7.1", 1), ("hexadecagonal", 1)]
)
@pytest.mark.parametrize("name", ["a.avi", "a.mkv"])
def test_every_channel_of_a_videos_sound_is_silenced(tmp_path, name, layout, kept):
    def add_sound(container, _):
        track = container.add_stream("pcm_s16le", 8000, layout=layout)
        sound = noise(3, 8000, track.channels).astype("f4")
        frame = av.AudioFrame.from_ndarray(sound.reshape(1, -1), "flt", layout)
        frame.sample_rate, frame.pts = 8000, 0
        return track.encode(frame)

    write_video(tmp_path / name, "mpeg4", prepare=add_sound)
    master = samples(export(tmp_path, [GAP], video=name)[0])
    assert master.shape == (24_000, kept)
    assert master[:8000].any(axis=0).all()
    assert not master[12_000:16_000].any()


def with_track(sound, delay=0.0, change=lambda first, second: None):
    def add(container, _):
        second = container.add_stream("flac", RATE // 2, layout="mono")
        change(container.streams.audio[0], second)
        frame = av.AudioFrame.from_ndarray(sound[np.newaxis].astype("f4"), "flt", "mono")
        frame.sample_rate, frame.time_base = RATE // 2, Fraction(2, RATE)
        frame.pts = round(delay * RATE / 2)
        return second.encode(frame) + second.encode(None)

    return add


@pytest.mark.parametrize("first", [np.zeros(3 * RATE), tone(0.5, RATE, 200)], ids=["idle", "voice"])
def test_the_voices_of_all_tracks_are_heard_in_their_place(tmp_path, first):
    second = with_track(tone(2, RATE // 2), delay=1)
    write_video(tmp_path / "a.mkv", sound=first, sound_codec="flac", prepare=second)
    spans = [Span(0.1, 0.4), Span(0.6, 0.97), Span(1.01, 1.02), GAP, Span(2.5, 2.9)]
    for path in export(tmp_path, [GAP], video="a.mkv"):
        assert peak_levels(path, spans) == pytest.approx([first.max(), 0, 0.3, 0, 0.3], abs=0.03)


@pytest.mark.parametrize("kind", ["commentary", "translation"])
def test_a_track_that_was_added_later_is_refused_by_name(tmp_path, kind):
    def label(first, second):
        first.metadata["language"], second.metadata["title"] = "eng", kind
        if kind == "commentary":
            second.disposition = Disposition.comment.value
        else:
            second.metadata["language"] = "ger"

    second = with_track(tone(3, RATE // 2), change=label)
    write_video(tmp_path / "a.mkv", sound=BEEP, sound_codec="flac", prepare=second)
    with pytest.raises(SiturefError, match=rf"a.mkv: its sound tracks 1 \(eng\), 2 \({kind}\)"):
        export(tmp_path, video="a.mkv")
    soundfile.write(tmp_path / "a.wav", BEEP, RATE)
    assert len(export(tmp_path, audio="a.wav", video="a.mkv")) == 2


def test_a_mute_video_gives_only_a_picture(tmp_path):
    write_video(tmp_path / "a.mp4")
    (video,) = export(tmp_path, [GAP], video="a.mp4")
    assert codecs(video) == ["h264"]
    assert peak_levels(video, [GAP]) == [0]


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_turned_or_mirrored_picture_is_shown_the_same_way(tmp_path, codec, degrees, mirrored):
    def turn(_, stream):
        stream.set_display_rotation(degrees, hflip=mirrored)

    def matrix(path):
        with av.open(str(path)) as container:
            found = next(container.decode(video=0)).side_data.get("DISPLAYMATRIX")
            return found and bytes(found)

    write_video(tmp_path / "a.mov", codec, prepare=turn)
    (video,) = export(tmp_path, video="a.mov")
    expected = pictures(tmp_path / "a.mov")[0][1].astype(int)
    if codec == "libx264":
        assert matrix(video) == matrix(tmp_path / "a.mov")
    else:
        assert matrix(video) is None
        expected = np.rot90(expected, degrees // 90)[:, :: -1 if mirrored else 1]
    assert np.abs(pictures(video)[0][1] - expected).mean() < 4


def test_a_full_range_picture_keeps_its_brightness(tmp_path):
    write_video(tmp_path / "a.avi", "mjpeg", pix_fmt="yuvj420p")
    first = pictures(export(tmp_path, video="a.avi")[0])[0][1]
    assert [int(first[4, 4]), int(first[40, 40])] == pytest.approx([255, 60], abs=3)


def test_wide_pixels_become_square(tmp_path):
    def widen(_, stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    write_video(tmp_path / "a.avi", "mpeg4", prepare=widen)
    assert pictures(export(tmp_path, video="a.avi")[0])[0][1].shape == (48, 128)


def test_no_other_track_chapter_or_tag_is_carried_over(tmp_path):
    def decorate(container, picture):
        container.metadata["title"] = picture.metadata["handler_name"] = SECRET
        chapter = {"id": 1, "start": 0, "end": 2, "time_base": Fraction(1)}
        container.set_chapters([chapter | {"metadata": {"title": SECRET}}])
        container.add_attachment("words.txt", "text/plain", SECRET.encode())
        second = container.add_stream("flac", RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(noise(3, RATE).T.astype("f4"), "flt", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        return second.encode(frame) + second.encode(None)

    write_video(tmp_path / "a.mkv", sound=BEEP, sound_codec="flac", prepare=decorate)
    before = describe_container(tmp_path / "a.mkv")
    assert before.streams == ("attachment", "audio", "audio", "video")
    assert (before.tags["title"], before.chapters) == (SECRET, (SECRET,))
    written = export(tmp_path, [GAP], video="a.mkv")
    after = describe_container(written[1])
    assert (len(after.streams), after.tags, after.chapters) == (2, {}, ())
    assert not any(b"secret" in path.read_bytes() for path in written)


def note(kind, payload):
    return bytes([6, kind, len(payload)]) + payload + b"\x80"


def with_unit(unit):
    def change(old):
        new = av.Packet(len(unit).to_bytes(4) + unit + bytes(old))
        new.pts, new.dts, new.time_base = old.pts, old.dts, old.time_base
        new.is_keyframe, new.duration = old.is_keyframe, old.duration
        return new

    return change


UNITS = {
    "captions": note(4, b"\xb5\x00\x31GA94\x03\x42\xffsecret\xff"),
    "user data": note(5, b"0123456789abcdef" + SECRET.encode()),
    "a unit of no known kind": b"\x1e" + SECRET.encode(),
}


@pytest.mark.parametrize("length", [0, 1])
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("kind", UNITS)
def test_text_inside_the_picture_is_reported_and_not_carried_over(tmp_path, kind, name, length):
    write_video(tmp_path / "x264.mp4")
    (plain,) = export(tmp_path, dest="plain", video="x264.mp4")
    remux(plain, tmp_path / name, change=with_unit(UNITS[kind]))
    assert "secret" in "".join(describe_container(tmp_path / name).tags.values())
    (video,) = export(tmp_path, [GAP], length=length, video=name)
    assert not any(
        text in path.read_bytes() for text in (b"secret", b"x264") for path in (video, plain)
    )
    assert describe_container(video).tags == {}
    assert length or is_copy(video, plain)


def test_text_in_the_pictures_header_is_reported_and_not_carried_over(tmp_path):
    write_video(tmp_path / "x264.mp4")
    (plain,) = export(tmp_path, dest="plain", video="x264.mp4")
    with av.open(str(plain)) as old, av.open(str(tmp_path / "a.mp4"), "w") as new:
        stream, unit = new.add_stream_from_template(old.streams.video[0]), UNITS["user data"]
        header = stream.codec_context.extradata
        at = 8 + int.from_bytes(header[6:8])  # the number of picture parameter sets
        more = b"\2" + len(unit).to_bytes(2) + unit
        stream.codec_context.extradata = header[:at] + more + header[at + 1 :]
        for packet in (packet for packet in old.demux() if packet.size):
            packet.stream = stream
            new.mux(packet)
    assert SECRET in describe_container(tmp_path / "a.mp4").tags["stream 0 H.264 SEI"]
    (video,) = export(tmp_path, video="a.mp4")
    assert b"secret" not in video.read_bytes() and is_copy(video, plain)


def test_a_picture_that_only_its_notes_turn_is_still_turned(tmp_path):
    write_video(tmp_path / "plain.mp4")
    half_a_turn = note(47, b"\x10\x00\x09")
    remux(tmp_path / "plain.mp4", tmp_path / "a.mp4", change=with_unit(half_a_turn))
    assert pictures(export(tmp_path, video="a.mp4")[0])[0][1][-4, -4] > 250


@pytest.mark.parametrize("name", ["a.mkv", "a.ts"])
@pytest.mark.parametrize("gop", ["intra-refresh=1:bframes=0", "open-gop=1:b-adapt=0", "open-gop=0"])
def test_a_picture_that_begins_midway_loses_no_frame(tmp_path, gop, name):
    def group(_, stream):
        stream.options = {"x264-params": f"{gop}:keyint=7:scenecut=0"}

    write_video(tmp_path / f"whole-{name}", prepare=group)
    numbers = count()
    remux(tmp_path / f"whole-{name}", tmp_path / name, lambda _: next(numbers) >= 3)
    (video,) = export(tmp_path, video=name)
    assert len(pictures(video)) == len(pictures(tmp_path / name)) > FPS


@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (16_000, 6), (44_100, 2)])
def test_aac_does_not_smear_the_loudest_sound_into_gaps(tmp_path, rate, channels):
    write_video(tmp_path / "a.mp4")
    soundfile.write(tmp_path / "a.wav", np.sign(noise(6, rate)).repeat(channels, 1), rate)
    gaps = [Span(start, start + 0.1) for start in np.arange(0.2, 5.7, 0.217)]
    _, video = export(tmp_path, gaps, audio="a.wav", video="a.mp4")
    *inside, whole = peak_levels(video, [*gaps, Span(0, 6)])
    assert max(inside) < 0.001
    assert whole > 0.9


def test_peak_levels_of_a_video_match_its_decoded_sound(tmp_path):
    write_video(tmp_path / "a.mp4", sound=tone(3, RATE) * np.linspace(0, 1, 3 * RATE))
    sound, _ = soundtrack(tmp_path / "a.mp4")
    spans = [Span(2, 2.5), Span(0, 3), Span(0.5, 0.75), Span(1.25, 1.5)]
    expected = [np.abs(sound[int(s.start * RATE) : int(s.end * RATE)]).max() for s in spans]
    assert peak_levels(tmp_path / "a.mp4", spans) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["fit.mp4", "late.ts", "old.avi"])
def test_chromium_plays_it_and_hears_the_gap_in_its_place(tmp_path, browser, name):
    write_video(tmp_path / name, sound=BEEP, **SOURCES[name])
    _, video = export(tmp_path, [GAP], video=name)
    page = browser.new_page()
    heard = page.evaluate(
        """async (bytes) => {
            const data = new Uint8Array(bytes), video = document.createElement("video");
            video.src = URL.createObjectURL(new Blob([data], {type: "video/mp4"}));
            await new Promise((ok, fail) => { video.onloadeddata = ok; video.onerror = fail; });
            const context = new OfflineAudioContext(1, 1, 48000);
            const sound = (await context.decodeAudioData(data.buffer)).getChannelData(0);
            const peak = (a, b) => Math.max(...sound.slice(a * 48000, b * 48000).map(Math.abs));
            return [video.videoWidth, peak(1.43, 1.45), peak(1.5, 2), peak(2.05, 2.07)];
        }""",
        list(video.read_bytes()),
    )
    page.close()
    assert heard == pytest.approx([64, 0.3, 0, 0.3], abs=0.03)
    assert heard[2] < 0.001


def test_tags_that_are_not_utf_8_do_no_harm(tmp_path):
    def tag(container, picture):
        container.metadata["title"] = picture.metadata["title"] = "cafXXX"

    video = tmp_path / "old.avi"
    write_video(video, "mpeg4", noise(3, 48_000), "pcm_s16le", prepare=tag)
    assert b"cafXXX" in video.read_bytes()
    video.write_bytes(video.read_bytes().replace(b"cafXXX", b"caf\xe9\xff\xfe"))
    assert [path.suffix for path in export(tmp_path, video=video.name)] == [".wav", ".mp4"]
