"""How crowd platforms send workers, and take them back."""

import re
from collections.abc import Mapping
from urllib.parse import unquote, urlencode, urlsplit

_PROLIFIC, _MTURK = "PROLIFIC_PID", "workerId"
_MTURK_SITES = ("https://www.mturk.com", "https://workersandbox.mturk.com")
# A submitted form is redirected among Amazon's own sites.
FORM_TARGETS = "https://*.mturk.com"
# Strict enough to refuse a placeholder that the platform did not fill in.
_PARTICIPANT = re.compile(r"[\w.@-]{1,100}")


def links_to_paste(link: str, parameter: str) -> dict[str, str]:
    """By what each is for."""
    if parameter == _PROLIFIC:
        return {"Open link, for Prolific's study URL": f"{link}?{parameter}={{{{%{parameter}%}}}}"}
    if parameter == _MTURK:
        return {"Open link, for MTurk's ExternalURL": link}
    return {
        f"Open link, for a platform that adds the parameter {parameter} itself": link,
        "For any other, put its placeholder for the ID at the end of": f"{link}?{parameter}=",
    }


def parameters(query: bytes) -> list[tuple[str, str]]:
    """A platform may append its own with `?` to a link that has some already."""
    pairs = (pair.partition("=") for pair in re.split("[?&]", query.decode(errors="replace")))
    return [(unquote(name), unquote(value.replace("+", " ")).strip()) for name, _, value in pairs]


def participant_in(query: bytes, parameter: str) -> str:
    """Empty if there is no usable ID."""
    given = (value for name, value in parameters(query) if name == parameter)
    return next(filter(_PARTICIPANT.fullmatch, given), "")


def is_preview(query: bytes) -> bool:
    """MTurk shows a task to workers who have not accepted it, without their ID."""
    return ("assignmentId", "ASSIGNMENT_ID_NOT_AVAILABLE") in parameters(query)


def carried(query: bytes) -> str:
    """What a judge's own link keeps of the query, so that it need not be stored."""
    assignment = _assignment(query)
    return f"?{urlencode(assignment)}" if assignment else ""


def way_back(query: bytes, return_url: str, code: str) -> Mapping[str, object]:
    """Where the end screen's button leads: `fields` are posted to `url`, or else it is a link."""
    if assignment := _assignment(query):
        # MTurk refuses a form that has nothing but the assignment.
        fields = {"assignmentId": assignment["assignmentId"], "code": code or "finished"}
        return {"url": f"{assignment['turkSubmitTo']}/mturk/externalSubmit", "fields": fields}
    return {"url": return_url}


def is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.netloc) and not re.search(r"\s", text)


def _assignment(query: bytes) -> dict[str, str]:
    assignment = participant_in(query, "assignmentId")
    site = dict(parameters(query)).get("turkSubmitTo", "").rstrip("/")
    is_whole = assignment and site in _MTURK_SITES
    return {"assignmentId": assignment, "turkSubmitTo": site} if is_whole else {}
