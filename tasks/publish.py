"""The report, and the manifest of all that a run read and wrote."""

from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from pipeline.build.code import LANGUAGE_MODEL_LIBRARIES, versions
from pipeline.build.files import dump
from pipeline.build.manifest import FORMAT, MANIFEST, Manifest, recorded_files
from pipeline.corpus.dialog import Dialog
from pipeline.design.items import Item, Selection
from pipeline.design.keys import Key
from pipeline.design.question import part_of
from pipeline.errors import Problem
from pipeline.evaluation.results import Analyses, Metrics
from pipeline.features.census import Census
from pipeline.score.results import Judgments
from pipeline.systems.chat.account import ChatAccount
from pipeline.systems.lineup import TREES
from tasks.corpus import LearnSegmenter, WriteTables, by_name, featurized
from tasks.items import SelectItems
from tasks.step import Step
from tasks.study import DesignTrials, ScoreAnswers, WriteBundles
from tasks.systems import (
    CrossValidate,
    ScorePredictions,
    SummarizeAnalyses,
    Train,
    WriteContexts,
    WritePredictions,
    predictions,
)


class DrawTrees(Step):
    title = "Drawing the trees"
    layer = "report"
    reads = (TREES.model_file,)
    preloads = (
        "pipeline.report.page",
        *(f"matplotlib.backends.backend_{b}" for b in ("svg", "pdf")),
    )

    def requires(self) -> list[Step]:
        return [self.step(Train, TREES.name)]

    def build(self, stage: Path) -> None:
        from pipeline.generation.cascade import Model
        from pipeline.report.tree_drawing import tree_plots

        self.keep(stage, "drawings.json", tree_plots(self.read(TREES.model_file, Model)))


class WriteReport(Step):
    title = "Writing the report"
    layer = "questions"
    uses = (
        "name",
        "credit",
        "simulated",
        "times",
        "groups",
        "directors",
        "tracks",
        "language",
        "lexicon",
    )
    reads = (
        "census.json",
        "boundaries.json",
        TREES.model_file,
        "scores.json",
        "predictions.json",
        "account.json",
        "chat.json",
        "cross-validation.json",
        "test-dialogs.json",
        "items.json",
        "selection.json",
        "key.json",
        "judgments.json",
        "warnings.json",
        "drawings.json",
        "blindness.json",
    )

    def requires(self) -> list[Step]:
        results = (
            WriteTables,
            LearnSegmenter,
            WritePredictions,
            ScorePredictions,
            SummarizeAnalyses,
        )
        study = (SelectItems, DesignTrials, WriteBundles, ScoreAnswers)
        systems = (self.step(Train, TREES.name), self.step(DrawTrees), *predictions(self))
        return [*featurized(self), *systems, *map(self.step, (*results, *study))]

    def choices(self) -> Mapping[str, object]:
        return {"the parser": self.current.parser_versions}

    def files(self) -> Iterable[str]:
        return self.current.language_files

    def build(self, stage: Path) -> None:
        from pipeline.bundle.translation import load_translation
        from pipeline.discourse.segmenter_training import SegmenterScores
        from pipeline.generation.cascade import Model
        from pipeline.report.data import ReportData
        from pipeline.report.page import write_report
        from pipeline.report.plots import Plot

        key, judged = self.read("key.json", Key), self.read_optional("judgments.json", dict)
        judgments = Judgments.of(judged) if judged else None
        # The method describes the key that has answers, which may be an earlier one.
        asked = judgments.keys[judgments.key] if judgments and judgments.key else key
        language = load_translation(self.current.corpus, self.settings.language, asked.question)
        data = ReportData(
            settings=self.settings,
            census=self.read("census.json", dict[str, Census]),
            boundaries=self.read_optional("boundaries.json", SegmenterScores),
            lineup=self.current.lineup,
            model=self.read(TREES.model_file, Model),
            drawings=self.read("drawings.json", list[Plot]),
            metrics=self.read("scores.json", Metrics),
            analyses=self.read_optional("cross-validation.json", Analyses),
            predictions=self.read_frame("predictions.json"),
            accounts=ChainMap(*self.read_each("account.json", dict[str, str])),
            chats=ChainMap(*self.read_each("chat.json", dict[str, ChatAccount])),
            items=self.read("items.json", dict[str, Item]),
            dialogs=by_name(self.read_joined("test-dialogs.json", list[Dialog])),
            selection=self.read("selection.json", Selection),
            key=key,
            blindness=self.read("blindness.json", part_of(key.question, "audit").Blindness),
            judgments=judgments,
            warnings=self.read_joined("warnings.json", list[Problem]),
            parser=f"{model.name} {model.version}" if (model := self.current.parser) else "",
            texts=language.texts,
        )
        write_report(data, stage)


class WriteManifest(Step):
    """The last step. It also clears away what steps that no longer exist have left."""

    title = "Writing the manifest"
    layer = "report"

    def requires(self) -> list[Step]:
        return [self.step(WriteReport), self.step(WriteContexts)]

    def context(self) -> object:
        return self._manifest()

    def files(self) -> Iterable[str]:
        return ["corpus/corpus.toml"]

    def build(self, stage: Path) -> None:
        store, manifest = self.current.store, self._manifest()
        # Folds take long, and are kept in case the analyses are asked for again.
        folds = [step for step in store.steps() if step.startswith(CrossValidate.__name__)]
        store.keep_only([self.name, *(step.name for step in self.needed()), *folds])
        dump(stage / MANIFEST, manifest, indent=2)

    def _manifest(self) -> Manifest:
        run = self.current
        records = [run.store.record(step.name) for step in self.needed()]
        inputs, outputs = recorded_files(records)
        inputs |= {name: digest for name in self.files() if (digest := run.store.digest(name))}
        folders = ("corpus", "out", "study", "own_system")
        options = {name: value for name, value in vars(run.options).items() if name not in folders}
        options["test_dialogs"] = sorted(run.test_dialogs)
        if Path(pretrained := run.options.language_model).is_absolute():
            options["language_model"] = Path(pretrained).name
        # Whoever knows these can claim a payment.
        settings = replace(
            run.settings, study=replace(run.settings.study, completion_code="", return_url="")
        )
        if run.parser and Path(settings.parser).is_absolute():
            settings = replace(settings, parser=run.parser.name)
        used = versions(*LANGUAGE_MODEL_LIBRARIES if pretrained else ()) | run.parser_versions
        used |= run.hub_versions
        return Manifest(FORMAT, used, options, settings, inputs, outputs)
