"""What speakers call each object, as far as it is safe to say again in another phrase."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from pipeline.corpus.dialog import Dialog, Mention
from pipeline.corpus.frame import Det, Head
from pipeline.corpus.lexicon import is_among
from pipeline.corpus.scene import SceneObject
from pipeline.corpus.settings import Settings
from pipeline.discourse.agreement import lemma_of
from pipeline.discourse.analysis import AnalysedMention, analysed_mentions
from pipeline.discourse.phrases import Phrase, noun_for
from pipeline.discourse.vocabulary import Vocabulary, WordClass
from pipeline.formats.cells import parse_number
from pipeline.generation.modifiers import (
    Description,
    Modifier,
    description_in,
    lasting,
    means_a_part,
)
from pipeline.generation.slots import Neighbours
from pipeline.generation.spelling import Slips

# A category, and its size and shade in steps on their scale from -1 to 1.
_Look = tuple[str, *tuple[int, ...]]
_LOOK_STEP = 0.33
# A modifier is taken to be true of a look if speakers have used it this often.
_AGREED = 3
_NOUN_LIKE = (WordClass.OTHER, WordClass.VERB)


class Usage:
    """Training dialogs lend words for objects that recur (`[scene] shared_ids`) or look alike.

    The `test` dialogs lend none. They only help to spot slips, and show genders.
    """

    def __init__(
        self, settings: Settings, training: Collection[Dialog] = (), test: Collection[Dialog] = ()
    ) -> None:
        self.settings, self.vocabulary = settings, Vocabulary(settings.lexicon)
        self.slips = Slips([*training, *test], self.vocabulary, settings.is_english)
        self._genders = _genders([*training, *test], settings, self.vocabulary)
        self.as_head: dict[str, Counter[str]] = defaultdict(Counter)
        self._nouns: dict[str, Counter[str]] = defaultdict(Counter)
        self._modifiers: dict[str, Counter[Modifier]] = defaultdict(Counter)
        self._by_look: dict[_Look, Counter[Modifier]] = defaultdict(Counter)
        scene = settings.scene
        self._looks = [column for column in (scene.size_column, scene.shade_column) if column]
        for dialog in training if scene.shared_ids or self._looks else ():
            self._learn(dialog)

    def _learn(self, dialog: Dialog) -> None:
        """A dialog counts once for each noun and modifier."""
        unique, learned = self.vocabulary.lexicon.unique_modifiers, set()
        for analysed, found in self.descriptions(dialog, self.analysed_mentions(dialog)):
            said, modifier = analysed.mention, found.modifier
            referent = said.referent
            # A superlative may have held only among the objects left in its own dialog.
            if modifier and any(is_among(word, unique) for word in modifier.words):
                modifier = None
            look = self._look_of(dialog.scene.describe(referent, said.speaker, said.span.start))
            if look and modifier and not self._compares(modifier):
                self._by_look[look][modifier] += 1
            if self.settings.scene.shared_ids:
                _count_heads(self.as_head[referent], analysed.phrase, found.noun)
                self._nouns[referent][found.noun] += (referent, found.noun) not in learned
                if modifier:
                    self._modifiers[referent][modifier] += (referent, modifier) not in learned
                learned |= {(referent, found.noun), (referent, modifier)}

    def _look_of(self, row: SceneObject | None) -> _Look | None:
        values = [parse_number(row.extra.get(column, "")) for column in self._looks if row]
        steps = [round(value / _LOOK_STEP) for value in values if value is not None]
        return (row.category, *steps) if row and steps and len(steps) == len(values) else None

    def _compares(self, modifier: Modifier) -> bool:
        return any(is_among(word, self.vocabulary.lexicon.comparatives) for word in modifier.words)

    def for_like_objects(self, row: SceneObject | None) -> Modifier | None:
        """The commonest modifier in the training dialogs for this category, size and shade."""
        said = self._by_look.get(self._look_of(row) or ("",), Counter())
        return next((each for each, count in said.most_common(1) if count >= _AGREED), None)

    def analysed_mentions(self, dialog: Dialog) -> list[AnalysedMention]:
        """With the slips in their phrases put right."""
        return [
            replace(each, phrase=self.slips.mended(each.phrase, dialog))
            for each in analysed_mentions(dialog, self.settings, self.vocabulary)
        ]

    def in_training(self, referent: str) -> Description:
        """Its commonest modifier and noun. A noun of one dialog alone may be a nickname."""
        nouns, modifiers = self._nouns[referent].most_common(), self._modifiers[referent]
        shared = (
            noun for noun, count in nouns if noun and count > 1 and self.as_head[referent][noun] > 0
        )
        return Description(
            next(shared, ""), max(modifiers, key=modifiers.__getitem__, default=None)
        )

    def gender_of(self, noun: str) -> str:
        """As the lexicon has it, else the one that fits most phrases with this noun."""
        likeliest = [*self._genders.get(noun, Counter()).most_common(2), ("", 0), ("", 0)]
        (gender, count), (_, next_count), *_ = likeliest
        return self.vocabulary.lexicon.gender_of(noun) or gender * (count > next_count)

    def descriptions(
        self, dialog: Dialog, mentions: Sequence[AnalysedMention]
    ) -> Iterator[tuple[AnalysedMention, Description]]:
        """What each phrase can lend. That is nothing if it rests on another mention within it."""
        starts = Counter((each.mention.speaker, each.mention.first) for each in mentions)
        for analysed in mentions:
            said, phrase = analysed.mention, analysed.phrase
            held = sum(starts[said.speaker, index] for index in range(said.first, said.last + 1))
            is_plain = held == 1 and len(set(said.referents)) == 1 and not said.exclude
            # In speech, "says lagoon" is no description. Typists often drop the determiner.
            is_whole = dialog.typed or (phrase.frame and phrase.frame.det is not Det.NONE)
            row = dialog.scene.describe(said.referent, said.speaker, said.span.start)
            found = description_in(phrase, self.vocabulary) if is_plain and is_whole else None
            if found is None or (row and means_a_part(phrase, row, self.vocabulary)):
                yield analysed, Description()
                continue
            found = lasting(found, self.vocabulary)
            if not self._can_lend(found.noun, row.category if row else ""):
                found = replace(found, noun="")
            modifier = found.modifier
            if modifier and any(map(self.slips.is_doubtful, (*modifier.words, modifier.noun))):
                found = replace(found, modifier=None)
            yield analysed, found

    def _can_lend(self, noun: str, category: str) -> bool:
        """The category's own noun is there anyway, and would only crowd out a more telling one."""
        lexicon = self.vocabulary.lexicon
        usual = noun_for(category, lexicon).lower()
        if noun == usual or self.slips.is_doubtful(noun):
            return False
        if category and lexicon.is_plural(noun) != lexicon.is_plural(usual):
            return False
        is_declinable = self.gender_of(noun) or not lexicon.inflection.cases
        return bool(is_declinable) and self.vocabulary.token(noun).kind in _NOUN_LIKE


@dataclass(frozen=True)
class Recalled:
    """The latest modifier for an object, and its latest noun other than its category's.

    `mention` is the latest in this dialog that `is_modified`, or else that has a noun.
    """

    noun: str = ""
    modifier: Modifier | None = None
    mention: Mention | None = None
    is_modified: bool = False


class Recollection:
    """What a dialog has called each object so far. For each, ask in time order.

    `hidden` has the speaker and index of the words that may not be drawn on.
    """

    def __init__(
        self,
        usage: Usage,
        dialog: Dialog,
        mentions: Sequence[AnalysedMention],
        hidden: Container[tuple[str, int]] = (),
    ) -> None:
        self._usage, self._hidden = usage, hidden
        self._coming: dict[str, deque[tuple[AnalysedMention, Description]]] = defaultdict(deque)
        described = usage.descriptions(dialog, mentions)
        for analysed, description in sorted(described, key=lambda pair: pair[0].mention.span.end):
            self._coming[analysed.mention.referent].append((analysed, description))
        self._latest: dict[str, Recalled] = defaultdict(Recalled)
        self._as_head: dict[str, Counter[str]] = defaultdict(Counter)

    def by(self, referent: str, time: float) -> Recalled:
        """From the phrases that have ended by then. Training dialogs supply what those lack."""
        coming, latest = self._coming[referent], self._latest[referent]
        while coming and (span := coming[0][0].mention.span).ended_by(time) and span.start < time:
            analysed, description = coming.popleft()
            said = analysed.mention
            _count_heads(self._as_head[referent], analysed.phrase, description.noun)
            if any((said.speaker, at) in self._hidden for at in range(said.first, said.last + 1)):
                continue
            if description.noun:
                mention = latest.mention if latest.is_modified else said
                latest = replace(latest, noun=description.noun, mention=mention)
            if modifier := description.modifier:
                latest = replace(latest, modifier=modifier, mention=said, is_modified=True)
        self._latest[referent], elsewhere = latest, self._usage.in_training(referent)
        here, there = self._as_head[referent], self._usage.as_head[referent]
        nouns = (noun for noun in (latest.noun, elsewhere.noun) if here[noun] + there[noun] > 0)
        return replace(latest, noun=next(nouns, ""), modifier=latest.modifier or elsewhere.modifier)


def _count_heads(balance: Counter[str], phrase: Phrase, noun: str) -> None:
    """ "The strawberry" is no noun for what is as often "the strawberry one"."""
    balance.update([noun] if noun else [])
    balance.subtract({*phrase.before, *phrase.after})


def _genders(
    dialogs: Iterable[Dialog], settings: Settings, vocabulary: Vocabulary
) -> dict[str, Counter[str]]:
    genders: dict[str, Counter[str]] = defaultdict(Counter)
    for dialog in dialogs if vocabulary.lexicon.inflection.cases else ():
        for analysed in analysed_mentions(dialog, settings, vocabulary):
            said, phrase = analysed.mention, analysed.phrase
            if phrase.frame and phrase.frame.head is Head.NOUN and len(set(said.referents)) == 1:
                around = Neighbours(dialog, said.speaker, analysed.begins, said.last, vocabulary)
                cells = around.slot(phrase, said).cells
                genders[lemma_of(phrase, vocabulary)].update({cell.gender for cell in cells})
    return genders
