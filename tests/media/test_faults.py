"""Damaged input and a full disk."""

import numpy as np
import pytest
import soundfile

from pipeline.errors import SiturefError
from pipeline.media.cuts import Clip
from pipeline.media.levels import describe_container, peak_levels
from pipeline.media.listening import write_clips
from pipeline.seeding import seeded
from pipeline.span import Span
from tests.media.builders import export, noise, write_video

GAPS = [Span(0.2, 0.4)]
AUDIO, VIDEO = ["a.wav", "a.flac", "a.ogg", "a.mp3"], ["a.mp4", "a.avi", "a.mkv"]


def source(folder, name):
    if name in AUDIO:
        soundfile.write(folder / name, noise(3), 16_000)
    else:
        codecs = ("mpeg4", "pcm_s16le") if name == "a.avi" else ("libx264", "aac")
        write_video(folder / name, codecs[0], noise(3), codecs[1], rate=16_000)
    return {"audio" if name in AUDIO else "video": name}


@pytest.mark.parametrize("name", AUDIO + VIDEO)
@pytest.mark.parametrize("content", [None, b"", b"version https://git-lfs.example/spec/v1\n" * 9])
def test_what_is_no_recording_is_refused_by_name(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(
        SiturefError, match=f"^error: {name}: this recording cannot be read"
    ) as error:
        export(tmp_path, GAPS, **{"audio" if name in AUDIO else "video": name})
    assert str(tmp_path) not in str(error.value)
    for inspect in (describe_container, lambda path: peak_levels(path, GAPS)):
        with pytest.raises(SiturefError):
            inspect(tmp_path / name)


def test_audio_of_no_length_is_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(0), 16_000)
    with pytest.raises(SiturefError, match="holds no sound"):
        export(tmp_path, audio="a.wav")


def test_a_playlist_is_not_followed(tmp_path):
    write_video(tmp_path / "real.mp4")
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile real.mp4\n", "utf-8")
    with pytest.raises(SiturefError, match="no video"):
        export(tmp_path, video="a.mp4")


@pytest.mark.parametrize("name", AUDIO + VIDEO)
def test_a_recording_cut_short_of_a_gap_is_refused(tmp_path, name):
    recordings = source(tmp_path, name)
    data = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) // 2])
    with pytest.raises(SiturefError, match=name):
        export(tmp_path, [Span(2.5, 2.8)], **recordings)
    assert not list(tmp_path.glob("out/*"))


@pytest.mark.parametrize("name", AUDIO + VIDEO)
def test_random_damage_gives_silence_or_a_message(tmp_path, name):
    recordings, random = source(tmp_path, name), seeded(name)
    whole = (tmp_path / name).read_bytes()
    for _ in range(12):
        data = bytearray(whole)
        at = random.choice((random.randrange(400), random.randrange(len(data) - 8)))
        data[at : at + 4] = random.randbytes(4)
        (tmp_path / name).write_bytes(data)
        try:
            written = export(tmp_path, GAPS, **recordings)
        except SiturefError as error:
            assert error.problems[0].file == name
        else:
            assert all(peak_levels(path, GAPS)[0] < 0.001 for path in written)


@pytest.mark.parametrize("name", ["ünï côde 100%d.mp4", "-take 2.MOV"])
def test_any_file_name_will_do(tmp_path, name):
    source(tmp_path, "a.mp4")
    (tmp_path / "a.mp4").rename(tmp_path / name)
    assert len(export(tmp_path, GAPS, dest=f"for {name}", video=name)) == 2


@pytest.fixture
def disk_of():
    """Run an action while no file may grow past some size."""
    resource = pytest.importorskip("resource")

    def limited(size, action):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            action()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return limited


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp4", "a.avi"])
def test_a_full_disk_never_leaves_a_short_file(tmp_path, disk_of, name):
    recordings = {"audio": name} if name in AUDIO else {"video": name}
    source(tmp_path, name) if name in AUDIO else write_video(tmp_path / name)
    (whole,) = export(tmp_path, GAPS, "whole", **recordings)
    size = whole.stat().st_size
    for room in (0, 30, size // 2, size - 200, size - 1):
        with pytest.raises(OSError):
            disk_of(room, lambda: export(tmp_path, GAPS, **recordings))
        assert not list((tmp_path / "out").iterdir())


def test_a_full_disk_stops_clips(tmp_path, disk_of):
    source(tmp_path, "a.wav")
    with pytest.raises(OSError):
        disk_of(5000, lambda: write_clips(tmp_path / "a.wav", {tmp_path / "c.wav": Clip(GAPS[0])}))
