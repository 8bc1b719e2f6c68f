"""Recognises a transcript by utterance among a folder's tracks, and guesses its markup."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pipeline.checking.survey import REFERENT_LIKE, SPEAKER_LIKE, Profile, name_pattern, named_for
from pipeline.corpus.settings import Settings, TrackSettings
from pipeline.formats.model import TOKEN
from pipeline.loading.conventions import without_comments
from pipeline.loading.markup import ATTRIBUTE, TAG
from pipeline.loading.tiers import Layer, speaker_in

Sections = dict[str, Mapping[str, object]]
_MENTION = re.compile(r"\]\([^()]+\)|</")
_WORDY = re.compile(r"\w\w[ ,]+\w\w")
_MARKS = re.compile(r"\{[A-Z](?= )|[{}+/]|(?<!\S)\.+(?!\S)")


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
        stems = tuple(each.name for each in self.profiles if named_for(each, Layer.UNITS))

        def stays(profile: Profile, layer: Layer) -> bool:
            is_derived = profile in self.profiles or profile.name.startswith(stems)
            return not self.profiles or (named_for(profile, layer) and not is_derived)

        return {layer: [p for p in found if stays(p, layer)] for layer, found in layers.items()}

    def sections(self, usual: Sections, others: Sequence[Profile], has_words: bool) -> Sections:
        """Those of the settings that it changes. `others` are the tracks of no layer."""
        if not self.profiles:
            return {}
        markup, referent = guess_markup(t for p in self.profiles for t in p.texts[1].elements())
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


def guess_markup(texts: Iterable[str]) -> tuple[dict[str, object], str]:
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
