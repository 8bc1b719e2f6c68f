"""Sends requests to the one address in chat.toml, and says why one fails."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import openai

from pipeline.errors import SiturefError, input_error
from pipeline.systems.chat.replies import Completion
from pipeline.systems.chat.settings import ChatSettings

# The client waits longer each time, or as long as the server asks.
RETRIES = 6
_HEADERS = ("host", "accept", "accept-encoding", "content-type", "content-length", "user-agent")
_FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")
_LONGEST_WORD = 11
_CHECK_URL = "Check url, which mostly ends in /v1."
_RESUMES = "Run again later: the replies so far are kept."


class ChatServer:
    def __init__(self, settings: ChatSettings, file: Path) -> None:
        self._settings, self._file = settings, file
        self._key = os.environ.get(settings.api_key_env, "").strip() if settings.api_key_env else ""
        if settings.api_key_env and not (
            self._key and self._key.isascii() and self._key.isprintable()
        ):
            cause = f"the environment variable {settings.api_key_env} holds no key"
            raise input_error(file, cause, "Set it in the shell that runs luigi.")
        transport = openai.DefaultHttpxClient(
            follow_redirects=False,
            # A proxy in the environment could read plain HTTP. It only tunnels HTTPS.
            trust_env=settings.url.startswith("https:"),
            event_hooks={"request": [self._set_headers], "response": [_set_status]},
        )
        self._client = openai.OpenAI(
            base_url=settings.url, api_key="none", max_retries=RETRIES, http_client=transport
        )

    def _set_headers(self, request: Any) -> None:
        """The client adds OpenAI's keys and account from the environment, whoever the server is."""
        for name in set(request.headers) - set(_HEADERS):
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def check_address(self) -> None:
        """Any answer will do. Later, a lost connection is retried."""
        try:
            self._client.with_options(max_retries=0, timeout=openai.Timeout(30, connect=5)).get(
                "/models", cast_to=bytes
            )
        except openai.APIStatusError:
            pass
        except openai.APIConnectionError as error:
            cause = f"no server answers at {self._settings.url} ({error.__cause__ or error})"
            raise self._failure(cause, "Start the server, or correct url.") from None

    def complete(self, request: Mapping[str, Any], item: str) -> Any:
        """The reply as it came, which is a `Completion`."""
        try:
            body = self._client.post("/chat/completions", body=request, cast_to=bytes)
        except openai.APIStatusError as error:
            if error.code in _FILTERED:
                return {
                    "choices": [{"message": {}, "finish_reason": _FILTERED[0], "error": error.code}]
                }
            raise self._failure(*self._diagnosis(error, item)) from None
        except openai.APIConnectionError as error:
            cause = f"the server stopped answering ({error.__cause__ or error})"
            raise self._failure(cause, _RESUMES) from None
        text = body.decode(errors="replace")
        try:
            msgspec.json.decode(text, type=Completion)
        except msgspec.MsgspecError:
            cause = f"the server's answer is no chat completion: {self._quoted(text)}"
            raise self._failure(cause, _CHECK_URL) from None
        # A local server's key may be a mere word, which a phrase can hold too.
        return msgspec.json.decode(self._without_key(text) if self._key[_LONGEST_WORD:] else text)

    def _diagnosis(self, error: openai.APIStatusError, item: str) -> tuple[str, str]:
        status, settings = error.status_code, self._settings
        said = f"{status}, {self._quoted(error.response.text)}"
        if status in (401, 403):
            if variable := settings.api_key_env:
                return f"the server refused the key in {variable} ({said})", "Check that key."
            remedy = 'Name the variable that holds it: api_key_env = "MY_API_KEY"'
            return f"the server wants a key ({said})", remedy
        if status in (408, 409, 429) or status >= 500:
            trouble = "limits the rate" if status == 429 else "fails"
            return (
                f"the server still {trouble} after retries ({said})",
                f"{_RESUMES} Or lower at_once.",
            )
        if status < 400:
            moved = self._quoted(error.response.headers.get("location", ""))
            return f"the server points to another address, {moved}", "If you trust it, make it url."
        text = error.response.text.lower()
        if "model" in text and (status == 404 or settings.model.lower() in text):
            remedy = (
                f"Check the name against {settings.url}/models, and the settings under [sampling]."
            )
            return f"the server refused the model {settings.model} ({said})", remedy
        if status in (404, 405):
            cause = f"there is no chat server at {settings.url} ({said})"
            return cause, _CHECK_URL
        remedy = (
            "If it names a setting, give a [sampling] table with those that this model takes. "
            "If the prompt is too long, give fewer examples or no pictures."
        )
        return f"the server refused the request for {item} ({said})", remedy

    def _failure(self, cause: str, remedy: str) -> SiturefError:
        return input_error(self._file, self._without_key(cause), remedy)

    def _quoted(self, text: str) -> str:
        return repr(" ".join(self._without_key(text).split())[:300])

    def _without_key(self, text: str) -> str:
        """Some servers repeat it."""
        return text.replace(self._key, "[key]") if self._key else text


def _set_status(response: Any) -> None:
    """Some servers send an error, with its status inside, under the status 200."""
    with suppress(msgspec.MsgspecError, LookupError, TypeError, UnicodeError):
        status = msgspec.json.decode(response.read())["error"]["code"]
        if response.status_code == 200 and status in range(400, 600):
            response.status_code = status
