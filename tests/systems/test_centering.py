import pytest

from pipeline.evaluation.predictions import predicted
from pipeline.systems.rules import Centering
from tests.analysing import LINEUP, corpus_of, targets
from tests.builders import make_dialog


def unit(text):
    pairs = (item.split(":") for item in text.split())
    return "{see " + " ".join(f"[the door|{referent}|{role}]" for referent, role in pairs) + "}"


@pytest.mark.parametrize(
    ("prior", "current", "expected"),
    [
        ("a:COMP b:AGENT", "a:AGENT b:COMP", "b"),
        ("a:ADJUNCT b:COMP c:PATIENT", "a:AGENT b:AGENT c:ADJUNCT", "c"),
        ("a:AGENT b:ADJUNCT", "b:AGENT", "b"),
        ("b:COMP a:COMP", "a:AGENT b:COMP", "b"),
        ("a:AGENT", "b:AGENT", None),
        ("", "a:AGENT", None),
    ],
)
def test_backward_center(prior, current, expected):
    found = targets(f"g: {unit(prior)} {unit(current)}")
    assert {t.mention.referent for t in found if t.is_center} == {expected} - {None}


SEEN = "g: {see [a door|D|PATIENT] by [a button|B|ADJUNCT]}"


@pytest.mark.parametrize(
    ("script", "pronouns"),
    [
        (f"{SEEN} {{[it|D|AGENT|subject] is red}}", [False, False, True]),
        (f"{SEEN} {{open [it|D|PATIENT]}}", [False, False, False]),
        (f"{SEEN} {{[it|D|AGENT] is red}}", [False, False, False]),
        (f"{SEEN} {{[it|B|AGENT|subject] opens [that|D|PATIENT]}}", [False] * 4),
        (f"{SEEN} {{[it|B|AGENT|subject] is red}}", [False, False, True]),
        (f"{SEEN} / f: {{okay}} {{uh mhm}} / g: {{[it|D|AGENT|subject] is}}", [False, False, True]),
        (f"{SEEN} / f: {{wait a bit}} / g: {{[it|D|AGENT|subject] is}}", [False] * 3),
        (f"{SEEN} / f: {{[it|D|AGENT|subject] is red}}", [False, False, True]),
        ("g: {see [both|D,B|PATIENT]} {[it|D|AGENT|subject] is red}", [False]),
        (
            "g: {[you|f|AGENT] see [a door|D|COMP]} {[it|D|AGENT|subject] at [you|f|COMP]} / f: oh",
            [False, True],
        ),
        ("g: you see [a door|D] and [it|D] is red", [False, True]),
    ],
)
def test_only_the_backward_center_in_subject_position_is_a_pronoun(script, pronouns):
    chosen = predicted(LINEUP["centering"], Centering(0), corpus_of([make_dialog(script)]))
    assert list(chosen["pronoun"]) == pronouns
