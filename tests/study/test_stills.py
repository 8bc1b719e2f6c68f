"""The grey videos with which Anvil opens dialogs that were not filmed."""

import av
import numpy as np
import pytest
import soundfile

from pipeline.audit.study import audit_study
from pipeline.bundle.contents import read_contents
from pipeline.bundle.translation import load_translation
from pipeline.corpus.dialog import Recordings
from pipeline.errors import SiturefError
from pipeline.formats.anvil import read_anvil
from pipeline.media.levels import measure, peak_levels
from pipeline.media.mp4 import is_fit
from pipeline.media.recordings import write_still
from tests.builders import make_dialog
from tests.media.builders import encoded, noise, soundtrack
from tests.media.builders import write_video as write_moving_video
from tests.study.builders import exported_study, write_video

SCRIPT = "giver: so press [the red button|B1] now please"
LONG = SCRIPT + " and wait" * 40


def mixed_study(folder, sound="a.wav", **options):
    """The sound of `cut` ends long before its words."""
    (folder / "corpus").mkdir(exist_ok=True)
    soundfile.write(folder / "corpus" / "a.wav", noise(4), 16_000)
    soundfile.write(folder / "corpus" / "b.wav", noise(4, seed=1), 16_000)
    dialogs = [
        make_dialog(SCRIPT, "spoken"),
        make_dialog(LONG, "cut"),
        make_dialog(LONG, "long", typed=True),
        make_dialog(SCRIPT, "short", typed=True),
    ]
    heard = Recordings(sound) if sound == "a.wav" else Recordings(video=sound)
    recordings = {"spoken": heard, "cut": Recordings("b.wav")}
    return exported_study(folder, dialogs, recordings=recordings, **options)


def videos(study):
    found = {}
    for path in study.out.glob("bundles/*/*.anvil"):
        annotation = read_anvil(path)
        end = max(each.end for track in annotation.tracks.values() for each in track.elements)
        found[path] = (*annotation.video, end)
    return found


@pytest.mark.parametrize("protocol", ["paper", "strict"])
def test_each_anvil_file_has_a_grey_video_that_outlasts_it(tmp_path, protocol):
    study = mixed_study(tmp_path, protocol=protocol)
    found = videos(study)
    assert {path.stem: name for path, (name, _) in found.items()} == {
        "spoken": "anvil/spoken.mp4",
        "cut": "anvil/cut.mp4",
        "long": "silent.mp4",
        "short": "silent.mp4",
    }
    for path, (name, end) in found.items():
        video = path.parent / name
        assert is_fit(video, name)
        with av.open(str(video)) as container:
            frames = list(container.decode(video=0))
        assert [frame.time for frame in frames] == pytest.approx(np.arange(len(frames)) / 25)
        assert frames[-1].time >= end
        assert all((frame.to_ndarray() == 128).all() for frame in frames)
        if name == "silent.mp4":
            assert not measure(video)[1]
            continue
        (gap,) = study.stimuli[path.stem].cuts.silences
        wav = path.parent / "media" / f"{path.stem}.wav"
        said, heard = soundfile.read(wav)[0], soundtrack(video)[0]
        assert np.corrcoef(said, heard[: len(said)])[0, 1] > 0.7
        assert peak_levels(video, [gap.padded(-0.13)])[0] < 0.001


def test_they_are_shared_small_and_kept_from_the_page_and_the_server(tmp_path):
    study = mixed_study(tmp_path)
    copies = list(study.out.glob("bundles/*/silent.mp4"))
    assert len(copies) > 1
    assert all(copy.samefile(copies[0]) for copy in copies)
    assert copies[0].stat().st_size < 1000 * measure(copies[0])[0]
    assert ".mp4" not in str(read_contents(study.out).media)
    assert all(".mp4" not in p.read_text("utf-8") for p in study.out.glob("bundles/*/index.html"))


def test_a_video_file_without_a_picture_gets_one(tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "a.mp4").write_bytes(encoded(noise(4, 48_000)[:, 0] / 2, "mp4", "aac"))
    study = mixed_study(tmp_path, "a.mp4")
    assert next(study.out.glob("bundles/*/anvil/spoken.mp4"))


def test_times_of_the_calendar_do_not_fill_the_disk(tmp_path):
    write_still(None, tmp_path / "a.mp4", 1.8e9)
    assert measure(tmp_path / "a.mp4")[0] >= 1.8e9
    assert (tmp_path / "a.mp4").stat().st_size < 4e6


@pytest.mark.parametrize(
    ("name", "plant", "message"),
    [
        ("silent.mp4", lambda path, _: write_moving_video(path), "not plain grey"),
        ("silent.mp4", lambda path, wav: write_still(wav, path), "it has sound"),
        ("silent.mp4", lambda path, _: write_video(path, 1, tags={"title": "x"}), "carries text"),
        ("anvil/spoken.mp4", lambda path, wav: write_still(wav, path), "not silent"),
        ("anvil/long.mp4", lambda path, _: write_still(None, path), "nothing accounts"),
    ],
)
def test_the_audit_reads_them(tmp_path, name, plant, message):
    study = mixed_study(tmp_path)
    path = max(study.out.glob(f"bundles/*/{name}"), default=study.bundle() / name)
    path.unlink(missing_ok=True)
    plant(path, tmp_path / "corpus" / "a.wav")
    english = load_translation(None, "en")
    with pytest.raises(SiturefError, match=message):
        audit_study(study.key, study.stimuli, study.media, study.settings, english, study.out)
