"""A simulated judge finds the target when luck, the item and the source add up to enough."""

from collections.abc import Mapping

import numpy as np
from scipy.special import ndtri

from pipeline.errors import input_error
from pipeline.evaluation.jackknife import Array
from pipeline.score.planning import Assumption, Forecast
from pipeline.score.simulation import SHARES, forecast_of

ASSUMPTIONS: Mapping[str, Assumption] = {
    "difference": (10, 1, 98, "the loss of accuracy to detect, in points"),
    "accuracy": (80, 2, 99, "the percentage of the speaker's targets that judges find"),
    **SHARES,
}


def forecast(assumed: Mapping[str, float], _: object) -> Forecast:
    speaker, system = assumed["accuracy"], assumed["accuracy"] - assumed["difference"]
    if system <= 0:
        cause = "--difference is no less than --accuracy"
        raise input_error("situref plan", cause, "Give a smaller one.")

    def judge(drawn: Array, is_speakers: Array) -> Array:
        return np.asarray(drawn < ndtri(np.where(is_speakers, speaker, system) / 100))

    goal = f"that a system's targets are found in {system:g}%, and the speaker's in {speaker:g}%"
    return forecast_of(judge, 0, assumed, goal)
