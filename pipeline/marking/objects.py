"""The objects that people add while marking. They go in a table of their own."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from pipeline.build.files import synced_draft
from pipeline.corpus.names import fold, tidy
from pipeline.corpus.scene import SceneObject
from pipeline.formats.tables import format_rows, read_table
from pipeline.loading.discovery import ADDED_OBJECTS, DESCRIBED_IN, squashed
from pipeline.marking.marks import lock_for
from pipeline.seeding import stable_hash

_COLUMNS = ("id", "category", "name", "dialog", DESCRIBED_IN)
_Rows = list[dict[str, str]]


def add_object(
    corpus: Path,
    category: str,
    name: str,
    dialog: str,
    is_everywhere: bool,
    known: Collection[SceneObject],
) -> SceneObject:
    """`dialog` is the one that is being marked. It is noted if the object brings new words.

    It gets an ID such as door47. Judges may see IDs, so these must not count the first mentions.
    """
    with _table(corpus) as rows:
        spellings = [*(thing.category for thing in known), *(row["category"] for row in rows)]
        category = next(
            (each for each in spellings if fold(each) == fold(category)), tidy(category)
        )
        taken = {squashed(each) for each in (*(t.id for t in known), *(row["id"] for row in rows))}
        stem = re.sub(r"[\W\d]+", "_", category).strip("_") or "thing"
        numbers = (10 + stable_hash(stem, name, len(rows), n) % (90 + n) for n in count())
        new = next(each for number in numbers if squashed(each := f"{stem}{number}") not in taken)
        is_described = bool(tidy(name)) or category not in spellings
        cells = (new, category, tidy(name), dialog * (not is_everywhere), dialog * is_described)
        rows.append(dict(zip(_COLUMNS, cells, strict=True)))
    return SceneObject(new, category, name=tidy(name))


def remove_object(corpus: Path, added: str) -> None:
    with _table(corpus) as rows:
        rows[:] = (row for row in rows if row["id"] != added)


@contextmanager
def _table(corpus: Path) -> Iterator[_Rows]:
    """Read anew each time, since people may edit it too."""
    path = corpus / ADDED_OBJECTS
    with lock_for(corpus):
        columns: Sequence[str] = _COLUMNS
        rows: _Rows = []
        if path.exists():
            table = read_table(path, _COLUMNS[:2])
            columns = list(dict.fromkeys((*table.columns, *_COLUMNS)))
            rows = [{column: row.text(column) for column in columns} for row in table.rows]
        yield rows
        cells = ([row.get(column, "") for column in columns] for row in rows)
        with synced_draft(corpus, format_rows([columns, *cells]).encode()) as draft:
            draft.replace(path)
