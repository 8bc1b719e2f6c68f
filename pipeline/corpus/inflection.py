"""How a language's singular noun phrases agree in gender and case: its inflection.toml."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

Words = tuple[str, ...]
# For each gender, an entry for each case.
Paradigm = Mapping[str, Words]
# The shortest first part of a compound, so that "stein" is no kind of "ein".
_SHORTEST_PART = 3


class Cell(NamedTuple):
    """A place in a paradigm."""

    gender: str
    case: str


@dataclass(frozen=True)
class Inflection:
    """Without `cases`, nothing inflects. The first is the subject's."""

    cases: Words = ()
    # Those that need no preposition or noun before them.
    plain_cases: Words = ()
    # By the name of a slot's word list.
    words: Mapping[str, Paradigm] = field(default_factory=dict)
    # By the value of Det.
    adjective_endings: Mapping[str, Paradigm] = field(default_factory=dict)
    # The end of an adjective, and what that becomes before an ending; after a "/", without one.
    adjective_stems: Mapping[str, str] = field(default_factory=dict)
    invariable: Words = ()
    intensifiers: Words = ()
    # By gender, then by the nouns' last letters, with spaces between alternatives.
    noun_endings: Mapping[str, Mapping[str, Words]] = field(default_factory=dict)
    # For each case, the words beside a phrase that allow it.
    governed: Mapping[str, Words] = field(default_factory=dict)
    genders: Mapping[str, Words] = field(default_factory=dict)

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        return tuple(Cell(gender, case) for case in self.cases for gender in self.genders)

    @cached_property
    def endings(self) -> Words:
        """All that an adjective can have, the longest first."""
        rows = (row for paradigm in self.adjective_endings.values() for row in paradigm.values())
        found = {ending for row in rows for ending in row}
        return tuple(sorted(found, key=lambda ending: (-len(ending), ending)))

    def form(self, paradigm: Paradigm, cell: Cell) -> str:
        return paradigm[cell.gender][self.cases.index(cell.case)]

    def word(self, word_list: str, cell: Cell) -> str:
        """A determiner or pronoun; empty if the language has none for this."""
        return self.form(self.words[word_list], cell) if word_list in self.words else ""

    def cells_of(self, word: str) -> list[Cell]:
        return [c for c in self.cells if any(self.word(name, c) == word for name in self.words)]

    def cases_beside(self, word: str) -> set[str]:
        return {case for case, words in self.governed.items() if word in words}

    def ending_of(self, adjective: str) -> str:
        return next(filter(adjective[1:].endswith, self.endings), "")

    def inflected(self, lemma: str, ending: str) -> str:
        end = _longest_end(lemma, self.adjective_stems)
        stems = self.adjective_stems.get(end, "").split("/")
        return lemma.removesuffix(end) + stems[0 if ending else -1] + ending

    def adjective(self, lemma: str, det: str, cell: Cell) -> str:
        return self.inflected(lemma, self.form(self.adjective_endings[det], cell))

    def cited(self, adjective: str) -> str:
        """An inflected adjective in the one form that word lists and modifiers hold."""
        if not (ending := self.ending_of(adjective)):
            return adjective
        return adjective.removesuffix(ending) + self.form(
            self.adjective_endings["the"], self.cells[0]
        )

    def noun(self, lemma: str, cell: Cell) -> str:
        return self.spellings(lemma, cell)[0]

    def spellings(self, lemma: str, cell: Cell) -> Words:
        """Of a noun; the usual one first."""
        rows = self._noun_endings.get(cell.gender, {})
        row = rows.get(_longest_end(lemma, rows))
        endings = row[self.cases.index(cell.case)] if row else ""
        return tuple(lemma + ending for ending in endings.split("/"))

    def gender(self, noun: str) -> str:
        """By the noun itself, else by a compound's last part or an ending; empty if unknown."""
        known = self.nouns
        last = noun.replace("-", " ").rpartition(" ")[2]
        ends = (last[start:] for start in range(1, len(last)))
        compounds = (last[start:] for start in range(_SHORTEST_PART, len(last) - _SHORTEST_PART))
        fitting = {last, *compounds, *(f"-{end}" for end in ends)} & known.keys()
        return known[max(fitting, key=lambda entry: len(entry.lstrip("-")))] if fitting else ""

    @cached_property
    def _noun_endings(self) -> dict[str, dict[str, Words]]:
        return {
            gender: {end: row for ends, row in rows.items() for end in ends.split() or [""]}
            for gender, rows in self.noun_endings.items()
        }

    @cached_property
    def nouns(self) -> dict[str, str]:
        """With their genders."""
        return {noun: gender for gender, nouns in self.genders.items() for noun in nouns}


def _longest_end(word: str, ends: Iterable[str]) -> str:
    return max(filter(word.endswith, ends), key=len, default="")
