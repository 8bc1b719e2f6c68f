"""situref import NAME SOURCE DEST"""

import argparse
import shlex
from pathlib import Path

from pipeline.errors import input_error
from pipeline.importers.agos import read_agos
from pipeline.importers.conllu import read_conllu
from pipeline.importers.imported import write_corpus_folder
from pipeline.importers.maptask import read_maptask
from pipeline.importers.onecommon import read_onecommon
from pipeline.importers.pentoref import read_pentoref
from pipeline.importers.sources import DOWNLOAD_AGAIN

_IMPORTERS = {
    "onecommon": read_onecommon,
    "agos": read_agos,
    "maptask": read_maptask,
    "pentoref": read_pentoref,
    "conllu": read_conllu,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", choices=_IMPORTERS, help=", ".join(_IMPORTERS))
    parser.add_argument("source", metavar="SOURCE", type=Path, help="the downloaded corpus")
    parser.add_argument("dest", metavar="DEST", type=Path, help="the corpus folder to make")


def run(options: argparse.Namespace) -> int:
    corpus = _IMPORTERS[options.name](options.source)
    if not corpus.dialogs:
        raise input_error(options.source, "the files hold no dialog", DOWNLOAD_AGAIN)
    print(f"Writing {len(corpus.dialogs):,} dialogs to {options.dest}", flush=True)
    write_corpus_folder(corpus, options.dest)
    speeches = [speech for dialog in corpus.dialogs for speech in dialog.speakers.values()]
    mentions = [referents for speech in speeches for referents in speech.mentions.values()]
    counts = {
        "words": sum(len(speech.words) for speech in speeches),
        "utterance units": sum(len(speech.units) for speech in speeches),
        "mentions": len(mentions),
        "of those mentions marked `exclude`, since they have no referent": mentions.count(()),
        "files copied as they are": sum(len(dialog.files) for dialog in corpus.dialogs),
        **corpus.notes,
    }
    for what, count in counts.items():
        if count:
            print(f"{count:>9,} {what}")
    print(f"Next: luigi --module tasks FullPipeline --corpus {shlex.quote(str(options.dest))}")
    return 0
