import os
from pathlib import Path

import pytest

from pipeline.corpus.frame import Det, Head, Mod, Role
from pipeline.errors import Severity, SiturefError
from pipeline.formats.anvil import Annotation, Track
from pipeline.formats.anvil_spec import check_against_spec, read_spec, spec_candidates, write_spec
from pipeline.resources import ANVIL_SPECS
from tests.formats.samples import SPEC, xml_content


@pytest.fixture
def spec(saved):
    return read_spec(saved("spec.xml", SPEC))


def test_groups_are_flattened_and_value_sets_resolved(spec):
    assert list(spec.tracks) == ["wave", "g.words", "g.units"]
    attributes = spec.attributes_of(spec.tracks["g.words"])
    assert (attributes["role"].values, attributes["hand"].values) == (("AGENT",), ("left",))
    assert "note" in attributes


def test_reading_then_writing_loses_nothing(spec, tmp_path):
    write_spec(spec, tmp_path / "out.xml")
    assert xml_content(tmp_path / "out.xml") == xml_content(tmp_path / "spec.xml")


def test_a_faithful_annotation_has_no_problem(spec):
    values = {"token": "a", "role": "AGENT", "loud": "true", "sure": "5", "note": "x"}
    words = Track.primary("g.words", [(0, 1, values)])
    annotation = Annotation.of([words, Track.span("g.units", words, [(0, 0, {})])])
    assert check_against_spec(annotation, spec, "d.anvil") == []


def test_every_violation_is_reported(spec):
    wrong = {"role": "BOSS", "loud": "very", "sure": "6", "after": "x", "hand": "up", "new": "1"}
    tracks = [
        Track.primary("g.words", [(0, 1, wrong), (1, 2, {"new": "2"})]),
        Track.primary("g.units", []),
        Track.primary("other", []),
    ]
    problems = check_against_spec(Annotation.of(tracks), spec, "d.anvil")
    errors = [each.cause.split()[0] for each in problems if each.severity is Severity.ERROR]
    assert errors == ["role", "loud", "sure", "after", "hand", "its"]
    assert [each.where for each in problems if each.severity is Severity.WARNING] == [
        "element 0, track 'g.words', 0.00-1.00 s",
        "track 'other'",
    ]


def test_a_track_declared_twice_is_refused(saved):
    with pytest.raises(SiturefError, match=r"'g\.words' is declared twice"):
        read_spec(saved("spec.xml", SPEC.replace('name="units"', 'name="words"')))


@pytest.mark.parametrize(
    ("named", "expected"),
    [
        ("", []),
        ("s.xml", ["c/s.xml"]),
        ("..\\specs\\s.xml", ["c/../specs/s.xml", "c/s.xml"]),
        ("C:/anvil/s.xml", ["C:/anvil/s.xml", "c/s.xml"][os.name != "nt" :]),
        ("\\\\share\\anvil\\s.xml", ["c/s.xml"]),
        ("file:///anvil/s.xml", ["c/s.xml"]),
    ],
)
def test_where_a_spec_is_looked_for(named, expected):
    found = spec_candidates(Annotation({}, spec=named), Path("c/d.anvil"))
    assert found == [Path(each) for each in expected]


def test_the_shipped_spec_offers_the_values_that_situref_knows():
    sets = read_spec(ANVIL_SPECS / "corpus.xml").value_sets
    assert sets == {kind.__name__.lower(): tuple(kind) for kind in (Det, Head, Mod, Role)}
