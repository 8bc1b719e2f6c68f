"""Which dialogs are tested on, and folds for cross-validation. No split parts a group."""

import re
from collections.abc import Collection, Mapping, Sequence

from pipeline.corpus.names import hint
from pipeline.errors import Problem, input_error, raise_errors
from pipeline.seeding import stable_hash

Groups = Mapping[str, Sequence[str]]
_IN_SETTINGS = "corpus.toml, test_dialogs"
_MOST_NAMED = 50


def group_names(dialogs: Collection[str], groups: Groups) -> dict[str, str]:
    """Each dialog's group. One that the corpus puts in none is a group by itself."""
    grouped = {dialog: f"group {name}" for name, members in groups.items() for dialog in members}
    return {dialog: grouped.get(dialog, dialog) for dialog in dialogs}


def choose_test_dialogs(
    dialogs: Collection[str], groups: Groups, chosen: Sequence[str], chosen_by: str = _IN_SETTINGS
) -> frozenset[str]:
    """The `chosen` dialogs if there are any, else about a third."""
    group_of = group_names(dialogs, groups)
    if not chosen:
        names = sorted(set(group_of.values()))
        picked = {name for name in names if _is_picked(name)}
        if len(picked) in (0, len(names)):  # only a handful of dialogs can come to this
            picked = {min(names, key=stable_hash)}
        return frozenset(dialog for dialog, group in group_of.items() if group in picked)
    remedy = "Give the name of a dialog's file, without its extension."
    raise_errors(
        Problem(chosen_by, f"there is no dialog {name!r}{hint(name, dialogs)}", remedy)
        for name in [name for name in chosen if name not in group_of][:_MOST_NAMED]
    )
    tested = {group_of[name] for name in chosen}
    parted = sorted({d for d, group in group_of.items() if group in tested} - set(chosen))
    if parted:
        raise input_error(
            chosen_by,
            f"this parts a group: {', '.join(parted)} would be trained on",
            "Test on those too, or change [groups] in corpus.toml.",
        )
    return frozenset(chosen)


def fold_numbers(groups: Sequence[str], folds: int, seed: int) -> list[int]:
    """A fold for each entry of `groups`. There are fewer folds if there are fewer groups."""
    shuffled = sorted(set(groups), key=lambda group: stable_hash("fold", seed, group))
    fold_of = {group: place % folds for place, group in enumerate(shuffled)}
    return [fold_of[group] for group in groups]


def _is_picked(name: str) -> bool:
    """One of each three consecutive numbers, by the name alone: a new dialog moves no other."""
    numbered = re.fullmatch(r"(.*?)([0-9]{1,9})", name, flags=re.DOTALL)
    if not numbered:
        return stable_hash("test", name) % 3 == 0
    block, place = divmod(int(numbered[2]) - 1, 3)
    return stable_hash("test", numbered[1], block) % 3 == place
