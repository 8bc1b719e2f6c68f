"""The trials for other tools than our page: Anvil's files, and clips with their table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path

from pipeline.build.files import link, safe_name
from pipeline.bundle.dialogs import BlindDialog
from pipeline.design.blinding import Blank, Transcript, without_overlaps, written
from pipeline.design.items import Item
from pipeline.design.keys import Key, Trial
from pipeline.design.question import QUESTIONS, form_of
from pipeline.formats.anvil import Annotation, Track, write_anvil
from pipeline.formats.safe_xml import read_xml, xml_bytes
from pipeline.formats.tables import write_table
from pipeline.media.cuts import Clip
from pipeline.media.listening import clip_gaps
from pipeline.span import Span

SPEC = "judging.xml"
# A track's name, and an element's times and attributes.
_Row = tuple[str, Span, dict[str, str]]
_WORDS_BEFORE = 60


def clip_columns(question: str) -> tuple[str, ...]:
    shown = (_scene_column(question), *form_of(question).OPTIONS, "context")
    return ("trial", "judge", "dialog", "clip", "gap_start", "gap_end", *shown)


def options_of(question: str, trial: Trial) -> dict[str, str]:
    return dict(zip(form_of(question).OPTIONS, trial.texts, strict=True))


def _scene_column(question: str) -> str:
    return "objects" if form_of(question).HIDES_TARGET else "target"


def _scene_cell(item: Item) -> str:
    return ", ".join(item.choices) or item.referent


def write_judge_files(
    question: str, shown: BlindDialog, trials: Sequence[Trial], folder: Path
) -> None:
    """Anvil cannot hide what follows a gap. Where that matters, a file ends with each trial."""
    name, transcript = safe_name(shown.stimulus.dialog.name), shown.transcript
    turns = transcript.sent_for(trials[-1].item)
    said = [(f"{turn.speaker}.words", word) for turn in turns for word in turn.words]
    words = _spaced([(track, w.span, {"token": written(w)}) for track, w in said])
    asked = [
        (
            "trials",
            transcript.blank_of(trial.item).span,
            {"trial": trial.trial, _scene_column(question): _scene_cell(shown.items[trial.item])}
            | options_of(question, trial),
        )
        for trial in trials
    ]
    parts = {name: [*words, *_spaced(asked)]}
    if transcript.hides_targets:
        ends = {word.item: at + 1 for at, (_, word) in enumerate(said) if isinstance(word, Blank)}
        stops = pairwise([0, *(ends[trial.item] for trial in trials)])
        parts = {
            f"{name}.{number:04}": [*words[max(0, min(begin, stop - _WORDS_BEFORE)) : stop], row]
            for number, ((begin, stop), row) in enumerate(
                zip(stops, _spaced(asked), strict=True), 1
            )
        }
    for stem, rows in parts.items():
        tracks = defaultdict(list)
        for track, span, values in rows:
            tracks[track].append((span.start, span.end, values))
        annotation = Annotation.of(
            (Track.primary(track, sorted(own, key=itemgetter(0))) for track, own in tracks.items()),
            spec=SPEC,
            video=[shown.anvil_video],
            info={"coder": trials[0].judge},
        )
        write_anvil(annotation, folder / f"{stem}.anvil")


def write_judging_spec(key: Key, speakers: Iterable[str], path: Path) -> None:
    """In the question's spec, one track stands for all speakers and one attribute for fields."""
    root = read_xml(QUESTIONS / key.question / SPEC, "annotation-spec")
    (body,) = root.iterfind("body")
    words, trials = body.iterfind("track-spec")
    fields = form_of(key.question).fields_of(key.trials[0].facts)
    tracks = [f"{speaker}.words" for speaker in sorted(set(speakers))]
    for parent, model, names in ((body, words, tracks), (trials, trials[-1], fields)):
        for name in names:
            model.addprevious(copy := deepcopy(model))
            copy.set("name", name)
        parent.remove(model)
    path.write_bytes(xml_bytes(root))


def _spaced(rows: Sequence[_Row]) -> list[_Row]:
    """In the same order, with times that a track of Anvil's can have."""
    spaced, tracks = list(rows), defaultdict(list)
    for at in sorted(range(len(rows)), key=lambda at: rows[at][1].start):
        tracks[rows[at][0]].append(at)
    for track, places in tracks.items():
        spans = without_overlaps([rows[at][1] for at in places])
        for at, span in zip(places, spans, strict=True):
            spaced[at] = track, span, rows[at][2]
    return spaced


def write_clip_folder(key: Key, dialogs: Mapping[str, BlindDialog], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    contexts = {name: _contexts(shown.transcript) for name, shown in dialogs.items()}
    clips: dict[str, tuple[str, float, float]] = {}
    rows = []
    for trial in key.trials:
        shown = dialogs[trial.dialog]
        item = shown.items[trial.item]
        if shown.audio and item.id not in clips:
            name = shown.stimulus.clip_of(item)
            link(shown.media_folder / "clips" / name, folder / name)
            (gap,) = clip_gaps(Clip(shown.stimulus.cuts.silence_of(item.gap)), [])
            clips[item.id] = name, round(gap.start, 3), round(gap.end, 3)
        clip = clips.get(item.id, (None, None, None))
        texts = _scene_cell(item), *trial.texts, contexts[trial.dialog][item.id]
        rows.append((trial.trial, trial.judge, trial.dialog, *clip, *texts))
    write_table(folder / "trials.csv", clip_columns(key.question), rows)


def _contexts(transcript: Transcript) -> dict[str, str]:
    """The words around each item, a line per speaker's stretch, with its own gap as `[[label]]`."""
    said = [(turn.speaker, word) for turn in transcript.turns for word in turn.words]
    contexts = {}
    for index, (_, blank) in enumerate(said):
        if isinstance(blank, Blank):
            after = transcript.words_after(blank.item)
            near = said[max(0, index - _WORDS_BEFORE) : index + len(after) + 1]
            contexts[blank.item] = "\n".join(
                f"{speaker}: "
                + " ".join(f"[{written(w)}]" if w is blank else written(w) for _, w in run)
                for speaker, run in groupby(near, lambda pair: pair[0])
            )
    return contexts
