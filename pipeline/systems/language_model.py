"""A causal language model, fine-tuned to predict the frame. It needs `situref[lm]`.

A small head reads the model's state at the last word before the onset, beside the features.
"""

import json
import logging
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import torch
import transformers
from safetensors import safe_open
from safetensors.torch import save_file

from pipeline.corpus.settings import Settings
from pipeline.errors import input_error
from pipeline.seeding import seeded, stable_hash
from pipeline.systems.columns import UNKNOWN, Input, common_inputs, input_matrix
from pipeline.systems.protocol import Context, Situations, StoredSystem
from pipeline.systems.situations import ranked_answer

EPOCHS = 3
BODY_RATE, HEAD_RATE = 2.5e-4, 2e-3
# The weight of predicting each next word, which keeps the model from learning the frames by heart.
WORDS_WEIGHT = 1.0
HEAD_WIDTH, HEAD_DROPOUT = 256, 0.3
MOST_TOKENS = 160
BATCH = 4
# A number enters the head as its place among this many quantiles.
STEPS = 6
_PROGRESS_SECONDS = 20
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Layout:
    """What the head's inputs and outputs mean. Each of the `steps` is an input and a threshold."""

    source: str
    frames: tuple[str, ...]
    inputs: tuple[Input, ...]
    steps: tuple[tuple[int, float], ...]
    format: int = 1


@dataclass(frozen=True)
class _Passage:
    """Tokens, and for each item that they lead up to: its row and its last token's place.

    A state depends on no later token, so one pass serves every item whose text begins alike.
    """

    tokens: tuple[int, ...]
    items: list[tuple[int, int]]


def load_pretrained(kind: Any, source: str, described: str) -> tuple[Any, Any]:
    """The model and its tokenizer. Neither a pickle nor a model's own code is ever run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = kind.from_pretrained(
            source, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
        )
        return model, transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    except Exception as error:  # Transformers and its hub raise a dozen kinds
        cause = f"{source} cannot be loaded ({str(error).strip().splitlines()[0][:200]})"
        remedy = f"Give {described} with safetensors weights: its hub name, or its folder."
        raise input_error("--language-model", cause, remedy) from error


class LanguageModel(StoredSystem):
    def __init__(self, seed: int, source: str) -> None:
        super().__init__(seed)
        self._source = source
        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"

    def fit(self, situations: Situations, frames: "pd.Series[str]") -> None:
        torch.manual_seed(self.seed)
        inputs = common_inputs(situations.features)
        steps = tuple(_steps(input_matrix(inputs, situations.features)))
        self._layout = _Layout(Path(self._source).name, tuple(sorted(set(frames))), inputs, steps)
        self._open(self._source)
        answers = torch.tensor(frames.map(self._layout.frames.index).tolist(), device=self._device)
        self._train(self._passages(situations), self._features(situations), answers)

    def predict(self, situations: Situations) -> pd.DataFrame:
        features = self._features(situations)
        scores = np.zeros((len(features), len(self._layout.frames)))
        passages = sorted(self._passages(situations), key=lambda passage: len(passage.tokens))
        batches = [passages[at : at + BATCH] for at in range(0, len(passages), BATCH)]
        self._model.eval(), self._head.eval()
        with torch.inference_mode():
            for batch in _with_progress(batches, "Predicting with the language model"):
                rows, logits, _ = self._read(batch, features)
                scores[rows] = logits.softmax(-1).cpu().numpy()
        return ranked_answer(dict(zip(self._layout.frames, row, strict=True)) for row in scores)

    def describe(self) -> str:
        return (
            f"The language model {self._layout.source} was fine-tuned for {EPOCHS} epochs to "
            "predict each next word and, by a small head on its last state and the features, the "
            f"frame. It read up to {MOST_TOKENS} tokens before the phrase."
        )

    def save(self, file: Path, settings: Settings) -> None:
        """`file` gets the head, and a folder of its name the model, as Transformers stores one."""
        for part in (self._model, self._tokenizer):
            part.save_pretrained(file.with_suffix(""))
        layout = {"layout": msgspec.json.encode(self._layout).decode()}
        save_file(self._head.state_dict(), file, layout)

    def load(self, file: Path) -> None:
        with safe_open(file, "pt") as stored:
            self._layout = msgspec.convert(json.loads(stored.metadata()["layout"]), _Layout)
            self._open(str(file.with_suffix("")))
            names = stored.keys()
            self._head.load_state_dict({name: stored.get_tensor(name) for name in names})

    def _open(self, source: str) -> None:
        kind = transformers.AutoModelForCausalLM
        model, self._tokenizer = load_pretrained(kind, source, "a causal model")
        self._model = model.to(self._device)
        self._require_causal(source)
        width = self._model.get_output_embeddings().weight.shape[1]
        self._head = torch.nn.ModuleDict(
            {
                "state": torch.nn.LayerNorm(width, elementwise_affine=False),
                "frames": torch.nn.Sequential(
                    torch.nn.Dropout(HEAD_DROPOUT),
                    torch.nn.Linear(width + len(self._layout.steps), HEAD_WIDTH),
                    torch.nn.GELU(),
                    torch.nn.Linear(HEAD_WIDTH, len(self._layout.frames)),
                ),
            }
        ).to(self._device)

    def _require_causal(self, source: str) -> None:
        """Transformers loads BERT as a causal model too, and it would read the answers ahead."""
        with torch.no_grad():
            pair = torch.tensor([[5, 6], [5, 7]], device=self._device)
            one, other = self._model.eval().base_model(pair).last_hidden_state[:, 0]
        if not torch.allclose(one, other, atol=1e-3):
            cause = f"{source} is no causal model: it looks at later words"
            raise input_error("--language-model", cause, "Give one such as distilbert/distilgpt2.")

    def _features(self, situations: Situations) -> Any:
        matrix = input_matrix(self._layout.inputs, situations.features)
        columns, thresholds = np.array(self._layout.steps).reshape(-1, 2).T
        above = matrix[:, columns.astype(int)] > thresholds
        return torch.tensor(above, dtype=torch.float32, device=self._device)

    def _passages(self, situations: Situations) -> list[_Passage]:
        @cache
        def encode(text: str) -> list[int]:
            options = {"add_special_tokens": False, "split_special_tokens": True}
            return list(self._tokenizer(text, **options)["input_ids"])

        texts = [_tokens(situations.context(item), encode) for item in situations.features.index]
        passages: list[_Passage] = []
        # Backwards in this order, a text follows one that it is the beginning of, if there is any.
        for row in sorted(range(len(texts)), key=texts.__getitem__, reverse=True):
            text = texts[row]
            if not passages or passages[-1].tokens[: len(text)] != text:
                passages.append(_Passage(text, []))
            passages[-1].items.append((row, len(text) - 1))
        return passages

    def _read(self, batch: Sequence[_Passage], features: Any) -> tuple[list[int], Any, Any]:
        """The items' rows, their frames' logits, and every token's state."""
        # Padding comes last, so no token sees it.
        tokens = _padded([passage.tokens for passage in batch], 0).to(self._device)
        states = self._model.base_model(tokens, use_cache=False).last_hidden_state
        found = ((at, *item) for at, passage in enumerate(batch) for item in passage.items)
        passage, rows, place = map(list, zip(*found, strict=True))
        inputs = torch.cat([self._head["state"](states[passage, place]) / 4, features[rows]], 1)
        return rows, self._head["frames"](inputs), states

    def _train(self, passages: list[_Passage], features: Any, answers: Any) -> None:
        # Fixed embeddings, and a choice among the corpus's own tokens alone, halve the work.
        for layer in (self._model.get_input_embeddings(), self._model.get_output_embeddings()):
            layer.requires_grad_(False)
        seen = sorted({token for passage in passages for token in passage.tokens})
        number = {token: at for at, token in enumerate(seen)}
        words = self._model.get_output_embeddings().weight[seen]
        body = [weights for weights in self._model.parameters() if weights.requires_grad]
        head = list(self._head.parameters())
        groups = [{"params": body, "lr": BODY_RATE}, {"params": head, "lr": HEAD_RATE}]
        optimizer = torch.optim.AdamW(groups, fused=True)
        batches = [batch for epoch in range(EPOCHS) for batch in self._batches(passages, epoch)]
        schedule = transformers.get_linear_schedule_with_warmup(
            optimizer, len(batches) // 20, len(batches)
        )
        items_each = len(answers) * EPOCHS / len(batches)
        tokens_each = sum(len(passage.tokens) for passage in passages) * EPOCHS / len(batches)
        loss_of = torch.nn.CrossEntropyLoss(reduction="sum")
        self._model.train(), self._head.train()
        for batch in _with_progress(batches, "Fine-tuning the language model"):
            following = _padded([[*map(number.get, p.tokens[1:]), -100] for p in batch], -100)
            with _fast_arithmetic(torch.device(self._device).type):
                rows, logits, states = self._read(batch, features)
                loss = loss_of(logits, answers[rows]) / items_each
                next_words = (states @ words.T).flatten(0, 1), following.flatten().to(self._device)
                loss += WORDS_WEIGHT * loss_of(*next_words) / tokens_each
            loss.backward()
            torch.nn.utils.clip_grad_norm_([*body, *head], 5.0)
            optimizer.step(), schedule.step(), optimizer.zero_grad()

    def _batches(self, passages: Sequence[_Passage], epoch: int) -> list[list[_Passage]]:
        """Of like lengths. A small corpus gets smaller ones, so as to have enough steps."""
        draw, size = seeded(self.seed, epoch), min(BATCH, math.ceil(len(passages) / 100))
        ordered = sorted(passages, key=lambda passage: len(passage.tokens) * draw.uniform(0.9, 1.1))
        batches = [ordered[at : at + size] for at in range(0, len(ordered), size)]
        return draw.sample(batches, len(batches))


def _tokens(context: Context, encode: Any) -> tuple[int, ...]:
    """A long text begins at one of a few fixed turns, so that neighbouring items share it."""
    tokens: list[int] = []
    starts = [0]
    for turn in context.turns:
        if stable_hash(turn.speaker, turn.first) % 6 == 0:
            starts.append(len(tokens))
        tokens += encode(f"\n{turn.speaker}:")
        tokens += (token for word in turn.words for token in encode(f" {word.text}"))
    earliest = max(0, len(tokens) - MOST_TOKENS)
    start = next((at for at in starts if earliest <= at <= earliest + MOST_TOKENS * 0.8), earliest)
    return tuple(tokens[start:])


def _steps(matrix: Any) -> Iterator[tuple[int, float]]:
    for column, values in enumerate(matrix.T):
        known = values[values != UNKNOWN]
        shares = np.linspace(0, 1, STEPS + 1)[:-1]
        cuts = {values.min(), *np.quantile(known, shares, method="lower")}
        yield from ((column, float(cut)) for cut in sorted(cuts) if cut < values.max())


def _padded(rows: Sequence[Sequence[Any]], filler: int) -> Any:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows])


def _fast_arithmetic(device: str) -> Any:
    """16-bit numbers, where the hardware has them."""
    is_native = device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    is_native |= device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device, torch.bfloat16, enabled=is_native)


def _with_progress(batches: Sequence[list[_Passage]], title: str) -> Iterator[list[_Passage]]:
    began = shown = time.monotonic()
    for done, batch in enumerate(batches):
        if (now := time.monotonic()) - shown > _PROGRESS_SECONDS:
            shown, left = now, math.ceil((now - began) * (len(batches) - done) / done / 60)
            _log.info("%s: batch %d of %d, about %d min left", title, done, len(batches), left)
        yield batch
