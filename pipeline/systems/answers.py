"""Checks the table that a system's `predict` gave."""

import pandas as pd

from pipeline.corpus.frame import Frame
from pipeline.errors import input_error

# The columns that it may have, and their types.
ANSWERS = {
    "frame": str,
    "text": str,
    "pronoun": bool,
    "alternatives": str,
    "pronoun_chance": float,
    "miss": str,
}
_BESIDES = {"alternatives", "pronoun_chance", "miss"}
_RETURN = "Return a data frame with a row for each item and a column frame, text or pronoun."


def checked(answer: object, items: "pd.Index[str]", source: str) -> pd.DataFrame:
    """Indexed by `items`, in their order, and with plain values only."""
    if not isinstance(answer, pd.DataFrame):
        raise input_error(source, f"predict gave a {type(answer).__name__}", _RETURN)
    columns = set(answer.columns)
    if columns <= _BESIDES or columns - set(ANSWERS) or answer.shape != (len(items), len(columns)):
        cause = f"for {len(items)} items, predict gave {len(answer)} rows of {list(answer.columns)}"
        raise input_error(source, cause, _RETURN)
    if "miss" in columns and "text" not in columns:
        raise input_error(source, "predict gave a column miss without text", "Give both.")
    if answer.index.equals(pd.RangeIndex(len(items))):
        answer = answer.set_axis(items)
    elif set(answer.index) != set(items):
        remedy = "Index them by item, as situations.features is, or give them in its order."
        raise input_error(source, "the rows that predict gave cannot be matched to items", remedy)
    require_complete(answer, source)
    if "pronoun" in answer and not answer["pronoun"].isin([True, False]).all():
        raise input_error(source, "the column pronoun is not all True or False", "Make it so.")
    chances = pd.to_numeric(answer.get("pronoun_chance", pd.Series()), errors="coerce")
    if not chances.between(0, 1).all():
        raise input_error(source, "the column pronoun_chance is not all 0 to 1", "Make it so.")
    answer = answer.loc[items]
    return pd.DataFrame(
        {name: [*map(kind, answer[name])] for name, kind in ANSWERS.items() if name in answer},
        items,
    )


def require_complete(answer: pd.DataFrame, source: str) -> None:
    if len(lacking := answer.index[answer.isna().any(axis=1)]):
        cause = f"predict gave no answer for {len(lacking)} items, such as {lacking[0]}"
        raise input_error(source, cause, "Answer all: a score on some would not be comparable.")


def sayable(written: str) -> str:
    """The frame in its one spelling, or empty if it is none that can be said."""
    try:
        frame = Frame.parse("".join(written.lower().split()))
    except ValueError:
        return ""
    return str(frame) if frame.is_sayable else ""
