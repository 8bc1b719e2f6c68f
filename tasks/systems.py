"""From targets to each system's model, its predictions and their metrics."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import msgspec

from pipeline.build.code import LANGUAGE_MODEL_LIBRARIES, version_of
from pipeline.build.files import dump, load, load_or
from pipeline.corpus.dialog import Dialog
from pipeline.design.question import form_of
from pipeline.errors import input_error
from pipeline.evaluation.results import FOLDS, USUAL, trained_in, variants_for
from pipeline.systems.lineup import TREES, Entrant, Lineup, make_system
from pipeline.systems.protocol import StoredSystem, System
from tasks.corpus import FEATURE_SETTINGS, TEST, TRAINING, featurized, read_targets
from tasks.items import (
    BORROWING,
    OWN_WORDS,
    WORDSTOCK,
    FindOwnWords,
    LearnWords,
    SelectItems,
    read_materials,
)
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
        classes = [each.source for each in self.entrants.values() if not each.is_file]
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
    reads = (*TRAINING, WORDSTOCK)

    def requires(self) -> list[Step]:
        """The live generator's model has the words too."""
        return [*featurized(self), *[self.step(LearnWords)] * (self.part == TREES.name)]

    @property
    def title(self) -> str:  # type: ignore[override]
        return f"Training {self.entrant.title}"

    def build(self, stage: Path) -> None:
        from pipeline.generation.cascade import add_words
        from pipeline.generation.wordstock import Wordstock

        system = self.fit()
        assert isinstance(system, StoredSystem)
        system.save(stage / self.entrant.model_file, self.settings)
        if words := self.read_optional(WORDSTOCK, Wordstock):
            add_words(stage / self.entrant.model_file, words)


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

    def build(self, stage: Path) -> Iterable[str] | None:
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
        return None

    def _answers_in(self, folder: Path) -> list[object]:
        """As far as they shape a trial."""
        rows = load_or(folder / self.work / "choices.json", list[dict[str, object]], [])
        return [row.get(name) for row in rows for name in ("frame", "alternatives", "text")]

    def _predict(self, stage: Path) -> list[object]:
        if self.entrant.model_file:
            system = make_system(self.entrant, self.current.options.seed)
            assert isinstance(system, StoredSystem)
            system.load(self.current.store.out / self.entrant.model_file)
        else:
            system = self.fit()
        self._keep_choices(stage, system)
        return self._answers_in(stage)

    def _keep_choices(self, stage: Path, system: System) -> None:
        from pipeline.evaluation.predictions import predicted

        chosen = predicted(self.entrant, system, read_targets(self, TEST))
        self.keep_frame(stage, "choices.json", chosen)
        self.keep(stage, "account.json", {self.part: system.describe()})


class AskChatModel(Predict):
    """The study keeps the replies, so building this again asks only for what is new."""

    title = "Asking a chat model"
    uses = ("lexicon", "language", "scene", "study")
    priority = Priority.BEFORE_ALL
    halts = True

    def context(self) -> object:
        return self.current.pictures

    def files(self) -> Iterable[str]:
        return [*super().files(), *self.current.language_files]

    def build(self, stage: Path) -> Iterable[str]:
        from pipeline.systems.chat.system import ChatSystem
        from pipeline.systems.situations import frames_of, situations_of

        run, training = self.current, read_targets(self, TRAINING)
        file, seed = Path(self.entrant.source), run.options.seed
        system = ChatSystem(seed, file, self.settings, run.corpus, run.study)
        system.fit(situations_of(training), frames_of(training.targets))
        self._keep_choices(stage, system)
        self.keep(stage, "chat.json", {self.part: system.account})
        self.keep(stage, "exchanges.json", sorted(set(system.names.values())))
        return [f"corpus/{path}" for path in system.pictures]

    def watch(self) -> Iterable[str]:
        """Deleting a reply is how a user asks again."""
        names = load(self.current.store.out / self.work / "exchanges.json", list[str])
        return [f"study/{name}" for name in names]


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
        options = self.current.options
        return {"--judged-system": options.judged_system, "--question": options.question}

    def context(self) -> object:
        """The systems' order is that of the columns."""
        return list(self.current.lineup)

    def build(self, stage: Path) -> None:
        from pipeline.evaluation.predictions import realized, side_by_side
        from pipeline.formats.tables import write_frame

        chosen = self.read_frame("choices.json")
        own, borrowing = read_materials(self, OWN_WORDS), read_materials(self, BORROWING)
        judged, form = self.current.options.judged_system, form_of(self.current.options.question)
        test = read_targets(self, TEST)
        said = realized(chosen, test, own, borrowing, judged.split(","), form.MAY_BORROW)
        write_frame(stage / "predictions.csv", side_by_side(said, self.current.lineup))
        self.keep_frame(stage, "predictions.json", said)


class AskListener(Step):
    title = "Asking the model listener"
    layer = "evaluation"
    uses = ("lexicon", "scene")
    reads = (*TEST, TRAINING[1], "predictions.json")

    def requires(self) -> list[Step]:
        return [*featurized(self), self.step(WritePredictions)]

    def build(self, stage: Path) -> None:
        from pipeline.evaluation.listening import listened
        from pipeline.formats.tables import write_frame

        said, test = self.read_frame("predictions.json"), read_targets(self, TEST)
        training = self.read_joined(TRAINING[1], list[Dialog])
        found = listened(said, test, training, self.settings.scene)
        write_frame(stage / "listener.csv", found)
        self.keep_frame(stage, "listened.json", found)


class ScorePredictions(Step):
    title = "Scoring the predictions"
    layer = "evaluation"
    uses = ("simulated",)
    reads = ("predictions.json", "listened.json")
    preloads = ("pipeline.evaluation.metrics",)

    def requires(self) -> list[Step]:
        return [self.step(WritePredictions), self.step(AskListener)]

    def build(self, stage: Path) -> None:
        from pipeline.evaluation.metrics import listener_scores, score

        chosen = self.read_frame("predictions.json")
        metrics = score(chosen, self.current.lineup, self.settings.simulated)
        found = listener_scores(self.read_frame("listened.json"), self.current.lineup)
        metrics = replace(metrics, listener=found)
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
    lineup = step.current.lineup.items()
    return [step.step(AskChatModel if each.is_chat else Predict, name) for name, each in lineup]
