"""The word lists of a corpus's language: its lexicon.toml, and `[lexicon]` in corpus.toml."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import msgspec

from pipeline.corpus.inflection import Cell, Inflection
from pipeline.corpus.inflection import Words as Words
from pipeline.corpus.language import SHIPPED


@dataclass(frozen=True)
class Lexicon:
    """Entries are lower case. The first entry of each slot's list is the one that is generated."""

    # The slots of a frame.
    definite: Words = ()
    indefinite: Words = ()
    demonstrative: Words = ()
    personal_pronouns: Words = ()
    demonstrative_pronouns: Words = ()
    one: Words = ()
    indefinite_before_vowel: str = ""
    # The noun for each category, where that is not the category's own name.
    nouns: Mapping[str, str] = field(default_factory=dict)
    # Category -> slot list -> word, for a language without tables: {door = {definite = "la"}}.
    forms: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    default_noun: str = ""

    # What else a noun phrase may hold.
    possessives: Words = ()
    speakers: Words = ()
    no_frame: Words = ()
    quantifiers: Words = ()
    adjectives: Words = ()
    prepositions: Words = ()
    relatives: Words = ()
    fillers: Words = ()
    # A clitic, perhaps with the word after it, and the verb that it stands for.
    clitics: Mapping[str, str] = field(default_factory=dict)
    # Contractions typed without their apostrophe.
    contractions: Mapping[str, str] = field(default_factory=dict)

    # Utterance units and roles.
    acknowledgements: Words = ()
    discourse_markers: Words = ()
    conjunctions: Words = ()
    copulas: Words = ()
    auxiliaries: Words = ()
    verbs: Words = ()
    # Words that may stand inside a chain of verbs: "do not press", "need to go".
    verb_links: Words = ()
    existentials: Words = ()

    # Added modifiers: after a head, and alone where the head is elided.
    places: Mapping[str, str] = field(default_factory=dict)
    bare_places: Mapping[str, str] = field(default_factory=dict)
    called: str = ""

    # Which frames can be said. Those that `is_among` reads may hold endings, such as "-est".
    plurals: Words = ()
    subject_forms: Mapping[str, str] = field(default_factory=dict)
    plural_nouns: Words = ()
    singular_nouns: Words = ()
    mass_nouns: Words = ()
    not_nouns: Words = ()
    counting: Words = ()
    adjective_endings: Words = ()
    unique_modifiers: Words = ()
    comparatives: Words = ()
    restrictives: Words = ()
    headless: Words = ()
    passing_modifiers: Words = ()
    partitives: Words = ()
    attaching: Words = ()

    # How a chat model's refusal begins.
    refusals: Words = ()

    # Words that modify a noun from behind, all by themselves: "der Knopf links".
    adverbs: Words = ()
    # A preposition with an article in it, and the two words: "vom" is "von dem".
    fusions: Mapping[str, str] = field(default_factory=dict)
    # Pronouns that take no stress, and so cannot follow a preposition.
    weak_pronouns: Words = ()
    capital_nouns: bool = False
    # Heads that are nouns for sure, though they name no category.
    common_nouns: Words = ()
    genders: Mapping[str, str] = field(default_factory=dict)
    inflection: Inflection = field(default_factory=Inflection)

    def gender_of(self, noun: str) -> str:
        return self.genders.get(noun) or self.inflection.gender(noun)

    def lemmas_of(self, form: str) -> dict[Cell, str]:
        """For each cell in which a noun of known gender has this form, that noun."""
        inflection = self.inflection
        genders = {form[:stop]: self.gender_of(form[:stop]) for stop in range(len(form) + 1)[-4:]}
        return {
            cell: lemma
            for lemma, gender in genders.items()
            for cell in inflection.cells
            if cell.gender == gender and form in inflection.spellings(lemma, cell)
        }

    def is_plural(self, noun: str) -> bool:
        last = noun.rpartition(" ")[2]
        return is_among(last, self.plural_nouns) and not is_among(last, self.singular_nouns)


def is_among(word: str, entries: Words) -> bool:
    """An entry that begins with a hyphen stands for all words that end in it."""
    return word in entries or word.endswith(_endings(entries))


@cache
def _endings(entries: Words) -> Words:
    return tuple(entry[1:] for entry in entries if entry.startswith("-"))


ENGLISH = msgspec.convert(
    tomllib.loads((SHIPPED / "en" / "lexicon.toml").read_text("utf-8")), Lexicon
)
