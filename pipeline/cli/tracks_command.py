"""situref tracks CORPUS DEST"""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pipeline.checking.corpus import corpus_reader
from pipeline.checking.dialogs import load_checked
from pipeline.cli.encoder_option import add_encoder, chosen_encoder
from pipeline.corpus.dialog import Dialog, in_order
from pipeline.corpus.splits import choose_test_dialogs
from pipeline.discourse.analysis import AnalysedMention, analyse
from pipeline.discourse.parser import find_parser, parse_mentions
from pipeline.discourse.segmenter_training import learn_segmenter
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import input_error, raise_errors
from pipeline.loading.corrections import PARSED, parsed_text
from pipeline.marking.proposer import ModelAdviser, Proposer
from pipeline.marking.workplace import Workplace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS", type=Path, help="the corpus folder")
    parser.add_argument("dest", metavar="DEST", type=Path, help="another folder, to correct in")
    add_encoder(parser)


def run(options: argparse.Namespace) -> int:
    corpus, dest = options.corpus, options.dest
    if dest.resolve() == corpus.resolve():
        cause = "in the corpus, uncorrected guesses would count as annotations"
        raise input_error(dest, cause, "Give another folder.")
    place = Workplace(corpus)
    settings, vocabulary = place.settings, Vocabulary(place.settings.lexicon)
    parser = find_parser(corpus, settings) if settings.parser else None
    dialogs = _as_a_run_loads(place)
    print(f"Cutting units and guessing roles in {len(dialogs):,} dialogs", flush=True)
    tested = choose_test_dialogs(dialogs, settings.groups, settings.test_dialogs)
    _, segmenter = learn_segmenter(list(dialogs.values()), settings, tested)
    files = {name: place.file(name) for name in dialogs}
    markings = {name: file.read() for name, file in files.items()}
    names = [name for name in dialogs if not (dest / place.dialogs[name].file).exists()]
    unmarked = {n for n in names if not markings[n].confirmed and not markings[n].is_finished}
    proposer, proposed = None, 0
    if unmarked:
        marked = place.marked(markings)
        encoder = chosen_encoder(options.language_model, settings) if marked else ""
        proposer = Proposer(marked, settings, encoder)
    for name in names:
        # A file holds on to all that it has written, so it is let go afterwards.
        dialog, file, marking = dialogs[name], files.pop(name), markings[name]
        marks = marking.marks
        if proposer and name in unmarked:
            marks = ModelAdviser(dialog, proposer).proposals(marks)
            guessed = (
                dialog.mention_at(e, m.referents or ()) for e, m in marks.items() if m.is_guess
            )
            dialog = replace(dialog, mentions=in_order(guessed))
            proposed += len(dialog.mentions)
        if parser:
            dialog = parse_mentions(dialog, parser, vocabulary)
        analysis = analyse(dialog, settings, vocabulary, segmenter)
        roles = {each.mention.edges: each for each in analysis.mentions}
        marks = {
            e: replace(mark, attributes={**mark.attributes, **_labels(roles[e])})
            if e in roles
            else mark
            for e, mark in marks.items()
        }
        file.units = {(unit.speaker, unit.first, unit.last): {} for unit in analysis.units}
        file.export(replace(marking, marks=marks), dialog, dest, place.spec(dest))
    kept = len(dialogs) - len(names)
    print(f"Wrote {len(names):,} files to {dest}; {kept:,} were there, and are unchanged.")
    if proposer:
        print(
            f"Proposed {proposed:,} mentions in {len(unmarked):,} dialogs that had none, after "
            f"learning from {proposer.dialogs:,}. Each counts once you set its status to accepted, "
            "or change its referent or its edges."
        )
    print(f"Correct a file's mentions, units, roles and subjects, then copy it into {corpus}.")
    return 0


def _as_a_run_loads(place: Workplace) -> Mapping[str, Dialog]:
    """With their corrections, and with aligned words."""
    reader = corpus_reader(place.corpus, place.settings)
    loaded = [load_checked(reader, each) for each in place.listing.dialogs.values()]
    raise_errors(problem for each in loaded for problem in each.problems)
    return {each.dialog.name: each.dialog for each in loaded if each.dialog}


def _labels(analysed: AnalysedMention) -> dict[str, str]:
    role, is_parsed = str(analysed.role), analysed.mention.parsed and not analysed.mention.role
    parsed = parsed_text(role, analysed.subject) if is_parsed else ""
    return {"role": role, "subject": "true" * analysed.subject, PARSED: parsed}
