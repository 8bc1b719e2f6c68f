"""Each kind of leak is planted in a copy of a clean export, and must stop it."""

import json
import re
import shutil
import zipfile
from dataclasses import replace

import av
import pytest
import soundfile

from pipeline.audit import export
from pipeline.audit.media import audit_media
from pipeline.audit.study import audit_study, key_faults
from pipeline.bundle.bundles import pack
from pipeline.bundle.translation import load_translation
from pipeline.corpus.dialog import Recordings
from pipeline.corpus.scene import SceneObject
from pipeline.design import blinding
from pipeline.design.silencing import Silencing
from pipeline.errors import SiturefError
from tests.builders import make_dialog, write_noise
from tests.study.builders import exported_study, page_data, write_picture, write_video
from tests.study.test_design import comparison, design, grouped

SCRIPT = "g: press [the red button|B1] now / f: the red button ? / g: yes [it|B1] is near"
THINGS = [SceneObject("B1", "button", 1, 1)]
BUNDLE = "bundles/judge01"


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    (folder / "corpus").mkdir()
    write_noise(folder / "corpus" / "v.wav", 8)
    write_video(folder / "corpus" / "v.mp4", 8, folder / "corpus" / "v.wav", {"title": "secret"})
    dialogs = [
        make_dialog(SCRIPT, "spoken", objects=THINGS),
        make_dialog(SCRIPT, "typed", objects=THINGS, typed=True),
    ]
    return exported_study(
        folder, dialogs, recordings={"spoken": Recordings("v.wav", video="v.mp4")}
    )


@pytest.fixture
def out(clean, tmp_path):
    copy = shutil.copytree(clean.out, tmp_path / "out")
    audit(clean, copy)
    return copy


def audit(study, out):
    english = load_translation(None, "en")
    audit_study(study.key, study.stimuli, study.media, study.settings, english, out)


def failure(pattern):
    return pytest.raises(SiturefError, match=f"the leak audit failed: .*{pattern}")


def edit(path, old, new):
    text, count = re.subn(old, new, path.read_text(encoding="utf-8"), count=1, flags=re.DOTALL)
    assert count, f"{old} is not in {path.name}"
    path.write_bytes(text.encode())


MENTIONS = '<track name="g.mentions" type="primary"><el index="0" start="1" end="2"/></track>'
ANVIL, TYPED = f"{BUNDLE}/spoken.anvil", f"{BUNDLE}/typed.anvil"
PAGE, TABLE = f"{BUNDLE}/index.html", "clips/trials.csv"
EDITS = {
    "words in a blank": (ANVIL, r"\[B1\]", "the red button", "'the red button' where"),
    "a count in a blank": (ANVIL, r"\[B1\]", "[B1] _ _ _", "words of g"),
    "indices that skip": (ANVIL, 'index="2"', 'index="4"', "indices of g.words skip"),
    "another track": (ANVIL, "</body>", f"{MENTIONS}</body>", "track g.mentions"),
    "a frame on a blank": (ANVIL, "</el>", '<attribute name="det">the</attribute></el>', "g.words"),
    "a comment element": (ANVIL, "</el>", "<comment>the red</comment></el>", "unknown element"),
    "an XML comment": (ANVIL, "<annotation>", "<!-- red --><annotation>", "a comment"),
    "an XML attribute": (ANVIL, "<el ", '<el words="3" ', "<el> with"),
    "loose text": (ANVIL, "</el>", "red</el>", "loose text"),
    "a head entry": (ANVIL, "</head>", '<info key="x">human first</info></head>', "head holds"),
    "the original video": (ANVIL, "media/spoken.mp4", "../../corpus/v.mp4", "head holds"),
    "a source in a trial": (ANVIL, '"option_1">', '"option_1">human: ', "trials are not"),
    "a longer blank": (TYPED, 'start="0.4" end="1.6"', 'start="0.4" end="1.5"', "its times vary"),
    "a longer trial": (TYPED, '(name="trials".*?end=")1.6', r"\g<1>1.3", "not its blank's"),
    "a frame in the spec": (f"{BUNDLE}/judging.xml", ">equal<", ">the/noun/+<", "declares"),
    "text in the instructions": (f"{BUNDLE}/instructions.txt", "Thank", "red", "instructions"),
    "markup in the page": (PAGE, "</header>", "<!-- human first --></header>", "markup"),
    "a column of sources": (TABLE, "context", "context,source_1", "columns"),
    "words in the context": (TABLE, r"\]\] now", "]] the red button now", "no excerpt"),
    "an onset in the table": (TABLE, "typed,,", "typed,typed_0001300.wav,", "own times"),
    "a source in the table": (TABLE, ",B1,", ",B1 human,", "not the key's trial"),
}


@pytest.mark.parametrize(("name", "old", "new", "message"), EDITS.values(), ids=EDITS)
def test_a_leak_in_a_text_file(clean, out, name, old, new, message):
    edit(out / name, old, new)
    with failure(message) as raised:
        audit(clean, out)
    assert {problem.file for problem in raised.value.problems} == {name}


def first_turn(data, dialog):
    return data["dialogs"][dialog]["turns"][0]["tokens"]


def delay_after_blank(data):
    for token in first_turn(data, 1)[2:]:
        token[:2] = token[0] + 0.3, token[1] + 0.3


DATA_EDITS = {
    "a word": (lambda d: first_turn(d, 0).insert(2, [2, 2.2, "button", False]), "words of g"),
    "a blank per word": (lambda d: first_turn(d, 0).insert(1, first_turn(d, 0)[1]), "words of g"),
    "a source": (lambda d: d["trials"][0].update(source_1="human"), "source_1"),
    "the borrowed flag": (lambda d: d["trials"][0].update(borrowed=True), "borrowed"),
    "an item's ID": (lambda d: d["trials"][0].update(item="typed_1300"), "item"),
    "the order": (lambda d: d["trials"].reverse(), "time order"),
    "the corpus's index": (lambda d: d["trials"][1].update(token=6), "not its blank's"),
    "the corpus's time": (lambda d: d["trials"][2].update(end=2.2), "not its blank's"),
    "a pause after a blank": (delay_after_blank, "its times vary"),
    "poses on the old clock": (lambda d: d["dialogs"][1].update(poses=[[1, 0, 0, 0]]), "poses"),
    "an object's old time": (lambda d: d["things"][0].update(since=2.2), "since"),
    "a phrase as a name": (lambda d: d["things"][0].update(name="the red button"), "object"),
    "a phrase as a category": (lambda d: d["things"][0].update(category="red one"), "object"),
    "the corpus's audio": (lambda d: d["dialogs"][0].update(audio="../v.wav"), "names a file"),
    "a phrase as a question": (lambda d: d.update(questions=["the red button"]), "questions"),
}


@pytest.mark.parametrize(("plant", "message"), DATA_EDITS.values(), ids=DATA_EDITS)
def test_a_leak_in_the_pages_data(clean, out, plant, message):
    data = page_data(out / BUNDLE)
    plant(data)
    edit(out / PAGE, '(?<=id="situref-data">).*?(?=</script>)', lambda _: json.dumps(data))
    with failure(message):
        audit(clean, out)


@pytest.mark.parametrize(
    "name", [f"{BUNDLE}/media/pictures/the red button.png", "bundles/key.csv", "clips/human.wav"]
)
def test_a_stray_file(clean, out, name):
    write_picture(out / name)
    with failure("nothing accounts"):
        audit(clean, out)


def test_a_recording_other_than_the_audited_one(clean, out):
    shutil.copy(clean.out.parent / "corpus" / "v.wav", out / BUNDLE / "media" / "spoken.wav")
    with failure("not the recording"):
        audit(clean, out)


def test_an_archive_that_holds_more_than_its_folder(clean, out):
    pack(out / BUNDLE, out / f"{BUNDLE}.zip")
    audit(clean, out)
    with zipfile.ZipFile(out / f"{BUNDLE}.zip", "a") as packed:
        packed.writestr("judge01/key.csv", "human")
    with failure("differs from"):
        audit(clean, out)


def test_a_gap_that_leaves_a_word_of_its_phrase(clean, out):
    stimulus = clean.stimuli["spoken"]
    items = (replace(stimulus.items[0], first=2), *stimulus.items[1:])
    with failure("does not cover"):
        audit(
            replace(clean, stimuli=clean.stimuli | {"spoken": replace(stimulus, items=items)}), out
        )


def test_ids_that_tell_the_source():
    key = design(40, 4)
    digit = {"human": "0", "system": "1", "random": "2"}
    for rename, message in [
        (lambda trial: f"{trial.trial}-{trial.sources[0]}", "not all opaque"),
        (lambda trial: trial.trial[:-1] + digit[trial.sources[0]], "character 13"),
    ]:
        trials = tuple(replace(trial, trial=rename(trial)) for trial in key.trials)
        assert message in "".join(key_faults(replace(key, trials=trials)))


@pytest.mark.parametrize("swap", [lambda n: False, lambda n: n % 2, lambda n: n >= 20])
def test_sides_that_follow_a_rule(swap):
    key = design(80, 4)
    paired = grouped(key.trials, lambda trial: (trial.judge, comparison(trial)))
    trials = []
    for number, trial in enumerate(paired["judge01", "human-system"]):
        sources = sorted(trial.sources, reverse=bool(swap(number)))
        trials.append(replace(trial, sources=tuple(sources)))
    assert "by their sides" in "".join(key_faults(replace(key, trials=tuple(trials))))


@pytest.fixture
def media(clean, tmp_path):
    """A copy of the spoken dialog's media, and what is silenced in them."""
    folder = shutil.copytree(clean.media["spoken"], tmp_path / "media")
    plan = Silencing.of(clean.stimuli["spoken"])
    audit_media(plan, folder)
    return folder, plan


@pytest.mark.parametrize("in_clip", [False, True])
def test_one_faint_sample_in_a_gap(media, in_clip):
    folder, plan = media
    # The first gap is at 1.3-2.2 s, and a clip's own gap starts 3 s into it.
    path = folder / (f"clips/{[*plan.clips][1]}" if in_clip else "media/spoken.wav")
    sound, rate = soundfile.read(path, dtype="int16")
    sound[round((3.1 if in_clip else 2.0) * rate)] = 1
    soundfile.write(path, sound, rate)
    with failure("not silent"):
        audit_media(plan, folder)


def test_the_original_sound_in_the_video(clean, media):
    folder, plan = media
    write_video(folder / "media/spoken.mp4", 8, clean.out.parent / "corpus" / "v.wav")
    with failure("not silent"):
        audit_media(plan, folder)


def test_a_title_in_the_video(media):
    folder, plan = media
    write_video(folder / "media/spoken.mp4", 8, tags={"title": "the red button"})
    with failure("carries text: title"):
        audit_media(plan, folder)


def test_a_second_sound_track_in_the_video(media):
    folder, plan = media
    silenced = (folder / "media/spoken.mp4").rename(folder / "silenced.mp4")
    with av.open(str(silenced)) as source, av.open(str(folder / "media/spoken.mp4"), "w") as twice:
        kept = [twice.add_stream_from_template(stream) for stream in source.streams]
        twice.add_stream_from_template(source.streams.audio[0])
        for index in (None, len(kept)):
            source.seek(0)
            for packet in source.demux(source.streams.audio if index else list(source.streams)):
                if packet.dts is not None:
                    packet.stream = twice.streams[index or packet.stream.index]
                    twice.mux(packet)
    with failure("audio, audio, video"):
        audit_media(plan, folder)


def test_a_comment_in_the_audio(media):
    folder, plan = media
    sound, rate = soundfile.read(folder / "media/spoken.wav")
    with soundfile.SoundFile(folder / "media/spoken.wav", "w", rate, 1) as file:
        file.comment = "press the red button"
        file.write(sound)
    with failure("carries text"):
        audit_media(plan, folder)


def test_a_faulty_writer_stops_the_export(tmp_path, monkeypatch):
    monkeypatch.setattr(blinding, "_retimed", iter)
    with failure("no recording, yet its times vary"):
        exported_study(tmp_path / "typed", [make_dialog(SCRIPT, typed=True)])
    write_audio = export.write_audio
    monkeypatch.setattr(
        export,
        "write_audio",
        lambda a, b, cuts, *rest: write_audio(a, b, replace(cuts, gaps=cuts.gaps[1:]), *rest),
    )
    with failure("not silent"):
        exported_study(tmp_path / "spoken", [make_dialog(SCRIPT)], audio=True)
