"""The researcher's page: every round's places, releasing and restoring them, and whom to pay."""

from flask import Blueprint, Response, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from pipeline.collect.hosting.places import Progress
from pipeline.collect.hosting.site import Refusal, Site
from pipeline.formats.tables import format_rows

_PAY_COLUMNS = (
    "participant key judge finished answered trials counted state began last_active minutes "
    "completion_code"
).split()


def researcher_routes(site: Site) -> Blueprint:
    routes = Blueprint("researcher", __name__, url_prefix="/researcher/<token>")
    register = site.register

    def states(rows: list[Progress]) -> dict[int, str]:
        idle = {
            place.id for place in register.abandoned(site.snapshot.key, site.snapshot.release_after)
        }
        return {row.place.id: _state(row, row.place.id in idle) for row in rows}

    @routes.get("")
    def progress(token: str) -> ResponseReturnValue:
        site.admit(token, site.researcher_token)
        rows = register.progress("released_at IS NULL OR started_at IS NOT NULL")
        keys = dict.fromkeys(snapshot.key for snapshot in reversed(register.snapshots))
        return render_template(
            "researcher.html",
            site=site,
            root=site.snapshot.public_url or request.url_root,
            rounds={key: [row for row in rows if row.place.key == key] for key in keys},
            states=states(rows),
        )

    @routes.get("/participants.csv")
    def participants(token: str) -> ResponseReturnValue:
        site.admit(token, site.researcher_token)
        rows = sorted(register.progress("started_at IS NOT NULL"), key=lambda row: row.place.id)
        state = states(rows)
        table = [
            (
                place.participant,
                place.key,
                place.judge,
                row.is_finished,
                row.answered,
                row.trials,
                bool(row.is_counted),
                state[place.id],
                place.started_at,
                place.active_at,
                round(row.seconds / 60, 1),
                place.code,
            )
            for row, place in ((row, row.place) for row in rows)
        ]
        headers = {"Content-Disposition": "attachment; filename=participants.csv"}
        return Response(format_rows([_PAY_COLUMNS, *table]), mimetype="text/csv", headers=headers)

    @routes.post("")
    def change(token: str) -> ResponseReturnValue:
        """A form that is sent twice acts once."""
        site.admit(token, site.researcher_token)
        restoring = "restore" in request.form
        number = request.form.get("restore" if restoring else "release", 0, type=int)
        with register.transaction():
            if not (0 < number < 2**63 and (named := register.progress("id = ?", number))):
                raise BadRequest("No place was named. Please reload the page.")
            place = named[0].place
            if restoring == bool(place.released_at):
                _require_unchanged(named[0])
                (register.restore if restoring else register.release)(place)
        return redirect(site.researcher_token, 303)

    return routes


def _require_unchanged(holder: Progress) -> None:
    """The researcher must have seen how far they are."""
    if request.form.get("seen") != holder.version:
        raise Refusal(
            409,
            "Nothing was changed",
            f"{holder.place.judge} has changed since your page was loaded, and now has "
            f"{holder.answered} of {holder.trials} answers. Go back, refresh, and decide again.",
        )


def _state(row: Progress, is_idle: bool) -> str:
    if row.place.released_at:
        return "timed out" if row.place.timed_out else "released"
    if row.is_finished:
        return "finished"
    return "abandoned" if is_idle else "started" if row.place.started_at else "not started"
