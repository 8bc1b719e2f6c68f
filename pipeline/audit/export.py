"""The one way out for what judges get: each part is written, and then read back by the audit."""

from collections.abc import Mapping
from pathlib import Path

from pipeline.audit.media import audit_media
from pipeline.audit.study import audit_study
from pipeline.build.files import safe_name
from pipeline.bundle.bundles import write_bundles
from pipeline.bundle.contents import write_contents
from pipeline.bundle.dialogs import still_of
from pipeline.bundle.translation import load_translation
from pipeline.corpus.settings import Settings
from pipeline.design.items import Stimulus
from pipeline.design.keys import Key
from pipeline.design.silencing import Silencing
from pipeline.errors import Problem
from pipeline.media.listening import write_clips
from pipeline.media.recordings import has_picture, write_audio, write_still, write_video


def export_sound(corpus: Path, plan: Silencing, name: str, dest: Path) -> None:
    """Write the audio, its clips, and a still if nothing was filmed, into `dest`. A leak raises."""
    if audio := write_audio(corpus, plan.recordings, plan.cuts, safe_name(name), dest / "media"):
        write_clips(audio, {dest / "clips" / file: clip for file, clip in plan.clips.items()})
        if not has_picture(corpus, plan.recordings.video):
            write_still(audio, dest / still_of(name))
        audit_media(plan, dest)


def export_video(corpus: Path, plan: Silencing, name: str, sound: Path, dest: Path) -> None:
    """Write the video into `dest/media`. `sound` is the folder that `export_sound` filled."""
    audio = next(sound.glob("media/*.wav"), None)
    write_video(corpus, plan.recordings.video, audio, plan.cuts, safe_name(name), dest / "media")
    audit_media(plan, dest)


def export_study(
    key: Key,
    stimuli: Mapping[str, Stimulus],
    media: Mapping[str, Path],
    corpus: Path,
    settings: Settings,
    dest: Path,
    zipped: bool,
) -> list[Problem]:
    """Write the bundles and the clips into `dest`, and return warnings. A leak raises.

    `media` has the folder with the silenced media of each dialog that has any.
    """
    translation = load_translation(corpus, settings.language, key.question)
    warnings = write_bundles(key, stimuli, media, corpus, settings, translation, dest, zipped)
    audit_study(key, stimuli, media, settings, translation, dest)
    write_contents(key, translation.texts, settings.study, dest)
    return [*translation.warnings, *warnings]
