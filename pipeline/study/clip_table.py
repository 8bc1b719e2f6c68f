"""`clips/`: the trials for other experiment platforms, without their sources."""

from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

from pipeline.formats.tables import write_table
from pipeline.media.listening import clip_gaps
from pipeline.study.blinding import Blank, BlindDialog, Transcript, written
from pipeline.study.files import clip_name, link
from pipeline.study.keys import Key

_COLUMNS = "trial judge dialog clip gap_start gap_end target option_1 option_2 context".split()
_WORDS_BEFORE, _WORDS_AFTER = 60, 15


def write_clip_folder(key: Key, dialogs: Mapping[str, BlindDialog], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    contexts = {name: _contexts(shown.transcript) for name, shown in dialogs.items()}
    clips: dict[str, tuple[str, float, float]] = {}
    rows = []
    for trial in key.trials:
        shown = dialogs[trial.dialog]
        item = shown.items[trial.item]
        if shown.audio and item.id not in clips:
            name = clip_name(item.id)
            link(shown.media_folder / "clips" / name, folder / name)
            (gap,) = clip_gaps(item.gap, [])
            clips[item.id] = name, round(gap.start, 3), round(gap.end, 3)
        clip = clips.get(item.id, (None, None, None))
        texts = item.referent, trial.text_1, trial.text_2, contexts[trial.dialog][item.id]
        rows.append((trial.trial, trial.judge, trial.dialog, *clip, *texts))
    write_table(folder / "trials.csv", _COLUMNS, rows)


def _contexts(transcript: Transcript) -> dict[str, str]:
    """The words around each item, a line per speaker's stretch, with its own gap as `[[ID]]`."""
    said = [(turn.speaker, word) for turn in transcript.turns for word in turn.words]
    contexts = {}
    for index, (_, blank) in enumerate(said):
        if isinstance(blank, Blank):
            near = said[max(0, index - _WORDS_BEFORE) : index + _WORDS_AFTER + 1]
            contexts[blank.item] = "\n".join(
                f"{speaker}: "
                + " ".join(f"[{written(w)}]" if w is blank else written(w) for _, w in run)
                for speaker, run in groupby(near, lambda pair: pair[0])
            )
    return contexts
