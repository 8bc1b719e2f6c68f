"""What the judges' links lead to. Every address in a reply is relative, to suit proxies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from flask import Blueprint, Response, redirect, render_template, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest, Conflict, Forbidden, NotFound
from werkzeug.wsgi import wrap_file

from pipeline.bundle.texts import Texts
from pipeline.collect.hosting.places import Place
from pipeline.collect.hosting.platforms import participant_in
from pipeline.collect.hosting.saves import PageAnswer, Saves
from pipeline.collect.hosting.site import Refusal, Site
from pipeline.collect.hosting.snapshot import STORE_MARKER, stored_file
from pipeline.design.question import form_of

Body = TypeVar("Body")
# Systems guess these wrongly, or not at all. Studies of earlier releases have FLAC.
_MEDIA_TYPES = {".wav": "audio/wav", ".flac": "audio/flac", ".webp": "image/webp"}


def judge_routes(site: Site) -> Blueprint:
    routes = Blueprint("judge", __name__, url_prefix="/judge/<token>")
    snapshot, register, texts = site.snapshot, site.register, site.snapshot.texts
    form, trials = form_of(site.key.question), {trial.trial: trial for trial in site.key.trials}

    def owes_consent(place: Place) -> bool:
        return bool(snapshot.consent) and place.consent is None

    def consenting_judge(token: str) -> Place:
        place = site.admit_judge(token)
        if owes_consent(place):
            raise Forbidden(texts["trouble.no_consent"])
        return place

    @contextmanager
    def saves_of(token: str) -> Iterator[Saves]:
        """No release can come between the check of a link and what it saves."""
        with register.transaction():
            yield Saves(register, consenting_judge(token), texts)

    @routes.get("")
    def without_slash(token: str) -> ResponseReturnValue:
        return redirect(f"{site.admit_judge(token).token}/")

    @routes.get("/")
    def page(token: str) -> ResponseReturnValue:
        place = site.admit_judge(token)
        if owes_consent(place):
            return _welcome(site)
        stored = stored_file(site.study, snapshot.bundles[place.judge].page)
        store = render_template("store.html")
        return stored.read_text(encoding="utf-8").replace(STORE_MARKER, store, 1)

    @routes.post("/")
    def agree(token: str) -> ResponseReturnValue:
        with register.transaction():
            place = site.admit_judge(token)
            if owes_consent(place) and not site.was_shown(request.form.get("shown")):
                return _welcome(site)
            register.start(place, snapshot.consent)
        return redirect("./", 303)

    @routes.get("/<path:name>")
    def media(token: str, name: str) -> ResponseReturnValue:
        # The name is only ever looked up in the judge's own list, never on disk.
        file = snapshot.bundles[consenting_judge(token).judge].media.get(name)
        if file is None:
            raise NotFound(texts["trouble.no_file"])
        return _send_media(stored_file(site.study, file))

    @routes.post("/api/load")
    def load(token: str) -> ResponseReturnValue:
        with saves_of(token) as saves:
            register.start(saves.place)
            return _news(saves)

    @routes.post("/api/news")
    def news(token: str) -> ResponseReturnValue:
        """An open page asks every few seconds."""
        with saves_of(token) as saves:
            register.note_presence(saves.place)
            return _news(saves)

    @routes.post("/api/about")
    def save_about(token: str) -> ResponseReturnValue:
        with saves_of(token) as saves:
            saves.add_replies(_body(dict[str, str], texts), _dated(texts))
            return _news(saves)

    @routes.post("/api/answer")
    def save_answer(token: str) -> ResponseReturnValue:
        with saves_of(token) as saves:
            answer = _body(PageAnswer, texts)
            if answer.trial not in snapshot.bundles[saves.place.judge].trials:
                raise Forbidden(texts["trouble.not_yours"])
            if form.choice_of(answer.choice, trials[answer.trial].facts) != answer.choice:
                raise BadRequest(texts.say("trouble.not_saved", cause=form.CHOICES.rstrip(".")))
            saves.add_answer(answer, _dated(texts), is_final=form.HIDES_TARGET)
            return _news(saves)

    @routes.post("/api/finish")
    def finish(token: str) -> ResponseReturnValue:
        with saves_of(token) as saves:
            if not register.progress_of(saves.place).is_finished:
                raise Conflict(texts["trouble.unfinished"])
            return {"result": receipt(site, saves.place)}

    return routes


def receipt(site: Site, place: Place) -> dict[str, Any]:
    """For someone who has finished."""
    terms = site.snapshot_of(place)
    if code := terms.completion_code:
        site.register.note_code(place, code)
    message = terms.texts["receipt.code" if code else "receipt.no_code"]
    return {"message": message, "code": code, "return_url": terms.return_url}


def _welcome(site: Site) -> ResponseReturnValue:
    """After a press of its button, it is shown again only because the text has changed."""
    changed = request.method == "POST"
    return render_template("welcome.html", site=site, changed=changed), 409 if changed else 200


def _news(saves: Saves) -> ResponseReturnValue:
    return {"result": saves.since(_number("since") or 0)}


def _dated(texts: Texts) -> int:
    if (at := _number("at")) is None:
        raise BadRequest(texts["trouble.request"])
    return at


def _number(name: str) -> int | None:
    number = request.args.get(name, type=int)
    return None if number is None else max(0, min(number, 2**53))


def _send_media(path: Path) -> Response:
    reply = send_file(path.absolute(), _MEDIA_TYPES.get(path.suffix), etag=path.name)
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


def _body(shape: type[Body], texts: Texts) -> Body:
    try:
        return msgspec.json.decode(request.get_data(), type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadRequest(texts.say("trouble.not_saved", cause=error)) from error


def open_routes(site: Site) -> Blueprint:
    routes = Blueprint("open", __name__)
    snapshot, register, texts = site.snapshot, site.register, site.snapshot.texts

    @routes.route("/join/<token>", methods=["GET", "POST"])
    def join(token: str) -> ResponseReturnValue:
        site.admit(token, site.open_token)
        participant = participant_in(request.query_string, snapshot.id_parameter)
        place = register.by_participant(snapshot.key, participant)
        if not (place or snapshot.is_open):
            raise Refusal(404, texts["closed.study_title"], texts["closed.study"])
        if not participant:
            raise BadRequest(texts.say("closed.no_participant", parameter=snapshot.id_parameter))
        if place is None and register.vacancy(snapshot.key, snapshot.release_after):
            # Only the button takes a place: previews and mail scanners fetch links too.
            if request.method != "POST" or not site.was_shown(request.form.get("shown")):
                return _welcome(site)
            place = register.join(
                snapshot.key, participant, snapshot.consent, snapshot.release_after
            )
        if place is None:
            raise Refusal(409, texts["closed.full_title"], texts["closed.full"])
        return redirect(f"../{site.judge_path(place)}", 303)

    return routes
