"""Bad input ends in a message that names the cause, a non-zero exit, and no traceback."""

import shutil

import pytest

from pipeline.cli.main import main
from tests.builders import dialog_tracks, small_dialog, write_anvil_tracks, write_noise
from tests.tasks.project import CONFIG, refusal
from tests.tasks.running import run_luigi


def test_a_missing_corpus_is_refused_before_any_folder_is_made(tmp_path):
    assert "no such corpus folder" in refusal(run_luigi(tmp_path, "--corpus", "absent"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ("--test-dialogs d01,d99", "there is no dialog 'd99'"),
        ("--judges 3", "at least 4"),
        ("--seed one", "no whole number"),
        ("--max-items 0", "at least 1"),
        ("--analyses ablasion", 'did you mean "ablation"'),
        ("--judged-system own", "--own-system FILE"),
        ("--own-system absent.csv", "no such file"),
        ("--out .", "lies within --out"),
        ("--study out/study", "lies within --out"),
        ("--out luigi.cfg", "is a file"),
        ("--workers two", "workers"),
        ("--parallel-scheduling", "not supported"),
        ("--test-dialogs d01,d02,d03,d04,d05", "too few dialogs"),
    ],
)
def test_bad_options(unbuilt, args, expected):
    assert expected in unbuilt.refuse(*args.split(), task="TrainTrees")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("max_itmes = 5", 'did you mean "max_items"'),
        ("[Situref]\nseed = 1", 'did you mean "situref"'),
        ("out = 100%", "%%"),
        ("[FullPipeline]\nout = 100%", "%%"),
        ("zip = perhaps", '"perhaps" is unknown'),
    ],
)
def test_bad_configuration(unbuilt, line, expected):
    (unbuilt.folder / "luigi.cfg").write_text(f"{CONFIG}{line}\n", encoding="utf-8")
    message = unbuilt.refuse()
    assert "luigi.cfg" in message
    assert expected in message


def test_a_bad_value_for_one_of_luigis_options(unbuilt):
    (unbuilt.folder / "luigi.cfg").write_text(f"{CONFIG}workers = two\n", encoding="utf-8")
    assert "'workers'" in unbuilt.refuse()


@pytest.mark.parametrize(
    ("config", "args", "code"),
    [
        ("", (), 1),
        ("[retcode]\ntask_failed = 30", (), 30),
        ("[retcode]\ntask_failed = 0\nnot_run = 0", (), 0),
        ("", ("--retcode-task-failed", "7"), 7),
    ],
)
def test_a_failure_exits_1_unless_the_user_has_other_codes(built, config, args, code):
    (built.folder / "luigi.cfg").write_text(f"{CONFIG}{config}\n", encoding="utf-8")
    built.edit("corpus/d01.anvil", "</track>", "</trak>")
    assert built.run(*args, task="ExtractFeatures").returncode == code


def test_a_misspelt_task(unbuilt):
    assert "FullPipeline" in unbuilt.refuse(task="Pipeline")


@pytest.mark.parametrize("kept", [1, 2])
def test_too_few_dialogs(unbuilt, kept):
    for file in unbuilt.corpus.glob(f"d0[{kept + 1}-6].*"):
        file.unlink()
    assert unbuilt.refuse().count("too few dialogs") == 1


def test_all_bad_dialogs_are_reported_together_and_the_others_finish(unbuilt, reference):
    unbuilt.edit("corpus/d01.anvil", "</track>", "</trak>")
    tracks = dialog_tracks(small_dialog("d02"))
    del tracks["giver.mentions", "giver.words"]
    tracks["giver.mentions"] = [(0.1, 0.4, {"referent": "B1"})]
    write_anvil_tracks(unbuilt.corpus / "d02.anvil", tracks)
    write_noise(unbuilt.corpus / "d03.wav", 5)

    lines = unbuilt.refuse().splitlines()
    for file, cause in [("d01", "XML"), ("d02", "no word"), ("d03", "past the end of d03.wav")]:
        assert any(f"{file}.anvil" in line and cause in line for line in lines), lines
    assert not (unbuilt.out / "features.csv").exists()

    shutil.copytree(reference.corpus, unbuilt.corpus, dirs_exist_ok=True)
    unbuilt.build(task="ExtractFeatures")
    assert sum(step.startswith(("Parse", "Featurize")) for step in unbuilt.rebuilt()) == 2 * 3
    assert "features.csv" in unbuilt.result()
    assert unbuilt.result().items() <= reference.result().items()


def test_a_failure_says_that_earlier_results_are_stale_and_fails_again(built):
    built.edit("corpus/d01.anvil", "</track>", "</trak>")
    for _ in range(2):
        assert "out of date" in built.refuse()


def test_hundreds_of_like_errors_are_counted(unbuilt):
    for number in range(100):
        (unbuilt.corpus / f"x{number}.anvil").write_text("<annotation>", encoding="utf-8")
    message = unbuilt.refuse(task="ExtractFeatures")
    assert "50 more like the last" in message
    assert message.count("error: ") == 51


def test_the_pipeline_warns_of_all_that_check_does(built, capsys):
    (built.corpus / "holiday.mp4").write_bytes(b"")
    (built.corpus / "notes.csv").write_bytes(b"")
    with (built.corpus / "corpus.toml").open("a", encoding="utf-8") as file:
        file.write('[lexicon.nouns]\nlamp = "light"\n')
    printed = built.build(task="ExtractFeatures").splitlines()
    written = (built.out / "corpus-warnings.txt").read_text("utf-8").splitlines()
    assert len(written) > 1 and set(written) <= set(printed)

    assert main(["check", str(built.corpus)]) == 0
    said = capsys.readouterr()
    assert written == [s for s in (said.out + said.err).splitlines() if s.startswith("warning")]
    assert len(written) == 3

    (built.corpus / "holiday.mp4").unlink()
    built.build(task="ExtractFeatures")
    assert "holiday" not in (built.out / "corpus-warnings.txt").read_text("utf-8")


def test_a_director_who_never_speaks(built):
    built.edit("corpus/corpus.toml", "giver", "givr")
    assert "'givr' speaks in no dialog" in built.refuse()
