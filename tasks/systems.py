"""From targets to each system's model, its predictions and their metrics."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar

import msgspec

from pipeline.build.code import LANGUAGE_MODEL_LIBRARIES, version_of
from pipeline.build.files import dump, load_or
from pipeline.errors import input_error
from pipeline.evaluation.results import FOLDS, USUAL, trained_in, variants_for
from pipeline.systems.lineup import Entrant, Lineup, make_system
from pipeline.systems.protocol import StoredSystem, System
from tasks.corpus import FEATURE_SETTINGS, TEST, TRAINING, featurized, read_targets
from tasks.items import BORROWING, OWN_WORDS, FindOwnWords, SelectItems, read_materials
from tasks.step import Priority, Step

_LEARNING = ("sklearn.ensemble", "pipeline.evaluation.cross_validation")


class _UsesSystems(Step):
    """`part` names the system, unless a subclass has other `entrants`."""

    layer = "evaluation"
    uses: ClassVar[tuple[str, ...]] = ("lexicon",)
    preloads = _LEARNING

    @property
    def entrant(self) -> Entrant:
        return self.current.lineup[self.part]

    @property
    def entrants(self) -> Lineup:
        return {self.part: self.entrant}

    def requires(self) -> list[Step]:
        return featurized(self)

    def choices(self) -> Mapping[str, object]:
        classes = [each.source for each in self.entrants.values() if not each.is_table]
        choices = {"--seed": self.current.options.seed, "--own-system": classes}
        for source in filter(None, (each.pretrained for each in self.entrants.values())):
            choices["--language-model"] = Path(source).name if Path(source).is_dir() else source
            choices["the model on the hub"] = self.current.hub_versions
            choices["situref[lm]"] = [*map(version_of, LANGUAGE_MODEL_LIBRARIES)]
        return choices

    def context(self) -> object:
        return list(self.entrants)

    def unwatched(self) -> str:
        """Only running a class tells whether its weights, its prompt or its server have changed."""
        own = [name for name, each in self.entrants.items() if each.is_own_class]
        return f"the class of {own[0]} is asked in every run" if own else ""

    def files(self) -> Iterable[str]:
        return [file for name in self.entrants for file in self.current.own_files.get(name, ())]

    def fit(self) -> System:
        from pipeline.systems.situations import fitted

        training = read_targets(self, TRAINING)
        return fitted(self.entrant, training, self.current.options.seed)


class Train(_UsesSystems):
    """For a system whose model is a result. Any other is fitted where it predicts."""

    layer = "systems"
    uses = (*FEATURE_SETTINGS, "simulated")
    reads = TRAINING

    @property
    def title(self) -> str:  # type: ignore[override]
        return f"Training {self.entrant.title}"

    def build(self, stage: Path) -> None:
        system = self.fit()
        assert isinstance(system, StoredSystem)
        system.save(stage / self.entrant.model_file, self.settings)


class Predict(_UsesSystems):
    title = "Predicting"

    @property
    def reads(self) -> tuple[str, ...]:  # type: ignore[override]
        return (*TEST, self.entrant.model_file) if self.entrant.model_file else (*TEST, *TRAINING)

    def requires(self) -> list[Step]:
        return [*featurized(self), *[self.step(Train, self.part)] * bool(self.entrant.model_file)]

    def files(self) -> Iterable[str]:
        """A model may be more than its one file."""
        stored = self.current.store.record(self.step(Train, self.part).name).outputs
        return [*super().files(), *(f"out/{path}" for path in stored if "/" in path)]

    def build(self, stage: Path) -> None:
        now = self._predict(stage)
        if self.entrant.is_own_class and self.part in self.current.options.judged_system.split(","):
            # New weights call for new trials. Mere chance must not replace a study that is out.
            before = self._answers_in(self.current.store.out)
            if before and before != now and now != self._predict(stage):
                cause = f"{self.part} never answers alike twice, so each run would make new trials"
                remedy = (
                    "Take all its randomness from self.seed, or give its answers as a table. "
                    "Those of the last run are in predictions.csv."
                )
                raise input_error(self.entrant.source, cause, remedy)

    def _answers_in(self, folder: Path) -> list[object]:
        """As far as they shape a trial."""
        rows = load_or(folder / self.work / "choices.json", list[dict[str, object]], [])
        return [row.get(name) for row in rows for name in ("frame", "alternatives", "text")]

    def _predict(self, stage: Path) -> list[object]:
        from pipeline.evaluation.predictions import predicted

        if self.entrant.model_file:
            system = make_system(self.entrant, self.current.options.seed)
            assert isinstance(system, StoredSystem)
            system.load(self.current.store.out / self.entrant.model_file)
        else:
            system = self.fit()
        chosen = predicted(self.entrant, system, read_targets(self, TEST))
        self.keep_frame(stage, "choices.json", chosen)
        self.keep(stage, "account.json", {self.part: system.describe()})
        return self._answers_in(stage)


class WritePredictions(Step):
    title = "Putting the predictions into words"
    layer = "evaluation"
    uses = ("lexicon",)
    reads = (*TEST, "choices.json", OWN_WORDS, BORROWING)
    priority = Priority.TRAINING

    def requires(self) -> list[Step]:
        words = [self.step(FindOwnWords), self.step(SelectItems)]
        return [*featurized(self), *predictions(self), *words]

    def choices(self) -> Mapping[str, object]:
        return {"--judged-system": self.current.options.judged_system}

    def context(self) -> object:
        """The systems' order is that of the columns."""
        return list(self.current.lineup)

    def build(self, stage: Path) -> None:
        from pipeline.evaluation.predictions import realized, side_by_side
        from pipeline.formats.tables import write_frame

        chosen = self.read_frame("choices.json")
        own, borrowing = read_materials(self, OWN_WORDS), read_materials(self, BORROWING)
        judged = self.current.options.judged_system.split(",")
        said = realized(chosen, read_targets(self, TEST), own, borrowing, judged)
        write_frame(stage / "predictions.csv", side_by_side(said, self.current.lineup))
        self.keep_frame(stage, "predictions.json", said)


class ScorePredictions(Step):
    title = "Scoring the predictions"
    layer = "evaluation"
    uses = ("simulated",)
    reads = ("predictions.json",)
    preloads = ("pipeline.evaluation.metrics",)

    def requires(self) -> list[Step]:
        return [self.step(WritePredictions)]

    def build(self, stage: Path) -> None:
        from pipeline.evaluation.metrics import score

        chosen = self.read_frame("predictions.json")
        metrics = score(chosen, self.current.lineup, self.settings.simulated)
        self.keep(stage, "scores.json", metrics)
        dump(stage / "metrics.json", metrics.published(), indent=2)


class WriteContexts(Step):
    title = "Writing the items' contexts"
    preloads = ("pipeline.evaluation.predictions",)
    layer = "evaluation"
    uses = ("lexicon",)
    reads = (*TEST, *TRAINING, OWN_WORDS)

    def requires(self) -> list[Step]:
        return [*featurized(self), self.step(FindOwnWords)]

    def context(self) -> object:
        return self.current.pictures

    def build(self, stage: Path) -> None:
        from pipeline.evaluation.predictions import context_lines

        parts = {"contexts": (TEST, read_materials(self, OWN_WORDS)), "training": (TRAINING, None)}
        for name, (part, materials) in parts.items():
            lines = context_lines(read_targets(self, part), materials)
            with (stage / f"{name}.jsonl").open("wb") as file:
                file.writelines(msgspec.json.encode(line) + b"\n" for line in lines)


class CrossValidate(_UsesSystems):
    """One fold of one variant; `part` is `<variant>-<fold>`."""

    title = "Cross-validating"
    reads = (*TRAINING, *TEST)

    @property
    def variant(self) -> str:
        return self.part.rpartition("-")[0]

    @property
    def entrants(self) -> Lineup:
        trained = trained_in(self.variant, self.current.lineup)
        return {name: each for name, each in trained.items() if not each.is_own_class}

    def build(self, stage: Path) -> None:
        from pipeline.evaluation.cross_validation import run_fold

        number = int(self.part.rpartition("-")[2])
        corpus, seed = read_targets(self, TRAINING, TEST), self.current.options.seed
        fold = run_fold(self.entrants, corpus, self.variant, number, seed)
        self.keep_frame(stage, "fold.json", fold)


class CrossValidateOwn(CrossValidate):
    """A user's class, apart from the systems that need not run again; `part` is `<name>-<fold>`."""

    variant = USUAL

    @property
    def entrants(self) -> Lineup:
        name = self.part.rpartition("-")[0]
        return {name: self.current.lineup[name]}


class SummarizeAnalyses(Step):
    """Runs even if none is asked for, to remove the results of those that no longer are."""

    title = "Gathering the results"
    layer = "evaluation"
    uses = ("simulated",)
    reads = ("fold.json",)

    def requires(self) -> list[Step]:
        variants = variants_for(self.current.options.analyses)
        own = [name for name, each in self.current.lineup.items() if each.is_own_class and variants]
        folds = (
            self.step(kind, f"{part}-{fold}")
            for kind, parts in ((CrossValidate, variants), (CrossValidateOwn, own))
            for part in parts
            for fold in range(FOLDS)
        )
        return [self.step(ScorePredictions), *folds]

    def choices(self) -> Mapping[str, object]:
        return {"--analyses": self.current.options.analyses}

    def context(self) -> object:
        """The systems' order is that of the columns."""
        return list(self.current.lineup)

    def build(self, stage: Path) -> None:
        if self.current.options.analyses:
            from pipeline.evaluation.cross_validation import held_out_choices, summarize
            from pipeline.formats.tables import write_frame

            folds = self.read_frame("fold.json")
            analyses = summarize(folds, self.current.lineup, self.settings.simulated)
            self.keep(stage, "cross-validation.json", analyses)
            dump(stage / "analyses.json", analyses.published(), indent=2)
            write_frame(stage / "cv-predictions.csv", held_out_choices(folds, self.current.lineup))


def predictions(step: Step) -> list[Step]:
    return [step.step(Predict, name) for name in step.current.lineup]
