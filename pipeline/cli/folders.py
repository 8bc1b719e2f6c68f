"""The options --out and --study, for the commands that work on an exported study."""

import argparse
from pathlib import Path

from pipeline.configuration import FOLDERS, configured_folders

_MEANINGS = {
    "out": "the folder of the bundles and results",
    "study": "where keys, hosted files and answers are kept",
}


def add_folders(parser: argparse.ArgumentParser) -> None:
    for name, meaning in _MEANINGS.items():
        told = f"{meaning} (default: from luigi.cfg, else {FOLDERS[name]})"
        parser.add_argument(f"--{name}", metavar="DIR", help=told)


def folders_of(options: argparse.Namespace) -> tuple[Path, Path]:
    out, study = (Path(getattr(options, name) or configured_folders()[name]) for name in _MEANINGS)
    return out, study
