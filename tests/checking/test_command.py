import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.cli.main import main
from pipeline.resources import ANVIL_SPECS, SAMPLE_CORPUS
from tests.builders import (
    dialog_tracks,
    make_dialog,
    small_corpus,
    write_anvil_tracks,
    write_corpus,
    write_noise,
)
from tests.conftest import ROOT
from tests.corpus.reading import DIALOG, MENTIONS, clean, ctm, textgrid, tier, word_rows, write

GERMAN = ROOT / "data" / "german"


@pytest.fixture
def check(capsys):
    def run(*arguments):
        code = main(["check", *map(str, arguments)])
        return code, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("corpus", [SAMPLE_CORPUS, GERMAN])
def test_the_shipped_corpora_are_clean(check, corpus):
    code, text = check(corpus)
    assert (code, text.splitlines()[-1]) == (0, "0 errors, 0 warnings.")


def test_all_bad_dialogs_are_reported_together(check, tmp_path):
    small_corpus(tmp_path, 3)
    write(tmp_path, {"d01.anvil": "<annotation><body>", "d03.pose.csv": "time,x,y\n0,0,0"})
    code, text = check(tmp_path)
    assert code == 1
    assert "error: d01.anvil" in text and "error: d03.pose.csv" in text
    assert "Read 1 of 3" in text


@pytest.mark.parametrize(
    ("settings", "code", "expected"),
    [
        ('directors = ["givr"]', 1, "speaks in no dialog (did you mean 'giver'?)"),
        ('test_dialogs = ["d1"]', 1, "test_dialogs: there is no dialog 'd1'"),
        ('groups.a = ["d01", "D02"]', 1, "did you mean 'd02'"),
        ('groups.a = ["d01", "d02", "d03"]', 0, "warning: corpus.toml, [groups]"),
        ("offsets.dialogs.d2.poses = 1", 1, "[offsets.dialogs]"),
        ('tracks.mentions = "{speaker}.nps"', 1, "no dialog has a mention"),
        ('lexicon.nouns.dor = "gate"', 0, "did you mean 'door'"),
        ("directer = 1", 1, "Did you mean directors?"),
    ],
)
def test_settings_are_checked_against_the_corpus(check, tmp_path, settings, code, expected):
    write(small_corpus(tmp_path, 2), {"corpus.toml": settings})
    result = check(tmp_path)
    assert result[0] == code and expected in result[1]


def test_repeated_warnings_are_counted(check, tmp_path):
    write_corpus(tmp_path, [make_dialog("g: [it|B1]" + " [it|]" * 30)], "format = 1")
    code, text = check(tmp_path)
    assert (code, text.count("has no referent")) == (0, 5)
    assert "25 more like the last" in text and "30 warnings" in text
    assert check(tmp_path, "--all")[1].count("has no referent") == 30


def test_a_reader_that_has_seen_enough_gets_no_error(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "pipeline.cli", "check", small_corpus(tmp_path, 3)]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


def test_recordings_of_two_dialogs_or_of_none(check, tmp_path):
    for name in ("d01", "d02"):
        write_anvil_tracks(
            tmp_path / f"{name}.anvil", dialog_tracks(DIALOG), '<video src="a.wav"/>'
        )
    write_noise(tmp_path / "a.wav", 5)
    write(tmp_path, {"d3.mp4": ""})
    text = check(tmp_path)[1]
    assert "a.wav: 2 dialogs share it" in text and "d3.mp4: no dialog has" in text


def test_a_missing_path(check, tmp_path):
    code, text = check(tmp_path / "absent")
    assert code == 1 and "no such file or folder" in text


def test_each_kind_of_file_alone(check, tmp_path):
    small_corpus(tmp_path, 1, audio=True)
    write(tmp_path, {"a.ctm": "a A 0 1 door\n", "log.csv": "time,x,y,heading\n0,0,0,0\n"})
    shutil.copy(ANVIL_SPECS / "corpus.xml", tmp_path)
    for path in sorted(tmp_path.iterdir()):
        code, text = check(path)
        assert code == 0 and text.startswith("Read "), text
        original = path.read_bytes()
        path.write_bytes(b"nothing,of\nthe,kind")
        code, text = check(path)
        assert code == 1 and f"error: {path.name}" in text, text
        path.write_bytes(original)


def test_one_dialog_gets_the_checks_of_a_dialog(check, tmp_path):
    tracks = {"giver.words": word_rows(DIALOG, "giver"), "giver.mentions": [(8, 9, {})]}
    write_anvil_tracks(tmp_path / "d01.anvil", tracks)
    code, text = check(tmp_path / "d01.anvil")
    assert code == 1 and "covers no word" in text


def test_a_shared_table_alone_is_checked_for_each_dialog(check, tmp_path):
    write(tmp_path, {"objects.csv": "id,category,dialog\nA,a,d1\nA,a,d2\nA,b,d2"})
    code, text = check(tmp_path / "objects.csv")
    assert code == 1 and "line 4" in text and "1 error," in text


def test_real_files_pass_but_for_the_damaged_one(check, real_data):
    paths = [*real_data.glob("anvil/**/*.anvil"), *real_data.glob("alignments/*/*.TextGrid")]
    assert len(paths) > 10
    assert [path.name for path in paths if check(path)[0]] == ["megyn-kelly-4-plus2.anvil"]


def renamed(rows, **names):
    return [(a, b, {names.get(k, k): v for k, v in values.items()}) for a, b, values in rows]


def scheme(words, mentions, token="token", referent="referent"):
    tracks = {words.format(w): renamed(word_rows(DIALOG, w), token=token) for w in DIALOG.words}
    return tracks | {mentions.format("giver"): renamed(MENTIONS, referent=referent)}


def save_proposal(check, folder):
    text = check(folder)[1]
    proposal = text[text.index("# corpus.toml") :]
    assert check(folder, "--propose") == (0, proposal)
    write(folder, {"corpus.toml": proposal})
    return text


@pytest.mark.parametrize(
    "tracks",
    [
        scheme("{}.words", "{}.mentions"),
        scheme("trl.{}", "refs.{}", "w", "obj"),
        scheme('Wörter "{}"', "{}/NP?", "Form", "Ding"),
        scheme("{}_speech", "{}_things", "orth", "target"),
        scheme("study.{}.tokens", "study.{}.coding", "text", "entity"),
    ],
)
def test_the_proposal_works_when_saved(check, tmp_path, tracks):
    write_anvil_tracks(tmp_path / "d01.anvil", tracks)
    text = save_proposal(check, tmp_path)
    assert all(repr(name) in text for name in tracks)
    assert clean(tmp_path) == DIALOG


def test_the_proposal_matches_channels_to_speakers(check, tmp_path):
    write_anvil_tracks(tmp_path / "d01.anvil", {"giver.mentions": MENTIONS})
    write(tmp_path, {"d01.ctm": ctm(DIALOG, {"1": "follower", "2": "giver"})})
    assert "With it: 0 errors" in save_proposal(check, tmp_path)
    assert '2 = "giver"' in (tmp_path / "corpus.toml").read_text(encoding="utf-8")


def test_the_proposal_for_one_speaker_in_praat(check, tmp_path):
    tiers = {"word": tier(DIALOG, "giver"), "phone": [(1, 2, "p")], "ref": [(1.3, 2.2, "B1")]}
    write(tmp_path, {"d01.TextGrid": textgrid(tiers)})
    save_proposal(check, tmp_path)
    dialog = clean(tmp_path)
    assert [(dialog.text_of(m), m.referent) for m in dialog.mentions] == [("the red button", "B1")]


def test_the_proposal_for_the_german_example(check, tmp_path):
    folder = shutil.copytree(GERMAN, tmp_path / "german", ignore=shutil.ignore_patterns("*.toml"))
    save_proposal(check, folder)
    guessed, known = clean(folder, "gespraech2"), clean(GERMAN, "gespraech2")
    assert [m.referent for m in guessed.mentions] == [m.referent for m in known.mentions]
    assert guessed.scene.objects == known.scene.objects
    assert guessed.scene.poses[3].heading == known.scene.poses[3].heading


NAMES = st.lists(
    st.sampled_from(
        ["words", "ref", "unit", "speaker", "a", "b", ".", " ", "_", '"', "\\", "{", "*"]
    ),
    min_size=1,
    max_size=4,
).map("".join)
ROWS = st.dictionaries(NAMES, NAMES, max_size=2).map(lambda values: [(0, 1, values)])


@given(st.dictionaries(NAMES, ROWS, max_size=4))
def test_any_tracks_get_a_proposal_that_is_toml(check, tmp_path_factory, tracks):
    folder = tmp_path_factory.mktemp("corpus")
    write_anvil_tracks(folder / "d01.anvil", tracks)
    text = check(folder)[1]
    assert tomllib.loads(text[text.index("# corpus.toml") :])["format"] == 1
