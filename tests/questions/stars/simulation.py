import random

from pipeline.score.planning import STUDIES, Forecast

ASSUMPTIONS = {"stars": (0.2, 0.01, 2, "the difference in stars to detect")}


def forecast(assumed, _):
    def power_of(plan):
        draw, lead = random.Random(0), assumed["stars"] * plan.items**0.5
        return sum(draw.gauss(lead, 1) > 1.96 for _ in range(STUDIES)) / STUDIES

    return Forecast(power_of, lambda _: 2, f"{assumed['stars']:g} stars", "a spread of one star")
