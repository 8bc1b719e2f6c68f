"""situref serve: host the exported study."""

import argparse
import re
import socket
from collections.abc import Iterator
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from pipeline.configuration import FOLDERS, configured_folders
from pipeline.errors import input_error
from pipeline.formats.text import read_text
from pipeline.hosting.server import listen, serve
from pipeline.hosting.site import Hosting, Site, open_site
from pipeline.study.contents import read_contents

_MEANINGS = {
    "out": "where the bundles were exported",
    "study": "where keys, hosted files and answers are kept",
    "corpus": "whose corpus.toml has the consent text and completion code",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="default: 127.0.0.1, this computer alone")
    add("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
    add(
        "--public-url",
        type=_public_url,
        metavar="URL",
        help="the address of a proxy in front of the server, with any path prefix",
    )
    add(
        "--open-link",
        nargs="?",
        const="participant",
        type=_parameter,
        metavar="PARAMETER",
        help="offer one link that gives each newcomer a place; PARAMETER carries their ID "
        "(default: participant)",
    )
    add("--consent", type=Path, metavar="FILE", help="a text to agree to first; it is remembered")
    add("--completion-code", metavar="CODE", help="shown at the end; it is remembered")
    add("--switch-to", metavar="KEY", help="host this export in place of the one hosted so far")
    for name, meaning in _MEANINGS.items():
        default = FOLDERS[name]
        add(f"--{name}", metavar="DIR", help=f"{meaning} (default: from luigi.cfg, else {default})")


def run(options: argparse.Namespace) -> int:
    if options.corpus and not Path(options.corpus).is_dir():
        raise input_error(options.corpus, "there is no such corpus folder", "Check --corpus.")
    folders = configured_folders()
    out, study, corpus = (Path(getattr(options, name) or folders[name]) for name in _MEANINGS)
    hosting = Hosting(
        corpus,
        out,
        study,
        switch_to=options.switch_to or "",
        consent=read_text(options.consent) if options.consent else None,
        completion_code=options.completion_code,
        id_parameter=options.open_link or "",
        public_url=options.public_url or "",
    )
    with listen(options.host, options.port) as listener, open_site(hosting) as site:
        print(*_announcement(site, out, listener), sep="\n", flush=True)
        serve(site, listener)
    return 0


def _announcement(site: Site, out: Path, listener: socket.socket) -> Iterator[str]:
    host, port = listener.getsockname()[:2]
    address, snapshot = ip_address(host), site.snapshot
    if address.is_unspecified:
        host = socket.gethostname()
    local = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
    root = site.public_url or local
    yield f"Hosting key {snapshot.key}. Send each judge their own link:"
    for row in site.register.progress(snapshot.key):
        if not (place := row.place).released_at:
            link = root + site.judge_path(place)
            yield f"  {place.judge}  {'taken by the open link' if place.participant else link}"
    if site.id_parameter:
        yield f"Open link, to end with the participant's ID: {root}{site.open_path}"
    yield f"Researcher's page, for you alone: {root}{site.researcher_path}"
    consent = f"{len(snapshot.consent.split())} words" if snapshot.consent else "none (--consent)"
    code = snapshot.completion_code or "none (--completion-code)"
    yield f"Consent text: {consent}. Completion code: {code}."
    if (exported := read_contents(out).key) not in ("", snapshot.key):
        yield (
            f"NOTE: {out} now holds key {exported}, which is not hosted. To close the links above "
            f"and host it, start again with --switch-to {exported}."
        )
    if not site.public_url:
        yield (
            "Only this computer can open these links. For others, see --public-url and --host."
            if address.is_loopback
            else "WARNING: links and answers travel unencrypted. Use a TLS proxy and --public-url."
        )
    yield f"Listening on {local} until Ctrl+C."


def _public_url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.netloc or re.search(r"[?#\s]", text):
        raise argparse.ArgumentTypeError("give an address such as https://example.org/study")
    return f"{text.rstrip('/')}/"


def _parameter(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+", text, re.ASCII):
        raise argparse.ArgumentTypeError("give the name of a URL parameter, such as PROLIFIC_PID")
    return text
