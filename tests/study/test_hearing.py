"""No phrase is heard, whoever timed it. `pytest -s -m "not installed"` prints the figures."""

import json
import random
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.ndimage import uniform_filter1d
from scipy.signal import fftconvolve

from pipeline.corpus.dialog import Recordings, Word
from pipeline.corpus.settings import Settings
from pipeline.design import hearing
from pipeline.design.hearing import ODD_LENGTH, SILENT, SPILLING, WIDE
from pipeline.design.silencing import COPIED, STRICT_MARGIN
from pipeline.seeding import stable_hash
from pipeline.span import Span
from tests.alignment.speech import RATE, ami, timit
from tests.builders import make_dialog, small_dialog, write_anvil_tracks, write_corpus
from tests.media.builders import noise
from tests.study.builders import exported_study, page_data
from tests.tasks.running import run_luigi

OPENERS = {"the", "a", "an", "this", "that"}
PRONOUNS = {"it", "he", "she", "they", "them", "him"}
ENDERS = {*OPENERS, *PRONOUNS, *"of in on to for with and is was are were at by from".split()}


def phrases_in(words):
    """The first and last word of each pronoun, and of each determiner with up to two words."""
    at = 0
    while at < len(words):
        last, text = at, words[at].text.lower()
        while text in OPENERS and last < min(at + 2, len(words) - 1):
            if words[last + 1].text.lower() in ENDERS:
                break
            last += 1
        if text in PRONOUNS or last > at:
            yield at, last
        at = last + 1


def with_echo(sound):
    """A room that rings for half a second, and noise 15 dB below the speech."""
    draw, time = np.random.default_rng(0), np.arange(RATE // 2) / RATE
    room = draw.normal(size=len(time)) * np.exp(-13.8 * time) * 0.035 * (time >= 0.01)
    room[0] = 1
    heard = fftconvolve(sound, room)[: len(sound)]
    heard += draw.normal(size=len(heard)) * heard.std() * 10 ** (-15 / 20)
    return heard / np.abs(heard).max() * 0.8


def shifted(words, seconds, earliest, latest):
    moved = []
    for word in words:
        start = min(max(word.span.start + seconds, earliest), latest - 0.02)
        earliest = min(max(word.span.end + seconds, start + 0.01), latest)
        moved.append(Word(Span(round(start, 3), round(earliest, 3)), word.text))
    return moved


def write_dialog(folder, name, sound, utterances, times):
    """Returns each phrase's true span by its referent, which makes it an item under seed 0."""
    soundfile.write(folder / f"{name}.wav", sound, RATE)
    draw, truth, tracks, timed, ends = random.Random(name), {}, {}, [], {}
    for speaker, span, words in utterances:
        given = words
        if times in ("json", "ctm"):
            error = draw.choice((-1, 1)) * draw.uniform(0.1, 0.3)
            given = shifted(words, error, ends.get(speaker, 0), len(sound) / RATE)
            ends[speaker] = given[-1].span.end
        texts = [word.text for word in words]
        for first, last in phrases_in(words):
            names = (f"{name}x{len(truth)}x{n}" for n in range(99))
            thing = next(each for each in names if stable_hash("start", 0, name, each) % 2 == 0)
            truth[thing] = words[first].span.joined(words[last].span)
            texts[first] = f"[{texts[first]}"
            texts[last] += f"]({thing})"
            row = given[first].span.start, given[last].span.end, {"referent": thing}
            tracks.setdefault(f"{speaker}.mentions", []).append(row)
        timed += [(speaker, word) for word in given]
        row = span.start, span.end, {"text": " ".join(texts)}
        tracks.setdefault(f"{speaker}.utterances", []).append(row)
    kind = "utterances" if times == "aligner" else "mentions"
    tracks = {track: rows for track, rows in tracks.items() if track.endswith(kind)}
    if times == "annotator":
        for speaker, word in timed:
            row = word.span.start, word.span.end, {"token": word.text}
            tracks.setdefault(f"{speaker}.words", []).append(row)
    elif times == "json":
        words = [
            {"word": w.text, "speaker": who, "start": w.span.start, "end": w.span.end}
            for who, w in timed
        ]
        (folder / f"{name}.words.json").write_text(json.dumps({"segments": [{"words": words}]}))
    elif times == "ctm":
        lines = (
            f"{name} {who} {w.span.start:.3f} {w.span.duration:.3f} {w.text}\n" for who, w in timed
        )
        (folder / f"{name}.ctm").write_text("".join(lines))
    write_anvil_tracks(folder / f"{name}.anvil", tracks)
    rows = "".join(f"{thing},thing,{thing}.svg\n" for thing in truth)
    (folder / f"{name}.objects.csv").write_text(f"id,category,image\n{rows}")
    for thing in truth:
        (folder / f"{thing}.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    return truth


def measured(folder, title, speech, times):
    """Of a run with no option: the items, those left out for their sound, and those heard."""
    corpus, truth = folder / "data" / "sample", {}
    settings = f"test_dialogs = {json.dumps(list(speech))}\n"
    write_corpus(corpus, [small_dialog("train1"), small_dialog("train2")], settings)
    for name, (sound, utterances) in speech.items():
        truth |= write_dialog(corpus, name, sound, utterances, times)
    result = run_luigi(folder, task="ExportStimuli")
    assert result.returncode == 0, result.stderr
    (key,) = folder.glob("study/keys/*.json")
    stored = json.loads(key.read_bytes())["key"]
    doubts = (SILENT, ODD_LENGTH, SPILLING, COPIED, "its words have no times of their own")
    lost = sum(stored["design"]["left_out"].get(reason, 0) for reason in doubts)
    gaps = pd.DataFrame(stored["trials"]).drop_duplicates("item")
    left, loud = [], 0
    for item, dialog in gaps[["item", "dialog"]].itertuples(index=False):
        true, cuts = truth[item.rpartition("_")[2]], gaps[gaps["dialog"] == dialog]
        moments = np.arange(true.start, true.end, 0.001)[:, None]
        starts, ends = cuts["start"].to_numpy(), cuts["end"].to_numpy()
        is_cut = (starts - STRICT_MARGIN <= moments) & (moments <= ends + STRICT_MARGIN)
        left.append((~is_cut.any(axis=1)).sum() / 1000)
        # AMI's times take in the pause after a word. Sound 15 dB below the phrase's is no speech.
        level = np.sqrt(uniform_filter1d(speech[dialog][0] ** 2, RATE // 20).clip(0))
        level = level[(moments[:, 0] * RATE).astype(int)]
        loud += (~is_cut.any(axis=1) & (level > 0.18 * np.percentile(level, 90))).sum() > 50
    heard = sum(seconds > 0.05 for seconds in left)
    print(
        f"\n{title}, times from {times}: {len(left)} items sent, {lost} left out; over 50 ms is "
        f"left in {heard} (loud in {loud}), at most {max(left) * 1000:.0f} ms; gaps last "
        f"{(gaps['end'] - gaps['start']).mean():.2f} s"
    )
    return len(left), lost, heard, loud


def timit_speakers(real_data, first=0, sound=lambda samples: samples):
    folders = sorted((real_data / "speech" / "timit").glob("dr*"))[first:]
    found = {re.sub(r"\W", "", folder.name): timit(folder) for folder in folders}
    return {name: (sound(samples), said) for name, (samples, said, _) in found.items()}


TIMES = ["annotator", "aligner", "json", "ctm"]


@pytest.mark.extra
@pytest.mark.parametrize("times", TIMES)
@pytest.mark.parametrize("has_echo", [False, True])
def test_read_speech(tmp_path, real_data, times, has_echo):
    speech = timit_speakers(real_data, sound=with_echo if has_echo else lambda samples: samples)
    sent, lost, heard, _ = measured(tmp_path, "TIMIT" + " with echo" * has_echo, speech, times)
    assert sent > 50 and heard <= sent / 50 and sent >= 0.75 * (sent + lost)


@pytest.mark.extra
@pytest.mark.parametrize("times", TIMES)
def test_meetings(tmp_path, real_data, times):
    files = sorted((real_data / "speech" / "ami").glob("*.wav"))
    speech = {re.sub(r"\W|_", "", file.stem): ami(file) for file in files}
    sent, lost, _, loud = measured(tmp_path, "AMI", speech, times)
    assert loud <= 1 and sent >= 0.75 * (sent + lost)


def test_the_gap_covers_where_the_aligner_finds_the_words(tmp_path, real_data):
    (sound, utterances), *_ = timit_speakers(real_data, -1).values()
    words = [word for _, _, said in utterances[:3] for word in said]
    marked = [word.text for word in words]
    found = list(phrases_in(words))
    for first, last in found:
        marked[first] = f"[{marked[first]}"
        marked[last] += "|B1]"
    dialog, early = make_dialog(f"g: {' '.join(marked)}"), shifted(words, -0.25, 0, 99)
    mentions = [
        replace(m, span=early[m.first].span.joined(early[m.last].span)) for m in dialog.mentions
    ]
    dialog = replace(dialog, words={"g": tuple(early)}, mentions=tuple(mentions))
    study = recorded(tmp_path, {"d01": (dialog, sound)}, rate=RATE)
    heard = soundfile.read(study.bundle() / "media" / "d01.wav")[0]
    assert len(study.stimuli["d01"].items) == len(found) > 2
    for first, last in found:
        assert not heard[
            round((words[first].span.start + 0.02) * RATE) : round(
                (words[last].span.end - 0.02) * RATE
            )
        ].any()


def recorded(folder, dialogs, rate=8000, **options):
    """`dialogs` has each one's dialog and sound."""
    (folder / "corpus").mkdir()
    for name, (_, sound) in dialogs.items():
        soundfile.write(folder / "corpus" / f"{name}.wav", sound, rate)
    files = {name: Recordings(f"{name}.wav") for name in dialogs}
    return exported_study(folder, [d for d, _ in dialogs.values()], recordings=files, **options)


def gaps_of(study, name="d01"):
    return [(round(i.gap.start, 3), round(i.gap.end, 3)) for i in study.stimuli[name].items]


@pytest.mark.parametrize(
    ("recognised_in", "language", "margin"),
    [("", "en", 0), ("d.ctm", "en", WIDE), ("", "de", WIDE)],
)
def test_times_that_nothing_confirms_stand_only_if_an_annotator_gave_them(
    tmp_path, recognised_in, language, margin
):
    dialog = replace(make_dialog("g: so [the red button|B1] now"), recognised_in=recognised_in)
    study = recorded(
        tmp_path, {"d01": (dialog, noise(4, 8000))}, settings=Settings(language=language)
    )
    assert gaps_of(study) == [pytest.approx((1.3 - margin, 2.2 + margin))]


@pytest.mark.parametrize("protocol", ["paper", "strict"])
def test_wide_gaps_share_their_time_and_stay_within_the_recording(tmp_path, protocol):
    dialog = make_dialog("g: <0.1> [it|B1] on [that|B2] [it|B3]")
    options = {"settings": Settings(language="de"), "protocol": protocol}
    study = recorded(tmp_path, {"d01": (dialog, noise(2.4, 8000))}, **options)
    assert gaps_of(study) == [(0.8, 1.55), (1.55, 2.0), (2.0, 2.4)]


def test_an_item_in_doubt_is_left_out_and_counted(tmp_path, monkeypatch):
    dialog = make_dialog("g: " + " <1.7> ".join(["[it|B1]"] * 4) + " <1> [the <13> door|D1]")
    sound = noise(24, 8000) / 1000
    for start, end in ((1, 1.3), (3, 3.3), (5, 5.45), (8.3, 21.9)):
        sound[round(start * 8000) : round(end * 8000)] *= 500
    monkeypatch.setattr(hearing, "locate", lambda *_: {})  # it might take noise for "it"
    study = recorded(tmp_path, {"d01": (dialog, sound)})
    assert study.left_out == {SPILLING: 1, SILENT: 1, ODD_LENGTH: 1}
    assert [round(item.phrase.start) for item in study.stimuli["d01"].items] == [1, 3]
    assert not study.warnings


def speech_like(seconds):
    return noise(seconds, 8000) * noise(seconds, 8).repeat(1000, axis=0)


@pytest.mark.parametrize("cut", [0, 0.3, 4])
def test_dialogs_from_one_recording_lose_each_others_phrases(tmp_path, cut):
    sound = speech_like(20)
    dialogs = {
        "d01": (make_dialog("g: <5> so [the door|B1] now"), sound),
        "d02": (make_dialog("g: <9> so [the door|B1] now", "d02"), sound[round(cut * 8000) :]),
        "d03": (make_dialog("g: so [the door|B1] now", "d03"), sound[::-1]),
    }
    study = recorded(tmp_path, dialogs)

    def is_silent(name, start):
        heard = soundfile.read(study.bundle() / "media" / f"{name}.wav")[0]
        return not heard[round(start * 8000) : round((start + 0.6) * 8000)].any()

    assert all(is_silent("d01", start) for start in (6.3, 10.3 + cut))
    assert all(is_silent("d02", start) for start in (6.3 - cut, 10.3))
    assert not any(is_silent("d03", start) for start in (6.3, 10.3))


@pytest.mark.parametrize("cut", [0, 0.3])
def test_speech_that_two_dialogs_transcribe_is_judged_in_one(tmp_path, cut):
    sound, late = speech_like(20), f"<{2 - cut}>"
    dialogs = {
        "d01": (make_dialog("g: <2> open [the red door|D1] and [it|D2] and that one"), sound),
        "d02": (
            make_dialog(f"g: {late} open the red door and it and [that one|D3]", "d02"),
            sound[round(cut * 8000) :],
        ),
    }
    study = recorded(tmp_path, dialogs)
    assert (list(study.stimuli), study.left_out) == (["d01"], {COPIED: 1})
    assert "red" not in json.dumps(page_data(study.bundle())["dialogs"])
