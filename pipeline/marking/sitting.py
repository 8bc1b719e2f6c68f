"""One person's sitting: the open dialog, their actions, and learning from what they finish."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import RLock
from typing import Literal

import msgspec

from pipeline.corpus.dialog import Edges
from pipeline.corpus.scene import SceneObject
from pipeline.errors import input_error
from pipeline.marking.agreement import Arbiter, MarkAgreement, agreement_of
from pipeline.marking.learner import Learner
from pipeline.marking.marks import ChangedElsewhereError, Marking
from pipeline.marking.objects import add_object, remove_object
from pipeline.marking.proposer import ModelAdviser
from pipeline.marking.workplace import ANNOTATORS, Workplace
from pipeline.marking.worksheet import Adviser, CannotError, Worksheet


@dataclass(frozen=True)
class Assignment:
    """`annotator` marks apart from the corpus, and `compared` are those whose marks are merged."""

    dialogs: Sequence[str] = ()
    annotator: str = ""
    compared: Sequence[str] = ()
    proposes: bool = True
    encoder: str = ""


class Action(msgspec.Struct, frozen=True):
    """`revision` is that of the state in which the person acted."""

    kind: Literal[
        "open",
        "go",
        "confirm",
        "reject",
        "click",
        "select",
        "move",
        "add",
        "finish",
        "reopen",
        "undo",
    ]
    revision: int
    dialog: str = ""
    edges: Edges | None = None
    referents: tuple[str, ...] = ()
    category: str = ""
    name: str = ""
    everywhere: bool = False


class Sitting:
    """Hold `lock` to act or to look. `opened` counts the times that the page had to start anew."""

    def __init__(self, place: Workplace, assignment: Assignment) -> None:
        self.place, self.assignment, self.lock = place, assignment, RLock()
        self.revision = self.opened = 0
        self.notice = ""
        self.names = place.chosen(assignment.dialogs)
        self._sides = {
            name: place.sides(name, assignment.compared)
            for name in self.names
            if assignment.compared
        }
        if assignment.compared:
            self.names = [name for name in self.names if self._sides[name]]
        if not self.names:
            both = " and ".join([*assignment.compared, "the corpus"][:2])
            cause = f"no dialog was finished by both {both}"
            raise input_error(
                place.corpus / ANNOTATORS, cause, "Finish some with --annotator NAME."
            )
        self._comparison, apart = ", ".join(sorted(assignment.compared)), set(self.names)
        # What an annotator marks apart is never learned from anyone else's marks.
        self._markings = {
            name: place.file(name, assignment.annotator * (name in apart)).read()
            for name in place.dialogs
        }
        self.learner: Learner | None = None
        if assignment.proposes and not assignment.compared:
            marked = place.marked(self._markings)
            self.learner = Learner(marked, place.settings, assignment.encoder, self._use_learned)
        self._open(self._next_unfinished("") or self.names[0])

    def close(self) -> None:
        if self.learner:
            self.learner.close()

    def agreement(self) -> tuple[list[str], MarkAgreement]:
        sides = [each for each in self._sides.values() if each]
        pairs = [(first, second) for first, second in (each.values() for each in sides)]
        return list(sides[0]), agreement_of(pairs)

    def is_finished(self, name: str) -> bool:
        marking = self._markings[name]
        return (
            marking.is_finished
            and self._comparison in ("", marking.compared)
            and not marking.pending
        )

    def marking(self, name: str) -> Marking:
        return self._markings[name]

    def act(self, action: Action) -> None:
        """What could not be done is said in `notice`. Errors of the disk are raised."""
        self.notice = ""
        try:
            if action.revision != self.revision:
                raise CannotError("This page was out of date, so nothing was changed. Look again.")
            self.revision += 1
            self._perform(action)
        except CannotError as refusal:
            self.notice = str(refusal)
        except ChangedElsewhereError:
            self._open(self.name)
            self.notice = (
                f"{self._file.path.name} was changed elsewhere. You now see it as it is there, "
                "without your last change."
            )

    def _perform(self, action: Action) -> None:
        sheet, was_finished = self.sheet, self._markings[self.name].is_finished
        match action.kind:
            case "open" if action.dialog in self.names:
                self._open(action.dialog)
                return
            case "go":
                sheet.go(self._checked(action.edges))
            case "click" | "select":
                sheet.select(self._checked(action.edges), is_click=action.kind == "click")
            case "move":
                sheet.move(self._checked(action.edges))
            case "confirm":
                sheet.confirm(self._known(action.referents))
            case "reject":
                sheet.reject()
            case "add":
                self._add(action)
            case "finish" | "reopen":
                sheet.finish(action.kind == "finish")
            case "undo":
                if added := sheet.undo():
                    self._remove(added)
            case _:
                raise CannotError("There is no such dialog.")
        is_changed = action.kind != "go" and not sheet.state.marking.pending
        if self.learner and is_changed and (was_finished or sheet.state.marking.is_finished):
            self.learner.learn(self.place.marked(self._markings, first=self.name))
        if action.kind == "finish":
            if following := self._next_unfinished(self.name):
                self._open(following)
            else:
                self.notice = "Every dialog is finished."

    def _open(self, name: str) -> None:
        file = self.place.file(name, self.assignment.annotator)
        stored = marking = file.read()
        adviser = self._adviser(name)
        if isinstance(adviser, Arbiter) and marking.compared != self._comparison:
            self.place.keep_copy(name, marking, self.assignment.compared)
            marking = Marking(adviser.merged(marking.marks), compared=self._comparison)
        elif not self.learner:
            marking = replace(
                marking, marks={e: m for e, m in marking.marks.items() if not m.is_guess}
            )
        sheet = Worksheet(marking, adviser, self._save)
        file.to_bytes(sheet.state.marking, "")  # So that the first key is answered as fast as any.
        self.sheet = sheet
        self.name, self._file, self._markings[name] = name, file, stored
        self.opened += 1
        if file.displaced:
            self.notice = (
                f"The dialog has changed under {file.displaced} mark(s). Those that still have "
                "words are proposed again."
            )

    def _adviser(self, name: str) -> Adviser:
        dialog = self.place.file(name, self.assignment.annotator).dialog
        if sides := self._sides.get(name):
            return Arbiter(dialog, sides)
        return ModelAdviser(dialog, self.learner.proposer) if self.learner else Adviser(dialog)

    def _use_learned(self) -> None:
        """The slow part is done outside the lock."""
        while self.learner and isinstance(earlier := self.sheet.adviser, ModelAdviser):
            adviser = earlier.taught(self.learner.proposer)
            with self.lock:
                if earlier is self.sheet.adviser:
                    self.sheet.consult(adviser)
                    return

    def _save(self, marking: Marking) -> None:
        self._file.write(marking, self.place.spec(self._file.path.parent))
        self._markings[self.name] = marking

    def _next_unfinished(self, after: str) -> str:
        at = self.names.index(after) + 1 if after else 0
        return next(
            (n for n in (*self.names[at:], *self.names[:at]) if not self.is_finished(n)), ""
        )

    def _checked(self, edges: Edges | None) -> Edges:
        words = self.sheet.adviser.dialog.words
        if not edges or not 0 <= edges[1] <= edges[2] < len(words.get(edges[0], ())):
            raise CannotError("A mention is an unbroken run of one speaker's words.")
        return edges

    def referents(self) -> list[str]:
        """The IDs of the open dialog's objects, and of any others that its marks name."""
        marked = (name for mark in self.sheet.marks.values() for name in mark.referents or ())
        offered = (name for option in self.sheet.options for name in option)
        return list(dict.fromkeys([*self.sheet.adviser.dialog.scene.by_id, *marked, *offered]))

    def _known(self, referents: Sequence[str]) -> tuple[str, ...]:
        if not set(referents).issubset(self.referents()):
            raise CannotError("There is no such object.")
        return tuple(sorted(set(referents)))

    def _add(self, action: Action) -> None:
        """The current mark gets the new object, beside any `referents`."""
        if not action.category.strip() or not (action.category + action.name).isprintable():
            raise CannotError("Say in a word or two what kind of thing it is.")
        others, dialogs = self._known(action.referents), self.place.dialogs
        known = [thing for each in dialogs.values() for thing in each.dialog.scene.objects]
        marks = (mark for marking in self._markings.values() for mark in marking.marks.values())
        known += (SceneObject(name, "") for mark in marks for name in mark.referents or ())
        thing = add_object(
            self.place.corpus, action.category, action.name, self.name, action.everywhere, known
        )
        self.place.change_objects(dialogs if action.everywhere else [self.name], added=[thing])
        try:
            self.sheet.adviser = self._adviser(self.name)
            self.sheet.confirm(tuple(sorted((*others, thing.id))), added=thing.id)
        except Exception:
            self._remove(thing.id)
            raise

    def _remove(self, added: str) -> None:
        remove_object(self.place.corpus, added)
        self.place.change_objects(self.place.dialogs, removed=added)
        self.sheet.adviser = self._adviser(self.name)
        if current := self.sheet.state.current:
            self.sheet.go(current)
