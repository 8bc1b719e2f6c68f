"""One dialog on the page: what each of a person's actions does to its marks."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from pipeline.corpus.dialog import Dialog, Edges, Status
from pipeline.loading.mentions import Referents
from pipeline.marking.marks import Mark, Marking, Marks

_MOST_UNDONE = 300


class CannotError(Exception):
    """An action that makes no sense just now. Its text is for the page."""


class Adviser:
    """Helps whoever marks a dialog. This one has no opinion."""

    def __init__(self, dialog: Dialog) -> None:
        self.dialog = dialog
        self._turns = {speaker: [0] * len(words) for speaker, words in dialog.words.items()}
        for number, (speaker, first, size) in enumerate(
            (turn.speaker, turn.first, len(turn.words)) for turn in dialog.turns
        ):
            self._turns[speaker][first : first + size] = [number] * size

    def place(self, edges: Edges) -> tuple[int, int, int]:
        """Sorts as the page reads, the longer first."""
        speaker, first, last = edges
        return self._turns[speaker][first], first, -last

    def spans(self, marks: Marks, after: Edges | None) -> Marks:
        """The marks, with other proposals in place of those that begin after `after`."""
        return marks

    def guessed(self, marks: Marks) -> Marks:
        """With referents for all the proposals that lack them."""
        return marks

    def referents(self, marks: Marks, current: Edges) -> tuple[Marks, Sequence[Referents]]:
        """The marks with new guesses, and the options for the current one, the likeliest first."""
        onset = self.dialog.mention_at(current).span.start
        return marks, [(name,) for name in self.dialog.scene.objects_at(onset, current[0])]

    def around(self, word: Edges) -> Edges:
        """The mention that a click on this word is likely to mean."""
        return word

    def rivals(self, edges: Edges) -> Sequence[Edges]:
        """The proposals that are settled by confirming this one."""
        return ()

    def note(self, edges: Edges) -> Sequence[tuple[str, Edges | None, Referents]]:
        """What other people have marked here."""
        return ()


class WorksheetState(NamedTuple):
    """`added` is the object that was added in coming to it, if any."""

    marking: Marking
    current: Edges | None
    added: str = ""


def overlap(one: Edges, other: Edges) -> bool:
    return one[0] == other[0] and one[1] <= other[2] and other[1] <= one[2]


def lies_within(inner: Edges, outer: Edges) -> bool:
    return inner[0] == outer[0] and outer[1] <= inner[1] and inner[2] <= outer[2]


def cross(one: Edges, other: Edges) -> bool:
    return overlap(one, other) and not (lies_within(one, other) or lies_within(other, one))


class Worksheet:
    """An action takes effect only once `save` has returned."""

    def __init__(self, marking: Marking, adviser: Adviser, save: Callable[[Marking], None]) -> None:
        self.adviser, self._save = adviser, save
        self._annotated = {each.edges: set(each.referents) for each in adviser.dialog.mentions}
        self._past: deque[WorksheetState] = deque(maxlen=_MOST_UNDONE)
        self.options: Sequence[Referents] = ()
        marking, first, _ = self.state = self._moved_on(marking, None)
        self._enter(WorksheetState(replace(marking, marks=adviser.guessed(marking.marks)), first))

    @property
    def marks(self) -> Marks:
        return self.state.marking.marks

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    def shown(self) -> list[Edges]:
        kept = (edges for edges, mark in self.marks.items() if mark.status is not Status.REJECTED)
        return sorted(kept, key=self.adviser.place)

    def go(self, edges: Edges) -> None:
        if edges in self.marks and self.marks[edges].status is not Status.REJECTED:
            self._enter(WorksheetState(self.state.marking, edges))

    def confirm(self, referents: Referents, added: str = "") -> None:
        edges, mark = self._current()
        self._refuse_crossing(edges)
        status = mark.becomes if mark.status is Status.PROPOSED else mark.status
        if referents != mark.referents:
            status = _changed(status)
        if self._annotated.get(edges, set(referents)) != set(referents):
            status = Status.CORRECTED
        marks = {**self.marks, edges: replace(mark, referents=referents, status=status)}
        for rival in self.adviser.rivals(edges):
            if rival in marks and marks[rival].status is Status.PROPOSED:
                self._drop(rival, marks)
        self._commit(self._moved_on(self._with(marks), edges)._replace(added=added))

    def reject(self) -> None:
        edges, _ = self._current()
        marks = dict(self.marks)
        self._drop(edges, marks)
        self._commit(self._moved_on(self._with(marks), edges))

    def select(self, edges: Edges, is_click: bool) -> None:
        """A new mention, which still needs its referent."""
        shown = self.shown()
        likely = self.adviser.around(edges) if is_click else edges
        if not any(overlap(likely, other) for other in shown):
            edges = likely
        if edges in shown:
            self.go(edges)
        else:
            self._put(edges, Mark(becomes=Status.BY_HAND), dict(self.marks))

    def move(self, edges: Edges) -> None:
        old, mark = self._current()
        if edges != old and edges[0] == old[0]:
            marks = dict(self.marks)
            self._drop(old, marks)
            if old not in self._annotated:
                marks.pop(old, None)
            moved = replace(mark, status=_changed(mark.status), becomes=_changed(mark.becomes))
            self._put(edges, moved, marks)

    def finish(self, is_finished: bool) -> None:
        marking = replace(self.state.marking, is_finished=is_finished)
        if left := len(marking.pending) * is_finished:
            self.go(min(marking.pending, key=self.adviser.place))
            raise CannotError(f"First decide on the {left} proposed mention(s) that are left.")
        self._commit(self._moved_on(marking, None))

    def undo(self) -> str:
        """Returns the object that the undone action had added, if any."""
        if not self._past:
            raise CannotError("There is nothing to undo in this dialog.")
        self._save(self._past[-1].marking)
        earlier = self._past.pop()
        self._enter(earlier)
        return earlier.added

    def consult(self, adviser: Adviser) -> None:
        """The mark that the person is looking at stays as it is."""
        self.adviser = adviser
        marking, current, _ = self.state
        if current and not marking.is_finished:
            self.state = WorksheetState(
                replace(marking, marks=self._proposed(marking, current)), current
            )
        elif not current:
            self._enter(self._moved_on(marking, None))

    def _current(self) -> tuple[Edges, Mark]:
        if not (edges := self.state.current):
            raise CannotError("First click or select the words of a mention.")
        return edges, self.marks[edges]

    def _drop(self, edges: Edges, marks: dict[Edges, Mark]) -> None:
        """A rejected guess is remembered, so that it is not proposed again."""
        mark = marks.pop(edges)
        made = mark.becomes if mark.status is Status.PROPOSED else mark.status
        if made is not Status.BY_HAND or edges in self._annotated:
            marks[edges] = replace(mark, status=Status.REJECTED)

    def _put(self, edges: Edges, mark: Mark, marks: dict[Edges, Mark]) -> None:
        """It replaces the guesses that cross it, or begin with the same word."""
        if edges in marks and marks[edges].status.counts:
            raise CannotError("These words are marked already.")
        self._refuse_crossing(edges, marks)
        for other in [e for e, each in marks.items() if each.is_guess and overlap(e, edges)]:
            if cross(other, edges) or other[1] == edges[1]:
                del marks[other]
        self._commit(WorksheetState(self._with({**marks, edges: mark}), edges))

    def _refuse_crossing(self, edges: Edges, marks: Marks | None = None) -> None:
        others = self.marks if marks is None else marks
        is_new = edges not in self._annotated
        if is_new and any(cross(edges, e) and mark.status.counts for e, mark in others.items()):
            raise CannotError("Mentions can lie inside each other, but cannot overlap in part.")

    def _with(self, marks: Marks) -> Marking:
        return replace(self.state.marking, marks=marks)

    def _proposed(self, marking: Marking, current: Edges | None) -> Marks:
        """Nothing new is proposed among what the person has passed."""
        passed = [
            edges for edges, mark in marking.marks.items() if mark.status is not Status.PROPOSED
        ]
        furthest = max([*passed, *filter(None, [current])], key=self.adviser.place, default=None)
        return self.adviser.spans(marking.marks, furthest)

    def _moved_on(self, marking: Marking, done: Edges | None) -> WorksheetState:
        """To the next proposal, or else back to one that was skipped."""
        if not marking.is_finished:
            marking = replace(marking, marks=self._proposed(marking, done))
        place = self.adviser.place
        since = place(done) if done else (0, 0, -(2**31))
        following = min(marking.pending, key=lambda e: (place(e) < since, place(e)), default=None)
        return WorksheetState(marking, following)

    def _commit(self, state: WorksheetState) -> None:
        state, options = self._advised(state)
        self._save(state.marking)
        self._past.append(self.state._replace(added=state.added))
        self.state, self.options = state, options

    def _enter(self, state: WorksheetState) -> None:
        self.state, self.options = self._advised(state)

    def _advised(self, state: WorksheetState) -> tuple[WorksheetState, Sequence[Referents]]:
        """The current mark's own referents are the first option."""
        if not state.current:
            return state, ()
        marks, options = self.adviser.referents(state.marking.marks, state.current)
        if (own := marks[state.current].referents) is not None:
            options = [own, *(each for each in options if each != own)]
        return state._replace(marking=replace(state.marking, marks=marks)), options


def _changed(status: Status) -> Status:
    return Status.CORRECTED if status in (Status.ACCEPTED, Status.ANNOTATED) else status
