"""situref align, on the first seconds of a simulated dialog."""

import json

import pytest
import soundfile
from praatio import textgrid as praat

from pipeline import load_corpus
from pipeline.cli.main import main
from pipeline.resources import SAMPLE_CORPUS
from tests.alignment.stripped import true_dialogs, utterances
from tests.builders import write_anvil_tracks
from tests.corpus.reading import textgrid, write
from tests.media.builders import noise

SECONDS = 20


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "lab").mkdir()
    sound, rate = soundfile.read(SAMPLE_CORPUS / "d01.ogg", SECONDS * 16_000)
    soundfile.write(tmp_path / "lab/d01.wav", sound, rate)
    return tmp_path / "lab"


def said(shift=0.0):
    found = utterances(true_dialogs()["d01"])
    own = [(span, text) for who, span, text in found if who == "director" and span.end < SECONDS]
    return [(span.start + shift, span.end + shift, text) for span, text in own]


def words_of(lab):
    return load_corpus(lab).dialogs["d01"].words["g"]


def align(lab):
    assert main(["align", str(lab), str(lab.parent / "times")]) == 0
    return lab.parent / "times/d01.TextGrid"


def test_a_praat_transcript_keeps_its_tiers_and_corrections_win(lab):
    tiers = {"g - utterances": said(100), "notes": [(101, 102, "mine")]}
    settings = '[offsets]\nannotation = -100\n[tracks]\nignore = ["notes"]'
    write(lab, {"d01.TextGrid": textgrid(tiers), "corpus.toml": settings})
    before, file = words_of(lab), align(lab)
    grid = praat.openTextgrid(str(file), False)
    assert grid.tierNames == ("g - utterances", "notes", "g - words", "g - doubts")
    first = grid.getTier("g - words").entries[0]
    grid.getTier("g - words").insertEntry((first.start - 0.2, *first[1:]), "replace", "silence")
    grid.save(str(lab / "d01.TextGrid"), "long_textgrid", includeBlankSpaces=True)
    after = words_of(lab)
    assert after[0].span.start == pytest.approx(before[0].span.start - 0.2)
    assert after[1:] == before[1:]
    file.write_text("corrected since")
    assert align(lab).read_text() == "corrected since"


def test_checking_all_lists_the_doubts_that_a_run_counts(lab, capsys):
    tiers = {"g - utterances": [(*said()[0][:2], "purple elephants juggle [it](B1) " * 9)]}
    write(lab, {"d01.TextGrid": textgrid(tiers), "corpus.toml": "format = 1"})
    main(["check", str(lab)])
    assert "purple elephants" not in capsys.readouterr().out
    main(["check", str(lab), "--all"])
    assert "purple elephants" in capsys.readouterr().out


@pytest.mark.parametrize("is_transcribed", [False, True])
def test_a_recognisers_times_are_redone(lab, capsys, is_transcribed):
    true = [w for w in true_dialogs()["d01"].words["director"] if w.span.end <= said()[-1][1] + 0.1]
    late = [
        {"word": f" {w.text}", "start": w.span.start + 0.15, "end": w.span.end + 0.15} for w in true
    ]
    write(lab, {"d01.g.words.json": json.dumps({"segments": [{"words": late}]})})
    mention = (true[0].span.start, true[2].span.end, {"referent": "X"})
    rows = [(start, end, {"text": text}) for start, end, text in said()]
    tracks = {"g.utterances": rows} if is_transcribed else {"g.mentions": [mention]}
    write_anvil_tracks(lab / "d01.anvil", tracks)
    align(lab).rename(lab / "d01.TextGrid")
    assert "d01.g.words.json: move that away" in capsys.readouterr().out
    (lab / "d01.g.words.json").unlink()
    offs = [
        abs(new.span.start - old.span.start) for new, old in zip(words_of(lab), true, strict=True)
    ]
    assert sum(offs) / len(offs) < 0.03


PLACES = "".join(f'{p} = "da"\n' for p in "left right front behind top bottom middle".split())
GERMAN = (
    'language = "de"\ndirectors = ["g", "f"]\n[lexicon]\ndefault_noun = "Ding"\ncalled = "namens"\n'
    f"[lexicon.places]\n{PLACES}"
)


def as_the_aligner_would(file, corpus):
    """The same file name, and tiers that name their speaker only if there are several."""
    tiers, output = praat.openTextgrid(str(file), False).tiers, {}
    for tier in tiers:
        ((start, _, text),) = tier.entries
        words = enumerate(text.lower().strip("!.").split())
        prefix = f"{tier.name} - " if len(tiers) > 1 else ""
        output[f"{prefix}words"] = [(start + n / 4, start + (n + 1) / 4, w) for n, w in words]
        output[f"{prefix}phones"] = [(start, start + 0.1, "n")]
    write(corpus, {file.name: textgrid(output)})
    return {tier.name: [tuple(entry) for entry in tier.entries] for tier in tiers}


def test_another_language_goes_through_another_aligner(lab):
    alone = {"g - utterances": [(1, 2, "Nimm [das Teil](T)!")]}
    both = alone | {"f - utterances": [(3, 4, "Ja.")]}
    dialogs = {"d01": both, "take 2.b": both, "d03": alone}
    write(lab, {"corpus.toml": GERMAN} | {f"{n}.TextGrid": textgrid(t) for n, t in dialogs.items()})
    for seed, name in enumerate(dialogs):
        soundfile.write(lab / f"{name}.wav", noise(5, 8000, seed=seed), 8000)
    corpus = load_corpus(lab)
    assert corpus.dialogs["d01"].mentions[0].is_guess
    assert "aligns only English" in str(corpus.warnings[0])
    files = sorted(align(lab).parent.glob("*.TextGrid"))
    take, yes = [(1, 2, "Nimm das Teil!")], [(3, 4, "Ja.")]
    assert {file.name: as_the_aligner_would(file, lab) for file in files} == {
        "d01.words.TextGrid": {"f (d01)": yes, "g (d01)": take},
        "d03.g.words.TextGrid": {"g (d03)": take},
        "take 2.b.words.TextGrid": {"f (take 2.b)": yes, "g (take 2.b)": take},
    }
    assert {soundfile.info(file.with_suffix(".wav")).frames for file in files} == {5 * 16_000}
    corpus = load_corpus(lab)
    assert corpus.warnings == ()
    for name, dialog in corpus.dialogs.items():
        (mention,) = dialog.mentions
        assert (mention.speaker, str(mention.span), mention.is_guess) == ("g", "1.25-1.75 s", False)
        assert len(dialog.words) == len(dialogs[name])


def test_without_a_recording_there_is_nothing_to_align(tmp_path, capsys):
    write(tmp_path, {"d01.TextGrid": textgrid({"g - utterances": [(1, 2, "[it](X)")]})})
    assert main(["align", str(tmp_path), str(tmp_path / "times")]) == 1
    assert "no dialog has a recording" in capsys.readouterr().err
