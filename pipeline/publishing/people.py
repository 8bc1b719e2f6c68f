"""Tells who is meant by a name. A judge's trials may have passed through several people's hands."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pipeline.collect.answers import Answer, Sheet
from pipeline.collect.database import DATABASE, database_copy, hosted_sheets
from pipeline.collect.hosting.places import PLACE_COLUMNS, Place
from pipeline.design.keys import Key
from pipeline.errors import input_error

# A key's ID, and a judge.
_Judge = tuple[str, str]


@dataclass(frozen=True)
class Person:
    """Their hosted `places`, the `judge` whose files they returned, or one such `file` alone."""

    name: str
    places: Sequence[Place] = ()
    judge: _Judge | None = None
    file: Path | None = None


class People:
    """`returned` has the sheets of each file that someone sent."""

    def __init__(
        self, study: Path, keys: Sequence[Key], returned: Mapping[Path, Sequence[Sheet]]
    ) -> None:
        self._study, self._keys, self._returned = study, keys, returned
        self._hosted = {sheet.place: sheet for sheet in hosted_sheets(study)}
        self._savers = {saved: n for n, sheet in self._hosted.items() for saved in sheet.history}
        self.owners = {trial.trial: (key.id, trial.judge) for key in keys for trial in key.trials}

    def named(self, who: str) -> Person:
        """Raises if it may be several. It may be nobody, or only a name in a returned table."""
        if places := [place for place in self._places if who in (place.participant, _name(place))]:
            return Person(who, places)
        if file := next((p for p in self._returned if p.absolute() == Path(who).absolute()), None):
            answers = (answer for sheet in self._returned[file] for answer in sheet.answers)
            savers = {self._savers.get((each.trial, each.answered_at)) for each in answers}
            return Person(who, [place for place in self._places if place.id in savers], file=file)
        judges = [(k.id, j) for k in self._keys for j in k.judges if who in (j, f"{k.id}:{j}")]
        people = {person.name: person for judge in judges for person in self._holders(judge)}
        if who not in people and len(people) > 1:
            cause = f"this may be any of {len(people)} people: {', '.join(sorted(people))}"
            raise input_error(who, cause, "Name one of those.")
        return people.get(who) or next(iter(people.values()), Person(who))

    def gave(self, person: Person, answer: Answer, path: Path) -> bool:
        if saver := self._savers.get((answer.trial, answer.answered_at)):
            return saver in {place.id for place in person.places}
        is_judge = (
            person.judge is not None and self.owners.get(answer.trial.casefold()) == person.judge
        )
        return is_judge or path == person.file or person.name in answer.extra.values()

    def sent(self, person: Person, sheet: Sheet, path: Path) -> bool:
        """For a file without answers, which may still hold replies."""
        if holder := self._holder_with(sheet):
            return holder in person.places
        return path == person.file or (sheet.key, sheet.judge) == person.judge

    def answered(self, person: Person, is_counted: bool = False) -> set[str]:
        """The trials that they answered on the server."""
        sheets = filter(None, (self._hosted.get(place.id) for place in person.places))
        return {a.trial for s in sheets if not (is_counted and s.set_aside) for a in s.answers}

    @cached_property
    def _places(self) -> list[Place]:
        if not (self._study / DATABASE).exists():
            return []
        with database_copy(self._study) as copy:
            rows = copy.execute(f"SELECT {PLACE_COLUMNS} FROM places WHERE started_at IS NOT NULL")
            return [Place(*row) for row in rows]

    def _holder_with(self, sheet: Sheet) -> Place | None:
        """Whoever gave the server the same replies."""
        alike = (n for n, s in self._hosted.items() if (s.key, s.about) == (sheet.key, sheet.about))
        numbers = set(alike) if sheet.about else set()
        return next((p for p in self._places if p.id in numbers and p.judge == sheet.judge), None)

    def _holders(self, judge: _Judge) -> Iterator[Person]:
        """Files and a private link that is still open are one person's, unless replies differ."""
        sheets = {
            path: sheet
            for path, own in self._returned.items()
            for sheet in own
            if any(self.gave(Person("", judge=judge), answer, path) for answer in sheet.answers)
            or (not sheet.answers and self.sent(Person("", judge=judge), sheet, path))
        }
        places = [place for place in self._places if (place.key, place.judge) == judge]
        invited = [place for place in places if not (place.participant or place.released_at)]
        if (
            len({tuple(sorted(sheet.about.items())) for sheet in sheets.values() if sheet.about})
            > 1
        ):
            invited = []
            yield from (Person(str(path), file=path) for path in sheets)
        elif sheets or invited:
            yield Person(":".join(judge), invited, judge)
        yield from (Person(_name(place), [place]) for place in places if place not in invited)


def _name(place: Place) -> str:
    return place.participant or f"{place.key}:{place.judge}:{place.id}"
