"""situref check"""

import io
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipeline.bundle.translation import translation_problems
from pipeline.checking.corpus import CheckResult, check_folder, summarise
from pipeline.checking.proposal import propose_settings
from pipeline.checking.single_file import check_file
from pipeline.configuration import luigi_files, unreadable
from pipeline.corpus.settings import Settings
from pipeline.errors import Severity, SiturefError, input_error
from pipeline.loading.discovery import discover
from pipeline.loading.settings_file import find_settings, load_settings, parse_settings

_MANY_DIALOGS = 200


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path",
        type=Path,
        metavar="PATH",
        help="a corpus folder, or an annotation, spec, alignment, table, corpus.toml or luigi.cfg",
    )
    told = "list every repeat of a problem, and align the words as a run does to list its doubts"
    parser.add_argument("--all", action="store_true", help=told)
    parser.add_argument(
        "--propose", action="store_true", help="print only a corpus.toml guessed from the folder"
    )


def run(options: Namespace) -> int:
    path: Path = options.path
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console that cannot show a name must not end the check, and TOML is UTF-8.
        encoding = "utf-8" if options.propose else None
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    if not path.exists():
        raise input_error(path, "there is no such file or folder", "Check the path.")
    if options.propose:
        print(propose_settings(path), end="")
        return 0
    # Luigi reads its settings before it imports our tasks, so a run cannot explain their faults.
    files = {file.resolve(): file for folder in (path, Path()) for file in luigi_files(folder)}
    of_luigi = tuple(unreadable(files.values())) if path.is_dir() else ()
    try:
        outcome = (
            _check(path, load_settings(path), options.all) if path.is_dir() else check_file(path)
        )
    except SiturefError as error:
        _print(CheckResult("", of_luigi + error.problems), options.all)
        return 1
    _print(CheckResult(outcome.found, of_luigi + outcome.problems), options.all)
    if path.is_dir() and not find_settings(path):
        _print_proposal(path, outcome)
    return int(bool(of_luigi) or outcome.count(Severity.ERROR) > 0)


def _check(folder: Path, settings: Settings, every: bool = False) -> CheckResult:
    listing = discover(folder, settings)
    if len(listing.dialogs) > _MANY_DIALOGS:
        print(f"Checking {len(listing.dialogs):,} dialogs...", file=sys.stderr)
    found = check_folder(folder, settings, listing, is_hasty=not every)
    of_pages = translation_problems(folder, settings.language)
    return CheckResult(found.found, (*found.problems, *of_pages))


def _print(outcome: CheckResult, every: bool) -> None:
    for problem in outcome.problems if every else summarise(outcome.problems):
        print(problem)
    if outcome.found:
        print(outcome.found)
    print(f"{_tally(outcome)}.")


def _tally(outcome: CheckResult) -> str:
    counts = ((outcome.count(severity), severity) for severity in Severity)
    return ", ".join(f"{count:,} {name}{'s' * (count != 1)}" for count, name in counts)


def _print_proposal(folder: Path, now: CheckResult) -> None:
    proposal = propose_settings(folder)
    print("\nThis folder has no corpus.toml. Read the guess below, then save it there.")
    if now.problems:
        try:
            then = _check(folder, parse_settings(proposal, corpus=folder))
            print(f"With it: {_tally(then)}. {then.found}")
        except SiturefError:
            print("It needs correcting by hand: its tracks could not be told apart.")
    print(f"\n{proposal}", end="")
