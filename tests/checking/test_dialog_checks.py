import shutil

import av
import pytest

from pipeline.resources import ANVIL_SPECS
from tests.builders import dialog_tracks, make_dialog, write_anvil_tracks, write_corpus, write_noise
from tests.corpus.reading import DIALOG, load, told


def test_a_frame_that_contradicts_its_words(tmp_path):
    loaded = load(write_corpus(tmp_path, [make_dialog("g: open [the door|D|det=a]")]))
    told(loaded, "warning", "the door", "det=a", "1.30-1.90 s")


def test_a_frame_that_cannot_be_said(tmp_path):
    dialog = make_dialog("g: open [it|D|det=the|head=it|mod=-]")
    told(load(write_corpus(tmp_path, [dialog])), "warning", "nobody can say the frame the/it/-")


def test_mentions_that_cross(tmp_path):
    tracks = dialog_tracks(DIALOG)
    tracks["giver.mentions", "giver.words"].append((2, 4, {"referent": "B2"}))
    write_anvil_tracks(tmp_path / "d01.anvil", tracks)
    loaded = load(tmp_path)
    told(loaded, "warning", "starts inside another")
    assert [m.exclude for m in loaded.dialog.mentions] == [*["crosses another mention"] * 2, ""]


@pytest.mark.parametrize(
    ("seconds", "severities"), [(4.28, []), (4.1, ["warning"]), (3.9, ["error", "warning"])]
)
def test_short_audio_is_an_error_only_where_it_cuts_a_mention(tmp_path, seconds, severities):
    write_noise(write_corpus(tmp_path, [DIALOG]) / "d01.wav", seconds)
    assert [problem.severity for problem in load(tmp_path).problems] == severities


def test_a_speakers_own_audio_need_only_hold_their_words(tmp_path):
    write_corpus(tmp_path, [DIALOG])
    write_noise(tmp_path / "d01.giver.wav", 5)
    write_noise(tmp_path / "d01.follower.wav", 3.2)
    assert load(tmp_path).problems == ()


def test_an_offset_that_moves_a_mention_before_the_recording(tmp_path):
    write_corpus(tmp_path, [DIALOG], "offsets.annotation = -2", audio=True)
    told(load(tmp_path), "error", "before the start of d01.wav")


def test_a_named_video_as_the_only_sound(tmp_path):
    write_anvil_tracks(tmp_path / "d01.anvil", dialog_tracks(DIALOG), '<video src="/x/take.mov"/>')
    write_noise(tmp_path / "noise", 3)
    with (
        av.open(str(tmp_path / "noise")) as source,
        av.open(str(tmp_path / "take.mov"), "w") as out,
    ):
        stream = out.add_stream("pcm_s16le", 8000, layout="mono")
        for frame in source.decode(audio=0):
            out.mux(stream.encode(frame))
    told(load(tmp_path), "error", "past the end of take.mov (3.00 s)")


@pytest.mark.parametrize("name", ["d01.wav", "d01.mp4"])
def test_an_unreadable_recording(tmp_path, name):
    (write_corpus(tmp_path, [DIALOG]) / name).write_bytes(b"version https://git-lfs")
    told(load(tmp_path), "error", name, "cannot be read")


def test_the_spec_is_checked_where_it_is_found(tmp_path):
    tracks = dialog_tracks(DIALOG)
    tracks["giver.mentions", "giver.words"][0][2]["role"] = "patient"
    write_anvil_tracks(tmp_path / "d01.anvil", tracks, '<specification src="C:/a/corpus.xml"/>')
    assert load(tmp_path).problems == ()
    shutil.copy(ANVIL_SPECS / "corpus.xml", tmp_path)
    told(load(tmp_path), "error", "d01.anvil", "spec does not allow")
    (tmp_path / "corpus.xml").write_text("<annotation-spec>", encoding="utf-8")
    told(load(tmp_path), "warning", "corpus.xml", "nothing is checked")
