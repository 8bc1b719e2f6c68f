"""Auditing a whole export: each file is one that must be there, and holds only what it may."""

import filecmp
import re
import typing
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from pathlib import Path

from pipeline.audit import leak, stop_on
from pipeline.audit.anvil import anvil_faults, spec_faults
from pipeline.audit.media import still_leaks
from pipeline.audit.page import page_faults
from pipeline.audit.words import Allowed, table_faults
from pipeline.build.digests import read_digest
from pipeline.build.files import files_below, safe_name
from pipeline.bundle.dialogs import SILENT_STILL, still_of
from pipeline.bundle.page import instructions_text
from pipeline.bundle.translation import Translation
from pipeline.corpus.lexicon import Lexicon
from pipeline.corpus.settings import Settings
from pipeline.design.items import Stimulus
from pipeline.design.keys import Key, Protocol, Source, Trial
from pipeline.design.question import form_of, part_of
from pipeline.errors import Problem
from pipeline.generation.realization import PhraseMaterial

_PICTURE = re.compile(r"media/pictures/([0-9a-f]{16})\.(png|jpe?g|gif|webp|svg)")
_STRAY = "nothing accounts for this file"
# From this many trials on, chance makes such a pattern in under one study of a million.
ENOUGH = 40


class BlindnessFindings(typing.Protocol):
    """A dataclass, which becomes blindness.json."""

    def summary_lines(self) -> list[str]: ...


class Auditor(typing.Protocol):
    Blindness: type[BlindnessFindings]

    def key_faults(self, key: Key) -> Iterator[str]:
        """Patterns in the trials from which a judge could tell their sources."""

    def check_blindness(
        self,
        key: Key,
        stimuli: Mapping[str, Stimulus],
        materials: Mapping[str, PhraseMaterial],
        rivals: Mapping[str, PhraseMaterial],
        lexicon: Lexicon,
    ) -> BlindnessFindings:
        """`materials` have the speakers' phrases, and `rivals` the words that frames were given."""


def audit_study(
    key: Key,
    stimuli: Mapping[str, Stimulus],
    media: Mapping[str, Path],
    settings: Settings,
    translation: Translation,
    folder: Path,
) -> None:
    """Raise if `folder/bundles` or `folder/clips` gives away a phrase or a source.

    Recordings were decoded when they were made, so here they only have to be those in `media`.
    """
    names, hides_targets = {t.dialog for t in key.trials}, form_of(key.question).HIDES_TARGET
    dialogs = {name: Allowed(stimuli[name], hides_targets) for name in sorted(names)}
    stop_on(_Audit(key, dialogs, media, settings, translation, folder).leaks())


@dataclass(frozen=True)
class _Audit:
    key: Key
    dialogs: Mapping[str, Allowed]
    media: Mapping[str, Path]
    settings: Settings
    translation: Translation
    folder: Path
    # The grey videos for Anvil that were decoded here, each by its name in a bundle.
    stills: dict[str, Path] = field(default_factory=dict)

    def leaks(self) -> Iterator[Problem]:
        yield from (leak(f"key {self.key.id}", fault) for fault in key_faults(self.key))
        for name, allowed in self.dialogs.items():
            stimulus = allowed.stimulus
            if (
                self.key.protocol is Protocol.STRICT
                and stimulus.is_played
                and not stimulus.cuts.length
            ):
                yield leak(name, "its gaps have not been given one length")
            for item in allowed.uncovered_phrases():
                yield leak(name, f"the gap of {item} does not cover its whole phrase")
        loads = defaultdict(list)
        for trial in sorted(self.key.trials, key=lambda trial: (trial.dialog, trial.start)):
            loads[trial.judge].append(trial)
        for path in sorted((self.folder / "bundles").iterdir()):
            if path.name in loads:
                faults = self._bundle_faults(path, loads[path.name])
                yield from (leak(f"bundles/{path.name}/{name}", fault) for name, fault in faults)
                yield from self._still_leaks(path, {trial.dialog for trial in loads[path.name]})
            elif path.suffix != ".zip" or path.stem not in loads:
                yield leak(f"bundles/{path.name}", _STRAY)
            elif not _is_packed(path.with_suffix(""), path):
                yield leak(f"bundles/{path.name}", "it differs from the bundle's folder")
        yield from (leak(f"clips/{name}", fault) for name, fault in self._clip_faults())

    def _bundle_faults(self, bundle: Path, trials: Sequence[Trial]) -> Iterator[tuple[str, str]]:
        dialogs = {trial.dialog: self.dialogs[trial.dialog] for trial in trials}
        asked = {name: list(own) for name, own in groupby(trials, lambda trial: trial.dialog)}
        # A dialog's files are read together, under the name of the first.
        parts = {name: _anvil_files(dialogs[name], len(own)) for name, own in asked.items()}
        anvil_files = {file: name for name, files in parts.items() for file in files}
        recordings = {
            f"media/{safe_name(name)}{suffix}": self.media[name]
            for name in filter(self._is_recorded, dialogs)
            for suffix in (".wav", ".mp4")
        }
        speakers = {speaker for allowed in dialogs.values() for speaker in allowed.words}
        # The page may not name a still, and `_still_leaks` reads them.
        files = set(files_below(bundle)) - self._stills(dialogs).keys()

        def faults(name: str, path: Path) -> Iterator[str]:
            if name == "index.html":
                yield from page_faults(
                    path, self.key, trials, dialogs, self.settings, self.translation, files
                )
            elif name in anvil_files:
                dialog = anvil_files[name]
                if name == next(file for file in parts[dialog] if file in files):
                    paths = [bundle / file for file in parts[dialog] if file in files]
                    video = self._video(dialog)
                    yield from anvil_faults(
                        self.key.question, paths, dialogs[dialog], asked[dialog], video
                    )
            elif name == "judging.xml":
                yield from spec_faults(self.key, path, speakers)
            elif name == "instructions.txt":
                due = instructions_text(self.key, self.settings, self.translation)
                if path.read_bytes().decode() != due:
                    yield "these are not the study's instructions"
            elif name in recordings:
                yield from _copy_faults(path, recordings[name] / name)
            elif not _is_picture(name, path):
                yield _STRAY

        return ((name, fault) for name in sorted(files) for fault in faults(name, bundle / name))

    def _video(self, dialog: str) -> str:
        if self.dialogs[dialog].hides_targets or not self._is_recorded(dialog):
            return SILENT_STILL
        filmed = f"media/{safe_name(dialog)}.mp4"
        return filmed if (self.media[dialog] / filmed).exists() else still_of(dialog)

    def _stills(self, dialogs: Iterable[str]) -> dict[str, str]:
        """A dialog that has it, by each still's name."""
        videos = {self._video(dialog): dialog for dialog in dialogs}
        return {name: dialog for name, dialog in videos.items() if not name.startswith("media/")}

    def _still_leaks(self, bundle: Path, dialogs: Iterable[str]) -> Iterator[Problem]:
        """Each is decoded, unless it is a copy of one that was."""
        for name, dialog in sorted(self._stills(dialogs).items()):
            has_sound = name != SILENT_STILL
            decoded = self.stills.get(name, self.media[dialog] / name if has_sound else None)
            if not (decoded and _is_copy(bundle / name, decoded)):
                cuts = self.dialogs[dialog].stimulus.cuts if has_sound else None
                yield from still_leaks(self.folder, f"bundles/{bundle.name}/{name}", cuts)
                self.stills[name] = bundle / name

    def _clip_faults(self) -> Iterator[tuple[str, str]]:
        folder = self.folder / "clips"
        clips = {
            self.dialogs[name].clip_of(item): self.media[name] / "clips"
            for name in filter(self._is_recorded, self.dialogs)
            for item in self.dialogs[name].items.values()
        }
        for name in files_below(folder):
            if name == "trials.csv":
                faults = table_faults(folder / name, self.key, self.dialogs)
            elif name in clips:
                faults = _copy_faults(folder / name, clips[name] / name)
            else:
                faults = iter([_STRAY])
            yield from ((name, fault) for fault in faults)

    def _is_recorded(self, dialog: str) -> bool:
        return dialog in self.media and not self.dialogs[dialog].stimulus.dialog.typed


def _anvil_files(allowed: Allowed, trials: int) -> list[str]:
    parts = [f".{n + 1:04}" for n in range(trials)] if allowed.hides_targets else [""]
    return [f"{safe_name(allowed.stimulus.dialog.name)}{part}.anvil" for part in parts]


def _is_copy(path: Path, other: Path) -> bool:
    both = path.exists() and other.exists()
    return both and (path.samefile(other) or filecmp.cmp(path, other, False))


def _copy_faults(path: Path, audited: Path) -> Iterator[str]:
    if not _is_copy(path, audited):
        yield "this is not the recording that was silenced and checked"


def _is_picture(name: str, path: Path) -> bool:
    """Whether it is named by its content, and so says nothing in its name."""
    named = _PICTURE.fullmatch(name)
    return named is not None and read_digest(path).startswith(named[1])


def _is_packed(bundle: Path, archive: Path) -> bool:
    names = files_below(bundle)
    with zipfile.ZipFile(archive) as packed:
        if packed.comment or packed.namelist() != [f"{bundle.name}/{name}" for name in names]:
            return False
        for name, entry in zip(names, packed.infolist(), strict=True):
            with packed.open(entry) as inside, (bundle / name).open("rb") as outside:
                while block := inside.read(2**20):
                    if block != outside.read(len(block)):
                        return False
                if entry.comment or outside.read(1):
                    return False
    return True


def turn_faults(key: Key) -> Iterator[str]:
    """For trials with one source each."""
    orders: dict[str, list[str]] = defaultdict(list)
    for trial in key.trials:
        orders[trial.judge] += [source for source in trial.sources if source != Source.CHECK]
    yield from (
        f"{j} could tell the sources by their turns" for j, o in orders.items() if is_regular(o)
    )


def is_regular(order: Sequence[object]) -> bool:
    """Whether it repeats in a short cycle, or changes only once or twice."""
    if len(order) < ENOUGH:
        return False
    changes = sum(before != after for before, after in pairwise(order))
    return changes <= 2 or any(order[period:] == order[:-period] for period in range(2, 9))


def key_faults(key: Key) -> Iterator[str]:
    ids = [trial.trial for trial in key.trials]
    opaque = all(re.fullmatch("t[0-9a-f]{12}", trial) for trial in ids)
    if not (opaque and re.fullmatch("k[0-9a-f]{10}", key.id) and len(set(ids)) == len(ids)):
        yield "its IDs are not all opaque and distinct"
    elif len(ids) >= 2 * ENOUGH:
        for place in range(1, len(ids[0])):
            meanings = {(trial.trial[place], trial.sources[0]) for trial in key.trials}
            if len(meanings) == len(dict(meanings)):
                yield f"character {place + 1} of a trial's ID tells the source of its first text"
    auditor: Auditor = part_of(key.question, "audit")
    yield from auditor.key_faults(key)
