"""The Luigi tasks: `luigi --module tasks FullPipeline`.

Importing them changes nothing in Luigi, unless the `luigi` command was given one of them to run.
A run with nothing to do must be quick, so each step imports the heavy parts of the library inside
its `build`.
"""

from tasks.command_line import on_import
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

on_import()
