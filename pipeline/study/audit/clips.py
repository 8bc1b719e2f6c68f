"""The table of trials that goes with the clips."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from pipeline.formats.tables import read_table
from pipeline.study.audit.words import Allowed
from pipeline.study.files import clip_name
from pipeline.study.keys import Key

_FROM_KEY = ("trial", "judge", "dialog", "target", "option_1", "option_2")
_OF_CLIP = ("clip", "gap_start", "gap_end")


def table_faults(path: Path, key: Key, dialogs: Mapping[str, Allowed]) -> Iterator[str]:
    table = read_table(path, ["trial"])
    if unknown := set(table.columns) - {*_FROM_KEY, *_OF_CLIP, "context"}:
        yield f"it has the columns {sorted(unknown)}"
    if len(table.rows) != len(key.trials):
        yield "it has other rows than the key"
        return
    for row, trial in zip(table.rows, key.trials, strict=True):
        allowed = dialogs[trial.dialog]
        target = allowed.items[trial.item].referent
        due = trial.trial, trial.judge, trial.dialog, target, trial.text_1, trial.text_2
        if [row.text(column).strip() for column in _FROM_KEY] != [text.strip() for text in due]:
            yield f"line {row.line} is not the key's trial"
        if allowed.stimulus.dialog.typed and any(row.text(column) for column in _OF_CLIP):
            yield f"line {row.line} has a typed dialog's own times, which count the hidden words"
        elif row.text("clip") not in ("", clip_name(trial.item)):
            yield f"line {row.line} names another clip than its item's"
        if not _is_blanked(row.text("context"), target, allowed):
            yield f"the context on line {row.line} is no excerpt of the blanked transcript"


def _is_blanked(context: str, target: str, allowed: Allowed) -> bool:
    gap = f"[{target}]"
    said = defaultdict(list)
    for line in context.split("\n"):
        speakers = (name for name in allowed.words if line.startswith(f"{name}: "))
        speaker = max(speakers, key=len, default="")
        said[speaker].append(line.removeprefix(f"{speaker}: "))
    return f"[{gap}]" in context and all(
        allowed.is_excerpt(speaker, " ".join(lines))
        or allowed.is_excerpt(speaker, " ".join(lines).replace(f"[{gap}]", gap))
        for speaker, lines in said.items()
    )
