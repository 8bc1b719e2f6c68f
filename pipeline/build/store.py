"""The output folder. A step works in a staging folder, whose files are then moved into place."""

import shutil
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from filelock import FileLock

from pipeline.build.digests import Digests
from pipeline.build.files import dump_atomically, files_below, load_or
from pipeline.build.records import Fingerprint, Record
from pipeline.errors import input_error

STATE = ".state"


class Store:
    """`roots` gives the folder behind each first part of a file's name; `out` is among them."""

    def __init__(self, roots: Mapping[str, Path]) -> None:
        self.out = roots["out"]
        self.state = self.out / STATE
        self._roots = {name: str(folder) for name, folder in roots.items()}
        self.digests = Digests(self.state / "digests.json")

    def path(self, name: str) -> str:
        root, _, rest = name.partition("/")
        return f"{self._roots[root]}/{rest}"

    def digest(self, name: str) -> str:
        return self.digests.of(self.path(name))

    def record(self, step: str) -> Record:
        return load_or(self._record_file(step), Record, Record())

    def steps(self) -> list[str]:
        return sorted(file.stem for file in (self.state / "records").glob("*.json"))

    def lock(self, step: str) -> FileLock:
        return FileLock(self.state / "locks" / f"{step}.lock")

    def build(
        self,
        step: str,
        fingerprint: Fingerprint,
        work: Callable[[Path], Iterable[str] | None],
        watch: Callable[[], Iterable[str]],
    ) -> None:
        """Run `work` in an empty folder that stands for `out`, and publish what it leaves there.

        `work` may return the names of further files that it read. `watch` names files whose state
        from now on matters to the step.
        """
        stage = self.state / "staging" / step
        shutil.rmtree(stage, ignore_errors=True)
        stage.mkdir(parents=True)
        try:
            began = time.time()
            consulted = {name: self.digest(name) for name in sorted(work(stage) or ())}
            self._require_unchanged(fingerprint.inputs, consulted, began)
            outputs = {path: self.digests.of(stage / path) for path in files_below(stage)}
            self._publish(step, stage, outputs)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
        consulted |= {name: self.digest(name) for name in watch()}
        dump_atomically(self._record_file(step), Record(fingerprint, consulted, outputs))

    def outdated(self) -> list[str]:
        """The names in `out` that the last run left out of date."""
        return load_or(self.state / "outdated.json", list[str], [])

    def note_outdated(self, steps: Iterable[str]) -> None:
        names = {path.partition("/")[0] for step in steps for path in self.record(step).outputs}
        if (found := sorted(names - {STATE})) != self.outdated():
            dump_atomically(self.state / "outdated.json", found)

    def keep_only(self, steps: Collection[str]) -> None:
        """Remove what other steps made, such as those of a dialog that is gone."""
        interrupted = (folder.name for folder in self.state.glob("staging/*"))
        # A result may have passed from a step of an earlier release to one of these.
        kept = {path for step in steps for path in self.record(step).outputs}
        for step in {*self.steps(), *interrupted} - set(steps):
            with self.lock(step):
                shutil.rmtree(self.state / "staging" / step, ignore_errors=True)
                self.remove(self.record(step).outputs.keys() - kept)
                self._record_file(step).unlink(missing_ok=True)

    def remove(self, paths: Iterable[str]) -> None:
        """Remove outputs, and the folders that this leaves empty."""
        out = self.out.resolve()
        for path in paths:
            file = self.out / path
            if file.is_dir() or not file.parent.resolve().is_relative_to(out):
                continue
            with suppress(FileNotFoundError, NotADirectoryError):
                file.unlink()
            for parent in PurePosixPath(path).parents[:-1]:
                with suppress(OSError):
                    (self.out / parent).rmdir()

    def _record_file(self, step: str) -> Path:
        return self.state / "records" / f"{step}.json"

    def _require_unchanged(
        self, inputs: Mapping[str, str], consulted: Mapping[str, str], began: float
    ) -> None:
        """A result must not be recorded under content that it was not made from."""
        changed = [name for name, digest in inputs.items() if self.digest(name) != digest]
        changed += [
            name
            for name, digest in consulted.items()
            if digest and began < Path(self.path(name)).stat().st_ctime <= time.time()
        ]
        if changed:
            raise input_error(self.path(changed[0]), "it changed while it was read", "Run again.")

    def _publish(self, step: str, stage: Path, outputs: Mapping[str, str]) -> None:
        earlier = self.record(step).outputs
        # Written first, so that after a kill every file of ours is still known to be ours.
        dump_atomically(self._record_file(step), Record(outputs={**earlier, **outputs}))
        self.remove(path for path in earlier if path not in outputs)
        changed = [path for path in outputs if self.digests.of(self.out / path) != outputs[path]]
        for path in changed:
            (self.out / path).parent.mkdir(parents=True, exist_ok=True)
            (stage / path).replace(self.out / path)
