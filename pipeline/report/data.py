"""All that a run found, as the report is given it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from pipeline.audit.study import BlindnessFindings
from pipeline.bundle.texts import Texts
from pipeline.corpus.dialog import Dialog
from pipeline.corpus.settings import Settings
from pipeline.design.items import Item, Selection
from pipeline.design.keys import Key
from pipeline.discourse.segmenter_training import SegmenterScores
from pipeline.errors import Problem
from pipeline.evaluation.results import Analyses, Metrics
from pipeline.features.census import Census
from pipeline.generation.cascade import Model
from pipeline.report.plots import Plot
from pipeline.score.results import Judgments, KeyResults
from pipeline.systems.chat.account import ChatAccount
from pipeline.systems.lineup import Lineup


@dataclass(frozen=True)
class ReportData:
    """`census` is by part of the split, and `accounts` has what each system says of itself.

    `predictions` are realized. They, `items` and `dialogs` are those of the test dialogs.
    """

    settings: Settings
    census: Mapping[str, Census]
    boundaries: SegmenterScores | None
    lineup: Lineup
    model: Model
    drawings: Sequence[Plot]
    metrics: Metrics
    analyses: Analyses | None
    predictions: pd.DataFrame
    accounts: Mapping[str, str]
    items: Mapping[str, Item]
    dialogs: Mapping[str, Dialog]
    selection: Selection
    key: Key
    blindness: BlindnessFindings
    judgments: Judgments | None
    warnings: Sequence[Problem]
    # The spaCy model's name and version, if there is one.
    parser: str = ""
    chats: Mapping[str, ChatAccount] = field(default_factory=dict)
    texts: Texts = field(default_factory=Texts)

    @property
    def headline(self) -> KeyResults | None:
        judgments = self.judgments
        return judgments.keys[judgments.key] if judgments and judgments.key else None
