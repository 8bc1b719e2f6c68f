"""Tables and charts of the judges' answers to one key."""

from collections.abc import Iterator
from functools import partial

from pipeline.questions.prefer.audit import Blindness, Guesses
from pipeline.questions.prefer.results import (
    Comparison,
    Figures,
    JudgeChoices,
    QuestionResults,
    Scores,
)
from pipeline.report import paper
from pipeline.report.judges import exclusions, judge_label, rate_estimate, source_label, titles
from pipeline.report.plots import PALETTE, Plot, plotted, points_with_ranges, stacked_counts
from pipeline.report.table import Cell, Estimate, Number, ReportTable, Style
from pipeline.score.results import Rate

_MEASURES = {
    "System equal or preferred to human": Number(paper.SYSTEM_EQUAL_OR_PREFERRED),
    "Random preferred to system": Number(paper.RANDOM_OVER_SYSTEM),
    "Random preferred to human": Number(paper.RANDOM_OVER_HUMAN),
    "Raw agreement": Number(paper.RAW_AGREEMENT, Style.WHOLE_RATE),
    "Expected agreement": Number(paper.EXPECTED_AGREEMENT, Style.WHOLE_RATE),
    "Kappa": Number(paper.KAPPA, Style.HUNDREDTHS),
    "Krippendorff's alpha": None,
}
_BOTH = ("n (all)", "All pairs", "n (differing)", "Without identical pairs")


def tables(name: str, key: QuestionResults) -> Iterator[ReportTable]:
    scopes = {"": (f"key {name}{exclusions(key)}", key.results)}
    if everyone := key.before_exclusions:
        scopes["-everyone"] = (f"key {name}, before exclusions", everyone)
    for suffix, (scope, scores) in scopes.items():
        yield _ranking_table(f"judges-{name}{suffix}-ranking", scope, scores, key)
        yield _pair_table(f"judges-{name}{suffix}-counts", scope, scores, key)
        yield _main_table(f"judges-{name}{suffix}", scope, scores, key)
    both = _versions(key.results, key)
    yield ReportTable.of(
        f"judges-{name}-parts",
        f"How often {titles(key.system)} {'together ' * key.has_several}did as well as the speaker "
        f"or better, in parts of {scopes[''][0]}, with 95% intervals.",
        ("Items", *_BOTH[-2 * len(both) :]),
        [
            [label, *(cell for figures in both for cell in _part(getattr(figures, part)))]
            for part, label in (
                ("doubly_judged", "Answered by two judges"),
                ("borrowed", "With the speaker's modifier"),
                ("not_borrowed", "Without the speaker's modifier"),
            )
        ],
    )
    yield ReportTable.of(
        f"judges-{name}-each",
        f"Each judge of key {name}. Side bias is a binomial test of option 1 against option 2.",
        (
            "Judge",
            "Trials",
            "Answered",
            "Disputed",
            "Owed",
            "Option 1",
            "Option 2",
            "Equal",
            "Side bias p",
            "Median seconds",
            "Identical pairs",
            "Of these, called equal",
        ),
        [_judge_row(judge) for judge in key.judges],
        latex_omits=["Trials", "Disputed", "Owed"],
    )


def blindness_table(blindness: Blindness) -> ReportTable:
    def cells(guesses: Guesses) -> tuple[int, Estimate]:
        interval = guesses.interval if guesses.decided else None
        return round(guesses.decided), Estimate(guesses.share, Style.RATE, interval)

    return ReportTable.of(
        "blindness",
        "How often a guesser that never reads the dialog before the gap finds the speaker's "
        "option, with 95% intervals. The control is the mean of all the ways to shuffle the "
        "speakers' own frames among the items.",
        ("Against", "Going by", "Pairs", "Found", "Pairs (control)", "Found (control)", "Control"),
        [
            (source, title, *cells(real), *cells(control), str(control.verdict))
            for source, title, real, control in blindness.rows()
        ],
        latex_omits=["Control"],
    )


def _versions(scores: Scores, key: QuestionResults) -> list[Figures]:
    """With identical pairs only where judges had them all."""
    return [scores.with_identical] * (key.protocol == "paper") + [scores.without_identical]


def _ranking_table(name: str, scope: str, scores: Scores, key: QuestionResults) -> ReportTable:
    versions = [
        {each.source: rate_estimate(each.rate, Style.STRENGTH) for each in figures.ranking}
        for figures in _versions(scores, key)
    ]
    return ReportTable.of(
        name,
        f"The judges' ranking of the speaker, a random frame, {titles(key.system)} for {scope}: "
        "Bradley-Terry strengths, with 95% intervals.",
        ("Source", *_BOTH[1::2][-len(versions) :]),
        [(source_label(key, s), *(each.get(s) for each in versions)) for s in versions[0]],
    )


def _pair_table(name: str, scope: str, scores: Scores, key: QuestionResults) -> ReportTable:
    both = {"differing": scores.without_identical, "all": scores.with_identical}
    return ReportTable.of(
        name,
        f"The judges' choices on {titles(key.system)} for {scope}. The lead is wins less losses, "
        "in points; its 95% interval and p have Bonferroni's correction for the number of "
        "comparisons given."
        + " All pairs take in the identical ones that were not sent."
        * bool(key.unsent),
        (
            "Source",
            "Verdict",
            "Against",
            "Pairs",
            "Won",
            "Tied",
            "Lost",
            "Lead",
            "p",
            "Corrected for",
        ),
        [
            (
                source_label(key, pair.sources[0]),
                pair.verdict,
                key.title(pair.sources[1]),
                which,
                pair.first,
                pair.equal + pair.unsent,
                pair.second,
                rate_estimate(pair.lead, Style.POINTS),
                Number(pair.p, Style.P),
                pair.among,
            )
            for which, figures in both.items()
            for pair in figures.pairs
        ],
        latex_omits=["Verdict"],
    )


def _main_table(name: str, scope: str, scores: Scores, key: QuestionResults) -> ReportTable:
    every: list[tuple[Cell, Cell]] = [*_measured(scores.with_identical)]
    if key.protocol != "paper":
        every[3:] = [(None, None)] * len(every[3:])
    measured = zip(_MEASURES.items(), every, _measured(scores.without_identical), strict=True)
    rows = [(label, *one, *other, quoted) for (label, quoted), one, other in measured]
    if key.has_several:
        caption = f"The judges' agreement on {titles(key.system)} for {scope}, with 95% intervals."
        kept = 2 * len(_versions(scores, key))
        agreement = ((row[0], *row[-1 - kept : -1]) for row in rows[3:])
        return ReportTable.of(name, caption, ("Measure", *_BOTH[-kept:]), agreement)
    caption = (
        f"The judges' preferences and agreement for {scope}, with 95% intervals. “System” is "
        f"{titles(key.system)}. For preferences n counts trials; for agreement, items that two "
        "judges answered."
    )
    if key.protocol != "paper":
        caption += (
            " The strict protocol holds identical pairs back. “All pairs” counts those as ties, "
            "as the paper does. Its gaps, options and context differ from the paper's."
        )
    return ReportTable.of(name, caption, ("Measure", *_BOTH, paper.COLUMN), rows)


def _measured(figures: Figures) -> list[tuple[int, Estimate]]:
    """In the order of `_MEASURES`."""
    main, *with_random = vars(figures.comparisons).values()
    agreement = figures.agreement
    kappa = Rate(agreement.kappa, agreement.kappa_interval)
    alpha = Rate(agreement.alpha, agreement.alpha_interval)
    return [
        _part(main),
        *((each.n + each.unsent, rate_estimate(each.second_preferred)) for each in with_random),
        (agreement.pairs, rate_estimate(Rate(agreement.raw, agreement.raw_interval))),
        (agreement.pairs, Estimate(agreement.expected)),
        (agreement.pairs, rate_estimate(kappa, Style.HUNDREDTHS)),
        (agreement.pairs, rate_estimate(alpha, Style.HUNDREDTHS)),
    ]


def _part(comparison: Comparison) -> tuple[int, Estimate]:
    return comparison.n + comparison.unsent, rate_estimate(comparison.first_or_equal)


def _judge_row(judge: JudgeChoices) -> list[Cell]:
    return [
        judge_label(judge),
        judge.trials,
        judge.answered,
        judge.disputed,
        sum(judge.owed.values()),
        judge.option_1,
        judge.option_2,
        judge.equal,
        Number(judge.side_bias_p, Style.P),
        Number(judge.median_seconds, Style.TENTHS),
        judge.identical,
        judge.identical_called_equal,
    ]


def plots(name: str, key: QuestionResults) -> Iterator[Plot]:
    figures, which = key.shown, "All answers" if key.protocol == "paper" else "Pairs that differ"
    if pairs := [
        (" vs ".join(source_label(key, s) for s in p.sources), (p.first, p.equal, p.second))
        for p in figures.pairs
    ]:
        colours = {"first won": PALETTE[0], "equal": PALETTE[4], "second won": PALETTE[1]}
        draw = partial(stacked_counts, pairs, colours, which + exclusions(key))
        yield plotted(f"judges-{name}", "The judges' choices", key.simulated, draw)
    if ranked := [
        (source_label(key, each.source), rate_estimate(each.rate, Style.STRENGTH))
        for each in figures.ranking
    ]:
        title, label = "The judges' ranking", "Strength, with 95% intervals"
        points = partial(points_with_ranges, ranked, label + exclusions(key))
        yield plotted(f"judges-{name}-ranking", title, key.simulated, points)
