"""Every check of one dialog. `situref check` and the pipeline both come through here."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from itertools import pairwise
from statistics import median

from pipeline.corpus.dialog import Mention
from pipeline.corpus.frame import Frame
from pipeline.corpus.lexicon import Lexicon
from pipeline.corpus.names import fold, hint, listed
from pipeline.corpus.settings import TICKS_A_SECOND, Settings
from pipeline.discourse.phrases import frame_contradictions
from pipeline.loading.conventions import UNKNOWN_WORD
from pipeline.loading.discovery import DialogFiles, FileKind, squashed
from pipeline.loading.reader import CorpusReader, Draft, Loaded

# A log that is written only on movement may rest for this many seconds.
_LONGEST_REST = 10.0
# Seconds: how long a lost pose may be bridged, and the steps of a sparse log and a coarse clock.
_BLINK, _SPARSE, _COARSE = 1.0, 5.0, 0.2
_NO_POSE = "the listener's pose is lost"
_MOST_HINTS = 20
# Anvil snaps times to video frames, so a last word may end up to a frame late.
_OVERRUN = 0.04
# Seconds by which codecs make one recording longer.
_PADDING = 0.2
_REMEDY = "Check that the recording is whole and the right one, or set [offsets] if clocks differ."


def load_checked(reader: CorpusReader, files: DialogFiles) -> Loaded:
    """After an error, whatever could be read is still checked, so that one pass finds all."""
    draft = reader.draft(files)
    if draft.speech:
        _check_frames(draft, reader.settings.lexicon)
        _check_crossings(draft)
        _check_understood(draft)
        check_objects(draft, reader.settings)
        check_poses(draft, reader.settings)
        check_recordings(draft)
    return draft.finish()


def _check_frames(draft: Draft, lexicon: Lexicon) -> None:
    for mention, cause in frame_contradictions(draft.dialog, lexicon):
        remedy = "The annotated value is used; correct it if the words are right."
        draft.warn_of(mention, cause, remedy)
    for mention in draft.mentions:
        if mention.det and mention.head and mention.mod:
            frame = Frame(mention.det, mention.head, mention.mod)
            if not frame.is_sayable and not mention.exclude:
                cause = f"nobody can say the frame {frame}, so this mention is no target"
                draft.warn_of(mention, cause, "Correct its det, head or mod.")


def _check_understood(draft: Draft) -> None:
    """Neither the frame of such a phrase is known, nor the words of its option."""
    for mention in draft.mentions:
        if UNKNOWN_WORD in draft.dialog.text_of(mention):
            draft.left_out[mention] = "has a word that was not understood"


def _check_crossings(draft: Draft) -> None:
    """Noun phrases nest, but never overlap in part."""
    around: dict[str, list[Mention]] = {speaker: [] for speaker in draft.speech}
    for mention in sorted(draft.mentions, key=lambda each: (each.first, -each.last)):
        outer = around[mention.speaker]
        while outer and outer[-1].last < mention.first:
            outer.pop()
        if outer and outer[-1].last < mention.last:
            cause = "this mention starts inside another and ends after it, so neither is a target"
            draft.warn_of(mention, cause, "Move an edge, so that they nest or are apart.")
            draft.left_out.update(dict.fromkeys((outer[-1], mention), "crosses another mention"))
        outer.append(mention)


def check_objects(draft: Draft, settings: Settings) -> None:
    objects = draft.dialog.scene.objects
    if not objects:
        return
    file = (draft.files.of(FileKind.OBJECTS) or draft.files.of(FileKind.ADDED))[0].path
    # A row that could not be read would make its object seem absent.
    if not draft.findings.failed_in(file):
        _check_referents(draft, file)
    warn, error = draft.findings.warn, draft.findings.error
    viewers = {thing.speaker for thing in objects}
    if strangers := sorted(viewers - {"", *draft.speech, *settings.speakers.values()}):
        cause = f"it has views of {listed(strangers)}, but the speakers are {listed(draft.speech)}"
        # If every speaker has a view, the others are of people who said nothing.
        report = warn if viewers.issuperset(draft.speech) else error
        report(file, cause, "Correct the `speaker` column, or map the names under [speakers].")
    spellings = defaultdict(list)
    for category in sorted({thing.category for thing in objects}):
        spellings[fold(category)].append(category)
    for twins in spellings.values():
        if len(twins) > 1:
            error(file, f"the categories {listed(twins)} differ only in case", "Spell them alike.")
    if "" in spellings:
        cause = f"{listed(thing.id for thing in objects if not thing.category)} have no category"
        warn(file, cause, "Give them one, as it decides the noun that is generated.")
    if draft.dialog.scene.poses and all(thing.x is None for thing in objects):
        cause = "no object has an x and y, so the poses give no distance or angle"
        warn(file, cause, "Add them, or name their headers under [columns.objects].")


def _check_referents(draft: Draft, file: str) -> None:
    rows = draft.dialog.scene.by_id
    spellings = cache(lambda: {squashed(name): name for name in rows})
    reported = set(draft.speech)  # A speaker's name is a referent, and no object.
    for mention in draft.mentions:
        for referent in () if mention.exclude else mention.referents:
            if referent in reported:
                continue
            in_view = (
                row for row in rows.get(referent, ()) if row.speaker in ("", mention.speaker)
            )
            if referent not in rows and (meant := spellings().get(squashed(referent))):
                # It would count as another object, and cut the history of this one in two.
                cause = f"the referent {referent!r} is not in {file} (did you mean {meant!r}?)"
                written, remedy = draft.mentions[mention], "Correct the ID, or add the object."
                draft.findings.error(written.file, cause, remedy, written.place)
                reported.add(referent)
                continue
            if referent not in rows:
                near = hint(referent, rows) if len(reported) < _MOST_HINTS else ""
                cause = f"the referent {referent!r} is not in {file}{near}"
                remedy = "Correct the ID or add the object; without it, its features are unknown."
            elif not any(row.exists_at(mention.span.start) for row in in_view):
                cause = f"{file} has no row for {referent!r} at this time in this speaker's view"
                remedy = "Check its `from`, `until` and `speaker`; its place is unknown here."
            else:
                continue
            reported.add(referent)
            draft.warn_of(mention, cause, remedy)


def check_poses(draft: Draft, settings: Settings) -> None:
    scene = draft.dialog.scene
    if not scene.poses:
        return
    file, findings = draft.files.of(FileKind.POSES)[0].path, draft.findings
    poses, first, last = scene.poses, scene.poses[0].time, scene.poses[-1].time
    start = min(each.words[0].span.start for each in draft.speech.values())
    end = max(each.words[-1].span.end for each in draft.speech.values())
    ranges = f"the poses run from {first:g} to {last:g} s, the words from {start:g} to {end:g} s"
    clocks = "Set `poses` under [offsets], or `time_unit` under [poses], if the clocks differ."
    steps = [b.time - a.time for a, b in pairwise(poses)]
    step, unit = median(steps or [0]), settings.poses.time_unit
    is_stretched = last - first > 100 * end and step >= (_SPARSE if unit else 1)
    if is_stretched:
        excess = (last - first) / max(end - start, 1) * TICKS_A_SECOND[unit or "seconds"]
        likely = min(TICKS_A_SECOND, key=lambda u: abs(math.log(excess / TICKS_A_SECOND[u])))
        ranges += f", so their times look like {likely}"
        clocks = f'Set time_unit = "{likely}" under [poses], or the unit that is right. `poses`'
        clocks += " under [offsets] takes the seconds to add. Cut a log that is far too long."
    if is_stretched or first > end or (len(poses) > 1 and last < start - _LONGEST_REST):
        findings.error(file, ranges, clocks)
        return
    if early := [m for m in draft.mentions if scene.pose_at(m.span.start) is None]:
        cause = f"{ranges}: {len(early)} mention(s) come before the first pose, and have none"
        findings.warn(file, cause, clocks, f"{early[0].span.start:.2f} s")
    # A single pose is a listener who never moves.
    rest = min(max(1.0, 2 * step), _LONGEST_REST)
    if len(poses) > 1 and (late := [m for m in draft.mentions if m.span.start > last + rest]):
        cause = f"{ranges}: {len(late)} mention(s) come well after the last, and are no targets"
        remedy = f"If the listener stayed there, repeat that pose at the end. {clocks}"
        findings.warn(file, cause, remedy, f"{late[0].span.start:.2f} s")
        draft.left_out.update(dict.fromkeys(late, _NO_POSE))
    for mention in draft.mentions:
        onset = mention.span.start
        begun = bisect_right(scene.lost, onset - _BLINK, key=lambda span: span.start)
        if begun and first <= onset < scene.lost[begun - 1].end:
            draft.left_out[mention] = _NO_POSE
    if clashes := [a.time for a, b in pairwise(poses) if a.time == b.time and a != b]:
        cause = f"{len(clashes)} time(s) have different poses, of which the last counts"
        remedy = "Give the times more decimals, or keep the first row of each."
        # On a coarse clock, the last pose of a tick is taken well after a phrase has begun.
        tick = median([each for each in steps if each] or [0])
        is_coarse = not step and tick > _COARSE and not settings.is_typed
        report = findings.error if is_coarse else findings.warn
        report(file, cause, remedy, f"{clashes[0]:g} s")
    if not draft.files.of(FileKind.OBJECTS):
        findings.warn(file, "without an objects table, poses give no feature", "Add objects.csv.")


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
            from pipeline.media.levels import measure  # typed corpora need not wait for codecs

            length, has_sound = measure(path)
            is_the_sound = has_sound and not (has_audio and file == recordings.video)
            for linked in draft.overruled if is_the_sound else ():
                with draft.findings.reading(linked) as other:
                    _check_same(draft, linked, measure(other)[0], file, length)
            _check_length(draft, file, length, speakers, is_the_sound)


def _check_same(draft: Draft, linked: str, its_length: float, file: str, length: float) -> None:
    if abs(its_length - length) > _PADDING:
        cause = f"the words were timed on it, but it lasts {its_length:.2f} s and {file}, which "
        cause += f"would be played in its place, {length:.2f} s"
        draft.findings.error(linked, cause, "Remove the one that does not fit the times.")


def _check_length(
    draft: Draft, file: str, length: float, speakers: Collection[str], is_the_sound: bool
) -> None:
    """A mention that the sound does not hold cannot be silenced, nor heard in its context."""
    for mention, written in draft.mentions.items() if is_the_sound else ():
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
        draft.findings.error(written.file, cause, _REMEDY, written.place)
    outside = [
        word.span
        for speaker in speakers
        for word in draft.dialog.words[speaker]
        if word.span.end > length + _OVERRUN or word.span.start < -_OVERRUN
    ]
    if outside:
        cause = f"it is shorter than the words: {len(outside)} lie outside its {length:.2f} s"
        draft.findings.warn(file, cause, _REMEDY, str(min(outside)))
