"""The marking page and its requests, all below one private path."""

import logging
from pathlib import Path
from threading import Lock

import msgspec
from flask import Blueprint, Flask, Response, abort, request, send_file
from werkzeug.exceptions import HTTPException

from pipeline.bundle import page
from pipeline.collect.hosting.server import PRIVATE_HEADERS
from pipeline.errors import SiturefError
from pipeline.marking.sitting import Action, Sitting
from pipeline.marking.view import dialog_view, state_view
from pipeline.media.cuts import Cuts
from pipeline.media.recordings import write_audio, write_video
from pipeline.seeding import stable_hash

_ASSETS = Path(__file__).parent / "assets"
_FILES = {
    **{name: page.ASSETS / name for name in ("page.css", "dom.js", "map.js")},
    **{path.name: path for path in _ASSETS.iterdir()},
}
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"


def create_app(sitting: Sitting, token: str, scratch: Path) -> Flask:
    """`scratch` takes the recordings, in the forms that browsers play."""
    app, routes = Flask(__name__, static_folder=None), Blueprint("marking", __name__)
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    place, converting = sitting.place, Lock()
    corpus = place.corpus.resolve()
    pictures = {each.recordings.picture for each in place.dialogs.values()}
    pictures |= {t.image for each in place.dialogs.values() for t in each.dialog.scene.objects}

    @routes.get("/")
    @routes.get("/<name>")
    def asset(name: str = "marking.html") -> Response:
        return send_file(_FILES.get(name) or abort(404))

    @routes.route("/state", methods=["GET", "POST"])
    def state() -> Response:
        with sitting.lock:
            if request.method == "POST":
                sitting.act(msgspec.json.decode(request.get_data(), type=Action))
            view = {**state_view(sitting)}
            if request.args.get("opened") != str(sitting.opened):
                view["dialog"] = dialog_view(sitting)
        return _json(view)

    @routes.get("/picture")
    def picture() -> Response:
        path = request.args.get("path")
        return send_file(corpus / path) if path and path in pictures else abort(404)

    @routes.get("/recording/<any(audio, video):kind>")
    def recording(kind: str) -> Response:
        own = place.dialogs.get(request.args.get("dialog", "")) or abort(404)
        name, recordings = str(stable_hash(own.dialog.name)), own.recordings
        audio, video = scratch / f"{name}.wav", scratch / f"{name}.mp4"
        with converting:
            if not audio.exists():
                for earlier in scratch.iterdir():
                    earlier.unlink()
                write_audio(corpus, recordings, Cuts(), name, scratch)
            if kind == "video" and recordings.video and not video.exists():
                sound = audio if audio.exists() else None
                write_video(corpus, recordings.video, sound, Cuts(), name, scratch)
            wanted = audio if kind == "audio" else video
            return send_file(wanted) if wanted.exists() else abort(404)

    @app.errorhandler(Exception)
    def refuse(error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return _json({"error": error.description}, error.code or 500)
        if isinstance(error, msgspec.MsgspecError):
            return _json({"error": str(error)}, 400)
        text = str(error) if isinstance(error, SiturefError | OSError) else repr(error)
        # Flask's own log line would hold the link.
        logging.getLogger(__name__).error("error: %s", text.removeprefix("error: "))
        return _json({"error": text}, 500)

    @app.after_request
    def add_headers(reply: Response) -> Response:
        is_picture = request.endpoint == "marking.picture"
        policy = "sandbox; default-src data: 'unsafe-inline'" if is_picture else _POLICY
        reply.headers.update({**PRIVATE_HEADERS, "Content-Security-Policy": policy})
        if is_picture:  # The scene is drawn anew for each mention.
            reply.headers["Cache-Control"] = "private, max-age=3600"
        return reply

    app.register_blueprint(routes, url_prefix=f"/{token}")
    return app


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")
