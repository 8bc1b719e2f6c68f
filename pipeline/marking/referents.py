"""Ranks what a span may refer to: one object, a set of them, or none.

The words say how many objects are meant. The model listener says which one, and a second listener
which belong to a set. Before much is marked, a rule goes by names and by what was mentioned last.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice, pairwise, starmap
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import LogisticRegression

from pipeline.boosted_trees import Floats
from pipeline.corpus.dialog import Dialog, Mention
from pipeline.corpus.frame import Det
from pipeline.corpus.scene import SceneObject
from pipeline.corpus.settings import SceneSettings
from pipeline.discourse.phrases import Phrase, phrase_of
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.listener.attention import Attention, Moment, described_by
from pipeline.listener.model import Example, Listener, thinned
from pipeline.loading.mentions import Referents

# Sets are drawn from so many likeliest members and earlier sets, or are all of a small scene.
_MEMBERS, _EARLIER, _LARGEST = 7, 6, 20
_SET_CUES = 27
# Logarithms of chances.
_NEVER, _HARDLY = -9.0, -6.0
# With so many examples, the rule counts half.
_TRUSTED = 40
_MOST_EXAMPLES = 6000


class Query(NamedTuple):
    """A span, and what was known where it began. `sets` are earlier ones, the latest first."""

    moment: Moment
    phrase: Phrase
    cues: Sequence[str]
    sets: Sequence[Referents]


def attention_to(dialog: Dialog, scene: SceneSettings, vocabulary: Vocabulary) -> Attention:
    """A referent that no table lists is an object from its first mention on."""
    unlisted = {
        name: SceneObject(name, "", since=mention.span.end)
        for mention in reversed(dialog.mentions)
        for name in mention.referents
        if name not in dialog.scene.by_id
    }
    objects = (*dialog.scene.objects, *unlisted.values())
    return Attention(
        replace(dialog, scene=replace(dialog.scene, objects=objects)), scene, vocabulary
    )


def query_for(
    mention: Mention, dialog: Dialog, attention: Attention, vocabulary: Vocabulary
) -> Query:
    moment = attention.at(mention.speaker, mention.first, mention.span.start)
    words, lexicon = dialog.words[mention.speaker], vocabulary.lexicon
    own = [vocabulary.token(word.text).text for word in dialog.words_of(mention)]
    after = [
        vocabulary.token(word.text).text for word in words[mention.last + 1 : mention.last + 3]
    ]
    present = {each.id for each in moment.candidates}
    recent = dict.fromkeys(reversed(attention.sets[-4 * _EARLIER :]))
    sets = [each for each in recent if present.issuperset(each)][:_EARLIER]
    is_plural = any(word in lexicon.plurals or lexicon.is_plural(word) for word in own)
    cues = [*own, f"^{own[0]}", f"${own[-1]}", f"={own}", f"<{moment.word_before}", f"+{is_plural}"]
    cues += (f">{after[:stop]}" for stop in (1, 2))
    cues += (f"{first} {second}" for first, second in pairwise(own))
    cues.append(f"#{len(sets[0]) if sets else 0} {own[0]}")
    return Query(moment, phrase_of(mention, dialog, vocabulary, ()), cues, sets)


class ReferentRanker:
    def __init__(
        self, dialogs: Iterable[Dialog], scene: SceneSettings, vocabulary: Vocabulary
    ) -> None:
        answered = list(islice(_answered(dialogs, scene, vocabulary), _MOST_EXAMPLES))
        sizes = [len(referents) for _, referents in answered]
        self._sizes = None
        if len(set(sizes)) > 1:
            cues = _hashed(query for query, _ in answered)
            self._columns = np.unique(cues.indices)
            self._sizes = LogisticRegression(C=2, tol=1e-3, max_iter=500)
            self._sizes.fit(cues[:, self._columns], sizes)
        singles = [
            each for query, ids in answered if len(ids) == 1 for each in _examples(query, ids)
        ]
        self._trust = len(singles) / (len(singles) + _TRUSTED)
        self._one = Listener(singles, scene.shared_ids) if singles else None
        of_sets = [(query, ids) for query, ids in answered if len(ids) > 1]
        members = [each for query, ids in of_sets for each in _examples(query, ids)]
        self._several = Listener(members, shared_ids=False) if members else None
        self._set_weights = _weigh(self._leads(of_sets) if of_sets else [])

    def rank(self, query: Query) -> list[Referents]:
        """The likeliest first. Every single object is among them."""
        by_size = self._size_chances([query])[0]
        chances: dict[Referents, float] = {(): by_size[0]} if 0 in by_size else {}
        if candidates := query.moment.candidates:
            scores = (1 - self._trust) * _by_rule(query)
            if self._one:
                scores += self._one.scores([query.moment], [[query.phrase]])[0][0]
            for each, chance in zip(candidates, log_softmax(scores), strict=True):
                chances[each.id,] = by_size.get(1, _NEVER) + chance
        several = np.logaddexp.reduce([_NEVER, *(by_size[size] for size in by_size if size > 1)])
        if len(candidates) > 1 and several > _HARDLY:
            sets, cues = _sets(query, self._member_scores([query])[0], by_size)
            chances.update(zip(sets, several + log_softmax(cues @ self._set_weights), strict=True))
        return sorted(chances, key=lambda each: -chances[each])

    def _size_chances(self, queries: Sequence[Query]) -> list[dict[int, float]]:
        """As logarithms, by the number of objects."""
        if not self._sizes:
            return [{1: 0.0} for _ in queries]
        rows = self._sizes.predict_log_proba(_hashed(queries)[:, self._columns])
        return [dict(zip(self._sizes.classes_.tolist(), row, strict=True)) for row in rows]

    def _member_scores(self, queries: Sequence[Query]) -> list[Floats]:
        if not self._several:
            return [_by_rule(query) for query in queries]
        tables = self._several.scores([q.moment for q in queries], [[q.phrase] for q in queries])
        return [table[0] for table in tables]

    def _leads(self, answered: Sequence[tuple[Query, Referents]]) -> list[Floats]:
        """For each set that was meant, its rivals' cues less its own."""
        queries = [query for query, _ in answered]
        scored = zip(
            queries, self._member_scores(queries), self._size_chances(queries), strict=True
        )
        drawn = zip(starmap(_sets, scored), answered, strict=True)
        return [cues - cues[sets.index(ids)] for (sets, cues), (_, ids) in drawn if ids in sets]


def _answered(
    dialogs: Iterable[Dialog], scene: SceneSettings, vocabulary: Vocabulary
) -> Iterator[tuple[Query, Referents]]:
    for dialog in dialogs:
        attention = attention_to(dialog, scene, vocabulary)
        for mention in dialog.mentions:
            query, ids = query_for(mention, dialog, attention, vocabulary), set(mention.referents)
            if ids <= {each.id for each in query.moment.candidates}:
                yield query, tuple(sorted(ids))
            if ids:
                attention.hear(mention)


def _examples(query: Query, referents: Referents) -> Iterator[Example]:
    """Each member against the objects that are none."""
    everyone = query.moment.candidates
    for name in referents if len(everyone) > len(referents) else ():
        own = tuple(each for each in everyone if each.id == name or each.id not in referents)
        yield Example(thinned(replace(query.moment, candidates=own), name), query.phrase, name)


def _hashed(queries: Iterable[Query]) -> Any:
    hasher = FeatureHasher(2**18, input_type="string", alternate_sign=False)
    return hasher.transform(query.cues for query in queries)


def _by_rule(query: Query) -> Floats:
    """A word speaks for the objects that have it in their name, or were called so."""
    candidates, said = query.moment.candidates, described_by(query.phrase)[1:]
    ranks = [next((n for n in range(5) if f"rank {n}" in c.salience), 5) for c in candidates]
    scores = (1.0 if said else 3.0) / (1 + np.array(ranks))
    scores += [each.salience.get("visible", 0) for each in candidates]
    for stem in said:
        fits = np.array([2 * (stem in c.named) + min(c.called.get(stem, 0), 1) for c in candidates])
        scores += 3 * fits / max(1, np.count_nonzero(fits))
    return np.asarray(scores)


def _sets(
    query: Query, scores: Floats, by_size: Mapping[int, float]
) -> tuple[list[Referents], Floats]:
    """The sets that may be meant, and a row of cues for each. `scores` are those of members."""
    everyone = tuple(each.id for each in query.moment.candidates)
    likeliest = sorted(everyone[at] for at in np.argsort(-scores, kind="stable")[:_MEMBERS])
    drawn = (each for size in range(2, _MEMBERS + 1) for each in combinations(likeliest, size))
    whole = [everyone] * (len(everyone) <= _LARGEST)
    sets = list(dict.fromkeys([*query.sets, *drawn, *whole]))
    members = set().union(*sets)
    used = [at for at, name in enumerate(everyone) if name in members]
    candidates = [query.moment.candidates[at] for at in used]
    held = np.array([[c.id in each for c in candidates] for each in sets])
    sizes, fit = held.sum(1), held @ scores[used]
    for size in np.unique(sizes):
        fit[sizes == size] = log_softmax(fit[sizes == size])
    places = np.array([[each.look.get(axis, 0) for axis in "xy"] for each in candidates])
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    spread = ((held @ apart) * held).sum(1) / (sizes * (sizes - 1))
    latest = set(query.sets[0] if query.sets else ())
    just_said = np.array(
        [bool({"latest", "among the latest"} & c.salience.keys()) for c in candidates]
    )
    cues = np.column_stack(
        [
            fit,
            [by_size.get(size, _NEVER) for size in sizes.tolist()],
            spread - spread.mean(),
            [set(each) == latest for each in sets],
            [each in query.sets for each in sets],
            [set(each) < latest for each in sets],
            [bool(latest) and set(each) > latest for each in sets],
            (held & just_said).sum(1) == just_said.sum(),
            sizes == len(everyone),
        ]
    )
    frame = query.phrase.frame
    forms = (1, bool(frame and frame.is_pronoun), bool(frame and frame.det in (Det.THE, Det.THAT)))
    return sets, np.hstack([cues * form for form in forms])


def _weigh(leads: Sequence[Floats]) -> Floats:
    """A conditional logit, which without evidence multiplies the chances of size and members."""
    usual: Floats = np.r_[1.0, 1.0, np.zeros(_SET_CUES - 2)]
    if not leads:
        return usual
    rows, counts = np.vstack(leads), [len(each) for each in leads]
    starts = np.cumsum([0, *counts[:-1]])

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds, off = np.exp((rows @ weights).clip(max=50)), weights - usual
        totals = np.add.reduceat(odds, starts)
        return np.log(totals).sum() + 2 * off @ off, (odds / totals.repeat(counts)) @ rows + 4 * off

    return np.asarray(minimize(loss, usual, jac=True, method="L-BFGS-B").x)
