"""Puts the speakers' phrases and each system's own words to the model listener.

The result has a row for each test target that is one of several objects, and for each source:

    item, dialog, group
    source      `human`, a system, `no phrase` or `by chance`
    text
    picked      the listener's first choice; empty if it has several, or got no usable phrase
    found       1 or 0, or the target's share in a tie
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice

import pandas as pd

from pipeline.corpus.dialog import Dialog
from pipeline.corpus.settings import SceneSettings
from pipeline.discourse.phrases import read_phrase
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.evaluation.results import BY_CHANCE, HUMAN, NO_PHRASE
from pipeline.features.targets import FeaturizedTarget, TargetSet
from pipeline.listener.attention import Attention, Moment, moments
from pipeline.listener.model import SILENCE, Listener, examples_in, is_choice

COLUMNS = ("item", "dialog", "group", "source", "text", "picked", "found")
# So many targets at a time, which bounds the memory.
_BATCH = 500


def listened(
    predictions: pd.DataFrame, test: TargetSet, training: Iterable[Dialog], scene: SceneSettings
) -> pd.DataFrame:
    """`predictions` are realized. There are no rows if training has no choice among objects."""
    vocabulary = Vocabulary(test.lexicon)
    if not (examples := examples_in(training, scene, vocabulary)):
        return pd.DataFrame(columns=COLUMNS)
    listener = Listener(examples, scene.shared_ids)
    read = cache(lambda text: read_phrase(text.split(), vocabulary, ()))
    texts, rows, choices = _texts(predictions), [], _choices(test, scene, vocabulary)
    while batch := list(islice(choices, _BATCH)):
        said = [[*dict.fromkeys(texts[target.item].values())] for target, _ in batch]
        phrases = [[SILENCE, *map(read, each)] for each in said]
        scores = listener.scores([moment for _, moment in batch], phrases)
        for (target, moment), own, table in zip(batch, said, scores, strict=True):
            about, referent = (target.item, target.dialog, target.group), target.mention.referent
            unaided, *heard = (_pick(moment, row, referent) for row in table.tolist())
            picks = dict(zip(own, heard, strict=True)) | {"": ("", 0.0)}
            rows += [
                (*about, name, text, *picks[text]) for name, text in texts[target.item].items()
            ]
            rows.append((*about, NO_PHRASE, "", *unaided))
            rows.append((*about, BY_CHANCE, "", "", round(1 / len(moment.candidates), 6)))
    return pd.DataFrame(rows, columns=COLUMNS)


def _texts(predictions: pd.DataFrame) -> Mapping[str, Mapping[str, str]]:
    """By item and source."""
    worded = predictions[predictions["frame"].notna()][["item", "system", "own_text", "human_text"]]
    texts: dict[str, dict[str, str]] = defaultdict(dict)
    for item, system, text, spoken in worded.to_numpy():
        texts[item] |= {HUMAN: spoken, system: text}
    return texts


def _choices(
    test: TargetSet, scene: SceneSettings, vocabulary: Vocabulary
) -> Iterator[tuple[FeaturizedTarget, Moment]]:
    for dialog, targets in test.by_dialog():
        attention = Attention(dialog, scene, vocabulary)
        for target, moment in moments(attention, targets, lambda t: (t.mention, t.begins)):
            if is_choice(moment, target.mention.referent):
                yield target, moment


def _pick(moment: Moment, scores: Sequence[float], referent: str) -> tuple[str, float]:
    """A tie is shared, so that the objects' order cannot help."""
    best = max(scores)
    first = [c.id for c, score in zip(moment.candidates, scores, strict=True) if score == best]
    return first[0] if len(first) == 1 else "", round((referent in first) / len(first), 6)
