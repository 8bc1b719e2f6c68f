"""Whether a corpus's words look like its language, and whether the word lists know them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.corpus.dialog import Dialog
from pipeline.corpus.frame import Head
from pipeline.corpus.language import language_code, languages_with
from pipeline.corpus.names import listed
from pipeline.corpus.settings import SETTINGS_FILE, Settings
from pipeline.discourse.agreement import lemma_of
from pipeline.discourse.phrases import known_nouns, noun_for, phrase_of
from pipeline.discourse.vocabulary import UNSPOKEN, Vocabulary, WordClass
from pipeline.errors import Problem, warning
from pipeline.loading.lexicons import load_lexicon

_ENOUGH_WORDS, _ENOUGH_HEADS = 100, 50
# The lists know over half the words of a dialog in their language, and a fifth of another's.
_LEAST_KNOWN, _MOST_GUESSED = 0.25, 0.5
_MOST_WORDS = 300


@dataclass
class Wording:
    """Of some dialogs: their commonest `words`, and the last words that were taken for nouns."""

    words: dict[str, int] = field(default_factory=dict)
    guessed: dict[str, int] = field(default_factory=dict)
    descriptions: int = 0


class WordingCounter:
    def __init__(self, settings: Settings) -> None:
        self._vocabulary, self._is_parsed = Vocabulary(settings.lexicon), bool(settings.parser)
        self._words: Counter[str] = Counter()
        self._guessed: Counter[str] = Counter()
        self._descriptions = 0

    def add(self, dialog: Dialog) -> None:
        vocabulary, lexicon = self._vocabulary, self._vocabulary.lexicon
        self._words.update(word.text for words in dialog.words.values() for word in words)
        nouns = known_nouns(dialog.scene.objects, lexicon)
        for mention in () if self._is_parsed else dialog.mentions:
            if mention.head or len(set(mention.referents)) != 1:
                continue
            phrase = phrase_of(mention, dialog, vocabulary, nouns)
            if phrase.frame and not phrase.frame.is_pronoun:
                self._descriptions += 1
                noun = lemma_of(phrase, vocabulary) or " ".join(phrase.head)
                is_known = noun in nouns or vocabulary.is_noun(noun)
                self._guessed[noun] += phrase.frame.head is Head.NOUN and not is_known

    @property
    def wording(self) -> Wording:
        words = dict(self._words.most_common(_MOST_WORDS))
        return Wording(words, dict(+self._guessed), self._descriptions)


def guess_language(texts: Iterable[Mapping[str, int]], corpus: Path) -> str:
    """From counted words or utterances, which may hold markup. Empty if none fits."""
    words: Counter[str] = Counter()
    for counts in texts:
        for text, count in counts.items():
            for word in re.findall(r"[^\W\d_]+", re.sub(r"<[^<>]*>", " ", text)):
                words[word] += count
    language, share = _likeliest(dict(words.most_common(_MOST_WORDS)), corpus)
    return language if share >= _LEAST_KNOWN else ""


def _likeliest(words: Mapping[str, int], corpus: Path | None) -> tuple[str, float]:
    """Of those that have a folder, with the share of `words` that its lists know."""
    names = languages_with("lexicon.toml", corpus)
    shares = {name: _known(words, Vocabulary(load_lexicon(name, corpus))) for name in names}
    return max(shares.items(), key=lambda pair: (pair[1], pair[0] == "en"))


def check_language(
    parts: Iterable[Wording], categories: Collection[str], settings: Settings
) -> Iterator[Problem]:
    words, guessed, descriptions = Counter[str](), Counter[str](), 0
    for part in parts:
        words.update(part.words)
        guessed.update(part.guessed)
        descriptions += part.descriptions
    lexicon, known = settings.lexicon, _known(words, Vocabulary(settings.lexicon))
    other, share = _likeliest(words, None)
    is_other = share > max(known, _LEAST_KNOWN) and other != language_code(settings.language)
    if words.total() >= _ENOUGH_WORDS and (is_other or known < _LEAST_KNOWN):
        cause = f"the words do not look like {settings.language!r}, whose lists know {known:.0%}"
        cause += " of them, so frames, roles and every figure would be wrong"
        remedy = "Set `language`, and give it word lists (docs/languages.md)."
        remedy = f'Set language = "{other}", which knows {share:.0%}.' if is_other else remedy
        yield Problem(SETTINGS_FILE, cause, remedy, "language")
    elif descriptions >= _ENOUGH_HEADS and guessed.total() > _MOST_GUESSED * descriptions:
        cause = f"in {guessed.total():,} of {descriptions:,} descriptions, an unknown last word was"
        cause += f" taken for a noun, most often {', '.join(w for w, _ in guessed.most_common(8))}"
        remedy = 'List them under [lexicon] as `common_nouns` or as adjectives = ["...", "teal"].'
        yield warning(SETTINGS_FILE, cause, remedy, "[lexicon]")
    nouns = {noun_for(category, lexicon) for category in categories}
    unknown = sorted(noun for noun in nouns if not lexicon.gender_of(noun.lower()))
    if unknown and lexicon.inflection.cases:
        cause = f"no gender is listed for {listed(unknown)}, so unless speakers' articles show it,"
        cause += " items that need this noun are not judged"
        remedy = "Give it under [lexicon.genders], or another noun under [lexicon.nouns]."
        yield warning(SETTINGS_FILE, cause, remedy, "[lexicon]")


def _known(words: Mapping[str, int], vocabulary: Vocabulary) -> float:
    kinds: Counter[WordClass] = Counter()
    for word, count in words.items():
        kinds[vocabulary.token(word).kind] += count
    spoken = sum(count for kind, count in kinds.items() if kind not in UNSPOKEN)
    return 1 - kinds[WordClass.OTHER] / spoken if spoken else 0.0
