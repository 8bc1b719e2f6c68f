"""Reads the words around a phrase, to see which other forms could stand in its place."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain, takewhile

from pipeline.corpus.dialog import MESSAGE_GAP, Dialog, Mention, Word
from pipeline.corpus.frame import Det, Head, Mod
from pipeline.corpus.lexicon import is_among
from pipeline.discourse.agreement import cells_in_place
from pipeline.discourse.analysis import RESTART_PAUSE, AnalysedMention
from pipeline.discourse.phrases import Phrase
from pipeline.discourse.vocabulary import (
    DETERMINERS,
    EDGE,
    PREDICATES,
    Token,
    Vocabulary,
    WordClass,
)
from pipeline.generation.realization import Slot

_REACH = 4
_MODIFYING = (WordClass.PREPOSITION, WordClass.RELATIVE, WordClass.ADJECTIVE)
_SUBJECTS = (WordClass.PRONOUN, WordClass.DEMONSTRATIVE, WordClass.EXISTENTIAL)
_BEFORE_A_CLAUSE = (WordClass.PUNCTUATION, WordClass.CONJUNCTION, WordClass.ACKNOWLEDGEMENT)


class Neighbours:
    """The speaker's fluent words on each side of words `first` to `last`, the nearest first."""

    def __init__(
        self, dialog: Dialog, speaker: str, first: int, last: int, vocabulary: Vocabulary
    ) -> None:
        self._vocabulary, self._lexicon, self._typed = vocabulary, vocabulary.lexicon, dialog.typed
        words = dialog.words[speaker]
        self.before = self._near(words[first], reversed(words[max(first - _REACH, 0) : first]), -1)
        self.after = self._near(words[last], words[last + 1 : last + 1 + _REACH], 1)
        if self.before[0].ends_sentence:
            self.before = [EDGE] * _REACH
        if vocabulary.token(words[last].text).ends_sentence:
            self.after = [EDGE] * _REACH

    def slot(self, phrase: Phrase, mention: Mention, has_clitic: bool = False) -> Slot:
        was_pronoun = phrase.frame is not None and phrase.frame.is_pronoun
        slot = self._slot(self.before, self.after, was_pronoun, has_clitic)
        return self._inflected(slot, phrase, mention) if self._lexicon.inflection.cases else slot

    def slot_so_far(self, preposition: str) -> Slot:
        """What the earlier words alone allow. `preposition` is one that fused with the phrase."""
        before = [self._vocabulary.token(preposition), *self.before] if preposition else self.before
        slot = self._slot(before, [EDGE] * _REACH, was_pronoun=False, has_clitic=False)
        if not self._lexicon.inflection.cases:
            return replace(slot, is_subject=slot.is_subject or self._opens_clause(before[0]))
        return _with_pronouns(slot, before[0], slot.takes_it and self._is_second(before[0]))

    def _slot(
        self, before: Sequence[Token], after: Sequence[Token], was_pronoun: bool, has_clitic: bool
    ) -> Slot:
        lexicon, (previous, earlier, *_), following = self._lexicon, before, after[0]
        opens = self._opens_clause(previous)
        after_copula = previous.kind is WordClass.COPULA or previous.clitic in lexicon.copulas
        is_question = after_copula and not previous.clitic and earlier.kind in _BEFORE_A_CLAUSE
        is_inverted = earlier.kind is WordClass.COPULA and previous.kind in _SUBJECTS  # "is it ..."
        is_predicate = is_inverted or (after_copula and not is_question)
        is_described = not has_clitic and (
            following.kind in (WordClass.RELATIVE, WordClass.POSSESSIVE, WordClass.ARTICLE)
            or following.text in lexicon.attaching + lexicon.counting
            or (following.kind is WordClass.PREPOSITION and (opens or is_predicate))
        )
        is_introduced = is_predicate and WordClass.EXISTENTIAL in (previous.kind, earlier.kind)
        has_verb = has_clitic or any(token.is_predicate for token in after[:2])
        is_counted = previous.text in lexicon.partitives and earlier.text in lexicon.quantifiers
        return Slot(
            is_subject=is_question or has_clitic or (opens and has_verb),
            agrees=has_verb or is_question or is_counted,
            takes_it=was_pronoun or not (is_described or is_predicate),
            takes_that=was_pronoun or not (is_described or is_introduced),
            takes_bare=self._typed and opens and not has_verb,
            takes_headless=following.kind not in (WordClass.ADJECTIVE, WordClass.OTHER)
            and previous.kind is not WordClass.PREPOSITION,
        )

    def _opens_clause(self, previous: Token) -> bool:
        return previous.kind in _BEFORE_A_CLAUSE or previous.text in self._lexicon.discourse_markers

    def _inflected(self, slot: Slot, phrase: Phrase, mention: Mention) -> Slot:
        inflection, (following, beyond, *_) = self._lexicon.inflection, self.after
        previous = self._vocabulary.token(phrase.preposition or self.before[0].text)
        cells = cells_in_place(phrase, mention, self.before, self.after, self._vocabulary)
        # "den Stein, den ...", or "den Stein so wie er liegt"
        pronouns = [t for t in self.after[:_REACH] if t.kind is WordClass.PRONOUN]
        pronouns += [following] * (following.text in self._lexicon.demonstrative_pronouns)
        shown = {cell.gender for token in pronouns for cell in inflection.cells_of(token.text)}
        # A personal pronoun opens the clause as its subject, or follows what does at once.
        is_subject = {cell.case for cell in cells} == {inflection.cases[0]}
        is_first = previous.kind in _BEFORE_A_CLAUSE and is_subject and following.is_predicate
        is_joined = following.kind is WordClass.CONJUNCTION and beyond.kind in DETERMINERS
        is_early = slot.takes_it and (is_first or self._is_second(previous)) and not is_joined
        is_early = is_early or (phrase.frame is not None and phrase.frame.head is Head.IT)
        slot = replace(slot, shows_gender=any(c.gender in shown for c in cells), cells=cells)
        return _with_pronouns(slot, previous, is_early)

    def _is_second(self, previous: Token) -> bool:
        governs = bool(self._lexicon.inflection.cases_beside(previous.text))
        is_conjunction = previous.kind is WordClass.CONJUNCTION and governs
        return is_conjunction or previous.kind in (*PREDICATES, WordClass.SPEAKER)

    def suggest_relative(self, phrase: Phrase) -> bool:
        """Of a pronoun that no other form could replace: "den Stein [den] du gedreht hast"."""
        if not (self._lexicon.inflection.cases and phrase.frame and phrase.frame.head is Head.THAT):
            return False
        follows_noun = self.before[0].kind in (WordClass.OTHER, WordClass.ADJECTIVE)
        return follows_noun and not self.after[0].is_predicate

    def continue_phrase(self, phrase: Phrase, nouns: Collection[str]) -> bool:
        """Whether only a part is marked: "the [dog]", "[that] one", "[the one] on top"."""
        lexicon, (previous, earlier, *_), following = self._lexicon, self.before, self.after[0]
        if (frame := phrase.frame) is None:
            return False
        is_modified = previous.text in self._vocabulary.adjectives and (
            earlier.kind in DETERMINERS or previous.text in lexicon.quantifiers
        )
        is_empty = frame.head is Head.ONE and frame.mod is Mod.ABSENT and frame.det is not Det.THAT
        is_joined = previous.kind is WordClass.CONJUNCTION and earlier.kind is WordClass.ADJECTIVE
        return any(
            (
                previous.kind in (WordClass.ARTICLE, WordClass.POSSESSIVE),
                frame.is_bare and is_modified,
                frame.is_bare and lexicon.inflection.cells_of(previous.text),  # "dieses [Teil]"
                # "small and [grey]", or "down to [left]" in speech
                frame.is_bare and frame.head is Head.NONE and (is_joined or not self._typed),
                frame.head in (Head.NONE, Head.THAT) and following.text in (*nouns, *lexicon.one),
                frame.head is Head.NONE and is_among(following.text, lexicon.headless),
                frame.head in (Head.NONE, Head.THAT) and self._is_inflected(following),
                is_empty and following.kind in _MODIFYING,
                following.text in lexicon.partitives,
            )
        )

    def suggest_possessive(self, phrase: Phrase) -> bool:
        """Of a phrase with "'s": "the dog's ears", or "to its right" marked on the "it"."""
        follows_preposition = self.before[0].kind is WordClass.PREPOSITION
        if phrase.frame and phrase.frame.is_pronoun:
            return follows_preposition and self._typed
        return follows_preposition or self.after[0].kind is WordClass.OTHER

    def _is_inflected(self, token: Token) -> bool:
        """Of a noun, or an adjective with an ending."""
        is_noun = token.kind is WordClass.OTHER and self._lexicon.gender_of(token.text)
        return bool(is_noun) or self._vocabulary.is_inflected(token.text)

    def _near(self, edge: Word, words: Iterable[Word], step: int) -> list[Token]:
        pause, reached = MESSAGE_GAP if self._typed else RESTART_PAUSE, [edge.span]

        def adjoins(word: Word) -> bool:
            earlier, later = sorted((reached[-1], word.span))
            reached.append(word.span)
            return not earlier.gap_to(later).lasts(pause)

        # Some corpora have words such as "of the".
        texts = (word.text.split()[::step] for word in takewhile(adjoins, words))
        tokens = map(self._vocabulary.token, chain.from_iterable(texts))
        return [t for t in tokens if t.kind is not WordClass.DISFLUENCY] + [EDGE] * _REACH


def case_of(target: AnalysedMention, dialog: Dialog, vocabulary: Vocabulary) -> str:
    """Empty in a language without cases. Else always one: several would hint at the phrase."""
    if not (cases := vocabulary.lexicon.inflection.cases):
        return ""
    said = target.mention
    around = Neighbours(dialog, said.speaker, target.begins, said.last, vocabulary)
    return next((cell.case for cell in around.slot(target.phrase, said).cells), cases[0])


def _with_pronouns(slot: Slot, previous: Token, is_early: bool) -> Slot:
    """In a language with cases, a personal pronoun comes early, or after a preposition."""
    follows_preposition = previous.kind is WordClass.PREPOSITION
    return replace(
        slot,
        takes_it=is_early or (slot.takes_it and follows_preposition),
        takes_weak=is_early and not follows_preposition,
        takes_headless=True,
    )
