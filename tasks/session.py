"""The beginning and the end of a run, for which Luigi has no hook, and the work behind a goal."""

import atexit
import gc
import os
import sys
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import luigi
from luigi.worker import KeepAliveThread

from pipeline.build.digests import digest_of
from pipeline.build.journal import Journal, take_lease
from pipeline.build.records import STATE
from pipeline.configuration import FOLDERS
from pipeline.design.options import DESIGN_FILE
from pipeline.errors import SiturefError, input_error
from pipeline.systems.lineup import TREES
from tasks.command_line import central_scheduler, is_ours, log_to
from tasks.corpus import WriteTables
from tasks.options import folder_of, read_options, remembered_flags
from tasks.progress import described, say, show
from tasks.publish import WriteManifest
from tasks.step import Step, encoded, run_for
from tasks.study import ScoreAnswers, WriteBundles
from tasks.summary import summary
from tasks.systems import ScorePredictions, SummarizeAnalyses, Train, WriteContexts

# The latest session on each output folder.
_sessions: dict[str, "Session"] = {}


class Reach(Step):
    """Requires the steps up to the stage in `part`, and fails unless all are current at the end."""

    title = "Checking the results"

    def requires(self) -> list[Step]:
        if self.current.archived:
            if self.part != "scoring":
                cause = "this is the study of an archive, which has no corpus"
                raise input_error(self.current.study, cause, "Run ScoreJudgments.")
            return [self.step(ScoreAnswers)]
        stages: dict[str, list[Step]] = {
            "features": [self.step(WriteTables)],
            "training": [self.step(Train, TREES.name)],
            "evaluation": [
                self.step(WriteContexts),
                self.step(ScorePredictions),
                self.step(SummarizeAnalyses),
            ],
            "export": [self.step(WriteBundles)],
            "scoring": [self.step(ScoreAnswers)],
            "report": [self.step(WriteManifest)],
        }
        reached = list(stages)[: list(stages).index(self.part) + 1]
        return [step for stage in reached for step in stages[stage]]

    def is_current(self) -> bool:
        return all(step.is_current() for step in self.requires())

    def bring_up_to_date(self) -> None:
        """Answers may come in at any time; anything else that has changed is a failure."""
        self.current.known_current.clear()
        behind = [step for step in self.needed() if not step.is_current()]
        for step in behind:
            if not isinstance(step, ScoreAnswers) and all(s.is_current() for s in step.requires()):
                raise input_error(step.title, "a file changed while the run went on", "Run again.")
        self.note_outdated()
        if behind:
            self.notify(
                "More answers have come in since they were scored. Run again to count them."
            )

    def note_outdated(self) -> None:
        """Which results of the later stages are there, and no longer current."""
        store, reached = self.current.store, {step.name for step in self.needed()}
        is_last = self.part == "report" or self.current.archived
        later = [] if is_last else self.step(Reach, "report").needed()
        built = (s for s in later if s.name not in reached and store.record(s.name).outputs)
        store.note_outdated(step.name for step in built if not step.is_current())


class AwaitCorpus(Step):
    """Looks at the corpus only after `upstream`, the tasks of a user's that may make it."""

    title = "Reading the corpus"
    upstream: list[Any]

    def requires(self) -> list[Any]:
        return self.upstream

    def complete(self) -> bool:
        return self.has_run

    def run(self) -> Iterator[Step]:  # type: ignore[override]
        yield self.step(Reach, self.part)
        self.journal.mark(self.attempt, self.name)


def is_complete(goal: luigi.Task, stage: str) -> bool:
    """Begins a run if Luigi asks; a program that only wants to know changes nothing."""
    try:
        session = _session_for(goal, stage)
        if session:
            # A central scheduler remembers tasks as done or failed, so each run's must be new.
            goal.task_id = f"{_plain_id(goal)}@{session.id}"
        if is_ours():
            return work_for(goal, stage).complete()
    except (SiturefError, OSError) as error:
        if is_ours():
            say(described(error, Path(goal.param_kwargs["out"] or FOLDERS["out"], STATE)))
        raise
    if session and work_for(goal, stage).complete():
        return True
    if not all(task.complete() for task in _upstream(goal)):
        return False
    options = encoded(session.options if session else read_options(goal.param_kwargs))
    afresh = Reach.of(options, stage, uuid.uuid4().hex)
    try:
        return afresh.is_current()
    except SiturefError:  # another task may yet make the corpus; if none does, the run says so
        return False


def work_for(goal: luigi.Task, stage: str) -> Step:
    session, upstream = _session_for(goal, stage), _upstream(goal)
    options = encoded(session.options if session else read_options(goal.param_kwargs))
    attempt = session.id if session else ""
    if is_ours() and not upstream:
        return Reach.of(options, stage, attempt)
    # Other tasks may change the corpus between two goals, so each has its own look at it.
    attempt += digest_of(_plain_id(goal))[:8]
    waiting = AwaitCorpus.of(options, stage, attempt)
    waiting.upstream = upstream
    return waiting


class Session:
    """Holds the output folder for the length of a `luigi` command or a call of `luigi.build`."""

    def __init__(self, given: dict[str, Any], stage: str, worker: threading.Thread) -> None:
        self.given, self.worker, self._process = given, worker, os.getpid()
        self.options = options = read_options(given)
        if flags := remembered_flags(given, options):
            say(f"As this study was last exported ({DESIGN_FILE}): {' '.join(flags)}")
        self.id = team = uuid.uuid4().hex[:12]
        state = Path(options.out, STATE)
        if is_ours():
            try:
                team = digest_of(options)[:16] if central_scheduler() else team
            except SiturefError as error:  # Luigi would try for minutes to tell that scheduler
                raise SystemExit(str(error)) from None
            run_for(encoded(options), self.id)  # a bad corpus is refused before any folder is made
        self._lease = take_lease(state, team, self._wait, Journal(state).clear)
        self.options = read_options(given)  # a run that was waited for may have exported anew
        if team != self.id:
            self.id = f"{self._lease.id}.{self.id}"
        if is_ours():
            log_to(state / "luigi.log")
            atexit.register(self._conclude, stage)
        else:
            threading.Thread(target=self._release_afterwards, daemon=True).start()

    @property
    def is_over(self) -> bool:
        """A forked worker has no threads to go by, and does not outlive the run."""
        return os.getpid() == self._process and not self.worker.is_alive()

    def _wait(self) -> None:
        say(f"Waiting for another run to finish with {self.options.out}")
        run_for.cache_clear()  # the corpus may change meanwhile

    def _release_afterwards(self) -> None:
        self.worker.join()
        self._lease.lock.release()

    def _conclude(self, stage: str) -> None:
        """Only says how it went: the exit code is Luigi's."""
        if isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
            return
        goal = Reach.of(encoded(self.options), stage, self.id)
        entries = goal.journal.entries()
        try:
            if goal.complete():
                if not goal.has_run:
                    goal.note_outdated()
                show("\n".join(summary(goal, entries)))
            else:
                for error in dict.fromkeys(entry.error for entry in entries if entry.error):
                    say(error)
                say("The run failed. Results of an earlier run, if there are any, are out of date.")
            goal.current.store.digests.save()
        except Exception as error:
            say(described(error, Path(self.options.out, STATE)))
        # A user must not miss these, even after a failure.
        goal.journal.show_notices(show)
        gc.freeze()  # or Python would search all objects for garbage as it exits


def _session_for(goal: luigi.Task, stage: str) -> Session | None:
    given, out = goal.param_kwargs, folder_of(goal.param_kwargs, "out")
    session = _sessions.get(out)
    if session is None or session.is_over:
        # Luigi keeps this thread from before it asks about the first task until the last has run.
        worker = next((t for t in threading.enumerate() if isinstance(t, KeepAliveThread)), None)
        if worker is None:
            return None
        session = _sessions[out] = Session(given, stage, worker)
    if given != session.given and read_options(given) != session.options:
        cause = "two tasks with different options would write to this folder"
        raise input_error(out, cause, "Give each its own --out.")
    return session


def _plain_id(goal: luigi.Task) -> str:
    return str(goal.task_id).partition("@")[0]


def _upstream(goal: luigi.Task) -> list[luigi.Task]:
    return list(luigi.task.flatten(goal.requires()))
