"""The optional language model, on a tiny one that is made here, and once on distilgpt2."""

import json
import shutil

import pandas as pd
import pytest

from pipeline.errors import SiturefError
from pipeline.evaluation.predictions import predicted
from pipeline.systems.lineup import lineup_with
from pipeline.systems.situations import fitted
from tests.analysing import corpus_of
from tests.builders import make_dialog, small_corpus, small_dialog
from tests.systems.test_protocol import TESTED, TRAINING, futures
from tests.tasks.running import run_luigi, snapshot

pytestmark = pytest.mark.extra
WORDS = "[UNK] g: now open find the a door red green so then please".split()
FORMS = {"red": "the door", "green": "a door"}


def save_tokenizer(folder):
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Of another family than GPT-2."""
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(WORDS), num_hidden_layers=2, **sizes))
    model.save_pretrained(folder)
    save_tokenizer(folder)
    return folder


def chosen(source, training, tested):
    entrant = lineup_with({}, str(source))["lm"]
    return predicted(entrant, fitted(entrant, training, 0), tested)


def test_it_learns_from_a_word_that_no_feature_holds(tiny, monkeypatch):
    def dialogs(name, count):
        lines = (f"g: now {cue} so then open [{form}|X]" for cue, form in [*FORMS.items()] * count)
        return corpus_of([make_dialog(line, f"{name}{n}") for n, line in enumerate(lines)])

    # A model that starts from nothing needs longer steps.
    monkeypatch.setattr("pipeline.systems.language_model.BODY_RATE", 2e-3)
    training, tested = dialogs("a", 40), dialogs("b", 1)
    assert training.targets[0].features == training.targets[1].features
    monkeypatch.setattr("pipeline.systems.language_model.EPOCHS", 40)
    found = chosen(tiny, training, tested)
    assert list(found["frame"]) == list(found["human"]) == ["the/noun/-", "a/noun/-"]


def test_an_answer_depends_on_nothing_later_and_on_no_other_item(tiny):
    entrant = lineup_with({}, str(tiny))["lm"]
    system = fitted(entrant, TRAINING, 0)

    def chances(given):
        return predicted(entrant, system, given).set_index("item")["pronoun_chance"]

    for seed in range(3):
        found = [chances(corpus)[item] for item, corpus in futures(seed)]
        assert max(found) - min(found) < 1e-4
    alone = pd.concat(chances(TESTED._replace(targets=[target])) for target in TESTED.targets)
    assert alone.nunique() > 5
    assert list(alone) == pytest.approx(list(chances(TESTED)), abs=1e-4)


def test_a_run_stores_judges_and_cross_validates_it(tiny, tmp_path):
    small_corpus(tmp_path / "corpus")
    options = ["--corpus", "corpus", "--language-model", tiny, "--judged-system", "lm,trees"]
    options += ["--analyses", "cross-validation"]
    first = run_luigi(tmp_path, *options)
    assert "language model" in first.stdout, first.stderr
    out = tmp_path / "out"
    assert {"lm.safetensors", "lm/model.safetensors"} <= snapshot(out).keys()
    assert not {file.suffix for file in (out / "lm").iterdir()} & {".bin", ".pt", ".pkl"}
    assert "lm" in pd.read_csv(out / "cv-predictions.csv")
    assert "lm" in set(pd.read_csv(next(tmp_path.glob("study/keys/*.csv"))).sources[0])
    manifest = (out / "manifest.json").read_text("utf-8")
    assert "torch" in json.loads(manifest)["versions"] and str(tiny) not in manifest
    assert "Everything was up to date" in run_luigi(tmp_path, *options).stdout
    before = snapshot(out)
    (out / "lm" / "model.safetensors").unlink()
    assert run_luigi(tmp_path, *options).returncode == 0
    assert snapshot(out) == before


def test_a_new_commit_on_the_hub_trains_it_again(tiny, tmp_path):
    """The hub's cache stands in for the hub, as it does on a machine without a network."""
    small_corpus(tmp_path / "corpus")
    cached = tmp_path / "hub" / "models--lab--tiny"
    (cached / "refs").mkdir(parents=True)

    def said_at(commit):
        shutil.copytree(tiny, cached / "snapshots" / commit, dirs_exist_ok=True)
        (cached / "refs" / "main").write_text(commit, encoding="utf-8")
        options = ("--corpus", "corpus", "--language-model", "lab/tiny")
        env = {"HF_HUB_CACHE": str(cached.parent), "HF_HUB_OFFLINE": "1"}
        result = run_luigi(tmp_path, *options, task="Evaluate", env=env)
        assert result.returncode == 0, result.stderr
        return result.stdout

    said_at("a" * 40)
    assert "Everything was up to date" in said_at("a" * 40)
    assert "the model on the hub changed" in said_at("b" * 40)


def test_a_pickle_and_a_model_that_reads_ahead_are_refused(tiny, tmp_path):
    from transformers import BertConfig, BertForMaskedLM

    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(WORDS), num_hidden_layers=1, initializer_range=1.0, **sizes)
    BertForMaskedLM(config).save_pretrained(tmp_path)
    save_tokenizer(tmp_path)
    with pytest.raises(SiturefError, match="no causal model"):
        chosen(tmp_path, TRAINING, TESTED)
    (tmp_path / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(SiturefError, match=r"cannot be loaded.*safetensors"):
        chosen(tmp_path, TRAINING, TESTED)


def test_a_model_from_the_hub():
    training = corpus_of([small_dialog(f"d{number}") for number in range(4)])
    found = chosen("distilbert/distilgpt2", training, training)
    assert (found["frame"] == found["human"]).mean() > found["human"].value_counts(True).max()
