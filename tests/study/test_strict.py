"""The strict protocol's bundles, design and audit, and the blindness check."""

import re
from collections import Counter
from dataclasses import replace

import pytest
import soundfile
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import binomtest

from pipeline.corpus.dialog import Recordings
from pipeline.corpus.scene import Pose, SceneObject
from pipeline.corpus.settings import Settings
from pipeline.errors import SiturefError
from pipeline.media import mp4
from pipeline.media.cuts import Cuts
from pipeline.study import blinding
from pipeline.study.audit.study import key_faults
from pipeline.study.blindness import Guesses
from pipeline.study.design import ATTENTION_CHECKS, design_key
from pipeline.study.guessers import check_blindness
from pipeline.study.items import gather_stimuli
from pipeline.study.keys import Protocol
from tests.analysing import SETTINGS, cast
from tests.builders import make_dialog, worded
from tests.media.builders import noise, write_video
from tests.study.builders import exported_study
from tests.study.test_design import grouped
from tests.study.test_selection import dialogs

SCRIPT = (
    "g: press [the red <{}> button|B1] now <0.4> and [that <{}> door|D1] / f: okay / g: [it|B1]"
)
THINGS = [SceneObject("B1", "button", 1, 1), SceneObject("D1", "door", 2, 1)]


def sent(folder, pauses, **options):
    """All that judges get, but for the IDs and the noise that stands for speech."""
    walk = [Pose(0, 0, 0, 0), *(Pose(20 + at, at, 0, 0) for at in range(3))]
    dialog = make_dialog(SCRIPT.format(*pauses), objects=THINGS, poses=walk)
    out, found = exported_study(folder, [dialog], **options).out, {}
    for path in (*out.glob("bundles/**/*.*"), *out.glob("clips/*")):
        name = path.relative_to(out).as_posix()
        if path.suffix == ".wav":
            found[name] = soundfile.info(path).frames
        else:
            text = path.read_bytes().replace(b"\0", b"")
            found[name] = re.sub(rb"\b(t[0-9a-f]{12}|k[0-9a-f]{10})\b", b"", text)
    return found


@pytest.mark.parametrize(
    ("protocol", "audio", "is_blind"),
    [
        ("strict", True, True),
        ("strict", False, True),
        ("paper", False, True),
        ("paper", True, False),
    ],
)
def test_nothing_sent_varies_with_a_phrases_length(tmp_path, protocol, audio, is_blind):
    short, long = (
        sent(tmp_path / str(pauses), pauses, audio=audio, protocol=protocol)
        for pauses in ((0, 0.1), (0.437, 1.9))
    )
    assert (short == long) == is_blind


def test_the_audit_finds_words_on_the_corpuss_clock(tmp_path, monkeypatch):
    def unmoved(stimulus):
        return transcript(replace(stimulus, cuts=Cuts()))

    transcript = blinding.blanked_transcript
    monkeypatch.setattr(blinding, "blanked_transcript", unmoved)
    with pytest.raises(SiturefError, match="not those of the cut recording"):
        exported_study(tmp_path, [make_dialog(SCRIPT.format(0, 1))], audio=True, protocol="strict")


def test_the_audit_finds_a_picture_that_is_not_held(tmp_path, monkeypatch):
    (tmp_path / "corpus").mkdir()
    write_video(tmp_path / "corpus" / "v.mp4", sound=noise(3, 48_000)[:, 0] / 2)
    options = {"recordings": {"d01": Recordings(video="v.mp4")}, "protocol": "strict"}
    dialog = make_dialog("g: [it|B1] now")
    exported_study(tmp_path, [dialog], **options)
    monkeypatch.setattr(mp4, "_spliced", lambda frames, *_: frames)
    with pytest.raises(SiturefError, match="the picture moves"):
        exported_study(tmp_path, [dialog], out="again", **options)


@pytest.mark.parametrize("twin", ["d02.wav", "d02.flac"])
def test_dialogs_with_one_recording_lose_each_others_phrases(tmp_path, twin):
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    sound = noise(12, 8000) * noise(12, 2).repeat(4000, axis=0)
    for name in ("d01.wav", twin):
        soundfile.write(corpus / name, sound, 8000)
    soundfile.write(corpus / "d03.wav", sound[::-1], 8000)
    scripts = {"d01": "g: [it|B1]", "d02": "g: <5> [it|B1]", "d03": "g: <8> [it|B1]"}
    files = {"d01": "d01.wav", "d02": twin, "d03": "d03.wav"}
    study = exported_study(
        tmp_path,
        [make_dialog(script, name) for name, script in scripts.items()],
        recordings={name: Recordings(file) for name, file in files.items()},
    )
    silent = {}
    for path in study.bundle().glob("media/*"):
        heard = soundfile.read(path)[0]
        silent[path.stem] = [not heard[at * 8000 : at * 8000 + 2400].any() for at in (1, 6, 9)]
    assert silent == {"d01": [1, 1, 0], "d02": [1, 1, 0], "d03": [0, 0, 1]}
    assert sum("d01 has the same recording as d02" in w.cause for w in study.warnings) == 1


@pytest.mark.parametrize(("margin", "is_warned"), [(0.02, True), (0.2, False)])
def test_a_margin_too_narrow_for_the_word_times_is_warned_of(tmp_path, margin, is_warned):
    """The speech goes on for 0.15 s after each word's end."""
    dialog = make_dialog("g: " + " <1.7> ".join(["[it|B1]"] * 4))
    sound = noise(10, 8000) / 1000
    for start in (1, 3, 5, 7):
        sound[start * 8000 : start * 8000 + 3600] *= 500
    (tmp_path / "corpus").mkdir()
    soundfile.write(tmp_path / "corpus" / "d.wav", sound, 8000)
    settings = replace(SETTINGS, silence=replace(SETTINGS.silence, margin=margin))
    dialog, recordings = replace(dialog, recognised_in="d.json"), {"d01": Recordings("d.wav")}
    warnings = exported_study(tmp_path, [dialog], recordings=recordings, settings=settings).warnings
    for cause in ("speech runs on beyond the silence at 4 of the 8", "a recogniser's times"):
        assert any(cause in warning.cause for warning in warnings) == is_warned


texts = st.tuples(*[st.sampled_from("ab")] * 2, st.sampled_from("abc"))


@given(st.lists(texts, min_size=1, max_size=60), st.integers(4, 25), st.integers())
def test_only_differing_pairs_are_sent_and_a_few_checks(said, judges, seed):
    assume(any(len(set(each)) > 1 for each in said))
    items = dialogs(a=len(said) // 2, b=len(said) - len(said) // 2)
    wordings = {item.id: worded(*each) for item, each in zip(items, said, strict=True)}
    key = design_key(items, wordings, judges, seed, "trees", False, Protocol.STRICT)
    differing = [trial for trial in key.trials if trial.text_1 != trial.text_2]
    assert len(differing) == sum(2 * (h != s) + (s != r) + (h != r) for h, s, r in said)
    assert len(key.trials) + Counter(key.unsent).total() == 4 * len(items)
    loads = grouped(key.trials, lambda trial: trial.judge).values()
    assert max(map(len, loads)) - min(map(len, loads)) <= 1
    assert all(len({trial.item for trial in load}) == len(load) for load in loads)
    (checks,) = {sum(trial.text_1 == trial.text_2 for trial in load) for load in loads}
    assert checks <= ATTENTION_CHECKS
    assert not list(key_faults(key))


def test_each_judge_gets_attention_checks_and_all_ties_is_an_error():
    items = dialogs(a=80)
    wordings = {item.id: worded("it", "it" if item.first % 2 else "that", "a") for item in items}
    key = design_key(items, wordings, 10, 0, "trees", False, Protocol.STRICT)
    assert sum(trial.text_1 == trial.text_2 for trial in key.trials) == 10 * ATTENTION_CHECKS
    assert key.unsent == {"system_vs_human": 50}
    with pytest.raises(SiturefError, match="nothing to judge"):
        design_key(items, dict.fromkeys(wordings, worded(*"aaa")), 4, 0, "", False, Protocol.STRICT)


def test_the_guessers_find_what_a_design_gives_away():
    script = "g: " + " then then ".join(["[the old wooden hatch|D1]", "[it|D1]"] * 20)
    dialog = make_dialog(script, objects=THINGS, poses=[Pose(0, 0, 0, 0)])
    found = cast(dialog)
    items, materials = [item for item, _ in found], {item.id: each for item, each in found}
    wordings = {
        name: worded(" ".join(each.spoken.words), "that door", "that door")
        for name, each in materials.items()
    }
    key = design_key(items, wordings, 4, 0, "trees", False)

    def checked(recordings):
        stimuli = gather_stimuli(items, {"d01": dialog}, {"d01": recordings})
        return check_blindness(key, stimuli, materials, Settings().lexicon)

    heard, read = checked(Recordings("d.wav")), checked(Recordings())
    assert (heard.own_words, heard.control.own_words.share) == (Guesses(20, 20), 1)
    assert heard.control.gap_length.share == 1
    assert read.control.gap_length.share == 0.5
    assert "--protocol strict" in "".join(heard.summary_lines())


@pytest.mark.parametrize(
    ("decided", "found", "does_well"),
    [(0, 0, False), (5, 4, False), (100, 60, False), (100, 61, True)],
)
def test_a_guesser_does_well_above_three_in_five_and_beyond_chance(decided, found, does_well):
    assert Guesses(decided, found).does_well == does_well
    if decided:
        wilson = binomtest(found, decided).proportion_ci(method="wilson")
        assert Guesses(decided, found).interval == pytest.approx(tuple(wilson), abs=1e-4)
