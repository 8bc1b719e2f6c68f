"""Pronouns in the Minecraft dialogs, where descriptions take many frames. Poses are left out."""

from collections import defaultdict
from dataclasses import replace

import pandas as pd

from pipeline.corpus.dialog import Mention, Word
from pipeline.corpus.scene import Scene
from pipeline.corpus.settings import Settings
from pipeline.evaluation.cross_validation import run_fold, summarize
from pipeline.evaluation.results import FOLDS, USUAL, trained_in
from pipeline.span import Span
from tests.analysing import LINEUP, corpus_of
from tests.builders import make_dialog


def dialog_of(name, tokens, marked):
    """A mention's referent is the first of its chain of antecedents."""
    words, places, time = defaultdict(list), {}, 0.0
    for (speaker, _), message in tokens[tokens.speaker != "ACTION"].groupby(
        ["speaker", "state"], sort=False
    ):
        time += 2
        for row in message.itertuples():
            places[row.word] = len(words[speaker])
            words[speaker].append(Word(Span(time, time := time + 0.3), row.token))
    referents, mentions = {}, []
    for row in marked.sort_values("first", key=pd.to_numeric).to_dict("records"):
        referent = referents[row["markable"]] = referents.get(row["antecedent"], row["markable"])
        if {row["first"], row["last"]} <= places.keys():
            first, last, own = places[row["first"]], places[row["last"]], words[row["speaker"]]
            span = Span(own[first].span.start, own[last].span.end)
            mentions.append(Mention(row["speaker"], span, first, last, (f"R{referent}",)))
    said = {speaker: tuple(each) for speaker, each in words.items() if each}
    empty = make_dialog("g: x", name, typed=True)
    return replace(empty, words=said, mentions=tuple(mentions), units=(), scene=Scene())


def test_summed_chances_lift_the_trees_on_pronouns(real_data):
    tokens, marked = (
        pd.read_csv(
            real_data / f"minecraft/{n}.tsv", sep="\t", dtype=str, na_filter=False, quoting=3
        )
        for n in ("words", "mentions")
    )
    dialogs = [dialog_of(n, own, marked[marked.dialog == n]) for n, own in tokens.groupby("dialog")]
    corpus = corpus_of(dialogs, Settings(times="nominal", directors=("Architect",)))
    folds = (run_fold(trained_in(USUAL, LINEUP), corpus, USUAL, fold, 0) for fold in range(FOLDS))
    chosen = pd.DataFrame([row for fold in folds for row in fold.to_dict("records")])
    metrics = summarize(chosen, LINEUP, simulated=False).cross_validation
    assert metrics.pronouns_summed.rates["trees"] > metrics.pronouns.rates["trees"] + 0.05
