"""situref tracks CORPUS DEST"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

from pipeline.checking.corpus import corpus_reader
from pipeline.checking.dialogs import load_checked
from pipeline.corpus.splits import choose_test_dialogs
from pipeline.discourse.analysis import AnalysedMention, Analysis, analyse
from pipeline.discourse.segmenter_training import learn_segmenter
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import input_error, raise_errors
from pipeline.formats.anvil import Annotation, Track, write_anvil
from pipeline.formats.anvil_spec import write_spec
from pipeline.formats.model import span_tracks
from pipeline.loading.discovery import discover
from pipeline.loading.settings_file import load_settings
from pipeline.loading.specs import default_spec

SPEC_FILE = "corrections.xml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS", type=Path, help="the corpus folder")
    parser.add_argument("dest", metavar="DEST", type=Path, help="another folder, to correct in")


def run(options: argparse.Namespace) -> int:
    corpus, dest = options.corpus, options.dest
    if dest.resolve() == corpus.resolve():
        cause = "in the corpus, uncorrected guesses would count as annotations"
        raise input_error(dest, cause, "Give another folder.")
    settings = load_settings(corpus)
    listing, reader = discover(corpus, settings), corpus_reader(corpus, settings)
    loaded = [load_checked(reader, files) for files in listing.dialogs.values()]
    raise_errors(problem for each in loaded for problem in each.problems)
    dialogs = [(each.dialog, each.recordings.video) for each in loaded if each.dialog]
    print(f"Cutting units and guessing roles in {len(dialogs):,} dialogs", flush=True)
    tested = choose_test_dialogs(listing.dialogs, settings.groups, settings.test_dialogs)
    _, segmenter = learn_segmenter([dialog for dialog, _ in dialogs], settings, tested)
    vocabulary = Vocabulary(settings.lexicon)
    dest.mkdir(parents=True, exist_ok=True)
    used: set[str] = set()
    kept = 0
    for dialog, video in dialogs:
        tracks = tracks_to_correct(analyse(dialog, settings, vocabulary, segmenter))
        videos = [Path(os.path.relpath(corpus / video, dest)).as_posix()] if video else []
        annotation = Annotation.of(tracks, SPEC_FILE, videos)
        used.update(annotation.tracks)
        if (path := dest / f"{dialog.name}.corrected.anvil").exists():
            kept += 1
        else:
            write_anvil(annotation, path)
    if not (dest / SPEC_FILE).exists():
        speakers = sorted({speaker for dialog, _ in dialogs for speaker in dialog.words})
        write_spec(default_spec(speakers, used), dest / SPEC_FILE)
    print(f"Wrote {len(dialogs) - kept:,} files to {dest}; {kept:,} were there, and are unchanged.")
    print(f"Correct a file's units, roles and subjects, then copy it into {corpus}.")
    return 0


def tracks_to_correct(analysis: Analysis) -> Iterator[Track]:
    for speaker, said in analysis.dialog.words.items():
        timed = ((word.span.start, word.span.end, {"token": word.text}) for word in said)
        words = Track.primary(f"{speaker}.words", timed)
        own = (r for r in analysis.mentions if r.mention.speaker == speaker)
        mentions = {(r.mention.first, r.mention.last): _labels(r) for r in own}
        units = [(unit.first, unit.last) for unit in analysis.units if unit.speaker == speaker]
        yield words
        yield from span_tracks(f"{speaker}.mentions", words, mentions)
        yield from span_tracks(f"{speaker}.units", words, {edges: {} for edges in units})


def _labels(reference: AnalysedMention) -> dict[str, str]:
    labels = {"referent": reference.mention.referent, "role": str(reference.role)}
    labels["subject"] = "true" if reference.subject else ""
    return {name: value for name, value in labels.items() if value}
