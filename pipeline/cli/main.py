"""Parses the command line and turns errors into messages."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from pipeline.errors import SiturefError

# Each module has `add_arguments` and `run`, and is imported only when it is asked for.
COMMANDS = {
    "init": "add luigi.cfg and the sample corpus to a folder",
    "check": "report every problem of a corpus or of one file",
    "convert": "convert between Anvil, TextGrid, EAF and CSV, or from CTM and Whisper JSON",
    "import": "make a corpus folder from CoNLL-U, or from one of four public corpora",
    "annotate": "open a page on which you confirm, correct and add mentions",
    "align": "find word times for utterances, as TextGrids to be corrected",
    "tracks": "export proposed mentions, units and roles as Anvil files, to be corrected",
    "plan": "how many items and judges a study needs, and what it asks of each judge",
    "serve": "host the exported judging study",
    "erase": "remove the answers and details of someone who withdraws",
    "archive": "write the study, without personal data, for a journal or a repository",
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a word may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="situref",
        description="Referring expressions in situated dialog.",
        epilog="Run the pipeline with: luigi --module tasks FullPipeline (--help lists options)",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if arguments[:1] == [name]:
            module = import_module(f"pipeline.cli.{name}_command")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    try:
        code = int(options.run(options))
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # As after `| head`. Python would try the pipe again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except SiturefError as error:
        print(error, file=sys.stderr)
    except OSError as error:
        print(f"error: {error}. Check the path, its permissions and the disk.", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
