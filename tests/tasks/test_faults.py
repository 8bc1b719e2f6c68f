"""After a kill or a full disk at any point, the next run finishes correctly."""

import shutil
import signal

import pytest

from tests.tasks.project import Project
from tests.tasks.running import snapshot

pytestmark = pytest.mark.extra

# Each is the first or last change to the disk whose line in the trace holds these texts.
LANDMARKS = [
    (0, "open", "runs.lock"),
    (0, "open", "staging/ParseDialogs"),
    (0, "rename", "records/ParseDialogs"),
    (-1, "rename", "records/FeaturizeDialogs"),
    (0, "rename", "out/units.csv"),
    (0, "rename", "out/rules.txt"),
    (-1, "rename", "records/Train-trees"),
    (-1, "open", "staging/SilenceDialog", ".wav"),
    (-1, "rename", "work/SilenceDialog", ".wav"),
    (-1, "link", "staging/WriteBundles"),
    (0, "rename", "study/keys", ".json"),
    (0, "rename", "study/keys", ".csv"),
    (0, "rename", "records/WriteBundles"),
    (-1, "remove", "out/bundles/judge05"),
    (-1, "rmdir", "out/bundles/judge05"),
    (0, "rename", "out/bundles/judge03"),
    (-1, "rename", "out/clips"),
    (0, "rename", "out/report.html"),
    (-1, "remove", "records/"),
    (0, "rename", "out/manifest.json"),
]


@pytest.fixture(scope="module")
def scenario(tmp_path_factory, reference):
    """A built project with edits pending, the result that it should reach, and the way there."""
    folder = tmp_path_factory.mktemp("faults")
    start = copy(reference, folder / "start")
    start.build("--judges", "5")
    start.edit("corpus/d01.anvil", ">the<", ">a<")
    start.edit("corpus/d03.anvil", ">the<", ">a<")
    start.rerecord("d03")
    for file in start.corpus.glob("d06.*"):
        file.unlink()
    copy(start, folder / "traced").build(trace=str(folder / "trace"))
    lines = (folder / "trace").read_text("utf-8").splitlines()
    return start, start.clean_result(), [line for line in lines if not line.startswith("read ")]


def copy(project, folder):
    return Project(shutil.copytree(project.folder, folder), project.run_in)


def position(changes, landmark):
    which, verb, *texts = landmark
    found = (at for at, line in enumerate(changes) if line.startswith(verb))
    return [at for at in found if all(text in changes[at] for text in texts)][which]


def test_the_twenty_points_are_distinct(scenario):
    assert len({position(scenario[2], landmark) for landmark in LANDMARKS}) == 20


@pytest.mark.parametrize("landmark", LANDMARKS, ids=lambda landmark: " ".join(landmark[1:]))
def test_a_kill(scenario, tmp_path, landmark):
    start, expected, changes = scenario
    project = copy(start, tmp_path / "project")
    assert project.run(kill_at=position(changes, landmark)).returncode == -signal.SIGKILL
    whole = start.result().items() | expected.items()
    assert snapshot(project.out).items() <= whole, "a file is neither the old one nor the new"
    project.build()
    assert project.result() == expected
    assert not (project.study / "strays").exists()


@pytest.mark.parametrize("landmark", [LANDMARKS[14], LANDMARKS[15]], ids=["removing", "publishing"])
def test_undoing_the_edits_after_a_kill_leaves_nothing_of_them(scenario, tmp_path, landmark):
    start, _, changes = scenario
    project = copy(start, tmp_path / "project")
    assert project.run(kill_at=position(changes, landmark)).returncode == -signal.SIGKILL
    other = ("--judges", "6", "--test-dialogs", "d02")
    project.build(*other)
    assert project.result() == project.clean_result(*other)


@pytest.mark.parametrize("landmark", [LANDMARKS[at] for at in (0, 2, 7, 10, 15, 19)], ids=str)
def test_a_full_disk(scenario, tmp_path, landmark):
    start, expected, changes = scenario
    project = copy(start, tmp_path / "project")
    message = project.refuse(full_at=position(changes, landmark))
    assert "No space left" in message
    assert len(message.splitlines()) < 30
    project.build()
    assert project.result() == expected


@pytest.mark.parametrize("size", [3_000, 100_000])
def test_a_write_that_fails_half_way(unbuilt, reference, size):
    assert "disk's space" in unbuilt.refuse(largest_file=size)
    assert snapshot(unbuilt.out).items() <= reference.result().items()
    unbuilt.build()
    assert unbuilt.result() == reference.result()


def test_damaged_bookkeeping_costs_only_time(built, reference):
    for file in built.out.glob(".state/**/*.json"):
        file.write_bytes(file.read_bytes()[:10])
    built.build()
    assert built.result() == reference.result()
