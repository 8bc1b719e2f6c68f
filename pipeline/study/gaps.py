"""The gap that hides a target from judges: its phrase, and what beside it would give that away."""

from collections.abc import Collection

from pipeline.corpus.dialog import Dialog
from pipeline.discourse.analysis import Reference
from pipeline.discourse.phrases import FUSION_REACH, Phrase
from pipeline.discourse.vocabulary import PREDICATES, UNSPOKEN, Vocabulary, WordClass
from pipeline.generation.realization import Slot
from pipeline.generation.slots import Neighbours
from pipeline.study.items import Item

UNTIMED = "its words have no times of their own"
MISMARKED = "marked on more or less than its phrase"
RELATIVE = "a relative pronoun"
# Seconds. Silencing more than this for one phrase leaves a judge too little to follow.
_WIDEST = 30.0


def gap_of(
    target: Reference, dialog: Dialog, nouns: Collection[str], vocabulary: Vocabulary
) -> tuple[Item, Slot]:
    """Where a word's time is an estimate, the gap takes all the time that could hold it."""
    said, phrase = target.mention, target.phrase
    last, verb = _gap_end(target, dialog, vocabulary)
    first, preposition = _gap_start(target, dialog, vocabulary)
    hidden = dialog.words[said.speaker][first : last + 1]
    bounds = [word.bounds for word in hidden if word.bounds and not dialog.typed]
    gap = hidden[0].span.joined(*(word.span for word in hidden), *bounds)
    around = Neighbours(dialog, said.speaker, target.begins, last, vocabulary)
    may_possess = verb in vocabulary.lexicon.copulas and around.suggest_possessive(phrase)
    left_out = ""
    if said.is_guess or (bounds and gap.lasts(_WIDEST)):
        left_out = UNTIMED
    elif (
        may_possess
        or _opens_with_verb(phrase, vocabulary)
        or _lacks_its_article(target, dialog, vocabulary)
        or around.continue_phrase(phrase, nouns)
    ):
        left_out = MISMARKED
    elif around.suggest_relative(phrase):
        left_out = RELATIVE
    names = target.item, dialog.name, said.speaker, said.referent
    item = Item(*names, said.span, gap, first, last, verb, left_out, preposition=preposition)
    return item, around.slot(phrase, said, bool(verb))


def _opens_with_verb(phrase: Phrase, vocabulary: Vocabulary) -> bool:
    """As in "where it [says lagoon]"."""
    first, _, rest = " ".join(phrase.words).partition(" ")
    kinds = {vocabulary.token(word).kind for word in (first, first.removesuffix("s"))}
    return bool(rest and kinds & PREDICATES) and first not in vocabulary.adjectives


def _lacks_its_article(target: Reference, dialog: Dialog, vocabulary: Vocabulary) -> bool:
    """In "the [red door]", the article looks like a false start."""
    frame, said = target.phrase.frame, target.mention
    started = dialog.words[said.speaker][target.begins : said.first]
    spoken = [kind for w in started if (kind := vocabulary.token(w.text).kind) not in UNSPOKEN]
    return frame is not None and frame.is_bare and spoken[-1:] == [WordClass.ARTICLE]


def _gap_start(target: Reference, dialog: Dialog, vocabulary: Vocabulary) -> tuple[int, str]:
    """The gap's first word, and the preposition within it.

    One that can fuse is taken whether or not it did, or the options would show the article.
    """
    first, preposition = target.begins, target.phrase.preposition
    fusing = {words.split()[0] for words in vocabulary.lexicon.fusions.values()}
    words, at = dialog.words[target.mention.speaker], target.begins - 1
    while fusing and at >= max(first - FUSION_REACH, 0):
        token = vocabulary.token(words[at].text)
        if token.unfused in ([preposition] if preposition else fusing):
            first, preposition = at, token.unfused
        elif token.kind not in UNSPOKEN:
            break
        at -= 1
    return first, preposition


def _gap_end(target: Reference, dialog: Dialog, vocabulary: Vocabulary) -> tuple[int, str]:
    """The gap's last word, and the verb of a clitic within it."""
    last, clitic, clitics = target.mention.last, target.phrase.clitic, vocabulary.lexicon.clitics
    words = dialog.words[target.mention.speaker][last + 1 : last + 3]
    following = [vocabulary.token(word.text).text for word in words]
    if not clitic and following:
        # Typists leave the apostrophe out, and an annotator then marks the "it" of "its".
        spellings = (f"'{following[0]}", following[0])
        if clitic := next((each for each in spellings if each in clitics), ""):
            last, following = last + 1, following[1:]
    return last, clitics.get(" ".join((clitic, *following[:1])), clitics.get(clitic, ""))
