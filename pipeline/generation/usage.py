"""What speakers call each object, as far as it is safe to say again in another phrase."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from pipeline.corpus.dialog import Dialog
from pipeline.corpus.frame import Det, Head
from pipeline.corpus.lexicon import is_among
from pipeline.corpus.settings import Settings
from pipeline.discourse.agreement import lemma_of
from pipeline.discourse.analysis import Reference, references_in
from pipeline.discourse.vocabulary import Vocabulary, WordClass
from pipeline.generation.modifiers import Description, Modifier, description_in, lasting
from pipeline.generation.slots import Neighbours

# Among this many typed words, one that only a single person uses is likely to be a slip.
_ENOUGH_WORDS = 3000


class Usage:
    """Training dialogs count only where `[scene] shared_ids` says that they show the same objects.

    The test dialogs supply no words here. They only help to rule some out, and show genders.
    """

    def __init__(
        self,
        settings: Settings,
        vocabulary: Vocabulary,
        training: Collection[Dialog] = (),
        test: Collection[Dialog] = (),
    ) -> None:
        training = training if settings.scene.shared_ids else ()
        self._vocabulary, self._slips = vocabulary, _slips([*training, *test], vocabulary)
        self._traits: dict[str, set[str]] = defaultdict(set)
        self._nouns: dict[str, Counter[str]] = defaultdict(Counter)
        self._modifiers: dict[str, Counter[Modifier]] = defaultdict(Counter)
        self._genders = _genders([*training, *test], settings, vocabulary)
        found = [list(references_in(dialog, settings, vocabulary)) for dialog in training]
        for references in found:
            for referent, words in _traits(references).items():
                self._traits[referent] |= words
        unique = vocabulary.lexicon.unique_modifiers
        for dialog, references in zip(training, found, strict=True):
            described = self.descriptions(references, dialog.typed)
            said = ((reference.mention.referent, each) for reference, each in described)
            for referent, description in dict.fromkeys(said):
                self._nouns[referent].update(filter(None, [description.noun]))
                # A superlative may have held only among the objects left in its own dialog.
                modifier = description.modifier
                if modifier and not any(is_among(word, unique) for word in modifier.words):
                    self._modifiers[referent][modifier] += 1

    def in_training(self, referent: str) -> Description:
        """Its commonest modifier in the training dialogs, and noun, if that has come up twice."""
        nouns, modifiers = self._nouns[referent], self._modifiers[referent]
        return Description(
            next((noun for noun, count in nouns.most_common(1) if count > 1), ""),
            max(modifiers, key=modifiers.__getitem__, default=None),
        )

    def gender_of(self, noun: str) -> str:
        """As the lexicon has it, else the one that fits most phrases with this noun."""
        likeliest = [*self._genders.get(noun, Counter()).most_common(2), ("", 0), ("", 0)]
        (gender, count), (_, next_count), *_ = likeliest
        return self._vocabulary.lexicon.gender_of(noun) or gender * (count > next_count)

    def descriptions(
        self, references: Sequence[Reference], typed: bool
    ) -> Iterator[tuple[Reference, Description]]:
        """Of a dialog's phrases, but none that rests on another mention within it."""
        starts = Counter((r.mention.speaker, r.mention.first) for r in references)
        traits = _traits(references)
        for reference in references:
            said, frame = reference.mention, reference.phrase.frame
            held = sum(starts[said.speaker, index] for index in range(said.first, said.last + 1))
            is_plain = held == 1 and len(set(said.referents)) == 1 and not said.exclude
            # In speech, "says lagoon" is no description. Typists often drop the determiner.
            is_whole = typed or (frame is not None and frame.det is not Det.NONE)
            found = description_in(reference.phrase, self._vocabulary)
            if found and is_plain and is_whole:
                found = lasting(found, self._vocabulary)
                # "The strawberry" is no noun for what is also "the strawberry one".
                unfit = (self._slips, traits[said.referent], self._traits[said.referent])
                if any(found.noun in words for words in unfit):
                    found = replace(found, noun="")
                if found.modifier and self._slips & {*found.modifier.words, found.modifier.noun}:
                    found = replace(found, modifier=None)
                yield reference, found


def _traits(references: Iterable[Reference]) -> dict[str, set[str]]:
    """The words of each referent's modifiers."""
    words: dict[str, set[str]] = defaultdict(set)
    for reference in references:
        phrase = reference.phrase
        words[reference.mention.referent].update(phrase.before, phrase.after)
    return words


def _genders(
    dialogs: Sequence[Dialog], settings: Settings, vocabulary: Vocabulary
) -> dict[str, Counter[str]]:
    genders: dict[str, Counter[str]] = defaultdict(Counter)
    for dialog in dialogs if vocabulary.lexicon.inflection.cases else ():
        for reference in references_in(dialog, settings, vocabulary):
            said, phrase = reference.mention, reference.phrase
            if phrase.frame and phrase.frame.head is Head.NOUN and len(set(said.referents)) == 1:
                around = Neighbours(dialog, said.speaker, reference.begins, said.last, vocabulary)
                cells = around.slot(phrase, said).cells
                genders[lemma_of(phrase, vocabulary)].update({cell.gender for cell in cells})
    return genders


def _slips(dialogs: Sequence[Dialog], vocabulary: Vocabulary) -> frozenset[str]:
    typed = [words for dialog in dialogs if dialog.typed for words in dialog.words.values()]
    if sum(map(len, typed)) < _ENOUGH_WORDS:
        return frozenset()
    tokens = ({vocabulary.token(word.text) for word in words} for words in typed)
    users = Counter(t for own in tokens for t in {t.text for t in own if t.kind is WordClass.OTHER})
    return frozenset(word for word, count in users.items() if count == 1)
