import json

import pytest

from pipeline import load_corpus
from pipeline.cli.main import main
from pipeline.formats.anvil import Annotation, Track, write_anvil
from pipeline.span import Span
from tests.analysing import items

PARTS = "".join(
    f"""<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="w{at}" ANNOTATION_REF="u"
    {f'PREVIOUS_ANNOTATION="w{at - 1}"' * bool(at)}><ANNOTATION_VALUE>{word}</ANNOTATION_VALUE>
    </REF_ANNOTATION></ANNOTATION>"""
    for at, word in enumerate(["open", "it", "right", "now"])
)
EAF = f"""<ANNOTATION_DOCUMENT><HEADER TIME_UNITS="milliseconds"/><TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="a" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="b" TIME_VALUE="5000"/>
</TIME_ORDER><TIER TIER_ID="said" LINGUISTIC_TYPE_REF="free"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="u" TIME_SLOT_REF1="a" TIME_SLOT_REF2="b">
<ANNOTATION_VALUE>open it right now</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="g.words" LINGUISTIC_TYPE_REF="parts" PARENT_REF="said">{PARTS}</TIER>
<TIER TIER_ID="g.mentions" LINGUISTIC_TYPE_REF="label" PARENT_REF="g.words"><ANNOTATION>
<REF_ANNOTATION ANNOTATION_ID="m" ANNOTATION_REF="w1"><ANNOTATION_VALUE>D1</ANNOTATION_VALUE>
</REF_ANNOTATION></ANNOTATION></TIER>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="free"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="parts" CONSTRAINTS="Symbolic_Subdivision"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="label" CONSTRAINTS="Symbolic_Association"/>
</ANNOTATION_DOCUMENT>"""


@pytest.mark.parametrize("is_converted", [False, True])
def test_words_that_only_divide_an_utterance_give_a_gap_of_all_of_it(tmp_path, is_converted):
    (tmp_path / "d01.eaf").write_text(EAF, encoding="utf-8")
    if is_converted:
        assert not main(["convert", str(tmp_path / "d01.eaf"), str(tmp_path / "d01.anvil")])
        (tmp_path / "d01.eaf").unlink()
        (tmp_path / "corpus.toml").write_text('[attributes]\nreferent = "token"', encoding="utf-8")
    (item,) = items(load_corpus(tmp_path).dialogs["d01"])
    assert (item.phrase, item.gap) == (Span(2, 3), Span(1, 5))


@pytest.mark.parametrize(("marked", "gap"), [((2, 4), Span(2, 6)), ((3.2, 4), Span(3, 6))])
def test_a_word_without_times_is_hidden_up_to_the_next(tmp_path, marked, gap):
    said = [{"word": "open", "start": 1, "end": 2}, {"word": "gate", "start": 2, "end": 3}]
    segments = [
        {"start": 1, "end": 3, "words": [*said, {"word": "42"}]},
        {"words": [{"word": "okay", "start": 6, "end": 7}]},
    ]
    (tmp_path / "d01.g.words.json").write_text(json.dumps(segments), encoding="utf-8")
    mentions = Track.primary("g.mentions", [(*marked, {"referent": "G1"})])
    write_anvil(Annotation.of([mentions]), tmp_path / "d01.anvil")
    (item,) = items(load_corpus(tmp_path).dialogs["d01"])
    assert item.gap == gap
