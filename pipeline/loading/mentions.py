"""What annotators say of a mention, in our values: its form, its referent, and who directs then."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from pipeline.corpus.dialog import Edges, Mention
from pipeline.corpus.frame import Det, Head, Mod, Role
from pipeline.corpus.names import fold, hint, listed, tidy
from pipeline.corpus.settings import AttributeSettings, Settings, ValueSettings
from pipeline.formats.model import TOKEN
from pipeline.loading.discovery import squashed
from pipeline.loading.findings import Findings
from pipeline.loading.placing import MarkedElement, Placed
from pipeline.loading.tiers import SourceFile, Speakers, tiers_named
from pipeline.span import Span

NO_REFERENT, NO_OBJECT = "no referent", "refers to no object"
_DISPUTED = "marked twice, in different ways"
_YES = ("true", "yes", "1")
_NO = ("false", "no", "0")
_KINDS: Mapping[str, Any] = {"det": Det, "head": Head, "mod": Mod, "role": Role, "subject": bool}
# Anvil's value sets have an extra value "none" for "not annotated".
SPELLINGS: Mapping[str, Mapping[str, object]] = {
    "det": {value: value for value in Det},
    "head": {value: value for value in Head},
    "mod": {"+": Mod.PRESENT, "none": None}
    | dict.fromkeys(_YES, Mod.PRESENT)
    | dict.fromkeys(("-", "−", "–", *_NO), Mod.ABSENT),
    "role": {"none": None} | {value.lower(): value for value in Role},
    "subject": {"none": None} | dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False),
}
Referents = tuple[str, ...]


class MentionReader:
    def __init__(self, values: ValueSettings) -> None:
        self._values = {
            slot: {
                **SPELLINGS[slot],
                **{
                    fold(theirs): None if ours == "" else kind(ours)
                    for theirs, ours in getattr(values, slot).items()
                },
            }
            for slot, kind in _KINDS.items()
        }

    def read(
        self, placed: Sequence[Placed[Mention]], referents: Sequence[Referents], findings: Findings
    ) -> dict[Mention, MarkedElement]:
        """The mentions in order, each with where it came from."""
        mentions: dict[Mention, MarkedElement] = {}
        on_words: dict[Edges, Mention] = {}
        disputed: set[Mention] = set()
        for (bare, written), ids in zip(placed, referents, strict=True):
            mention = self.read_one(bare, written, ids, findings)
            twin = on_words.setdefault(mention.edges, mention)
            if (
                twin is not mention
                and twin.referent == mention.referent
                and replace(twin, referents=ids) == mention
            ):
                cause = f"these words are marked twice as {mention.referent!r}; the first counts"
                findings.warn(written.file, cause, "Remove one of the two.", written.place)
                continue
            if twin is not mention:
                cause = f"these words are marked as {twin.referent!r}, and again but otherwise as "
                cause += f"{mention.referent!r}, so they are no target"
                remedy = "Remove one. For a set, give one mention both IDs with a comma between."
                findings.warn(written.file, cause, remedy, written.place)
                disputed |= {twin, mention}
            if not ids and not mention.exclude:
                mention = replace(mention, exclude=NO_REFERENT)
            mentions[mention] = written
        _report_missing_referents(mentions, findings)
        return {
            replace(each, exclude=each.exclude or _DISPUTED) if each in disputed else each: written
            for each, written in mentions.items()
        }

    def read_one(
        self, bare: Mention, written: MarkedElement, referents: Referents, findings: Findings
    ) -> Mention:
        slots = {
            slot: self._value(slot, text, written, findings)
            for slot in _KINDS
            if (text := written.text(slot))
        }
        if slots.get("role") and slots.get("subject") is None:
            slots["subject"] = False
        exclude = written.text("exclude")
        if exclude.lower() in (*_NO, "none"):
            exclude = ""
        return replace(bare, referents=referents, exclude=exclude or bare.exclude, **slots)

    def _value(self, slot: str, text: str, written: MarkedElement, findings: Findings) -> Any:
        values = self._values[slot]
        if fold(text) in values:
            return values[fold(text)]
        ours = ("true", "false") if slot == "subject" else tuple(map(str, _KINDS[slot]))
        cause = f"{text[:40]!r} is no value of {slot}{hint(text, ours)}"
        remedy = f"Use {listed(ours)}, or map it under [values.{slot}] in corpus.toml."
        findings.error(written.file, cause, remedy, written.place)
        return None


def _report_missing_referents(
    mentions: Mapping[Mention, MarkedElement], findings: Findings
) -> None:
    lacking = [written for mention, written in mentions.items() if mention.exclude == NO_REFERENT]
    marks = {written.marked.tier.track.name: written.marked for written in lacking}
    for name, marked in list(marks.items()):
        others = [n for n in marked.tier.track.attribute_names if n not in marked.keys.values()]
        if others and not marked.has("referent"):
            cause = f"no mention of {name!r} has a referent, but they have {listed(others)}"
            remedy = "Name theirs as `referent` or `antecedent` under [attributes] in corpus.toml."
            findings.error(marked.tier.source.file, cause, remedy)
            del marks[name]
    for written in lacking:
        if written.marked.tier.track.name not in marks:
            continue
        if written.element.links:
            cause = f"this mention has no referent, but a link in {listed(written.element.links)}"
            remedy = "Name that as `antecedent` under [attributes], or give a reason in `exclude`."
            findings.error(written.file, cause, remedy, written.place)
        else:
            cause = "this mention has no referent, so it is no target"
            remedy = "Give it a referent, or a reason in `exclude`."
            findings.warn(written.file, cause, remedy, written.place)


def find_referents(
    mentions: Sequence[MarkedElement],
    names: AttributeSettings,
    taken: Collection[str],
    findings: Findings,
) -> list[Referents]:
    """A chain of links with no ID gets one that is not among the `taken`."""
    own = [own_referents(mention, names) for mention in mentions]
    if not names.antecedent:
        return own
    antecedents = list(_antecedents(mentions, findings))
    chain = _chains(antecedents)
    referents: dict[int, Referents] = {}
    for at, ids in enumerate(own):
        if ids and set(referents.setdefault(chain[at], ids)) != set(ids):
            cause = f"it refers to {listed(ids)}, but is linked with {listed(referents[chain[at]])}"
            remedy = "Correct the referent or the link."
            findings.error(mentions[at].file, cause, remedy, mentions[at].place)
    used = set(map(squashed, (*taken, *(each for ids in own for each in ids))))
    fresh = (name for number in count(1) if squashed(name := f"R{number}") not in used)
    sets = {chain[at] for at, links in enumerate(antecedents) if len(links) > 1}
    for head in chain:
        if head not in referents and head not in sets:
            referents[head] = (next(fresh),)
    for at, links in enumerate(antecedents):
        if len(links) < 2 or chain[at] in referents:
            continue
        if all(chain[link] in referents for link in links):
            members = (each for link in links for each in referents[chain[link]])
            referents[chain[at]] = tuple(dict.fromkeys(members))
        else:
            cause = "this set is linked to itself or to a later set"
            remedy = "Link it to earlier mentions of its members."
            findings.error(mentions[at].file, cause, remedy, mentions[at].place)
    return [referents.get(head, ()) for head in chain]


def own_referents(mention: MarkedElement, names: AttributeSettings) -> Referents:
    text = mention.text("referent")
    tier = mention.marked.tier
    is_anvil = tier.source.file.lower().endswith(".anvil")
    if not is_anvil and not mention.marked.has("referent") and names.id != TOKEN:
        text = tidy(mention.element.attributes.get(TOKEN, ""))  # The interval's label.
    return tuple(dict.fromkeys(filter(None, (each.strip() for each in text.split(",")))))


def _antecedents(mentions: Sequence[MarkedElement], findings: Findings) -> Iterator[list[int]]:
    """For each mention, the positions of those that it links to or names by their `id`."""
    position: dict[tuple[str, int] | str, int] = {}
    for at, mention in enumerate(mentions):
        position[mention.marked.tier.track.name, mention.element.index] = at
        if (name := mention.text("id")) and position.setdefault(name, at) != at:
            cause = f"another mention has the id {name!r} too"
            findings.error(mention.file, cause, "Give each its own.", mention.place)
    for mention in mentions:
        links = mention.element.links.get(mention.marked.keys.get("antecedent", ""), ())
        named = filter(None, (each.strip() for each in mention.text("antecedent").split(",")))
        targets = list(dict.fromkeys((*links, *named)))
        for target in targets:
            if target not in position:
                shown = target if isinstance(target, str) else f"{target[0]}[{target[1]}]"
                cause = f"its antecedent {shown!r} is no mention"
                remedy = "Link it to a mention, or give that mention's `id`."
                findings.error(mention.file, cause, remedy, mention.place)
        yield [position[target] for target in targets if target in position]


def _chains(antecedents: Sequence[Sequence[int]]) -> list[int]:
    """For each mention, the first of all that are joined to it by single links."""
    parent = list(range(len(antecedents)))

    def root(at: int) -> int:
        while parent[at] != at:
            parent[at] = parent[parent[at]]
            at = parent[at]
        return at

    for at, links in enumerate(antecedents):
        if len(links) == 1:
            first, second = sorted((root(at), root(links[0])))
            parent[second] = first
    return [root(at) for at in range(len(parent))]


def with_directors(
    mentions: Mapping[Mention, MarkedElement],
    source: SourceFile,
    settings: Settings,
    speakers: Speakers,
    speaking: Collection[str],
    findings: Findings,
) -> dict[Mention, MarkedElement]:
    """A mention is a director's if it begins in an interval that names its speaker."""
    name = settings.tracks.who_directs
    tracks = [track for track, _ in tiers_named(source, name)]
    if not tracks:
        cause = f"it has no track {name!r}, which should say who directs"
        findings.error(source.file, cause, "Add it, or correct `who_directs` under [tracks].")
    meanings = {fold(label): who for label, who in settings.values.who_directs.items()}
    spells: dict[str, list[Span]] = {speaker: [] for speaker in speaking}
    for track in tracks:
        for element in track.elements:
            label = next(iter(element.attributes.values()), "")
            for who in filter(str.strip, meanings.get(fold(label), label).split(",")):
                if speakers.named(who) in spells:
                    spells[speakers.named(who)].append(Span(*source.times(element)))
                else:
                    cause = f"{label[:60]!r} names none of the speakers {listed(speaking)}"
                    remedy = 'Say who directs then under [values.who_directs]; "" for nobody.'
                    findings.error(source.file, cause, remedy, source.place(track, element))
                    break
    for own in spells.values():
        own.sort()

    def directs(mention: Mention) -> bool:
        own, onset = spells[mention.speaker], Span(mention.span.start, mention.span.start).widened
        begun = bisect_right(own, onset.end, key=lambda span: span.start)
        return bool(begun) and own[begun - 1].end > onset.end

    return {replace(m, is_directing=directs(m)): written for m, written in mentions.items()}
