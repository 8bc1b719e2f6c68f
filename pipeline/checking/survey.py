"""What the tracks and tables of a folder without settings hold, and what they look like."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from pipeline.corpus.names import tidy
from pipeline.corpus.settings import Settings, TrackSettings
from pipeline.errors import SiturefError
from pipeline.formats.model import TOKEN, Annotation
from pipeline.formats.tables import Table, read_table
from pipeline.loading.conventions import without_comments
from pipeline.loading.discovery import DialogFiles, FileKind
from pipeline.loading.markup import ATTRIBUTE, TAG
from pipeline.loading.plausibility import height_among
from pipeline.loading.tiers import PHONETIC, Layer, speaker_in

SPEAKER_LIKE = re.compile(
    r"speaker|spkr?$|sprecher|locuteur|hablante|^who$|participant|talker", re.I
)
REFERENT_LIKE = re.compile(r"ref|obje[ck]?t|entit|target|landmark|gegenstand|ziel", re.I)
TOKEN_LIKE = re.compile(r"token|w[oö]e?rd|w[oö]e?rt|text|form|orth|label", re.I)
_NAME_LIKE = {
    Layer.WORDS: re.compile(r"word|w[oö]e?rt|woord|token|\bmots?\b|palabra|\bort|\btrl\b", re.I),
    Layer.MENTIONS: re.compile(r"mention|ref|\bnps?\b|\bres?\b|markable|entit|erw(ä|ae)hn", re.I),
    Layer.UNITS: re.compile(r"unit|utt|(ä|ae)u(ß|ss)er|clause|sentence|satz|\bmoves?\b", re.I),
}
_SEPARATORS = re.compile(r"([\W_]+)")
_X = r"(.*[_.]|pos)?x([_.(].*|pos)?|east(ing)?|ost"
_Y = r"(.*[_.]|pos)?y([_.(].*|pos)?|north(ing)?|nord"
_HEADERS = {
    FileKind.POSES: {
        "time": r"(t|.*time.*|zeit.*|ms|sec(ond)?s?)([_(].*)?",
        "x": _X,
        "y": _Y,
        "heading": r".*(heading|yaw|angle|theta|bearing|[ck]ompass|orient|direction|richtung).*",
    },
    FileKind.OBJECTS: {
        "id": r"(obje?[ck]?t?|entity|item)(_?id)?|referent|kennung|name",
        "category": r".*(categ|kateg|type?|class|kind).*|art",
        "x": _X,
        "y": _Y,
        "dialog": r"dialogue|dialog_id|session|conversation|gespräch",
        "from": r"start|since|von|ab",
        "until": r"end|to|bis",
    },
}
_MILLISECONDS = re.compile(r"(^|[_(])ms|milli")

Sections = dict[str, Mapping[str, object]]
_MENTION = re.compile(r"\]\([^()]+\)|</")
_WORDY = re.compile(r"\w\w[ ,]+\w\w")
_MARKS = re.compile(r"\{[A-Z](?= )|[{}+/]|(?<!\S)\.+(?!\S)")


@dataclass
class Profile:
    """All tracks of one name. `values` counts each attribute's values."""

    name: str
    type: str
    ref: str
    size: int = 0
    values: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    links: Counter[str] = field(default_factory=Counter)

    @property
    def texts(self) -> tuple[str, Counter[str]]:
        """The attribute that says most, and its values."""
        said = self.values.items()
        return max(said, key=lambda each: sum(map(len, each[1])), default=("", Counter()))

    def share_of_single_words(self) -> float:
        counts = (sum(n for text, n in v.items() if " " not in text) for v in self.values.values())
        return max(counts, default=0) / self.size


def survey(annotations: Iterable[Annotation]) -> list[Profile]:
    profiles: dict[str, Profile] = {}
    for track in (t for each in annotations for t in each.tracks.values() if t.elements):
        profile = profiles.setdefault(track.name, Profile(track.name, track.type, track.ref))
        profile.size += len(track.elements)
        for element in track.elements:
            profile.links.update(element.links.keys())
            for name, value in element.attributes.items():
                profile.values[name][tidy(value)] += 1
    return list(profiles.values())


def sort_tracks(
    profiles: Sequence[Profile], ids: Collection[str], aligned: bool
) -> dict[Layer, list[Profile]]:
    """The likeliest tracks of each layer. `aligned` is whether words may lie in other files."""
    parents = {profile.ref for profile in profiles}
    left = [profile for profile in profiles if not PHONETIC.fullmatch(profile.name)]
    layers: dict[Layer, list[Profile]] = {}
    for layer in Layer:
        scores = [_score(p, layer, ids, p.name in parents, aligned) for p in left]
        best = max(scores, default=0)
        layers[layer] = [p for p, score in zip(left, scores, strict=True) if 0 < score == best]
        left = [profile for profile in left if profile not in layers[layer]]
    return layers


def _named_for(profile: Profile, layer: Layer) -> bool:
    return bool(_NAME_LIKE[layer].search(profile.name.replace("_", " ")))


def _score(
    profile: Profile, layer: Layer, ids: Collection[str], is_parent: bool, aligned: bool
) -> int:
    named = [each for each in Layer if _named_for(profile, each)]
    has_ids = any(value in ids for values in profile.values.values() for value in values)
    refers = has_ids or bool(profile.links) or any(map(REFERENT_LIKE.search, profile.values))
    if layer is Layer.UNITS:
        return int(layer in named)
    if layer is Layer.MENTIONS:
        plain_span = profile.type == "span" and bool(profile.values) and not named
        return 4 * (layer in named) + 2 * refers + plain_span
    if profile.share_of_single_words() < 0.8 or (profile.type == "span" and layer not in named):
        return 0
    if layer in named:
        return 3
    return 0 if aligned or named or (refers and not is_parent) else 1 + is_parent


def name_pattern(names: Sequence[str], speakers: Collection[str]) -> tuple[str, list[str]]:
    """A pattern for the names, and the speakers in them. One name needs a known speaker in it."""
    for speaker in sorted(speakers, key=lambda each: (-len(each), each)):
        whole = rf"(?<![^\W_]){re.escape(speaker)}(?![^\W_])"
        if found := re.search(whole, names[0]):
            before, after = names[0][: found.start()], names[0][found.end() :]
            break
    else:
        pieces = [_SEPARATORS.split(name) for name in names]
        if len(names) == 1:
            return names[0], []
        before = "".join(_common_start(pieces))
        rests = (_SEPARATORS.split(name.removeprefix(before))[::-1] for name in names)
        after = "".join(_common_start(rests)[::-1])
        letters = "".join(_common_start(names))
        if not before and not after and len(letters) > 2:  # WordsA and WordsB
            before = letters
    fitting = (name for name in names if name.startswith(before) and name.endswith(after))
    return f"{before}{{speaker}}{after}", [n[len(before) : len(n) - len(after)] for n in fitting]


def _common_start(sequences: Iterable[Sequence[str]]) -> list[str]:
    columns = zip(*sequences, strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]


def shared_piece(first: str, second: str) -> list[str]:
    """What two tracks of one speaker have in common, such as "anna" in anna.words and anna.nps."""
    return [piece for piece in _SEPARATORS.split(first)[::2] if piece in _SEPARATORS.split(second)]


def guess_tables(
    folder: Path, dialogs: Sequence[DialogFiles]
) -> tuple[dict[str, Mapping[str, object]], set[str]]:
    """Sections of settings, and the IDs of the objects."""
    sections: dict[str, Mapping[str, object]] = {}
    ids: set[str] = set()
    for kind, headers in _HEADERS.items():
        file = next((part.path for files in dialogs for part in files.of(kind)), None)
        with suppress(SiturefError):  # The check itself reports what cannot be read.
            if file is None:
                continue
            table = read_table(folder / file)
            columns = {ours: _column(table, ours, like) for ours, like in headers.items()}
            if height := height_among(table.rows, columns["x"], columns["y"]):
                columns[height[0]] = height[1]
            sections[f"columns.{kind}"] = {k: v for k, v in columns.items() if v != k}
            if kind is FileKind.OBJECTS:
                ids = {row.text(columns["id"]) for row in table.rows} - {""}
            else:
                sections["poses"] = _conventions(table, columns)
    return sections, ids


def _column(table: Table, ours: str, like: str) -> str:
    if ours in table.columns:
        return ours
    return next((column for column in table.columns if re.fullmatch(like, column)), ours)


def _conventions(table: Table, columns: Mapping[str, str]) -> dict[str, object]:
    times, turns = (
        [abs(row.optional_number(columns[name]) or 0.0) for row in table.rows] or [0.0]
        for name in ("time", "heading")
    )
    whole = not any(time % 1 for time in times)
    in_ms = _MILLISECONDS.search(columns["time"]) or (whole and max(times) > 20 * len(times) > 200)
    in_radians = 1 < max(turns) < math.tau + 0.01 and any(turn % 1 for turn in turns)
    compass = re.search("[ck]ompass|bearing", columns["heading"])
    # A stated unit is trusted, so none is proposed without a sign of it.
    return {
        "time_unit": "milliseconds" if in_ms else "",
        "angle_unit": "radians" if in_radians else "",
        "zero": "+y" if compass else "+x",
        "clockwise": bool(compass),
    }


@dataclass(frozen=True)
class UtteranceTracks:
    """The tracks of utterances, the likeliest first, and their pattern. There may be none."""

    pattern: str = TrackSettings().utterances
    profiles: Sequence[Profile] = ()

    @classmethod
    def among(
        cls, profiles: Sequence[Profile], words: Sequence[Profile], has_alignments: bool
    ) -> "UtteranceTracks":
        """They hold ever new phrases. Beside words, only those with markup are of use."""
        wordy = [p for p in profiles if _count(p, _WORDY) > 0.15 * p.texts[1].total() > 0]
        wordy.sort(key=lambda p: (not _count(p, _MENTION), -p.texts[1].total()))
        if not wordy:
            return cls()
        spelt = sum(n for p in words for text, n in p.texts[1].items() if text.isalpha())
        has_words = has_alignments or spelt > sum(p.texts[1].total() for p in wordy)
        if has_words and not _count(wordy[0], _MENTION):
            return cls()
        pattern = cls.pattern
        if speaker_in(wordy[0].name, pattern) is None:
            pattern = name_pattern([profile.name for profile in wordy[:2]], ())[0]
        return cls(pattern, [p for p in wordy if speaker_in(p.name, pattern) is not None])

    def beside(self, layers: dict[Layer, list[Profile]]) -> dict[Layer, list[Profile]]:
        """Beside a transcript, a track must be named for its layer, and not after an utterance."""
        stems = tuple(each.name for each in self.profiles if _named_for(each, Layer.UNITS))

        def stays(profile: Profile, layer: Layer) -> bool:
            is_derived = profile in self.profiles or profile.name.startswith(stems)
            return not self.profiles or (_named_for(profile, layer) and not is_derived)

        return {layer: [p for p in found if stays(p, layer)] for layer, found in layers.items()}

    def sections(self, usual: Sections, others: Sequence[Profile], has_words: bool) -> Sections:
        """Those of the settings that it changes. `others` are the tracks of no layer."""
        if not self.profiles:
            return {}
        markup, referent = _guess_markup(t for p in self.profiles for t in p.texts[1].elements())
        tracks, attributes = (
            {"utterances": self.pattern, **usual["tracks"]},
            {**usual["attributes"]},
        )
        if any(speaker_in(profile.name, self.pattern) is not None for profile in others):
            tracks["ignore"] = [profile.name for profile in others]
        if not has_words:
            del tracks["words"], attributes["token"]
        first = self.profiles[0]
        speaker = next(filter(SPEAKER_LIKE.search, first.values), "")
        guessed = {"referent": referent, "text": first.texts[0], "speaker": speaker}
        attributes |= {ours: name for ours, name in guessed.items() if name not in ("", TOKEN)}
        return {"tracks": tracks, "attributes": attributes, "markup": markup}


def _count(profile: Profile, like: re.Pattern[str]) -> int:
    return sum(bool(like.search(text)) for text in profile.texts[1])


def _guess_markup(texts: Iterable[str]) -> tuple[dict[str, object], str]:
    """The settings of [markup], and the attribute of a mention's tag that has its referent."""
    named: Counter[tuple[str, str]] = Counter()
    respelt: Counter[str] = Counter()
    marks: Counter[str] = Counter()
    for text in texts:
        for tag in TAG.finditer(text):
            respelt.update([tag[2]] * tag[3].startswith("="))
            named.update((tag[2], found[1]) for found in ATTRIBUTE.finditer(tag[3]))
        plain = without_comments(TAG.sub(" ", text), Settings())
        marks.update(mark[0] if mark[0] == "." else mark for mark in _MARKS.findall(plain))
    likely = [
        key
        for key, _ in named.most_common()
        if re.search(rf"^id$|{REFERENT_LIKE.pattern}", key[1], re.I)
    ]
    tag_name, referent = next(iter(likely or [key for key, _ in named.most_common()]), ("", ""))
    settings: dict[str, object] = {
        "mention": tag_name,
        "respelling": max(respelt, key=respelt.__getitem__, default=""),
        "no_words": [mark for mark, _ in marks.most_common(30)],
    }
    return {name: value for name, value in settings.items() if value}, referent
