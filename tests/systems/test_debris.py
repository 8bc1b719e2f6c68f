"""What a model writes around its phrase reaches no score and no judge."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pipeline.errors import SiturefError
from pipeline.formats.tables import write_table
from pipeline.systems import System
from pipeline.systems.debris import without_debris
from pipeline.systems.lineup import lineup_with, make_system
from pipeline.systems.situations import choices_of, situations_of
from tests.analysing import corpus_of
from tests.builders import make_dialog

SITUATIONS = situations_of(corpus_of([make_dialog("g: open [the door|D] and close [it|D]")]))
PHRASES = ("the red door", "it")


def from_table(folder, answers, column="text"):
    rows = zip(SITUATIONS.features.index, answers, strict=True)
    write_table(folder / "own.csv", ("item", column), rows)
    entrant = lineup_with({"own": str(folder / "own.csv")})["own"]
    return choices_of(entrant, make_system(entrant, 0), SITUATIONS)


def from_class(folder, answers, column="text"):
    class Giving(System):
        def predict(self, situations):
            given = pd.Series(answers, SITUATIONS.features.index)
            return given[situations.features.index].to_frame(column)

    return choices_of(lineup_with({"own": "module:Giving"})["own"], Giving(0), SITUATIONS)


@pytest.mark.parametrize(
    "wrapped",
    [
        "{}</s>",
        "<s> {} </s>",
        "<pad> {}</s><pad><pad>",
        "{}<|endoftext|>",
        "{} <eos>",
        "<|im_start|>assistant\n{}<|im_end|>\n",
        "{}<end_of_turn>",
        "{}<｜end▁of▁sentence｜>",
        "[CLS] {} [SEP] [PAD]",
        "{}[EOS]",
        "[/INST] {}",
        "{} [end of text]",
        "{} _EOS",
        "<extra_id_0> {}",
        "__start__ {} __end__",
        "<answer>{}</answer>",
        "{}<br />",
        "<think>\n\n</think>\n\n{}",
        "<think>a door? No: it.</think>{}",
        "Hm.\n</think>\n{}",
        *('"{}"', "'{}'.", "‘{}’", "„{}“", "['{}']", "({})", '\\"{}\\"', "{}\\n", ">> {} <<"),
        "**{}**",
        "*{}*.",
        "_{}_",
        "`{}`",
        "```text\n{}\n```",
        "- {}",
        "## {}",
        "[{}](D1)",
        "&quot;{}&quot;",
        "&#39;{}&#39;",
        "{}&lt;/s&gt;",
        "&amp;quot;{}&amp;quot;",
        "{}&nbsp;",
        "<b>{}</b>",
        "\x1b[32m{}\x1b[0m",
        "\u200b{}\ufeff",
        "{}🚪",
        '**"{}."**<|eot_id|>',
    ],
)
def test_debris_changes_nothing(wrapped, tmp_path):
    plain = from_table(tmp_path, PHRASES)
    assert list(plain["text"]) == list(PHRASES)
    for source in (from_table, from_class):
        assert_frame_equal(source(tmp_path, [*map(wrapped.format, PHRASES)]), plain)


@pytest.mark.parametrize("source", [from_table, from_class])
def test_a_frame_is_cleaned_as_a_text_is(source, tmp_path):
    chosen = source(tmp_path, ["`the/noun/+`</s>", '"none/it/-"'], "frame")
    assert list(chosen["frame"]) == ["the/noun/+", "none/it/-"]


@pytest.mark.parametrize("inner", ["**red**", "'red'", "<em>red</em>", "`red`", "r&#101;d"])
def test_markup_within_a_phrase_goes_too(inner):
    assert without_debris(f"the {inner} door") == "the red door"


@pytest.mark.parametrize(
    "phrase",
    [
        "the one that 's near the dogs' bowl",
        "the black & white one",
        "cut&copy",
        "the pad",
        "the dot at 2:00",
        "the 90° bend",
        "the med/grey 2*2 one",
        "dot #1",
        "the Canon EOS",
        "the [L] piece",
        "the door (left)",
        "das grüne Kreuz",
        "the end",
        "می\u200cرود",
    ],
)
def test_a_phrase_is_left_as_it_is(phrase):
    assert without_debris(phrase) == phrase


@pytest.mark.parametrize(
    "odd",
    [
        "<think>the door, or",
        "the <unk> door",
        "the [UNK]",
        "the T\ufffdr",
        "the <noun>",
        "the door</s>the button",
        "the door\n\nIt is new.",
        "the door</s",
        "the [NOUN]",
        "Answer: the door",
        "**Answer:** it",
        '{"text": "it"}',
        "1. the door",
        "</s>",
        "▁the ▁door",
        "the Ġdoor",
        "the do@@ or",
        "the do ##or",
        "the T\\u00fcr",
    ],
)
def test_a_text_whose_phrase_would_be_a_guess_is_refused(odd, tmp_path):
    item = SITUATIONS.features.index[1]
    with pytest.raises(SiturefError, match=rf"own.csv, line 3: .*{item}"):
        from_table(tmp_path, ["it", odd])
    with pytest.raises(SiturefError, match=rf"module:Giving: .*{item}"):
        from_class(tmp_path, ["it", odd])
