"""Ranks the objects for a phrase, by a logistic regression on pairs of a target and a neighbour.

The phrase's form is crossed with each object's salience, and its words with the object's look.
Further terms say how well the words match the object's name and earlier descriptions.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from pipeline.corpus.dialog import Dialog
from pipeline.corpus.settings import SceneSettings
from pipeline.discourse.phrases import Phrase, phrase_of
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.listener.attention import Attention, Cues, Moment, moments, stems
from pipeline.listener.matching import Matcher
from pipeline.seeding import stable_hash

# More examples gain about a point on OneCommon, and would take as long as the rest of a run.
MOST_EXAMPLES, _MOST_NEIGHBOURS = 4000, 15
# Chosen on the training dialogs of four corpora. A larger cue is penalised less.
_C, _FORM, _DETAIL, _MATCH = 0.05, 1.5, 0.7, 3.0
SILENCE = Phrase(())


class Example(NamedTuple):
    moment: Moment
    phrase: Phrase
    referent: str


def examples_in(
    dialogs: Iterable[Dialog], scene: SceneSettings, vocabulary: Vocabulary
) -> list[Example]:
    """The mentions of one object among several. Whole dialogs are drawn until there are enough."""

    def found() -> Iterator[Example]:
        for dialog in sorted(dialogs, key=lambda each: stable_hash("listener", each.name)):
            single = [m for m in dialog.mentions if len(set(m.referents)) == 1 and not m.exclude]
            attention = Attention(dialog, scene, vocabulary)
            for said, moment in moments(attention, single, lambda each: (each, each.first)):
                if is_choice(moment, said.referent):
                    phrase = phrase_of(said, dialog, vocabulary, ())
                    yield Example(thinned(moment, said.referent), phrase, said.referent)

    return list(islice(found(), MOST_EXAMPLES))


def is_choice(moment: Moment, referent: str) -> bool:
    return len(moment.candidates) > 1 and any(each.id == referent for each in moment.candidates)


def thinned(moment: Moment, referent: str) -> Moment:
    if len(moment.candidates) <= _MOST_NEIGHBOURS + 1:
        return moment
    drawn = sorted(moment.candidates, key=lambda c: (c.id != referent, stable_hash(referent, c.id)))
    return replace(moment, candidates=tuple(drawn[: _MOST_NEIGHBOURS + 1]))


class Listener:
    """Learns from at least one example. It takes `SILENCE` too, and then goes by the dialog alone.

    With `shared_ids`, an ID is the same object in every dialog.
    """

    def __init__(self, examples: Sequence[Example], shared_ids: bool) -> None:
        self._matcher = Matcher(examples, shared_ids)
        at, phrases = [each.moment for each in examples], [[e.phrase, SILENCE] for e in examples]
        cues, is_silent = self._cues(at, phrases)
        is_target = np.array([c.id == e.referent for e in examples for c in e.moment.candidates])
        targets = np.flatnonzero(is_target).repeat([len(each.candidates) - 1 for each in at])
        self._columns = np.unique(cues.indices)
        known = self._known(cues)
        parts = known[~is_silent], known[is_silent]
        self._weights = np.column_stack([_fit(rows[targets] - rows[~is_target]) for rows in parts])

    def scores(
        self, at: Sequence[Moment], phrases: Sequence[Sequence[Phrase]]
    ) -> list[NDArray[np.float64]]:
        """For each moment, a row for each of its phrases and a column for each candidate.

        The higher, the likelier: a difference of two is in log odds.
        """
        cues, is_silent = self._cues(at, phrases)
        heard, unheard = (self._known(cues) @ self._weights).round(6).T
        shapes = [(len(said), len(m.candidates)) for m, said in zip(at, phrases, strict=True)]
        stops = np.cumsum(np.prod(shapes, axis=1))
        parts = np.split(np.where(is_silent, unheard, heard), stops[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def _cues(
        self, at: Sequence[Moment], phrases: Sequence[Sequence[Phrase]]
    ) -> tuple[Any, NDArray[np.bool_]]:
        """A row for each moment, phrase and candidate, and whether its phrase is `SILENCE`."""
        candidates = [candidate for moment in at for candidate in moment.candidates]
        heard = [(m, phrase) for m, said in zip(at, phrases, strict=True) for phrase in said]
        stops = np.cumsum([len(moment.candidates) for moment in at])
        spans = (
            np.tile(np.arange(stop - len(m.candidates), stop), len(said))
            for m, said, stop in zip(at, phrases, stops, strict=True)
        )
        of_candidate = np.concatenate(list(spans))
        of_phrase = np.arange(len(heard)).repeat([len(moment.candidates) for moment, _ in heard])
        form = _table(_form(*each) for each in heard)[of_phrase]
        words = _table(_words(phrase) for _, phrase in heard)[of_phrase]
        salience = _table(each.salience for each in candidates)[of_candidate]
        look = _table(each.look for each in candidates)[of_candidate]
        matches = np.vstack([self._matcher.matches(*each) for each in heard]) * _MATCH
        blocks = [_crossed(form, salience), _crossed(words, look), sparse.csr_matrix(matches)]
        is_silent = np.array([phrase is SILENCE for _, phrase in heard])[of_phrase]
        return sparse.hstack(blocks, "csr"), is_silent

    def _known(self, cues: Any) -> Any:
        """Only the crossings that training has seen, which are few of all that there could be."""
        places = np.searchsorted(self._columns, cues.indices).clip(max=len(self._columns) - 1)
        values = cues.data * (self._columns[places] == cues.indices)
        return sparse.csr_matrix((values, places, cues.indptr), (cues.shape[0], len(self._columns)))


def _fit(leads: Any) -> Any:
    """Each row is a target less a neighbour. A classifier needs one that is the other way round."""
    model = LogisticRegression(C=_C, fit_intercept=False, tol=1e-3, max_iter=1000)
    with threadpool_limits(1):
        return model.fit(sparse.vstack([leads, -leads[:1]]), [1] * leads.shape[0] + [0]).coef_[0]


def _table(rows: Iterable[Cues]) -> Any:
    return FeatureHasher(2**24, alternate_sign=False).transform(rows)


def _form(moment: Moment, phrase: Phrase) -> Cues:
    cues = {"": _FORM, f"after {moment.word_before}": _DETAIL}
    if frame := phrase.frame:
        cues |= {
            f"pronoun {frame.is_pronoun}": _FORM,
            str(frame): _DETAIL,
            frame.det.value: _DETAIL,
        }
    return cues


def _words(phrase: Phrase) -> Cues:
    return dict.fromkeys(
        ("", *phrase.words, *(f"{stem} " for stem in stems(phrase.words))), _DETAIL
    )


def _crossed(first: Any, second: Any) -> Any:
    """In each row, every cue of one table times every cue of the other."""
    counts, others = np.diff(first.indptr), np.diff(second.indptr)
    rows = np.arange(first.shape[0]).repeat(counts)
    repeated, width = second[rows], second.shape[1]
    values = repeated.data * first.data.repeat(others[rows])
    columns = repeated.indices + (first.indices.astype(np.int64) * width).repeat(others[rows])
    starts = np.r_[0, np.cumsum(counts * others)]
    return sparse.csr_matrix((values, columns, starts), (first.shape[0], first.shape[1] * width))
