import random

import msgspec
import pytest

from pipeline.corpus.dialog import Origin
from pipeline.discourse.analysis import analyse
from pipeline.discourse.segmenter import Segmenter
from pipeline.discourse.segmenter_training import learn_segmenter
from tests.analysing import SETTINGS, VOCABULARY, analysed
from tests.builders import make_dialog


def units(script, **options):
    analysis = analysed(script, **options)
    return " | ".join(analysis.dialog.text_of(unit) for unit in analysis.units)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("g: go left <0.8> the red door", "go left | the red door"),
        ("g: go to the <0.8> red door", "go to the red door"),
        ("g: go left <0.4> a bit", "go left a bit"),
        ("g: go left / f: this way / g: yes", "go left | this way | yes"),
        ("g: go left now the door", "go left | now the door"),
        ("g: okay so go left", "okay so go left"),
        ("g: go left and press it", "go left | and press it"),
        ("g: press the button it is red", "press the button | it is red"),
        ("g: press the button it's red", "press the button | it's red"),
        ("g: turn left the red door is open", "turn left | the red door is open"),
        ("g: you need to go left", "you need to go left"),
        ("g: do you see the open door", "do you see the open door"),
        ("g: take the door that you see", "take the door that you see"),
        ("g: the door . a button", "the door . | a button"),
        ("g: take [the red <0.9> door|D1]", "take the red door"),
    ],
)
def test_rules(script, expected):
    assert units(script) == expected


def test_a_typed_message_is_a_unit_and_has_no_pauses():
    assert units("g: the red / g: a door <0.3> here", typed=True) == "the red | a door here"


def test_annotated_units_win_and_rules_fill_their_gaps():
    found = analysed("g: {go left and press it} now stop then wait").units
    assert [(unit.first, unit.last, unit.origin) for unit in found] == [
        (0, 4, Origin.ANNOTATED),
        (5, 6, Origin.RULES),
        (7, 8, Origin.RULES),
    ]


@pytest.mark.parametrize(
    ("script", "role", "subject"),
    [
        ("g: [it|A] is red", "AGENT", True),
        ("g: [it's|A] red", "AGENT", True),
        ("g: is [it|A] red", "AGENT", True),
        ("g: press [it|A]", "PATIENT", False),
        ("g: go to [it|A]", "COMP", False),
        ("g: there is [a door|A]", "COMP", False),
        ("g: press the button near [it|A]", "ADJUNCT", False),
        ("g: [the red one|A]", "PATIENT", False),
        ("g: [it|A|PATIENT] is red", "PATIENT", False),
        ("g: press [it|A|COMP|subject]", "COMP", True),
    ],
)
def test_roles(script, role, subject):
    (reference,) = analysed(script).mentions
    assert (reference.role, reference.subject) == (role, subject)


def cued_dialogs(count, cue):
    """Units that only the word `cue` announces."""
    rng, words = random.Random(0), "red big door wall far".split()
    said = (
        " ".join(
            f"{{{cue} {' '.join(rng.choices(words, k=rng.randint(2, 4)))}}}" for _ in range(70)
        )
        for _ in range(count)
    )
    return [make_dialog(f"g: {text}", f"d{number}") for number, text in enumerate(said)]


def test_a_segmenter_that_beats_the_rules_cuts_the_other_dialogs():
    scores, segmenter = learn_segmenter(cued_dialogs(5, "voila"), SETTINGS, {"d4"})
    assert (scores.dialogs, scores.rules.f1) == (4, 0)
    assert scores.learned.f1 > 0.95 and scores.test[1].f1 > 0.95
    stored = msgspec.json.decode(msgspec.json.encode(segmenter), type=Segmenter)
    dialog = make_dialog("g: voila big door voila far red wall voila red door")
    found = analyse(dialog, SETTINGS, VOCABULARY, stored).units
    assert [(unit.first, unit.origin) for unit in found] == [(i, "learned") for i in (0, 3, 7)]


def test_the_rules_stay_where_they_are_not_beaten():
    scores, segmenter = learn_segmenter(cued_dialogs(3, "now"), SETTINGS)
    assert scores.rules.f1 == 1 and scores.learned and not segmenter


def test_nothing_is_learned_from_too_few_dialogs_or_from_test_dialogs():
    dialogs = cued_dialogs(4, "voila")
    assert learn_segmenter(dialogs, SETTINGS, {"d0", "d1"})[0].learned is None
    assert learn_segmenter(dialogs, SETTINGS, {d.name for d in dialogs})[0] is None
