"""Puts frames, units, roles and centering together for one dialog."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, replace
from itertools import pairwise

from pipeline.corpus.dialog import MESSAGE_GAP, Dialog, Mention, Origin, Parsed, Unit
from pipeline.corpus.frame import Frame, Role
from pipeline.corpus.settings import Settings
from pipeline.discourse.agreement import cells_in_place
from pipeline.discourse.disfluency import restart_length
from pipeline.discourse.phrases import Phrase, known_nouns, phrase_of
from pipeline.discourse.roles import REACH, role_by_case, role_in_unit
from pipeline.discourse.segmenter import Segmenter
from pipeline.discourse.units import annotated_starts, complete_units, rule_cuts
from pipeline.discourse.vocabulary import DETERMINERS, UNSPOKEN, Token, Vocabulary

_RANK = {role: rank for rank, role in enumerate(Role)}
# A false start longer ago than this, in seconds, no longer belongs to the phrase.
RESTART_PAUSE = 3.0
_SPEAKERS = "refers to the speakers"
_DESCRIBED = "its object was described from it"


@dataclass(frozen=True, slots=True)
class AnalysedMention:
    """A mention with its phrase and role. `left_out` is why it is no target; empty for a target.

    `begins` is a target's first word, or that of its false start, which is as good as its own.
    `is_center` says that its referent is its unit's backward-looking center. Like `role` and
    `subject`, that may rest on the whole unit, and so must never feed a feature. So may the
    phrase, if it was parsed; history gets the `unparsed` frame.
    """

    item: str
    mention: Mention
    phrase: Phrase
    left_out: str
    begins: int
    unparsed: Frame | None
    role: Role = Role.ADJUNCT
    subject: bool = False
    is_center: bool = False

    @property
    def is_history(self) -> bool:
        """Whether centering and the features take note of it, target or not."""
        return bool(self.mention.referents) and self.left_out != _SPEAKERS


@dataclass(frozen=True)
class Analysis:
    dialog: Dialog
    units: tuple[Unit, ...]
    mentions: tuple[AnalysedMention, ...]


def analysed_mentions(
    dialog: Dialog, settings: Settings, vocabulary: Vocabulary
) -> Iterator[AnalysedMention]:
    """With all that their words show. Roles and centers need units, and are left to `analyse`."""
    nouns = known_nouns(dialog.scene.objects, settings.lexicon)
    ends = {(m.speaker, m.last) for m in dialog.mentions if not m.exclude}
    sources = set(_sources_of_descriptions(dialog, vocabulary))
    for item, mention in zip(_item_ids(dialog), dialog.mentions, strict=True):
        phrase = unparsed = _annotated(mention, dialog, vocabulary, nouns)
        if mention.parsed and unparsed.frame:
            phrase = _annotated(mention, dialog, vocabulary, nouns, mention.parsed)
        left_out = _why_no_target(mention, phrase, dialog, settings)
        left_out = left_out or _DESCRIBED * (mention in sources)
        begins = mention.first if left_out else _beginning(mention, dialog, ends, vocabulary)
        yield AnalysedMention(
            item=item,
            mention=mention,
            phrase=phrase,
            left_out=left_out,
            begins=begins,
            unparsed=unparsed.frame,
        )


def _annotated(
    mention: Mention,
    dialog: Dialog,
    vocabulary: Vocabulary,
    nouns: AbstractSet[str],
    parsed: Parsed | None = None,
) -> Phrase:
    """An annotated slot wins over the derived one."""
    phrase = phrase_of(mention, dialog, vocabulary, nouns, parsed)
    det, head, mod = mention.det, mention.head, mention.mod
    if derived := phrase.frame:
        det, head, mod = det or derived.det, head or derived.head, mod or derived.mod
    frame = Frame(det, head, mod) if det and head and mod else None
    return replace(phrase, frame=frame if frame and frame.is_sayable else None)


def analyse(
    dialog: Dialog, settings: Settings, vocabulary: Vocabulary, segmenter: Segmenter | None = None
) -> Analysis:
    tokens = {
        speaker: [vocabulary.token(word.text) for word in words]
        for speaker, words in dialog.words.items()
    }
    if all(None not in starts for starts in annotated_starts(dialog).values()):
        units = complete_units(dialog, dict.fromkeys(dialog.words, frozenset()), Origin.ANNOTATED)
    elif segmenter:
        units = complete_units(dialog, segmenter.cuts(dialog, vocabulary), Origin.LEARNED)
    else:
        cuts = rule_cuts(dialog, vocabulary, settings.units.pause)
        units = complete_units(dialog, cuts, Origin.RULES)
    unit_of = {
        (unit.speaker, index): unit for unit in units for index in range(unit.first, unit.last + 1)
    }
    mentions, nouns = [], known_nouns(dialog.scene.objects, settings.lexicon)
    for found in analysed_mentions(dialog, settings, vocabulary):
        said = found.mention
        unit = unit_of[said.speaker, said.first]
        role, subject = _role(said, found.phrase, unit, tokens[said.speaker], vocabulary)
        if said.is_exported:
            # A guess that came back unchanged is still a guess, and has seen the whole unit.
            bare = replace(said, role=None, subject=None, parsed=None)
            phrase = _annotated(bare, dialog, vocabulary, nouns)
            if (role, subject) == _role(bare, phrase, unit, tokens[said.speaker], vocabulary):
                said = bare
        mentions.append(replace(found, mention=said, role=role, subject=subject))
    held: defaultdict[Unit, list[AnalysedMention]] = defaultdict(list)
    for analysed in mentions:
        if analysed.is_history:
            held[unit_of[analysed.mention.speaker, analysed.mention.first]].append(analysed)
    sequence = [held[unit] for unit in units if held[unit] or _says_more(unit, tokens, vocabulary)]
    centers = set(_backward_centers(sequence))
    decided = (replace(each, is_center=True) if each.item in centers else each for each in mentions)
    return Analysis(dialog, units, tuple(decided))


def _item_ids(dialog: Dialog) -> Iterator[str]:
    """Named by onset and referent, so that adding a mention renames no other."""
    seen: Counter[str] = Counter()
    for mention in dialog.mentions:
        name = f"{dialog.name}_{round(mention.span.start * 1000):07d}_{mention.referent}"
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}~{seen[name]}"


def _beginning(
    mention: Mention,
    dialog: Dialog,
    mention_ends: AbstractSet[tuple[str, int]],
    vocabulary: Vocabulary,
) -> int:
    words = dialog.words[mention.speaker]
    earliest, pause = mention.first, MESSAGE_GAP if dialog.typed else RESTART_PAUSE
    while (
        earliest > max(0, mention.first - REACH)
        and (mention.speaker, earliest - 1) not in mention_ends
        and words[earliest - 1].span.gap_to(words[earliest].span).duration < pause
    ):
        earliest -= 1
    before = [vocabulary.token(word.text) for word in words[earliest : mention.first]]
    phrase = vocabulary.tokens(word.text for word in dialog.words_of(mention))
    return mention.first - restart_length(before, phrase)


def _role(
    mention: Mention, phrase: Phrase, unit: Unit, tokens: Sequence[Token], vocabulary: Vocabulary
) -> tuple[Role, bool]:
    if mention.role:
        return mention.role, bool(mention.subject)
    if mention.parsed:
        role, subject = mention.parsed.role, mention.parsed.subject
    else:
        before = tokens[max(unit.first, mention.first - REACH) : mention.first]
        after = tokens[mention.last + 1 : min(unit.last, mention.last + REACH) + 1]
        role = role_in_unit(before, after, bool(phrase.clitic), vocabulary)
        if vocabulary.lexicon.inflection.cases:
            before, after = ([t for t in s if t.kind not in UNSPOKEN] for s in (before, after))
            cells = cells_in_place(phrase, mention, before[::-1], after, vocabulary)
            role = role_by_case(role, cells, before, vocabulary)
        subject = role is Role.AGENT
    if mention.subject in (None, subject):
        return role, subject
    return Role.AGENT if mention.subject else role, not subject


def _why_no_target(mention: Mention, phrase: Phrase, dialog: Dialog, settings: Settings) -> str:
    is_personal = len(phrase.words) == 1 and phrase.words[0] in settings.lexicon.speakers
    if (is_personal and not phrase.frame) or mention.referent in dialog.words:
        return _SPEAKERS
    if not mention.is_directing or mention.speaker not in (settings.directors or dialog.words):
        return "not said by a director"
    if mention.exclude or not mention.referents:
        return f"excluded ({mention.exclude or 'no referent'})"
    if len(set(mention.referents)) > 1:
        return "refers to a set"
    return "" if phrase.frame else "fits no frame"


def _sources_of_descriptions(dialog: Dialog, vocabulary: Vocabulary) -> Iterator[Mention]:
    """Mentions whose words an annotator may have copied into what systems and judges are shown.

    That is an object's first, and any that is the first to say a word of its name or category.
    """

    def telling(texts: Iterable[str]) -> set[str]:
        tokens = vocabulary.tokens(text.replace("_", " ") for text in texts)
        return {token.host for token in tokens if token.kind not in DETERMINERS | UNSPOKEN}

    described = (row for row in dialog.scene.objects if row.is_described_here)
    unsaid = {row.id: telling((row.name, row.category)) for row in described}
    unmentioned = set(unsaid)
    for mention in dialog.mentions:
        for name in unsaid.keys() & mention.referents:
            said = telling(word.text for word in dialog.words_of(mention))
            if name in unmentioned or said & unsaid[name]:
                yield mention
            unmentioned.discard(name)
            unsaid[name] -= said


def _says_more(unit: Unit, tokens: Mapping[str, Sequence[Token]], vocabulary: Vocabulary) -> bool:
    """False for a unit that is only an acknowledgement or a filler."""
    words = tokens[unit.speaker][unit.first : unit.last + 1]
    return not all(vocabulary.is_backchannel(token) for token in words)


def _backward_centers(units: Sequence[Sequence[AnalysedMention]]) -> Iterator[str]:
    """The items that mention a unit's Cb: the prior unit's highest-ranked referent that it repeats.

    Equal ranks go by order of mention.
    """
    for prior, unit in pairwise(units):
        repeated = {analysed.mention.referent for analysed in unit}
        ranked = (
            each.mention.referent for each in sorted(prior, key=lambda each: _RANK[each.role])
        )
        center = next((referent for referent in ranked if referent in repeated), None)
        yield from (analysed.item for analysed in unit if analysed.mention.referent == center)
