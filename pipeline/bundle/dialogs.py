"""A dialog with all that a bundle holds of it: its transcript, its media and its pictures."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from PIL import Image

from pipeline.build.digests import read_digest
from pipeline.build.files import safe_name
from pipeline.corpus.scene import PICTURE_ENDINGS, SceneObject
from pipeline.design.blinding import Transcript, blanked_transcript
from pipeline.design.items import Item, Stimulus
from pipeline.errors import input_error

# Grey videos for Anvil: a folder for those with a dialog's sound, and one that the rest share.
# They lie outside media/, all of which a server hands to browsers.
STILLS, SILENT_STILL = "anvil", "silent.mp4"


@dataclass(frozen=True)
class Picture:
    """`name` is its path in a bundle, made from the content: the user's own could describe it."""

    name: str
    source: Path


@dataclass
class Pictures:
    """The corpus's pictures, each read once."""

    corpus: Path
    _found: dict[str, Picture] = field(default_factory=dict)

    def find(self, name: str) -> Picture:
        if name not in self._found:
            self._found[name] = self._read(name)
        return self._found[name]

    def _read(self, name: str) -> Picture:
        # Windows' rules are the stricter ones: both slashes part folders, and drives are roots.
        relative = PureWindowsPath(name)
        suffix = relative.suffix.lower()
        source = self.corpus.joinpath(*relative.parts)
        if relative.anchor or ".." in relative.parts:
            cause, remedy = "lies outside the corpus folder", "Move it inside."
        elif suffix not in PICTURE_ENDINGS:
            cause, remedy = "is of a kind that browsers do not show", "Save it as PNG or JPEG."
        else:
            try:
                _decode(source)
                return Picture(f"media/pictures/{read_digest(source)[:16]}{suffix}", source)
            except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
                cause, remedy = "cannot be read", "Check that it is there, and opens as a picture."
        raise input_error(name, f"judges need this picture, which {cause}", remedy)


def _decode(path: Path) -> None:
    """Raises for what a browser could not show, such as a download that was cut off."""
    if path.suffix.lower() != ".svg":
        with Image.open(path) as picture:
            picture.load()
    elif b"<svg" not in path.read_bytes().replace(b"\0", b""):
        raise ValueError(path)


@dataclass(frozen=True)
class BlindDialog:
    """`audio` and `video` are paths both in a bundle and under `media_folder`, or empty.

    `views` has the objects before each item's speaker at its onset, so a page needs none of their
    times. `pictures` goes by the corpus's names.
    """

    stimulus: Stimulus
    transcript: Transcript
    items: Mapping[str, Item]
    views: Mapping[str, Mapping[str, SceneObject]]
    pictures: Mapping[str, Picture]
    media_folder: Path
    audio: str
    video: str

    @property
    def anvil_video(self) -> str:
        """Anvil is not known to open a file without one, and cannot stop a recording at a gap."""
        if self.stimulus.hides_targets:
            return SILENT_STILL
        still = still_of(self.stimulus.dialog.name) if self.audio else SILENT_STILL
        return self.video or still

    @property
    def end(self) -> float:
        return max(word.span.end for turn in self.transcript.turns for word in turn.words)


def still_of(dialog: str) -> str:
    return f"{STILLS}/{safe_name(dialog)}.mp4"


def prepare_dialog(stimulus: Stimulus, media: Path | None, pictures: Pictures) -> BlindDialog:
    dialog = stimulus.dialog
    views = {}
    for item in stimulus.items:
        present = dialog.scene.objects_at(item.phrase.start, item.speaker)
        views[item.id] = {name: present[name] for name in item.choices or present}
    images = {thing.image for view in views.values() for thing in view.values()}
    needed = sorted({stimulus.recordings.picture, *images} - {""})
    recorded = stimulus.is_played

    def exported(suffix: str) -> str:
        name = f"media/{safe_name(dialog.name)}{suffix}"
        return name if recorded and media and (media / name).exists() else ""

    audio, video = exported(".wav"), exported(".mp4")
    if recorded and not (audio or video):
        raise input_error(dialog.name, "its silenced recording is missing", "Run the export again.")
    return BlindDialog(
        stimulus=stimulus,
        transcript=blanked_transcript(stimulus),
        items={item.id: item for item in stimulus.items},
        views=views,
        pictures={name: pictures.find(name) for name in needed},
        media_folder=media or Path(),
        audio=audio,
        video=video,
    )
