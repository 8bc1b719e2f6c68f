"""A dialog as judges get it: its turns with a blank for each item, and its media and pictures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

from pipeline.build.digests import read_digest
from pipeline.corpus.dialog import Dialog, Turn, Word
from pipeline.corpus.scene import PICTURE_ENDINGS, SceneObject
from pipeline.errors import Problem, input_error, warning
from pipeline.span import Span
from pipeline.study.files import safe_name
from pipeline.study.items import Item, Stimulus

# Nominal seconds in a dialog that judges only read.
_WORD, _BLANK, _BETWEEN_TURNS = 0.4, 1.2, 1.0


@dataclass(frozen=True, slots=True)
class Blank(Word):
    """Stands for the gap of `item`. Its `text` is the referent's ID."""

    item: str


def written(word: Word) -> str:
    return f"[{word.text}]" if isinstance(word, Blank) else word.text


@dataclass(frozen=True)
class Transcript:
    """`places` gives each item's blank as (turn, word within it)."""

    turns: tuple[Turn, ...]
    places: Mapping[str, tuple[int, int]]

    def blank_of(self, item: str) -> Word:
        turn, word = self.places[item]
        return self.turns[turn].words[word]


def blanked_transcript(stimulus: Stimulus) -> Transcript:
    said = {speaker: tuple(_blanked(stimulus, speaker)) for speaker in stimulus.dialog.words}
    turns = Dialog(stimulus.dialog.name, said).turns
    if not stimulus.is_played:
        turns = list(_retimed(turns))
    places = {
        word.item: (number, place)
        for number, turn in enumerate(turns)
        for place, word in enumerate(turn.words)
        if isinstance(word, Blank)
    }
    return Transcript(tuple(turns), places)


def without_overlaps(spans: Sequence[Span]) -> Iterator[Span]:
    """Spans in order, in whole milliseconds, each ending by the next one's start and not empty."""
    edges = [(round(span.start * 1000), round(span.end * 1000)) for span in spans]
    reached = 0
    for index, (start, end) in enumerate(edges):
        start = max(start, reached)
        following = edges[index + 1][0] if index + 1 < len(edges) else end
        reached = max(min(end, following), start + 1)
        yield Span(start / 1000, reached / 1000)


def _blanked(stimulus: Stimulus, speaker: str) -> Iterator[Word]:
    """On the judges' clock."""
    gaps = {item.first: item for item in stimulus.items if item.speaker == speaker}
    words, cuts = stimulus.dialog.words[speaker], stimulus.cuts
    hidden_to, silent_to = -1, 0.0
    for index, word in enumerate(words):
        if item := gaps.get(index):
            hidden_to = max(hidden_to, item.last)
            span = word.span.joined(*(each.span for each in words[index : item.last + 1]))
            if cuts.length:
                span = cuts.silence_of(item.gap)
                silent_to = span.end
            yield Blank(span, item.referent, item.id)
        elif index > hidden_to:
            start, end = (max(cuts.moved(t), silent_to) for t in (word.span.start, word.span.end))
            yield Word(Span(start, end), " ".join(word.text.split()))


def _retimed(turns: Sequence[Turn]) -> Iterator[Turn]:
    """Times made from what is shown alone. The corpus's own would count the hidden words."""
    time = 0.0
    for turn in turns:
        words = []
        for word in turn.words:
            span = Span(time, round(time + (_BLANK if isinstance(word, Blank) else _WORD), 3))
            words.append(replace(word, span=span))
            time = span.end
        yield replace(turn, words=tuple(words))
        time = round(time + _BETWEEN_TURNS, 3)


@dataclass(frozen=True)
class Picture:
    """`name` is its path in a bundle, made from the content: the user's own could describe it."""

    name: str
    source: Path


@dataclass
class Pictures:
    """The corpus's pictures, each read once. One that cannot be used leaves a warning."""

    corpus: Path
    problems: list[Problem] = field(default_factory=list)
    _found: dict[str, Picture | None] = field(default_factory=dict)

    def find(self, name: str) -> Picture | None:
        if name and name not in self._found:
            self._found[name] = self._read(name)
        return self._found.get(name)

    def _read(self, name: str) -> Picture | None:
        # Windows' rules are the stricter ones: both slashes part folders, and drives are roots.
        relative = PureWindowsPath(name)
        suffix = relative.suffix.lower()
        source = self.corpus.joinpath(*relative.parts)
        if relative.anchor or ".." in relative.parts:
            cause, remedy = "lies outside the corpus folder", "Move it inside."
        elif suffix not in PICTURE_ENDINGS:
            cause, remedy = "is of a kind that browsers do not show", "Save it as PNG or JPEG."
        else:
            try:
                return Picture(f"media/pictures/{read_digest(source)[:16]}{suffix}", source)
            except (OSError, ValueError):
                cause, remedy = "cannot be read", "Check its name and that it is there."
        cause = f"judges will not see this picture, which {cause}"
        self.problems.append(warning(name, cause, remedy))
        return None


@dataclass(frozen=True)
class BlindDialog:
    """`audio` and `video` are paths both in a bundle and under `media_folder`, or empty.

    `views` has the objects before each item's speaker at its onset, so a page needs none of their
    times. `pictures` goes by the corpus's names.
    """

    stimulus: Stimulus
    transcript: Transcript
    items: Mapping[str, Item]
    views: Mapping[str, Mapping[str, SceneObject]]
    pictures: Mapping[str, Picture]
    media_folder: Path
    audio: str
    video: str

    def points_out(self, item: Item) -> bool:
        """Whether judges get more of the target than its label."""
        if self.stimulus.recordings.picture in self.pictures:
            return True
        thing = self.views[item.id].get(item.referent)
        if thing is None:
            return False
        placed = thing.x is not None and thing.y is not None
        return placed or bool(thing.name) or thing.image in self.pictures


def prepare_dialog(stimulus: Stimulus, media: Path | None, pictures: Pictures) -> BlindDialog:
    dialog = stimulus.dialog
    views = {
        item.id: dialog.scene.objects_at(item.phrase.start, item.speaker) for item in stimulus.items
    }
    images = {thing.image for view in views.values() for thing in view.values()}
    found = {name: pictures.find(name) for name in sorted({stimulus.recordings.picture, *images})}
    recorded = stimulus.is_played

    def exported(*suffixes: str) -> str:
        names = (f"media/{safe_name(dialog.name)}{suffix}" for suffix in suffixes)
        return next((name for name in names if recorded and media and (media / name).exists()), "")

    audio, video = exported(".wav", ".flac"), exported(".mp4")
    if recorded and not (audio or video):
        raise input_error(dialog.name, "its silenced recording is missing", "Run the export again.")
    return BlindDialog(
        stimulus=stimulus,
        transcript=blanked_transcript(stimulus),
        items={item.id: item for item in stimulus.items},
        views=views,
        pictures={name: picture for name, picture in found.items() if picture},
        media_folder=media or Path(),
        audio=audio,
        video=video,
    )
