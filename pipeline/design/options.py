"""study/design.toml: the options of the latest export, so that no later run has to repeat them."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import tomli_w

from pipeline.build.files import synced_draft
from pipeline.design.keys import Protocol, load_keys
from pipeline.design.question import DEFAULT_QUESTION
from pipeline.errors import input_error
from pipeline.formats.text import read_text
from pipeline.loading.toml_files import Misfit, fit, parse_toml, raise_misfits
from pipeline.systems.lineup import TREES

DESIGN_FILE = "design.toml"
FORMAT = 1
_HEADING = """\
# The options of this study's latest export. A run uses them wherever the command line and
# luigi.cfg say nothing. Delete a line to get its default back. Paths count from this folder.

"""


@dataclass(frozen=True)
class StudyOptions:
    """Those that shape what judges get, with their defaults. Only judged systems are named."""

    corpus: str = ""
    question: str = DEFAULT_QUESTION
    protocol: Protocol = Protocol.STRICT
    seed: int = 0
    judges: int = 10
    max_items: int = 300
    test_dialogs: tuple[str, ...] = ()
    judged_system: str = TREES.name
    language_model: str = ""
    zip: bool = False
    own_system: Mapping[str, str] = field(default_factory=dict)

    def flags(self) -> dict[str, str]:
        """As they would be typed, but with each path cut down to its last name."""
        short = _with_paths(
            self, lambda path: Path(path).name if Path(path).is_absolute() else path
        )
        own = ",".join(f"{name}={source}" for name, source in short.own_system.items())
        values = vars(short) | {"test_dialogs": ",".join(self.test_dialogs), "own_system": own}
        del values["zip"]
        return {f"--{name.replace('_', '-')}": str(value) for name, value in values.items()}


def read_design(study: Path) -> StudyOptions:
    """With absolute paths."""
    if not (file := study / DESIGN_FILE).exists():
        # A study that is older than this file keeps its protocol, which was not always the default.
        keys = load_keys(study)
        is_older = keys and not keys[-1].design
        return StudyOptions(protocol=keys[-1].protocol) if is_older else StudyOptions()
    table = parse_toml(text := read_text(file), str(file))
    if not isinstance(version := table.pop("format", None), int):
        remedy = "Restore the file. If you delete it, give the study's options once more."
        raise input_error(file, f"it lacks the line format = {FORMAT}", remedy)
    if version > FORMAT:
        cause = f"it has format {version}, and this situref reads up to {FORMAT}"
        raise input_error(file, cause, "Upgrade situref.")
    misfits: list[Misfit] = []
    values = fit(table, StudyOptions, (), misfits)
    raise_misfits(misfits, text, str(file))

    def absolute(path: str) -> str:
        """A class, or a model on a hub, is no path."""
        return (
            str((study / path).resolve())
            if path.startswith(".") or (study / path).exists()
            else path
        )

    found = _with_paths(StudyOptions(**values), lambda path: path and absolute(path))
    return replace(found, corpus=found.corpus and str((study / found.corpus).resolve()))


def design_text(study: Path, options: StudyOptions) -> str:
    """A path beside the study is relative, so that the working folder can be moved or copied."""

    def portable(path: str) -> str:
        is_beside = Path(path).is_relative_to(study.parent)
        return Path(os.path.relpath(path, study)).as_posix() if is_beside else path

    values = msgspec.to_builtins(_with_paths(options, portable))
    stated = {name: value for name, value in values.items() if value not in ("", (), [], {})}
    return _HEADING + tomli_w.dumps({"format": FORMAT, **stated})


def write_design(study: Path, options: StudyOptions) -> None:
    """A file that says the same is left as it is, with any comments."""
    if not ((study / DESIGN_FILE).exists() and read_design(study) == options):
        with synced_draft(study, design_text(study, options).encode()) as draft:
            draft.replace(study / DESIGN_FILE)


def changed_flags(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[str]:
    for flag, value in after.items():
        if (earlier := before.get(flag, value)) != value:
            yield f"{flag} from {earlier or 'none'} to {value or 'none'}"


def _with_paths(options: StudyOptions, changed: Callable[[str], str]) -> StudyOptions:
    return replace(
        options,
        corpus=changed(options.corpus),
        language_model=changed(options.language_model),
        own_system={name: changed(source) for name, source in options.own_system.items()},
    )
