"""The paper's question, whether the trees beat the baselines, and a few lines for a run's end."""

from collections.abc import Iterator

from pipeline.evaluation.results import BY_CHANCE, HUMAN, MEASURES, NO_PHRASE, Difference, Metrics
from pipeline.features.census import counted
from pipeline.systems.lineup import TREES

# With fewer dialogs or groups, only a large difference can be reliable.
FEW_GROUPS = 6


def verdicts(metrics: Metrics, measure: str) -> list[Difference]:
    """The trees against each baseline. Any other rival comes first in its pair with them."""
    return [test for test in metrics.accuracies(measure).differences if test.first == TREES.name]


def headlines(metrics: Metrics, heading: str) -> Iterator[str]:
    yield f"{heading}{' (simulated)' * metrics.simulated}:"
    clauses = []
    for measure, title in MEASURES.items():
        if (found := metrics.accuracies(measure)).n:
            rates = (_rate(metrics, name, measure) for name in found.rates)
            yield f"  {title} (n={found.n:,}): {', '.join(rates)}"
            test = verdicts(metrics, measure)[0]
            baseline = metrics.title(test.second, measure)
            clauses.append(f"{test.verdict} {baseline} ({p_value(test.p)})")
    yield f"  {TREES.title.capitalize()} are {', and '.join(clauses)}."
    if (groups := metrics.exact_match.groups) == 1:
        yield "  One dialog or group can show no difference. Try --analyses cross-validation."
    elif groups < FEW_GROUPS:
        yield f"  With {groups} dialogs or groups, only large differences can show."
    yield from _words(metrics)
    yield from (f"warning: {text}" for text in metrics.suspicions())


def _words(metrics: Metrics) -> Iterator[str]:
    short = {
        n: metrics.title(n).removeprefix("the ")
        for n in metrics.texts
        if metrics.lineup[n].is_judgeable
    }
    if short:
        scores = (f"{title} {metrics.texts[name].chrf:.1f}" for name, title in short.items())
        yield f"  Own words (chrF): {', '.join(scores)}"
    if (found := metrics.listener) and found.n:
        sources = {HUMAN: "speakers", **short, NO_PHRASE: NO_PHRASE, BY_CHANCE: BY_CHANCE}
        rates = (f"{title} {found.rates[name]:.1%}" for name, title in sources.items())
        yield f"  Found by the model listener, a proxy (n={found.n:,}): {', '.join(rates)}"
    for name, counts in metrics.misses.items():
        if counts:
            yield f"  Replies of {metrics.title(name)} that are scored as misses: {counted(counts)}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _rate(metrics: Metrics, system: str, measure: str) -> str:
    found = f"{metrics.accuracies(measure).rates[system]:.1%}"
    if measure == "pronouns" and system in metrics.summing:
        found += f" (summed {metrics.pronouns_summed.rates[system]:.1%})"
    return f"{metrics.title(system, measure).removeprefix('the ')} {found}"
