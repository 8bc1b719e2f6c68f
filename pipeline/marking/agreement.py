"""How far two people's marks agree, and the way through their differences."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pipeline.corpus.dialog import Dialog, Edges, Status
from pipeline.loading.mentions import Referents
from pipeline.marking.marks import Mark, Marks
from pipeline.marking.worksheet import Adviser, overlap


@dataclass(frozen=True)
class MarkAgreement:
    """`touching` counts the marks of either that share a word with one of the other's.

    `by_chance` is how many of the `same_spans` would have had the same referent by chance.
    """

    marks: tuple[int, int]
    same_spans: int
    touching: int
    same_referents: int
    by_chance: float
    from_proposals: int

    def lines(self, first: str, second: str) -> Iterator[str]:
        total, shared = sum(self.marks), self.same_spans
        yield f"Mentions: {first} marked {self.marks[0]:,} and {second} {self.marks[1]:,}."
        if total:
            yield (
                f"Spans: {shared:,} are the same, an F1 of {2 * shared / total:.2f}. "
                f"If any overlap counts, it is {self.touching / total:.2f}."
            )
        if shared:
            room = shared - self.by_chance
            kappa = (
                f"{(self.same_referents - self.by_chance) / room:.2f}"
                if room > 1e-9
                else "undefined"
            )
            yield (
                f"Referents: {self.same_referents:,} of those {shared:,} are the same "
                f"({self.same_referents / shared:.1%}). Cohen's kappa is {kappa}."
            )
        if self.from_proposals:
            yield (
                f"{self.from_proposals:,} of the {total:,} marks began as situref's proposals, "
                "which raises agreement. For a figure to publish, mark with --no-proposals."
            )


def agreement_of(dialogs: Sequence[tuple[Marks, Marks]]) -> MarkAgreement:
    """Chance is reckoned within each dialog, since no one takes an object from another's scene."""
    same_spans = touching = same_referents = 0
    by_chance = 0.0
    for first, second in dialogs:
        pairs = [
            (first[edges].referents, second[edges].referents)
            for edges in first.keys() & second.keys()
        ]
        ours, theirs = (Counter(pair[side] for pair in pairs) for side in (0, 1))
        same_spans += len(pairs)
        same_referents += sum(one == other for one, other in pairs)
        by_chance += sum(count * theirs[ids] for ids, count in ours.items()) / max(1, len(pairs))
        for own, other in ((first, second), (second, first)):
            covered = {word for edges in other for word in _words(edges)}
            touching += sum(not covered.isdisjoint(_words(edges)) for edges in own)
    statuses = Counter(mark.status for pair in dialogs for marks in pair for mark in marks.values())
    return MarkAgreement(
        marks=(sum(len(pair[0]) for pair in dialogs), sum(len(pair[1]) for pair in dialogs)),
        same_spans=same_spans,
        touching=touching,
        same_referents=same_referents,
        by_chance=by_chance,
        from_proposals=statuses[Status.ACCEPTED] + statuses[Status.CORRECTED],
    )


def _words(edges: Edges) -> list[tuple[str, int]]:
    return [(edges[0], at) for at in range(edges[1], edges[2] + 1)]


class Arbiter(Adviser):
    """`sides` are the confirmed marks of each person."""

    def __init__(self, dialog: Dialog, sides: Mapping[str, Marks]) -> None:
        super().__init__(dialog)
        self._sides = sides

    def merged(self, present: Marks) -> Marks:
        """What all agree on is confirmed, and the rest is proposed. `present` are the corpus's."""
        confirmed = {edges: mark for edges, mark in present.items() if mark.status.counts}
        sides = [*filter(None, [confirmed]), *self._sides.values()]
        marks = {edges: mark for edges, mark in present.items() if mark.status is Status.REJECTED}
        for edges in {edges for side in sides for edges in side}:
            said = [side[edges] for side in sides if edges in side]
            is_agreed = len(said) == len(sides) and len({each.referents for each in said}) == 1
            disputed = replace(said[0], status=Status.PROPOSED, becomes=Status.BY_HAND)
            marks[edges] = said[0] if is_agreed else disputed
        return marks

    def referents(self, marks: Marks, current: Edges) -> tuple[Marks, Sequence[Referents]]:
        theirs = (ids for _, edges, ids in self.note(current) if edges)
        return marks, list(dict.fromkeys([*theirs, *super().referents(marks, current)[1]]))

    def rivals(self, edges: Edges) -> Sequence[Edges]:
        """Those that overlap it, unless somebody has marked both."""
        near = {other for side in self._sides.values() for other in side if overlap(other, edges)}
        beside = {other for side in self._sides.values() if edges in side for other in side}
        return sorted(near - beside - {edges})

    def note(self, edges: Edges) -> Sequence[tuple[str, Edges | None, Referents]]:
        said: list[tuple[str, Edges | None, Referents]] = []
        for name, side in self._sides.items():
            near: dict[Edges, Mark] = {e: mark for e, mark in side.items() if overlap(e, edges)}
            said += [(name, e, near[e].referents or ()) for e in sorted(near)] or [(name, None, ())]
        return said
