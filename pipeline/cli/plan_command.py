"""situref plan: how many items and judges a study needs, and what it asks of each judge."""

import argparse
from collections.abc import Callable

from pipeline.errors import input_error
from pipeline.scoring.planning import (
    MOST_ITEMS,
    STUDIES,
    Expectation,
    Plan,
    power_of,
    smallest_plan,
)
from pipeline.study.keys import Protocol

# The default, the least and the most, and the meaning.
_WHOLE = {
    "systems": (1, 1, 20, "how many systems are judged"),
    "items": (300, 1, MOST_ITEMS, "the items that you have, as in --max-items"),
    "judges": (10, 4, 10_000, "the judges that you have"),
    "items-per-group": (10, 1, MOST_ITEMS // 2, "items in a dialog, or in a group of dialogs"),
}
_REAL = {
    "difference": (
        20,
        1,
        99,
        "the lead to detect: wins less losses, in percent of differing pairs",
    ),
    "power": (80, 10, 99, "the chance of detecting it that you want, in percent"),
    "ties": (20, 0, 98, "the percentage of differing pairs that judges call equal"),
    "identical": (35, 0, 99, "the percentage of pairs whose two texts are the same"),
    "group-share": (5, 0, 100, "how much of the variation in preference lies with the group"),
    "item-share": (50, 0, 100, "how much lies with the item"),
    "judge-share": (3, 0, 100, "how much lies with the judge"),
    "seconds": (20, 1, 3600, "what a trial takes"),
    "minutes": (45, 1, 6000, "the most that one judge may be asked for"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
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
        help="strict sends no identical pairs, which saves time (default: strict)",
    )


def run(options: argparse.Namespace) -> int:
    shares = options.group_share, options.item_share, options.judge_share
    if options.difference + options.ties >= 100 or sum(shares) > 100:
        cause = "--difference and --ties, or the three shares, come to more than the whole"
        raise input_error("situref plan", cause, "Give smaller ones.")
    percents = options.difference, options.ties, options.identical, *shares
    expected = Expectation(*(each / 100 for each in percents))
    given = Plan(options.systems, options.items, options.judges, options.items_per_group)
    sent = 1 - expected.identical if options.protocol == Protocol.STRICT else 1.0

    def described(plan: Plan) -> str:
        trials = plan.trials_each(sent)
        return (
            f"{plan.items:,} items in {plan.groups:,} dialogs or groups, and {plan.judges:,} judges"
            f": power {power_of(plan, expected):.0%}. Each judge has {trials:,} trials, about "
            f"{trials * options.seconds / 60:.0f} minutes."
        )

    decided = 100 - options.ties
    print(
        f"To detect a lead of {options.difference:g} points of a system over the speaker: where "
        f"their texts differ, {(decided + options.difference) / 2:g}% wins, {options.ties:g}% ties "
        f"and {(decided - options.difference) / 2:g}% losses."
    )
    print(f"Your design: {described(given)}", flush=True)
    most_trials = max(1, int(60 * options.minutes / options.seconds))
    needed = smallest_plan(given, expected, options.power / 100, most_trials, sent)
    beyond = f"more than {MOST_ITEMS:,} items. More judges, or smaller groups, may help."
    print(f"Needed for {options.power:g}%: {described(needed) if needed else beyond}")
    print(
        f"From {STUDIES:,} simulated studies of {options.systems} system(s), with the report's "
        f"test. Assumed: {options.identical:g}% identical pairs; {options.seconds:g} s a trial; "
        f"{shares[0]:g}% of the variation by group, {shares[1]:g}% by item and {shares[2]:g}% by "
        "judge. Replace these with a pilot's: see --help."
    )
    return 0


def _within(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            raise argparse.ArgumentTypeError(f"give a number from {least:,} to {most:,}")
        return value

    return number
