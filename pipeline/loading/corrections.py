"""`<dialog>.corrected.anvil`: the marks, units and roles that people made with situref's help.

The file has its own copy of the words, and is tied to the dialog by those and not by times. So it
still fits after the words were aligned anew, or a typo was mended.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pipeline.corpus.dialog import Edges, Mention, Status, Unit, Word
from pipeline.corpus.names import fold, hint, listed
from pipeline.corpus.settings import Settings
from pipeline.errors import Severity
from pipeline.formats.model import TOKEN, Element
from pipeline.loading.findings import Findings
from pipeline.loading.mentions import NO_REFERENT, MentionReader, own_referents
from pipeline.loading.placing import MarkedElement, MarkedTier, Placed, make_units, place_all
from pipeline.loading.tiers import Layer, SourceFile, Speakers, annotated_tiers
from pipeline.loading.timing import spelt_alike
from pipeline.loading.words import SpeakerWords, Spoken, read_source
from pipeline.span import Span

FORMAT, FORMAT_KEY = 1, "situref format"
# Attributes. The last two hold what situref guessed, so that a change to it can be told.
STATUS, PROPOSAL, PARSED = "status", "proposal", "parsed"
# So many words in a row may be respelt and keep their marks.
_RESPELT = 3
_EXPORT_AGAIN = (
    "The dialog has changed since this file was written. Open it in `situref annotate`, move or "
    "delete this element in Anvil, or take the file out of the corpus."
)
_KEEP_TRACKS = "Keep the names of the exported tracks."


@dataclass(frozen=True)
class Corrections:
    """Placed on the dialog's words as they are now.

    `misfits` have lost a word at their edge, and stand on the rest. `lost` have lost them all.
    """

    source: SourceFile
    mentions: Sequence[Placed[Mention]]
    units: Sequence[Placed[Unit]]
    misfits: Sequence[Placed[Mention]]
    lost: Sequence[MarkedElement]


def proposal_text(words: Sequence[Word], referent: str) -> str:
    return f"{referent}: {' '.join(word.text for word in words)}"


def parsed_text(role: str, subject: bool | None) -> str:
    return f"{role}, subject" if subject else role


def read_corrections(
    file: str, words: Mapping[str, Sequence[Word]], settings: Settings, findings: Findings
) -> Corrections | None:
    """The file is in the default scheme, whatever the corpus's own."""
    if not (source := read_source(file, 0.0, findings)):
        return None
    if (version := source.annotation.info.get(FORMAT_KEY, str(FORMAT))) != str(FORMAT):
        cause = f"it has format {version[:20]}, and this situref reads up to {FORMAT}"
        findings.error(file, cause, "Upgrade situref.")
        return None
    # A speaker may have been given another name since.
    renamed = {a: b for a, b in settings.speakers.items() if fold(a) not in map(fold, words)}
    default = Settings(directors=tuple(words), speakers=renamed)
    speakers = Speakers(default)
    tiers = annotated_tiers(source, default.tracks, speakers)
    marks = [MarkedTier(t, default.attributes, findings) for t in tiers if t.layer != Layer.WORDS]
    copies = {
        tier.speaker: SpeakerWords([Spoken(_word(e), tier, e) for e in tier.track.elements])
        for tier in tiers
        if tier.layer is Layer.WORDS
    }
    if not copies or not (marks or FORMAT_KEY in source.annotation.info):
        lacking = "<speaker>.units or <speaker>.mentions" if copies else "<speaker>.words"
        findings.error(file, f"it has no track {lacking}", _KEEP_TRACKS)
        return None
    placing = Findings(findings.folder)
    marked, cut = (
        place_all(Mention, marks, copies, speakers, placing),
        place_all(Unit, marks, copies, speakers, placing),
    )
    # A correction that does not fit the words would be lost, or land on others.
    findings.problems += (replace(each, severity=Severity.ERROR) for each in placing.problems)
    for name in sorted({part.speaker for part, _ in marked} - words.keys()):
        cause = f"it has marks of {name!r}{hint(name, words)}, but the speakers are {listed(words)}"
        findings.error(file, cause, f'Say who that is now under [speakers]: "{name}" = "..."')
    now = {name: _counterparts(copy.words, words.get(name, ())) for name, copy in copies.items()}

    def moved(part: Mention | Unit) -> tuple[int, int, Span] | None:
        places = [at for own in now[part.speaker][part.first : part.last + 1] for at in own]
        if not places:
            return None
        said = words[part.speaker][places[0] : places[-1] + 1]
        return places[0], places[-1], said[0].span.joined(*(word.span for word in said))

    reader = MentionReader(default.values)
    mentions: list[Placed[Mention]] = []
    misfits: list[Placed[Mention]] = []
    lost = []
    for bare, written in marked:
        mention = reader.read_one(
            bare, written, own_referents(written, default.attributes), findings
        )
        mention = _with_status(mention, written, copies[bare.speaker].words, findings)
        own = now[bare.speaker]
        is_whole = own[bare.first] and own[bare.last]
        if not is_whole and mention.status in (Status.PROPOSED, Status.REJECTED):
            continue
        if place := moved(bare):
            mention = replace(mention, first=place[0], last=place[1], span=place[2])
            (mentions if is_whole else misfits).append((mention, written))
        else:
            lost.append(written)
    units = [
        (replace(unit, first=place[0], last=place[1], span=place[2]), written)
        for unit, written in cut
        if (place := moved(unit))
    ]
    return Corrections(source, mentions, units, misfits, lost)


def _word(element: Element) -> Word:
    return Word(Span(element.start, element.end), element.attributes.get(TOKEN, ""))


def _counterparts(then: Sequence[Word], now: Sequence[Word]) -> list[range]:
    """What has become of each word."""
    found: list[range] = []
    for old, new, is_alike in spelt_alike([w.text for w in then], [w.text for w in now]):
        if is_alike or len(old) == len(new) <= _RESPELT:
            found += (range(at, at + 1) for at in new)
        else:
            found += [new if len(old) == 1 and len(new) <= _RESPELT else range(0)] * len(old)
    return found


def _with_status(
    mention: Mention, written: MarkedElement, words: Sequence[Word], findings: Findings
) -> Mention:
    """A guess that somebody has changed is corrected, whatever its status says."""
    given = written.element.attributes
    text, proposal = fold(given.get(STATUS, "")), given.get(PROPOSAL, "").strip()
    status = Status.PROPOSED if proposal else Status.ANNOTATED
    if text in set(Status):
        status = Status(text)
    elif text not in ("", "none"):
        known = [each.value for each in Status if each is not Status.ANNOTATED]
        cause = f"{text[:40]!r} is no status{hint(text, known)}"
        findings.error(written.file, cause, f"Use {listed(known)}.", written.place)
    now = proposal_text(words[mention.first : mention.last + 1], mention.referent).strip()
    if status in (Status.PROPOSED, Status.ACCEPTED) and proposal not in ("", now):
        status = Status.CORRECTED
    if given.get(PARSED) == parsed_text(mention.role or "", mention.subject):
        # The parser has seen the whole unit, so its role must not pass for an annotated one.
        mention = replace(mention, role=None, subject=None)
    return replace(mention, status=status)


def marks_of(corrections: Corrections, own: Sequence[Mention]) -> Iterator[Placed[Mention]]:
    """Where the dialog has no mentions of its own, one without a status was made by hand."""
    for mention, written in corrections.mentions:
        is_new = mention.status is Status.ANNOTATED and not own
        yield replace(mention, status=Status.BY_HAND) if is_new else mention, written


def corrected_mentions(
    corrections: Corrections,
    annotated: Mapping[Mention, MarkedElement],
    findings: Findings,
) -> list[Placed[Mention]]:
    """The annotation's mentions and the confirmed marks, without those that were rejected."""

    def refuse(written: MarkedElement, cause: str, remedy: str = _EXPORT_AGAIN) -> None:
        findings.error(written.file, cause, remedy, written.place)

    for written in (*corrections.lost, *(written for _, written in corrections.misfits)):
        refuse(written, "the dialog no longer has these words")
    present: dict[Edges, list[Placed[Mention]]] = {}
    for mention, written in annotated.items():
        present.setdefault(mention.edges, []).append((mention, written))
    seen: set[Edges] = set()
    for mark, written in marks_of(corrections, list(annotated)):
        twins = present.get(mark.edges, [])
        if mark.status is Status.PROPOSED:
            continue
        if mark.edges in seen:
            refuse(written, "these words are marked twice", "Remove one of the two.")
        elif mark.status is Status.REJECTED:
            present.pop(mark.edges, None)
        elif mark.status is Status.ANNOTATED:
            if not twins:
                cause = "the annotation has no mention of these words"
                refuse(
                    written,
                    cause,
                    f'If you added it, give it the status "{Status.BY_HAND}". {_EXPORT_AGAIN}',
                )
            present[mark.edges] = [(_with_role(twin, mark), place) for twin, place in twins]
        elif not twins:
            exclude = mark.exclude or NO_REFERENT * (not mark.referents)
            present[mark.edges] = [
                (replace(mark, exclude=exclude, is_exported=bool(mark.role)), written)
            ]
        elif mark.status is Status.CORRECTED or mark.referent == twins[0][0].referent:
            twin = _with_role(twins[0][0], mark) if mark.role else twins[0][0]
            exclude = mark.exclude or (twin.exclude if twin.referents and not twins[1:] else "")
            changed = replace(twin, referents=mark.referents, exclude=exclude, status=mark.status)
            present[mark.edges] = [(changed, written)]
        else:
            twin, place = twins[0]
            cause = f"it refers to {mark.referent!r}, but to {twin.referent!r} in {place.file}"
            refuse(written, cause, "Remove one of the two, or decide in `situref annotate`.")
        seen.add(mark.edges)
    return [placed for twins in present.values() for placed in twins]


def _with_role(mention: Mention, corrected: Mention) -> Mention:
    is_exported = not mention.role and bool(corrected.role)
    return replace(mention, role=corrected.role, subject=corrected.subject, is_exported=is_exported)


def corrected_units(
    corrections: Corrections,
    annotated: tuple[Unit, ...],
    speech: Mapping[str, SpeakerWords],
    findings: Findings,
) -> tuple[Unit, ...]:
    original, made = set(annotated), make_units(corrections.units, speech, findings)
    return tuple(replace(unit, is_exported=unit not in original) for unit in made) or annotated
