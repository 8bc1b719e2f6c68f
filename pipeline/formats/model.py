"""Tracks of timed elements: what every annotation format is read into."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import msgspec

from pipeline.errors import Problem, Severity

if TYPE_CHECKING:
    import pandas as pd

# The attribute that holds a word, or the label of a tier's interval.
TOKEN = "token"
# The one speaker of a dialog whose tracks and elements name nobody.
SOLE_SPEAKER = "speaker"
NOTHING: Mapping[str, Any] = MappingProxyType({})
_DECIMALS = 5


@dataclass(frozen=True)
class Ambiguity(Problem):
    """The file can be read and converted, but no result may rest on it: an error in a corpus."""

    severity: Severity = Severity.WARNING


class TrackType(StrEnum):
    PRIMARY = "primary"
    POINT = "primarypoint"
    SPAN = "span"
    SINGLETON = "singleton"
    SUBDIVISION = "subdivision"

    @property
    def is_dependent(self) -> bool:
        return self not in (TrackType.PRIMARY, TrackType.POINT)


class Extra(msgspec.Struct, frozen=True):
    """XML that situref does not interpret, kept so that it can be written back.

    `nodes` pairs a position among the children with its XML. `inner` is the same for known
    children that have no object of their own, such as `<attribute>` and `<video>`.
    """

    attributes: Mapping[str, str] = {}
    nodes: tuple[tuple[int, str], ...] = ()
    text: str = ""
    inner: Mapping[str, "Extra"] = {}

    def __bool__(self) -> bool:
        return bool(self.attributes or self.nodes or self.text or self.inner)


# A Struct, because a frozen dataclass takes longer to make than its XML takes to parse.
class Element(msgspec.Struct, frozen=True, gc=False):
    """`start` and `end` are seconds in every type of track, and equal for a point.

    In a dependent track, `first` and `last` are the `index` of the parent's elements, inclusive.
    `links` maps an attribute to (track, index) pairs. `line` is 0 if no file was read.
    Where the times are an estimate, `bounds` are the known times between which it must lie.
    """

    index: int
    start: float
    end: float
    attributes: Mapping[str, str] = {}
    line: int = 0
    first: int | None = None
    last: int | None = None
    links: Mapping[str, tuple[tuple[str, int], ...]] = {}
    comment: str = ""
    extra: Extra | None = None
    bounds: tuple[float, float] | None = None


@dataclass(frozen=True)
class Track:
    """`ref` names the parent of a dependent track."""

    name: str
    type: TrackType
    elements: tuple[Element, ...] = ()
    ref: str = ""
    extra: Extra | None = None

    @classmethod
    def primary(cls, name: str, rows: Iterable[tuple[float, float, Mapping[str, str]]]) -> "Track":
        """From (start, end, attributes), numbered as given. Times get Anvil's five decimals."""
        elements = tuple(
            Element(index, round(start, _DECIMALS), round(end, _DECIMALS), dict(attributes))
            for index, (start, end, attributes) in enumerate(rows)
        )
        return cls(name, TrackType.PRIMARY, elements)

    @classmethod
    def span(
        cls, name: str, parent: "Track", rows: Iterable[tuple[int, int, Mapping[str, str]]]
    ) -> "Track":
        """From (first, last, attributes), where both are indices of `parent`, inclusive."""
        at = {element.index: element for element in parent.elements}
        elements = tuple(
            Element(index, *extent(at[first], at[last]), dict(values), first=first, last=last)
            for index, (first, last, values) in enumerate(rows)
        )
        return cls(name, TrackType.SPAN, elements, parent.name)

    @property
    def attribute_names(self) -> tuple[str, ...]:
        """In the order of their first use, with those that hold links."""
        names = (name for each in self.elements for name in (*each.attributes, *each.links))
        return tuple(dict.fromkeys(names))


@dataclass(frozen=True)
class Annotation:
    """`spec` and `video` (any recordings) are paths as the file gives them.

    `problems` are warnings of reading. `only_words` says that each track is a speaker's words,
    whatever its name. `origins` are the seconds into a recording at which the times begin.
    `unread` names the tracks of an unknown type. `is_transcript` says that its tracks are
    utterances, under situref's own names.
    """

    tracks: Mapping[str, Track]
    spec: str = ""
    video: tuple[str, ...] = ()
    info: Mapping[str, str] = field(default_factory=dict)
    extra: Extra | None = None
    problems: tuple[Problem, ...] = field(default=(), compare=False)
    only_words: bool = field(default=False, compare=False)
    is_transcript: bool = field(default=False, compare=False)
    unread: tuple[str, ...] = field(default=(), compare=False)
    origins: Mapping[str, float] = field(default_factory=dict, compare=False)

    @classmethod
    def of(
        cls,
        tracks: Iterable[Track],
        spec: str = "",
        video: Iterable[str] = (),
        info: Mapping[str, str] = NOTHING,
    ) -> "Annotation":
        return cls({track.name: track for track in tracks}, spec, tuple(video), dict(info))

    def to_rows(self) -> tuple[list[str], list[list[object]]]:
        """The columns and rows of `to_frame`, as plain lists."""
        fixed = ["track", "index", "start", "end"]
        tracks = self.tracks.values()
        names = list(dict.fromkeys(name for track in tracks for name in track.attribute_names))
        rows: list[list[object]] = [
            [track.name, each.index, each.start, each.end, *(value_of(each, n) for n in names)]
            for track in tracks
            for each in track.elements
        ]
        # An attribute may be called "start", and must not be taken for the time.
        taken = {*fixed, ""}
        columns = [f"attribute:{n}" if n.strip().lower() in taken else n for n in names]
        return fixed + columns, rows

    def to_frame(self) -> "pd.DataFrame":
        """A row per element: `track`, `index`, `start`, `end`, then a column per attribute."""
        import pandas as pd

        columns, rows = self.to_rows()
        return pd.DataFrame(rows, columns=columns)


def extent(first: Element, last: Element) -> tuple[float, float]:
    """The times of a span. Where the parent's elements nest, the first may end after the last."""
    return min(first.start, last.start), max(first.end, last.end)


def value_of(element: Element, attribute: str) -> str | None:
    """An attribute as text, with each link as `track[index]`; None if it is unset."""
    text = element.attributes.get(attribute)
    links = [f"{track}[{index}]" for track, index in element.links.get(attribute, ())]
    return ", ".join([text, *links] if text else links) if links else text


def span_tracks(
    name: str, parent: Track, spans: Mapping[tuple[int, int], Mapping[str, str]]
) -> Iterator[Track]:
    """`spans` gives the attributes by first and last index."""
    lanes: list[list[tuple[int, int]]] = []
    for first, last in sorted(spans, key=lambda edges: (edges[0], -edges[1])):
        lane = next((lane for lane in lanes if lane[-1][1] < first), None)
        if lane is None:
            lanes.append(lane := [])
        lane.append((first, last))
    for depth, lane in enumerate(lanes, 1):
        rows = ((*edges, spans[edges]) for edges in lane)
        yield Track.span(name if depth == 1 else f"{name}.{depth}", parent, rows)
