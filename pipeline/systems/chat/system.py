"""Asks a chat model for each phrase, in a request of its own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from pipeline.corpus.language import SHIPPED, language_file
from pipeline.corpus.settings import Settings
from pipeline.discourse.phrases import noun_for
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import input_error
from pipeline.seeding import stable_hash
from pipeline.systems.chat.account import ChatAccount
from pipeline.systems.chat.exchanges import Exchange, Exchanges, Request
from pipeline.systems.chat.prompt import Prompt, shown_objects
from pipeline.systems.chat.replies import Miss, phrase_in
from pipeline.systems.chat.settings import read_chat_settings
from pipeline.systems.contexts import CONTEXT_WORDS
from pipeline.systems.protocol import Context, Situations, System
from pipeline.systems.situations import AllSituations

PROMPT_FILE = "prompt.txt"


class ChatSystem(System):
    """After `predict`, `names` has the files in the study that hold its exchanges, by item."""

    def __init__(
        self, seed: int, file: Path, settings: Settings, corpus: Path, study: Path
    ) -> None:
        super().__init__(seed)
        self._file, self._corpus = file, corpus
        self._chat = chat = read_chat_settings(file)
        usual = (
            language_file(corpus, settings.language, PROMPT_FILE) or SHIPPED / "en" / PROMPT_FILE
        )
        self._prompt = Prompt(file.parent / chat.prompt if chat.prompt else usual, settings)
        self._exchanges = Exchanges(study, chat, file)
        self._examples: list[dict[str, str]] = []
        self.pictures: set[str] = set()

    def fit(self, situations: Situations, frames: "pd.Series[str]") -> None:
        """All items get the same examples, which lets a server reuse its work on them."""
        assert isinstance(situations, AllSituations)
        if self._chat.examples > len(frames):
            cause = f"the training dialogs have only {len(frames)} targets to show as examples"
            raise input_error(self._file, cause, "Ask for fewer.")
        drawn = sorted(frames.index, key=lambda item: stable_hash("example", self.seed, item))
        for item in drawn[: self._chat.examples]:
            asked = self._prompt.written(situations.context(item), has_pictures=False)
            answer = {"role": "assistant", "content": situations.spoken(item)}
            self._examples += [{"role": "user", "content": asked}, answer]

    def predict(self, situations: Situations) -> pd.DataFrame:
        def request_for(item: str) -> Request:
            return self._request(situations.context(item))

        items, sampling = situations.features.index, self._chat.sampling
        self.names = {item: self._exchanges.name_of(request_for(item)) for item in items}
        if self._chat.pictures and not self.pictures:
            remedy = "Give the objects table a column image, or set pictures = false."
            raise input_error(self._file, "the test dialogs have no pictures to send", remedy)
        self._exchanges.ask(self.names, request_for)
        exchanges = {name: self._exchanges.read(name) for name in self.names.values()}
        example = self._prompt.written(situations.context(items[0]), self._chat.pictures)
        self.account = self._account(list(exchanges.values()), example)
        limit = sampling.get("max_completion_tokens") or sampling.get("max_tokens")
        vocabulary, categories = Vocabulary(situations.lexicon), situations.features["category"]
        nouns = {noun_for(each, situations.lexicon).lower() for each in set(categories.fillna(""))}
        found = (
            phrase_in(exchanges[name].reply, limit, vocabulary, nouns)
            for name in self.names.values()
        )
        rows = (("", each.value) if isinstance(each, Miss) else (each, "") for each in found)
        return pd.DataFrame(rows, items, ["text", "miss"])

    def describe(self) -> str:
        account, examples = self.account, self._chat.examples
        shown = "one example" if examples == 1 else f"{examples or 'no'} examples"
        return (
            f"It was the chat model {account.model}, asked {account.dates} with "
            f"{account.settings}. Each request held the scene"
            f"{' with its pictures' * account.pictures} and at most {CONTEXT_WORDS} words before "
            "the phrase, as far as the prompt used them. "
            f"It was shown {shown} from the training dialogs. "
            "A reply that was empty, cut off, a refusal or no noun phrase was scored as a miss."
        )

    def _request(self, context: Context) -> Request:
        pictures = list(self._picture_parts(context)) if self._chat.pictures else []
        text = self._prompt.written(context, bool(pictures))
        content = [*pictures, {"type": "text", "text": text}] if pictures else text
        messages = [*self._examples, {"role": "user", "content": content}]
        return {**self._chat.sampling, "model": self._chat.model, "messages": messages}

    def _picture_parts(self, context: Context) -> Iterator[dict[str, Any]]:
        shown = ((label, row.image) for label, row in shown_objects(context).items())
        for label, path in (("", context.picture), *shown):
            if path:
                self.pictures.add(path)
                yield from [{"type": "text", "text": f"{label}:"}] if label else ()
                yield self._exchanges.picture(self._corpus / path)

    def _account(self, exchanges: list[Exchange], example: str) -> ChatAccount:
        def total(name: str) -> int | None:
            counts = [getattr(each.reply.usage, name, None) for each in exchanges]
            return None if None in counts else sum(filter(None, counts))

        chat, dates = self._chat, sorted(each.date for each in exchanges)
        return ChatAccount(
            url=chat.url,
            model=chat.model,
            served_as=tuple(sorted({each.reply.model or "" for each in exchanges} - {""})),
            settings=", ".join(f"{name} {value}" for name, value in chat.sampling.items())
            or "the server's defaults",
            examples=chat.examples,
            pictures=chat.pictures,
            dates=f"on {dates[0]}" if dates[0] == dates[-1] else f"from {dates[0]} to {dates[-1]}",
            requests=len(exchanges),
            prompt_tokens=total("prompt_tokens"),
            completion_tokens=total("completion_tokens"),
            template=self._prompt.text,
            example=example,
        )
