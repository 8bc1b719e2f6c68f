"""Every number in the method and the datasheet is found again from the files of a real run."""

import html
import json
import random
import re
import shutil
import subprocess
from collections import Counter

import krippendorff
import pandas as pd
import pytest
from statsmodels.stats.inter_rater import fleiss_kappa

from pipeline import load_corpus
from pipeline.design.keys import load_keys
from pipeline.questions.prefer.audit import GUESSERS, Guesses, Verdict
from tests.builders import small_corpus
from tests.programs import program
from tests.scoring.builders import judgments_of
from tests.tasks.running import run

# Names, years and settings of the method, which no run changes.
FIXED = (
    r"\((2006|Davidson 1970)\)|95%|0\.05 level|1/n|from 1 to 7|1 \(\".*?\"\) to 7"
    r"|Option 1, option 2"
)
WAYS = [(q, p, "trees") for q in ("prefer", "identify", "rate") for p in ("strict", "paper")]
WAYS += [(question, "strict", "trees,boosting") for question in ("prefer", "rate")]


def choice_for(row, draw):
    if "objects" in row:
        return draw.choice([row.target, draw.choice(row.objects.split(", "))])
    if "scales" in row:
        return f"{draw.randint(1, 7)} {len(row.text) % 7 + 1}"
    return "equal" if row.text_1 == row.text_2 else draw.choice(["1", "2", "equal"])


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(way, marks=[pytest.mark.extra] * (way != WAYS[0]), id="-".join(way))
        for way in WAYS
    ],
)
def study(request, tmp_path_factory):
    """judge02 is excluded, judge06 gives nothing, and one trial has two answers."""
    (question, protocol, systems), folder = request.param, tmp_path_factory.mktemp("study")
    settings = small_corpus(folder / "data" / "sample", dialogs=12) / "corpus.toml"
    settings.write_text(settings.read_text("utf-8") + '[groups]\ng = ["d01", "d02"]\n', "utf-8")
    options = f"--question {question} --protocol {protocol} --judged-system {systems} --judges 6"
    tested = "d01,d02,d03,d04,d05,d06,d07"
    run(folder, *options.split(), "--test-dialogs", tested, "--seed", 3, task="ExportStimuli")
    (table,), draw = folder.glob("study/keys/*.csv"), random.Random(0)
    key = pd.read_csv(table, dtype=str, keep_default_na=False)
    key["choice"] = key.apply(choice_for, axis=1, draw=draw)
    given = key[key.judge != "judge06"]
    first = given.iloc[0]
    other = {
        "prefer": "1" if first.choice != "1" else "2",
        "rate": "7 7" if first.choice != "7 7" else "1 1",
    }
    other = other.get(question) or next(o for o in first.objects.split(", ") if o != first.choice)
    (folder / "study" / "answers").mkdir()
    given[["trial", "choice"]].to_csv(folder / "study/answers/all.csv", index=False)
    (folder / "study/answers/again.csv").write_text(f"trial,choice\n{first.trial},{other}\n")
    run(folder, "--exclude-judges", "judge02")
    return folder, request.param, key, given[1:]


def without(text, claims):
    for claim in claims:
        assert claim in text
        text = text.replace(claim, "")
    return re.sub(FIXED, "", text)


def counted(number, noun):
    return f"{number:,} {noun}{'s' * (number != 1)}"


def without_checks(key):
    return key[key.get("source", key.trial) != "attention check"]


def claims_on_blindness(folder, question, key):
    """The guessers' own tests show how these counts come about."""
    found = json.loads((folder / "out" / "blindness.json").read_bytes())
    if question == "identify":
        items = without_checks(key).drop_duplicates("item")
        objects = items.objects.str.split(", ")
        yield f"first in the list in {(objects.str[0] == items.target).mean():.1%}"
        yield f"chance is {(1 / objects.str.len()).mean():.1%}"
        yield f"central object in {found['guessers']['central']['value']:.1%}"
        yield f"last mentioned in {found['guessers']['last_mentioned']['value']:.1%}"
    elif question == "prefer":
        checks = found["sources"].values()
        controls = [each for check in checks for each in check["control"].values()]
        verdicts = Counter(Guesses(**each).verdict for each in controls)
        if not verdicts[Verdict.TELLS]:
            yield f"{verdicts[Verdict.CHANCE]} of {len(controls)} controls are near chance"
            yield from [f"{n} have too few" for n in [verdicts[Verdict.UNKNOWN]] if n]
        real = [check[name] for check in checks for name in GUESSERS]
        telling = (Guesses(**each) for each in real + controls)
        yield from {f"in {each}" for each in telling if each.verdict is Verdict.TELLS}


def claims_on_the_corpus(folder):
    corpus, out = load_corpus(folder / "data" / "sample"), folder / "out"
    features, left = (pd.read_csv(out / name) for name in ("features.csv", "left_out.csv"))
    train, test = (features[features.split == part] for part in ("train", "test"))
    units = pd.read_csv(out / "units.csv")
    yield "The seed was 3."
    yield f"has {len(corpus.dialogs)} dialogs and {len(corpus.words):,} words"
    yield f"Of {len(corpus.mentions)} mentions, {len(features)} were targets"
    yield from (f"{n} as “{reason}”" for reason, n in left.reason.value_counts().items())
    yield f"We trained on {len(train)} targets in {train.dialog.nunique()} dialogs"
    yield f"tested on {len(test)} in 7 dialogs ({', '.join(test.dialog.unique())})"
    yield f"of which {(test.mention_count > 0).sum()} were anaphoric"
    yield f"Of {len(units)} utterance units, none were annotated"
    yield f"rules over pauses and words cut {len(units)}"
    yield "The unit of analysis was the group of dialogs; the test targets came from 6."
    yield "with the baselines: 1 for exact match and 2 for pronouns"


def claims_on_the_study(folder, way, key, answers):
    (record,) = folder.glob("study/keys/*.json")
    stored = json.loads(record.read_bytes())["key"]
    left_out, scored = (
        stored["design"]["left_out"],
        without_checks(key),
    )
    items = len(pd.read_csv(folder / "out" / "predictions.csv")) - sum(left_out.values())
    yield f"The study had {items} items"
    yield "before any prediction, with the seed 3."
    yield from (f"{count} as “{reason}”" for reason, count in left_out.items())
    if (sent := scored["item"].nunique()) < items:
        yield f"Judges got {sent} of these items"
    if len(seen := scored.groupby("item").judge.nunique().value_counts()) == 1:
        yield f"Each item that was sent went to {seen.index[0]} judges"
    else:
        yield from (f"{count} went to {counted(judges, 'judge')}" for judges, count in seen.items())
    if way[:2] == ("prefer", "strict"):
        yield f"this held back {4 * items - len(key)} trials"
    yield f"5 judges answered {len(answers)} of {len(key)} trials"
    yield f"we excluded 1 judge with {(answers.judge == 'judge02').sum()} answers"
    yield "We did not count 1 further trial"
    flags = folder / "out" / "tables" / f"judges-{stored['id']}-flags.csv"
    if flags.exists() and (kept := set(pd.read_csv(flags).Judge) - {"judge02 (excluded)"}):
        yield f"We kept {counted(len(kept), 'judge')}"
    if "," in way[2]:
        yield "covers the 3 comparisons"
    kept = answers[answers.judge != "judge02"]
    is_grouped = {"d01", "d02"} <= set(kept[kept.index.isin(scored.index)].dialog)
    yield f"jackknife over judges and {'groups of ' * is_grouped}dialogs."


def test_the_method(study):
    folder = study[0]
    page = (folder / "out" / "report.html").read_text("utf-8")
    method = page.partition('<div class="method">')[2].partition("</div>")[0]
    # Each system's account of itself is tested with that system.
    method = re.sub(r"(?s)<strong>Systems\..*?</p>", "", method)
    text = " ".join(html.unescape(re.sub("<[^>]*>", "", method)).split())
    claims = [*claims_on_the_corpus(folder), *claims_on_the_study(*study)]
    claims += claims_on_blindness(folder, study[1][0], study[2])
    assert not re.findall(r".{0,30}\d.{0,30}", without(text, sorted(claims, key=len, reverse=True)))


def agreement_claims(way, answers):
    answers = answers[answers.judge != "judge02"]
    if way[0] == "rate":
        answers = answers[
            answers.duplicated(["item", "text"], keep=False) & (answers.instructed == "")
        ]
        for at, scale in enumerate(("clarity", "naturalness")):
            counts = pd.crosstab([answers["item"], answers.text], answers.choice.str[2 * at])
            alpha = krippendorff.alpha(
                value_counts=counts.to_numpy(), level_of_measurement="ordinal"
            )
            yield f"{alpha:.2f} for {scale}, on {len(counts)} phrases"
    elif way[0] == "prefer":
        answers = answers[(answers.text_1 != answers.text_2) | (way[1] == "paper")]
        pair = answers[["source_1", "source_2"]].apply(lambda row: " ".join(sorted(row)), axis=1)
        liked = answers.apply(lambda row: row.get(f"source_{row.choice}", "equal"), axis=1)
        tables = [pd.crosstab(own["item"], liked) for _, own in answers.groupby(pair)]
        tables = [kept.to_numpy() for each in tables if len(kept := each[each.sum(axis=1) == 2])]
        pairs = sum(map(len, tables))
        agreed = sum((each == 2).sum() for each in tables) / pairs
        squares = [((each.sum(axis=0) ** 2).sum(), each.sum()) for each in tables]
        expected = sum(total / n for total, n in squares) / (2 * pairs)
        unbiased = sum((total - n) / (n - 1) for total, n in squares) / (2 * pairs)
        kappa, alpha = ((agreed - each) / (1 - each) for each in (expected, unbiased))
        assert len(tables) > 1 or kappa == pytest.approx(fleiss_kappa(tables[0]))
        yield f"Alpha {alpha:.2f} and kappa {kappa:.2f}, on {pairs} pairs"


def test_the_datasheet(study):
    folder, way, key, answers = study
    sheet = pd.read_csv(folder / "out/tables/datasheet.csv", dtype=str).set_index("Question").Answer
    assert sheet.pop("4.3.3") == {"prefer": "3", "identify": "Does not apply.", "rate": "7"}[way[0]]
    systems = way[2].split(",") if "," in way[2] else ["system"]
    claims = [
        f"Key {next(folder.glob('study/keys/*.csv')).stem}.",
        *(
            f"{key['item'][(key.filter(like='source') == name).any(axis=1)].nunique()} items"
            for name in systems
        ),
        "5 gave answers, for 6 places",
        "The researcher excluded 1 judge",
        *agreement_claims(way, answers),
    ]
    assert not re.findall(r".{0,30}\d.{0,30}", without(" ".join(sheet), dict.fromkeys(claims)))


@pytest.mark.parametrize("study", WAYS[:1], indirect=True)
def test_equal_or_preferred_counts_every_identical_pair(study, tmp_path):
    folder, _, key, _ = study
    study_folder = shutil.copytree(
        folder / "study", tmp_path / "study", ignore=shutil.ignore_patterns("answers")
    )
    (study_folder / "answers").mkdir()
    key[["trial", "choice"]].to_csv(study_folder / "answers" / "all.csv", index=False)
    found = judgments_of(study_folder, "", []).headline["comparisons"].system_vs_human
    main = key[(key.source_1 != "random") & (key.source_2 != "random")]
    lost = main.apply(lambda row: row.get(f"source_{row.choice}") == "human", axis=1).sum()
    every = 2 * load_keys(study_folder)[0].design.items
    assert found.unsent == every - len(main) > 0
    assert found.first_or_equal.value == pytest.approx(1 - lost / every, abs=1e-6)


def test_the_first_few_answers_can_be_scored(study, tmp_path):
    folder, _, key, _ = study
    shutil.copytree(folder / "study" / "keys", tmp_path / "keys")
    (tmp_path / "answers").mkdir()
    parts = [key.sample(size, random_state=size) for size in (1, 2, 3, 5, 8)]
    parts += [key[key[column] == key[column].iloc[0]] for column in ("dialog", "judge", "item")]
    for part in parts:
        part[["trial", "choice"]].to_csv(tmp_path / "answers" / "few.csv", index=False)
        (found,) = judgments_of(tmp_path, "", []).keys.values()
        assert found.answered == len(part)


@pytest.mark.extra
def test_all_tables_go_into_a_paper_of_two_columns(study, tmp_path):
    files = sorted((study[0] / "out" / "tables").glob("*.tex"))
    body = "".join(rf"\input{{{file}}} Some text about it.\par" + "\n" for file in files)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[11pt,a4paper,twocolumn]{article}\usepackage{booktabs,tabularx,longtable}"
        rf"\usepackage[margin=2.5cm]{{geometry}}\begin{{document}}{body}\end{{document}}"
    )
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper"]
    log = subprocess.check_output(command, cwd=tmp_path).decode(errors="replace")
    assert not re.findall("Overfull.*|Float too large.*", log)
    # The head of a table that runs on to another page is repeated there.
    assert [f.stem for f in files if r"\begin{longtable}" in f.read_text("utf-8")] in (
        [],
        ["datasheet"],
    )
    text = subprocess.check_output(
        [program("pdftotext"), "paper.pdf", "-"], cwd=tmp_path, text=True
    )
    assert text.count("Topic") == 1
