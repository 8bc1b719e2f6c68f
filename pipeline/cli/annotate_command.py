"""situref annotate [CORPUS]"""

import argparse
import gc
import os
import secrets
import sys
import webbrowser
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.cli.encoder_option import add_encoder, chosen_encoder
from pipeline.collect.hosting.server import listen, serve_app
from pipeline.configuration import configured_folders
from pipeline.errors import input_error
from pipeline.marking.server import create_app
from pipeline.marking.sitting import Assignment, Sitting
from pipeline.marking.workplace import Workplace, annotator_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, who = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("corpus", metavar="CORPUS", type=Path, nargs="?", help="default: from luigi.cfg")
    add("--dialogs", type=_names, default=(), metavar="A,B", help="only these dialogs")
    who("--annotator", metavar="NAME", help="mark apart from the corpus, in annotators/NAME")
    who(
        "--compare",
        type=_names,
        default=(),
        metavar="NAME[,NAME]",
        help="report the agreement of two annotators, or of one with the corpus, and settle "
        "their differences",
    )
    add("--no-proposals", action="store_true", help="mark without any help from a model")
    add_encoder(parser)
    add("--port", type=int, default=0, help="default: any free port")


def run(options: argparse.Namespace) -> int:
    if len(options.compare) > 2:
        raise input_error("--compare", "it takes one name or two", "Compare them in pairs.")
    assignment = Assignment(
        dialogs=options.dialogs,
        annotator="" if options.annotator is None else annotator_name(options.annotator),
        compared=list(dict.fromkeys(map(annotator_name, options.compare))),
        proposes=not (options.no_proposals or options.compare),
    )
    corpus = options.corpus or configured_folders()["corpus"]
    print(f"Reading {corpus}", flush=True)
    with listen("127.0.0.1", options.port) as listener, TemporaryDirectory() as scratch:
        place = Workplace(corpus)
        for warning in place.warnings:
            print(warning, flush=True)
        if assignment.proposes:
            encoder = chosen_encoder(options.language_model, place.settings)
            assignment = replace(assignment, encoder=encoder)
        with closing(Sitting(place, assignment)) as sitting:
            token = secrets.token_hex(16)
            link = f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/"
            _announce(sitting, link)
            if sys.stdout.isatty() and "SSH_CONNECTION" not in os.environ:
                webbrowser.open(link)
            gc.freeze()  # Or each sweep over the libraries and the corpus would delay a key.
            serve_app(create_app(sitting, token, Path(scratch)), listener)
    return 0


def _announce(sitting: Sitting, link: str) -> None:
    count, finished = len(sitting.names), sum(map(sitting.is_finished, sitting.names))
    if sitting.assignment.compared:
        names, agreement = sitting.agreement()
        print(f"Both have finished {count:,} dialog(s), of which {finished:,} are settled.")
        print(*agreement.lines(*names), sep="\n")
    else:
        print(f"{finished:,} of {count:,} dialog(s) are finished.")
    if learner := sitting.learner:
        learned = f"what was learned from {learner.proposer.dialogs:,} marked dialog(s)"
        print(f"Proposals come from {learned if learner.proposer.dialogs else 'rules, so far'}.")
    print(f"Marks are saved in {sitting.place.folder(sitting.assignment.annotator)} as you go.")
    print(f"Open {link} on this computer. Ctrl+C stops the page.", flush=True)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
