"""The output folder. A step works in a staging folder, whose files are then moved into place.

Only what situref wrote is ever replaced or removed. Anything else in its way is set aside.
"""

import os
import re
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from filelock import FileLock

from pipeline.build.digests import Digests
from pipeline.build.files import dump_atomically, files_below, load_or, move, unused
from pipeline.build.journal import Journal
from pipeline.build.manifest import MANIFEST, listed_outputs
from pipeline.build.records import STATE, Fingerprint, Record
from pipeline.errors import input_error, legible

STRAYS = "strays"
_ESCAPED_BYTE = re.compile(r"\\x([89a-f][0-9a-f])")


class Store:
    """`roots` gives the folder behind each first part of a file's name.

    `out` is among them, and to build, `study`.
    """

    def __init__(self, roots: Mapping[str, Path]) -> None:
        self.out = roots["out"]
        self.state = self.out / STATE
        self._roots = {name: str(folder) for name, folder in roots.items()}
        self.digests = Digests(self.state / "digests.json")

    def path(self, name: str) -> str:
        """Undoes `legible`."""
        root, _, rest = name.partition("/")
        folder = self._roots[root]
        if "\\x" in rest and not os.path.lexists(f"{folder}/{rest}"):
            rest = _ESCAPED_BYTE.sub(lambda byte: chr(0xDC00 + int(byte[1], 16)), rest)
        return f"{folder}/{rest}"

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
        names = {path.partition("/")[0] for path in self._outputs_of(steps)}
        if (found := sorted(names - {STATE})) != self.outdated():
            dump_atomically(self.state / "outdated.json", found)

    def keep_only(self, steps: Collection[str]) -> None:
        """Remove all else that situref made, such as the results of a dialog that is gone."""
        interrupted = (folder.name for folder in self.state.glob("staging/*"))
        others = {*self.steps(), *interrupted} - set(steps)
        # The manifest knows the results even if .state was lost.
        made = self._outputs_of(others) | listed_outputs(self.out).keys()
        self.remove(made - self._outputs_of(steps) - {MANIFEST})
        for step in others:
            shutil.rmtree(self.state / "staging" / step, ignore_errors=True)
            self._record_file(step).unlink(missing_ok=True)

    def remove(self, paths: Iterable[str]) -> None:
        """Take files out of `out`, with the folders that this leaves empty."""
        paths = [path for path in paths if self._is_within(path)]
        self._set_aside_changed(paths)
        for path in paths:
            with suppress(FileNotFoundError, NotADirectoryError):
                (self.out / path).unlink()
            for parent in PurePosixPath(path).parents[:-1]:
                with suppress(OSError):
                    (self.out / parent).rmdir()

    def clear_folder(self, folder: str, but: Container[str]) -> None:
        """For a folder that goes to others, and so may hold nothing but results."""
        below = self.out / folder
        links = [p.relative_to(self.out).as_posix() for p in below.rglob("*") if _leads_away(p)]
        self._set_aside(links)
        files = (f"{folder}/{name}" for name in files_below(below))
        self.remove(path for path in files if path not in but)

    def _outputs_of(self, steps: Iterable[str]) -> set[str]:
        return {path for step in steps for path in self.record(step).outputs}

    def _is_within(self, path: str) -> bool:
        """A folder at the top of `out` may be a link to somewhere else. No deeper one may."""
        parts, file = PurePosixPath(path).parts, self.out / path
        if not parts or parts[0] == "/" or ".." in parts or file.is_dir():
            return False
        return len(parts) == 1 or file.parent.resolve().is_relative_to(
            (self.out / parts[0]).resolve()
        )

    def _set_aside_changed(self, paths: Iterable[str]) -> None:
        present = [p for p in paths if not p.startswith(STATE) and (self.out / p).is_file()]
        if not present:
            return
        written = defaultdict(set)
        for record in map(self.record, self.steps()):
            for path, digest in (*record.outputs.items(), *record.replacing.items()):
                written[path].add(digest)
        for path, digest in listed_outputs(self.out).items():
            written.setdefault(path, {digest})
        self._set_aside([p for p in present if self.digests.of(self.out / p) not in written[p]])

    def _set_aside(self, paths: Collection[str]) -> None:
        if paths:
            strays = Path(self.path(f"study/{STRAYS}"))
            notice = (
                f"Moved {len(paths)} file(s) that were not as situref wrote them, such as "
                f"{min(paths)}, to {strays}"
            )
            Journal(self.state).announce(legible(notice))
            for path in paths:
                move(self.out / path, unused(strays / path))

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
        self.remove(path for path in earlier if path not in outputs)
        found = {path: self.digests.of(self.out / path) for path in outputs}
        changed = [path for path in outputs if found[path] != outputs[path]]
        self._set_aside_changed(changed)
        # Written first, so that after a kill every file of ours is still known to be ours.
        replacing = {path: found[path] for path in changed if (self.out / path).exists()}
        dump_atomically(self._record_file(step), Record(outputs=outputs, replacing=replacing))
        for path in changed:
            move(stage / path, self.out / path)


def _leads_away(path: Path) -> bool:
    return path.is_symlink() and path.is_dir()
