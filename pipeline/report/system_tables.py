"""Tables of how well each system predicts the speakers' frames, and of the slow analyses."""

from collections import Counter
from collections.abc import Iterable, Iterator

import pandas as pd

from pipeline.corpus.dialog import Dialog
from pipeline.evaluation.results import (
    MEASURES,
    SUMMED,
    SUSPECT,
    SUSPICION,
    USUAL,
    Accuracies,
    Analyses,
    Metrics,
    Variant,
)
from pipeline.features.values import meaning_of
from pipeline.generation.cascade import Model, Node
from pipeline.report import paper
from pipeline.report.headlines import verdicts
from pipeline.report.table import Cell, Estimate, Number, ReportTable, Style, capitalized
from pipeline.systems.lineup import TREES, Lineup, Standing, lineup_with

SLOTS = ("det", "head", "mod")
CORRECTION = (
    "The 95% intervals and p have Bonferroni's correction for the number of comparisons given. "
    "Rows without one were not planned, and are not corrected."
)
_PRONOUN_USE = ("Pronouns", "Over-generated", "Missed", "Precision", "Recall")


def system_label(title: str) -> str:
    """A system's title at the head of a row."""
    if title.endswith(SUSPECT):
        return system_label(title.removesuffix(SUSPECT)) + SUSPECT
    label = title.removeprefix("the ").removeprefix("a ")
    # A name that a user chose stays as they wrote it.
    return capitalized(label) if " " in title or title in lineup_with({}) else label


def estimates(accuracies: Accuracies) -> dict[str, Estimate]:
    intervals = accuracies.intervals
    return {
        name: Estimate(rate, interval=intervals[name]) for name, rate in accuracies.rates.items()
    }


def metric_tables(metrics: Metrics, prefix: str, scope: str) -> Iterator[ReportTable]:
    """`prefix` begins the tables' names, and `scope` says which dialogs were scored."""
    exact = metrics.exact_match
    yield ReportTable.of(
        f"{prefix}exact-match",
        f"Exact match of the whole frame {scope}, with 95% intervals.",
        ("System", "Targets", "Accuracy", paper.COLUMN),
        [
            (
                system_label(metrics.title(system)),
                exact.n,
                estimate,
                _quoted(metrics, system, "exact_match"),
            )
            for system, estimate in estimates(exact).items()
        ],
        latex_omits=["Targets"],
    )
    yield ReportTable.of(
        f"{prefix}pronouns",
        f"Pronoun or description for anaphoric targets {scope}, with 95% intervals. "
        f"Pronouns that the speakers used: {metrics.human_pronouns:,}. “Summed” chooses by the "
        "total probability of the pronouns; all else goes by the likeliest frame.",
        ("System", "Targets", "Accuracy", "Summed", *_PRONOUN_USE, paper.COLUMN),
        _pronoun_rows(metrics),
        latex_omits=["Targets", "Pronouns", "Precision", "Recall"],
    )
    yield ReportTable.of(
        f"{prefix}paired-tests",
        f"Differences in accuracy {scope}, in points. {CORRECTION}",
        ("Measure", "System", "Verdict", "Rival", "Difference", "p", "Corrected for"),
        _test_rows(metrics),
        latex_omits=["Verdict"],
    )
    yield ReportTable.of(
        f"{prefix}slots",
        f"Accuracy and macro-F1 of each slot and of the whole frame {scope}.",
        (
            "System",
            *(f"{s.title()} {of}" for s in (*SLOTS, "frame") for of in ("accuracy", "macro-F1")),
        ),
        _slot_rows(metrics),
    )
    yield ReportTable.of(
        f"{prefix}peeking",
        "Exact match of each table on the targets whose phrase a later line of contexts.jsonl "
        "shows, and on each dialog's last, which none does. A table is suspected if its drop "
        f"between the two, or its lead over the best built-in system, has p < {SUSPICION}.",
        ("System", "Shown", "Hidden", "On shown", "On hidden", "p, drop", "p, lead"),
        _peeking_rows(metrics),
    )


def feature_table(model: Model) -> ReportTable:
    def asked(node: Node | None) -> Iterator[str]:
        if node and node.question:
            yield from (node.question.feature, *asked(node.yes), *asked(node.no))

    counts = Counter(feature for slot in SLOTS for feature in asked(model.trees.tree(slot)))
    earlier = {slot: f"what the {slot.title()} tree chose" for slot in SLOTS}
    return ReportTable.of(
        "features",
        f"The features that {TREES.title} ask about, and in how many questions.",
        ("Feature", "Meaning", "Questions"),
        [(name, earlier.get(name) or meaning_of(name), n) for name, n in counts.most_common()],
    )


def confusion_tables(metrics: Metrics) -> Iterator[ReportTable]:
    for slot in SLOTS:
        counts = pd.DataFrame(metrics.slots[TREES.name][slot].confusions).T
        values = sorted({*counts.index, *counts.columns})
        square = counts.reindex(index=values, columns=values).fillna(0).astype(int)
        yield ReportTable(
            f"confusions-{slot}",
            f"{slot.title()}: the speaker's value (rows) and {TREES.title}' (columns).",
            square.reset_index(names="Speaker"),
        )
    yield ReportTable.of(
        "confusions-frame",
        "Every confusion of whole frames in the test dialogs, the commonest first.",
        ("System", "The speaker's frame", "The system's frame", "Targets"),
        [
            (system_label(metrics.title(system)), *confusion)
            for system in metrics.slots
            if metrics.lineup[system].is_judgeable
            for confusion in frame_confusions(metrics, system)
        ],
    )


def frame_confusions(metrics: Metrics, system: str) -> list[tuple[str, str, int]]:
    """The speaker's frame, the system's other one, and how often; the commonest first."""
    counts = metrics.slots[system]["frame"].confusions
    cells = [(said, chosen, n) for said, row in counts.items() for chosen, n in row.items()]
    return sorted((c for c in cells if c[0] != c[1]), key=lambda cell: (-cell[2], cell))


def borrowing_table(predictions: pd.DataFrame, lineup: Lineup) -> ReportTable:
    said = predictions.dropna(subset="frame")
    flags = {
        "Texts": said["text"] != "",
        "Borrow the speaker's modifier": said["borrowed"].astype(float),
        "Same as the speaker's": said["text"] == said["human_text"],
        "Said with another frame": said["said"] != said["frame"],
    }
    # A system that writes its own words borrows nothing, and its cell stays blank.
    counts = pd.DataFrame(flags).groupby(said["system"]).sum(min_count=1)
    rows = (
        [system_label(entrant.title), *(None if pd.isna(n) else int(n) for n in counts.T[name])]
        for name, entrant in lineup.items()
        if name in counts.index and entrant.standing is not Standing.BASELINE
    )
    caption = (
        "The test targets as judges would get them, by source. Where a frame cannot be said in "
        "its gap, the text is that of the source's next likeliest frame."
    )
    return ReportTable.of("borrowing", caption, ("Source", *flags), rows)


def analysis_tables(analyses: Analyses, dialogs: Iterable[Dialog]) -> Iterator[ReportTable]:
    metrics, absent = analyses.cross_validation, absent_families(analyses, dialogs)
    usual = estimates(metrics.exact_match)
    yield from metric_tables(metrics, "cv-", f"in {analyses.folds}-fold cross-validation")
    if analyses.ablation:
        yield ReportTable.of(
            "ablation",
            f"{capitalized(TREES.title)}' cross-validated exact match "
            "without each family of features. Changes allow for the number of families.",
            ("Features", "Accuracy", "Change", "p", "Reading"),
            [
                ["All", usual[TREES.name], None, None, None],
                *(_ablation_row(each, each.name in absent) for each in analyses.ablation),
            ],
        )
    yield ReportTable.of(
        "learning-curve",
        f"{capitalized(TREES.title)}' cross-validated exact match with less training data.",
        ("Share of the training dialogs", "Training targets (mean)", "Accuracy", "Change", "p"),
        [
            [variant_label(each), each.training_targets, *_figures(each)]
            for each in analyses.learning_curve
        ],
    )
    if analyses.shuffled:
        yield ReportTable.of(
            "shuffled",
            "Cross-validated exact match when the training targets' frames are shuffled.",
            ("System", "Accuracy", "Change", "p"),
            [
                [system_label(TREES.title), usual[TREES.name], None, None],
                [f"{system_label(TREES.title)} on shuffled frames", *_figures(analyses.shuffled)],
                *(
                    [system_label(metrics.title(test.second)), usual[test.second], None, None]
                    for test in verdicts(metrics, "exact_match")
                ),
            ],
        )


def absent_families(analyses: Analyses, dialogs: Iterable[Dialog]) -> set[str]:
    """The ablations that removed nothing. Any dialog has a history and words, but not a space."""
    if any(dialog.scene.poses and dialog.scene.objects for dialog in dialogs):
        return set()
    # Only the test dialogs are at hand; a change shows that others have poses.
    return {v.name for v in analyses.ablation if v.name == "without-space" and _is_unchanged(v)}


def variant_label(variant: Variant) -> str:
    return "All" if variant.name == USUAL else capitalized(variant.name.replace("-", " "))


def _pronoun_rows(metrics: Metrics) -> Iterator[list[Cell]]:
    for system, estimate in estimates(metrics.pronouns).items():
        use, summed = metrics.use[system], estimates(metrics.pronouns_summed)[system]
        yield [
            system_label(metrics.title(system, "pronouns")),
            metrics.pronouns.n,
            estimate,
            summed if system in metrics.summing else None,
            use.pronouns,
            use.over_generated,
            use.missed,
            Number(use.precision),
            Number(use.recall),
            _quoted(metrics, system, "pronouns"),
        ]


def _test_rows(metrics: Metrics) -> Iterator[list[Cell]]:
    for measure, title in {**MEASURES, SUMMED: "The same, summed"}.items():
        for test in metrics.accuracies(measure).differences:
            if measure == SUMMED and {test.first, test.second}.isdisjoint(metrics.summing):
                continue
            yield [
                title,
                system_label(metrics.title(test.first, measure)),
                test.verdict,
                metrics.title(test.second, measure),
                Estimate(test.difference, Style.POINTS, test.interval),
                Number(test.p, Style.P),
                test.among or None,
            ]


def _slot_rows(metrics: Metrics) -> Iterator[list[Cell]]:
    for system in metrics.slots:
        row: list[Cell] = [system_label(metrics.title(system))]
        for slot in (*SLOTS, "frame"):
            scores = metrics.slots[system][slot]
            row += [Number(scores.accuracy), Number(scores.macro_f1, Style.SCORE)]
        yield row


def _peeking_rows(metrics: Metrics) -> Iterator[list[Cell]]:
    references: dict[str, list[Cell]] = {}
    for system, test in metrics.peeking.items():
        yield [
            system_label(metrics.title(system)),
            test.shown,
            test.hidden,
            Number(test.on_shown),
            Number(test.on_hidden),
            Number(test.p_drop, Style.P),
            Number(test.p_lead, Style.P),
        ]
        references[test.reference] = [
            system_label(metrics.title(test.reference)),
            test.shown,
            test.hidden,
            Number(test.reference_on_shown),
            Number(test.reference_on_hidden),
            None,
            None,
        ]
    yield from references.values()


def _quoted(metrics: Metrics, system: str, measure: str) -> Number | None:
    figures = metrics.lineup[system].paper
    return Number(figures[measure]) if measure in figures else None


def _is_unchanged(variant: Variant) -> bool:
    return variant.change.difference == 0


def _figures(variant: Variant) -> list[Cell]:
    accuracy, change = Estimate(variant.accuracy, interval=variant.interval), variant.change
    if change.first == change.second:
        return [accuracy, None, None]
    difference = Estimate(change.difference, Style.POINTS, change.interval)
    return [accuracy, difference, Number(change.p, Style.P)]


def _ablation_row(variant: Variant, is_absent: bool) -> list[Cell]:
    if is_absent:
        return [variant_label(variant), None, None, None, "not measured: no spatial features"]
    if variant.change.is_reliable:
        reading = f"reliably {'worse' if variant.change.difference < 0 else 'better'} without"
    else:
        reading = "no reliable change"
    return [variant_label(variant), *_figures(variant), reading]
