import os
import shutil
import socket
import subprocess
import sys
import time

import pytest

from benchmarks.browsers import free_port
from pipeline.build.store import Store
from tests.builders import small_corpus
from tests.tasks.project import CONFIG, Project
from tests.tasks.running import environment
from tests.tasks.warm import WarmLuigi


@pytest.fixture(scope="session")
def warm():
    if not hasattr(os, "fork"):
        pytest.skip("these tests fork their runs")
    luigi = WarmLuigi()
    yield luigi
    luigi.close()


@pytest.fixture
def unbuilt(tmp_path, warm):
    """Six dialogs with audio. d03 and d05 are tested on."""
    return _new_project(tmp_path / "project", warm)


@pytest.fixture(scope="session")
def reference(tmp_path_factory, warm):
    """The same, after a clean run. Tests must not change it."""
    project = _new_project(tmp_path_factory.mktemp("reference"), warm)
    project.first_run = project.run()
    assert project.first_run.returncode == 0, project.first_run.stderr
    return project


@pytest.fixture
def built(tmp_path, reference):
    """A copy of the reference, to be changed."""
    return Project(shutil.copytree(reference.folder, tmp_path / "project"), reference.run_in)


@pytest.fixture
def exported(built):
    """Like `built`, but without the report, which takes longer than all the other steps."""
    made_last = ("DrawTrees", "WriteReport", "WriteManifest")
    store = Store({"out": built.out})
    store.keep_only(set(store.steps()) - set(made_last))
    (built.out / "manifest.json").unlink()
    return Project(built.folder, built.run_in, "ScoreJudgments")


@pytest.fixture(scope="session")
def luigid(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("luigid"), free_port()
    command = [sys.executable, "-c", "from luigi.cmdline import luigid; luigid()"]
    command += ["--address", "127.0.0.1", "--port", str(port), "--state-path", "state"]
    server = subprocess.Popen(command, cwd=folder, env=environment(), stderr=subprocess.DEVNULL)
    url = f"http://127.0.0.1:{port}/"
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                break
        time.sleep(0.1)
    yield url
    server.kill()
    server.wait()


def _new_project(folder, warm):
    small_corpus(folder / "corpus", audio=True)
    (folder / "luigi.cfg").write_text(CONFIG, encoding="utf-8")
    return Project(folder, warm)
