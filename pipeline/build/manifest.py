"""manifest.json: what a result was made from, for citing."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pipeline.build.files import load_or
from pipeline.build.records import Record
from pipeline.build.store import STATE, Store

FORMAT = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    """`inputs` and `outputs` give each file's SHA-256."""

    format: int
    versions: Mapping[str, str]
    options: Mapping[str, Any]
    settings: Any
    inputs: Mapping[str, str]
    outputs: Mapping[str, str]


def remove_superseded(store: Store, current: Container[str], below: str = "") -> None:
    """Remove untouched files that the last manifest lists, and that are results no longer.

    The steps' records see to this, unless .state was lost.
    """
    listed = load_or(store.out / MANIFEST, Manifest, Manifest(0, {}, {}, {}, {}, {})).outputs
    gone = (path for path in listed if path.startswith(below) and path not in current)
    store.remove([path for path in gone if store.digest(f"out/{path}") == listed[path]])


def recorded_files(records: Iterable[Record]) -> tuple[dict[str, str], dict[str, str]]:
    """The users' files that the steps read, and the results that they published."""
    inputs: dict[str, str] = {}
    outputs: dict[str, str] = {}
    for record in records:
        read = {**(record.fingerprint.inputs if record.fingerprint else {}), **record.consulted}
        # Keys are results, and which others lie beside them is a matter of history.
        inputs |= {n: d for n, d in read.items() if d and not n.startswith(("out/", "study/keys/"))}
        outputs |= {path: d for path, d in record.outputs.items() if not path.startswith(STATE)}
    return dict(sorted(inputs.items())), dict(sorted(outputs.items()))
