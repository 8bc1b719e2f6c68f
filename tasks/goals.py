"""The tasks that users ask for, or require from their own. Each runs the pipeline up to a stage.

The steps behind them are imported late, which keeps them out of Luigi's flags and its help.
"""

from pathlib import Path
from typing import Any, ClassVar

import luigi
from luigi.format import UTF8

from pipeline.configuration import FOLDERS
from pipeline.design.options import StudyOptions
from pipeline.systems.lineup import TREES
from tasks.command_line import set_up
from tasks.options import folder_of, option, switch

_USUAL = StudyOptions()


class SiturefGoal(luigi.Task):
    """`requires` is left to a subclass: what it names runs first, and may make the corpus."""

    corpus = option("corpus", "the corpus folder", FOLDERS["corpus"])
    out = option("out", "the folder for results, which a run can make again", FOLDERS["out"])
    study = option("study", "the folder for keys and answers; keep it", FOLDERS["study"])
    test_dialogs = option(
        "test_dialogs", "the dialogs to test on (default: the corpus's own choice, else a third)"
    )
    question = option("question", "What judges are asked", _USUAL.question)
    protocol = option("protocol", "strict, or paper to replicate the paper", _USUAL.protocol)
    seed = option("seed", "for folds, items, random frames and the sides of trials", _USUAL.seed)
    judges = option("judges", "how many judges, at least 4", _USUAL.judges)
    max_items = option(
        "max_items", "the most items to judge, from dialogs drawn whole", _USUAL.max_items
    )
    zip = switch("zip", "also pack each bundle, for sending")
    analyses = option(
        "analyses", "slow extras: cross-validation, ablation, learning-curve, shuffled or all"
    )
    own_system = option("own_system", "your generators: A=chat.toml,B=table.csv,C=module:MySystem")
    judged_system = option(
        "judged_system", "whose texts to judge: any models, or your own", _USUAL.judged_system
    )
    exclude_judges = option("exclude_judges", "also score without these judges")
    language_model = option(
        "language_model", "also fine-tune this causal model, as `lm`: a hub name or a folder"
    )

    stage: ClassVar[str]
    result: ClassVar[str]

    @classmethod
    def get_param_values(cls, params: Any, args: Any, kwargs: Any) -> Any:
        """The first that Luigi asks of a task that it is about to make."""
        set_up(_GOALS)
        return super().get_param_values(params, args, kwargs)  # type: ignore[no-untyped-call]

    def output(self) -> luigi.LocalTarget:
        return luigi.LocalTarget(Path(folder_of(self.param_kwargs, "out"), self.result), UTF8)

    def complete(self) -> bool:
        """Luigi asks this first, which is where a run begins."""
        from tasks.session import is_complete

        return is_complete(self, self.stage)

    def _requires(self) -> list[luigi.Task]:
        """Luigi's hook for a task whose subclasses override `requires`."""
        from tasks.session import work_for

        return [work_for(self, self.stage)]

    def run(self) -> None:
        """The steps have done the work."""


class ExtractFeatures(SiturefGoal):
    """Read the corpus, and write features.csv and units.csv."""

    stage, result = "features", "features.csv"


class TrainTrees(SiturefGoal):
    """Train the trees: model.json and rules.txt."""

    stage, result = "training", TREES.model_file


class Evaluate(SiturefGoal):
    """Predict the test dialogs: predictions.csv and metrics.json."""

    stage, result = "evaluation", "metrics.json"


class ExportStimuli(SiturefGoal):
    """Write the key, and a bundle for each judge."""

    stage, result = "export", "bundles"


class ScoreJudgments(SiturefGoal):
    """Score the answers that have come back: judgments.json."""

    stage, result = "scoring", "judgments.json"


class FullPipeline(SiturefGoal):
    """All of the above, with report.html and manifest.json."""

    stage, result = "report", "report.html"


_GOALS = {goal.__name__ for goal in SiturefGoal.__subclasses__()}
