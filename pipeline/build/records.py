"""What a step was made from and what it made, and why that no longer holds."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from pipeline.build.digests import ABSENT

STATE = ".state"


@dataclass(frozen=True)
class Fingerprint:
    """Digests by name. A file's name is `<root>/<path>`, so that moving a folder changes none.

    `context` covers values that follow from the others, and so explain nothing to a user.
    """

    code: str = ""
    settings: Mapping[str, str] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)
    context: str = ""


@dataclass(frozen=True)
class Record:
    """`consulted` are files that the step came upon while it ran, and that matter to it too.

    A record without a fingerprint only says which files an interrupted step may have left: its
    `outputs`, or those that it was `replacing`.
    """

    fingerprint: Fingerprint | None = None
    consulted: Mapping[str, str] = field(default_factory=dict)
    outputs: Mapping[str, str] = field(default_factory=dict)
    replacing: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Reason:
    """`is_cause` is false where the step only follows from another that was rebuilt.

    `covers` are the texts of other reasons that this one says better.
    """

    text: str
    is_cause: bool = True
    covers: tuple[str, ...] = ()


_FOLLOWS = Reason("an earlier step's result changed", is_cause=False)


def reasons(record: Record, now: Fingerprint, digest: Callable[[str], str]) -> Iterator[Reason]:
    """Why the step must run, cheapest check first; nothing if all is as recorded."""
    then = record.fingerprint
    if then is None:
        yield Reason("an earlier run was interrupted" if record.outputs else "not built yet", False)
        return
    if then.code != now.code:
        yield Reason("situref or a library changed")
    for name in now.settings:
        if then.settings.get(name) != now.settings[name]:
            file = name.partition(" in ")[2]
            yield Reason(f"{name} changed", covers=(f"{file} changed",) if file else ())
    if then.inputs != now.inputs:
        yield from _renamings(then.inputs, now.inputs)
        for name in sorted({name for name, _ in then.inputs.items() ^ now.inputs.items()}):
            yield from _change(name, then.inputs.get(name, ABSENT), now.inputs.get(name, ABSENT))
    if then.context != now.context:
        yield _FOLLOWS
    for name, recorded in record.consulted.items():
        yield from _change(name, recorded, digest(name))
    for path, recorded in record.outputs.items():
        found = digest(f"out/{path}")
        if found != recorded:
            yield Reason(f"{path} was {'altered' if found else 'missing'}")


def causes(found: Iterable[Reason]) -> list[str]:
    """What to tell a user: each cause once, and none of their consequences."""
    kept = [reason for reason in found if reason.is_cause]
    covered = {text for reason in kept for text in reason.covers}
    return list(dict.fromkeys(reason.text for reason in kept if reason.text not in covered))


def _renamings(then: Mapping[str, str], now: Mapping[str, str]) -> Iterator[Reason]:
    gone = {digest: name for name, digest in then.items() if digest and name not in now}
    for name, digest in now.items():
        if name not in then and digest in gone and not name.startswith("out/"):
            old, new = gone.pop(digest).partition("/")[2], name.partition("/")[2]
            halves = (f"{old} was removed", f"{new} was added")
            yield Reason(f"{old} was renamed to {new}", covers=halves)


def _change(name: str, then: str, now: str) -> Iterator[Reason]:
    if then != now:
        root, _, path = name.partition("/")
        verb = "changed" if then and now else "was added" if now else "was removed"
        if root == "out" and path.startswith(f"{STATE}/"):
            yield _FOLLOWS
        else:
            is_our_doing = root == "out" or (name.startswith("study/keys/") and not then)
            yield Reason(f"{path} {verb}", not is_our_doing)
