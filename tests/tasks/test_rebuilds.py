"""A run does the work that a change requires, says why, and leaves nothing stale."""

import os
import shutil
import time

import pytest

from pipeline.build.digests import LARGE
from tests.builders import write_noise
from tests.tasks.project import Project, identities
from tests.tasks.running import ROOT, run_luigi, snapshot

MODELS = {"Train", "Predict"}
FEATURES, ALL = "ExtractFeatures", "FullPipeline"


def test_touching_and_moving_rebuild_nothing(built):
    built.build()
    for path in built.folder.rglob("*"):
        os.utime(path, (1e9, 1e9))
    moved = Project(built.folder.rename(built.folder.with_name("moved")), built.run_in)
    before, result = identities(moved.out, "[!.]*"), moved.result()
    assert "Everything was up to date." in moved.build()
    assert identities(moved.out, "[!.]*") == before
    moved.corpus.rename(moved.folder / "elsewhere")
    assert "NEW KEY" not in moved.build("--corpus", "elsewhere")
    assert moved.rebuilt() <= {"DesignTrials", "WriteBundles", "WriteReport", "WriteManifest"}
    assert moved.result() == result


@pytest.mark.parametrize("name", ["d03.pose.csv", "d03.wav"])
def test_an_edit_that_keeps_size_and_time_is_noticed(exported, name):
    file = exported.corpus / name
    assert (file.stat().st_size > LARGE) == name.endswith("wav")
    exported.build()
    status, content = file.stat(), file.read_bytes()
    with file.open("r+b") as opened:
        opened.seek(content.rindex(b"1"))
        opened.write(b"2")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert f"{name} changed" in exported.build()
    assert exported.result() == exported.clean_result()


def test_media_is_not_read_again(built, tmp_path):
    def media_read():
        built.build(trace=str(tmp_path / "trace"))
        lines = (tmp_path / "trace").read_text("utf-8").splitlines()
        return [line for line in lines if line.endswith(("d01.wav", "d03.wav", "d05.wav"))]

    time.sleep(0.05)  # a file's digest is not remembered within a tick of its last change
    assert media_read()
    assert not media_read()


def test_an_edit_without_effect_stops_early(built):
    built.edit("corpus/d01.anvil", "<body>", "<body><!-- checked -->")
    assert "steps: d01.anvil changed." in built.build()
    assert built.rebuilt_kinds() == {"ParseDialogs", "CheckCorpus", "WriteManifest"}
    assert len(built.rebuilt()) == 3


def test_editing_a_training_dialog_rewrites_no_media(exported):
    media = identities(exported.out, "**/*.wav")
    exported.edit("corpus/d01.anvil", ">the<", ">a<")
    exported.build()
    assert exported.rebuilt_kinds() >= MODELS
    assert "SilenceDialog" not in exported.rebuilt_kinds()
    assert identities(exported.out, "**/*.wav") == media


def test_replacing_a_recording_rewrites_its_outputs_and_no_model(built):
    before = built.result()
    built.rerecord("d03")
    assert "steps: d03.wav changed." in built.build()
    assert {step for step in built.rebuilt() if "SilenceDialog" in step} == {"SilenceDialog-d03"}
    assert not built.rebuilt_kinds() & {*MODELS, "FeaturizeDialogs"}
    changed = {name for name, _ in built.result().items() ^ before.items()}
    assert {name for name in changed if "d03" not in name} == {"manifest.json"}
    assert "bundles/judge01/media/d03.wav" in changed


def test_media_is_written_once_and_linked(reference):
    copies = identities(reference.out, "bundles/*/media/d03.wav")
    assert (len(copies), len(set(copies.values()))) == (4, 1)


def test_media_is_copied_where_links_fail(exported):
    before = exported.result()
    shutil.rmtree(exported.out / "bundles")
    exported.build(no_links=True)
    assert {path.stat().st_nlink for path in exported.out.glob("bundles/*/media/*")} == {1}
    assert exported.result() == before


def remove(project, dialog):
    for file in project.corpus.glob(f"{dialog}.*"):
        file.unlink()


@pytest.mark.parametrize(
    ("change", "task", "reason"),
    [
        (lambda p: p.rename("d01", "d13"), FEATURES, "d01.anvil was renamed to d13.anvil"),
        (lambda p: remove(p, "d01"), FEATURES, "d01.anvil was removed"),
        (lambda p: (p.corpus / "d03.wav").unlink(), ALL, "steps: d03.wav was removed."),
        (lambda p: (p.corpus / "walls.csv").unlink(), FEATURES, "steps: walls.csv was removed."),
        (lambda p: p.edit("corpus/corpus.toml", "\n", "\n#\n"), ALL, "steps: corpus.toml changed."),
        (
            lambda p: p.edit("corpus/corpus.toml", '"giver"', '"giver", "follower"'),
            ALL,
            "steps: directors in corpus.toml changed.",
        ),
        (lambda p: p.edit("luigi.cfg", "4", "5"), "ScoreJudgments", "steps: --judges changed."),
        (lambda p: (p.out / "model.json").unlink(), ALL, "steps: model.json was missing."),
        (
            lambda p: p.edit("out/features.csv", "d01", "d09"),
            ALL,
            "steps: features.csv was altered.",
        ),
    ],
)
def test_the_run_says_why(built, change, task, reason):
    change(built)
    (line,) = (line for line in built.build(task=task).splitlines() if line.startswith("Built"))
    assert reason in line
    assert ("renamed" in line) + ("removed" in line) < 2


def test_changed_code_rebuilds_from_its_layer_on(built, tmp_path):
    for name in ("pipeline", "tasks", "anvil_specs"):
        shutil.copytree(ROOT / name, tmp_path / "code" / name)
    with (tmp_path / "code/pipeline/questions/prefer/figures.py").open(
        "a", encoding="utf-8"
    ) as file:
        file.write("# changed\n")
    env = {"PYTHONPATH": str(tmp_path / "code")}
    result = run_luigi(built.folder, task="ScoreJudgments", env=env)
    assert "situref or a library changed" in result.stdout, result.stderr
    assert built.rebuilt() == {"DesignTrials", "WriteBundles", "ScoreAnswers"}

    with (tmp_path / "code/tasks/corpus.py").open("a", encoding="utf-8") as file:
        file.write("# changed\n")
    assert run_luigi(built.folder, task="ExtractFeatures", env=env).returncode == 0
    assert built.rebuilt_kinds() >= {"ParseDialogs", "WriteTables"}


def test_damage_to_linked_media_is_repaired(exported):
    shutil.rmtree(exported.out / "bundles")  # a copied folder has no links
    exported.build()
    before = exported.result()
    write_noise(exported.out / "bundles/judge02/media/d03.wav", 1)
    exported.build()
    assert exported.result() == before


def test_a_lost_key_is_written_again(exported):
    before = exported.result()
    shutil.rmtree(exported.study)
    exported.build()
    assert exported.result() == before


@pytest.fixture(scope="module")
def larger(tmp_path_factory, reference):
    folder = shutil.copytree(reference.folder, tmp_path_factory.mktemp("larger") / "project")
    Project(folder, reference.run_in).build(
        "--judges", "6", "--zip", "--analyses", "cross-validation"
    )
    return folder


@pytest.mark.parametrize("loses_state", [False, True])
def test_fewer_judges_leave_no_stale_file_and_remove_none_of_the_users(
    larger, reference, tmp_path, loses_state
):
    built = Project(shutil.copytree(larger, tmp_path / "project"), reference.run_in)
    built.edit("study/design.toml", "zip = true", "")
    own = ["notes.txt", "bundles/judge06/sent.txt", "clips/mine.wav"]
    for name in own:
        (built.out / name).write_text("mine", encoding="utf-8")
    if loses_state:
        shutil.rmtree(built.out / ".state")
    built.build()
    assert "up to date" in built.build()
    found, clean = built.result(), reference.result()
    assert {name for name in found.keys() - clean if not name.startswith("keys/")} == {"notes.txt"}
    assert set(snapshot(built.study / "strays")) == set(own[1:])
    assert clean.items() <= found.items()
