"""Utterance units: the annotated ones, and for other words, rules that can also run live."""

from bisect import insort
from collections import defaultdict
from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field

from pipeline.corpus.dialog import MESSAGE_GAP, Dialog, Origin, Unit, Word, words_as_heard
from pipeline.discourse.vocabulary import DETERMINERS, UNSPOKEN, Token, Vocabulary, WordClass
from pipeline.span import Span, at_or_after, count_by

# After one of these a pause is a hesitation, and no boundary.
_DANGLING = frozenset({WordClass.ARTICLE, WordClass.CONJUNCTION, WordClass.POSSESSIVE})
_ONE_WORD_SUBJECTS = frozenset(
    {WordClass.SPEAKER, WordClass.PRONOUN, WordClass.EXISTENTIAL, WordClass.DEMONSTRATIVE}
)
_LONGEST_SUBJECT = 7
# For each speaker, the indices of the words that start a unit.
Cuts = Mapping[str, AbstractSet[int]]


@dataclass
class SpeechSoFar:
    """One speaker's words so far. The numbers are indices into them."""

    words: list[Word] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    cuts: list[int] = field(default_factory=list)
    turn_start: int = 0
    predicate: int = -1
    content: int = -1
    relative: int = -1

    @property
    def unit_start(self) -> int:
        return self.cuts[-1] if self.cuts else 0

    @property
    def has_predicate(self) -> bool:
        return self.predicate >= self.unit_start


class UnitCutter:
    """Cuts at turns, sentence ends, pauses, discourse markers and a second predicate."""

    def __init__(self, vocabulary: Vocabulary, pause: float, typed: bool) -> None:
        self.speech: defaultdict[str, SpeechSoFar] = defaultdict(SpeechSoFar)
        self._vocabulary = vocabulary
        self._pause = pause
        self._typed = typed
        self._unit_starts: list[float] = []

    def hear(self, speaker: str, word: Word, starts_unit: bool | None = None) -> None:
        """Take the next word. `starts_unit` is the annotation, which overrides the rules."""
        speech, token = self.speech[speaker], self._vocabulary.token(word.text)
        index = len(speech.words)
        if starts_unit is None:
            cut = self._cut_for(speaker, word, token)
        else:
            cut = index if starts_unit or not index else None
        if self.starts_turn(speaker, word.span.start):
            speech.turn_start = index
        speech.words.append(word)
        speech.tokens.append(token)
        if cut is not None:
            speech.cuts.append(cut)
            insort(self._unit_starts, speech.words[cut].span.start)
        if token.is_predicate:
            speech.predicate = index
        if token.text in self._vocabulary.lexicon.relatives:
            speech.relative = index
        if not self._vocabulary.is_backchannel(token) and not self._is_connective(token):
            speech.content = index

    def units_begun_after(self, time: float) -> int:
        return len(self._unit_starts) - count_by(self._unit_starts, time)

    def starts_turn(self, speaker: str, onset: float) -> bool:
        """Whether a word at `onset` opens a message, or follows another's contribution."""
        words = self.speech[speaker].words
        if not words:
            return True
        silence = Span(words[-1].span.end, onset)
        if self._typed:
            return silence.lasts(MESSAGE_GAP)
        contributions = (
            other.words[other.content].span.start
            for name, other in self.speech.items()
            if name != speaker and other.content >= 0
        )
        return any(at_or_after(start, silence.start) and start < onset for start in contributions)

    def breaks_before(self, speaker: str, onset: float) -> bool:
        """Whether a word at `onset` starts a unit, whatever that word is."""
        if self.starts_turn(speaker, onset):
            return True
        speech = self.speech[speaker]
        if speech.tokens[-1].ends_sentence:
            return True
        if self._typed or onset - speech.words[-1].span.end <= self._pause:
            return False
        last = next((t for t in speech.tokens[:-4:-1] if t.kind not in UNSPOKEN), None)
        return last is None or last.kind not in _DANGLING

    def _cut_for(self, speaker: str, word: Word, token: Token) -> int | None:
        speech = self.speech[speaker]
        index = len(speech.words)
        if token.kind is WordClass.PUNCTUATION:
            return index if self.starts_turn(speaker, word.span.start) else None
        if self.breaks_before(speaker, word.span.start):
            return index
        cut = None
        if token.text in self._vocabulary.lexicon.discourse_markers:
            cut = index if speech.content >= speech.unit_start else None
        elif token.is_predicate and speech.has_predicate:
            cut = self._second_clause(speech, token)
        if cut is None:
            return None
        while cut > speech.unit_start and self._is_connective(speech.tokens[cut - 1]):
            cut -= 1
        return cut if cut > speech.unit_start else None

    def _is_connective(self, token: Token) -> bool:
        markers = self._vocabulary.lexicon.discourse_markers
        return token.kind is WordClass.CONJUNCTION or token.text in markers

    def _second_clause(self, speech: SpeechSoFar, verb: Token) -> int | None:
        """Where the clause of a further verb opens; None if the verb belongs to the first."""
        tokens, links = speech.tokens, self._vocabulary.lexicon.verb_links
        end = len(tokens)
        if tokens[-1].kind in (WordClass.ARTICLE, WordClass.POSSESSIVE):  # "the open door"
            return None
        while end > speech.predicate + 1 and (
            tokens[end - 1].text in links or tokens[end - 1].kind is WordClass.DISFLUENCY
        ):
            end -= 1
        first = tokens[speech.predicate]
        after_auxiliary = first.kind is WordClass.AUXILIARY and not any(
            self._is_connective(token) for token in tokens[speech.predicate + 1 :][-3:]
        )
        if end == speech.predicate + 1 or (after_auxiliary and verb.kind is WordClass.VERB):
            return None
        if speech.relative >= max(end - 2, speech.predicate + 2):  # "the door that you opened"
            return None
        if verb.clitic or self._is_connective(tokens[end - 1]):
            return len(tokens)
        if tokens[end - 1].kind in (WordClass.SPEAKER, WordClass.EXISTENTIAL):
            return end - 1
        return len(tokens) if verb.kind is WordClass.VERB else self._subject_start(speech, end)

    @staticmethod
    def _subject_start(speech: SpeechSoFar, end: int) -> int:
        if speech.tokens[end - 1].kind in _ONE_WORD_SUBJECTS:
            return end - 1
        for index in range(end - 1, max(speech.predicate, end - 1 - _LONGEST_SUBJECT), -1):
            kind = speech.tokens[index].kind
            if kind in DETERMINERS or kind is WordClass.POSSESSIVE:
                governed = speech.tokens[index - 1].kind is WordClass.PREPOSITION
                if not governed and index > speech.predicate + 1:
                    return index
            elif kind in (WordClass.PUNCTUATION, WordClass.CONJUNCTION):
                return index + 1
        return end


def rule_cuts(dialog: Dialog, vocabulary: Vocabulary, pause: float) -> Cuts:
    cutter = UnitCutter(vocabulary, pause, dialog.typed)
    for speaker, _, word in words_as_heard(dialog):
        cutter.hear(speaker, word)
    return {speaker: set(cutter.speech[speaker].cuts) for speaker in dialog.words}


def annotated_starts(dialog: Dialog) -> dict[str, list[bool | None]]:
    """For each word, whether it starts an annotated unit; None where no unit covers it."""
    starts: dict[str, list[bool | None]] = {
        speaker: [None] * len(words) for speaker, words in dialog.words.items()
    }
    for unit in dialog.units:
        starts[unit.speaker][unit.first : unit.last + 1] = [False] * (unit.last + 1 - unit.first)
    for unit in dialog.units:
        starts[unit.speaker][unit.first] = True
    return starts


def complete_units(dialog: Dialog, cuts: Cuts, origin: Origin) -> tuple[Unit, ...]:
    """All speakers' units by start time. No automatic unit starts inside a mention."""
    inside = {(m.speaker, i) for m in dialog.mentions for i in range(m.first + 1, m.last + 1)}
    units = list(dialog.units)
    for speaker, annotation in annotated_starts(dialog).items():
        words = dialog.words[speaker]
        allowed = {index for index in cuts[speaker] if (speaker, index) not in inside}
        for first, last in _uncovered_runs(annotation, allowed):
            span = Span(words[first].span.start, words[last].span.end)
            units.append(Unit(speaker, span, first, last, origin))
    return tuple(sorted(units, key=lambda unit: (unit.span.start, unit.speaker, unit.first)))


def _uncovered_runs(annotation: Sequence[bool | None], cuts: AbstractSet[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for index, covered in enumerate(annotation):
        if covered is not None:
            continue
        if runs and runs[-1][1] == index - 1 and index not in cuts:
            runs[-1][1] = index
        else:
            runs.append([index, index])
    return runs
