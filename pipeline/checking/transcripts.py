"""Recognises a transcript by utterance among a folder's tracks, and guesses its markup."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from pipeline.checking.survey import REFERENT_LIKE, Profile
from pipeline.loading.markup import ATTRIBUTE, TAG

_MENTION = re.compile(r"\]\([^()]+\)|</")
_WORDY = re.compile(r"\w\w[ ,]+\w\w")
_MARKS = re.compile(r"\{[A-Z](?= )|[{}()+$#^=/|~]|(?<=\w):+(?=\w)|(?<!\S)\.+(?!\S)")
_NOISE = re.compile(r"\[[^\[\]]{1,30}\](?!\()|\(\([^()]*\)\)")


def utterance_profiles(profiles: Sequence[Profile], has_words: bool) -> list[Profile]:
    """Tracks of ever new phrases, the largest first. Beside words, only marked ones are of use."""

    def count(profile: Profile, like: re.Pattern[str]) -> int:
        return sum(bool(like.search(text)) for text in profile.texts[1])

    wordy = [p for p in profiles if count(p, _WORDY) > 0.15 * p.texts[1].total() > 0]
    if has_words and not any(count(profile, _MENTION) for profile in wordy):
        return []
    return sorted(wordy, key=lambda p: (not count(p, _MENTION), -p.texts[1].total()))


def guess_markup(texts: Iterable[str]) -> tuple[dict[str, object], str]:
    """The settings of [markup], and the attribute of a mention's tag that has its referent."""
    named: Counter[tuple[str, str]] = Counter()
    respelt: Counter[str] = Counter()
    marks: Counter[str] = Counter()
    for text in texts:
        for tag in TAG.finditer(text):
            respelt.update([tag[2]] * tag[3].startswith("="))
            named.update((tag[2], found[1]) for found in ATTRIBUTE.finditer(tag[3]))
        plain = re.sub(r"\]\([^()]*\)", "]()", TAG.sub(" ", text))
        marks.update("((*))" if each[0] == "(" else each for each in _NOISE.findall(plain))
        marks.update(
            mark[0] if mark[0] in ".:" else mark
            for mark in _MARKS.findall(_NOISE.sub("", plain).replace("]()", ""))
        )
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
