"""What reaches judges, through real runs."""

import csv
import json
import shutil
from dataclasses import asdict

import pytest
import soundfile

from pipeline.study.gaps import UNTIMED
from tests.builders import small_dialog, write_anvil_tracks
from tests.study.builders import page_data


def test_a_strict_run_and_back(built, reference):
    printed = built.build("--protocol", "strict")
    assert "NEW KEY" in printed
    assert "Blindness (strict protocol)" in printed
    assert not built.rebuilt_kinds() & {"Train", "Predict", "FeaturizeDialogs"}
    trials = page_data(built.out / "bundles" / "judge01")["trials"]
    assert {round(trial["end"] - trial["start"], 3) for trial in trials} == {1.0}
    blindness = json.loads((built.out / "blindness.json").read_bytes())
    for part in (blindness, blindness["control"]):
        assert set(part["gap_length"]) == set(part["own_words"]) == {"decided", "found"}
    assert built.result() == built.clean_result("--protocol", "strict")
    with (built.out / "clips" / "trials.csv").open(encoding="utf-8-sig") as file:
        answers = [f"{row['trial']},equal\n" for row in csv.DictReader(file)]
    (built.study / "answers").mkdir()
    (built.study / "answers" / "all.csv").write_text("".join(["trial,choice\n", *answers]), "utf-8")
    assert "System against human: won 0, tied " in built.build("--protocol", "strict")
    assert "We departed from the paper" in (built.out / "report.html").read_text("utf-8")
    built.build(task="ExportStimuli")
    bundles = {name: each for name, each in reference.result().items() if "bundles/" in name}
    assert bundles == {name: each for name, each in built.result().items() if "bundles/" in name}


def test_an_unknown_protocol_is_refused(unbuilt):
    assert 'did you mean "strict"' in unbuilt.refuse("--protocol", "stric")


def test_a_stranger_in_a_bundle_moves_to_the_study(built):
    bundle = built.out / "bundles" / "judge01"
    for _ in range(2):
        shutil.copy(bundle / "d03.anvil", bundle / "d03.anvil.backup")
        assert "Moved 1 file(s)" in built.build()
    assert not list(bundle.glob("*.backup"))
    assert len(list(built.study.glob("strays/bundles/judge01/*.backup"))) == 2


@pytest.mark.parametrize(("place", "is_judged"), [(1, True), (2, False)])
def test_a_phrase_with_an_untimed_word_is_silenced_whole_or_counted(unbuilt, place, is_judged):
    dialog = small_dialog("d03")
    mention = next(m for m in dialog.mentions if m.speaker == "giver" and m.last == m.first + 2)
    words = [
        {"word": word.text, "speaker": speaker}
        | ({} if (speaker, at) == ("giver", mention.first + place) else asdict(word.span))
        for speaker, own in dialog.words.items()
        for at, word in enumerate(own)
    ]
    segments = [
        {"speaker": speaker, "words": [word for word in words if word["speaker"] == speaker]}
        for speaker in dialog.words
    ]
    (unbuilt.corpus / "d03.words.json").write_text(json.dumps({"segments": segments}), "utf-8")
    rows = [
        (m.span.start, m.span.end, {"referent": m.referent})
        for m in dialog.mentions
        if m.speaker == "giver"
    ]
    write_anvil_tracks(unbuilt.corpus / "d03.anvil", {"giver.mentions": rows})
    printed = unbuilt.build(task="ExportStimuli")
    sound, rate = soundfile.read(next(unbuilt.out.glob("bundles/*/media/d03.wav")))
    phrase = sound[round(mention.span.start * rate) : round(mention.span.end * rate)]
    assert (not phrase.any()) == (UNTIMED not in printed) == is_judged
    assert "a recogniser's times" in (unbuilt.out / "export-warnings.txt").read_text("utf-8")
