"""Proposes a corpus.toml for a folder that has none."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from pipeline.checking.language import guess_language
from pipeline.checking.survey import (
    REFERENT_LIKE,
    SPEAKER_LIKE,
    TOKEN_LIKE,
    Profile,
    UtteranceTracks,
    guess_tables,
    name_pattern,
    shared_piece,
    sort_tracks,
    survey,
)
from pipeline.corpus.names import fold, listed, nearest
from pipeline.corpus.settings import FORMAT, AttributeSettings, Settings, TrackSettings
from pipeline.loading.discovery import DialogFiles, FileKind, discover, usual_times
from pipeline.loading.findings import Findings
from pipeline.loading.mentions import SPELLINGS
from pipeline.loading.tiers import (
    PHONETIC,
    Layer,
    SourceFile,
    Speakers,
    aligned_tiers,
    annotated_tiers,
    classify,
)
from pipeline.loading.words import CHANNEL, DialogSources, read_source

_DIALOGS_SURVEYED = 30
# An annotation, and its alignments with the speaker in each one's name.
Sources = tuple[SourceFile, list[tuple[SourceFile, str]]]


def propose_settings(folder: Path) -> str:
    """TOML that begins with the tracks found, as comments. It is a guess for a person to read."""
    times, reader = usual_times(folder), DialogSources(needs_times=False)
    dialogs = list(
        islice(discover(folder, Settings(times=times)).dialogs.values(), _DIALOGS_SURVEYED)
    )
    sources = [found for files in dialogs if (found := _read(files, reader, folder))]
    profiles = survey(source.annotation for source, _ in sources)
    tables, ids = guess_tables(folder, dialogs)
    aligned = [name for found in sources for name in _aligned_words(found, Settings())]
    has_alignments = any(alignments for _, alignments in sources)
    layers = sort_tracks(profiles, ids, has_alignments)
    transcript = UtteranceTracks.among(profiles, layers[Layer.WORDS], has_alignments)
    layers = transcript.beside(layers)
    tracks = _patterns(layers, set(aligned) - {""})
    settings = Settings(tracks=tracks)
    in_layer = defaultdict(list)
    for profile in profiles:
        layer, _ = classify(profile.name, tracks) or (None, "")
        if profile not in transcript.profiles:
            in_layer[layer].append(profile)
    sections: dict[str, Mapping[str, object]] = {
        "tracks": {layer: getattr(tracks, layer) for layer in Layer},
        "attributes": _attributes(in_layer[Layer.WORDS], in_layer[Layer.MENTIONS], ids),
        "speakers": _channels(sources, settings),
        **tables,
    }
    sections |= transcript.sections(sections, in_layer[None], bool(layers[Layer.WORDS]))
    lines = [*_describe(profiles, len(dialogs)), "", f"format = {FORMAT}"]
    if sources and all(source.annotation.is_transcript for source, _ in sources):
        del sections["tracks"]
        if times != "real":  # Typed punctuation is no transcriber's mark.
            markup = sections.get("markup", {})
            sections["markup"] = {k: v for k, v in markup.items() if k != "no_words"}
        named = {"referent": sections["attributes"].get("referent", "referent")}
        sections["attributes"] = {k: v for k, v in named.items() if k != v}
        lines.append(_entry("times", times))
    said = [*transcript.profiles, *layers[Layer.WORDS]]
    said += survey(each.annotation for _, alignments in sources for each, _ in alignments)
    if language := guess_language((profile.texts[1] for profile in said), folder):
        lines.append(_entry("language", language))
    else:
        lines.append('# language = "en"  # its words look like no language that situref knows')
    lines.append("directors = []  # whose mentions are predicted; empty for everyone")
    for section, entries in sections.items():
        if entries:
            lines += ["", f"[{section}]", *(_entry(*entry) for entry in entries.items())]
        others = [p.name for p in in_layer[None] if not PHONETIC.fullmatch(p.name)]
        if section == "tracks" and others and "ignore" not in entries:
            lines.append(f"# {_entry('ignore', others)}")
    return "\n".join(lines) + "\n"


def _read(files: DialogFiles, reader: DialogSources, folder: Path) -> Sources | None:
    findings = Findings(folder)  # The check itself reports what cannot be read.
    source = reader.read(files.of(FileKind.ANNOTATION)[0].path, files.name, 0.0, findings)
    alignments = (
        (read_source(p.path, 0.0, findings), p.speaker) for p in files.of(FileKind.ALIGNMENT)
    )
    return (source, [(each, owner) for each, owner in alignments if each]) if source else None


def _describe(profiles: Sequence[Profile], dialogs: int) -> Iterator[str]:
    yield f"# corpus.toml, proposed from these tracks of {dialogs} dialog(s):"
    for profile in profiles:
        kind = f"{profile.type} of {profile.ref!r}" if profile.ref else profile.type
        attributes = listed([*profile.values, *profile.links])
        yield f"#   {profile.name!r}: {kind}, {profile.size} element(s), attributes: {attributes}"


def _entry(key: str, value: object) -> str:
    def toml(each: object) -> str:
        return json.dumps(each, ensure_ascii=False).replace("\x7f", "\\u007f")

    return f"{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else toml(key)} = {toml(value)}"


def _patterns(layers: Mapping[Layer, Sequence[Profile]], speakers: set[str]) -> TrackSettings:
    tracks = TrackSettings()
    names = {layer: [profile.name for profile in layers[layer]] for layer in Layer}
    words, mentions = layers[Layer.WORDS], layers[Layer.MENTIONS]
    # Unless an attribute names the speaker, two lone tracks are one speaker's.
    if len(words) == len(mentions) == 1 and not any(map(SPEAKER_LIKE.search, words[0].values)):
        speakers.update(shared_piece(words[0].name, mentions[0].name))
    for layer in Layer:
        usual = [found for name in names[layer] if (found := classify(name, TrackSettings()))]
        if usual and all(found[0] is layer for found in usual):
            speakers.update(found[1] for found in usual)
        elif names[layer]:
            pattern, found_speakers = name_pattern(names[layer], speakers)
            speakers.update(filter(None, found_speakers))
            changes: dict[str, Any] = {layer: pattern}
            tracks = replace(tracks, **changes)
    return tracks


def _attributes(
    words: Sequence[Profile], mentions: Sequence[Profile], ids: Collection[str]
) -> dict[str, str]:
    of_words, of_mentions = _values(words), _values(mentions)
    names = {"token": "token", "referent": "referent"}
    if speaker := next(filter(SPEAKER_LIKE.search, [*of_words, *of_mentions]), ""):
        names["speaker"] = speaker
    if texts := [name for name in of_words if name != speaker]:
        names["token"] = max(texts, key=lambda n: (bool(TOKEN_LIKE.search(n)), len(of_words[n])))
    ours = {*vars(AttributeSettings()).values(), speaker} - {"referent", "id"}
    for name, values in of_mentions.items():
        spelt = {fold(value) for value in values} - {""}
        if fold(name) in SPELLINGS and len(spelt - SPELLINGS[fold(name)].keys()) > len(spelt) / 2:
            names[fold(name)] = ""  # The same name, with other values or another meaning.
        elif fold(name) not in SPELLINGS and spelt - {"none"}:
            slot = nearest(name, SPELLINGS, 0.8) or "role"
            if spelt <= SPELLINGS[slot].keys():
                names[slot] = name
                ours.add(name)
    if links := sum((profile.links for profile in mentions), Counter[str]()):
        names["antecedent"] = links.most_common(1)[0][0]
    likeness = {
        name: (name == "referent", any(v in ids for v in values), bool(REFERENT_LIKE.search(name)))
        for name, values in of_mentions.items()
        if fold(name) not in ours and name not in ours and name not in links
    }
    likely = max(likeness, key=likeness.__getitem__, default="")
    if likely and (any(likeness[likely]) or not (links or "token" in of_mentions)):
        names["referent"] = likely
    return names


def _values(profiles: Sequence[Profile]) -> dict[str, set[str]]:
    values: dict[str, set[str]] = defaultdict(set)
    for profile in profiles:
        for name, counts in profile.values.items():
            values[name].update(counts)
    return values


def _aligned_words(sources: Sources, settings: Settings) -> dict[str, set[float]]:
    """When each speaker or channel of a dialog's alignments starts a word."""
    onsets: dict[str, set[float]] = defaultdict(set)
    for alignment, owner in sources[1]:
        for tier in aligned_tiers(alignment, owner, settings, Speakers(settings), ()):
            onsets[tier.speaker].update(round(each.start, 1) for each in tier.track.elements)
    return onsets


def _channels(sources: Sequence[Sources], settings: Settings) -> dict[str, str]:
    """Give a speaker without words the channel whose words start when their mentions do."""
    votes: Counter[tuple[str, str]] = Counter()
    unnamed: set[str] = set()
    for found in sources:
        onsets = _aligned_words(found, settings)
        tiers = annotated_tiers(found[0], settings.tracks, Speakers(settings))
        annotated = {fold(tier.speaker) for tier in tiers}
        unnamed.update(c for c in onsets if CHANNEL.fullmatch(c) and fold(c) not in annotated)
        for tier in tiers:
            if tier.speaker and fold(tier.speaker) not in map(fold, onsets):
                starts = {round(element.start, 1) for element in tier.track.elements}
                for channel in onsets:
                    if channel and fold(channel) not in annotated:
                        votes[channel, tier.speaker] += len(starts & onsets[channel])
    channels: dict[str, str] = {}
    for (channel, speaker), count in votes.most_common():
        if count and channel not in channels and speaker not in channels.values():
            channels[channel] = speaker
    # Whoever has no mentions keeps their channel's name.
    return channels | {channel: channel for channel in sorted(unnamed - channels.keys())}
