"""Whether the recordings can be read, and last as long as the words."""

from collections.abc import Collection
from pathlib import Path

from pipeline.errors import SiturefError, input_error
from pipeline.loading.discovery import AUDIO_ENDINGS
from pipeline.loading.reader import Draft

# Anvil snaps times to video frames, so a last word may end up to a frame late.
_OVERRUN = 0.04
_REMEDY = "Check that the recording is whole and the right one, or set [offsets] if clocks differ."


def check_recordings(draft: Draft) -> None:
    recordings, everyone = draft.recordings, draft.speech.keys()
    voices: dict[str, Collection[str]] = {
        file: (speaker,) for speaker, file in recordings.speaker_audio.items()
    }
    if recordings.audio:
        voices[recordings.audio] = everyone
    has_audio = bool(voices)
    if recordings.video:
        voices[recordings.video] = everyone
    for file, speakers in voices.items():
        with draft.findings.reading(file) as path:
            length, has_sound = measure(path)
            is_the_sound = has_sound and not (has_audio and file == recordings.video)
            _check_length(draft, file, length, speakers, is_the_sound)


def measure(path: Path) -> tuple[float, bool]:
    """A recording's length in seconds, and whether it has sound. Reads only its header."""
    if path.suffix.lower() not in AUDIO_ENDINGS:
        return _measure_video(path)
    import soundfile

    try:
        with path.open("rb") as file, soundfile.SoundFile(file.fileno(), closefd=False) as audio:
            return audio.frames / audio.samplerate, True
    except soundfile.LibsndfileError as error:
        raise _unreadable(path, error.error_string) from None


def _measure_video(path: Path) -> tuple[float, bool]:
    import av

    from pipeline.formats.video import open_container

    try:
        with open_container(path) as video:
            length = video.duration / av.time_base if video.duration else float("inf")
            return length, bool(video.streams.audio)
    except av.FFmpegError as error:
        raise _unreadable(path, str(error.strerror)) from None


def _unreadable(path: Path, reason: str) -> SiturefError:
    cause = f"this recording cannot be read ({reason.rstrip('.')})"
    return input_error(path, cause, "Check that it plays, and copy or export it again.")


def _check_length(
    draft: Draft, file: str, length: float, speakers: Collection[str], is_the_sound: bool
) -> None:
    """A mention that the sound does not hold cannot be silenced, nor heard in its context."""
    for mention, stretch in draft.mentions.items() if is_the_sound else ():
        span = mention.span
        if mention.speaker not in speakers:
            continue
        if span.end > length + _OVERRUN or span.start >= length:
            fault = f"past the end of {file} ({length:.2f} s)"
        elif span.start < -_OVERRUN:
            fault = f"before the start of {file}"
        else:
            continue
        cause = f"the mention {draft.dialog.text_of(mention)[:60]!r} at {span} lies {fault}"
        draft.findings.error(stretch.file, cause, _REMEDY, stretch.place)
    outside = [
        word.span
        for speaker in speakers
        for word in draft.dialog.words[speaker]
        if word.span.end > length + _OVERRUN or word.span.start < -_OVERRUN
    ]
    if outside:
        cause = f"it is shorter than the words: {len(outside)} lie outside its {length:.2f} s"
        draft.findings.warn(file, cause, _REMEDY, str(min(outside)))
