"""Writes each judge's bundle, and the clips for other platforms."""

import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pipeline.build.files import files_below, link, safe_name
from pipeline.bundle.contents import PAGE
from pipeline.bundle.dialogs import SILENT_STILL, BlindDialog, Pictures, prepare_dialog
from pipeline.bundle.other_tools import (
    SPEC,
    write_clip_folder,
    write_judge_files,
    write_judging_spec,
)
from pipeline.bundle.page import instructions_text, page_data, page_text
from pipeline.bundle.translation import INSTRUCTIONS, Translation
from pipeline.corpus.names import first_few
from pipeline.corpus.settings import Settings
from pipeline.design.items import Stimulus
from pipeline.design.keys import Key, Trial
from pipeline.errors import Problem, input_error, warning
from pipeline.media.levels import measure
from pipeline.media.recordings import write_still

_NAMED_TARGETS = 5


def write_bundles(
    key: Key,
    stimuli: Mapping[str, Stimulus],
    media: Mapping[str, Path],
    corpus: Path,
    settings: Settings,
    translation: Translation,
    dest: Path,
    zipped: bool,
) -> list[Problem]:
    """Returns warnings."""
    pictures = Pictures(corpus)
    names = sorted({trial.dialog for trial in key.trials})
    _check_distinct(names)
    dialogs = {name: prepare_dialog(stimuli[name], media.get(name), pictures) for name in names}
    loads = defaultdict(list)
    for trial in key.trials:
        loads[trial.judge].append(trial)
    copies: dict[str, Path] = {}
    # The files with sound have one dialog each; the silent one must outlast all that share it.
    ends = {each.anvil_video: each.end for each in sorted(dialogs.values(), key=lambda d: d.end)}
    for judge, trials in loads.items():
        folder = dest / "bundles" / judge
        own = {trial.dialog: dialogs[trial.dialog] for trial in trials}
        _write_texts(key, trials, own, settings, translation, folder)
        for shown in own.values():
            _place_media(shown, folder, copies)
            _place_still(shown, ends[shown.anvil_video], folder, copies)
        if zipped:
            pack(folder, folder.with_suffix(".zip"))
    write_clip_folder(key, dialogs, dest / "clips")
    return list(_unclear_targets(dialogs))


def _check_distinct(names: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if (twin := seen.setdefault(safe_name(name).casefold(), name)) != name:
            cause = f"on Windows and macOS, its files would replace those of the dialog {twin}"
            raise input_error(name, cause, "Rename one of the two.")


def _write_texts(
    key: Key,
    trials: Sequence[Trial],
    dialogs: Mapping[str, BlindDialog],
    settings: Settings,
    translation: Translation,
    folder: Path,
) -> None:
    folder.mkdir(parents=True)
    page = page_text(page_data(key, trials, dialogs, settings), translation)
    (folder / PAGE).write_bytes(page.encode())
    (folder / INSTRUCTIONS).write_bytes(instructions_text(key, settings, translation).encode())
    for name, shown in dialogs.items():
        own = [trial for trial in trials if trial.dialog == name]
        write_judge_files(key.question, shown, own, folder)
    speakers = (turn.speaker for shown in dialogs.values() for turn in shown.transcript.turns)
    write_judging_spec(key, speakers, folder / SPEC)


def _place_media(shown: BlindDialog, folder: Path, copies: dict[str, Path]) -> None:
    for name in filter(None, (shown.audio, shown.video)):
        link(shown.media_folder / name, folder / name)
    for picture in shown.pictures.values():
        target = folder / picture.name
        if picture.name not in copies:
            # Never a link to the corpus's own file, which a change to the bundle would then alter.
            target.parent.mkdir(parents=True, exist_ok=True)
            copies[picture.name] = shutil.copyfile(picture.source, target)
        elif not target.exists():
            link(copies[picture.name], target)


def _place_still(shown: BlindDialog, end: float, folder: Path, copies: dict[str, Path]) -> None:
    """One with sound was made along with that, and serves unless the words go on for longer."""
    name = shown.anvil_video
    target, made = folder / name, shown.media_folder / name
    if target.exists():
        return
    has_sound = name != SILENT_STILL
    if name in copies or (has_sound and measure(made)[0] >= end):
        link(copies.setdefault(name, made), target)
    else:
        audio = shown.media_folder / shown.audio if has_sound else None
        write_still(audio, target, end)
        copies[name] = target


def _unclear_targets(dialogs: Mapping[str, BlindDialog]) -> Iterator[Problem]:
    """The paper sent such items, with the target's ID. The strict protocol leaves them out."""
    items = (item for shown in dialogs.values() for item in shown.stimulus.items)
    if unclear := [item for item in items if not (item.is_distinct or item.known_as)]:
        targets = list(dict.fromkeys(f"{item.referent} in {item.dialog}" for item in unclear))
        yield warning(
            "objects.csv",
            f"in {len(unclear)} of the items, the scene does not tell the target from its "
            f"neighbours ({first_few(targets, _NAMED_TARGETS)})",
            "Give these objects an image, a name or a place that both speakers share, "
            "or add a picture <dialog>.png.",
        )


def pack(folder: Path, archive: Path) -> None:
    """Zip `folder` under its own name. The same files give the same bytes."""
    with zipfile.ZipFile(archive, "w") as packed:
        for name in files_below(folder):
            entry = zipfile.ZipInfo(f"{folder.name}/{name}")
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            # The size decides whether the entry needs 64-bit fields.
            entry.file_size = (folder / name).stat().st_size
            # Recordings and pictures hardly shrink, and trying takes long.
            entry.compress_type = zipfile.ZIP_STORED if "/" in name else zipfile.ZIP_DEFLATED
            with (folder / name).open("rb") as source, packed.open(entry, "w") as target:
                shutil.copyfileobj(source, target)
