"""Feature values, and the families that they fall into."""

import math
from collections.abc import Mapping

Value = bool | int | float | str | None
Features = Mapping[str, Value]

HISTORY = (
    "mention_count",
    "chain_count",
    "own_mention_count",
    "set_mention_count",
    "seconds_since",
    "words_since",
    "units_since",
    "referents_since",
    "last_said_by",
    "introduced_by",
    "previous_frame",
    "second_previous_frame",
    "previous_role",
    "mentioned_in_turn",
    "referents_so_far",
    "own_last_frame",
    "own_last_description",
    "other_last_description",
    "own_bare_share",
    "own_one_share",
    "own_elision_share",
)
SPACE = (
    "distance",
    "angle",
    "visible",
    "visible_distractors",
    "visible_same_category",
    "seen_before",
)
WORDING = (
    "word_before",
    "second_word_before",
    "class_before",
    "second_class_before",
    "verb_before",
    "expected_role",
    "unit_opening",
    "words_in_unit",
    "words_in_turn",
    "turn_opening",
    "after_question",
    "own_article_share",
)
REFERENT = ("category", "name_words", "speaker_role", "role", "subject")
# Those that hold the corpus's own words, whatever these look like.
VERBATIM = (
    *("word_before", "second_word_before", "verb_before", "unit_opening", "turn_opening"),
    *("category", "speaker_role"),
)

FAMILIES = {"history": HISTORY, "space": SPACE, "wording": WORDING}


def object_feature(column: str) -> str:
    """The name of a feature that the corpus declares, which must not collide with ours."""
    return f"object_{column}"


def feature_names(declared: tuple[str, ...]) -> tuple[str, ...]:
    return (*HISTORY, *SPACE, *WORDING, *REFERENT, *map(object_feature, declared))


def as_number(value: Value) -> float:
    """NaN for what is unknown or no number. A declared column's numbers arrive as text."""
    if value is None or isinstance(value, bool):
        return math.nan
    try:
        number = float(value)
    except ValueError:
        return math.nan
    return number if abs(number) < 1e12 else math.nan


def as_level(value: Value) -> str:
    """The value as a category; the unknown is a category of its own."""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None or value != value else str(value)  # data frames have NaN for None
