"""A dialog's marks while people work on them, and the file that keeps them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from os.path import relpath
from pathlib import Path

from filelock import FileLock
from msgspec.structs import replace as changed

from pipeline.build.files import synced_draft
from pipeline.corpus.dialog import Dialog, Edges, Status, in_order
from pipeline.corpus.names import listed
from pipeline.corpus.settings import Settings, TrackSettings
from pipeline.errors import SiturefError, input_error, raise_errors
from pipeline.formats.anvil.writer import AnvilWriter
from pipeline.formats.anvil_spec import AttributeSpec, read_spec, write_spec
from pipeline.formats.model import TOKEN, Annotation, Track, span_tracks
from pipeline.loading import corrections
from pipeline.loading.corrections import PARSED, PROPOSAL, STATUS, Corrections, proposal_text
from pipeline.loading.findings import Findings
from pipeline.loading.mentions import NO_OBJECT, Referents
from pipeline.loading.specs import default_spec
from pipeline.loading.tiers import Layer, classify

# Entries of the file's head.
_PROGRESS, _COMPARED = "marking", "compared"
_FINISHED, _BEGUN = "finished", "begun"
_STATUSES = tuple(each.value for each in Status if each is not Status.ANNOTATED)
_ATTRIBUTES = (AttributeSpec(STATUS, "", _STATUSES), AttributeSpec(PROPOSAL), AttributeSpec(PARSED))
_DEEPEST = 5


@dataclass(frozen=True, slots=True)
class Mark:
    """`referents` is None until there is a guess, and empty for "refers to no object".

    A proposed mark `becomes` another status when it is confirmed as it stands. `attributes` and
    `comment` are what the file had, such as a role.
    """

    referents: Referents | None = None
    status: Status = Status.PROPOSED
    becomes: Status = Status.ACCEPTED
    attributes: Mapping[str, str] = field(default_factory=dict)
    comment: str = ""

    @property
    def is_guess(self) -> bool:
        """Whether nobody has touched it, so that a model may change its mind."""
        return self.status is Status.PROPOSED and self.becomes is Status.ACCEPTED


Marks = Mapping[Edges, Mark]


@dataclass(frozen=True)
class Marking:
    """`compared` names the annotators whose differences the proposed marks are."""

    marks: Marks = field(default_factory=dict)
    is_finished: bool = False
    compared: str = ""

    @property
    def confirmed(self) -> dict[Edges, Mark]:
        return {edges: mark for edges, mark in self.marks.items() if mark.status.counts}

    @property
    def pending(self) -> list[Edges]:
        return [edges for edges, mark in self.marks.items() if mark.status is Status.PROPOSED]

    def applied_to(self, dialog: Dialog) -> Dialog:
        marked = (dialog.mention_at(e, mark.referents or ()) for e, mark in self.confirmed.items())
        return replace(dialog, mentions=in_order(marked))


class ChangedElsewhereError(Exception):
    """The file is no longer as it was read."""


class MarkFile:
    """The `<dialog>.corrected.anvil` of a dialog that was loaded without it."""

    def __init__(
        self, path: Path, dialog: Dialog, settings: Settings, video: Path | None = None
    ) -> None:
        self.path, self.dialog, self._settings, self._video = path, dialog, settings, video
        self._writer, self._content = AnvilWriter(path), b""
        self._others = Annotation({})
        self._fixed: dict[str, Track] = {}
        self._labelled: dict[Edges, tuple[Mark, dict[str, str]]] = {}
        self.units: dict[Edges, Mapping[str, str]] = {}
        # How many marks the last reading could not place as they were.
        self.displaced = 0

    def read(self) -> Marking:
        """With the annotation's own mentions. A mark that no longer fits is proposed again."""
        own = self.dialog.mentions
        marks = {m.edges: Mark(tuple(sorted(set(m.referents))), Status.ANNOTATED) for m in own}
        self._content, self._fixed = self._on_disk(), {}
        if not self.path.exists():
            self._others, self.units, self.displaced = Annotation({}), {}, 0
            return Marking(marks, is_finished=bool(marks))
        found = self._corrections()
        doubted = list(found.misfits)
        for mention, written in corrections.marks_of(found, own):
            element, twin = written.element, marks.get(mention.edges)
            ids = tuple(sorted(set(mention.referents)))
            is_guess = PROPOSAL in element.attributes
            mark = Mark(
                referents=ids if ids or mention.exclude or mention.status.counts else None,
                status=mention.status,
                becomes=Status.ACCEPTED if is_guess else Status.BY_HAND,
                attributes=element.attributes,
                comment=element.comment,
            )
            if mark.status is Status.ANNOTATED and twin:
                mark = replace(mark, referents=twin.referents)
            is_disputed = twin and mark.status in (Status.BY_HAND, Status.ACCEPTED)
            if (twin and is_disputed and twin.referents != ids) or (
                not twin and mark.status is Status.ANNOTATED
            ):
                doubted.append((mention, written))
            elif not (twin and mark.is_guess):
                marks[mention.edges] = mark
        for mention, _ in doubted:
            marks[mention.edges] = Mark(mention.referents or None, becomes=Status.BY_HAND)
        self.displaced = len(doubted) + len(found.lost)
        info = self._others.info
        marking = Marking(marks, compared=info.get(_COMPARED, ""))
        progress = info.get(_PROGRESS, _FINISHED if marks else _BEGUN)
        is_whole = not marking.pending and not self.displaced
        return replace(marking, is_finished=progress == _FINISHED and is_whole)

    def _corrections(self) -> Corrections:
        findings = Findings(Path())
        found = corrections.read_corrections(
            str(self.path), self.dialog.words, self._settings, findings
        )
        raise_errors(findings.problems)
        assert found
        annotation = found.source.annotation
        others = {n: t for n, t in annotation.tracks.items() if not classify(n, TrackSettings())}
        self._others = replace(annotation, tracks=others)
        self.units = {(u.speaker, u.first, u.last): w.element.attributes for u, w in found.units}
        return found

    def export(self, marking: Marking, timed: Dialog, folder: Path, spec: str) -> None:
        """Moves on to a new file in `folder`, with the times that the words have in `timed`."""
        self.path, self.dialog, self._content = folder / self.path.name, timed, b""
        self._others = replace(self._others, video=())
        # Whoever decides on all its proposals in Anvil has finished.
        self.write(replace(marking, is_finished=marking.is_finished or bool(marking.pending)), spec)

    def to_bytes(self, marking: Marking, spec: str) -> bytes:
        """Only the first call takes long."""
        info = {**self._others.info, corrections.FORMAT_KEY: str(corrections.FORMAT)}
        info[_PROGRESS] = _FINISHED if marking.is_finished else _BEGUN
        if marking.compared:
            info[_COMPARED] = marking.compared
        video = [Path(relpath(self._video, self.path.parent)).as_posix()] if self._video else []
        tracks = {track.name: track for track in self._tracks(marking.marks)}
        annotation = replace(self._others, tracks=tracks, spec=spec, info=info)
        return self._writer.to_bytes(replace(annotation, video=annotation.video or tuple(video)))

    def write(self, marking: Marking, spec: str) -> None:
        """It is on disk when this returns. Raises ChangedElsewhereError in place of overwriting."""
        content = self.to_bytes(marking, spec)
        with synced_draft(self.path.parent, content) as draft, lock_for(self.path.parent):
            if self._on_disk() != self._content:
                raise ChangedElsewhereError
            draft.replace(self.path)
        self._content = content

    def _on_disk(self) -> bytes:
        with suppress(FileNotFoundError):
            return self.path.read_bytes()
        return b""

    def _tracks(self, marks: Marks) -> Iterator[Track]:
        self._fixed = self._fixed or {track.name: track for track in self._fixed_tracks()}
        yield from self._fixed.values()
        for speaker in self.dialog.words:
            own = {
                edges[1:]: mark
                for edges, mark in marks.items()
                if edges[0] == speaker and (mark.attributes or mark.status is not Status.ANNOTATED)
            }
            labels = {at: self._remembered_labels((speaker, *at), mark) for at, mark in own.items()}
            for track in span_tracks(
                f"{speaker}.mentions", self._fixed[f"{speaker}.words"], labels
            ):
                elements = (
                    changed(each, comment=own[each.first or 0, each.last or 0].comment)
                    for each in track.elements
                )
                yield replace(track, elements=tuple(elements))

    def _fixed_tracks(self) -> Iterator[Track]:
        for speaker, said in self.dialog.words.items():
            if classify(f"{speaker}.mentions.2", TrackSettings()) != (Layer.MENTIONS, speaker):
                cause = f"no track can be named after the speaker {speaker[:60]!r}"
                raise input_error(self.path, cause, "Give them a short name under [speakers].")
            timed = ((word.span.start, word.span.end, {TOKEN: word.text}) for word in said)
            yield (words := Track.primary(f"{speaker}.words", timed))
            units = {
                edges[1:]: labels for edges, labels in self.units.items() if edges[0] == speaker
            }
            yield from span_tracks(f"{speaker}.units", words, units)
        others = self._others.tracks
        if tied := [
            name for name, track in others.items() if track.ref and track.ref not in others
        ]:
            cause = f"the tracks {listed(tied)} depend on tracks that situref numbers anew"
            raise input_error(self.path, cause, "Move them into the dialog's own annotation.")
        yield from others.values()

    def _remembered_labels(self, edges: Edges, mark: Mark) -> dict[str, str]:
        if edges not in self._labelled or self._labelled[edges][0] is not mark:
            self._labelled[edges] = mark, self._labels(edges, mark)
        return self._labelled[edges][1]

    def _labels(self, edges: Edges, mark: Mark) -> dict[str, str]:
        speaker, first, last = edges
        labels = {**mark.attributes, "referent": ",".join(mark.referents or ()), PROPOSAL: ""}
        if mark.status is not Status.ANNOTATED:
            reason = labels.get("exclude", "").replace(NO_OBJECT, "")
            labels |= {
                STATUS: mark.status.value,
                "exclude": reason or NO_OBJECT * (mark.referents == ()),
            }
        if mark.is_guess or mark.status is Status.ACCEPTED:
            labels[PROPOSAL] = proposal_text(
                self.dialog.words[speaker][first : last + 1], labels["referent"]
            )
        return {name: value for name, value in labels.items() if value}


def lock_for(folder: Path) -> FileLock:
    """Held for the moment between looking at a file and replacing it."""
    return FileLock(folder / ".situref-marks.lock", timeout=10)


def spec_in(folder: Path, speakers: Iterable[str]) -> str:
    """The name of a spec there that knows these speakers. One that is there is never changed."""
    names: Sequence[str] = sorted(speakers)
    lanes = [f"{name}.mentions.{depth}" for name in names for depth in range(2, _DEEPEST + 1)]
    needed = default_spec(names, lanes, {"mentions": _ATTRIBUTES})
    for number in count(1):
        path = folder / ("corrections.xml" if number == 1 else f"corrections-{number}.xml")
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            write_spec(needed, path)
            break
        with suppress(SiturefError):
            spec = read_spec(path)
            known = {(t.name, each) for t in spec.tracks.values() for each in spec.attributes_of(t)}
            if all((t.name, a.name) in known for t in needed.tracks.values() for a in t.attributes):
                break
    return path.name
