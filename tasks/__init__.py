"""The Luigi tasks: `luigi --module tasks FullPipeline`.

Importing them changes nothing in Luigi, unless the `luigi` command was given one of them to run.
A run with nothing to do must be quick, so each step imports the heavy parts of the library inside
its `build`.
"""

from pipeline.configuration import luigi_files, unreadable
from pipeline.errors import raise_errors

try:
    from tasks.command_line import set_up
except Exception:  # Importing Luigi reads luigi.cfg.
    raise_errors(unreadable(luigi_files()))
    raise
from tasks.goals import (
    Evaluate,
    ExportStimuli,
    ExtractFeatures,
    FullPipeline,
    ScoreJudgments,
    TrainTrees,
)

__all__ = [
    "Evaluate",
    "ExportStimuli",
    "ExtractFeatures",
    "FullPipeline",
    "ScoreJudgments",
    "TrainTrees",
]

set_up([ExtractFeatures, TrainTrees, Evaluate, ExportStimuli, ScoreJudgments, FullPipeline])
