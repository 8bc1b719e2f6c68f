"""The trials for other tools than our page: Anvil's files, and clips with their table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from itertools import groupby
from pathlib import Path

from pipeline.build.files import link
from pipeline.bundle.dialogs import BlindDialog
from pipeline.design.blinding import Blank, Transcript, without_overlaps, written
from pipeline.design.keys import Key, Trial
from pipeline.design.question import QUESTIONS, form_of
from pipeline.formats.anvil import Annotation, Track, write_anvil
from pipeline.formats.safe_xml import read_xml, xml_bytes
from pipeline.formats.tables import write_table
from pipeline.media.cuts import Clip
from pipeline.media.listening import clip_gaps
from pipeline.span import Span

SPEC = "judging.xml"
_Row = tuple[Span, dict[str, str]]
_WORDS_BEFORE = 60


def clip_columns(question: str) -> tuple[str, ...]:
    shown = ("target", *form_of(question).OPTIONS, "context")
    return ("trial", "judge", "dialog", "clip", "gap_start", "gap_end", *shown)


def options_of(question: str, trial: Trial) -> dict[str, str]:
    return dict(zip(form_of(question).OPTIONS, trial.texts, strict=True))


def write_judge_file(
    question: str, shown: BlindDialog, trials: Sequence[Trial], path: Path
) -> None:
    tracks: dict[str, list[_Row]] = defaultdict(list)
    for turn in shown.transcript.turns:
        tracks[f"{turn.speaker}.words"] += [(w.span, {"token": written(w)}) for w in turn.words]
    for trial in trials:
        blank = shown.transcript.blank_of(trial.item)
        values = {"trial": trial.trial, "target": blank.text, **options_of(question, trial)}
        tracks["trials"].append((blank.span, values))
    annotation = Annotation.of(
        (_track(name, rows) for name, rows in tracks.items()),
        spec=SPEC,
        video=filter(None, [shown.video or shown.audio]),
        info={"coder": trials[0].judge},
    )
    write_anvil(annotation, path)


def write_judging_spec(question: str, speakers: Iterable[str], path: Path) -> None:
    root = read_xml(QUESTIONS / question / SPEC, "annotation-spec")
    (body,) = root.iterfind("body")
    words, trials = body.iterfind("track-spec")
    body.clear()
    for speaker in sorted(set(speakers)):
        body.append(deepcopy(words))
        body[-1].set("name", f"{speaker}.words")
    body.append(trials)
    path.write_bytes(xml_bytes(root))


def _track(name: str, rows: list[_Row]) -> Track:
    rows = sorted(rows, key=lambda row: row[0].start)
    spans = without_overlaps([span for span, _ in rows])
    return Track.primary(
        name, ((span.start, span.end, row[1]) for span, row in zip(spans, rows, strict=True))
    )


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
        texts = item.referent, *trial.texts, contexts[trial.dialog][item.id]
        rows.append((trial.trial, trial.judge, trial.dialog, *clip, *texts))
    write_table(folder / "trials.csv", clip_columns(key.question), rows)


def _contexts(transcript: Transcript) -> dict[str, str]:
    """The words around each item, a line per speaker's stretch, with its own gap as `[[ID]]`."""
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
