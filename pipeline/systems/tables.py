"""A generator that ran elsewhere, and left a table of its texts."""

from pathlib import Path

import pandas as pd

from pipeline.discourse.phrases import Phrase, read_phrase
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import Problem, raise_errors
from pipeline.formats.tables import read_table
from pipeline.systems.protocol import Situations, System

MOST_NAMED = 5


class TextTable(System):
    def __init__(self, path: Path) -> None:
        self._path = path

    def predict(self, situations: Situations) -> pd.DataFrame:
        """It must have just these items. Scoring a system on only some would flatter it."""
        vocabulary, name = Vocabulary(situations.lexicon), self._path.name
        items = situations.features.index
        phrases: dict[str, Phrase] = {}
        texts, problems = {}, []
        for row in read_table(self._path, required=("item", "text")).rows:
            item, where = row.text("item"), f"line {row.line}"
            phrase = read_phrase(row.text("text").split(), vocabulary, ())
            if not phrase.words:
                problems.append(Problem(name, f"{item} has no text", "Give it a phrase.", where))
            elif phrases.get(item, phrase) != phrase:
                problems.append(Problem(name, f"{item} has two texts", "Keep one.", where))
            phrases[item], texts[item] = phrase, row.text("text")
        for fault, odd in (
            ("are no test targets", set(texts) - set(items)),
            ("of contexts.jsonl have no row", set(items) - set(texts)),
        ):
            if odd:
                cause = f"{len(odd)} items {fault}, such as {', '.join(sorted(odd)[:MOST_NAMED])}"
                remedy = "Generate a text for each item of contexts.jsonl as it is now."
                problems.append(Problem(name, cause, remedy))
        raise_errors(problems)
        return pd.Series(texts).to_frame("text")

    def describe(self) -> str:
        return "The frames of an external system were derived from its texts."
