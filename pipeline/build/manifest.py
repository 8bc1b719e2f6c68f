"""manifest.json: what a result was made from, for citing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.build.digests import read_digest
from pipeline.build.files import load_or
from pipeline.build.records import STATE, Record

FORMAT = 1
MANIFEST = "manifest.json"
# Keys and the design are results too, and which other keys lie there is a matter of history.
_RESULTS = ("out/", "study/keys/", "study/design.toml")
_RETURNED = "study/answers/"


@dataclass(frozen=True)
class Manifest:
    """`inputs` and `outputs` give each file's SHA-256."""

    format: int
    versions: Mapping[str, str]
    options: Mapping[str, Any]
    settings: Any
    inputs: Mapping[str, str]
    outputs: Mapping[str, str]


def listed_outputs(out: Path) -> Mapping[str, str]:
    """The results of the last whole run, which are known by this even if .state was lost."""
    manifest = load_or(out / MANIFEST, Manifest, Manifest(0, {}, {}, {}, {}, {}))
    return {**manifest.outputs, MANIFEST: read_digest(out / MANIFEST)} if manifest.format else {}


def recorded_files(records: Iterable[Record]) -> tuple[dict[str, str], dict[str, str]]:
    """The users' files that the steps read, and the results that they published."""
    inputs: dict[str, str] = {}
    outputs: dict[str, str] = {}
    for record in records:
        read = {**(record.fingerprint.inputs if record.fingerprint else {}), **record.consulted}
        inputs |= {n: d for n, d in read.items() if d and not n.startswith(_RESULTS)}
        outputs |= {path: d for path, d in record.outputs.items() if not path.startswith(STATE)}
    # A returned file's name often holds a person's.
    inputs = {
        f"{_RETURNED}{d[:12]}" if n.startswith(_RETURNED) else n: d for n, d in inputs.items()
    }
    return dict(sorted(inputs.items())), dict(sorted(outputs.items()))
