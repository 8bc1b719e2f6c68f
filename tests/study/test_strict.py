"""The strict protocol's bundles, design and audit, and the blindness check."""

import re
from collections import Counter
from dataclasses import replace

import pytest
import soundfile
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import binomtest

from pipeline.audit.study import key_faults
from pipeline.audit.words import Allowed
from pipeline.corpus.dialog import Dialog, Recordings, in_order
from pipeline.corpus.scene import Pose, Scene, SceneObject
from pipeline.corpus.settings import Settings
from pipeline.design import blinding, silencing
from pipeline.design.items import Stimulus, gather_stimuli
from pipeline.design.keys import Protocol
from pipeline.design.trials import design_key
from pipeline.errors import SiturefError
from pipeline.media import mp4
from pipeline.media.cuts import Cuts, Gap
from pipeline.media.levels import measure
from pipeline.questions.prefer.audit import Guesses, Verdict, check_blindness
from pipeline.questions.prefer.trials import ATTENTION_CHECKS
from pipeline.span import Span
from tests.analysing import SETTINGS, cast, items
from tests.builders import make_dialog, worded
from tests.media.builders import noise, soundtrack, write_video
from tests.study.builders import exported_study, page_data
from tests.study.test_design import grouped
from tests.study.test_export import clip_rows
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
        elif path.parent.name == "anvil":
            found[name] = measure(path), len(soundtrack(path)[0])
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
    monkeypatch.setattr("pipeline.bundle.dialogs.blanked_transcript", unmoved)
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


@pytest.mark.parametrize("protocol", ["paper", "strict"])
@pytest.mark.parametrize("audio", [False, True])
def test_nothing_shows_whether_a_verb_was_a_clitic(tmp_path, protocol, audio):
    """All three last equally long, which is the one thing that the paper's protocol shows."""
    shown = []
    for said in ("[it's|B1]", "[it|B1] 's", "[it|B1] is"):
        dialog = make_dialog(f"g: so {said} red")
        *opening, last = dialog.words["g"]
        opening[-1] = replace(opening[-1], span=Span(opening[-1].span.start, 1.9))
        dialog = replace(dialog, words={"g": (*opening, replace(last, span=Span(1.9, 2.2)))})
        item = replace(cast(dialog)[0][0], left_out="")
        study = exported_study(
            tmp_path / said, [dialog], audio=audio, protocol=protocol, items=[item]
        )
        page = page_data(study.bundle())
        heard = [soundfile.read(file)[0].tolist() for file in study.bundle().glob("media/*")]
        shown.append((page["dialogs"], [clip_rows(study)[0]["context"]], heard))
    assert shown[0] == shown[1] == shown[2]
    assert shown[0][1] == ["g: so [[B1]] is red"]


OVERLAP = "g: press [the red button|B1] right now / f: the red button okay"


def overlapping(seconds):
    """The follower speaks that much sooner."""
    dialog = make_dialog(OVERLAP, objects=THINGS)
    early = tuple(replace(w, span=w.span.shifted(-seconds)) for w in dialog.words["f"])
    return replace(dialog, words={**dialog.words, "f": early})


@pytest.mark.parametrize("protocol", ["paper", "strict"])
def test_crosstalk_on_the_other_tier_is_blanked_too(tmp_path, protocol):
    dialog = overlapping(2.2)
    study = exported_study(tmp_path, [dialog], audio=True, protocol=protocol, items=items(dialog))
    (shown,) = page_data(study.bundle())["dialogs"]
    words = [token[2] for turn in shown["turns"] for token in turn["tokens"]]
    assert sorted(words) == ["B1", "now", "okay", "press", "right"]


@pytest.mark.parametrize("audio", [False, True])
@pytest.mark.parametrize("seconds", [0, 0.9, 1.5, 2.75])
def test_a_trial_ends_before_the_reply(tmp_path, seconds, audio):
    study = exported_study(tmp_path, [overlapping(seconds)], audio=audio, protocol="strict")
    row = clip_rows(study)[0]
    assert row["context"].endswith("[[B1]] right now")
    # Whatever the follower began before the gap is context.
    assert row["context"].count("f: ") == (seconds == 2.75)
    if audio:
        page = page_data(study.bundle())
        trial, turns = page["trials"][0], page["dialogs"][0]["turns"]
        replies = [t for turn in turns if turn["speaker"] == "f" for t in turn["tokens"]]
        reply = min(start for start, end, _, _ in [*replies, (9, 9, "", 0)] if end > trial["end"])
        assert trial["end"] <= trial["until"] <= max(reply, trial["end"])
        after = soundfile.info(study.out / "clips" / row["clip"]).duration - float(row["gap_end"])
        assert after == pytest.approx(trial["until"] - trial["end"], abs=0.002)


SAID = st.sampled_from(["so", "red", "is", "<0.6>", "[it|B1]", "[it's|D1]", "[the red door|D1]"])


@given(st.lists(SAID, max_size=12), st.lists(SAID, max_size=12), st.floats(0, 1), st.floats(0, 0.4))
def test_however_speakers_overlap_no_reply_is_given_and_no_word_moved(one, other, delay, widening):
    first, second = (
        make_dialog(f"{who}: so {' '.join(said)}") for who, said in (("g", one), ("f", other))
    )

    def late(part):
        return replace(part, span=part.span.shifted(round(delay, 2)))

    words = {"f": tuple(map(late, second.words["f"])), **first.words}
    mentions = in_order([*first.mentions, *map(late, second.mentions)])
    dialog = Dialog("d01", words, mentions, scene=Scene(tuple(THINGS)))
    chosen = [item for item in items(dialog) if not item.left_out]
    assume(chosen)
    wide = [replace(item, gap=item.gap.padded(round(widening, 2))) for item in chosen]
    own = tuple(silencing._apart(wide))
    cuts = Cuts.of((Gap(item.gap, item.phrase.start) for item in own), 0.05, 1.0)
    stimulus = Stimulus(dialog, Recordings("d.wav"), own, cuts, hides_replies=True)
    transcript, read = blinding.blanked_transcript(stimulus), {}
    for turn in transcript.turns:
        shown = [(w.span.start, w.span.end, blinding.written(w)) for w in turn.words]
        read.setdefault(turn.speaker, []).extend(shown)
    assert not list(Allowed(stimulus, hides_targets=False).faults(read))
    assert len(set(cuts.silences)) == len(own)
    for item in own:
        (number, _), blank = transcript.places[item.id], transcript.blank_of(item.id).span
        for at, turn in enumerate(transcript.turns):
            for word in turn.words if turn.speaker != item.speaker else ():
                assert (at < number) == (word.span.start < blank.start)
                if at > number and word.span.end > blank.end + 0.002:
                    assert transcript.played_until(item.id) <= max(word.span.start, blank.end)


def test_the_audit_finds_a_reply(tmp_path, monkeypatch):
    monkeypatch.setattr(blinding.Transcript, "played_until", lambda *_: 99.0)
    with pytest.raises(SiturefError, match="what another speaker says after its gap"):
        exported_study(tmp_path, [overlapping(0)], protocol="strict")


texts = st.tuples(*[st.sampled_from("ab")] * 2, st.sampled_from("abc"))


@given(st.lists(texts, min_size=1, max_size=60), st.integers(4, 25), st.integers())
def test_only_differing_pairs_are_sent_and_a_few_checks(said, judges, seed):
    assume(any(len(set(each)) > 1 for each in said))
    items = dialogs(a=len(said) // 2, b=len(said) - len(said) // 2)
    wordings = {item.id: worded(*each) for item, each in zip(items, said, strict=True)}
    key = design_key(items, wordings, judges, seed, "trees", False, Protocol.STRICT)
    differing = [trial for trial in key.trials if trial.texts[0] != trial.texts[1]]
    assert len(differing) == sum(2 * (h != s) + (s != r) + (h != r) for h, s, r in said)
    assert len(key.trials) + Counter(key.unsent).total() == 4 * len(items)
    loads = grouped(key.trials, lambda trial: trial.judge).values()
    assert max(map(len, loads)) - min(map(len, loads)) <= 1
    assert all(len({trial.item for trial in load}) == len(load) for load in loads)
    (checks,) = {sum(trial.texts[0] == trial.texts[1] for trial in load) for load in loads}
    assert checks <= ATTENTION_CHECKS
    assert not list(key_faults(key))


def test_each_judge_gets_attention_checks_and_all_ties_is_an_error():
    items = dialogs(a=80)
    wordings = {item.id: worded("it", "it" if item.first % 2 else "that", "a") for item in items}
    key = design_key(items, wordings, 10, 0, "trees", False, Protocol.STRICT)
    assert sum(trial.texts[0] == trial.texts[1] for trial in key.trials) == 10 * ATTENTION_CHECKS
    assert key.unsent == {"system_vs_human": 50}
    with pytest.raises(SiturefError, match="nothing to judge"):
        design_key(items, dict.fromkeys(wordings, worded(*"aaa")), 4, 0, "", False, Protocol.STRICT)


def checked(dialog, other, recordings=Recordings(), hides_replies=False):  # noqa: B008
    """`other` gives the system's and the random text for the speaker's."""
    found = cast(dialog, replace(SETTINGS, directors=("g",)))
    chosen, materials = [item for item, _ in found], {item.id: each for item, each in found}
    said = {name: " ".join(each.spoken.words) for name, each in materials.items()}
    wordings = {name: worded(text, *other(text)) for name, text in said.items()}
    key = design_key(chosen, wordings, 4, 0, "trees", False, Protocol.PAPER)
    stimuli = gather_stimuli(chosen, {"d01": dialog}, {"d01": recordings})
    stimuli = {"d01": replace(stimuli["d01"], hides_replies=hides_replies)}
    return check_blindness(key, stimuli, materials, materials, Settings().lexicon)


def test_the_guessers_find_what_a_design_gives_away():
    script = "g: " + " then then ".join(["[the old wooden hatch|D1]", "[it|D1]"] * 20)
    dialog = make_dialog(script, objects=THINGS, poses=[Pose(0, 0, 0, 0)])
    heard, read = (
        checked(dialog, lambda _: ("that door",) * 2, each)
        for each in (Recordings("d.wav"), Recordings())
    )
    system = heard.sources["system"]
    assert (system.own_words, system.control.own_words) == (Guesses(20, 20), Guesses(10, 10))
    assert system.control.gap_length == Guesses(20, 20)
    assert read.control.gap_length.share == read.control.option_length.share == 0.5
    assert "gives the speaker away" in heard.summary_lines()[0]


def test_the_echo_is_found_just_where_the_reply_is_shown():
    script = " / ".join(
        ["g: open [the door|D1] / f: door " + "so " * 15, "g: open [it|D1] / f: it " + "so " * 15]
        * 10
    )
    dialog = make_dialog(script, objects=THINGS)
    shown, hidden = (
        checked(dialog, lambda _: ("that",) * 2, hides_replies=h) for h in (False, True)
    )
    assert shown.sources["system"].control.echo == Guesses(10, 10)
    assert hidden.echo == hidden.control.echo == Guesses(0, 0)


def test_sources_that_cancel_out_are_counted_apart():
    dialog = make_dialog("g: " + " then ".join(["[the door|D1]"] * 60), objects=THINGS)
    blindness = checked(dialog, lambda _: ("it", "the door on the left"))
    assert blindness.option_length.share == 0.5
    lines = "\n".join(blindness.summary_lines())
    for source, share in (("system", "100%"), ("random", "0%")):
        assert f"against {source} by the longer option in {share} of 60" in lines


@pytest.mark.parametrize(
    ("decided", "found", "verdict"),
    [
        (0, 0, Verdict.UNKNOWN),
        (2, 2, Verdict.UNKNOWN),
        (9, 9, Verdict.TELLS),
        (100, 60, Verdict.CHANCE),
        (55, 34, Verdict.TELLS),
        (62, 16, Verdict.TELLS),
        (189, 64, Verdict.TELLS),
    ],
)
def test_only_a_share_near_a_half_of_enough_pairs_is_called_chance(decided, found, verdict):
    assert Guesses(decided, found).verdict is verdict
    if decided:
        wilson = binomtest(found, decided).proportion_ci(method="wilson")
        assert Guesses(decided, found).interval == pytest.approx(tuple(wilson), abs=1e-4)
