"""The dialogs that are to be marked, whose marks they get, and what is known of each."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from pipeline.checking.corpus import corpus_reader, summarise
from pipeline.checking.dialogs import load_checked
from pipeline.corpus.dialog import Dialog, Recordings, Status
from pipeline.corpus.names import hint, listed
from pipeline.corpus.scene import SceneObject
from pipeline.errors import Problem, input_error, raise_errors
from pipeline.loading.discovery import CORRECTED_ENDING, FileKind, discover
from pipeline.loading.settings_file import load_settings
from pipeline.marking.marks import MarkFile, Marking, Marks, spec_in
from pipeline.marking.proposer import enough_of
from pipeline.seeding import stable_hash

ANNOTATORS = "annotators"
# The side of a comparison that the corpus's own marks take.
CORPUS = "corpus"


@dataclass
class Transcribed:
    """A dialog as the lab's own files have it. `file` is the name that its marks are kept under."""

    dialog: Dialog
    recordings: Recordings
    file: str
    has_own_objects: bool


class Workplace:
    """An `annotator` of "" is the corpus itself. Others keep their marks in a folder each."""

    def __init__(self, corpus: Path) -> None:
        self.corpus, self.settings = corpus, load_settings(corpus)
        self.listing = discover(corpus, self.settings)
        reader = corpus_reader(corpus, self.settings, is_hasty=True)
        is_by_dialog = cache(lambda table: bool(reader.scenes.dialogs_named().get(table)))
        self.dialogs: dict[str, Transcribed] = {}
        problems = [*self.listing.problems]
        for name, files in self.listing.dialogs.items():
            own = tuple(part for part in files.parts if part.kind is not FileKind.CORRECTED)
            loaded = load_checked(reader, replace(files, parts=own))
            problems += loaded.problems
            if loaded.dialog:
                file = next(
                    (part.path for part in files.of(FileKind.CORRECTED)), name + CORRECTED_ENDING
                )
                tables = [part.path for part in files.of(FileKind.OBJECTS)]
                is_own = any(t.count(".") > 1 or is_by_dialog(t) for t in tables)
                self.dialogs[name] = Transcribed(loaded.dialog, loaded.recordings, file, is_own)
        self.warnings: Sequence[Problem] = summarise(problems)
        raise_errors(self.warnings)
        self._specs: dict[Path, str] = {}

    def chosen(self, names: Sequence[str]) -> list[str]:
        for name in names:
            if name not in self.dialogs:
                cause = f"there is no dialog {name!r}{hint(name, self.dialogs)}"
                raise input_error("--dialogs", cause, f"Choose among {listed(self.dialogs)}.")
        return list(dict.fromkeys(names or self.dialogs))

    def folder(self, annotator: str) -> Path:
        return self.corpus / ANNOTATORS / annotator if annotator else self.corpus

    def file(self, name: str, annotator: str = "") -> MarkFile:
        """An annotator's knows nothing of the corpus's own mentions."""
        own = self.dialogs[name]
        dialog = replace(own.dialog, mentions=()) if annotator else own.dialog
        video = self.corpus / own.recordings.video if own.recordings.video else None
        return MarkFile(self.folder(annotator) / own.file, dialog, self.settings, video)

    def spec(self, folder: Path) -> str:
        if folder not in self._specs:
            speakers = {name for each in self.dialogs.values() for name in each.dialog.words}
            self._specs[folder] = spec_in(folder, speakers)
        return self._specs[folder]

    def marked(self, markings: Mapping[str, Marking], first: str = "") -> list[Dialog]:
        """The finished dialogs with their marks, shuffled, since only so many are learned from."""
        names = sorted(
            (name for name, marking in markings.items() if marking.is_finished),
            key=lambda name: (name != first, stable_hash("marking", name)),
        )
        return [*enough_of(markings[name].applied_to(self.dialogs[name].dialog) for name in names)]

    def change_objects(
        self, names: Iterable[str], added: Sequence[SceneObject] = (), removed: str = ""
    ) -> None:
        for own in map(self.dialogs.__getitem__, names):
            kept = (thing for thing in own.dialog.scene.objects if thing.id != removed)
            scene = replace(own.dialog.scene, objects=(*kept, *added))
            own.dialog = replace(own.dialog, scene=scene)

    def sides(self, name: str, annotators: Sequence[str]) -> dict[str, Marks] | None:
        """Each one's marks, if all have finished. One annotator is compared with the corpus."""
        markings = {each: self.file(name, each).read() for each in annotators}
        if len(annotators) == 1:
            copy = self.file(name, _before(annotators))
            markings[CORPUS] = (copy if copy.path.exists() else self.file(name)).read()
        if all(marking.is_finished for marking in markings.values()):
            return {each: marking.confirmed for each, marking in markings.items()}
        return None

    def keep_copy(self, name: str, marking: Marking, annotators: Sequence[str]) -> None:
        """Of the corpus's marks, before differences are settled in them."""
        copy = self.file(name, _before(annotators))
        if marking.confirmed and not copy.path.exists():
            marks = {
                edges: replace(mark, status=Status.BY_HAND)
                if mark.status is Status.ANNOTATED
                else mark
                for edges, mark in marking.marks.items()
            }
            copy.write(replace(marking, marks=marks), self.spec(copy.path.parent))


def annotator_name(text: str) -> str:
    """In lower case, as it names a folder."""
    if not re.fullmatch(r"[^\W_][\w-]{0,39}", text) or text.lower() == CORPUS:
        cause = f"{text[:60]!r} cannot be an annotator's name"
        raise input_error("--annotator", cause, "Use letters, digits and hyphens, such as ann-1.")
    return text.lower()


def _before(annotators: Sequence[str]) -> str:
    return f"{CORPUS} before {' and '.join(sorted(annotators))}"
