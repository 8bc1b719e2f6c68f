"""Run as `--module`, it notes in audit.jsonl what each step reads and its fingerprint misses.

An option counts as covered if another value of it gives another fingerprint. Files that C code
opens by itself go unseen.
"""

import json
import os
import sys
from dataclasses import fields, replace
from pathlib import Path

from pipeline.design.keys import Protocol
from tasks.options import Options
from tasks.step import Run, Step, encoded

# Of the folders, it is the files that count.
OPTIONS = {field.name for field in fields(Options)} - {"corpus", "out", "study"}
used, opened = set(), set()


def other_values(run):
    options = run.options
    return {
        "test_dialogs": tuple(sorted(run.listing.dialogs.keys() - run.test_dialogs)),
        "seed": options.seed + 1,
        "judges": options.judges + 1,
        "max_items": options.max_items + 1,
        "zip": not options.zip,
        "protocol": next(each for each in Protocol if each is not options.protocol),
        "question": "rate",
        "analyses": (*options.analyses, "shuffled"),
        "judged_system": "boosting",
        "exclude_judges": ("judge01",),
        "language_model": options.corpus,
    }


def noting_options(self, name):
    # The design gathers most options, whichever of them its caller wants.
    if name in OPTIONS and sys._getframe(1).f_code.co_name not in ("design", "__init__"):
        used.add(name)
    return object.__getattribute__(self, name)


def noting_files(event, args):
    if event == "open" and not isinstance(args[0], int) and not args[2] & (os.O_WRONLY | os.O_RDWR):
        opened.add(os.fsdecode(args[0]))


def audited(step, bring_up_to_date=Step.bring_up_to_date):
    build, options, files = step.build, set(), set()

    def noting_build(stage):
        used.clear()
        opened.clear()
        consulted = build(stage)
        options.update(used)
        files.update(opened)
        return consulted

    step.build = noting_build
    bring_up_to_date(step)
    run, record = step.current, step.current.store.record(step.name)

    def is_covered(name):
        changed = replace(run.options, **{name: other_values(run)[name]})
        return (
            step.of(encoded(changed), step.part, step.attempt)._fingerprint() != record.fingerprint
        )

    names = (*record.fingerprint.inputs, *record.consulted, *(f"out/{p}" for p in record.outputs))
    covered = [run.store.path(name) for name in names]
    watched = (run.corpus, run.study, run.store.state / "work")
    files = {f for f in map(Path, files) if f.is_file() and any(map(f.is_relative_to, watched))}
    missed = [name for name in options if not is_covered(name)]
    missed += [str(file) for file in files if not any(map(file.is_relative_to, covered))]
    with Path("audit.jsonl").open("a", encoding="utf-8") as log:
        print(json.dumps([step.name, sorted(options), len(files), missed]), file=log)


Options.__getattribute__ = Run.__getattribute__ = noting_options
Step.bring_up_to_date = audited
sys.addaudithook(noting_files)
