"""situref archive: write the study for a journal or a repository."""

import argparse
from pathlib import Path

from pipeline.cli.folders import add_folders, folders_of
from pipeline.publishing.archive import write_archive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dest", type=Path, metavar="DEST", help="a new or empty folder")
    parser.add_argument(
        "--with-dialogs",
        action="store_true",
        help="also the judges' bundles, with their recordings and transcripts, and the report's "
        "excerpts; check the corpus's licence first",
    )
    add_folders(parser)


def run(options: argparse.Namespace) -> int:
    out, study = folders_of(options)
    answers = write_archive(study, out, options.dest, options.with_dialogs)
    print(f"Wrote {options.dest}, with {answers:,} answers. Its README.md says what it holds.")
    print("Its keys give the study away, so publish it only once all judging is over.")
    return 0
