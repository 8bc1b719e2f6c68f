"""A simulated annotator, who knows the true marks and makes them on the real page.

It reads the dialog in order, and counts its key presses and clicks. Selecting several words counts
as two, and a key or click with Shift as one.
"""

import os
import re
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.commands import ROOT
from pipeline.cli.encoder_option import NONE
from pipeline.corpus.dialog import Dialog, Edges
from pipeline.formats.anvil import read_anvil, write_anvil
from pipeline.marking.worksheet import Adviser, cross, overlap

Truth = Mapping[Edges, tuple[str, ...]]
_SEEN = """async () => {
  await queue;
  const { marks, current, options, things } = state;
  const notice = byId("notice").textContent;
  return { name: dialog.name, marks, current, options, notice, shown: things.map(({ id }) => id) };
}"""
_WORD = """([speaker, at]) => {
  const [{ node }] = words.wordsOf([speaker, at, at]);
  node.scrollIntoView({ block: "nearest" });
  const { x, y, width, height } = node.getClientRects()[0];
  return [x + width / 2, y + height / 2];
}"""


@dataclass(frozen=True)
class MarkingServer:
    process: "subprocess.Popen[str]"
    announcement: str
    link: str


@contextmanager
def annotating(corpus: Path, *options: str, encoder: str = NONE) -> Iterator[MarkingServer]:
    """`situref annotate` on any free port of loopback, which is stopped as by Ctrl+C."""
    options = (*options, "--language-model", encoder)
    command = [sys.executable, "-P", "-m", "pipeline.cli", "annotate", str(corpus), *options]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    # A shell's background job ignores Ctrl+C, and would pass that on to the server.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(
        command, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        try:
            said = ""
            while process.stdout and not (link := re.search(r"http://127\S+", said)):
                if not (line := process.stdout.readline()):
                    raise RuntimeError(said)
                said += line
            assert link
            yield MarkingServer(process, said, link[0])
        finally:
            process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()


def unmark(path: Path) -> None:
    """Takes the mentions out of a dialog's Anvil file."""
    annotation = read_anvil(path)
    kept = {name: track for name, track in annotation.tracks.items() if ".mentions" not in name}
    write_anvil(replace(annotation, tracks=kept), path)


def marks_in(dialog: Dialog) -> Truth:
    return {each.edges: tuple(sorted(set(each.referents))) for each in dialog.mentions}


class SimulatedAnnotator:
    """`actions` counts by purpose. Only with `has_proposals` can one click find a whole phrase."""

    def __init__(self, page: Any, link: str, has_proposals: bool) -> None:
        self.page, self._has_proposals = page, has_proposals
        self.actions: Counter[str] = Counter()
        page.goto(link)
        page.wait_for_selector(".word")

    def look(self) -> Any:
        seen = self.page.evaluate(_SEEN)
        if seen["notice"] and "is finished" not in seen["notice"]:
            raise RuntimeError(seen["notice"])
        return seen

    def mark(self, dialog: Dialog, most: int | None = None) -> None:
        """Marks the open dialog and finishes it, or stops after the `most` first mentions."""
        truth, place = marks_in(dialog), Adviser(dialog).place
        for _ in range(10 * len(truth) + 1000):
            seen = self.look()
            statuses = {tuple(mark["edges"]): mark["status"] for mark in seen["marks"]}
            left = [e for e in sorted(truth, key=place) if statuses.get(e) in (None, "proposed")]
            missed = [edges for edges in left if edges not in statuses]
            current = seen["current"] and tuple(seen["current"]["edges"])
            if most is not None and len(truth) - len(left) >= most:
                return
            if not current and not left:
                self._press("f", "finishing")
                return
            if current in left and not (missed and place(missed[0]) < place(current)):
                self._refer(truth[current], seen)
            elif current and current not in left and missed and overlap(missed[0], current):
                self._move(current, missed[0])
            elif not current or (missed and place(missed[0]) < place(current)):
                self._add(missed[0], list(statuses))
                if (made := tuple((seen := self.look())["current"]["edges"])) == missed[0]:
                    self._refer(truth[made], seen)
            else:
                self._press("x", "rejecting")
        raise RuntimeError(f"{dialog.name} was never finished")

    def _add(self, edges: Edges, marked: list[Any]) -> None:
        speaker, first, last = edges
        word = (speaker, last, last)
        if any(overlap(word, other) for other in marked) or (
            first < last and not self._has_proposals
        ):
            return self._select(edges, "adding")
        self.page.mouse.click(*self.page.evaluate(_WORD, [speaker, last]))
        self.actions["adding"] += 1
        while (made := tuple(self.look()["current"]["edges"])) != edges and self._move(made, edges):
            pass
        return None

    def _select(self, edges: Edges, purpose: str) -> None:
        speaker, first, last = edges
        start = self.page.evaluate(_WORD, [speaker, first])
        self.page.mouse.move(*start)
        self.page.mouse.down(click_count=2 if first == last else 1)
        self.page.mouse.move(*self.page.evaluate(_WORD, [speaker, last]))
        self.page.mouse.up(click_count=2 if first == last else 1)
        self.actions[purpose] += 2

    def _move(self, current: Any, wanted: Edges) -> bool:
        """One edge, by an arrow or a click with Shift. False if it had to select anew."""
        speaker, first, last = current
        moves_start = wanted[1] != first and wanted[1] <= last
        old, new = (first, wanted[1]) if moves_start else (last, wanted[2])
        if abs(new - old) == 1:
            self._press(
                "Shift+" * moves_start + ("ArrowLeft" if new < old else "ArrowRight"), "moving"
            )
        elif (new - first < last - new) == moves_start:
            self.page.keyboard.down("Shift")
            self.page.mouse.click(*self.page.evaluate(_WORD, [speaker, new]))
            self.page.keyboard.up("Shift")
            self.actions["moving"] += 1
        else:
            if not cross(current, wanted):
                self._press("x", "rejecting")
                self.look()
            self._select(wanted, "moving")
            return False
        return True

    def _refer(self, referents: tuple[str, ...], seen: Any) -> None:
        options, guess = [tuple(each) for each in seen["options"]], seen["current"]["referents"]
        if guess is not None and tuple(guess) == referents:
            self._press("Enter", "accepting")
        elif referents in options or not referents:
            self._press(str(options.index(referents) + 1 if referents else 0), "picking")
        elif len(referents) == 1:
            self._click(referents[0], seen, [])
        else:
            toggled = set(referents) ^ set(guess) if guess and len(guess) > 1 else set(referents)
            if is_amended := len(toggled) + 1 < len(referents):
                self._press("s", "picking")
            for name in sorted(toggled) if is_amended else referents:
                self._click(name, seen, [] if is_amended else ["Shift"])
            self._press("Enter", "picking")

    def _click(self, name: str, seen: Any, modifiers: list[str]) -> None:
        if name not in seen["shown"] and self.page.query_selector("#scene details:not([open])"):
            self.page.click("#scene summary")
            self.actions["picking"] += 1
        own = f'[data-choice="{name}"]'
        self.page.click(f"button{own}, {own} > .caption", modifiers=modifiers, force=True)
        self.actions["picking"] += 1

    def _press(self, key: str, purpose: str) -> None:
        self.page.keyboard.press(key)
        self.actions[purpose] += 1
