"""The few lines with which a run ends."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pipeline.build.files import load
from pipeline.build.journal import Entry
from pipeline.build.records import causes
from pipeline.corpus.dialog import Status
from pipeline.design.items import Selection
from pipeline.design.keys import Key, load_keys
from pipeline.evaluation.results import Analyses, Metrics
from pipeline.features.census import Census, counted, total
from pipeline.report.headlines import headlines
from tasks.step import Run, Step

MOST_CAUSES = 4
_RESULTS = (
    "report.html",
    "bundles",
    "judgments.json",
    "metrics.json",
    "model.json",
    "features.csv",
)


def summary(goal: Step, entries: Sequence[Entry]) -> list[str]:
    run, steps = goal.current, [step.name for step in goal.needed()]
    paths = [path for name in steps for path in run.store.record(name).outputs]
    made = {path.rpartition("/")[2]: run.store.out / path for path in paths}
    _write_log(run, entries)
    tops = {path.partition("/")[0] for path in paths}
    return [
        "",
        *(_corpus(run, load(made["census.json"], dict[str, Census])) if not run.archived else ()),
        *_figures(made),
        *_study(run, made),
        *(load(lines, list[str]) if (lines := made.get("judgment-lines.json")) else ()),
        *_warnings(run, paths),
        _work(entries, len(steps)),
        *_left_behind(run),
        f"Results in {_shown(run.store.out)}: {', '.join(n for n in _RESULTS if n in tops)}",
    ]


def _corpus(run: Run, census: Mapping[str, Census]) -> Iterator[str]:
    whole, test = total(census.values()), census["test"]
    idle = whole.dialogs - whole.dialogs_with_targets
    label = " (SIMULATED: its figures say nothing about real speakers)" * run.settings.simulated
    yield f"Corpus: {run.settings.name or run.corpus.name}{label}"
    yield (
        f"  {whole.dialogs_with_targets:,} dialogs with {whole.targets:,} targets; "
        f"tested on {test.dialogs_with_targets:,} with {test.targets:,}"
        + (f"; {idle:,} more dialogs have none" if idle else "")
    )
    if whole.left_out:
        yield f"  Mentions that are no targets: {counted(whole.left_out)}"
    if unaccepted := whole.marks.get(Status.PROPOSED):
        yield f"  Proposed mentions that nobody has accepted, and that are ignored: {unaccepted:,}"


def _figures(made: Mapping[str, Path]) -> Iterator[str]:
    if "scores.json" in made:
        yield from headlines(load(made["scores.json"], Metrics), "Test dialogs")
    if "cross-validation.json" in made:
        analyses = load(made["cross-validation.json"], Analyses)
        yield from headlines(analyses.cross_validation, f"Cross-validated, {analyses.folds} folds")


def _study(run: Run, made: Mapping[str, Path]) -> Iterator[str]:
    if "key.json" not in made:
        return
    key, selection = load(made["key.json"], Key), load(made["selection.json"], Selection)
    yield (
        f"Study: {len(selection.items):,} items, {len(key.trials):,} trials, "
        f"{len(key.judges)} judges; key {_shown(run.study / 'keys' / key.id)}.csv"
    )
    if selection.left_out:
        yield f"  Test targets not judged: {counted(selection.left_out)}"
    if key.unsent:
        yield f"  Identical pairs, which are ties and not sent: {sum(key.unsent.values()):,}"
    yield from load(made["blindness-lines.json"], list[str])
    if others := len(load_keys(run.study)) - 1:
        yield f"  Other keys: {others}. Bundles that were made from those are out of date."
    if "judgments.json" not in made:
        yield f"  No answers scored yet: put returned files in {_shown(run.study / 'answers')}"


def _warnings(run: Run, paths: Sequence[str]) -> Iterator[str]:
    for path in sorted(path for path in paths if path.endswith("-warnings.txt")):
        yield from (run.store.out / path).read_text(encoding="utf-8").splitlines()


def _work(entries: Sequence[Entry], steps: int) -> str:
    rebuilt = {entry.step for entry in entries if entry.reasons}
    if not rebuilt:
        return "Everything was up to date."
    found = causes(reason for entry in entries for reason in entry.reasons)
    more = f" and {len(found) - MOST_CAUSES:,} more" * (len(found) > MOST_CAUSES)
    why = f": {', '.join(found[:MOST_CAUSES])}{more}" if found else ""
    return f"Built {len(rebuilt)} of {steps} steps{why}."


def _left_behind(run: Run) -> Iterator[str]:
    if stale := run.store.outdated():
        yield f"NOT UPDATED by this task, and out of date: {', '.join(stale)}. Run FullPipeline."


def _write_log(run: Run, entries: Sequence[Entry]) -> None:
    lines = (
        f"{entry.step}\t{entry.seconds:.2f} s\t{'; '.join(r.text for r in entry.reasons)}\n"
        for entry in entries
        if entry.reasons
    )
    if text := "".join(lines):
        (run.store.state / "last-run.log").write_text(text, encoding="utf-8")


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
