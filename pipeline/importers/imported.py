"""What every importer makes of its source, and the ordinary corpus folder that this becomes."""

import html
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from filecmp import cmp
from pathlib import Path
from tempfile import TemporaryDirectory

import tomli_w

from pipeline.build.files import files_below
from pipeline.corpus.settings import FORMAT, SETTINGS_FILE
from pipeline.errors import input_error
from pipeline.formats.anvil import Annotation, Track, write_anvil
from pipeline.formats.anvil_spec import AttributeSpec, write_spec
from pipeline.formats.model import span_tracks
from pipeline.formats.tables import write_table
from pipeline.importers.sources import DOWNLOAD_AGAIN
from pipeline.loading.discovery import AUDIO_ENDINGS, VIDEO_ENDINGS
from pipeline.loading.mentions import NO_OBJECT
from pipeline.loading.specs import SPEC_FILE, default_spec
from pipeline.span import Span

_WORD_SECONDS = 0.25
_MESSAGE_GAP_SECONDS = 1.0
_SAFE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")


@dataclass
class ImportedSpeaker:
    """One speaker's part. Mentions and units are keyed by their first and last word."""

    words: list[tuple[Span, str]] = field(default_factory=list)
    mentions: dict[tuple[int, int], tuple[str, ...]] = field(default_factory=dict)
    units: dict[tuple[int, int], Mapping[str, str]] = field(default_factory=dict)

    def add_mention(
        self, first: int, last: int, referents: Sequence[str], notes: Counter[str]
    ) -> None:
        if (first, last) in self.mentions:
            notes["mentions merged with another of the same words"] += 1
        earlier = self.mentions.get((first, last), ())
        self.mentions[first, last] = tuple(dict.fromkeys([*earlier, *referents]))


@dataclass
class ImportedDialog:
    """`objects` are the rows of its objects table, each with the same columns.

    `files` are copied, each under the dialog's name and the ending that it has here: a recording,
    poses, or in place of `speakers` an annotation with tiers of its own, such as who directs.
    """

    name: str
    speakers: Mapping[str, ImportedSpeaker]
    objects: list[Mapping[str, object]] = field(default_factory=list)
    files: Mapping[str, Path] = field(default_factory=dict)

    @property
    def end(self) -> float:
        ends = (speech.words[-1][0].end for speech in self.speakers.values() if speech.words)
        return max(ends, default=0.0)

    def add_message(self, speaker: str, tokens: Sequence[str]) -> int:
        """Give a typed message nominal times. Returns the index of its first word.

        An HTML entity becomes its character. It lasts as long as its three parts would, since
        the IDs of items go by these times, and tables have been published with them.
        """
        words, time = self.speakers[speaker].words, self.end + _MESSAGE_GAP_SECONDS
        for token in tokens:
            text = html.unescape(token)
            end = time + _WORD_SECONDS * (1 if text == token else 3)
            words.append((Span(time, end), text))
            time = end
        return len(words) - len(tokens)


@dataclass(frozen=True)
class ImportedCorpus:
    """`settings` become corpus.toml. `notes` count what was merged, dropped or is missing.

    `files` go by their path within the corpus. Each is a file to copy, or its content.
    """

    settings: Mapping[str, object]
    dialogs: Sequence[ImportedDialog]
    notes: Counter[str]
    unit_attributes: tuple[str, ...] = ()
    files: Mapping[str, Path | bytes] = field(default_factory=dict)


def recordings_of(source: Path, stem: str) -> dict[str, Path]:
    """The files of this name in or below `source` that are recordings, by their endings."""
    found = {
        path.suffix.lower(): path
        for path in sorted(source.rglob(f"{stem}.*"), reverse=True)
        if path.stem == stem
    }
    return {end: path for end, path in found.items() if end in (*AUDIO_ENDINGS, *VIDEO_ENDINGS)}


def write_corpus_folder(corpus: ImportedCorpus, dest: Path) -> None:
    """Adds to `dest`. If any of its files there differs, nothing at all is written."""
    for dialog in corpus.dialogs:
        if not _SAFE_NAME.fullmatch(dialog.name):
            cause = f"the source names a dialog {dialog.name[:60]!r}, which cannot be a file's name"
            raise input_error(dest, cause, DOWNLOAD_AGAIN)
    if dest.exists() and not dest.is_dir():
        raise input_error(dest, "this is a file", "Name a folder, which need not exist yet.")
    dest.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=dest, prefix=".situref-") as folder:
        _write_files(corpus, Path(folder))
        drafts = {dest / name: Path(folder, name) for name in files_below(Path(folder))}
        present = {path for path in drafts if path.exists()}
        if changed := sorted(p.name for p in present if not cmp(p, drafts[p], shallow=False)):
            cause = f"{len(changed)} file(s) would be overwritten, such as {changed[0]}"
            raise input_error(dest, cause, "Import into another folder; this one is unchanged.")
        for path, draft in drafts.items():
            if path not in present:
                path.parent.mkdir(exist_ok=True)
                draft.rename(path)


def _write_files(corpus: ImportedCorpus, folder: Path) -> None:
    settings = tomli_w.dumps({"format": FORMAT, **corpus.settings})
    (folder / SETTINGS_FILE).write_bytes(settings.encode("utf-8"))
    for name, source in corpus.files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(source if isinstance(source, bytes) else source.read_bytes())
    names: set[str] = set()
    for dialog in corpus.dialogs:
        for ending, source in dialog.files.items():
            shutil.copyfile(source, folder / f"{dialog.name}{ending}")
        if dialog.speakers:
            annotation = Annotation.of(_tracks(dialog), SPEC_FILE)
            names.update(annotation.tracks)
            write_anvil(annotation, folder / f"{dialog.name}.anvil")
        if dialog.objects:
            rows = (list(row.values()) for row in dialog.objects)
            write_table(folder / f"{dialog.name}.objects.csv", list(dialog.objects[0]), rows)
    if names:
        speakers = dict.fromkeys(name for dialog in corpus.dialogs for name in dialog.speakers)
        spec = default_spec(
            speakers, names, {"units": [*map(AttributeSpec, corpus.unit_attributes)]}
        )
        write_spec(spec, folder / SPEC_FILE)


def _tracks(dialog: ImportedDialog) -> Iterator[Track]:
    for speaker, speech in dialog.speakers.items():
        timed = ((span.start, span.end, {"token": token}) for span, token in speech.words)
        words = Track.primary(f"{speaker}.words", timed)
        mentions = {
            edges: {"referent": ",".join(referents)} if referents else {"exclude": NO_OBJECT}
            for edges, referents in speech.mentions.items()
        }
        if words.elements:
            yield words
        for kind, spans in (("mentions", mentions), ("units", speech.units)):
            yield from span_tracks(f"{speaker}.{kind}", words, spans)
