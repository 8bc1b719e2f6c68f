"""features.csv, units.csv and left_out.csv, made a dialog at a time and then joined."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.corpus.dialog import Dialog, Mention, Status
from pipeline.discourse.analysis import Analysis
from pipeline.features.census import Census
from pipeline.features.targets import FeaturizedTarget
from pipeline.features.values import feature_names
from pipeline.formats.tables import format_rows

_PLACE = ("dialog", "speaker", "start", "end")
_TARGET = ("item", *_PLACE, "referent", "text", "det", "head", "mod", "split")


@dataclass(frozen=True)
class DialogTables:
    """`rows` holds CSV text by file name, so that an edit formats only its own batch again."""

    dialog: str
    split: str
    census: Census
    rows: Mapping[str, str]


def dialog_tables(
    analysis: Analysis, targets: Sequence[FeaturizedTarget], split: str
) -> DialogTables:
    dialog = analysis.dialog
    others = [analysed for analysed in analysis.mentions if analysed.left_out]
    units = (
        (dialog.name, u.speaker, u.span.start, u.span.end, dialog.text_of(u), str(u.origin))
        for u in analysis.units
    )
    left_out = (
        (dialog.name, m.speaker, m.span.start, m.span.end, m.referent, dialog.text_of(m), reason)
        for m, reason in ((analysed.mention, analysed.left_out) for analysed in others)
    )
    census = Census(
        dialogs=1,
        dialogs_with_targets=int(bool(targets)),
        words=sum(len(words) for words in dialog.words.values()),
        frames=Counter(str(target.phrase.frame) for target in targets),
        left_out=Counter(analysed.left_out for analysed in others),
        units=Counter(str(unit.origin) for unit in analysis.units),
        roles=Counter(_origin_of_role(analysed.mention) for analysed in analysis.mentions),
        marks=Counter(str(mention.status) for mention in dialog.mentions)
        + Counter({str(Status.PROPOSED): dialog.unaccepted}),
    )
    rows = {
        "features.csv": format_rows(_feature_row(target, dialog, split) for target in targets),
        "units.csv": format_rows(units),
        "left_out.csv": format_rows(left_out),
    }
    return DialogTables(dialog.name, split, census, rows)


def write_corpus_tables(
    folder: Path, parts: Iterable[DialogTables], declared: tuple[str, ...]
) -> None:
    headers = {
        "features.csv": (*_TARGET, *feature_names(declared)),
        "units.csv": (*_PLACE, "text", "origin"),
        "left_out.csv": (*_PLACE, "referent", "text", "reason"),
    }
    ordered = sorted(parts, key=lambda part: part.dialog)
    for name, header in headers.items():
        text = format_rows([header]) + "".join(part.rows[name] for part in ordered)
        (folder / name).write_bytes(text.encode("utf-8"))


def _origin_of_role(mention: Mention) -> str:
    return "annotated" if mention.role else "parser" if mention.parsed else "rules"


def _feature_row(target: FeaturizedTarget, dialog: Dialog, split: str) -> list[object]:
    said = target.mention
    return [
        target.item,
        dialog.name,
        said.speaker,
        said.span.start,
        said.span.end,
        said.referent,
        dialog.text_of(said),
        *str(target.phrase.frame).split("/"),
        split,
        *target.features.values(),
    ]
