"""What a judge opens in Anvil: a blanked file for each dialog, and their specification."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy
from pathlib import Path

from pipeline.formats.anvil import Annotation, Track, write_anvil
from pipeline.formats.safe_xml import read_xml, xml_bytes
from pipeline.resources import ANVIL_SPECS
from pipeline.span import Span
from pipeline.study.blinding import BlindDialog, without_overlaps, written
from pipeline.study.keys import Trial

SPEC = "judging.xml"
_Row = tuple[Span, dict[str, str]]


def write_judge_file(shown: BlindDialog, trials: Sequence[Trial], path: Path) -> None:
    tracks: dict[str, list[_Row]] = defaultdict(list)
    for turn in shown.transcript.turns:
        tracks[f"{turn.speaker}.words"] += [(w.span, {"token": written(w)}) for w in turn.words]
    for trial in trials:
        blank = shown.transcript.blank_of(trial.item)
        values = {
            "trial": trial.trial,
            "target": blank.text,
            "option_1": trial.text_1,
            "option_2": trial.text_2,
        }
        tracks["trials"].append((blank.span, values))
    annotation = Annotation.of(
        (_track(name, rows) for name, rows in tracks.items()),
        spec=SPEC,
        video=filter(None, [shown.video or shown.audio]),
        info={"coder": trials[0].judge},
    )
    write_anvil(annotation, path)


def write_judging_spec(speakers: Iterable[str], path: Path) -> None:
    root = read_xml(ANVIL_SPECS / SPEC, "annotation-spec")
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
