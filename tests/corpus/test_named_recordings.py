"""The recordings that an annotation links to."""

import pytest

from pipeline.formats.annotations import read_annotation
from pipeline.formats.anvil import read_anvil
from pipeline.formats.conversion import write_annotation
from tests.builders import dialog_tracks, write_anvil_tracks, write_corpus, write_noise
from tests.corpus.reading import DIALOG, load, told, write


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


@pytest.mark.parametrize(
    ("link", "name"),
    [("a b.wav", "a b.wav"), ("a%20b.wav", "a%20b.wav"), ("T%C3%BCr%201.wav", "Tür 1.wav")],
)
def test_an_eafs_link_is_followed_whether_encoded_or_not(tmp_path, link, name):
    linking(tmp_path, [f"C:/x/{link}"], [name])
    write_annotation(read_annotation(tmp_path / "d01.anvil"), tmp_path / "d01.eaf")
    (tmp_path / "d01.anvil").unlink()
    assert f'"file:///C:/x/{link}"' in (tmp_path / "d01.eaf").read_text("utf-8")
    loaded = load(tmp_path)
    assert (loaded.recordings.audio, loaded.problems) == (name, ())


def test_files_that_bear_the_speakers_names_are_theirs(tmp_path):
    names = {"follower": "take_Follower.wav", "giver": "take-giver.wav"}
    loaded = linking(tmp_path, names.values(), names.values())
    assert (loaded.recordings.speaker_audio, loaded.problems) == (names, ())


def test_of_several_sounds_none_is_chosen_by_chance(tmp_path):
    loaded = linking(tmp_path, ["1.wav", "2.wav", "3.wav", "4.rm"], ["1.wav", "2.wav"])
    told(loaded, "error", "1.wav and to '2.wav'", "d01.giver.wav")
    told(loaded, "warning", "'3.wav' that it names was not found")
    told(loaded, "warning", "'4.rm'", "not read")


def test_a_link_that_the_dialogs_own_file_overrules_is_named(tmp_path):
    loaded = linking(tmp_path, ["x.wav"], ["x.wav", "d01.wav"])
    told(loaded, "warning", "x.wav", "not used, as d01.wav is")
    write_noise(tmp_path / "x.wav", 7)
    told(load(tmp_path), "error", "x.wav", "lasts 7.00 s and d01.wav")


def from_elan(folder, origins, settings=""):
    """The dialog as an EAF whose times begin so many milliseconds into each recording."""
    write_annotation(read_anvil(write_corpus(folder, [DIALOG]) / "d01.anvil"), folder / "d01.eaf")
    (folder / "d01.anvil").unlink()
    links = "".join(
        f'<MEDIA_DESCRIPTOR MEDIA_URL="file:///x/{name}" TIME_ORIGIN="{origin}"/>'
        for name, origin in origins.items()
    )
    text = (folder / "d01.eaf").read_text("utf-8").replace("</HEADER>", f"{links}</HEADER>")
    write(folder, {"d01.eaf": text, "corpus.toml": settings})
    write_noise(folder / "d01.wav", 9)
    return load(folder)


@pytest.mark.parametrize(
    ("settings", "onset"),
    [("", 3.3), ("offsets.annotation = 2", 3.3), ("offsets.dialogs.d01.annotation = 0", 1.3)],
)
def test_elans_time_origin_is_applied_once(tmp_path, settings, onset):
    loaded = from_elan(tmp_path, {"film.mp4": 500, "take.wav": 2000}, settings)
    assert loaded.dialog.mentions[0].span.start == onset


def test_sound_and_picture_on_two_clocks_are_an_error(tmp_path):
    (tmp_path / "film.mp4").touch()
    loaded = from_elan(tmp_path, {"film.mp4": 500, "take.wav": 2000})
    told(loaded, "error", "2.0 s into d01.wav, 0.5 s into film.mp4")
