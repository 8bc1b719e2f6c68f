"""The web application, with its refusals and the headers of every reply, under waitress."""

import logging
import re
import socket
from functools import partial
from urllib.parse import unquote, urlsplit

from flask import Flask, Response, jsonify, make_response, render_template, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException, InternalServerError

from pipeline.bundle.texts import Texts
from pipeline.collect.hosting.limits import MAX_BODY_BYTES, MAX_CONNECTIONS, MAX_HEADER_BYTES
from pipeline.collect.hosting.researcher import researcher_routes
from pipeline.collect.hosting.routes import judge_routes, open_routes, receipt
from pipeline.collect.hosting.site import Refusal, Site
from pipeline.errors import input_error

PRIVATE_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
}
_HEADERS = {
    **PRIVATE_HEADERS,
    # The pages are single files, so their scripts and styles are inline.
    "Content-Security-Policy": (
        "default-src 'self' data: blob:; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
        "base-uri 'none'; form-action 'self'"
    ),
}
_TITLES = {404: "closed.wrong_link_title", 429: "trouble.busy_title"}
# For an error that was raised without a message, where Werkzeug would supply one in English.
_MESSAGES = {
    404: "closed.wrong_link",
    413: "trouble.replies",
    429: "trouble.busy",
    500: "trouble.server",
}
_TOKEN = re.compile(r"[0-9a-f]{32}")
_IDLE_SECONDS = 30


def create_app(site: Site) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES
    app.url_map.merge_slashes = False
    app.register_blueprint(judge_routes(site))
    app.register_blueprint(researcher_routes(site))
    app.register_blueprint(open_routes(site))
    app.register_error_handler(HTTPException, partial(_refuse, site))
    app.register_error_handler(Exception, partial(_fail, site))
    app.context_processor(lambda: {"texts": _texts(site)})
    app.after_request(_add_headers)
    return app


def _texts(site: Site) -> Texts:
    return Texts() if request.blueprint == "researcher" else site.snapshot.texts


def _refuse(site: Site, error: HTTPException) -> Response:
    texts, status, message = _texts(site), error.code or 500, error.description
    if message == type(error).description:
        message = texts[_MESSAGES.get(status, "trouble.request")]
    title, owed = texts[_TITLES.get(status, "trouble.title")], None
    if isinstance(error, Refusal):
        texts = error.texts or texts
        title, owed = error.title, error.finished and receipt(site, error.finished)
    if request.endpoint == "judge.finish" and owed:
        return jsonify(result=owed)
    if "/api/" in request.path:
        reply = jsonify(error=message)
    else:
        page = render_template(
            "message.html", title=title, message=message, receipt=owed, texts=texts
        )
        reply = make_response(page)
    reply.status_code = status
    reply.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return reply


def _fail(site: Site, error: Exception) -> Response:
    # Flask's own log line would hold the address, and so the link.
    logging.getLogger(__name__).error("error: %s failed: %r", request.endpoint, error)
    return _refuse(site, InternalServerError())


def _add_headers(reply: Response) -> Response:
    for name, value in _HEADERS.items():
        reply.headers.setdefault(name, value)
    return reply


def listen(host: str, port: int) -> socket.socket:
    """Bound before all else, so that a start that cannot succeed changes nothing in the study."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2 * MAX_CONNECTIONS)
    except (OSError, OverflowError, TypeError) as error:
        remedy = "Stop the server that is running there, or give another --host or --port."
        raise input_error(f"{host}:{port}", f"cannot listen here ({error})", remedy) from error


def serve(site: Site, listener: socket.socket) -> None:
    serve_app(create_app(site), listener, unquote(urlsplit(site.snapshot.public_url).path))


def serve_app(app: Flask, listener: socket.socket, prefix: str = "") -> None:
    """Serve until interrupted."""
    logging.getLogger("waitress").addFilter(hide_links)
    # Requests that wait their turn are normal.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    create_server(
        app,
        sockets=[listener],
        # waitress takes the prefix off where it is there, so a proxy may pass or strip it.
        url_prefix=prefix,
        ident="situref",
        connection_limit=MAX_CONNECTIONS,
        backlog=2 * MAX_CONNECTIONS,
        asyncore_use_poll=True,
        channel_timeout=_IDLE_SECONDS,
        cleanup_interval=5,
        # Above the application's limit, whose refusal the page can show to the judge.
        max_request_body_size=4 * MAX_BODY_BYTES,
        max_request_header_size=MAX_HEADER_BYTES,
    ).run()


def hide_links(record: logging.LogRecord) -> bool:
    """waitress names the path, with any link in it, when a request goes wrong."""
    record.msg, record.args = _TOKEN.sub("<link>", record.getMessage()), ()
    return True
