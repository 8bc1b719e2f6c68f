"""What commands that run without Luigi need to know of luigi.cfg."""

import configparser
import os
import re
from collections.abc import Iterable
from pathlib import Path

from pipeline.errors import Problem, input_error, raise_errors

# The first wins. It serves the earlier goals too, or one would undo what the other built.
SECTIONS = ("FullPipeline", "situref")
FOLDERS = {"corpus": "data/sample", "out": "out", "study": "study"}


def luigi_files(folder: Path = Path()) -> list[Path]:
    """Those that Luigi reads when it is run in `folder`. A later one wins."""
    names = ("/etc/luigi/luigi.cfg", "luigi.cfg", os.environ.get("LUIGI_CONFIG_PATH", ""))
    return [file for name in names if (file := folder / name).is_file() and file.suffix != ".toml"]


def unreadable(files: Iterable[Path]) -> list[Problem]:
    """Why Luigi would stop with a traceback, before it has imported our tasks."""
    problems: list[Problem] = []
    for file in files:
        try:
            configparser.ConfigParser().read(file)
        except (configparser.Error, UnicodeError) as error:
            cause = f"Luigi cannot read it ({' '.join(str(error).split())[:200]})"
            remedy = "Save it as UTF-8 without a byte order mark, and mend any line that is named."
            problems += input_error(file, cause, remedy).problems
    return problems


def configured_folders() -> dict[str, Path]:
    """The `FOLDERS` that a task would use. A test holds this to Luigi's own reading."""
    if os.environ.get("LUIGI_CONFIG_PARSER") == "toml":
        remedy = "Unset the variable, and give --out, --study and --corpus."
        raise input_error("LUIGI_CONFIG_PARSER", "only Luigi reads luigi.toml", remedy)
    raise_errors(unreadable(luigi_files()))
    config, folders = configparser.ConfigParser(), {}
    config.read(luigi_files())
    for name, default in FOLDERS.items():
        stated = (config[section][name] for section in SECTIONS if config.has_option(section, name))
        try:
            text = re.sub(r"\$\{(.+?)\}", lambda found: os.environ[found[1]], next(stated, default))
        except (configparser.Error, KeyError) as error:
            remedy = "Write a percent sign as %%, and set each ${VARIABLE}."
            raise input_error("luigi.cfg", f"{name} cannot be read ({error})", remedy) from error
        folders[name] = Path(text).expanduser()
    return folders
