"""Round trips of generated annotations, and parsers fed with damaged files."""

import os
import random
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from pipeline.errors import SiturefError
from pipeline.formats.annotations import read_annotation
from pipeline.formats.anvil import Annotation, Element, Track, TrackType, read_anvil, write_anvil
from pipeline.formats.anvil.writer import AnvilWriter
from pipeline.formats.anvil_spec import read_spec, write_spec
from pipeline.formats.conversion import write_annotation
from tests.formats.outputs import OUTPUTS
from tests.formats.samples import ALIGNMENTS, ANVIL, SPEC, aligned, eaf, symbolic, tier

TEXT = st.text("ab é<&>\"'=,;!\n\t[]0.-😀", min_size=1, max_size=8).map(str.strip).filter(bool)
NAMES = st.sampled_from(["role", "Role", "start", "two words", "é"])
VALUES = st.builds(lambda token, more: {"token": token, **more}, TEXT, st.dictionaries(NAMES, TEXT))
INTERVALS = st.lists(st.tuples(st.integers(0, 5000), st.integers(1, 900), VALUES), min_size=1)


@st.composite
def annotations(draw):
    times = st.floats(0, 1e5)
    links = st.dictionaries(st.just("to"), st.just((("t0", 0),)))
    elements = tuple(
        Element(n, *sorted(draw(st.tuples(times, times))), draw(VALUES), links=draw(links))
        for n in range(draw(st.integers(1, 4)))
    )
    tracks = [Track("t0", TrackType.PRIMARY, elements)]
    for number in range(1, draw(st.integers(1, 4))):
        parent = draw(st.sampled_from(tracks))
        index = st.integers(0, len(parent.elements) - 1)
        edges = draw(st.lists(st.tuples(index, index).map(sorted), min_size=1, max_size=3))
        tracks.append(Track.span(f"t{number}", parent, [(*at, draw(VALUES)) for at in edges]))
    head = draw(TEXT), draw(st.lists(TEXT, max_size=2)), draw(st.dictionaries(TEXT, TEXT))
    return Annotation.of(draw(st.permutations(tracks)), *head)


@given(annotations())
def test_an_annotation_reads_back_equal(scratch, annotation):
    write_anvil(annotation, scratch / "d.anvil")
    read = read_anvil(scratch / "d.anvil")
    assert (read.spec, read.video, read.info) == (
        annotation.spec,
        annotation.video,
        annotation.info,
    )
    assert list(read.tracks) == list(annotation.tracks)
    for name, track in read.tracks.items():
        elements = tuple(replace(each, line=0) for each in track.elements)
        assert Track(name, track.type, elements, track.ref) == annotation.tracks[name]


@given(annotations(), st.data())
def test_saving_again_gives_the_bytes_of_a_first_save(scratch, annotation, data):
    writer, tracks = AnvilWriter(scratch), dict(annotation.tracks)
    for _ in range(5):
        now = Annotation.of(tracks.values())
        assert writer.to_bytes(now) == AnvilWriter(scratch).to_bytes(now)
        elements = list(tracks["t0"].elements)
        at = data.draw(st.integers(0, len(elements) - 1))
        changed = replace(elements[at], attributes=data.draw(VALUES))
        elements[at : at + 1] = data.draw(st.sampled_from([[changed], [elements[at]] * 2]))
        tracks["t0"] = Track("t0", TrackType.PRIMARY, tuple(elements))


@pytest.mark.parametrize("suffix", [".TextGrid", ".eaf", ".csv"])
@given(INTERVALS)
def test_overlapping_elements_and_their_attributes_survive(scratch, suffix, intervals):
    def content(track):
        return sorted((e.start, e.end, sorted(e.attributes.items())) for e in track.elements)

    track = Track.primary("g", [(at / 1000, (at + ms) / 1000, v) for at, ms, v in intervals])
    write_annotation(Annotation.of([track]), scratch / f"d{suffix}")
    (read,) = read_annotation(scratch / f"d{suffix}").tracks.values()
    assert content(read) == content(track)


SEEDS = {
    **ALIGNMENTS,
    **{name: OUTPUTS[name] for name in ("mfa.json", "whisper-cpp-full.json", "mfa.csv")},
    **{name: OUTPUTS[name] for name in ("faster-whisper-tuples.json", "gentle.csv", "elan.txt")},
    "elan-columns.txt": OUTPUTS["elan-columns.txt"],
    "d.anvil": ANVIL,
    "spec.xml": SPEC,
    "child.eaf": eaf(
        [0, None, 900],
        tier("top", aligned("all", 0, 2)),
        tier("timed", aligned("a", 0, 1), aligned("b", 1, 2), parent="top"),
        tier("parts", symbolic("x", "a"), symbolic("y", "a", after="x"), parent="timed"),
    ),
}
JUNK = [
    *"\"'<>&,;*\n\t\0\x07-[]{}²",
    *["", "", "0", "-1", "1e308", "-1e308", "1e999", "nan", "null", "9" * 5000, "\\ud800"],
]


def damage(text, rng):
    pieces = re.split(r"([\w.]+)", text) if rng.random() < 0.7 else text.splitlines(keepends=True)
    for _ in range(rng.randint(1, 3)):
        pieces[rng.randrange(len(pieces))] = rng.choice(rng.choice([JUNK, pieces]))
    data = bytearray("".join(pieces).encode(rng.choice(["utf-8", "utf-8", "utf-16"])))
    if data and rng.random() < 0.1:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return data


@pytest.mark.parametrize("name", SEEDS)
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, name):
    rng, path, outcomes = random.Random(name), tmp_path / name, set()
    for _ in range(int(os.environ.get("SITUREF_FUZZ_RUNS", 300))):
        path.write_bytes(damage(SEEDS[name], rng))
        try:
            read = read_spec(path) if name == "spec.xml" else read_annotation(path)
        except SiturefError as error:
            assert {problem.file for problem in error.problems} == {str(path)}
            outcomes.add("refused")
            continue
        outcomes.add("read")
        if name == "spec.xml":
            write_spec(read, path)
            assert list(read_spec(path).tracks) == list(read.tracks)
            continue
        target = tmp_path / f"out{rng.choice(['.anvil', '.TextGrid', '.eaf', '.csv'])}"
        target.unlink(missing_ok=True)
        with suppress(SiturefError):
            write_annotation(read, target)
        if target.exists():
            read_annotation(target)
    assert outcomes == {"read", "refused"}
