"""What each link leads to. Every address in a reply is relative, to suit proxies."""

import json
import re
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from flask import Blueprint, Response, redirect, render_template, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest, Conflict, Forbidden, NotFound
from werkzeug.wsgi import wrap_file

from pipeline.hosting.limits import MAX_CHANGES
from pipeline.hosting.places import PageAnswer, Place
from pipeline.hosting.site import Site
from pipeline.hosting.snapshot import STORE_MARKER, stored_file

Body = TypeVar("Body")
_About = Annotated[dict[str, str], msgspec.Meta(max_length=100)]
# Strict enough to refuse a placeholder that the platform did not fill in.
_PARTICIPANT = re.compile(r"[\w.@-]{1,100}")


def judge_routes(site: Site) -> Blueprint:
    routes = Blueprint("judge", __name__, url_prefix="/judge/<token>")
    snapshot, register = site.snapshot, site.register

    def owes_consent(place: Place) -> bool:
        return bool(snapshot.consent) and place.consent is None

    def consenting_judge(token: str) -> Place:
        place = site.admit_judge(token)
        if owes_consent(place):
            raise Forbidden("Please reload the page, and read the consent text first.")
        if place.started_at is None and request.method == "POST":
            register.start(place, "")
        return place

    @routes.get("")
    def without_slash(token: str) -> ResponseReturnValue:
        return redirect(f"{site.admit_judge(token).token}/")

    @routes.get("/")
    def page(token: str) -> ResponseReturnValue:
        place = site.admit_judge(token)
        if owes_consent(place):
            return render_template("welcome.html", consent=snapshot.consent)
        stored = stored_file(site.study, snapshot.bundles[place.judge].page)
        store = render_template("store.html")
        return stored.read_text(encoding="utf-8").replace(STORE_MARKER, store, 1)

    @routes.post("/")
    def agree(token: str) -> ResponseReturnValue:
        register.start(site.admit_judge(token), snapshot.consent)
        return redirect("./", 303)

    @routes.get("/<path:name>")
    def media(token: str, name: str) -> ResponseReturnValue:
        # The name is only ever looked up in the judge's own list, never on disk.
        file = snapshot.bundles[consenting_judge(token).judge].media.get(name)
        if file is None:
            raise NotFound("There is no such file in this study.")
        return _send_media(stored_file(site.study, file))

    @routes.post("/api/load")
    def load(token: str) -> ResponseReturnValue:
        place = consenting_judge(token)
        return {"result": {"about": json.loads(place.about), "answers": register.answers(place)}}

    @routes.post("/api/about")
    def save_about(token: str) -> ResponseReturnValue:
        register.save_about(consenting_judge(token), _body(_About))
        return {"result": "saved"}

    @routes.post("/api/answer")
    def save_answer(token: str) -> ResponseReturnValue:
        place = consenting_judge(token)
        answer = _body(PageAnswer)
        if answer.trial not in snapshot.bundles[place.judge].trials:
            raise Forbidden("This is not one of your trials. Please reload the page.")
        if not register.save_answer(place, answer):
            raise Conflict(f"An answer can be changed {MAX_CHANGES} times. Your last one stands.")
        return {"result": "saved"}

    @routes.post("/api/finish")
    def finish(token: str) -> ResponseReturnValue:
        place = consenting_judge(token)
        if set(snapshot.bundles[place.judge].trials) - register.answers(place).keys():
            raise Conflict("Some items have no answer yet. Please reload the page.")
        reply = {"message": "All your answers are saved. There is nothing to send back."}
        if snapshot.completion_code:
            reply["message"] = "All your answers are saved. This is your completion code:"
            reply["code"] = snapshot.completion_code
        return {"result": reply}

    return routes


def _send_media(path: Path) -> Response:
    reply = send_file(path.absolute(), etag=path.name)
    if reply.status_code == 206 and "wsgi.file_wrapper" in request.environ:
        # Flask would feed the range from a worker thread, which a paused player then ties up.
        # Handed the open file, waitress sends Content-Length bytes of it with no thread at all.
        reply.close()
        source = path.open("rb")
        source.seek(reply.content_range.start or 0)
        reply.response = wrap_file(request.environ, source)
    reply.headers["Cache-Control"] = "private, no-cache"
    # An SVG picture opened by itself must not run scripts under the judge's link.
    reply.headers["Content-Security-Policy"] = "sandbox"
    return reply


def _body(shape: type[Body]) -> Body:
    try:
        return msgspec.json.decode(request.get_data(), type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadRequest(f"This could not be saved: {error}.") from error


def open_routes(site: Site) -> Blueprint:
    routes = Blueprint("open", __name__)
    snapshot, register = site.snapshot, site.register

    @routes.route("/join/<token>", methods=["GET", "POST"])
    def join(token: str) -> ResponseReturnValue:
        site.admit(token, site.open_token)
        participant = request.args.get(site.id_parameter, "").strip()
        if not _PARTICIPANT.fullmatch(participant):
            raise BadRequest(
                f"This link has no usable participant ID ({site.id_parameter}). "
                "Please open the study from the platform that invited you."
            )
        # Only the button takes a place: previews and mail scanners fetch links too.
        if request.method == "POST":
            place = register.join(snapshot.key, participant, snapshot.consent)
        else:
            place = register.by_participant(snapshot.key, participant)
            if place is None and register.next_free(snapshot.key):
                return render_template("welcome.html", consent=snapshot.consent)
        if place is None:
            raise Conflict("All places in this study are taken. Thank you for your interest.")
        return redirect(f"../{site.judge_path(place)}", 303)

    return routes


def researcher_routes(site: Site) -> Blueprint:
    routes = Blueprint("researcher", __name__, url_prefix="/researcher/<token>")

    @routes.get("")
    def progress(token: str) -> ResponseReturnValue:
        site.admit(token, site.researcher_token)
        rows = site.register.progress(site.snapshot.key)
        trials = {judge: len(bundle.trials) for judge, bundle in site.snapshot.bundles.items()}
        held = [row for row in rows if not row.place.released_at]
        return render_template(
            "researcher.html",
            site=site,
            root=site.public_url or request.url_root,
            trials=trials,
            held=held,
            released=[row for row in rows if row.place.released_at],
            finished=sum(row.answered == trials[row.place.judge] for row in held),
        )

    @routes.post("")
    def release(token: str) -> ResponseReturnValue:
        site.admit(token, site.researcher_token)
        place = request.form.get("release", type=int)
        if place is None or not 0 < place < 2**63:
            raise BadRequest("No place was named. Please reload the page.")
        site.register.release(site.snapshot.key, place)
        return redirect(site.researcher_token, 303)

    return routes
