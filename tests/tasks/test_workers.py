"""Several processes, several runs, a central scheduler, and runs from a program."""

import json
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest

from benchmarks.browsers import free_port
from tasks.corpus import WriteTables
from tests.tasks.project import CONFIG, refusal
from tests.tasks.running import environment, run_luigi
from tests.tasks.warm import WarmLuigi

pytestmark = pytest.mark.extra

SPAWNING = "import multiprocessing\nmultiprocessing.set_start_method('spawn', force=True)\n"
LAUNCHER = "from luigi.cmdline import luigi_run\nif __name__ == '__main__':\n    luigi_run()\n"
PROGRAM = """
from pathlib import Path
import subprocess, sys
import luigi
from tasks import ExtractFeatures, FullPipeline

def build(workers=1):
    task = FullPipeline(corpus=Path("corpus"), judges=4)
    assert not task.complete()
    assert luigi.build([ExtractFeatures(judges=4), task], local_scheduler=True, workers=workers)
    assert task.complete()
    return Path("out/features.csv").read_bytes()

def edit(name, old, new):
    Path(name).write_bytes(Path(name).read_bytes().replace(old, new))

first = build()
edit("corpus/d01.anvil", b"</body>", b"</bod>")
assert not luigi.build([FullPipeline()], local_scheduler=True)
edit("corpus/d01.anvil", b"</bod>", b"</body>")
edit("corpus/d01.anvil", b">the<", b">a<")
for file in Path("corpus").glob("d06.*"):
    file.unlink()
assert build(workers=2) != first
assert not luigi.build([FullPipeline(), FullPipeline(seed=1)], local_scheduler=True)
# The folder is free again while this program lives on.
command = [sys.executable, "-m", "luigi", "--module", "tasks", "FullPipeline"]
subprocess.run(command, check=True, timeout=100)
"""


@pytest.fixture(scope="module")
def at_once(warm):
    """Runs a command for each list of arguments, both at the same time."""
    second = WarmLuigi()
    second(".", "--help")

    def run(project, *arguments):
        with ThreadPoolExecutor() as pool:
            pairs = zip((warm, second), arguments, strict=True)
            started = [pool.submit(luigi, project.folder, *args) for luigi, args in pairs]
            return [each.result() for each in started]

    yield run
    second.close()


def test_two_forked_workers_give_the_same_bytes(unbuilt, reference):
    unbuilt.build("--workers", "2")
    assert unbuilt.result() == reference.result()


def test_two_spawned_workers_give_the_same_bytes_and_clear_errors(built, tmp_path):
    """Few steps run here, since each spawned process imports its libraries anew."""
    (tmp_path / "sitecustomize.py").write_text(SPAWNING, encoding="utf-8")
    env = {"PYTHONPATH": f"{tmp_path}:{environment()['PYTHONPATH']}"}
    options = ("--judges", "5", "--seed", "3", "--workers", "2")
    built.build("--seed", "3")
    (built.out / "model.json").unlink()
    result = run_luigi(built.folder, *options, env=env)
    assert result.returncode == 0, result.stderr
    assert built.result() == built.clean_result(*options[:4])

    (built.study / "keys" / "k0123456789.json").write_text("{", encoding="utf-8")
    assert "k0123456789.json" in refusal(run_luigi(built.folder, *options, env=env))


def test_a_worker_spawned_from_the_windows_launcher_shows_its_progress(built, tmp_path):
    """luigi.exe is a zip file, whose __main__ a spawned worker does not import again."""
    with zipfile.ZipFile(tmp_path / "luigi.exe", "w") as launcher:
        launcher.writestr("__main__.py", SPAWNING + LAUNCHER)
    (built.out / "features.csv").unlink()
    command = [sys.executable, tmp_path / "luigi.exe", "--module", "tasks", "ExtractFeatures"]
    result = subprocess.run(
        [*command, "--workers", "2"],
        cwd=built.folder,
        env=environment(),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (result.returncode, result.stderr) == (0, f"{WriteTables.title}\n")


def test_a_worker_that_is_killed_is_reported(unbuilt, reference):
    message = unbuilt.refuse("--workers", "2", kill_on="staging/Train-trees")
    assert "It was killed" in message
    unbuilt.build()
    assert unbuilt.result() == reference.result()


def test_two_runs_on_one_folder_take_turns(unbuilt, at_once):
    arguments = [("--seed", "1"), ("--seed", "2", "--judges", "5")]
    results = at_once(unbuilt, *arguments)
    assert [result.returncode for result in results] == [0, 0]
    (last,) = (at for at, result in enumerate(results) if "Waiting for another" in result.stderr)
    assert unbuilt.result() == unbuilt.clean_result(*arguments[last])


def test_two_workers_split_the_work_through_luigid(unbuilt, reference, at_once, luigid):
    args = ("--scheduler-url", luigid)
    results = at_once(unbuilt, args, args)
    assert [result.returncode for result in results] == [0, 0], results
    log = (unbuilt.out / ".state" / "last-run.log").read_text("utf-8").splitlines()
    assert len(log) == len(unbuilt.rebuilt()), "a step was built twice"
    assert all(result.stderr for result in results), "one of them built nothing"
    assert all("Exact match" in result.stdout for result in results)
    assert unbuilt.result() == reference.result()

    # At once, while the scheduler still remembers each task as done.
    unbuilt.edit("corpus/d01.anvil", "</track>", "</trak>")
    for result in at_once(unbuilt, args, args):
        assert "d01.anvil" in refusal(result)

    unbuilt.edit("corpus/d01.anvil", "</trak>", "</track>")
    unbuilt.edit("corpus/d01.anvil", ">the<", ">a<")
    assert [result.returncode for result in at_once(unbuilt, args, args)] == [0, 0]
    assert unbuilt.result() == unbuilt.clean_result()


def test_a_scheduler_in_the_configuration_is_used_despite_local_scheduler(built, luigid):
    core = f"[core]\nlocal_scheduler = true\nscheduler_url = {luigid}\n"
    (built.folder / "luigi.cfg").write_text(CONFIG + core, encoding="utf-8")
    built.build(task="TrainTrees")
    with urlopen(f"{luigid}api/graph") as reply:
        assert any(name.startswith("TrainTrees") for name in json.load(reply)["response"])


def test_a_scheduler_is_never_silently_ignored(unbuilt):
    port = free_port()
    url = f"http://127.0.0.1:{port}/"
    assert "no scheduler answers" in unbuilt.refuse("--scheduler-url", url)
    by_port = ("--scheduler-host", "127.0.0.1", "--scheduler-port", port)
    assert "no scheduler answers" in unbuilt.refuse(*by_port)
    assert "only one" in unbuilt.refuse("--scheduler-url", url, "--local-scheduler")
    assert not unbuilt.out.exists()


def test_a_program_can_build_again_after_an_edit(unbuilt):
    command = [sys.executable, "-c", PROGRAM]
    result = subprocess.run(
        command, cwd=unbuilt.folder, env=environment(), capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr[-2000:]
    assert "Everything was up to date." in result.stdout
    assert unbuilt.result() == unbuilt.clean_result()
