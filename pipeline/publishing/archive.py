"""Writes a study as a journal or a repository wants it. Only what is named here goes in."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from string import Template

import msgspec
import tomli_w

from pipeline.build.digests import read_digest
from pipeline.build.files import dump, load
from pipeline.build.manifest import MANIFEST, Manifest
from pipeline.build.records import STATE
from pipeline.bundle.translation import INSTRUCTIONS
from pipeline.collect.answers import ANSWERS
from pipeline.design.keys import Key, load_keys, save_key
from pipeline.errors import input_error
from pipeline.formats.tables import write_frame, write_table
from pipeline.notebook import load_results
from pipeline.score.archived import (
    ARCHIVED,
    CIRCUMSTANCES,
    FORMAT,
    Archived,
    Circumstances,
    Provenance,
)
from pipeline.score.judgments import ScoredStudy, own_columns, score_study
from pipeline.score.verdicts import Tally

_RUN_FIRST = "Run: luigi --module tasks FullPipeline"
_RESULTS = re.compile(
    r"(judgments|metrics|analyses|blindness)\.json|report\.html|(tables|plots)/.*"
)
# These quote the transcripts.
_DIALOGS = re.compile(r"bundles/[^/]*/.*|tables/warnings\..*")
_QUOTED = re.compile(r"<!-- quoted -->.*?<!-- /quoted -->", re.DOTALL)
_LOST = (
    "The release that made this key did not keep its instructions. Put those that you sent here.\n"
)
_LEFT_OUT = '<p class="file">An excerpt from the dialogs is left out of this archive.</p>'


def write_archive(study: Path, out: Path, dest: Path, with_dialogs: bool) -> int:
    """Returns the number of answers. `dest` appears whole, or not at all."""
    if dest.exists() and (dest.is_file() or any(dest.iterdir())):
        raise input_error(dest, "this is no empty folder", "Give a new one.")
    if any(map(dest.resolve().is_relative_to, (study.resolve(), out.resolve()))):
        raise input_error(dest, "it lies within the study or its results", "Give a folder outside.")
    manifest, given, scored = _current_results(study, out)
    keys = [key for key in load_keys(study) if key.id in scored.tallies]
    if with_dialogs and given.current_key not in scored.tallies:
        cause = f"its bundles are those of key {given.current_key}, which nobody has judged"
        raise input_error(
            out, cause, "Leave out --with-dialogs, and add the bundles that you sent."
        )
    dest.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=dest.parent) as hidden:
        draft = Path(hidden, "archive")
        for name, source in _copied(
            manifest, out, given.current_key in scored.tallies, with_dialogs
        ):
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, draft / name)
        if not with_dialogs:
            report = draft / "results" / "report.html"
            report.write_bytes(_QUOTED.sub(_LEFT_OUT, report.read_bytes().decode()).encode())
        columns = dict.fromkeys(name for key in keys for name in own_columns(key))
        write_frame(draft / "results" / "answers.csv", scored.answers[[*columns]])
        _write_study(keys, scored.tallies, given, draft / "study")
        _write_accounts(keys, given, manifest, with_dialogs, draft)
        if dest.exists():
            dest.rmdir()
        draft.replace(dest)
    return len(scored.answers)


def _current_results(study: Path, out: Path) -> tuple[Manifest, Circumstances, ScoredStudy]:
    """Raises unless the report in `out` is that of the answers as they stand."""
    noted = out / STATE / "work" / "ScoreAnswers" / CIRCUMSTANCES
    if not ((out / MANIFEST).exists() and noted.exists()):
        raise input_error(out, "there is no report to archive", _RUN_FIRST)
    load_results(out).current("report.html", "FullPipeline")
    manifest, given = load(out / MANIFEST, Manifest), load(noted, Circumstances)
    scored = score_study(study, given)
    if not (scored.judgments and scored.judgments.key):
        remedy = "Check --study, or archive it once the answers are in."
        raise input_error(study, "it has no answers that count", remedy)
    now = json.loads(msgspec.json.encode(scored.judgments.stored()))
    if not (path := out / "judgments.json").exists() or json.loads(path.read_bytes()) != now:
        raise input_error(out, "the answers have changed since these results were made", _RUN_FIRST)
    return manifest, given, scored


def _copied(
    manifest: Manifest, out: Path, is_judged: bool, with_dialogs: bool
) -> Iterator[tuple[str, Path]]:
    """By their names in the archive. A file that was changed could hold anything."""
    wanted = {"datasheet.csv": "tables/datasheet.csv"}
    if is_judged:
        wanted[INSTRUCTIONS] = next(n for n in manifest.outputs if n.endswith(f"/{INSTRUCTIONS}"))
    for name in manifest.outputs:
        if with_dialogs if _DIALOGS.fullmatch(name) else _RESULTS.fullmatch(name):
            wanted[f"results/{name}" if _RESULTS.fullmatch(name) else name] = name
    for name, source in wanted.items():
        if not (out / source).is_file() or read_digest(out / source) != manifest.outputs[source]:
            raise input_error(out / source, "this is not as the last run wrote it", _RUN_FIRST)
        yield name, out / source


def _write_study(
    keys: Sequence[Key], tallies: Mapping[str, Tally], given: Circumstances, study: Path
) -> None:
    """The answers are in the order of their keys, which says nothing of when they were given."""
    rows = []
    for key in keys:
        save_key(study, key)
        counted = tallies[key.id].counted
        answers = ((trial.trial, counted.get(trial.trial)) for trial in key.trials)
        rows += [(trial, answer.choice, answer.seconds) for trial, answer in answers if answer]
    (study / ANSWERS).mkdir()
    write_table(study / ANSWERS / "answers.csv", ("trial", "choice", "seconds"), rows)
    items = {trial.item for key in keys for trial in key.trials}
    dialogs = {trial.dialog for key in keys for trial in key.trials}
    needed = replace(
        given,
        groups={name: group for name, group in given.groups.items() if name in dialogs},
        listened={item: found for item, found in given.listened.items() if item in items},
    )
    names = [field.name for field in fields(Provenance)]
    provenance = {
        key: msgspec.convert(
            msgspec.to_builtins({n: getattr(tally, n) for n in names}, order="sorted"), Provenance
        )
        for key, tally in tallies.items()
    }
    dump(study / ARCHIVED, Archived(FORMAT, needed, provenance), indent=1)


def _write_accounts(
    keys: Sequence[Key], given: Circumstances, manifest: Manifest, with_dialogs: bool, draft: Path
) -> None:
    dump(draft / "versions.json", manifest.versions, indent=2)
    designs = {key.id: msgspec.to_builtins(key.design or {}) for key in keys}
    judges = {name for key in keys for j in key.judges for name in (j, f"{key.id}:{j}")}
    excluded = ",".join(name for name in given.excluded if name in judges)
    # The current export's instructions are copied, since they may have changed under one key.
    told = next((key for key in keys if key.id == given.current_key), keys[-1])
    if not (draft / INSTRUCTIONS).exists():
        (draft / INSTRUCTIONS).write_bytes(
            ((told.design and told.design.instructions) or _LOST).encode()
        )
    readme = Template(Path(__file__).with_name("README.md").read_text("utf-8")).substitute(
        corpus=" ".join((manifest.settings["name"] or "an unnamed corpus").split()),
        simulated=" The corpus is simulated." * manifest.settings["simulated"],
        credit=f" The corpus is {credit}." if (credit := manifest.settings["credit"]) else "",
        version=manifest.versions["situref"],
        key=told.id,
        dialogs="`bundles/` has them as judges got them."
        if with_dialogs
        else "They are not included.",
    )
    texts = {
        "README.md": readme,
        "design.toml": tomli_w.dumps(designs),
        "luigi.cfg": f"[situref]\nexclude_judges = {excluded}\n",
    }
    for name, text in texts.items():
        (draft / name).write_bytes(text.encode())
