"""Cross-validation over whole dialogs or groups. Each fold tunes within its own training part."""

import math
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from pipeline.corpus.frame import NO_FRAME
from pipeline.corpus.splits import fold_numbers
from pipeline.evaluation.metrics import interval, matches, paired_difference, score
from pipeline.evaluation.predictions import predicted, pronoun_chances
from pipeline.evaluation.results import (
    ANALYSES,
    FOLDS,
    SHARES,
    SHUFFLED,
    USUAL,
    VARIED,
    WITHOUT,
    Analyses,
    Variant,
)
from pipeline.features.targets import FeaturizedTarget, TargetSet
from pipeline.seeding import seeded, stable_hash
from pipeline.systems.lineup import Lineup
from pipeline.systems.situations import fitted


def run_fold(lineup: Lineup, given: TargetSet, variant: str, fold: int, seed: int) -> pd.DataFrame:
    """Predictions, with their `variant`, `fold` and number of `training_targets`.

    There are none where the corpus has too few groups to fill this fold.
    """
    targets = given.targets
    folds = fold_numbers([target.group for target in targets], FOLDS, seed)
    held_out = [target for target, f in zip(targets, folds, strict=True) if f == fold]
    if not held_out:
        return pd.DataFrame()
    training = _varied([t for t, f in zip(targets, folds, strict=True) if f != fold], variant, seed)
    parts = []
    for entrant in lineup.values():
        system = fitted(entrant, given._replace(targets=training), seed)
        chosen = predicted(entrant, system, given._replace(targets=held_out))
        parts += chosen.drop(columns="alternatives").to_dict("records")
    return pd.DataFrame(parts).assign(variant=variant, fold=fold, training_targets=len(training))


def summarize(predictions: pd.DataFrame, lineup: Lineup, simulated: bool) -> Analyses:
    """`predictions` are those of every fold of every variant."""
    rows = predictions[predictions["system"] == VARIED]
    right = matches(rows.assign(system=rows["variant"]))
    sizes = rows.drop_duplicates(["variant", "fold"]).groupby("variant")["training_targets"].mean()
    among = {name: len(family) for family in ANALYSES.values() for name in family}
    variants = {
        name: Variant(
            name,
            round(sizes[name]),
            float(right[name].mean()),
            interval(right[name]),
            paired_difference(right, name, USUAL, among.get(name, 1)),
        )
        for name in right.columns
    }
    curve = [variants[name] for name in SHARES if name in variants]
    return Analyses(
        rows["fold"].nunique(),
        score(predictions[predictions["variant"] == USUAL], lineup, simulated),
        ablation=tuple(variants[name] for name in WITHOUT if name in variants),
        learning_curve=(*curve, variants[USUAL]) if curve else (),
        shuffled=variants.get(SHUFFLED),
    )


def held_out_choices(predictions: pd.DataFrame, lineup: Lineup) -> pd.DataFrame:
    """cv-predictions.csv: a row for each target, with what each system chose in its fold."""
    usual = predictions[predictions["variant"] == USUAL].sort_values("dialog", kind="stable")
    chosen = {name: rows.set_index("item") for name, rows in usual.groupby("system")}
    targets = usual.drop_duplicates("item").set_index("item")
    table = targets[["dialog", "group", "fold", "anaphoric", "human"]]
    present = {name: chosen[name] for name in lineup if name in chosen}
    classes = {True: "pronoun", False: "description"}
    choices = {
        name: rows["frame"].replace(NO_FRAME, "").fillna(rows["pronoun"].map(classes))
        for name, rows in present.items()
    }
    return table.assign(**choices, **pronoun_chances(present)).reset_index()


def _varied(
    training: Sequence[FeaturizedTarget], variant: str, seed: int
) -> Sequence[FeaturizedTarget]:
    if variant in WITHOUT:
        hidden = dict.fromkeys(WITHOUT[variant])
        return [replace(target, features={**target.features, **hidden}) for target in training]
    if variant in SHARES:
        groups = sorted({t.group for t in training}, key=lambda g: stable_hash("share", seed, g))
        kept = set(groups[: max(2, math.ceil(SHARES[variant] * len(groups)))])
        return [target for target in training if target.group in kept]
    if variant == SHUFFLED:
        phrases = seeded("shuffle", seed).sample([t.phrase for t in training], len(training))
        return [replace(t, phrase=phrase) for t, phrase in zip(training, phrases, strict=True)]
    return training
