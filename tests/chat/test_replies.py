import msgspec
import pandas as pd
import pytest

from benchmarks.mock_chat import completion
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.loading.settings_file import parse_settings
from pipeline.systems.chat.replies import Completion, Miss, phrase_in
from tests.analysing import VOCABULARY

GERMAN = Vocabulary(parse_settings('language = "de"').lexicon)


def read(content, *more, vocabulary=VOCABULARY, most_tokens=None, **message):
    reply = msgspec.convert(completion(content, *more, **message).body, Completion)
    return phrase_in(reply, most_tokens, vocabulary, {"door", "dog"})


@pytest.mark.parametrize(
    "written",
    [
        '"the red door."',
        "<think>It is red.\nSo:</think>\n\nthe red door<|im_end|>",
        "**the red door**",
        "◁think▷hm◁/think▷the red door",
        "<|channel|>analysis<|message|>Hm.<|end|><|channel|>final<|message|>the red door",
        "analysisWe need a phrase.assistantfinalthe red door",
        "[the red door](#2)",
        "the red door (#2)",
        [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "the red door"}],
    ],
)
def test_debris_comes_off(written):
    assert read(written) == "the red door"


@pytest.mark.parametrize(
    "phrase",
    [
        "it",
        "that one",
        "right one",
        "my door",
        "the St. Bernard",
        "the door handles",
        "the dog (with a leash)",
        "the blue can on the left",
        "the angry face",
        "the one you called a wolf",
        "the dog that is sitting and has a leash",
        "another one that looks like bread",
        "the dog with the owner's hat",
    ],
)
def test_a_noun_phrase_is_kept(phrase):
    assert read(phrase) == phrase


@pytest.mark.parametrize(
    ("written", "miss"),
    [
        (None, Miss.EMPTY),
        ("<think>hm</think> ...", Miss.EMPTY),
        ("#3", Miss.SENTENCE),
        ("the one next to #3", Miss.SENTENCE),
        ("the one between (#1) and (#3)", Miss.SENTENCE),
        ("the ____", Miss.SENTENCE),
        ("the", Miss.SENTENCE),
        ('"the dog" (since it is new)', Miss.SENTENCE),
        ("No", Miss.REFUSAL),
        ("Please provide more context", Miss.REFUSAL),
        ("____", Miss.EMPTY),
        ("<think>The user wants", Miss.CUT_OFF),
        ("I’m sorry, but I can’t help with that.", Miss.REFUSAL),
        ("I cannot see any picture.\nPlease send one.", Miss.REFUSAL),
        ("The door is red.", Miss.SENTENCE),
        ("Open the red door", Miss.SENTENCE),
        ("Let's pick the red one", Miss.SENTENCE),
        ("Now we can take the door", Miss.SENTENCE),
        ("It's the red door", Miss.SENTENCE),
        ("The dog sits on the grass.", Miss.SENTENCE),
        ("The one that is red has a knob.", Miss.SENTENCE),
        ("Sure! The red door", Miss.SENTENCE),
        ("Answer: the red door", Miss.SENTENCE),
        ("the red door\nThis tells it from the others.", Miss.SENTENCE),
        ("yes", Miss.SENTENCE),
    ],
)
def test_anything_else_is_a_miss_by_its_cause(written, miss):
    assert read(written) is miss


def test_the_servers_word_counts():
    assert read("the red", "length") is read("the red", most_tokens=3) is Miss.CUT_OFF
    assert read("", "content_filter") is read(None, refusal="No.") is Miss.REFUSAL


@pytest.mark.parametrize(
    ("written", "result"),
    [
        ("„dem roten Knopf“.", "dem roten Knopf"),
        ("den Knopf, der leuchtet", "den Knopf, der leuchtet"),
        ("den 3. Knopf von links", "den 3. Knopf von links"),
        ("das Teil, von dem wir gesprochen haben", "das Teil, von dem wir gesprochen haben"),
        ("den Knopf drücken", Miss.SENTENCE),
        ("Das ist der Knopf.", Miss.SENTENCE),
        ("Dann nimmst du den Knopf", Miss.SENTENCE),
        ("Es tut mir leid, das geht nicht.", Miss.REFUSAL),
        ("I cannot help.", Miss.REFUSAL),
    ],
)
def test_german(written, result):
    assert read(written, vocabulary=GERMAN) == result


def test_real_phrases_are_seldom_taken_for_sentences(real_data):
    published = pd.read_csv(real_data / "agos-generated/phrases.csv", index_col="item")
    kept = published.map(lambda text: not isinstance(read(text), Miss)).mean()
    assert kept.min() > 0.97, kept
