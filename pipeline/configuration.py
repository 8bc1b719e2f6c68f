"""Where luigi.cfg keeps situref's options, for the tasks and for commands without Luigi."""

import configparser
import os
import re
from pathlib import Path

from pipeline.errors import input_error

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


def configured_folders() -> dict[str, Path]:
    """The `FOLDERS` that a task would use. A test holds this to Luigi's own reading."""
    import tomllib

    from pipeline.formats.text import read_text

    is_toml = os.environ.get("LUIGI_CONFIG_PARSER") == "toml"
    further = os.environ.get("LUIGI_CONFIG_PATH", "")
    files = [*(_TOML if is_toml else _CFG), *[further] * (further.endswith(".toml") == is_toml)]
    config = configparser.RawConfigParser() if is_toml else configparser.ConfigParser()
    file = Path("luigi.cfg")
    try:
        for file in filter(Path.is_file, map(Path, files)):
            if is_toml:
                config.read_dict(tomllib.loads(read_text(file)))
            else:
                config.read_string(read_text(file), file.name)
        texts = {name: configured(config, name, default) for name, default in FOLDERS.items()}
        if not is_toml:
            texts = {
                n: re.sub(r"\$\{(.+?)\}", lambda m: os.environ[m[1]], t) for n, t in texts.items()
            }
    except (configparser.Error, tomllib.TOMLDecodeError) as error:
        raise input_error(file, " ".join(str(error).split()), "Mend that line.") from error
    except KeyError as error:
        raise input_error(file, f"the variable {error} is not set", "Set it.") from error
    return {name: Path(text).expanduser() for name, text in texts.items()}
