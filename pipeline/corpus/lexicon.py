"""The word lists of a corpus's language: `[lexicon]` in corpus.toml."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import msgspec

from pipeline.corpus.language import SHIPPED

Words = tuple[str, ...]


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
    # Category -> slot list -> word, where a language inflects: {door = {definite = "die"}}.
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
    restrictives: Words = ()
    headless: Words = ()
    passing_modifiers: Words = ()
    partitives: Words = ()
    attaching: Words = ()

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
