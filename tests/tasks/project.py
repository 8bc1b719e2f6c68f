"""A user's working folder, and what they do to it."""

import csv
import json
import random
import shutil
import tempfile
from pathlib import Path

from tests.tasks.running import snapshot

CONFIG = "[situref]\ncorpus = corpus\njudges = 4\n"


class Project:
    """`task` is what a run asks for, unless it names another."""

    def __init__(self, folder, run_in, task="FullPipeline"):
        self.folder, self.run_in, self.task = folder, run_in, task
        self.corpus, self.out, self.study = (folder / name for name in ("corpus", "out", "study"))

    def run(self, *args, **more):
        return self.run_in(self.folder, *args, **{"task": self.task, **more})

    def build(self, *args, **more):
        """Run successfully, and return what was printed."""
        result = self.run(*args, **more)
        assert result.returncode == 0, result.stderr
        assert "Traceback" not in result.stderr
        return result.stdout

    def refuse(self, *args, **more):
        """Fail cleanly, and return the message."""
        return refusal(self.run(*args, **more))

    def rebuilt(self):
        """The steps that the last run built."""
        entries = (json.loads(f.read_bytes()) for f in self.out.glob(".state/journal/*.json"))
        return {entry["step"] for entry in entries if entry["reasons"]}

    def rebuilt_kinds(self):
        return {step.partition("-")[0] for step in self.rebuilt()}

    def edit(self, name, old, new):
        file = self.folder / name
        content = file.read_bytes()
        assert old.encode() in content
        file.write_bytes(content.replace(old.encode(), new.encode(), 1))

    def rerecord(self, dialog, seed=0):
        """Other noise of the same length."""
        file = self.corpus / f"{dialog}.wav"
        content = file.read_bytes()
        file.write_bytes(content[:44] + random.Random(seed).randbytes(len(content) - 44))

    def rename(self, old, new):
        for file in list(self.corpus.glob(f"{old}.*")):
            file.rename(file.with_name(new + file.name.removeprefix(old)))

    def clean_result(self, *args):
        """What a first run gives on the same corpus and study, in another folder."""
        with tempfile.TemporaryDirectory() as other:
            copy = Project(Path(other, "clean"), self.run_in, self.task)
            shutil.copytree(self.folder, copy.folder, ignore=shutil.ignore_patterns("out"))
            copy.build(*args)
            return copy.result()

    def result(self):
        """All files and folders that a user sees in out/ and study/keys/."""
        below = (path.relative_to(self.out).as_posix() for path in self.out.rglob("*/"))
        folders = {f"{name}/": "" for name in below if not name.startswith(".state")}
        keys = {f"keys/{n}": d for n, d in snapshot(self.study / "keys").items() if n[0] != "."}
        return snapshot(self.out) | folders | keys


def answer_all(project):
    with (project.out / "clips" / "trials.csv").open(encoding="utf-8-sig") as file:
        answers = [f"{row['trial']},1\n" for row in csv.DictReader(file)]
    (project.study / "answers").mkdir(exist_ok=True)
    (project.study / "answers" / "all.csv").write_text("".join(["trial,choice\n", *answers]))


def refusal(result):
    assert result.returncode > 0, result.stdout + result.stderr
    assert "Traceback" not in result.stderr + result.stdout
    assert "situref itself failed" not in result.stderr
    assert "error: " in result.stderr
    return result.stderr


def identities(folder, pattern):
    """Changes when any of these files is written again, even with the same content."""
    found = {path: path.stat() for path in folder.glob(pattern)}
    assert found
    return {path: (status.st_ino, status.st_mtime_ns) for path, status in found.items()}
