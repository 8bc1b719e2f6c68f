"""study/chat/: each request with its reply, in a file that is named by the request's hash.

A picture stands in a request as its digest, and is put in only to be sent.
"""

import base64
import hashlib
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import msgspec

from pipeline.build.files import synced_draft
from pipeline.errors import input_error
from pipeline.formats.text import read_stored
from pipeline.systems.chat.replies import Completion
from pipeline.systems.chat.server import ChatServer
from pipeline.systems.chat.settings import ChatSettings

FOLDER = "chat"
FORMAT = 1
MOST_PICTURE_BYTES = 20_000_000
_PICTURE_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}
_QUIET_SECONDS = 10
_ALL_NEW = (
    "The study's kept replies are all to other requests. If a change to chat.toml, its prompt or "
    "corpus.toml is the cause, undoing it brings them back."
)
Request = dict[str, Any]
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Exchange:
    """`date` is the day of the reply, in UTC."""

    format: int
    url: str
    date: str
    reply: Completion


class Exchanges:
    def __init__(self, study: Path, settings: ChatSettings, file: Path) -> None:
        self._study, self._settings, self._file = study, settings, file
        self._digests: dict[Path, str] = {}
        self._pictures: dict[str, Path] = {}

    def picture(self, file: Path) -> dict[str, Any]:
        """The part of a message that shows it."""
        if file not in self._digests:
            if (
                file.suffix.lower() not in _PICTURE_TYPES
                or file.stat().st_size > MOST_PICTURE_BYTES
            ):
                cause = "a chat model takes only PNG, JPEG, GIF and WebP pictures of up to 20 MB"
                raise input_error(file, cause, "Convert it, or set pictures = false.")
            self._digests[file] = f"sha256:{hashlib.sha256(file.read_bytes()).hexdigest()}"
            self._pictures[self._digests[file]] = file
        return {"type": "image_url", "image_url": {"url": self._digests[file]}}

    def name_of(self, request: Request) -> str:
        """Its file's path within the study."""
        content = msgspec.json.encode([self._settings.url, request], order="sorted")
        return f"{FOLDER}/{hashlib.sha256(content).hexdigest()}.json"

    def read(self, name: str) -> Exchange:
        remedy = "Restore it, or delete it to ask the model again."
        return read_stored(self._study / name, Exchange, FORMAT, "chat model's reply", remedy)

    def ask(self, names: Mapping[str, str], request_for: Callable[[str], Request]) -> None:
        """For those items whose named file is not there yet. Like requests are sent once."""
        new = {name: item for item, name in names.items() if not (self._study / name).exists()}
        if not new:
            return
        server, url = ChatServer(self._settings, self._file), self._settings.url
        logger.info(f"Sending parts of the corpus's dialogs to {url}: {len(new):,} requests")
        if len(new) == len(set(names.values())) and any((self._study / FOLDER).glob("*.json")):
            logger.info(_ALL_NEW)
        server.check_address()

        def send(name: str) -> None:
            request = request_for(new[name])
            reply = server.complete(self._with_pictures(request), new[name])
            today = datetime.now(UTC).date().isoformat()
            kept = {"format": FORMAT, "url": url, "date": today, "request": request, "reply": reply}
            content = msgspec.json.format(msgspec.json.encode(kept), indent=1)
            with synced_draft(self._study / FOLDER, content) as draft:
                draft.replace(self._study / name)

        first, *others = new
        send(first)  # alone, so that a wrong key or model costs one request
        said_at = time.monotonic()
        # Unlike an executor, this pool does not wait for a slow reply after an error or Ctrl-C.
        with ThreadPool(self._settings.at_once) as pool:
            for count, _ in enumerate(pool.imap_unordered(send, others), 2):
                if time.monotonic() - said_at > _QUIET_SECONDS or count == len(new):
                    logger.info(f"{self._settings.model} has answered {count:,} of {len(new):,}")
                    said_at = time.monotonic()

    def _with_pictures(self, request: Request) -> Request:
        *examples, last = request["messages"]
        if isinstance(last["content"], str):
            return request
        parts = [
            self._inlined(p["image_url"]["url"]) if "image_url" in p else p for p in last["content"]
        ]
        return {**request, "messages": [*examples, {**last, "content": parts}]}

    def _inlined(self, digest: str) -> dict[str, Any]:
        file = self._pictures[digest]
        kind, data = (
            _PICTURE_TYPES[file.suffix.lower()],
            base64.b64encode(file.read_bytes()).decode(),
        )
        return {"type": "image_url", "image_url": {"url": f"data:image/{kind};base64,{data}"}}
