"""situref erase: remove the answers and details of someone who withdraws."""

import argparse
import sys

from pipeline.cli.folders import add_folders, folders_of
from pipeline.publishing.erasing import erase, find_traces


def add_arguments(parser: argparse.ArgumentParser) -> None:
    told = "a participant's ID, a judge as in judge03 or KEY:judge03, or a returned file's path"
    parser.add_argument("who", metavar="WHO", help=told)
    parser.add_argument("--yes", action="store_true", help="do not ask first")
    add_folders(parser)


def run(options: argparse.Namespace) -> int:
    out, study = folders_of(options)
    traces = find_traces(options.who, study, out)
    print(f"This will remove for good, of {options.who}:", *traces.lines(), sep="\n  ")
    print("It cannot reach:", *traces.beyond_reach(), sep="\n  ")
    if not options.yes:
        print("Erase? Type yes: ", end="", flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            print("Nothing was erased.")
            return 1
    # Answers may have come in while the question stood.
    erase(find_traces(options.who, study, out))
    print("Erased. For results without these answers, run: luigi --module tasks FullPipeline")
    return 0
