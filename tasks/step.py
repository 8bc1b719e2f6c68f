"""The base class of all steps, which knows fingerprints, and what the steps of a run share."""

import gc
import sys
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from enum import IntEnum
from functools import cache, cached_property, lru_cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import luigi
import msgspec
from luigi.interface import core

from pipeline.build.code import PARSER_LIBRARIES, code_digest, folder_digest, version_of
from pipeline.build.digests import digest_of
from pipeline.build.files import dump, files_below, load, safe_name
from pipeline.build.journal import Entry, Journal
from pipeline.build.records import STATE, Fingerprint, Reason, reasons
from pipeline.build.store import Store
from pipeline.corpus.language import own_language_files
from pipeline.corpus.settings import Settings
from pipeline.corpus.splits import choose_test_dialogs, group_names
from pipeline.errors import SiturefError, legible
from pipeline.loading.discovery import FileKind, Listing, discover
from pipeline.loading.settings_file import load_settings
from pipeline.score.archived import read_archived
from pipeline.seeding import stable_hash
from pipeline.systems.lineup import LANGUAGE_MODEL, OWN, hub_revision, lineup_with, source_files
from tasks.command_line import is_ours, logger
from tasks.options import Options
from tasks.progress import described, report_failure, showing_progress

if TYPE_CHECKING:
    import pandas as pd

    from pipeline.discourse.parser import ParserModel

T = TypeVar("T")
S = TypeVar("S", bound="Step")

# Luigi slows down beyond a few hundred tasks, so dialogs go in batches. A dialog's batch follows
# from its name alone, so that adding one disturbs no other batch.
BATCHES = 64
# In the journal, which each run begins anew. Its goals and workers all share this mark.
_THIS_RUN = "this-run"
_HALTED = "halted"


class Priority(IntEnum):
    """Media runs beside the long chain of training, and small steps fill the gaps at the end."""

    VIDEO = 1
    SOUND = 2
    TRAINING = 3
    FIRST = 4
    BEFORE_ALL = 5


class Run:
    """A run's options, the corpus's listing, the systems and the output folder."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.corpus, self.study = Path(options.corpus), Path(options.study)
        # An archive has no corpus, and can only be scored.
        self.archived = read_archived(self.study)
        self.settings = Settings() if self.archived else load_settings(self.corpus)
        self.listing = Listing({}) if self.archived else discover(self.corpus, self.settings)
        self.groups = group_names(self.listing.dialogs, self.settings.groups)
        if not self.archived:
            self.test_dialogs = choose_test_dialogs(
                self.listing.dialogs,
                self.settings.groups,
                options.test_dialogs or self.settings.test_dialogs,
                "--test-dialogs" if options.test_dialogs else "corpus.toml, test_dialogs",
            )
        roots = {"corpus": self.corpus, "study": self.study, "out": Path(options.out)}
        self.lineup = lineup_with(options.own_system, options.language_model)
        self.own_files: dict[str, list[str]] = {}
        for name in (*options.own_system, *[LANGUAGE_MODEL.name] * bool(options.language_model)):
            root = OWN if name == OWN else f"{OWN}:{name}"
            roots[root], files = source_files(self.lineup[name])
            self.own_files[name] = [f"{root}/{file}" for file in files]
        self.store = Store(roots)
        self.known_current: dict[str, bool] = {}
        self.parser: ParserModel | None = None
        if self.settings.parser:
            from pipeline.discourse.parser import find_parser

            self.parser = find_parser(self.corpus, self.settings)

    @cached_property
    def parser_versions(self) -> dict[str, str]:
        """With a digest of the model's files, since one that is trained again keeps its version."""
        if not (model := self.parser):
            return {}
        files = {
            name: self.store.digests.of(model.folder / name) for name in files_below(model.folder)
        }
        libraries = {name: version_of(name) for name in PARSER_LIBRARIES}
        return libraries | {model.name: f"{model.version} ({digest_of(files)[:12]})"}

    @cached_property
    def hub_versions(self) -> dict[str, str]:
        """The commit of the language model, if it is one on the hub."""
        name = self.options.language_model
        return {name: hub_revision(name)} if name and not Path(name).is_dir() else {}

    @cached_property
    def language_files(self) -> list[str]:
        return [f"corpus/{path}" for path in own_language_files(self.corpus)]

    @cached_property
    def pictures(self) -> dict[str, str]:
        """The scene's, of each dialog that has one."""
        found = {name: files.of(FileKind.PICTURE) for name, files in self.listing.dialogs.items()}
        return {name: parts[0].path for name, parts in found.items() if parts}

    @cached_property
    def batches(self) -> dict[str, list[str]]:
        members = defaultdict(list)
        for name in self.listing.dialogs:
            members[f"{stable_hash('batch', name) % BATCHES:02d}"].append(name)
        return dict(sorted(members.items()))


def encoded(options: Options) -> str:
    return msgspec.json.encode(options).decode()


@lru_cache(maxsize=8)
def run_for(encoded_options: str, attempt: str) -> Run:
    """Tasks carry the options as one parameter, which a spawned worker can read back.

    Each `attempt` looks at the corpus afresh.
    """
    return Run(msgspec.json.decode(encoded_options, type=Options))


class Step(luigi.Task):
    """Current only if its code, settings, inputs and outputs are all as recorded.

    A subclass declares what it depends on and writes its results in `build`. When a step that it
    requires has been rebuilt with the same result, it does not build again.
    """

    options = luigi.Parameter(visibility=luigi.parameter.ParameterVisibility.HIDDEN)
    part = luigi.Parameter(default="")
    # A central scheduler remembers tasks as done or failed, so each command's must be new to it.
    # Commands that share the work have the same text before a dot.
    attempt = luigi.Parameter(default="")
    # Workers would otherwise wait a quarter of an hour to try a failed step again.
    retry_count = 1
    # A user's task may have the name of one of ours.
    task_namespace = "situref"

    title: ClassVar[str]
    # The last of the library's layers that it calls.
    layer: ClassVar[str]
    # The keys of corpus.toml that it uses. `settings` hides the others, so none can be forgotten.
    uses: ClassVar[tuple[str, ...]] = ()
    # The names of the required steps' files that it reads. `read` refuses any other.
    reads: ClassVar[tuple[str, ...]] = ()
    # The heavy modules that it imports, and that later steps will too.
    preloads: ClassVar[tuple[str, ...]] = ()
    # Whether its failure keeps other steps from starting, so that the user hears of it at once.
    halts: ClassVar[bool] = False

    @classmethod
    @cache
    def get_params(cls) -> Any:
        """Luigi searches the class for them each time a step is named."""
        return super().get_params()  # type: ignore[no-untyped-call]

    @classmethod
    def of(cls: type[S], options: str, part: str, attempt: str) -> S:
        return cls(options=options, part=part, attempt=attempt)

    def requires(self) -> list["Step"]:
        return []

    def choices(self) -> Mapping[str, object]:
        """The options and other values that the result depends on, by the name a user knows."""
        return {}

    def context(self) -> object:
        """Like `choices`, for a value whose change is no news to a user."""
        return None

    def files(self) -> Iterable[str]:
        """The files that it reads besides `reads`, each as `<root>/<path>`."""
        return ()

    def unwatched(self) -> str:
        """If no fingerprint can cover what it reads, the reason to build it once in every run."""
        return ""

    def build(self, stage: Path) -> Iterable[str] | None:
        """Write into `stage`, which stands for `out`. May name further files that were read."""
        raise NotImplementedError

    def watch(self) -> Iterable[str]:
        """Files whose later change calls for building again."""
        return ()

    def notify(self, notice: str) -> None:
        self.journal.announce(notice)

    @property
    def current(self) -> Run:
        return run_for(self.options, self.attempt)

    @cached_property
    def journal(self) -> Journal:
        return Journal(Path(msgspec.json.decode(self.options)["out"], STATE))

    @cached_property
    def name(self) -> str:
        kind = type(self).__name__
        return f"{kind}-{safe_name(self.part)}" if self.part else kind

    @property
    def work(self) -> str:
        """Its own folder for results that only other steps read, relative to `out`."""
        return f"{STATE}/work/{self.name}"

    @property
    def settings(self) -> Settings:
        return Settings(**{key: getattr(self.current.settings, key) for key in self.uses})

    def step(self, kind: type[S], part: str = "") -> S:
        return kind.of(self.options, part, self.attempt)

    def batches(self, kind: type[S]) -> list[S]:
        return [self.step(kind, batch) for batch in self.current.batches]

    def keep(self, stage: Path, name: str, value: object) -> None:
        dump(stage / self.work / name, value)

    def keep_frame(self, stage: Path, name: str, frame: "pd.DataFrame") -> None:
        self.keep(stage, name, frame.to_dict("records"))

    def read_frame(self, name: str) -> "pd.DataFrame":
        """The rows that all required steps kept under this name."""
        import pandas as pd

        return pd.DataFrame(self.read_joined(name, list[dict[str, Any]]))

    def read_each(self, name: str, kind: type[T]) -> list[T]:
        """The file of this name from each required step that made one."""
        if name not in self.reads:
            raise LookupError(f"{self.name}.reads lacks {name}")
        out = self.current.store.out
        return [load(out / path, kind) for path in self._upstream({name})]

    def read(self, name: str, kind: type[T]) -> T:
        (value,) = self.read_each(name, kind)
        return value

    def read_optional(self, name: str, kind: type[T]) -> T | None:
        return next(iter(self.read_each(name, kind)), None)

    def read_joined(self, name: str, kind: type[list[T]]) -> list[T]:
        return [value for values in self.read_each(name, kind) for value in values]

    def process_resources(self) -> dict[str, int]:
        """Each command has all the steps. The scheduler gives each step to one at a time, and the
        others then find it current. So each comes to its own verdict, and can take over another's.
        """
        team, dot, _ = self.attempt.partition(".")
        return {f"situref {team} {self.name}": 1} if dot else {}

    @property
    def worker_timeout(self) -> None:  # type: ignore[override]
        """Luigi reads this just before it forks for a step. What is imported here, all share."""
        if sys.platform == "linux" and core().workers > 1:
            with suppress(Exception):  # the step will meet the fault itself, and report it
                self._code_digest()
                if (missing := set(self.preloads) - set(sys.modules)) and not self._holds():
                    for module in sorted(missing):
                        import_module(module)
                    gc.freeze()  # or each worker's collector would touch, and so copy, it all

    @property
    def has_run(self) -> bool:
        return self.journal.is_marked(self.attempt, self.name)

    def complete(self) -> bool:
        """What has run counts as done, or answers that come in would keep a run from ending."""
        return self.has_run or self.is_current()

    def is_current(self) -> bool:
        known = self.current.known_current
        if self.name not in known:
            known[self.name] = all(step.is_current() for step in self.requires()) and self._holds()
        return known[self.name]

    def run(self) -> None:
        if self.journal.is_marked(self.attempt, _HALTED):
            raise SiturefError  # the step that failed has said why
        self.bring_up_to_date()
        self.journal.mark(self.attempt, self.name)
        if not is_ours():
            self.journal.show_notices(logger.warning)

    def bring_up_to_date(self) -> None:
        store = self.current.store
        with store.lock(self.name):
            fingerprint = self._fingerprint()
            why = tuple(reasons(store.record(self.name), fingerprint, store.digest))
            if why := why or self._due():
                began = time.perf_counter()
                with showing_progress(self.journal, self.title):
                    store.build(self.name, fingerprint, self.build, self.watch)
                self.journal.add(Entry(self.name, self.title, time.perf_counter() - began, why))
                if self.unwatched():
                    self.journal.mark(_THIS_RUN, self.name)
            store.digests.save()

    def on_failure(self, exception: BaseException) -> str:
        message = described(exception, self.journal.state)
        report_failure(self.journal, Entry(self.name, self.title, error=message))
        if self.halts:
            with suppress(OSError):
                self.journal.mark(self.attempt, _HALTED)
        return message

    def needed(self) -> list["Step"]:
        """All the steps before this one."""
        found: dict[str, Step] = {}
        waiting = self.requires()
        while waiting:
            step = waiting.pop()
            if step.name not in found:
                found[step.name] = step
                waiting += step.requires()
        return list(found.values())

    def _holds(self) -> bool:
        """A step that was never built is seen without reading its inputs, which may take long."""
        store = self.current.store
        record = store.record(self.name)
        if record.fingerprint is None or self._due():
            return False
        return not any(reasons(record, self._fingerprint(), store.digest))

    def _due(self) -> tuple[Reason, ...]:
        why = self.unwatched()
        return (Reason(why),) if why and not self.journal.is_marked(_THIS_RUN, self.name) else ()

    def _upstream(self, names: Collection[str]) -> Iterator[str]:
        for step in self.requires() if names else ():
            outputs = self.current.store.record(step.name).outputs
            yield from (path for path in outputs if path.rpartition("/")[2] in names)

    def _code_digest(self) -> str:
        return digest_of([code_digest(self.layer), folder_digest(Path(__file__).parent)])

    def _fingerprint(self) -> Fingerprint:
        settings = self.current.settings
        values = {f"{key} in corpus.toml": getattr(settings, key) for key in self.uses}
        inputs = [*(f"out/{path}" for path in self._upstream(self.reads)), *self.files()]
        return Fingerprint(
            self._code_digest(),
            {name: digest_of(value) for name, value in {**values, **self.choices()}.items()},
            {name: self.current.store.digest(name) for name in map(legible, inputs)},
            digest_of(self.context()),
        )


@Step.event_handler(luigi.Event.PROCESS_FAILURE)  # type: ignore[no-untyped-call, untyped-decorator]
def _report_death(step: Step, message: str) -> None:
    step.on_failure(ChildProcessError(message))
