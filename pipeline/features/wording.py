"""The speaker's words just before the phrase."""

from collections.abc import Sequence

from pipeline.discourse.disfluency import restart_length
from pipeline.discourse.roles import REACH, expected_role
from pipeline.discourse.units import SpeechSoFar
from pipeline.discourse.vocabulary import Token, Vocabulary, WordClass
from pipeline.features.values import Value

TURN_START = "<start>"


def lead_in(speech: SpeechSoFar, start: int, stop: int) -> list[Token]:
    """The last few words of a stretch, without fillers and without a false start at its end.

    The "the uh" before "the door" is as good as the phrase's own first word.
    """
    tokens = speech.tokens[max(start, stop - REACH) : stop]
    tokens = tokens[: len(tokens) - restart_length(tokens, ())]
    return [token for token in tokens if token.kind is not WordClass.DISFLUENCY]


def wording_features(
    speech: SpeechSoFar, starts_turn: bool, starts_unit: bool, vocabulary: Vocabulary
) -> dict[str, Value]:
    said = len(speech.tokens)
    turn_start = said if starts_turn else speech.turn_start
    unit_start = said if starts_unit else speech.unit_start
    turn, unit = lead_in(speech, turn_start, said), lead_in(speech, unit_start, said)
    verb = next((token for token in reversed(unit) if token.is_predicate), None)
    return {
        "word_before": _text(turn[-1:]),
        "second_word_before": _text(turn[-2:-1]),
        "class_before": str(turn[-1].kind) if turn else TURN_START,
        "second_class_before": str(turn[-2].kind) if len(turn) > 1 else TURN_START,
        "verb_before": verb.text if verb else None,
        "expected_role": str(expected_role(unit, vocabulary)),
        "unit_opening": _text(speech.tokens[unit_start : unit_start + 1] if unit else ()),
        "turn_opening": _text(speech.tokens[turn_start : turn_start + 1] if turn else ()),
        "words_in_unit": said - unit_start,
        "words_in_turn": said - turn_start,
    }


def _text(tokens: Sequence[Token]) -> str:
    return tokens[0].text if tokens else TURN_START
