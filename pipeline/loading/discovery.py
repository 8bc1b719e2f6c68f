"""Sorts a corpus folder's files into dialogs, by their names and by the headers of tables."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Literal

from pipeline.corpus.names import fold, hint, tidy
from pipeline.corpus.scene import PICTURE_ENDINGS
from pipeline.corpus.settings import SETTINGS_FILE, Settings
from pipeline.errors import Problem, SiturefError, input_error, warning
from pipeline.formats.tables import TABLE_ENDINGS
from pipeline.formats.transcripts import dialog_names, is_transcript, timing_of

# Each in order of preference.
ANNOTATION_ENDINGS = (".anvil", ".eaf", ".textgrid")
SUBTITLE_ENDINGS = (".vtt", ".srt")
CORRECTED_ENDING = ".corrected.anvil"
AUDIO_ENDINGS = tuple(
    ".wav .flac .ogg .mp3 .aiff .aif .aifc .sph .opus .oga .m4a .aac .mp2 .mka .weba .wma".split()
)
VIDEO_ENDINGS = tuple(
    ".mp4 .m4v .mov .mkv .webm .avi .mpg .mpeg .mts .m2ts .ts .m2t .vob .wmv .asf .flv .ogv .dv "
    ".mxf .3gp".split()
)
_OTHER_RECORDINGS = tuple(
    ".ac3 .amr .ape .au .bwf .caf .ds2 .dss .gsm .m4b .nist .pcm .ra .raw .rf64 .shn .snd .spx "
    ".voc .w64 .wave .wv .3g2 .divx .f4v .h264 .m2v .mod .qt .rm .rmvb .tod".split()
)
# The objects that people added in `situref annotate`, and the column for the dialog then open.
ADDED_OBJECTS, DESCRIBED_IN = "objects.added.csv", "described_in"
CONVERTING = "Convert it to WAV or MP4 if judges should have it."
_LOOKS_LIKE_DATA = (".csv", ".tsv", ".json", ".xlsx", ".xls", ".ods", ".toml")
_COPY = re.compile(r"(.+?)(?: - (?:copy|kopie|copie)| copy(?: \d+)?| ?\(\d+\))")
# What Zoom and Whisper add to the name of a recording's subtitles.
_EXPORTED = re.compile(
    rf"({'|'.join(map(re.escape, ('.transcript', *AUDIO_ENDINGS, *VIDEO_ENDINGS)))})$", re.I
)
_NAMING = (
    "Name it after its dialog (d01.wav, d01.pose.csv, d01.words.json) or objects.csv or walls.csv, "
    "or move it to a subfolder."
)


class FileKind(StrEnum):
    ANNOTATION = "annotation"
    ALIGNMENT = "alignment"
    CORRECTED = "corrected"
    AUDIO = "audio"
    VIDEO = "video"
    PICTURE = "picture"
    POSES = "poses"
    OBJECTS = "objects"
    ADDED = "added objects"
    WALLS = "walls"


TABLES = {
    "words": FileKind.ALIGNMENT,
    "pose": FileKind.POSES,
    "poses": FileKind.POSES,
    "objects": FileKind.OBJECTS,
    "walls": FileKind.WALLS,
}
_KINDS = {
    **dict.fromkeys(ANNOTATION_ENDINGS, FileKind.ANNOTATION),
    CORRECTED_ENDING: FileKind.CORRECTED,
    **dict.fromkeys((".ctm", ".words.json", ".words.txt", ".words.textgrid"), FileKind.ALIGNMENT),
    **{f".{name}{end}": kind for name, kind in TABLES.items() for end in TABLE_ENDINGS},
    **dict.fromkeys(AUDIO_ENDINGS, FileKind.AUDIO),
    **dict.fromkeys(VIDEO_ENDINGS, FileKind.VIDEO),
    **dict.fromkeys(PICTURE_ENDINGS, FileKind.PICTURE),
}
_RANK = {ending: rank for rank, ending in enumerate(_KINDS)}
_SHARED = {
    f"{kind}{end}": kind for kind in (FileKind.OBJECTS, FileKind.WALLS) for end in TABLE_ENDINGS
} | {ADDED_OBJECTS: FileKind.ADDED}


@dataclass(frozen=True, slots=True)
class Part:
    """One file of a dialog. `speaker` is set for names like `d01.giver.wav`."""

    kind: FileKind
    path: str
    speaker: str = ""


@dataclass(frozen=True)
class DialogFiles:
    name: str
    parts: tuple[Part, ...]

    @property
    def paths(self) -> tuple[str, ...]:
        """Every file of the dialog, shared tables included, relative to the corpus folder."""
        return tuple(part.path for part in self.parts)

    def of(self, kind: FileKind) -> list[Part]:
        """The preferred format first."""
        return [part for part in self.parts if part.kind is kind]


@dataclass(frozen=True)
class Listing:
    dialogs: Mapping[str, DialogFiles]
    problems: tuple[Problem, ...] = ()


# By a dialog's folded name: its name, the ending of its annotation, and its files.
_Found = dict[str, tuple[str, str, list[Part]]]


def discover(folder: Path, settings: Settings) -> Listing:
    """List the dialogs. Recordings and poses are left out where the times cannot fit them."""
    names = _file_names(folder)
    split = {name: pair for name in names if (pair := _split(name))}
    # Annotations come first, the preferred format ahead, so each later file finds its dialog.
    ordered = sorted(split, key=lambda name: _RANK[split[name][1]])
    found: _Found = {}
    for name in (name for name in ordered if split[name][1] in ANNOTATION_ENDINGS):
        stem, ending = split[name]
        if not _attach(name, stem, ending, found):
            found[fold(stem)] = (tidy(stem), ending, [Part(FileKind.ANNOTATION, name)])
    transcripts = _transcripts(folder, names, bool(found))
    problems = [p for name in transcripts for p in _add_transcript(folder / name, found)]
    for name in (name for name in ordered if split[name][1] not in ANNOTATION_ENDINGS):
        stem, ending = split[name]
        kind = _KINDS[ending]
        if settings.times == "nominal" and kind is FileKind.POSES:
            cause = "it is not used, as the corpus's times are nominal"
            remedy = 'If each message has its real time, set times = "messages".'
            problems.append(warning(name, cause, remedy))
        elif settings.times != "real" and kind in (FileKind.AUDIO, FileKind.VIDEO):
            cause = "it is not used, as the words' times are nominal"
            problems.append(warning(name, cause, 'If they are real, set times = "real".'))
        elif _attach(name, stem, ending, found):
            continue
        elif kind not in (
            FileKind.VIDEO,
            FileKind.PICTURE,
        ):  # Annotations and tables may name these.
            near = hint(stem, (each[0] for each in found.values())) if len(problems) < 20 else ""
            problems.append(warning(name, f"there is no dialog {stem!r}{near}", _NAMING))
    if not found:
        remedy = (
            "Put each dialog directly in it, as .anvil, .eaf, .TextGrid, .vtt, .srt or a table."
        )
        raise input_error(folder, "the corpus folder holds no dialog", remedy)
    shared = [Part(_SHARED[name.lower()], name) for name in names if name.lower() in _SHARED]
    problems += [
        warning(name, "it is not read", _NAMING)
        for name in names
        if name not in split and name not in transcripts and _is_stray(name.lower())
    ]
    problems += [
        warning(name, "recordings of this kind are not read", CONVERTING)
        for name in names
        if name.lower().endswith(_OTHER_RECORDINGS)
    ]
    if problems:
        problems = _with_losses_as_errors(problems, names, found.values(), shared)
    for key, (_, _, parts) in found.items():
        if (copy := _COPY.fullmatch(key)) and copy[1] in found:
            cause = f"it looks like a copy of {found[copy[1]][0]!r}, and would count twice"
            remedy = "Move it elsewhere, or rename it if it is another dialog."
            problems.append(Problem(parts[0].path, cause, remedy))
    dialogs = {}
    for dialog, _, parts in sorted(found.values(), key=lambda each: each[0]):
        own = {part.kind for part in parts}
        dialogs[dialog] = DialogFiles(dialog, (*parts, *(p for p in shared if p.kind not in own)))
    return Listing(dialogs, tuple(problems))


def is_dialog_name(name: str) -> bool:
    """Whether a file of this name may be a dialog, and not a further part of one."""
    if name[0] in ".~" or name.lower() in _SHARED:
        return False
    if pair := _split(name):
        return pair[1] in ANNOTATION_ENDINGS
    return name.lower().endswith((*SUBTITLE_ENDINGS, *TABLE_ENDINGS))


def _transcripts(folder: Path, names: Sequence[str], has_annotations: bool) -> dict[str, None]:
    """Where dialogs are tables, one with a faulty header is a dialog too, and so gives an error."""
    subtitles, tables = (
        [name for name in names if name.lower().endswith(endings) and is_dialog_name(name)]
        for endings in (SUBTITLE_ENDINGS, TABLE_ENDINGS)
    )
    fitting = (name for name in tables if is_transcript(folder / name))
    if has_annotations:
        tables = list(fitting)
    elif subtitles and not any(fitting):
        tables = []
    return dict.fromkeys([*subtitles, *tables])


def _add_transcript(path: Path, found: _Found) -> Iterator[Problem]:
    """An Anvil or ELAN file of its name is the dialog, as it may have been made from this file."""
    ending, dialogs = path.suffix.lower(), [_EXPORTED.sub("", path.stem) or path.stem]
    if ending in TABLE_ENDINGS:
        named = dialog_names(path)
        dialogs = named if named[1:] or (named and path.stem.lower() == "dialogs") else [path.stem]
    for dialog in dialogs:
        name, first_ending, parts = found.setdefault(fold(dialog), (tidy(dialog), ending, []))
        if first_ending == ".textgrid":  # An aligner's would lose the transcript's mentions.
            cause = f"both this and {parts[0].path} could be the dialog"
            remedy = f"If that holds only word times, rename it {name}.words.TextGrid."
            yield Problem(path.name, cause, f"{remedy} Otherwise move this to a subfolder.")
        elif first_ending in ANNOTATION_ENDINGS:
            cause = f"it is not read, as {parts[0].path} is the dialog"
            yield warning(path.name, cause, "Move it to a subfolder.")
        elif parts and parts[-1].path == path.name:
            cause = f"it has the dialogs {name!r} and {dialog!r}"
            raise input_error(path, cause, "Spell each dialog's name in one way.")
        else:
            parts.append(Part(FileKind.ANNOTATION, path.name))


def usual_times(folder: Path) -> Literal["real", "nominal", "messages"]:
    """For settings that do not say. Only a corpus of tables can lack real times."""
    with suppress(SiturefError):  # Whoever reads the dialogs reports it.
        names = _file_names(folder)
        lower = [name.lower() for name in names]
        if any(not name.endswith(TABLE_ENDINGS) and is_dialog_name(name) for name in lower):
            return "real"
        timings = set()
        for timing in filter(None, (timing_of(folder / n) for n in names if is_dialog_name(n))):
            if timing == "spans":
                return "real"
            timings.add(timing)
        is_recorded = any(name.endswith((*AUDIO_ENDINGS, *VIDEO_ENDINGS)) for name in lower)
        if timings == {"order"}:
            return "nominal"
        if timings == {"starts"} and not is_recorded:
            return "messages"
    return "real"


def _with_losses_as_errors(
    problems: Iterable[Problem],
    names: Collection[str],
    dialogs: Iterable[tuple[str, str, list[Part]]],
    shared: Collection[Part],
) -> list[Problem]:
    """An unread file is an error if it is all but named as one that the corpus lacks."""
    lacking = {} if SETTINGS_FILE in map(str.lower, names) else {"corpustoml": SETTINGS_FILE}
    present = set()
    for dialog, _, parts in dialogs:
        present.add(fold(dialog))
        kinds = {part.kind for part in (*parts, *shared)}
        for name, kind in TABLES.items():
            if kind not in kinds and kind is not FileKind.ALIGNMENT:
                lacking[squashed(dialog + name)] = f"{dialog}.{name}.csv"
                if f"{name}.csv" in _SHARED:
                    lacking[name] = lacking[name[:-1]] = f"{name}.csv"
        if FileKind.AUDIO not in kinds:
            lacking[f"{squashed(dialog)} audio"] = f"{dialog}.wav"

    def meant_by(file: str) -> str:
        name = file.lower().removesuffix(".txt").removesuffix(".xml")
        stem = name.rpartition(".")[0]
        if name != file.lower() and name.endswith((*ANNOTATION_ENDINGS, *SUBTITLE_ENDINGS)):
            return "" if fold(stem) in present else file[: len(name)]
        if name.endswith(AUDIO_ENDINGS):
            return lacking.get(f"{squashed(stem)} audio", "")
        return lacking.get(squashed(stem)) or lacking.get(squashed(name), "")

    return [
        Problem(each.file, f"it is not read, and there is no {meant}", "Save it under that name.")
        if each.remedy == _NAMING and (meant := meant_by(each.file))
        else each
        for each in problems
    ]


def squashed(name: str) -> str:
    """Equal for names that differ only in case, separators or leading zeros."""
    parts = re.findall(r"[^\W\d_]+|\d+", fold(name))
    return "".join(f"<{part.lstrip('0')}>" if part.isdigit() else part for part in parts)


def videos_in(folder: Path) -> list[str]:
    names = os.listdir(folder)  # noqa: PTH208 (thousands of Path objects would slow a run)
    return sorted(name for name in names if name.lower().endswith(VIDEO_ENDINGS) and name[0] != ".")


def _attach(name: str, stem: str, ending: str, found: _Found) -> bool:
    """Add a file to the dialog that it is named after, if there is one."""
    kind, speaker = _KINDS[ending], ""
    if fold(stem) not in found and (
        kind in (FileKind.AUDIO, FileKind.ALIGNMENT) or ending == ".textgrid"
    ):
        stem, _, speaker = stem.rpartition(".")
    if fold(stem) not in found:
        return False
    _, annotated_in, parts = found[fold(stem)]
    if kind is FileKind.ANNOTATION and ending != annotated_in:
        kind = FileKind.ALIGNMENT
    elif kind is FileKind.ANNOTATION and speaker:
        return False  # s1.TextGrid and s1.2.TextGrid are two dialogs.
    parts.append(Part(kind, name, tidy(speaker)))
    return True


def _file_names(folder: Path) -> list[str]:
    if not folder.is_dir():
        cause = (
            "this is a file, not a corpus folder" if folder.exists() else "no such corpus folder"
        )
        remedy = "Give the folder that holds the dialogs; `situref init` makes a sample."
        raise input_error(folder, cause, remedy)
    with os.scandir(folder) as entries:
        # Hidden files, macOS's ._ companions and Office's ~$ locks are nobody's data.
        names = sorted(e.name for e in entries if e.name[0] not in ".~" and not e.is_dir())
    for name in names:
        if not name.isascii() and any("\ud800" <= letter <= "\udfff" for letter in name):
            raise input_error(ascii(name), "this file's name is not valid Unicode", "Rename it.")
    return names


def _split(name: str) -> tuple[str, str] | None:
    """The stem and the longest ending that we know."""
    pieces = name.split(".")
    for count in (2, 1):
        ending = "." + ".".join(pieces[-count:]).lower()
        if len(pieces) > count and ending in _KINDS:
            return ".".join(pieces[:-count]), ending
    return None


def _is_stray(name: str) -> bool:
    if name in _SHARED or name == SETTINGS_FILE:
        return False
    # Windows hides the .txt that Notepad adds.
    hidden = name.removesuffix(".txt").removesuffix(".xml")
    return hidden.endswith((*_LOOKS_LIKE_DATA, *ANNOTATION_ENDINGS, *SUBTITLE_ENDINGS, ".ctm"))
