"""The size that a study needs. Its question's simulated judges say what power a design has."""

import math
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from pipeline.design.keys import Protocol

STUDIES = 2000
MOST_ITEMS = 10_000
# The default, the least and the most, and the meaning.
Assumption = tuple[float, float, float, str]
# Simulated studies are drawn so many at a time.
BATCH = 250


@dataclass(frozen=True)
class Plan:
    systems: int
    items: int
    judges: int
    items_per_group: int

    @property
    def groups(self) -> int:
        return math.ceil(self.items / self.items_per_group)


@dataclass(frozen=True)
class Forecast:
    """`goal` and `assumed` are in words. `trials_per_item` counts those that judges get."""

    power_of: Callable[[Plan], float]
    trials_per_item: Callable[[Plan], float]
    goal: str
    assumed: str

    def trials_each(self, plan: Plan) -> int:
        return math.ceil(plan.items * self.trials_per_item(plan) / plan.judges)


class Planner(typing.Protocol):
    # By the name of their option.
    ASSUMPTIONS: Mapping[str, Assumption]

    def forecast(self, assumed: Mapping[str, float], protocol: Protocol) -> Forecast: ...


def smallest_plan(like: Plan, forecast: Forecast, power: float, most_trials: int) -> Plan | None:
    """The fewest whole groups that reach `power`, with judges enough to keep within `most_trials`.

    It has no fewer judges than `like`, and is None beyond `MOST_ITEMS`.
    """

    def sized(groups: int) -> Plan:
        items = groups * like.items_per_group
        plan = replace(like, items=items)
        while forecast.trials_each(plan) > most_trials:
            needed = math.ceil(items * forecast.trials_per_item(plan) / most_trials)
            plan = replace(plan, judges=max(plan.judges + 1, needed))
        return plan

    too_few, enough = 1, 2
    while forecast.power_of(sized(enough)) < power:
        too_few, enough = enough, min(2 * enough, MOST_ITEMS // like.items_per_group)
        if enough <= too_few:
            return None
    while enough - too_few > max(1, enough // 50):
        middle = (too_few + enough) // 2
        if forecast.power_of(sized(middle)) < power:
            too_few = middle
        else:
            enough = middle
    return sized(enough)
