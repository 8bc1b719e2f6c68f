"""The recordings that an annotation links to."""

import pytest

from tests.builders import dialog_tracks, write_anvil_tracks, write_noise
from tests.corpus.reading import DIALOG, load, told


def linking(folder, links, present):
    head = "".join(f'<video src="{link}"/>' for link in links)
    write_anvil_tracks(folder / "d01.anvil", dialog_tracks(DIALOG), head)
    for name in present:
        (folder / name).parent.mkdir(exist_ok=True)
        write_noise(folder / name, 5)
    return load(folder)


@pytest.mark.parametrize(
    ("link", "name"),
    [
        ("file:///C:/x/my%20take.wav", "my take.wav"),
        ("file://server/share/caf%C3%A9.WAV", "café.WAV"),
        ("./x.wav", "x.wav"),
        ("./sound/x.wav", "sound/x.wav"),
        ("100%25.wav", "100%25.wav"),
        ("file:///C:/x/d01.wav", "d01.wav"),
        ("file:///C:/x/before-renaming.wav", "d01.wav"),
    ],
)
def test_a_link_is_followed(tmp_path, link, name):
    loaded = linking(tmp_path, [link], [name])
    assert (loaded.recordings.audio, loaded.problems) == (name, ())


def test_files_that_bear_the_speakers_names_are_theirs(tmp_path):
    names = {"follower": "take_Follower.wav", "giver": "take-giver.wav"}
    loaded = linking(tmp_path, names.values(), names.values())
    assert (loaded.recordings.speaker_audio, loaded.problems) == (names, ())


def test_of_other_files_the_first_is_used_and_the_rest_are_named(tmp_path):
    loaded = linking(tmp_path, ["1.wav", "2.wav", "3.wav", "4.rm"], ["1.wav", "2.wav"])
    assert loaded.recordings.sound == ("1.wav",)
    told(loaded, "warning", "2.wav", "not used, as 1.wav is", "d01.giver.wav")
    told(loaded, "warning", "'3.wav' that it names was not found")
    told(loaded, "warning", "'4.rm'", "not read")


def test_a_link_that_the_dialogs_own_file_overrules_is_named(tmp_path):
    loaded = linking(tmp_path, ["x.wav"], ["x.wav", "d01.wav"])
    told(loaded, "warning", "x.wav", "not used, as d01.wav is")
