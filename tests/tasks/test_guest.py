"""Our tasks in a researcher's own Luigi module, locally and under luigid."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.tasks.project import CONFIG
from tests.tasks.running import environment

pytestmark = pytest.mark.extra

MODULE = '''
import shutil
from pathlib import Path

import luigi
from luigi.util import requires

import tasks


class Count(luigi.Task):
    """Counts the targets."""

    stage = luigi.Parameter(default="ExtractFeatures", description="the goal to wait for")

    def requires(self):
        return getattr(tasks, self.stage)()

    def complete(self):
        return False

    def run(self):
        with self.input().open() as result:
            print("lines:", len(result.readlines()))


class Broken(Count):
    def run(self):
        raise ValueError("my own mistake")


class MakeCorpus(luigi.Task):
    folder = luigi.Parameter(default=str(Path.cwd()))  # luigid remembers other tests' tasks

    def output(self):
        return luigi.LocalTarget("corpus/corpus.toml")

    def run(self):
        shutil.copytree("raw", "corpus", dirs_exist_ok=True)


@requires(MakeCorpus)
class Study(tasks.FullPipeline):
    pass


class Later(Count):
    def requires(self):
        return MakeCorpus()

    def run(self):
        result = yield tasks.ExtractFeatures()
        print("lines:", len(Path(result.path).read_text().splitlines()))


class Archived(tasks.TrainTrees):
    def run(self):
        shutil.copy(self.output().path, "archived.json")


class WriteTables(Count):
    """Has the name of one of situref's steps."""
'''
RETCODES = "[retcode]\ntask_failed = 30\nscheduling_error = 35\nnot_run = 25\n"


@pytest.fixture(params=["local", "luigid"])
def scheduler(request):
    if request.param == "local":
        return ["--local-scheduler"]
    return ["--scheduler-url", request.getfixturevalue("luigid")]


def theirs(project, *args, config=RETCODES):
    (project.folder / "mine.py").write_text(MODULE, encoding="utf-8")
    (project.folder / "luigi.cfg").write_text(CONFIG + config, encoding="utf-8")
    # Luigi would take the same command in another test for a second start of this one.
    return project.run(*args[1:], "--no-lock", task=args[0], module="mine")


def test_their_task_reads_our_output_and_sees_each_edit(unbuilt, scheduler):
    first = theirs(unbuilt, "Count", *scheduler)
    assert (first.returncode, first.stdout) == (0, "lines: 73\n"), first.stderr
    assert "INFO: Parsing dialogs" in first.stderr and "Luigi Execution Summary" in first.stderr
    (unbuilt.corpus / "d01.anvil").unlink()
    again = theirs(unbuilt, "WriteTables", *scheduler)
    assert (again.returncode, again.stdout) == (0, "lines: 61\n"), again.stderr


def test_their_failure_is_shown_and_gets_their_exit_code(built, scheduler):
    result = theirs(built, "Broken", *scheduler)
    assert (result.returncode, result.stdout) == (30, "")
    assert "ValueError: my own mistake" in result.stderr


def test_our_failure_gets_their_exit_code(built, scheduler):
    built.edit("corpus/d01.anvil", "</track>", "</trak>")
    result = theirs(built, "Count", *scheduler)
    assert (result.returncode, result.stdout) == (30, "")
    assert "error: d01.anvil" in result.stderr
    assert built.run(*scheduler).returncode == 30, "and so it does as the root task"


def test_luigis_own_defaults_are_left_alone(built):
    assert theirs(built, "Broken", "--local-scheduler", config="").returncode == 0
    quiet = theirs(built, "Count", "--local-scheduler", config="[core]\nlog_level = WARNING\n")
    assert (quiet.returncode, quiet.stderr) == (0, "")


def test_the_help_is_theirs_even_where_a_value_names_a_goal(built):
    shown = theirs(built, "--local-scheduler", "Count", "--stage", "Evaluate", "--help").stdout
    assert "the goal to wait for" in shown and "--max-items" not in shown
    assert "--max-items" in theirs(built, "--local-scheduler", "Evaluate", "--help").stdout


@pytest.mark.parametrize("workers", [1, 2])
def test_an_upstream_task_can_make_the_corpus(unbuilt, reference, scheduler, workers):
    unbuilt.corpus.rename(unbuilt.folder / "raw")
    result = theirs(unbuilt, "Study", *scheduler, "--workers", workers)
    assert result.returncode == 0, result.stderr
    assert unbuilt.result() == reference.result()


def test_a_goal_can_be_yielded_once_the_corpus_is_whole(unbuilt):
    shutil.copytree(unbuilt.corpus, unbuilt.folder / "raw")
    for name in ("corpus.toml", "d01.anvil"):
        (unbuilt.corpus / name).unlink()
    result = theirs(unbuilt, "Later", "--local-scheduler")
    assert (result.returncode, result.stdout) == (0, "lines: 73\n"), result.stderr


def test_a_corpus_that_nobody_makes_is_named(unbuilt):
    shutil.rmtree(unbuilt.corpus)
    result = theirs(unbuilt, "Count", "--local-scheduler")
    assert (result.returncode, "no such corpus folder" in result.stderr) == (30, True)


def test_a_subclass_runs_after_the_steps(unbuilt):
    assert theirs(unbuilt, "Archived", "--local-scheduler").returncode == 0
    assert json.loads((unbuilt.folder / "archived.json").read_bytes())["format"] == 1


def test_a_new_key_is_a_warning_in_their_log(built):
    result = theirs(built, "Study", "--seed", "1", "--local-scheduler", "--log-level", "WARNING")
    assert (result.returncode, result.stdout, "NEW KEY" in result.stderr) == (0, "", True)


def python(code, folder, **env):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, cwd=folder, env=environment(**env), capture_output=True, text=True, check=False
    )


def test_each_goal_has_its_result_as_output(reference):
    code = "import tasks; print(*(getattr(tasks, n)().output().path for n in tasks.__all__))"
    paths = python(code, reference.folder).stdout.split()
    names = "metrics.json bundles features.csv report.html judgments.json model.json".split()
    assert paths == [str(reference.out / name) for name in names]


@pytest.mark.parametrize(
    ("files", "env"),
    [
        ({}, {}),
        ({"luigi.cfg": "[situref]\nout = a\nstudy = ~/s\n[FullPipeline]\nout = 100%% b\n"}, {}),
        ({"luigi.cfg": "[DEFAULT]\nbase = ${B}\n[situref]\ncorpus = %(base)s/$B\n"}, {"B": "x"}),
        (
            {"luigi.cfg": "[situref]\nout = a\nstudy = s\n", "lab.cfg": "[situref]\nout = b\n"},
            {"LUIGI_CONFIG_PATH": "lab.cfg"},
        ),
    ],
)
def test_serve_finds_the_folders_that_the_tasks_use(tmp_path, files, env):
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    code = """
import tasks
from pipeline.configuration import configured_folders
from tasks.options import read_options
options = read_options(tasks.ExportStimuli().param_kwargs)
for name, folder in configured_folders().items():
    assert str(folder.resolve()) == getattr(options, name), name
"""
    result = python(code, tmp_path, **env)
    assert result.returncode == 0, result.stderr


def test_an_idle_run_imports_no_heavy_library(built):
    built.build()
    command = [sys.executable, "-X", "importtime", "-m", "luigi", "--module", "tasks"]
    result = subprocess.run(
        [*command, "FullPipeline"],
        cwd=built.folder,
        env=environment(),
        capture_output=True,
        text=True,
        check=True,
    )
    assert "Everything was up to date." in result.stdout
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "pipeline.systems.lineup" in imported
    assert not imported & {"numpy", "pandas", "sklearn", "scipy", "av", "lxml", "pipeline.notebook"}
