"""The optional spaCy parser, which says of each mention what the word rules would otherwise."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any

from pipeline.corpus.dialog import Dialog, Mention, Origin, Parsed
from pipeline.corpus.frame import Role
from pipeline.corpus.language import language_code
from pipeline.corpus.settings import SETTINGS_FILE, Settings
from pipeline.discourse.units import complete_units
from pipeline.discourse.vocabulary import Vocabulary, WordClass
from pipeline.errors import SiturefError, input_error

# Labels of spaCy's English models, of its German ones (TIGER), and of Universal Dependencies.
_ROLES = {
    Role.AGENT: "nsubj csubj sb",
    Role.PATIENT: "nsubjpass dobj oa oa2 obj nsubj:pass root",
    Role.COMP: "attr acomp dative oprd pd da og op iobj obl:arg xcomp",
}
_SUBJECTS = ("nsubj", "nsubjpass", "nsubj:pass", "csubj", "sb")
_CONJUNCTS = ("conj", "cj", "cd")
_NOUNS = ("NOUN", "PROPN")
# Words. A longer stretch without a pause is parsed in pieces, to keep memory flat.
_LONGEST = 400


@dataclass(frozen=True)
class ParserModel:
    folder: Path
    name: str
    version: str


def find_parser(corpus: Path, settings: Settings) -> ParserModel:
    """Only its data is read: a name in corpus.toml never gets a module imported."""
    wanted = settings.parser
    if not find_spec("spacy"):
        raise _missing("`parser` needs spaCy", "In situref's folder, run: pip install '.[parser]'")
    is_name = bool(re.fullmatch(r"[A-Za-z]\w*", wanted, re.ASCII))
    package, config = find_spec(wanted) if is_name else None, None
    with suppress(OSError, ValueError, RuntimeError):  # a text that can be no path
        places = [corpus / Path(wanted).expanduser()]
        places += map(Path, (package and package.submodule_search_locations) or ())
        found = (sorted(place.glob(f"{at}config.cfg")) for place in places for at in ("", "*/"))
        config = next(chain.from_iterable(found), None)
    if not config:
        if is_name:
            remedy = f"Run: python -m spacy download {wanted}"
            raise _missing(f"the model {wanted} is not installed", remedy)
        raise _missing(
            f"{wanted!r:.100} holds no spaCy model", "Name the folder of its config.cfg."
        )
    try:
        meta = json.loads(config.with_name("meta.json").read_bytes())
        language, name, version = (str(meta[key]) for key in ("lang", "name", "version"))
    except (OSError, ValueError, LookupError, TypeError):
        raise _missing(f"{wanted!r} has no readable meta.json", "Install it again.") from None
    if language_code(language) != language_code(settings.language):
        cause = f"the model is for {language!r}, and `language` is {settings.language!r}"
        raise _missing(cause, "Name a model of the corpus's language.")
    return ParserModel(config.parent, f"{language}_{name}", version)


def parse_mentions(dialog: Dialog, model: ParserModel, vocabulary: Vocabulary) -> Dialog:
    """It reads annotated units, and elsewhere whole turns, without their fillers."""
    starts = {speaker: set[int]() for speaker in dialog.words}
    for turn in dialog.turns:
        starts[turn.speaker].update(range(turn.first, turn.first + len(turn.words), _LONGEST))
    units = complete_units(dialog, starts, Origin.RULES)
    opening = defaultdict(list)
    for mention in dialog.mentions:
        opening[mention.speaker, mention.first].append(mention)
    texts, places = [], []
    for unit in units:
        text, extents = "", {}
        for at, word in enumerate(dialog.words_of(unit), unit.first):
            is_fluent = vocabulary.token(word.text).kind is not WordClass.DISFLUENCY
            spoken = f"{word.text[:100]} " * is_fluent
            extents[at] = len(text), len(text := text + spoken)
        held = [m for at in extents for m in opening[unit.speaker, at] if m.last in extents]
        if held:
            texts.append(text.rstrip())
            places.append([(m, extents[m.first][0], extents[m.last][1]) for m in held])
    parses: dict[Mention, Parsed] = {}
    for document, own in zip(_load(model.folder).pipe(texts, batch_size=64), places, strict=True):
        for mention, start, stop in own:
            tokens = [t for t in document if start <= t.idx < stop and not t.is_punct]
            if tokens:
                parses[mention] = _read(tokens, vocabulary)
    return replace(
        dialog, mentions=tuple(replace(m, parsed=parses.get(m)) for m in dialog.mentions)
    )


def _missing(cause: str, remedy: str) -> SiturefError:
    return input_error(SETTINGS_FILE, cause, remedy, "parser")


@cache
def _load(folder: Path) -> Any:
    import spacy

    try:
        pipeline = spacy.load(folder, exclude=["ner", "lemmatizer"])
    except Exception as error:  # spaCy raises many kinds, with pages of advice
        cause = f"spaCy cannot load it ({' '.join(str(error).split())[:150]})"
        raise _missing(cause, "Install the model that fits this version of spaCy.") from error
    if not pipeline.has_pipe("parser"):
        raise _missing("this model has no parser", "Name one that has, such as en_core_web_sm.")
    return pipeline


def _read(tokens: Sequence[Any], vocabulary: Vocabulary) -> Parsed:
    if tokens[1:] and tokens[-1].lower_.replace("’", "'") in vocabulary.lexicon.clitics:
        tokens = tokens[:-1]
    inside = {token.i for token in tokens}
    tops = [token for token in tokens if token.head.i not in inside or token.head.i == token.i]
    # German articles and adjectives hang on the preposition, beside their noun.
    head = next((token for token in reversed(tops) if token.pos_ in _NOUNS), tops[-1])
    is_whole = len({token.head.i for token in tops}) == 1 and head.pos_ in (*_NOUNS, "ADJ")
    role, subject = _role(head)
    shown = (head.morph.get(name) for name in ("Gender", "Case"))
    gender, case = (values[0].lower() if len(values) == 1 else "" for values in shown)
    text = vocabulary.token(head.text).text * is_whole
    return Parsed(role, subject, text, head.pos_ in _NOUNS, gender, case)


def _role(head: Any) -> tuple[Role, bool]:
    first = head  # The first conjunct bears the role of all.
    while first.dep_ in _CONJUNCTS and first.head.pos_ not in ("VERB", "AUX"):
        first = first.head
    label, above = first.dep_.lower(), first.head
    if above.pos_ == "ADP" and above.i != first.i:
        is_the_verbs = above.head.pos_ in ("VERB", "AUX") and above.head.i == above.i - 1
        return Role.COMP if is_the_verbs or above.dep_ == "op" else Role.ADJUNCT, False
    role = next((role for role, labels in _ROLES.items() if label in labels.split()), Role.ADJUNCT)
    return role, label in _SUBJECTS
