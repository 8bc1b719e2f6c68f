"""A simulated judge's rating is a source's mean, plus all that makes ratings vary."""

from collections.abc import Mapping

from pipeline.evaluation.jackknife import Array
from pipeline.questions.rate.trials import REPEATS
from pipeline.score.planning import Assumption, Forecast
from pipeline.score.simulation import SHARES, forecast_of

ASSUMPTIONS: Mapping[str, Assumption] = {
    "difference": (0.3, 0.01, 6, "the difference of two means to detect, in points of the scale"),
    "spread": (1.5, 0.1, 3, "the standard deviation of one source's ratings"),
    **SHARES,
}


def forecast(assumed: Mapping[str, float], _: object) -> Forecast:
    difference, spread = assumed["difference"], assumed["spread"]

    def judge(drawn: Array, is_speakers: Array) -> Array:
        return spread * drawn + difference * is_speakers

    goal = f"{difference:g} points between a system and the speaker, with a spread of {spread:g}"
    return forecast_of(judge, REPEATS, assumed, goal)
