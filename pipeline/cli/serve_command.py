"""situref serve: host the exported study."""

import argparse
import re
import socket
import sys
from collections.abc import Iterator
from ipaddress import ip_address
from pathlib import Path

from pipeline.bundle.contents import read_contents
from pipeline.cli.folders import add_folders, folders_of
from pipeline.collect.database import lost_database
from pipeline.collect.hosting.platforms import is_web_address
from pipeline.collect.hosting.server import listen, serve
from pipeline.collect.hosting.site import Hosting, Site, open_site
from pipeline.design.options import read_design
from pipeline.errors import input_error
from pipeline.formats.text import read_text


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
        const=True,
        type=_parameter,
        metavar="PARAMETER",
        help="offer one link that gives each newcomer a place; PARAMETER carries their ID "
        "(default: the last one, else participant). Give PROLIFIC_PID for Prolific",
    )
    add(
        "--close-link",
        dest="open_link",
        action="store_const",
        const=False,
        help="admit no more newcomers by the open link",
    )
    add(
        "--release-after",
        type=_minutes,
        metavar="MINUTES",
        help="close the place of a participant who has been idle this long, once a newcomer needs "
        "it (default: 0, never; the newcomer gets a copy)",
    )
    add("--consent", metavar="FILE", help='a text to agree to first; "" for none')
    add("--completion-code", metavar="CODE", help="shown at the end of this round")
    add("--return-url", metavar="URL", help="where the end screen of this round leads")
    add("--switch-to", metavar="KEY", help="host this export in place of the one hosted so far")
    add("--corpus", metavar="DIR", help="whose [study] is read (default: the export's)")
    parser.epilog = "All but --host, --port and the folders are remembered for the next start."
    add_folders(parser)


def run(options: argparse.Namespace) -> int:
    if options.corpus and not Path(options.corpus).is_dir():
        raise input_error(options.corpus, "there is no such corpus folder", "Check --corpus.")
    out, study = folders_of(options)
    corpus = options.corpus or read_design(study).corpus
    hosting = Hosting(
        Path(corpus) if corpus else None,
        out,
        study,
        switch_to=options.switch_to or "",
        consent=options.consent and read_text(Path(options.consent)),
        completion_code=options.completion_code,
        return_url=options.return_url,
        release_after=options.release_after,
        id_parameter=options.open_link,
        public_url=options.public_url,
    )
    if lost := lost_database(study):
        print(f"{lost} Starting afresh, with new links.", file=sys.stderr, flush=True)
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
    root = snapshot.public_url or local
    yield f"Hosting key {snapshot.key}. Send each judge their own link:"
    links = dict.fromkeys(snapshot.bundles, "taken by the open link")
    invited = "key = ? AND released_at IS NULL AND participant IS NULL"
    for row in site.register.progress(invited, snapshot.key):
        links[row.place.judge] = root + site.judge_path(row.place)
    yield from (f"  {judge}  {link}" for judge, link in links.items())
    yield from (f"{purpose}: {link}" for purpose, link in site.open_links(root).items())
    if snapshot.is_open:
        yield "It admits newcomers until every trial is answered, or you give --close-link."
        if snapshot.release_after:
            yield f"A place that is idle for {snapshot.release_after:g} minutes goes to a newcomer."
    yield f"Researcher's page, for you alone: {root}{site.researcher_path}"
    consent = f"{len(snapshot.consent.split())} words" if snapshot.consent else "none (--consent)"
    code = snapshot.completion_code or "none (--completion-code)"
    yield f"Consent text: {consent}. Completion code: {code}."
    if snapshot.return_url:
        yield f"Those who finish are led back to {snapshot.return_url}"
    contents = read_contents(out)
    terms = (contents.terms or {}).items()
    if contents.key == snapshot.key and any(
        t not in ("", snapshot.configured.get(n)) for n, t in terms
    ):
        yield (
            f"NOTE: {out} has another consent text, completion code or return address. To use "
            f"them, start again with --switch-to {snapshot.key}; the links stay as they are."
        )
    if (exported := contents.key) not in ("", snapshot.key):
        yield (
            f"NOTE: {out} now holds key {exported}, which is not hosted. To close the links above "
            f"and host it, start again with --switch-to {exported}."
        )
    if not snapshot.public_url:
        yield (
            "Only this computer can open these links. For others, see --public-url and --host."
            if address.is_loopback
            else "WARNING: links and answers travel unencrypted. Use a TLS proxy and --public-url."
        )
    yield f"Listening on {local} until Ctrl+C."


def _public_url(text: str) -> str:
    if not text:
        return ""
    if not is_web_address(text) or re.search("[?#]", text):
        raise argparse.ArgumentTypeError("give an address such as https://example.org/study")
    return f"{text.rstrip('/')}/"


def _minutes(text: str) -> float:
    if not re.fullmatch(r"\d{1,7}(\.\d+)?", text, re.ASCII):
        raise argparse.ArgumentTypeError("give a number of minutes, such as 30")
    return float(text)


def _parameter(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+", text, re.ASCII):
        raise argparse.ArgumentTypeError("give the name of a URL parameter, such as PROLIFIC_PID")
    return text
