"""A chat server on loopback that answers as it is told. The tests use it too."""

import json
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass(frozen=True)
class Response:
    body: object
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


def completion(content: object, finish_reason: str = "stop", **message: object) -> Response:
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 100, "completion_tokens": 3}
    return Response({"model": "mock-1.0", "choices": [choice], "usage": usage})


@dataclass
class MockChat:
    """`answer` gets a request's body. If it gives None, the connection is dropped."""

    answer: Callable[[Any], Response | None]
    url: str = ""
    requests: list[Any] = field(default_factory=list)
    headers: list[dict[str, str]] = field(default_factory=list)


@contextmanager
def serving(answer: Callable[[Any], Response | None]) -> Iterator[MockChat]:
    mock = MockChat(answer)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            mock.headers.append(dict(self.headers))
            self._send(Response({"data": []}))

        def do_POST(self) -> None:
            mock.headers.append(dict(self.headers))
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            mock.requests.append(request)
            is_known = self.path == "/v1/chat/completions"
            if response := mock.answer(request) if is_known else Response("Not Found", 404):
                self._send(response)

        def _send(self, response: Response) -> None:
            body = response.body
            content = (body if isinstance(body, str) else json.dumps(body)).encode()
            with suppress(ConnectionError):  # the client may have been killed
                self.send_response(response.status)
                for name, value in {"Content-Type": "application/json", **response.headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        mock.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield mock
        finally:
            server.shutdown()
