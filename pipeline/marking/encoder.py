"""A pretrained text encoder's vector for each word of a dialog. It needs `situref[lm]`."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from pipeline.corpus.dialog import Dialog
from pipeline.systems.language_model import load_pretrained

# Words. A passage ends with the first turn that makes it long enough.
_ENOUGH, _MOST = 60, 150


def encode(source: str, dialog: Dialog) -> NDArray[np.float32]:
    """Speaker by speaker. Each vector has the length 1, or 0 for a word that the model drops."""
    model, tokenizer = load(source)
    places = [(name, at) for name in sorted(dialog.words) for at in range(len(dialog.words[name]))]
    rows = {place: row for row, place in enumerate(places)}
    vectors = np.zeros((len(places), model.config.hidden_size), np.float32)
    for passage in _passages(dialog):
        texts = [
            dialog.words[p[0]][p[1]].text if p else tokenizer.sep_token or "." for p in passage
        ]
        tokens = tokenizer(texts, is_split_into_words=True, return_tensors="pt", truncation=True)
        with torch.inference_mode():
            # The last layer is given over to the model's own task.
            states = model(**tokens, output_hidden_states=True).hidden_states[-2][0].numpy()
        for state, word in reversed(list(zip(states, tokens.word_ids(), strict=True))):
            if word is not None and (place := passage[word]):
                vectors[rows[place]] = state / np.linalg.norm(state)
    return vectors


@cache
def load(source: str) -> tuple[Any, Any]:
    return load_pretrained(transformers.AutoModel, source, "a text encoder")


def _passages(dialog: Dialog) -> Iterator[list[tuple[str, int] | None]]:
    """None stands between two turns."""
    passage: list[tuple[str, int] | None] = []
    for turn in dialog.turns:
        for at in range(turn.first, turn.first + len(turn.words)):
            if len(passage) >= _MOST or (len(passage) >= _ENOUGH and at == turn.first):
                yield passage
                passage = []
            passage.append((turn.speaker, at))
        passage.append(None)
    yield passage
