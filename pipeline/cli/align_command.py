"""situref align CORPUS DEST"""

import argparse
import sys
from pathlib import Path

from pipeline.alignment.aligner import RecordingAligner
from pipeline.alignment.exchange import (
    name_for_aligner,
    realigned,
    write_for_aligner,
    write_word_times,
)
from pipeline.checking.corpus import summarise
from pipeline.errors import Problem, input_error, raise_errors
from pipeline.loading.discovery import ANNOTATION_ENDINGS, discover
from pipeline.loading.reader import CorpusReader
from pipeline.loading.settings_file import load_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", metavar="CORPUS", type=Path, help="utterances and recordings")
    parser.add_argument("dest", metavar="DEST", type=Path, help="another folder, for the TextGrids")


def run(options: argparse.Namespace) -> int:
    corpus, dest = options.corpus, options.dest
    if dest.resolve() == corpus.resolve():
        raise input_error(dest, "this is the corpus, whose files stay as they are", "Give another.")
    settings = load_settings(corpus)
    aligner = RecordingAligner(corpus, settings)
    reader = CorpusReader(corpus, settings, aligner if settings.is_english else None)
    problems: list[Problem] = []
    recognised: list[str] = []
    written = kept = 0
    for name, files in discover(corpus, settings).dialogs.items():
        # Reading an English dialog aligns it, which is not worth it for a file that is there.
        draft = None if settings.is_english else reader.draft(files)
        # Beside a table or subtitles, <dialog>.TextGrid would be taken for the dialog.
        is_annotated = files.paths[0].lower().endswith(ANNOTATION_ENDINGS)
        own = f"{name}.TextGrid" if is_annotated else f"{name}.words.TextGrid"
        target = dest / (name_for_aligner(draft) if draft else own)
        if target.exists():
            kept += 1
            continue
        draft = draft or reader.draft(files)
        is_wanted = draft.recordings.sound and (draft.utterances or draft.recognised)
        if is_wanted and not draft.findings.failed:
            dest.mkdir(parents=True, exist_ok=True)
            print(f"Writing {target}", flush=True)
            if not settings.is_english:
                write_for_aligner(draft, corpus, target)
            else:
                write_word_times(realigned(draft, aligner), settings, target)
            written += 1
            recognised += [draft.dialog.recognised_in] if draft.recognised else []
        problems += draft.findings.problems if is_wanted or draft.findings.failed else ()
    raise_errors(problems := summarise(problems))
    for problem in problems:
        print(problem, file=sys.stderr)
    if not written and not kept:
        cause = "no dialog has a recording together with utterances or a recogniser's words"
        raise input_error(corpus, cause, "`situref check` says what is read, and what is not.")
    print(f"Wrote {written:,} TextGrid(s); {kept:,} were there, and are unchanged.")
    if settings.is_english:
        print("In Praat, correct the words under each label of a tier `doubts`, and clear that.")
        print(f"Then copy the file into {corpus}.")
    else:
        print(f"Next: mfa align {dest} DICTIONARY MODEL OUTPUT")
        print(f"Then copy the TextGrids in OUTPUT into {corpus}.")
    if recognised:
        print(
            f"It takes the place of the recogniser's file, such as {recognised[0]}: move that away."
        )
    return 0
