"""Feature values, and the families that they fall into."""

import math
from collections.abc import Mapping

Value = bool | int | float | str | None
Features = Mapping[str, Value]

# Each feature, with what it means for a reader of the trees.
HISTORY = {
    "mention_count": "earlier mentions of the referent",
    "chain_count": "those with no other referent mentioned since",
    "own_mention_count": "this speaker's earlier mentions of it",
    "set_mention_count": "earlier mentions of a set that holds it",
    "seconds_since": "seconds since its last mention",
    "words_since": "words since its last mention",
    "units_since": "utterance units begun since its last mention",
    "referents_since": "other referents mentioned since",
    "last_said_by": "who mentioned it last: self or other",
    "introduced_by": "who mentioned it first: self or other",
    "previous_frame": "the frame of its last mention",
    "second_previous_frame": "the frame of the mention before that",
    "previous_role": "the role of its last mention",
    "mentioned_in_turn": "whether it was mentioned in this turn",
    "referents_so_far": "how many referents have been mentioned",
    "own_last_frame": "this speaker's latest frame, for any referent",
    "own_last_description": "this speaker's latest frame that was no pronoun",
    "other_last_description": "another speaker's latest frame that was no pronoun",
    "own_bare_share": "the share of this speaker's descriptions without a determiner",
    "own_one_share": 'the share of this speaker\'s descriptions with "one"',
    "own_elision_share": "the share of this speaker's descriptions without a head",
}
SPACE = {
    "distance": "from the listener to the referent",
    "angle": "degrees off the listener's line of sight, positive to the left",
    "visible": "whether the listener can see the referent",
    "visible_distractors": "other objects in the listener's sight",
    "visible_same_category": "other objects of its category in sight",
    "seen_before": "whether it was in sight earlier",
}
WORDING = {
    "word_before": "the word before the phrase, or <start> at the start of a turn",
    "second_word_before": "the word before that",
    "class_before": "the class of the word before the phrase",
    "second_class_before": "the class of the word before that",
    "verb_before": "the unit's last verb so far",
    "expected_role": "the role that the unit's earlier words lead one to expect",
    "unit_opening": "the unit's first word",
    "words_in_unit": "words of the unit so far",
    "words_in_turn": "words of the turn so far",
    "turn_opening": "the turn's first word",
    "after_question": "whether another speaker's last word ended a question",
    "own_article_share": "the share of articles among this speaker's words",
}
REFERENT = {
    "category": "the referent's category",
    "name_words": "the number of words in its name",
    "speaker_role": "who speaks",
    "role": "the phrase's annotated role",
    "subject": "whether the phrase is annotated as the subject",
}
# Those that hold the corpus's own words, whatever these look like.
VERBATIM = (
    "word_before",
    "second_word_before",
    "verb_before",
    "unit_opening",
    "turn_opening",
    "category",
    "speaker_role",
)

FAMILIES = {"history": HISTORY, "space": SPACE, "wording": WORDING}


def object_feature(column: str) -> str:
    """The name of a feature that the corpus declares, which must not collide with ours."""
    return f"object_{column}"


def meaning_of(feature: str) -> str:
    declared = f"the referent's {feature.removeprefix(object_feature(''))} in the objects table"
    return (HISTORY | SPACE | WORDING | REFERENT).get(feature, declared)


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
    return number if abs(number) < 1e14 else math.nan


def as_level(value: Value) -> str:
    """The value as a category; the unknown is a category of its own."""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None or value != value else str(value)  # data frames have NaN for None
