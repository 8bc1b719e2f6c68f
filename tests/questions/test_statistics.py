"""On real people's answers, and in seeded simulations. With -s, the tests print their figures."""

import krippendorff
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import ndtr, ndtri

from pipeline.cli.main import main
from pipeline.design.loads import latin_square
from pipeline.design.question import part_of
from pipeline.questions.identify import figures as identify
from pipeline.questions.rate import figures as rate
from pipeline.score.estimates import as_medians, average_of, contrasts_of, shares_of
from pipeline.score.planning import Plan

SCALES = ["fluency", "grammar", "clarity"]


@pytest.fixture(scope="module")
def clicks(real_data):
    found = pd.read_csv(real_data / "identification" / "clicks.csv")
    return found.assign(
        group=found.dialog, correct=found.choice == found.target, chance=1 / 12, listener=np.nan
    )


@pytest.fixture(scope="module")
def ratings(real_data):
    found = pd.read_csv(real_data / "ratings" / "ratings.csv")
    return found.assign(group=found["item"], text=found.source)


def bootstrapped(answers, statistic):
    """The width of a 95% interval by Cameron, Gelbach and Miller's sum of three bootstraps."""
    random = np.random.default_rng(0)

    def variance(*columns):
        cluster = answers.groupby([*columns]).ngroup().to_numpy()
        size = cluster.max() + 1
        draws = random.multinomial(size, [1 / size] * size, 1000)
        return np.var([statistic(weights[cluster]) for weights in draws])

    return 2 * 1.96 * (variance("judge") + variance("group") - variance("judge", "group")) ** 0.5


def width(estimate):
    return estimate.interval.high - estimate.interval.low


def assert_close(name, ratios):
    print(f"\n{name}: {min(ratios):.2f} to {max(ratios):.2f} times as wide")
    assert ratios == pytest.approx([1] * len(ratios), abs=0.25)


def mean_in(answers, column, source):
    values, own = answers[column].to_numpy(float), (answers.source == source).to_numpy()
    return lambda weights: np.average(values[own], weights=weights[own])


def test_real_clicks(clicks):
    sources = sorted(set(clicks.source))
    found = identify.analyse(clicks, sources).identification
    assert [(each.correct, each.n) for each in found] == [(n, 900) for n in (558, 510, 571, 600)]
    right = clicks[clicks.correct]
    assert [each.median_seconds for each in found] == pytest.approx(
        list(right.groupby("source").seconds.median())
    )
    ratios = [
        width(each.accuracy) / bootstrapped(clicks, mean_in(clicks, "correct", each.source))
        for each in found
    ]
    assert_close("accuracies", ratios)

    def median_width(own):
        return bootstrapped(own, lambda weights: np.median(np.repeat(own.seconds, weights)))

    ratios = [width(each.time) / median_width(right[right.source == each.source]) for each in found]
    assert_close("median times", ratios)


def test_real_ratings(ratings):
    means = {"original": 5.42, "catt": 5.24, "hieratt": 5.07, "seq2seq": 4.95}
    means |= {"only": 4.75, "ferreira": 4.75}
    figures = rate.analyse(ratings, [*means], SCALES)
    found = {each.source: each for each in figures.ratings if each.scale == "fluency"}
    assert {name: round(each.mean.value, 2) for name, each in found.items()} == means
    assert sum(sum(each.counts) for each in found.values()) == 1469
    ratios = [
        width(each.mean) / bootstrapped(ratings, mean_in(ratings, "fluency", name))
        for name, each in found.items()
    ]
    assert_close("mean ratings", ratios)
    for scale in SCALES:
        counts = pd.crosstab([ratings["item"], ratings.source], ratings[scale]).to_numpy()
        alpha = krippendorff.alpha(value_counts=counts, level_of_measurement="ordinal")
        assert figures.agreement[scale].alpha.value == pytest.approx(alpha, abs=1e-6)


def against_the_first(answers, column):
    """By source. Each is compared alone, so that its interval has no correction."""
    first, *others = sorted(set(answers.source))
    alone = {other: answers.replace({"source": {other: "human"}}) for other in others}
    return {name: contrasts_of(each, column, [first], 6)[0] for name, each in alone.items()}


def test_differences_in_real_clicks(clicks):
    ratios, sources = [], sorted(set(clicks.source))
    corrected = {each.sources: each for each in contrasts_of(clicks, "correct", sources, 1)}
    for other, found in against_the_first(clicks, "correct").items():
        one, two = (mean_in(clicks, "correct", source) for source in (sources[0], other))
        assert width(corrected[sources[0], other].difference) > 1.3 * width(found.difference)
        reference = bootstrapped(clicks, lambda w, one=one, two=two: one(w) - two(w))
        ratios.append(width(found.difference) / reference)
    assert_close("differences in accuracy", ratios)


def test_differences_in_real_ratings_are_a_mixed_models(ratings):
    crossed = {name: f"0 + C({name})" for name in ("judge", "item", "phrase")}
    data = ratings.assign(phrase=ratings.source + ratings["item"].astype(str), everyone=1)
    model = smf.mixedlm("fluency ~ source", data, "0", crossed, groups="everyone").fit(
        method="powell"
    )
    ratios = []
    for other, found in against_the_first(ratings, "fluency").items():
        effect, error = (each[f"source[T.{other}]"] for each in (model.params, model.bse))
        assert found.difference.value == pytest.approx(-effect, abs=0.1)
        ratios.append(width(found.difference) / (2 * 1.96 * error))
    assert_close("differences in mean rating", ratios)


def study(items, groups, judges, repeats):
    loads = latin_square(items, ["system", "human", "random"], 3 + repeats, judges, 1)
    rows = [(n, item, source) for n, load in enumerate(loads) for item, (source,) in load]
    answers = pd.DataFrame(rows, columns=["judge", "item", "source"])
    answers = answers[answers.source.isin(["system", "human"])]
    return answers.assign(group=answers["item"] * groups // items)


def drawer(answers, shares, seed):
    """Draws standard normal values, with `shares` of their variance by those columns."""
    random, rest = np.random.default_rng(seed), 1 - sum(shares.values())
    causes = [(answers.groupby(by.split()).ngroup().to_numpy(), s) for by, s in shares.items()]
    causes.append((np.arange(len(answers)), rest))
    return lambda: sum(s**0.5 * random.normal(size=at.max() + 1)[at] for at, s in causes)


USUAL = {"group": 0.05, "item": 0.2, "item source": 0.25, "judge": 0.15}
# The sources' gap differs by dialog and by judge too, which no plan assumes.
UNEVEN = USUAL | {"group source": 0.02, "judge source": 0.02}
CUTS = np.array([-1.9, -1.3, -0.8, -0.3, 0.3, 0.9])


def rating(drawn, shift):
    return 1 + np.digitize(drawn + shift, CUTS)


def mean_rating(shift):
    return 1 + ndtr(shift - CUTS).sum()


@pytest.mark.parametrize(
    ("size", "studies"),
    [
        ((300, 30, 10), 400),
        *(
            pytest.param(size, 2000, marks=pytest.mark.extra)
            for size in ((140, 5, 10), (300, 30, 10), (300, 120, 10), (300, 30, 60))
        ),
    ],
)
def test_the_intervals_cover(size, studies):
    answers = study(*size, repeats=0)
    draw, is_human, covered = drawer(answers, UNEVEN, size[1]), answers.source == "human", []
    truths = {
        "accuracy": ndtr(0.8),
        "its difference": ndtr(0.5) - ndtr(0.8),
        "median time": 2.0,
        "their difference": 2 * np.exp(0.1) - 2,
        "mean rating": mean_rating(0.3),
        "the difference of means": mean_rating(0) - mean_rating(0.3),
    }
    for _ in range(studies):
        drawn = answers.assign(
            right=draw() < np.where(is_human, 0.8, 0.5),
            seconds=2 * np.exp(0.5 * draw() + 0.1 * ~is_human),
            rating=rating(draw(), 0.3 * is_human),
        )
        timed = as_medians(drawn[drawn.right], "seconds")
        found = (
            shares_of(drawn[is_human], drawn.right[is_human])[0],
            contrasts_of(drawn, "right", ["system"], 1)[0].difference,
            average_of(timed[timed.source == "human"], "seconds", (0, 99)),
            contrasts_of(timed, "seconds", ["system"], 99)[0].difference,
            average_of(drawn[is_human], "rating", (1, 7)),
            contrasts_of(drawn, "rating", ["system"], 6)[0].difference,
        )
        pairs = zip(found, truths.values(), strict=True)
        covered.append([each.interval.low <= truth <= each.interval.high for each, truth in pairs])
    shares = dict(zip(truths, np.mean(covered, axis=0).round(3).tolist(), strict=True))
    print(f"\n{size}: {shares}")
    # Beyond the aim of 93% to 97%, by what so few studies can stray.
    slack = 0.2 / studies**0.5
    assert all(0.93 - slack <= share <= 0.97 + slack for share in shares.values())


@pytest.mark.parametrize("question", ["identify", "rate"])
@pytest.mark.parametrize(
    "size", [(300, 30, 10), pytest.param((140, 7, 20), marks=pytest.mark.extra)]
)
def test_the_plan_predicts_how_often_the_report_finds_the_difference(question, size):
    planner, (items, groups, judges) = part_of(question, "simulation"), size
    answers = study(*size, repeats=question == "rate")
    draw, is_human = drawer(answers, USUAL, 5), (answers.source == "human").to_numpy()
    assumed = {name: usual for name, (usual, *_) in planner.ASSUMPTIONS.items()}
    if question == "rate":
        spread = np.std(rating(np.random.default_rng(0).normal(size=10**5), 0.1))
        assumed |= {"difference": mean_rating(0.2) - mean_rating(0), "spread": spread}

    def is_found():
        hits = draw() < ndtri(np.where(is_human, 0.8, 0.7))
        scores = rating(draw(), 0.2 * is_human) if question == "rate" else hits
        (found,) = contrasts_of(answers.assign(score=scores), "score", ["system"], 6)
        return found.verdict == "reliably worse than"

    measured = np.mean([is_found() for _ in range(800)])
    predicted = planner.forecast(assumed, None).power_of(Plan(1, items, judges, items // groups))
    print(f"\n{question}, {size}: {predicted:.1%} predicted and {measured:.1%} found")
    assert predicted == pytest.approx(measured, abs=0.05)


def test_the_plans_options_belong_to_their_question(capsys):
    assert main("plan --question rate --difference 0.8 --items 60 --systems 2".split()) == 0
    printed = capsys.readouterr().out
    assert "To detect 0.8 points" in printed and "Each judge has 30 trials" in printed
    for options in ("rate --difference 20", "identify --ties 5", "identify --difference 80"):
        assert main(f"plan --question {options}".split()) == 1
