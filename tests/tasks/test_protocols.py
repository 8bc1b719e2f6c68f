"""What reaches judges, through real runs."""

import csv
import json
import shutil
from dataclasses import asdict

import pytest
import soundfile

from pipeline.design.gaps import UNTIMED
from tests.builders import small_dialog, write_anvil_tracks
from tests.study.builders import page_data


def test_the_papers_protocol_and_back(exported, reference):
    def gaps():
        trials = page_data(exported.out / "bundles" / "judge01")["trials"]
        return {round(trial["end"] - trial["start"], 3) for trial in trials}

    assert gaps() == {1.0}
    printed = exported.build("--protocol", "paper")
    assert "NEW KEY" in printed and len(gaps()) > 1
    assert "Blindness (paper protocol)" in printed
    assert not exported.rebuilt_kinds() & {"Train", "Predict", "FeaturizeDialogs"}
    texts = (
        json.loads((each.out / "metrics.json").read_bytes())["texts"]
        for each in (exported, reference)
    )
    assert next(texts) == next(texts)
    blindness = json.loads((exported.out / "blindness.json").read_bytes())
    for part in (blindness, blindness["control"], blindness["sources"]["random"]["control"]):
        assert set(part["gap_length"]) == set(part["own_words"]) == {"decided", "found"}
    assert exported.result() == exported.clean_result()
    exported.build("--protocol", "strict", task="ExportStimuli")
    bundles = {name: each for name, each in reference.result().items() if "bundles/" in name}
    assert bundles == {name: each for name, each in exported.result().items() if "bundles/" in name}


def test_ties_that_were_not_sent_count_beside_the_papers_figure(built):
    """The simulated judges always prefer the speaker."""
    (file,) = built.study.glob("keys/*.json")
    key = json.loads(file.read_bytes())["key"]
    trials = [t for t in key["trials"] if {t["source_1"], t["source_2"]} == {"system", "human"}]
    choices = (
        "equal" if t["text_1"] == t["text_2"] else 1 + (t["source_2"] == "human") for t in trials
    )
    answers = [f"{t['trial']},{choice}\n" for t, choice in zip(trials, choices, strict=True)]
    (built.study / "answers").mkdir()
    (built.study / "answers" / "all.csv").write_text("".join(["trial,choice\n", *answers]), "utf-8")
    ties = key["unsent"]["system_vs_human"] + sum(t["text_1"] == t["text_2"] for t in trials)
    rate = ties / (2 * key["design"]["items"])
    assert f"as the paper counts: equal or preferred in {rate:.1%}" in built.build()
    with (built.out / "tables" / f"judges-{key['id']}.csv").open(encoding="utf-8") as table:
        row = next(csv.DictReader(table))
    assert float(row["All pairs"]) == pytest.approx(rate, abs=1e-5)
    assert row["The paper (another corpus)"] == "0.626"


def test_an_unknown_protocol_is_refused(unbuilt):
    assert 'did you mean "strict"' in unbuilt.refuse("--protocol", "stric")


def test_a_stranger_in_a_bundle_moves_to_the_study(exported):
    bundle = exported.out / "bundles" / "judge01"
    for _ in range(2):
        shutil.copy(bundle / "d03.anvil", bundle / "d03.anvil.backup")
        assert "Moved 1 file(s)" in exported.build()
    assert not list(bundle.glob("*.backup"))
    assert len(list(exported.study.glob("strays/bundles/judge01/*.backup"))) == 2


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
    printed = unbuilt.build("--protocol", "paper", task="ExportStimuli")
    sound, rate = soundfile.read(next(unbuilt.out.glob("bundles/*/media/d03.wav")))
    phrase = sound[round(mention.span.start * rate) : round(mention.span.end * rate)]
    assert (not phrase.any()) == (UNTIMED not in printed) == is_judged
