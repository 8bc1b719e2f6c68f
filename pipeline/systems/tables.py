"""A generator that ran elsewhere, and left a table of its texts or frames."""

from pathlib import Path

import pandas as pd

from pipeline.discourse.phrases import read_phrase
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import Problem, input_error, raise_errors
from pipeline.formats.tables import read_table
from pipeline.systems.answers import sayable
from pipeline.systems.debris import REMEDY, without_debris
from pipeline.systems.protocol import Situations, System

MOST_NAMED = 5
_REMEDIES = {
    "text": "Give it a phrase.",
    "frame": "Write one that can be said, such as the/noun/+ or none/it/-.",
}


class TableSystem(System):
    def __init__(self, path: Path) -> None:
        self._path = path

    def predict(self, situations: Situations) -> pd.DataFrame:
        """It must have just these items. Scoring a system on only some would flatter it."""
        vocabulary, name = Vocabulary(situations.lexicon), self._path.name
        items, table = situations.features.index, read_table(self._path, required=("item",))
        self._column = column = next(filter(table.columns.__contains__, _REMEDIES), "")
        if not column:
            cause = f"no column text or frame; the header has {', '.join(table.headers)[:200]}"
            raise input_error(name, cause, "Name the columns item,text or item,frame.")
        meanings: dict[str, object] = {}
        answers, problems = {}, []
        for row in table.rows:
            item, where = row.text("item"), f"line {row.line}"
            answers[item] = row.text(column)
            try:
                answer = without_debris(answers[item])
            except ValueError as error:
                problems.append(Problem(name, f"the {column} of {item} {error}", REMEDY, where))
                continue
            if column == "text":
                phrase = read_phrase(answer.split(), vocabulary, ())
                meaning: object = phrase.words and phrase
            else:
                meaning = answers[item] = sayable(answer)
            if not meaning:
                problems.append(Problem(name, f"{item} has no {column}", _REMEDIES[column], where))
            elif meanings.get(item, meaning) != meaning:
                problems.append(Problem(name, f"{item} has two {column}s", "Keep one.", where))
            meanings[item] = meaning
        if (more := len(problems) - MOST_NAMED) > 0:
            problems[MOST_NAMED:] = [Problem(name, f"{more:,} more rows are at fault", "Mend all.")]
        for fault, odd in (
            ("are no test targets", set(answers) - set(items)),
            ("of contexts.jsonl have no row", set(items) - set(answers)),
        ):
            if odd:
                cause = f"{len(odd)} items {fault}, such as {', '.join(sorted(odd)[:MOST_NAMED])}"
                remedy = f"Generate a {column} for each item of contexts.jsonl as it is now."
                problems.append(Problem(name, cause, remedy))
        raise_errors(problems)
        return pd.Series(answers).to_frame(column)

    def describe(self) -> str:
        derived = ", from which its frames were derived" if self._column == "text" else ""
        return f"It ran elsewhere, and gave a {self._column} for each test target{derived}."
