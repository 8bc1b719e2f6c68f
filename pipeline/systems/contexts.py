"""Makes the `Context` of a target: its dialog and scene, cut off where the phrase begins."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pipeline.corpus.dialog import Dialog, Hearing, Mention, Turn, Word
from pipeline.discourse.phrases import FUSION_REACH, noun_for
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.features.targets import FeaturizedTarget
from pipeline.generation.slots import case_of
from pipeline.systems.protocol import Context, EarlierMention

CONTEXT_WORDS = 300
# For each object, from before those words. All would grow with the square of a dialog's length.
OLDER_MENTIONS = 5


class Contexts:
    """Those of one dialog."""

    def __init__(self, dialog: Dialog, vocabulary: Vocabulary, picture: str) -> None:
        self._dialog, self._vocabulary, self._picture = dialog, vocabulary, picture
        self._hearing = Hearing(dialog)
        self._numbers: dict[str, list[int]] = defaultdict(list)
        for number, mention in enumerate(self._hearing.mentions):
            self._numbers[mention.referent].append(number)

    def of(self, target: FeaturizedTarget) -> Context:
        said, scene, vocabulary = target.mention, self._dialog.scene, self._vocabulary
        *others, own = self._hearing.turns_before(said.speaker, target.begins, CONTEXT_WORDS)
        turns = (*others, _unfused(own, vocabulary))
        present = scene.objects_at(said.span.start, said.speaker)
        heard = self._hearing.count_words(said.speaker, target.begins)
        return Context(
            speaker=said.speaker,
            referent=said.referent,
            noun=noun_for(str(target.features["category"] or ""), vocabulary.lexicon),
            turns=turns,
            # When an object will move or go is not known yet.
            objects=tuple(
                r if r.until is None else replace(r, until=None) for r in present.values()
            ),
            walls=scene.walls,
            pose=scene.pose_at(said.span.start),
            picture=self._picture,
            mentions=tuple(self._earlier(heard, turns, {*present, said.referent})),
            case=case_of(target, self._dialog, vocabulary),
        )

    def _earlier(
        self, heard: int, turns: Sequence[Turn], objects: Iterable[str]
    ) -> Iterator[EarlierMention]:
        mentions = self._hearing.mentions
        start, stop = map(self._hearing.count_mentions, (heard - CONTEXT_WORDS, heard))
        older: list[int] = []
        for name in objects if start else ():
            numbers = self._numbers.get(name, [])
            end = bisect_left(numbers, start)
            older += numbers[max(0, end - OLDER_MENTIONS) : end]
        for past in (mentions[number] for number in sorted(older)):
            yield EarlierMention(past.speaker, past.referents, self._dialog.text_of(past))
        for past in mentions[start:stop]:
            text = self._dialog.text_of(past)
            yield EarlierMention(past.speaker, past.referents, text, *_place(past, turns))


def _place(mention: Mention, turns: Sequence[Turn]) -> tuple[int, int, int]:
    """The turn in which it ends, and its characters there."""
    at = max(
        at
        for at, turn in enumerate(turns)
        if turn.speaker == mention.speaker and turn.first <= mention.last
    )
    lengths, first = [len(word.text) + 1 for word in turns[at].words], turns[at].first
    return (
        at,
        sum(lengths[: max(0, mention.first - first)]),
        sum(lengths[: mention.last + 1 - first]) - 1,
    )


def _unfused(turn: Turn, vocabulary: Vocabulary) -> Turn:
    """ "vom" at its end would show the phrase's article, so it becomes "von"."""
    words: list[Word] = [*turn.words]
    for at in range(len(words))[-2 * FUSION_REACH :]:
        if fused := vocabulary.token(words[at].text).fused:
            words[at] = replace(words[at], text=fused[0])
    return replace(turn, words=tuple(words))
