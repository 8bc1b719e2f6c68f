"""Tables of the judges' answers to one key."""

from collections.abc import Iterator

from pipeline.report import paper
from pipeline.report.table import Cell, Estimate, Number, ReportTable, Style
from pipeline.scoring.results import Comparison, Figures, JudgeResults, KeyResults, Rate, Scores
from pipeline.study.blindness import Blindness, Guesses

_MEASURES = {
    "System equal or preferred to human": Number(paper.SYSTEM_EQUAL_OR_PREFERRED),
    "Random preferred to system": Number(paper.RANDOM_OVER_SYSTEM),
    "Random preferred to human": Number(paper.RANDOM_OVER_HUMAN),
    "Raw agreement": Number(paper.RAW_AGREEMENT, Style.WHOLE_RATE),
    "Expected agreement": Number(paper.EXPECTED_AGREEMENT, Style.WHOLE_RATE),
    "Kappa": Number(paper.KAPPA, Style.KAPPA),
}
_BOTH = ("n (all)", "All pairs", "n (differing)", "Without identical pairs")


def judge_tables(name: str, key: KeyResults) -> Iterator[ReportTable]:
    after = " after exclusions" if key.before_exclusions else ""
    yield _main_table(f"judges-{name}", f"key {name}{after}", key.results)
    if everyone := key.before_exclusions:
        scope = f"key {name} before exclusions"
        yield _main_table(f"judges-{name}-everyone", scope, everyone)
    both = (key.results.with_identical, key.results.without_identical)
    yield ReportTable.of(
        f"judges-{name}-counts",
        f"The choices in each comparison of key {name}{after}.",
        ("Comparison", "Pairs", "Trials", "First preferred", "Equal", "Second preferred"),
        [
            (label, pairs, each.n, each.first, each.equal, each.second)
            for pairs, figures in zip(("all", "without identical"), both, strict=True)
            for label, each in comparisons(figures).items()
        ],
    )
    yield ReportTable.of(
        f"judges-{name}-parts",
        f"System equal or preferred to human in parts of key {name}{after}, with 95% intervals.",
        ("Items", *_BOTH),
        [
            [label, *(cell for figures in both for cell in _part(getattr(figures, part)))]
            for part, label in (
                ("doubly_judged", "Answered by both of their judges"),
                ("borrowed", "With the speaker's modifier"),
                ("not_borrowed", "Without the speaker's modifier"),
            )
        ],
    )
    yield ReportTable.of(
        f"judges-{name}-each",
        f"Each judge of key {name}. Side bias is a binomial test of option 1 against option 2.",
        (
            *("Judge", "Trials", "Answered", "Disputed", "Owed", "Option 1", "Option 2", "Equal"),
            *("Side bias p", "Median seconds", "Identical pairs", "Of these, called equal"),
        ),
        [_judge_row(judge) for judge in key.judges],
    )
    yield ReportTable.of(
        f"judges-{name}-about",
        f"What the judges of key {name} said about themselves.",
        ("Judge", "Question", "Answer"),
        [(_judge_label(judge), *reply) for judge in key.judges for reply in judge.about.items()],
    )


def blindness_table(blindness: Blindness) -> ReportTable:
    def cells(guesses: Guesses) -> tuple[int, Estimate]:
        return guesses.decided, Estimate(
            guesses.share, Style.RATE, guesses.interval if guesses.decided else None
        )

    control = blindness.control.by_title
    return ReportTable.of(
        "blindness",
        "How often a guesser that never reads the dialog finds the speaker's option, with 95% "
        "intervals. The control shuffles the speakers' own frames among the items.",
        ("Guessing by", "Pairs decided", "Found", "Decided (control)", "Found (control)"),
        [(by, *cells(each), *cells(control[by])) for by, each in blindness.by_title.items()],
    )


def comparisons(figures: Figures) -> dict[str, Comparison]:
    return {
        "System against human": figures.comparisons.system_vs_human,
        "System against random": figures.comparisons.system_vs_random,
        "Human against random": figures.comparisons.human_vs_random,
    }


def rate_estimate(rate: Rate, style: Style = Style.RATE) -> Estimate:
    bounds = rate.interval
    return Estimate(rate.value, style, (bounds.low, bounds.high) if bounds else None)


def _main_table(name: str, scope: str, analysis: Scores) -> ReportTable:
    measured = (_measured(analysis.with_identical), _measured(analysis.without_identical))
    return ReportTable.of(
        name,
        f"The judges' preferences and agreement for {scope}, with 95% intervals. "
        "For preferences n counts trials; for agreement, items that two judges answered.",
        ("Measure", *_BOTH, paper.COLUMN),
        [
            (label, *every, *differing, quoted)
            for (label, quoted), every, differing in zip(_MEASURES.items(), *measured, strict=True)
        ],
    )


def _measured(figures: Figures) -> list[tuple[int, Estimate]]:
    """In the order of `_MEASURES`."""
    main, *with_random = comparisons(figures).values()
    agreement = figures.agreement
    kappa = Rate(agreement.kappa, agreement.kappa_interval)
    return [
        _part(main),
        *((each.n, rate_estimate(each.second_preferred)) for each in with_random),
        (agreement.pairs, rate_estimate(Rate(agreement.raw, agreement.raw_interval))),
        (agreement.pairs, Estimate(agreement.expected)),
        (agreement.pairs, rate_estimate(kappa, Style.KAPPA)),
    ]


def _part(comparison: Comparison) -> tuple[int, Estimate]:
    return comparison.n, rate_estimate(comparison.first_or_equal)


def _judge_label(judge: JudgeResults) -> str:
    return f"{judge.judge} (excluded)" if judge.excluded else judge.judge


def _judge_row(judge: JudgeResults) -> list[Cell]:
    return [
        *(_judge_label(judge), judge.trials, judge.answered, judge.disputed),
        *(sum(judge.owed.values()), judge.option_1, judge.option_2, judge.equal),
        *(Number(judge.side_bias_p, Style.P), Number(judge.median_seconds, Style.SECONDS)),
        *(judge.identical, judge.identical_called_equal),
    ]
