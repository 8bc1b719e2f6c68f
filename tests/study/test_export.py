import csv
import errno
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from itertools import pairwise
from urllib.parse import unquote

import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from pipeline.audit.export import export_study
from pipeline.build.files import files_below, safe_name
from pipeline.corpus.dialog import Recordings, Word
from pipeline.corpus.scene import Pose, SceneObject
from pipeline.corpus.settings import Settings, StudySettings
from pipeline.errors import SiturefError
from pipeline.formats.anvil import read_anvil
from pipeline.formats.anvil_spec import check_against_spec, read_spec
from pipeline.span import Span
from tests.analysing import items
from tests.builders import make_dialog
from tests.study.builders import exported_study, page_data, write_picture, write_video

SCRIPT = "g: press [the red button|B1] now / f: the red button ? / g: yes [it|B1] is <0.7> near"


@pytest.fixture(scope="module")
def spoken(tmp_path_factory):
    return exported_study(tmp_path_factory.mktemp("spoken"), judges=10, audio=True, zipped=True)


def contents(folder):
    return {name: (folder / name).read_bytes() for name in files_below(folder)}


def tokens(path, speaker):
    elements = read_anvil(path).tracks[f"{speaker}.words"].elements
    return [(el.start, el.end, el.attributes["token"]) for el in elements]


def clip_rows(study):
    with (study.out / "clips" / "trials.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_bundle_holds_what_its_judge_needs_and_no_more(spoken):
    expected = ["d01.anvil", "index.html", "instructions.txt", "judging.xml", "media/d01.wav"]
    assert files_below(spoken.bundle()) == ["anvil/d01.mp4", *expected]
    assert (spoken.bundle() / "media/d01.wav").samefile(spoken.media["d01"] / "media/d01.wav")
    assert spoken.warnings == []


def test_the_anvil_file_fits_its_spec_and_asks_only_this_judges_trials(spoken):
    annotation = read_anvil(spoken.bundle() / "d01.anvil")
    spec = read_spec(spoken.bundle() / annotation.spec)
    assert check_against_spec(annotation, spec, "d01.anvil") == []
    assert annotation.video == ("anvil/d01.mp4",)
    assert {track.type for track in annotation.tracks.values()} == {"primary"}
    asked = [
        (el.attributes["trial"], el.start, el.end) for el in annotation.tracks["trials"].elements
    ]
    assert asked == [(trial.trial, trial.start, trial.end) for trial in spoken.trials()]
    blanks = [text for *_, text in tokens(spoken.bundle() / "d01.anvil", "giver") if "[" in text]
    assert (len(asked), len(blanks)) == (10, 12)


def test_a_phrase_becomes_one_blank_and_the_same_words_elsewhere_stay(tmp_path):
    path = exported_study(tmp_path, [make_dialog(SCRIPT)], audio=True).bundle() / "d01.anvil"
    assert tokens(path, "g")[:3] == [(1.0, 1.3, "press"), (1.3, 2.2, "[B1]"), (2.2, 2.5, "now")]
    assert [text for *_, text in tokens(path, "f")] == ["the", "red", "button", "?"]


def test_overlapping_words_give_tracks_without_overlap(tmp_path):
    dialog = make_dialog(SCRIPT)
    early = (Word(Span(1.0, 1.6), "press"), *dialog.words["g"][1:])
    over = tuple(Word(Span(*at), "mhm") for at in [(1.4, 1.9), (1.5, 1.5), (1.5, 2.0)])
    study = exported_study(tmp_path, [replace(dialog, words={"g": early, "f": over})], audio=True)
    path = study.bundle() / "d01.anvil"
    assert tokens(path, "g")[:2] == [(1.0, 1.3, "press"), (1.3, 2.2, "[B1]")]
    assert len(tokens(path, "f")) == 3
    assert all(a[0] < a[1] <= b[0] for a, b in pairwise(tokens(path, "f")))


SPPAS_READER = """
import json, sys
from sppas.src.anndata.aio.anvil import sppasAnvil
file = sppasAnvil()
file.read(sys.argv[1])
tiers = {
    tier.get_name(): [
        [a.get_lowest_localization().get_midpoint(), a.get_highest_localization().get_midpoint(),
         " ".join(label.get_best().get_content() for label in a.get_labels())]
        for a in tier
    ]
    for tier in file
}
with open(sys.argv[2], "w") as out:
    json.dump(tiers, out)
"""


def test_sppas_reads_the_same_times_and_labels(spoken, tmp_path):
    path, result = spoken.bundle() / "d01.anvil", tmp_path / "read.json"
    # SPPAS makes folders in the user's home when it is imported.
    home = dict.fromkeys(["HOME", "USERPROFILE", "XDG_DATA_HOME"], str(tmp_path))
    command = [sys.executable, "-c", SPPAS_READER, path, result]
    subprocess.run(command, env=os.environ | home, check=True, capture_output=True)
    expected = {
        f"{track.name}.{name}": [[el.start, el.end, el.attributes[name]] for el in track.elements]
        for track in read_anvil(path).tracks.values()
        for name in track.attribute_names
    }
    assert len(expected) == 6
    assert json.loads(result.read_text()) == expected


def test_a_typed_dialog_looks_the_same_whatever_the_length_of_its_phrases(tmp_path):
    """With the same key, so that only times, indices and the scene could differ."""

    def typed(phrase):
        dialog = make_dialog(f"g: take [{phrase}|A] ok / f: done / g: now [it|A]", typed=True)
        moved = dialog.mentions[1].span.start
        rows = (
            SceneObject("A", "dot", 0, 0, until=moved),
            SceneObject("A", "dot", 1, 1, since=moved),
        )
        scene = replace(dialog.scene, objects=rows, poses=(Pose(0, 0, 0, 0), Pose(moved, 2, 2, 0)))
        return exported_study(tmp_path / phrase, [replace(dialog, scene=scene)])

    short, long = typed("it"), typed("the very small dark dot")
    renamed = {
        a.id: b.id for a, b in zip(*(s.stimuli["d01"].items for s in (long, short)), strict=True)
    }
    items = tuple(replace(item, id=renamed[item.id]) for item in long.stimuli["d01"].items)
    stimuli = {"d01": replace(long.stimuli["d01"], items=items)}
    export_study(short.key, stimuli, {}, tmp_path, short.settings, tmp_path / "again", False)
    assert contents(tmp_path / "again") == contents(short.out)
    data = page_data(short.bundle())
    assert [data["things"][data["scenes"][trial["scene"]][0]]["x"] for trial in data["trials"]] == [
        0,
        1,
    ]
    for content in contents(short.out).values():
        assert not any(item.encode() in content for item in renamed.values())


def test_the_clips_table_locates_each_gap_and_names_no_source(spoken):
    rows = clip_rows(spoken)
    assert [row["trial"] for row in rows] == [trial.trial for trial in spoken.key.trials]
    assert len({row["clip"] for row in rows}) == 24
    assert not {"system", "human", "random"} & {cell for row in rows for cell in row.values()}
    for row in rows[:24]:
        sound, rate = soundfile.read(spoken.out / "clips" / row["clip"])
        start, end = (round(float(row[edge]) * rate) for edge in ("gap_start", "gap_end"))
        assert not sound[start:end].any()
        assert sound[end + rate // 10 :].any() or sound[: start - rate // 10].any()


def test_typed_trials_come_with_their_context(tmp_path):
    row = clip_rows(exported_study(tmp_path, [make_dialog(SCRIPT, typed=True)]))[0]
    assert row["context"] == "g: press [[B1]] now\nf: the red button ?\ng: yes [B1] is near"
    assert row["clip"] == row["gap_start"] == ""


def test_exports_are_equal_byte_for_byte_also_where_links_fail(spoken, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EXDEV, "another device")

    monkeypatch.setattr(os, "link", refuse)
    again = exported_study(tmp_path, judges=10, audio=True, zipped=True)
    assert contents(again.out) == contents(spoken.out)
    with zipfile.ZipFile(again.bundle().with_suffix(".zip")) as packed:
        packed.extractall(tmp_path / "unpacked")
        assert {entry.date_time for entry in packed.infolist()} == {(1980, 1, 1, 0, 0, 0)}
    assert contents(tmp_path / "unpacked" / "judge01") == contents(spoken.bundle())


def test_instructions_say_what_is_simulated_and_add_the_researchers_own(spoken, tmp_path):
    assert "simulated" in (spoken.bundle() / "instructions.txt").read_text()
    settings = Settings(credit="Corpus by X", study=StudySettings(instructions="Use headphones."))
    text = (exported_study(tmp_path, settings=settings).bundle() / "instructions.txt").read_text()
    assert "simulated" not in text
    assert "Use headphones." in text
    assert "Corpus by X" in text


@pytest.mark.parametrize("name", ["../../up", "/abs", "a#b?c%20 é", "con", "C:\\x", "x" * 300])
def test_no_name_leads_outside_or_breaks_a_url(tmp_path, name):
    study = exported_study(tmp_path / "a" / "b", [make_dialog(SCRIPT, name)], audio=True)
    assert all(path.startswith("a/b/") for path in files_below(tmp_path))
    url = page_data(study.bundle())["dialogs"][0]["audio"]
    assert not set(url) & set("#? \\")
    assert (study.bundle() / unquote(url)).is_file()
    assert clip_rows(study)[0]["dialog"] == name


@given(st.lists(st.text(), min_size=2, max_size=2, unique=True))
def test_safe_names_are_single_distinct_files(names):
    one, other = map(safe_name, names)
    assert one != other
    assert not set(one) & set('/\\:*?"<>|\0\n')
    assert one == one.strip(". ")
    assert 0 < len(one.encode()) < 200


def test_dialogs_that_differ_only_in_case_are_refused(tmp_path):
    with pytest.raises(SiturefError, match="Rename one"):
        exported_study(tmp_path, [make_dialog(SCRIPT, name) for name in ("d1", "D1")])


def test_pictures_are_copied_under_names_that_say_nothing(tmp_path):
    for grey, name in enumerate(["corpus/img/the red button.png", "corpus/d01.png"]):
        write_picture(tmp_path / name, grey)
    image = "img/the red button.png"
    things = [SceneObject("B1", "button", image=image)]
    recordings = {"d01": Recordings(picture="d01.png")}
    study = exported_study(tmp_path, [make_dialog(SCRIPT, objects=things)], recordings=recordings)
    pictures = contents(study.bundle() / "media" / "pictures")
    originals = {(tmp_path / "corpus" / name).read_bytes() for name in (image, "d01.png")}
    assert set(pictures.values()) == originals
    assert not any("red" in name for name in pictures)
    assert (tmp_path / "corpus" / "d01.png").stat().st_nlink == 1


@pytest.mark.parametrize("image", ["../secret.png", "gone.png", "notes.html"])
def test_a_picture_that_judges_would_not_see_is_an_error(tmp_path, image):
    write_picture(tmp_path / "secret.png")
    things = [SceneObject("B1", "button", image=image)]
    with pytest.raises(SiturefError, match=f"{image}: judges need this picture"):
        exported_study(tmp_path, [make_dialog(SCRIPT, objects=things)])


@pytest.mark.parametrize(
    ("things", "is_warned"),
    [
        ([], True),
        ([SceneObject("B1", "button"), SceneObject("B2", "button")], True),
        ([SceneObject("B1", "button", 1, 1, speaker="f")], True),
        ([SceneObject("B1", "button", 0, 0), SceneObject("B2", "button", 1, 0)], False),
        ([SceneObject("B1", "button", name="alarm"), SceneObject("B2", "button")], False),
    ],
)
def test_the_papers_protocol_says_which_targets_have_only_an_id(tmp_path, things, is_warned):
    dialog = make_dialog("g: press [it|B1]", objects=things)
    warnings = exported_study(tmp_path, [dialog], items=items(dialog)).warnings
    assert ["neighbours (B1 in d01)" in w.cause for w in warnings] == [True] * is_warned


def test_a_video_without_sound_is_shown_without_clips(tmp_path):
    (tmp_path / "corpus").mkdir()
    write_video(tmp_path / "corpus" / "v.mp4", 8)
    recordings = {"d01": Recordings(video="v.mp4")}
    study = exported_study(tmp_path, [make_dialog(SCRIPT)], recordings=recordings)
    assert files_below(study.bundle() / "media") == ["d01.mp4"]
    assert files_below(study.out / "clips") == ["trials.csv"]


@pytest.mark.parametrize("name", ["a.png", "a.svg"])
def test_a_picture_that_is_none_stops_the_export(tmp_path, name):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / name).write_text("version 1 of a pointer to a large file", "utf-8")
    dialog = make_dialog("g: press [it|B1]", objects=[SceneObject("B1", "button", image=name)])
    with pytest.raises(SiturefError, match="opens as a picture"):
        exported_study(tmp_path, [dialog])
