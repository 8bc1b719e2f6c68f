"""The copy of an export that is served, so that no later run changes what judges are shown.

Files are kept in study/hosted/ under the hash of their content, so each is stored once and none
is ever replaced. A snapshot only lists them, and comes into force as one row of the database.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.build.digests import read_digest
from pipeline.build.files import synced_draft
from pipeline.bundle.contents import CONTENTS, PAGE, Contents, read_contents
from pipeline.bundle.texts import Texts
from pipeline.collect.database import SNAPSHOT_FILES
from pipeline.design.keys import Key, load_keys
from pipeline.errors import input_error

STORE_MARKER = "<!-- situref:store -->"
_EXPORT_AGAIN = "Run: luigi --module tasks ExportStimuli"


@dataclass(frozen=True)
class StoredFile:
    name: str
    size: int


@dataclass(frozen=True)
class Bundle:
    """All that one judge may reach. `media` is by its address in the page."""

    trials: tuple[str, ...]
    page: StoredFile
    media: Mapping[str, StoredFile]


@dataclass(frozen=True)
class Snapshot:
    """`configured` has the terms as corpus.toml gave them when it was last read.

    `id_parameter` names the participant's ID in the open link, which takes newcomers while it
    `is_open`. A participant's place is abandoned after `release_after` minutes, or never at 0.
    """

    key: str
    bundles: Mapping[str, Bundle]
    consent: str = ""
    completion_code: str = ""
    return_url: str = ""
    configured: Mapping[str, str] = field(default_factory=dict)
    texts: Texts = field(default_factory=Texts)
    public_url: str = ""
    id_parameter: str = "participant"
    is_open: bool = False
    release_after: float = 0


def stored_file(study: Path, file: StoredFile) -> Path:
    return study / SNAPSHOT_FILES / file.name


def take_snapshot(out: Path, study: Path) -> Snapshot:
    key, contents = check_export(out, study)
    # Bundles share their media by hard links, and a recording is read only once.
    copied: dict[tuple[int, int] | Path, StoredFile] = {}

    def copy(path: Path) -> StoredFile:
        status = path.stat()
        identity = (status.st_dev, status.st_ino) if status.st_ino else path
        if identity not in copied:
            copied[identity] = _store(study, path)
        return copied[identity]

    bundles = {}
    for judge in key.judges:
        folder = out / "bundles" / judge
        trials = tuple(trial.trial for trial in key.trials if trial.judge == judge)
        media = {name: copy(folder / name) for name in contents.media[judge]}
        bundles[judge] = Bundle(trials, copy(folder / PAGE), media)
    if check_export(out, study) != (key, contents):
        cause = "the bundles changed while they were being copied"
        raise input_error(out, cause, "Let the pipeline finish, then start the server again.")
    return Snapshot(key.id, bundles, texts=contents.texts, configured=contents.terms or {})


def check_export(out: Path, study: Path) -> tuple[Key, Contents]:
    """Raises unless the bundles in `out` are one whole export of a stored key."""
    contents = read_contents(out)
    if not contents.key:
        remedy = f"{_EXPORT_AGAIN}, or give the folder of an export with --out."
        raise input_error(out / CONTENTS, "there are no bundles to host", remedy)
    if contents.terms is None:
        cause = "an earlier situref made this export, which lacks any consent text"
        raise input_error(out / CONTENTS, cause, _EXPORT_AGAIN)
    key = stored_key(study, contents.key)
    for judge in key.judges:
        bundle = out / "bundles" / judge
        for path in (bundle / name for name in (PAGE, *contents.media.get(judge, ()))):
            if not (path.is_file() and path.resolve().is_relative_to(bundle.resolve())):
                cause = "the study needs this file, which is missing or lies outside its bundle"
                raise input_error(path, cause, _EXPORT_AGAIN)
        if read_digest(bundle / PAGE) != contents.pages.get(judge):
            cause = f"this is not {judge}'s page for key {key.id} as it was exported"
            raise input_error(bundle / PAGE, cause, _EXPORT_AGAIN)
    return key, contents


def stored_key(study: Path, name: str) -> Key:
    if key := next((key for key in load_keys(study) if key.id == name), None):
        return key
    cause = f"the bundles' key {name} is not here, so their answers could not be scored"
    remedy = "Give the export's study folder with --study, or restore the key."
    raise input_error(study / "keys", cause, remedy)


def check_snapshot(study: Path, snapshot: Snapshot) -> None:
    for bundle in snapshot.bundles.values():
        for file in (bundle.page, *bundle.media.values()):
            path = stored_file(study, file)
            if not path.is_file() or path.stat().st_size != file.size:
                raise input_error(
                    path,
                    "this file of the hosted study is missing or damaged",
                    f"Restore a backup, or export again and use --switch-to {snapshot.key}.",
                )


def _store(study: Path, path: Path) -> StoredFile:
    folder = study / SNAPSHOT_FILES
    with path.open("rb") as source, synced_draft(folder, source) as draft:
        digest, size = read_digest(draft), draft.stat().st_size
        # Whatever has this name already is the same content, or a damaged copy of it.
        return StoredFile(draft.replace(folder / f"{digest[:24]}{path.suffix.lower()}").name, size)
