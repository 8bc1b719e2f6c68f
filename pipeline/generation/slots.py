"""Reads the words around a phrase, to see which other forms could stand in its place."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain, takewhile

from pipeline.corpus.dialog import MESSAGE_GAP, Dialog, Mention, Word
from pipeline.corpus.frame import Det, Head, Mod
from pipeline.corpus.lexicon import is_among
from pipeline.discourse.agreement import cells_in_place
from pipeline.discourse.analysis import RESTART_PAUSE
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
        lexicon, (previous, earlier, *_), following = self._lexicon, self.before, self.after[0]
        opens = previous.kind in _BEFORE_A_CLAUSE or previous.text in lexicon.discourse_markers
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
        was_pronoun = phrase.frame is not None and phrase.frame.is_pronoun
        has_verb = has_clitic or any(token.is_predicate for token in self.after[:2])
        is_counted = previous.text in lexicon.partitives and earlier.text in lexicon.quantifiers
        slot = Slot(
            is_subject=is_question or has_clitic or (opens and has_verb),
            agrees=has_verb or is_question or is_counted,
            takes_it=was_pronoun or not (is_described or is_predicate),
            takes_that=was_pronoun or not (is_described or is_introduced),
            takes_bare=self._typed and opens and not has_verb,
            takes_headless=following.kind not in (WordClass.ADJECTIVE, WordClass.OTHER)
            and previous.kind is not WordClass.PREPOSITION,
        )
        return self._inflected(slot, phrase, mention) if lexicon.inflection.cases else slot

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
        is_second = previous.kind in (*PREDICATES, WordClass.SPEAKER) or (
            previous.kind is WordClass.CONJUNCTION and bool(inflection.cases_beside(previous.text))
        )
        is_joined = following.kind is WordClass.CONJUNCTION and beyond.kind in DETERMINERS
        is_early = slot.takes_it and (is_first or is_second) and not is_joined
        is_early = is_early or (phrase.frame is not None and phrase.frame.head is Head.IT)
        return replace(
            slot,
            takes_it=is_early or (slot.takes_it and previous.kind is WordClass.PREPOSITION),
            takes_weak=is_early and previous.kind is not WordClass.PREPOSITION,
            takes_headless=True,
            shows_gender=any(cell.gender in shown for cell in cells),
            cells=cells,
        )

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
