"""What `situref annotate` asks of a simulated annotator, and how fast its page answers."""

import random
import shutil
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.annotator import SimulatedAnnotator, annotating, marks_in, unmark
from benchmarks.browsers import CHROMIUM_FLAGS
from benchmarks.commands import import_corpus
from benchmarks.figures import Figure, Skipped, best_time
from benchmarks.proposals import Parted
from pipeline.build.code import missing_for_language_model
from pipeline.cli.encoder_option import AUTO, NONE, chosen_encoder
from pipeline.corpus.dialog import Dialog
from pipeline.formats.tables import write_table
from pipeline.marking.proposer import Proposer
from pipeline.marking.workplace import Workplace

_MOST_DIALOGS, _LONG, _KILLS = 40, 10_000, 20
_WITH = {NONE: "", AUTO: ", with the encoder"}
# From the key's event to the frame after the reply was drawn.
_TIMED = """() => {
  window.took = [];
  document.addEventListener("keydown", ({ timeStamp }) => {
    window.drawn = queue.then(() => new Promise(requestAnimationFrame))
      .then(() => new Promise((done) => setTimeout(done)))
      .then(() => took.push([performance.now() - timeStamp, state.is_learning]));
  });
}"""
_FINISH = """async (dialog) => {
  inTurn(() => act("open", { dialog }));
  inTurn(() => act("reopen"));
  await queue;
  const began = performance.now();
  inTurn(() => act("finish"));
  await queue;
  await new Promise(requestAnimationFrame).then(() => new Promise((done) => setTimeout(done)));
  return performance.now() - began;
}"""


def run(work: Path) -> list[Figure]:
    from playwright.sync_api import sync_playwright

    if not (binary := shutil.which("chromium")):
        raise Skipped("it needs chromium")
    corpora = {n: import_corpus(n, work / n) for n in ("maptask", "onecommon", "agos", "pentoref")}
    parted = {name: Parted.of(corpus) for name, corpus in corpora.items()}
    encoders = [NONE] if missing_for_language_model() else [NONE, AUTO]
    figures = [
        Figure(f"learning anew, {name}{_WITH[e]}", _learning(parted[name], e), "the limit", 10, 1)
        for e in encoders
        for name in ("maptask", "agos", "pentoref")
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=binary, args=CHROMIUM_FLAGS)
        page = browser.new_page(viewport={"width": 1400, "height": 850})
        long = _with_long_dialog(corpora["maptask"], parted["maptask"].test, work / "long")
        for encoder in encoders:
            figures += _key_times(page, long, encoder)
        label = f"confirmed marks lost in {_KILLS} kills"
        figures.append(Figure(label, *_kills(page, long), 0, "marks"))
        for name in ("maptask", "onecommon"):
            dialogs = parted[name].test[:_MOST_DIALOGS]
            alone = actions(page, corpora[name], dialogs, None)
            for encoder in encoders:
                helped = actions(page, corpora[name], dialogs, encoder)
                label = f"keys and clicks a mention, {name}{_WITH[encoder]}"
                figures.append(Figure(label, helped, "the limit", 2, 1, "actions"))
                figures.append(Figure(label, helped, "without proposals", alone, 0.5, "actions"))
    return figures


def _learning(parted: Parted, encoder: str) -> float:
    """After the last dialog, when the others have been learned from before."""
    dialogs, source = [*parted.train, *parted.test], chosen_encoder(encoder, parted.settings)
    Proposer(dialogs[:-1], parted.settings, source)
    return best_time(lambda: Proposer(dialogs, parted.settings, source), 1)


def actions(page: Any, corpus: Path, dialogs: Sequence[Dialog], encoder: str | None) -> float:
    """For each mention of these dialogs. Raises unless the marks end up as the corpus's own.

    An `encoder` of None stands for no proposals at all.
    """
    copy = Path(shutil.copytree(corpus, corpus.with_name(f"unmarked {encoder}")))
    for dialog in dialogs:
        unmark(copy / f"{dialog.name}.anvil")
    names = ",".join(dialog.name for dialog in dialogs)
    options = ["--dialogs", names, *["--no-proposals"] * (not encoder)]
    with annotating(copy, *options, encoder=encoder or NONE) as server:
        annotator = SimulatedAnnotator(page, server.link, bool(encoder))
        for dialog in dialogs:
            annotator.mark(dialog)
        annotator.look()
    made = {dialog.name: marks_in(dialog) for dialog in Parted.of(copy).test}
    if wrong := [dialog.name for dialog in dialogs if made[dialog.name] != marks_in(dialog)]:
        raise RuntimeError(f"the marks of {wrong} are not the corpus's")
    return annotator.actions.total() / sum(len(marks_in(dialog)) for dialog in dialogs)


def _with_long_dialog(corpus: Path, dialogs: Sequence[Dialog], copy: Path) -> Path:
    """The dialog "long" says the first of `dialogs` over and over."""
    shutil.copytree(corpus, copy)
    rows: list[tuple[str, str, int, int]] = []
    words = 0
    while words < _LONG:
        for turn in dialogs[0].turns:
            said = " ".join(word.text for word in turn.words)
            rows.append((turn.speaker, said, words, words := words + len(turn.words)))
    write_table(copy / "long.csv", ("speaker", "text", "start_s", "end_s"), rows)
    shutil.copy(copy / f"{dialogs[0].name}.objects.csv", copy / "long.objects.csv")
    return copy


def _key_times(page: Any, corpus: Path, encoder: str) -> Iterator[Figure]:
    """Finishing a marked dialog sets off the learning."""
    corpus = Path(shutil.copytree(corpus, corpus.with_name(f"long {encoder}")))
    marked = next(name for name, each in Workplace(corpus).dialogs.items() if each.dialog.mentions)
    with annotating(corpus, "--dialogs", f"long,{marked}", encoder=encoder) as server:
        SimulatedAnnotator(page, server.link, True)
        page.evaluate(_TIMED)
        opening = []
        for _ in range(8):
            opening.append(page.evaluate(_FINISH, marked))
            for key in ["Enter", "Enter", "2", "Enter", "x", "ArrowLeft", "z"] * 8:
                page.keyboard.press(key)
                page.evaluate("drawn")
        took = page.evaluate("took")
    label = f"finishing a dialog and opening one of {_LONG:,} words{_WITH[encoder]}"
    yield Figure(label, statistics.median(opening), "a second", 1000, unit="ms")
    for when, is_learning in (("", False), (", while it learns", True)):
        times = [ms for ms, learning in took if learning == is_learning]
        label = f"a key in {_LONG:,} words{_WITH[encoder]}{when}: 95th percentile of {len(times)}"
        yield Figure(label, statistics.quantiles(times, n=20)[-1], "the limit", 100, 1, "ms")


def _kills(page: Any, corpus: Path) -> tuple[int, str, int]:
    """Keys are queued, and the server is killed while it works through them."""
    lost = confirmed = 0
    rng, file = random.Random(0), Workplace(corpus).file("long")
    for _ in range(_KILLS):
        with annotating(corpus, "--dialogs", "long") as server:
            SimulatedAnnotator(page, server.link, True)
            page.evaluate("for (let n = 0; n < 40; n += 1) inTurn(accept); 0")
            time.sleep(rng.uniform(0.1, 0.8))
            server.process.kill()
            marks = page.evaluate("async () => { await queue; return state.marks; }")
        shown = {tuple(mark["edges"]) for mark in marks if mark["status"] != "proposed"}
        lost, confirmed = lost + len(shown - file.read().confirmed.keys()), len(shown)
    return lost, "confirmed", confirmed
