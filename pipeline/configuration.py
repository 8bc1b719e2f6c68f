"""Where luigi.cfg keeps situref's options, for the tasks and for commands without Luigi."""

import configparser
import locale
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pipeline.errors import Problem, SiturefError, input_error

# [FullPipeline] serves the earlier goals too, or running one would undo what the other built.
SECTIONS = ("FullPipeline", "situref")
FOLDERS = {"corpus": "data/sample", "out": "out", "study": "study"}

# The files that Luigi reads. A later one wins.
_CFG = ("/etc/luigi/client.cfg", "/etc/luigi/luigi.cfg", "client.cfg", "luigi.cfg")
_TOML = ("/etc/luigi/luigi.toml", "luigi.toml")


def configured(config: configparser.RawConfigParser, name: str, default: str) -> str:
    for section in SECTIONS:
        for key in (name, name.replace("_", "-")):
            if config.has_option(section, key):
                return str(config.get(section, key))
    return default


def configured_folders(usual: Mapping[str, str] = FOLDERS) -> dict[str, Path]:
    """The `FOLDERS` that a task would use. A test holds this to Luigi's own reading."""
    files = luigi_files()
    config, file = _parse(files), files[-1] if files else Path("luigi.cfg")
    try:
        texts = {name: configured(config, name, default) for name, default in usual.items()}
        if not _is_toml(files):
            texts = {
                n: re.sub(r"\$\{(.+?)\}", lambda m: os.environ[m[1]], t) for n, t in texts.items()
            }
    except configparser.Error as error:
        raise _unparsed(file, error) from error
    except KeyError as error:
        raise input_error(file, f"the variable {error} is not set", "Set it.") from error
    return {name: Path(text).expanduser() for name, text in texts.items()}


def luigi_files(folder: Path = Path()) -> list[Path]:
    """Those that Luigi reads when it is run in `folder`."""
    is_toml = os.environ.get("LUIGI_CONFIG_PARSER") == "toml"
    further = os.environ.get("LUIGI_CONFIG_PATH", "")
    names = [*(_TOML if is_toml else _CFG), *[further] * (further.endswith(".toml") == is_toml)]
    return [folder / name for name in names if (folder / name).is_file()]


def unreadable(files: Iterable[Path]) -> list[Problem]:
    """Why Luigi would misread these, or stop with a traceback before it reaches our tasks."""
    problems: list[Problem] = []
    for file in files:
        try:
            _check_encoding(file)
            _parse([file])
        except SiturefError as error:
            problems += error.problems
    return problems


def _check_encoding(file: Path) -> None:
    from pipeline.formats.text import encoding_name, read_bytes, read_text

    def settings(text: str) -> list[str]:
        return [line for line in text.splitlines() if line.lstrip()[:1] not in "#;"]

    data, meant = read_bytes(file), settings(read_text(file))
    expected = "utf-8" if file.suffix == ".toml" else locale.getpreferredencoding(False)
    with suppress(UnicodeError):
        if settings(data.decode(expected)) == meant:
            return
    cause = f"it is saved as {encoding_name(data, file)}, which Luigi cannot read here"
    raise input_error(file, cause, f"Save it as {expected.upper()}, without a byte order mark.")


def _parse(files: Sequence[Path]) -> configparser.RawConfigParser:
    import tomllib

    from pipeline.formats.text import read_text

    is_toml = _is_toml(files)
    config = configparser.RawConfigParser() if is_toml else configparser.ConfigParser()
    for file in files:
        try:
            if is_toml:
                config.read_dict(tomllib.loads(read_text(file)))
            else:
                config.read_string(read_text(file), file.name)
        except (configparser.Error, tomllib.TOMLDecodeError) as error:
            raise _unparsed(file, error) from error
    return config


def _is_toml(files: Sequence[Path]) -> bool:
    return any(file.suffix == ".toml" for file in files)


def _unparsed(file: Path, error: Exception) -> SiturefError:
    return input_error(file, " ".join(str(error).split()), "Mend that line.")
