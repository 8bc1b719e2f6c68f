"""study/archived.json: all that scoring needs in an archive, besides its keys and answers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pipeline.collect.erasures import read_erasures
from pipeline.formats.text import read_stored
from pipeline.score.verdicts import Tally

ARCHIVED = "archived.json"
# What the last scoring went by, among its files in out/.state.
CIRCUMSTANCES = "circumstances.json"
FORMAT = 1


@dataclass(frozen=True)
class Circumstances:
    """What scoring needs besides the study's folder.

    A name in `excluded` is a judge in every key (`judge03`) or in one (`<key>:judge03`). A dialog
    that `groups` does not name is a group of its own. `listened` has what the model listener found,
    by item and text.
    """

    current_key: str
    excluded: Sequence[str] = ()
    groups: Mapping[str, str] = field(default_factory=dict)
    listened: Mapping[str, Mapping[str, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Provenance:
    """What a table of one key's answers cannot say. The fields are a tally's."""

    settled: Sequence[str]
    disputed: Sequence[str]
    set_aside: Mapping[str, int]
    routes: Sequence[str]
    replies: Mapping[str, int]
    uncounted_people: Mapping[str, int]
    erased: int


@dataclass(frozen=True)
class Archived:
    format: int
    circumstances: Circumstances
    provenance: Mapping[str, Provenance]


def read_archived(study: Path) -> Archived | None:
    """None unless the study is an archive's."""
    if not (path := study / ARCHIVED).exists():
        return None
    return read_stored(path, Archived, FORMAT, "archive", "Fetch the archive again.")


def note_the_rest(study: Path, tallies: dict[str, Tally]) -> None:
    """Adds what the study's folder knows beyond the answers."""
    erased = Counter(erasure.key for erasure in read_erasures(study))
    for key, tally in tallies.items():
        tally.erased = erased[key]
        tally.replies = Counter(question for about in tally.about.values() for question in about)
    archived = read_archived(study)
    for key, known in archived.provenance.items() if archived else ():
        tallies[key] = replace(tallies.get(key, Tally()), **vars(known))
