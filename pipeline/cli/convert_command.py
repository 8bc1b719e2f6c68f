"""situref convert IN OUT"""

import argparse
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.errors import SiturefError, input_error
from pipeline.formats.annotations import read_annotation
from pipeline.formats.conversion import write_annotation
from pipeline.formats.model import Annotation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    readable = ".anvil, .TextGrid, .eaf, .ctm, .json, .vtt, .srt, or a table of words"
    parser.add_argument("source", metavar="IN", type=Path, help=readable)
    parser.add_argument("target", metavar="OUT", type=Path, help=".anvil, .TextGrid, .eaf or .csv")


def run(options: argparse.Namespace) -> int:
    source, target = options.source, options.target
    annotation = read_annotation(source)
    if target.exists() and (target.is_dir() or target.samefile(source)):
        raise input_error(target, "this is the input itself, or a folder", "Name another file.")
    for problem in annotation.problems:
        print(problem, file=sys.stderr)
    losses = _write(annotation, target)
    elements = sum(len(track.elements) for track in annotation.tracks.values())
    print(f"Wrote {target} from {elements} element(s) on {len(annotation.tracks)} track(s).")
    if losses:
        print(f"What {target.suffix} cannot hold as it was:", *losses, sep="\n  ")
    return 0


def _write(annotation: Annotation, target: Path) -> list[str]:
    """The target appears whole or not at all, and a different file in its place is kept."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".situref-") as folder:
        draft = Path(folder, target.name)
        try:
            losses = write_annotation(annotation, draft)
        except SiturefError as error:
            renamed = (replace(problem, file=str(target)) for problem in error.problems)
            raise SiturefError(*renamed) from error
        if target.exists() and target.read_bytes() != draft.read_bytes():
            names = (target.with_name(f"{target.name}.{number}.bak") for number in count(1))
            kept = target.rename(next(name for name in names if not name.exists()))
            print(f"Kept the earlier {target.name} as {kept.name}.")
        draft.replace(target)
    return losses
