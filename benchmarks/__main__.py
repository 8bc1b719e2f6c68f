"""`python -m benchmarks [NAME ...]` prints a Markdown table, and exits 1 if a target is missed."""

import argparse
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.figures import Figure, Skipped

NAMES = (
    *("silencing", "video", "cold_run", "runs", "anvil_reading", "one_edit", "scaling"),
    *("poses", "alignment", "generator", "words", "chat", "questions", "timing", "hosting"),
    *("marking", "limits"),
)
_HEADER = "| work | measured | against | ratio | target | |\n|---|--:|---|--:|--:|---|"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"there is no benchmark {unknown[0]}; choose among {', '.join(NAMES)}")
    print(_HEADER, flush=True)
    verdicts: list[str] = []
    for name in names:
        try:
            with tempfile.TemporaryDirectory() as work:
                figures = import_module(f"benchmarks.{name}").run(Path(work))
        except (Skipped, ModuleNotFoundError) as reason:
            print(f"| {name} | | | | | skipped: {reason} |", flush=True)
            continue
        verdicts += map(_verdict, figures)
        print("\n".join(map(_row, figures)), flush=True)
    return int("MISSED" in verdicts)


def _row(figure: Figure) -> str:
    cells = (
        figure.work,
        f"{_rounded(figure.measured)} {figure.unit}",
        f"{figure.against}: {_rounded(figure.baseline)} {figure.unit}",
        _rounded(figure.ratio),
        "" if figure.at_most is None else f"at most {figure.at_most:g}",
        _verdict(figure),
    )
    return f"| {' | '.join(cells)} |"


def _verdict(figure: Figure) -> str:
    if figure.at_most is None:
        return ""
    return "met" if figure.ratio <= figure.at_most else "MISSED"


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


if __name__ == "__main__":
    sys.exit(main())
