"""Results from small simulated dialogs, made by the library as a run would make them."""

import csv
from dataclasses import replace
from html import unescape
from re import sub

import pandas as pd

from pipeline.corpus.dialog import Recordings
from pipeline.corpus.settings import Settings
from pipeline.design.items import gather_stimuli, select_items
from pipeline.design.keys import Design, Protocol
from pipeline.design.options import StudyOptions
from pipeline.design.trials import design_key, wordings_of
from pipeline.discourse.analysis import analyse
from pipeline.evaluation.cross_validation import run_fold, summarize
from pipeline.evaluation.metrics import score
from pipeline.evaluation.predictions import predicted, realized
from pipeline.evaluation.results import FOLDS, trained_in
from pipeline.features.census import total
from pipeline.features.tables import dialog_tables
from pipeline.features.tracker import FeatureSettings
from pipeline.formats.tables import write_table
from pipeline.generation.cascade import FORMAT, Model
from pipeline.questions.prefer.audit import check_blindness
from pipeline.report.data import ReportData
from pipeline.report.page import write_report
from pipeline.report.tree_drawing import tree_plots
from pipeline.systems.lineup import lineup_with
from pipeline.systems.situations import fitted
from tests.analysing import VOCABULARY, corpus_of, items, materials_of, own_words_of, targets_of
from tests.builders import small_dialog

SEED = 7
ONE_OF_EACH_ANALYSIS = ("usual", "without-space", "one-half", "shuffled")


def small_dialogs(count):
    return [small_dialog(f"d{number:02}") for number in range(1, count + 1)]


def joined(frames):
    return pd.DataFrame([row for frame in frames for row in frame.to_dict("records")])


def design_of(selection):
    flags = StudyOptions(protocol="paper", seed=SEED).flags()
    return Design(flags, len(selection.items), selection.left_out, False, False)


def make_findings(dialogs, tested, simulated=True, variants=(), own=None):
    """The last `tested` dialogs are tested on. The table at `own` repeats the speaker."""
    settings = Settings(name="Rooms", simulated=simulated, directors=("giver",))
    split = {"train": dialogs[:-tested], "test": dialogs[-tested:]}
    training, test = (corpus_of(part, settings) for part in split.values())
    if own:
        write_table(own, ("item", "text"), [(t.item, " ".join(t.phrase.words)) for t in test[0]])
    lineup = lineup_with({"own": str(own)} if own else {})
    systems = {name: fitted(entrant, training, SEED) for name, entrant in lineup.items()}
    materials = materials_of(split["test"], settings)
    chosen = joined(predicted(lineup[n], systems[n], test) for n in lineup)
    own_words = own_words_of(split["test"], settings, split["train"])
    said = realized(chosen, test, own_words, materials, ["trees"])
    found = [item for dialog in split["test"] for item in items(dialog, settings)]
    selection = select_items(found, 1000, SEED)
    wordings, whole = wordings_of(selection.items, said, "trees"), corpus_of(dialogs, settings)
    quick = {name: entrant for name, entrant in lineup.items() if name != "boosting"}
    folds = joined(
        run_fold(trained_in(variant, quick), whole, variant, fold, SEED)
        for variant in variants
        for fold in range(FOLDS)
    )

    key = design_key(selection.items, wordings, 4, SEED, "trees", simulated, Protocol.PAPER)
    key = replace(key, design=design_of(selection))
    stimuli = gather_stimuli(selection.items, test[1], dict.fromkeys(test[1], Recordings()))
    model = Model(FORMAT, simulated, SEED, systems["trees"].cascade, FeatureSettings.of(settings))

    def census(dialog):
        analysis = analyse(dialog, settings, VOCABULARY)
        return dialog_tables(analysis, targets_of(dialog, settings), "").census

    return ReportData(
        settings=settings,
        census={name: total(map(census, part)) for name, part in split.items()},
        boundaries=None,
        lineup=lineup,
        model=model,
        drawings=tree_plots(model),
        metrics=score(said, lineup, simulated),
        analyses=summarize(folds, lineup, simulated) if variants else None,
        predictions=said,
        accounts={name: system.describe() for name, system in systems.items()},
        items={item.id: item for item in found},
        dialogs=test[1],
        selection=selection,
        key=key,
        blindness=check_blindness(key, stimuli, materials, materials, settings.lexicon),
        judgments=None,
        warnings=[],
    )


class Report:
    def __init__(self, findings, folder):
        write_report(findings, folder)
        self.findings, self.folder = findings, folder
        self.html = (folder / "report.html").read_text(encoding="utf-8")
        self.text = " ".join(
            unescape(sub(r"(?s)<style>.*?</style>|<[^>]*>", "", self.html)).split()
        )

    def rows(self, table):
        with (self.folder / "tables" / f"{table}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def row(self, table, label):
        return next(row for row in self.rows(table) if next(iter(row.values())) == label)

    def files(self, pattern="*.*"):
        paths = sorted(self.folder.rglob(pattern))
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in paths}
