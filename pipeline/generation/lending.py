"""What a speaker's phrase can lend: a noun and a modifier that are safe to say again."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pipeline.corpus.dialog import Dialog
from pipeline.corpus.frame import Det, Head
from pipeline.corpus.scene import SceneObject
from pipeline.corpus.settings import Settings
from pipeline.discourse.agreement import lemma_of
from pipeline.discourse.analysis import AnalysedMention, analysed_mentions
from pipeline.discourse.phrases import Phrase, noun_for
from pipeline.discourse.vocabulary import Vocabulary, WordClass
from pipeline.generation.modifiers import Description, description_in, lasting, means_a_part
from pipeline.generation.slots import Neighbours
from pipeline.generation.spelling import Slips, Spellings

_NOUN_LIKE = (WordClass.OTHER, WordClass.VERB)


@dataclass(frozen=True)
class WordFacts:
    """What a corpus shows of its words, beyond the lexicon."""

    spellings: Spellings = field(default_factory=Spellings)
    genders: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, dialogs: Sequence[Dialog], settings: Settings) -> "WordFacts":
        vocabulary = Vocabulary(settings.lexicon)
        spellings = Spellings.of(dialogs, vocabulary, settings.is_english)
        return cls(spellings, dict(_genders(dialogs, settings, vocabulary)))


class Lender:
    """`is_new` says that the facts were gathered without the dialogs that it is asked about."""

    def __init__(self, facts: WordFacts, vocabulary: Vocabulary, is_new: bool = False) -> None:
        self.vocabulary, self.slips = vocabulary, Slips(facts.spellings, vocabulary, is_new)
        self._genders = facts.genders

    def gender_of(self, noun: str) -> str:
        return self.vocabulary.lexicon.gender_of(noun) or self._genders.get(noun, "")

    def mended_mentions(self, dialog: Dialog, settings: Settings) -> list[AnalysedMention]:
        """With the slips in their phrases put right."""
        return [
            replace(each, phrase=self.slips.mended(each.phrase, dialog.scene))
            for each in analysed_mentions(dialog, settings, self.vocabulary)
        ]

    def descriptions(
        self, dialog: Dialog, mentions: Sequence[AnalysedMention]
    ) -> Iterator[tuple[AnalysedMention, Description]]:
        """A phrase lends nothing if it rests on another mention within it."""
        starts = Counter((each.mention.speaker, each.mention.first) for each in mentions)
        for analysed in mentions:
            said = analysed.mention
            held = sum(starts[said.speaker, index] for index in range(said.first, said.last + 1))
            if held == 1 and len(set(said.referents)) == 1 and not said.exclude:
                row = dialog.scene.describe(said.referent, said.speaker, said.span.start)
                yield analysed, self.lent(analysed.phrase, row, dialog.typed)
            else:
                yield analysed, Description()

    def lent(self, phrase: Phrase, row: SceneObject | None, is_typed: bool) -> Description:
        # In speech, "says lagoon" is no description. Typists often drop the determiner.
        is_whole = is_typed or (phrase.frame and phrase.frame.det is not Det.NONE)
        found = description_in(phrase, self.vocabulary) if is_whole else None
        if found is None or (row and means_a_part(phrase, row, self.vocabulary)):
            return Description()
        found = lasting(found, self.vocabulary)
        noun = found.noun if self._can_lend(found.noun, row.category if row else "") else ""
        modifier = found.modifier
        if modifier and any(map(self.slips.is_doubtful, (*modifier.words, modifier.noun))):
            modifier = None
        return Description(noun, modifier)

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


def count_heads(balance: Counter[str], phrase: Phrase, noun: str) -> None:
    """ "The strawberry" is no noun for what is as often "the strawberry one"."""
    balance.update([noun] if noun else [])
    balance.subtract({*phrase.before, *phrase.after})


def _genders(
    dialogs: Iterable[Dialog], settings: Settings, vocabulary: Vocabulary
) -> Iterator[tuple[str, str]]:
    """For each noun, the gender that fits most of its phrases, if one does."""
    genders: dict[str, Counter[str]] = defaultdict(Counter)
    for dialog in dialogs if vocabulary.lexicon.inflection.cases else ():
        for analysed in analysed_mentions(dialog, settings, vocabulary):
            said, phrase = analysed.mention, analysed.phrase
            if phrase.frame and phrase.frame.head is Head.NOUN and len(set(said.referents)) == 1:
                around = Neighbours(dialog, said.speaker, analysed.begins, said.last, vocabulary)
                cells = around.slot(phrase, said).cells
                genders[lemma_of(phrase, vocabulary)].update({cell.gender for cell in cells})
    for noun, counts in genders.items():
        (gender, count), (_, next_count), *_ = [*counts.most_common(2), ("", 0), ("", 0)]
        if count > next_count:
            yield noun, gender
