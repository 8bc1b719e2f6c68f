"""A corpus's Anvil specs: the default scheme's, and checking files against those they name."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pipeline.errors import Problem, SiturefError, warning
from pipeline.formats.anvil import Annotation
from pipeline.formats.anvil_spec import (
    AttributeSpec,
    Spec,
    TrackSpec,
    check_against_spec,
    read_spec,
    spec_candidates,
)
from pipeline.formats.model import NOTHING
from pipeline.loading.findings import Findings
from pipeline.resources import ANVIL_SPECS

SPEC_FILE = "corpus.xml"


def default_spec(
    speakers: Iterable[str],
    used: Collection[str],
    further: Mapping[str, Sequence[AttributeSpec]] = NOTHING,
) -> Spec:
    """The shipped spec's tracks for each speaker, and those `used` for nested mentions.

    `further` has more attributes for "mentions" or "units".
    """
    shipped = read_spec(ANVIL_SPECS / SPEC_FILE)
    models = {kind: shipped.tracks[f"giver.{kind}"] for kind in ("words", "mentions", "units")}
    tracks = []
    for speaker in speakers:
        for kind, model in models.items():
            first = f"{speaker}.{kind}"
            ref = model.ref and f"{speaker}.words"
            attributes = (*model.attributes, *further.get(kind, ()))
            for name in sorted({first, *(name for name in used if name.startswith(first))}):
                tracks.append(TrackSpec(name, model.type, attributes, ref, (speaker,)))
    return replace(Spec.of(tracks), value_sets=shipped.value_sets)


class SpecChecker:
    """Reads each spec once."""

    def __init__(self) -> None:
        self._specs: dict[str, Spec | Problem] = {}

    def check(self, file: str, annotation: Annotation, findings: Findings) -> None:
        name = findings.look_for(spec_candidates(annotation, findings.folder / file))
        if not name:
            return
        if name not in self._specs:
            self._specs[name] = _read(findings.folder / name, name)
        spec = self._specs[name]
        if isinstance(spec, Problem):
            findings.problems.append(spec)
        else:
            findings.adopt(file, check_against_spec(annotation, spec, file))


def _read(path: Path, name: str) -> Spec | Problem:
    try:
        return read_spec(path)
    except SiturefError as error:
        fault = error.problems[0]
        cause = f"{fault.cause}, so nothing is checked against this spec"
        # Only a warning, as no result depends on the spec.
        return warning(name, cause, fault.remedy, fault.where)
