"""A dialog's targets. It is played to a tracker, which is asked for features at each onset."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import groupby
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from pipeline.corpus.dialog import Dialog, words_as_heard
from pipeline.corpus.lexicon import Lexicon
from pipeline.corpus.settings import Settings
from pipeline.discourse.analysis import AnalysedMention, Analysis
from pipeline.discourse.units import annotated_starts
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.features.tracker import FeatureSettings, Tracker
from pipeline.features.values import Features


@dataclass(frozen=True, slots=True, kw_only=True)
class FeaturizedTarget(AnalysedMention):
    """A target with its features. `group` names the dialogs that no split may part."""

    dialog: str
    group: str
    features: Features


class TargetSet(NamedTuple):
    """Targets to learn from or to answer, with their dialogs and the scenes' pictures by name."""

    targets: Sequence[FeaturizedTarget]
    dialogs: Mapping[str, Dialog]
    lexicon: Lexicon
    pictures: Mapping[str, str] = MappingProxyType({})
    corpus: Path = Path()

    def by_dialog(self) -> Iterator[tuple[Dialog, list[FeaturizedTarget]]]:
        ordered = sorted(self.targets, key=lambda target: target.dialog)
        for name, targets in groupby(ordered, lambda target: target.dialog):
            yield self.dialogs[name], list(targets)


def find_targets(
    analysis: Analysis, group: str, settings: Settings, vocabulary: Vocabulary
) -> Iterator[FeaturizedTarget]:
    dialog = analysis.dialog
    tracker = Tracker(
        FeatureSettings.of(settings), vocabulary, dialog.scene.objects, dialog.scene.walls
    )
    # Units that situref guessed, and that may never have been corrected, rest on later words.
    units = tuple(unit for unit in dialog.units if not unit.is_exported)
    starts = annotated_starts(replace(dialog, units=units))
    words, moves = deque(words_as_heard(dialog)), 0
    remembered = (each for each in analysis.mentions if each.is_history)
    # Of two mentions that end together, the outer one is the later.
    pending = deque(
        sorted(remembered, key=lambda each: (each.mention.span.end, -each.mention.span.start))
    )
    for target in analysis.mentions:
        if target.left_out:
            continue
        now = target.mention
        # A false start is blanked with its phrase, and is as good as its first words.
        first, onset = target.begins, now.span.start
        begun = dialog.words[now.speaker][first].span.start if first < now.first else onset
        # Indices settle what times cannot: a word of no length, or neighbours that overlap.
        while words and (
            words[0][1] < first if words[0][0] == now.speaker else words[0][2].span.ended_by(begun)
        ):
            speaker, index, word = words.popleft()
            tracker.hear(speaker, word, starts[speaker][index])
        while pending and (
            past.last < first
            if (past := pending[0].mention).speaker == now.speaker
            else past.span.ended_by(begun)
        ):
            frame = pending.popleft().unparsed
            tracker.mention(past.speaker, past.referents, past.span, frame, past.role)
        for pose in dialog.scene.poses[moves : (moves := dialog.scene.count_poses(onset))]:
            tracker.surroundings.move(pose)
        starts_unit = starts[now.speaker][first]
        features = tracker.features(
            now.speaker, now.referent, onset, now.role, now.subject, starts_unit, begun
        )
        analysed = {field.name: getattr(target, field.name) for field in fields(target)}
        yield FeaturizedTarget(**analysed, dialog=dialog.name, group=group, features=features)
