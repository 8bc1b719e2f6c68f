"""200 simulated judges against `situref serve` on loopback, and a kill in the middle of it.

Each judge loads the page, then for every trial fetches a stretch of the recording and answers.
Any failed request, or any acknowledged answer that scoring does not find, stops the benchmark.
"""

import json
import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from benchmarks.figures import Figure
from pipeline.bundle.contents import write_contents
from pipeline.bundle.page import page_text
from pipeline.bundle.translation import load_translation
from pipeline.collect.database import hosted_sheets
from pipeline.corpus.settings import StudySettings
from pipeline.design.items import Item
from pipeline.design.keys import Protocol, save_key
from pipeline.design.trials import Wordings, design_key
from pipeline.questions.prefer.trials import ROUNDS
from pipeline.seeding import seeded
from pipeline.span import Span

JUDGES = 200
TRIALS_EACH = 8
LOOPBACK = "127.0.0.1"
_PAUSE = 3.0
_RANGE_BYTES = 64 * 1024
_REQUEST_SECONDS = 30
_LOAD_SECONDS = 120

Loads = Mapping[str, list[str]]


@dataclass(frozen=True)
class Server:
    """A running `situref serve`. `paths` has each judge's link, without the host."""

    process: "subprocess.Popen[str]"
    announcement: str
    port: int
    paths: Mapping[str, str]


@dataclass(frozen=True)
class Receipt:
    trial: str
    choice: str
    seconds: float


@contextmanager
def running_server(folder: Path, *options: str, port: int = 0) -> Iterator[Server]:
    """Serve `folder` on loopback, logging to its server.log, and kill the server at the end."""
    command = [sys.executable, "-m", "pipeline.cli", "serve", *options]
    command += ["--host", LOOPBACK, "--port", str(port)]
    with (
        (folder / "server.log").open("a", encoding="utf-8") as log,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True) as run,
    ):
        try:
            printed = ""
            while not (listening := re.search(r"Listening on \S+:(\d+)/", printed)):
                if not run.stdout or not (line := run.stdout.readline()):
                    raise RuntimeError(Path(log.name).read_text(encoding="utf-8"))
                printed += line
            paths = dict(re.findall(r"(judge\d+)  https?://[^/]+(\S+)", printed))
            yield Server(run, printed, int(listening[1]), paths)
        finally:
            run.kill()


def export(folder: Path, judges: int) -> Loads:
    """A key and pages with no dialogs in them, since no browser will show them."""
    gap = Span(0, 1)
    items = [
        Item(f"i{n}", "d", "g", "B1", gap, gap, n, n) for n in range(judges * TRIALS_EACH // ROUNDS)
    ]
    texts = Wordings({"human": "it", "system": "the door", "random": "a door"})
    wordings = dict.fromkeys((item.id for item in items), texts)
    key = design_key(items, wordings, judges, 0, "trees", True, Protocol.PAPER)
    save_key(folder / "study", key)
    loads, english = {}, load_translation(None, "en")
    for judge in key.judges:
        trials = [
            {"trial": trial.trial, "option_1": trial.texts[0], "option_2": trial.texts[1]}
            for trial in key.trials
            if trial.judge == judge
        ]
        data = {
            "key": key.id,
            "judge": judge,
            "trials": trials,
            "dialogs": [{"audio": "media/d.wav"}],
        }
        bundle = folder / "out" / "bundles" / judge
        (bundle / "media").mkdir(parents=True)
        (bundle / "index.html").write_text(page_text(data, english), encoding="utf-8")
        (bundle / "media/d.wav").write_bytes(bytes(2 * _RANGE_BYTES))
        loads[judge] = [trial["trial"] for trial in trials]
    write_contents(key, english.texts, StudySettings(), folder / "out")
    return loads


def _judge(port: int, path: str, trials: list[str], pause: float) -> Iterator[Receipt]:
    draw = seeded(*trials)
    with closing(HTTPConnection(LOOPBACK, port, timeout=_REQUEST_SECONDS)) as connection:

        def ask(name: str, body: object = None, **headers: str) -> None:
            method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
            connection.request(method, path + name, content, headers)
            reply = connection.getresponse()
            reply.read()
            if reply.status not in (200, 206):
                raise RuntimeError(f"{method} {name} got status {reply.status}")

        ask("")
        ask("api/load", {})
        for trial in trials:
            ask("media/d.wav", Range=f"bytes=1-{_RANGE_BYTES}")
            time.sleep(pause * draw.uniform(0.5, 1.5))
            choice = draw.choice(["1", "2", "equal"])
            answer = {"trial": trial, "choice": choice, "seconds": 1, "plays": 1}
            began = time.perf_counter()
            ask("api/answer?at=1", answer | {"answered_at": "2000-01-01T00:00:00Z"})
            yield Receipt(trial, choice, time.perf_counter() - began)


def put_under_load(
    folder: Path, judges: int, pause: float = 0, *, kill: bool = False, at_once: int = JUDGES
) -> list[Receipt]:
    """The acknowledged answers, all checked to be on disk. `kill` strikes half way."""
    loads = export(folder, judges)
    receipts: list[Receipt] = []
    killed = threading.Event()
    with running_server(folder) as server, _deadline(server.process.kill):

        def work(judge: str) -> None:
            try:
                for receipt in _judge(server.port, server.paths[judge], loads[judge], pause):
                    receipts.append(receipt)
                    if kill and len(receipts) >= judges * TRIALS_EACH // 2:
                        killed.set()
                        server.process.kill()
            except (OSError, HTTPException):
                if not killed.is_set():
                    raise

        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(work, loads))
    if lost := len(receipts) - count_on_disk(folder, receipts):
        raise RuntimeError(f"{lost} acknowledged answers are not on disk")
    return receipts


def count_on_disk(folder: Path, receipts: list[Receipt]) -> int:
    sheets = hosted_sheets(folder / "study")
    stored = {answer.trial: answer.choice for sheet in sheets for answer in sheet.answers}
    return sum(stored.get(receipt.trial) == receipt.choice for receipt in receipts)


@contextmanager
def _deadline(stop: Callable[[], None]) -> Iterator[None]:
    timer = threading.Timer(_LOAD_SECONDS, stop)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def run(work: Path) -> list[Figure]:
    alone = put_under_load(work / "alone", 20, at_once=1)
    baseline = 1000 * statistics.median(receipt.seconds for receipt in alone)
    figures = []
    for name, pause in ((f"answering every {_PAUSE:.0f} s", _PAUSE), ("with no pause", 0)):
        receipts = put_under_load(work / f"pause-{pause}", JUDGES, pause)
        cuts = statistics.quantiles((1000 * receipt.seconds for receipt in receipts), n=100)
        for label, latency in (("median", cuts[49]), ("99th percentile", cuts[98])):
            what = f"saving an answer, {JUDGES} simulated judges {name}, {label}"
            figures.append(Figure(what, latency, "one judge alone, median", baseline, unit="ms"))
    receipts = put_under_load(work / "killed", JUDGES, kill=True)
    found = count_on_disk(work / "killed", receipts)
    what = "acknowledged answers on disk after a kill under load"
    return [*figures, Figure(what, found, "acknowledged", len(receipts), unit="answers")]
