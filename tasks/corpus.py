"""From the corpus's files to dialogs, their units and frames, and the targets' features."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.corpus.dialog import Dialog
from pipeline.corpus.scene import Scene
from pipeline.corpus.settings import Settings
from pipeline.errors import Problem, raise_errors
from pipeline.features.census import total
from pipeline.loading.discovery import videos_in
from tasks.step import Step

if TYPE_CHECKING:
    from pipeline.features.targets import TargetSet

FEATURE_SETTINGS = ("lexicon", "units", "times", "scene")
# Each part of the split has its own files, so that an edit to one spares the other's steps.
TRAINING = ("training-targets.json", "training-dialogs.json")
TEST = ("test-targets.json", "test-dialogs.json")
_NOT_FOR_PARSING = "name credit simulated test_dialogs groups units silence study".split()


class ParseDialogs(Step):
    """Problems are results here, so that a bad dialog lets the others go on."""

    title = "Parsing dialogs"
    preloads = ("pipeline.checking.corpus", "pipeline.media.levels")
    layer = "checking"
    uses = tuple(field.name for field in fields(Settings) if field.name not in _NOT_FOR_PARSING)

    def choices(self) -> Mapping[str, object]:
        return {"the parser": self.current.parser_versions}

    def files(self) -> Iterable[str]:
        listed = (self.current.listing.dialogs[name] for name in self.current.batches[self.part])
        return [f"corpus/{path}" for files in listed for path in files.paths]

    def build(self, stage: Path) -> Iterable[str]:
        from pipeline.checking.corpus import corpus_reader, take_inventory
        from pipeline.checking.dialogs import load_checked
        from pipeline.discourse.parser import parse_mentions
        from pipeline.discourse.vocabulary import Vocabulary

        reader = corpus_reader(self.current.corpus, self.settings, self.journal.state / "aligned")
        listed = self.current.listing
        loaded = {
            n: load_checked(reader, listed.dialogs[n]) for n in self.current.batches[self.part]
        }
        dialogs = [each.dialog for each in loaded.values() if each.dialog]
        if model := self.current.parser:
            vocabulary = Vocabulary(self.settings.lexicon)
            dialogs = [parse_mentions(dialog, model, vocabulary) for dialog in dialogs]
        with_units = [replace(d, mentions=(), scene=Scene()) for d in dialogs if d.units]
        self.keep(stage, "dialogs.json", dialogs)
        self.keep(stage, "with-units.json", with_units)
        self.keep(stage, "recordings.json", {n: each.recordings for n, each in loaded.items()})
        self.keep(stage, "inventory.json", take_inventory(reader, loaded.values()))
        return {f"corpus/{path}" for each in loaded.values() for path in each.consulted}


class CheckCorpus(Step):
    """Reports the errors of all dialogs together."""

    title = "Checking the corpus"
    layer = "checking"
    uses = ("directors", "groups", "offsets", "language", "lexicon", "times")
    reads = ("inventory.json",)

    def requires(self) -> list[Step]:
        return [*self.batches(ParseDialogs)]

    def choices(self) -> Mapping[str, object]:
        return {"the list of unused files": self.current.listing.problems}

    def context(self) -> object:
        return videos_in(self.current.corpus)

    def files(self) -> Iterable[str]:
        """Only a step that sees every file can say which were added, removed or renamed."""
        listed = self.current.listing.dialogs.values()
        return [f"corpus/{path}" for files in listed for path in files.paths]

    def build(self, stage: Path) -> None:
        from pipeline.checking.corpus import Inventory, check_whole, summarise

        run, inventories = self.current, self.read_each("inventory.json", Inventory)
        problems = summarise(check_whole(run.corpus, self.settings, run.listing, inventories))
        raise_errors(problems)
        self.keep(stage, "warnings.json", problems)
        write_warnings(stage / "corpus-warnings.txt", problems)


class LearnSegmenter(Step):
    title = "Learning utterance units"
    layer = "discourse"
    uses = ("lexicon", "units", "groups")
    reads = ("with-units.json",)

    def requires(self) -> list[Step]:
        return [*self.batches(ParseDialogs)]

    @property
    def preloads(self) -> tuple[str, ...]:  # type: ignore[override]
        has_units = any(self.read_each("with-units.json", list[Any]))
        return ("pipeline.discourse.segmenter_fitting",) if has_units else ()

    def choices(self) -> Mapping[str, object]:
        return {"the test dialogs": sorted(self.current.test_dialogs)}

    def build(self, stage: Path) -> None:
        from pipeline.discourse.segmenter_training import learn_segmenter

        dialogs = by_name(self.read_joined("with-units.json", list[Dialog])).values()
        scores, segmenter = learn_segmenter(list(dialogs), self.settings, self.current.test_dialogs)
        if scores:
            self.keep(stage, "boundaries.json", scores)
        if segmenter:
            self.keep(stage, "segmenter.json", segmenter)


class FeaturizeDialogs(Step):
    title = "Cutting units and extracting features"
    layer = "features"
    uses = (*FEATURE_SETTINGS, "directors")
    reads = ("dialogs.json", "segmenter.json")
    preloads = ("pipeline.features.tables",)

    def requires(self) -> list[Step]:
        return [self.step(ParseDialogs, self.part), self.step(LearnSegmenter)]

    def choices(self) -> Mapping[str, object]:
        names = self.current.batches[self.part]
        return {"the test dialogs": [name for name in names if name in self.current.test_dialogs]}

    def context(self) -> object:
        return [self.current.groups[name] for name in self.current.batches[self.part]]

    def build(self, stage: Path) -> None:
        from pipeline.discourse.analysis import analyse
        from pipeline.discourse.segmenter import Segmenter
        from pipeline.discourse.vocabulary import Vocabulary
        from pipeline.features.tables import dialog_tables
        from pipeline.features.targets import find_targets

        settings, tables = self.settings, []
        vocabulary = Vocabulary(settings.lexicon)
        kept: dict[str, list[object]] = {name: [] for name in (*TRAINING, *TEST)}
        segmenter = self.read_optional("segmenter.json", Segmenter)
        for dialog in self.read("dialogs.json", list[Dialog]):
            name, analysis = dialog.name, analyse(dialog, settings, vocabulary, segmenter)
            is_tested = name in self.current.test_dialogs
            found = list(find_targets(analysis, self.current.groups[name], settings, vocabulary))
            tables.append(dialog_tables(analysis, found, "test" if is_tested else "train"))
            if found or is_tested:
                targets, dialogs = TEST if is_tested else TRAINING
                kept[targets] += found
                kept[dialogs].append(dialog)
        for name, value in {**kept, "tables.json": tables}.items():
            self.keep(stage, name, value)


class WriteTables(Step):
    title = "Writing the feature table"
    layer = "features"
    uses = ("scene",)
    reads = ("tables.json",)

    def requires(self) -> list[Step]:
        return featurized(self)

    def build(self, stage: Path) -> None:
        from pipeline.features.tables import DialogTables, write_corpus_tables

        tables = self.read_joined("tables.json", list[DialogTables])
        write_corpus_tables(stage, tables, self.settings.scene.features)
        census = {s: total(t.census for t in tables if t.split == s) for s in ("train", "test")}
        self.keep(stage, "census.json", census)


def featurized(step: Step) -> list[Step]:
    """What a step over the whole corpus requires: every batch, and none of them faulty."""
    return [step.step(CheckCorpus), *step.batches(FeaturizeDialogs)]


def read_targets(step: Step, *parts: tuple[str, str]) -> "TargetSet":
    """Those of these parts of the split, in order of their dialogs."""
    from pipeline.features.targets import FeaturizedTarget, TargetSet

    targets = [
        target for file, _ in parts for target in step.read_joined(file, list[FeaturizedTarget])
    ]
    dialogs = [dialog for _, file in parts for dialog in step.read_joined(file, list[Dialog])]
    targets.sort(key=lambda target: target.dialog)
    run = step.current
    return TargetSet(targets, by_name(dialogs), step.settings.lexicon, run.pictures, run.corpus)


def write_warnings(path: Path, warnings: list[Problem]) -> None:
    if warnings:
        path.write_bytes("".join(f"{warning}\n" for warning in warnings).encode())


def by_name(dialogs: Iterable[Dialog]) -> dict[str, Dialog]:
    return {dialog.name: dialog for dialog in sorted(dialogs, key=lambda dialog: dialog.name)}
