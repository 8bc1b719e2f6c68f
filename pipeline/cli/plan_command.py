"""situref plan: how many items and judges a study needs, and what it asks of each judge."""

import argparse
from collections import defaultdict
from collections.abc import Callable

from pipeline.design.keys import Protocol
from pipeline.design.question import DEFAULT_QUESTION, part_of, question_names
from pipeline.errors import input_error
from pipeline.score.planning import MOST_ITEMS, STUDIES, Assumption, Plan, Planner, smallest_plan

# The default, the least and the most, and the meaning.
_WHOLE = {
    "systems": (1, 1, 20, "how many systems are judged"),
    "items": (300, 1, MOST_ITEMS, "the items that you have, as in --max-items"),
    "judges": (10, 4, 10_000, "the judges that you have"),
    "items-per-group": (10, 1, MOST_ITEMS // 2, "items in a dialog, or in a group of dialogs"),
}
_REAL = {
    "power": (80, 10, 99, "the chance of detecting it that you want, in percent"),
    "seconds": (20, 1, 3600, "what a trial takes"),
    "minutes": (45, 1, 6000, "the most that one judge may be asked for"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name, meanings in _assumptions().items():
        told = (
            f"to {q}, {meaning} (default: {usual})" for q, (usual, *_, meaning) in meanings.items()
        )
        parser.add_argument(
            f"--{name}", type=_within(float, 0, 100), metavar="N", help="; ".join(told)
        )
    for kind, table in ((float, _REAL), (int, _WHOLE)):
        for name, (default, least, most, meaning) in table.items():
            parser.add_argument(
                f"--{name}",
                type=_within(kind, least, most),
                default=default,
                metavar="N",
                help=f"{meaning} (default: {default})",
            )
    parser.add_argument(
        "--protocol",
        type=str.lower,
        choices=[str(each) for each in Protocol],
        default=Protocol.STRICT,
        help="strict sends no trial whose answer is known, which saves time (default: strict)",
    )
    parser.add_argument(
        "--question",
        type=str.lower,
        choices=question_names(),
        default=DEFAULT_QUESTION,
        help=f"what judges are asked (default: {DEFAULT_QUESTION})",
    )


def run(options: argparse.Namespace) -> int:
    planner = _planner(options.question)
    forecast = planner.forecast(_assumed(options), Protocol(options.protocol))
    given = Plan(options.systems, options.items, options.judges, options.items_per_group)

    def described(plan: Plan) -> str:
        trials = forecast.trials_each(plan)
        return (
            f"{plan.items:,} items in {plan.groups:,} dialogs or groups, and {plan.judges:,} judges"
            f": power {forecast.power_of(plan):.0%}. Each judge has {trials:,} trials, about "
            f"{trials * options.seconds / 60:.0f} minutes."
        )

    print(f"To detect {forecast.goal}.")
    print(f"Your design: {described(given)}", flush=True)
    most_trials = max(1, int(60 * options.minutes / options.seconds))
    needed = smallest_plan(given, forecast, options.power / 100, most_trials)
    beyond = f"more than {MOST_ITEMS:,} items. More judges, or smaller groups, may help."
    print(f"Needed for {options.power:g}%: {described(needed) if needed else beyond}")
    print(
        f"From {STUDIES:,} simulated studies of {options.systems} system(s), with the report's "
        f"test. Assumed: {forecast.assumed}; {options.seconds:g} s a trial. "
        "Replace these with a pilot's: see --help."
    )
    return 0


def _assumptions() -> dict[str, dict[str, Assumption]]:
    """By option, and then by question."""
    found: dict[str, dict[str, Assumption]] = defaultdict(dict)
    for question in question_names():
        for name, assumption in _planner(question).ASSUMPTIONS.items():
            found[name][question] = assumption
    return found


def _assumed(options: argparse.Namespace) -> dict[str, float]:
    assumed = {}
    for name, meanings in _assumptions().items():
        given = getattr(options, name.replace("-", "_"))
        if own := meanings.get(options.question):
            usual, least, most, meaning = own
            assumed[name] = usual if given is None else given
            if not least <= assumed[name] <= most:
                remedy = f"Give a number from {least:g} to {most:g}."
                raise input_error(f"--{name}", f"it is {meaning}, and cannot be {given:g}", remedy)
        elif given is not None:
            remedy = f"Leave it out, or give --question {' or '.join(meanings)}."
            raise input_error(
                f"--{name}", f"it has no part in a plan to {options.question}", remedy
            )
    return assumed


def _planner(question: str) -> Planner:
    planner: Planner = part_of(question, "simulation")
    return planner


def _within(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            raise argparse.ArgumentTypeError(f"give a number from {least:,} to {most:,}")
        return value

    return number
