"""situref serve: host the exported study."""

import argparse
import re
import socket
import sys
from collections.abc import Iterator
from ipaddress import ip_address
from pathlib import Path

from pipeline.bundle.contents import read_contents
from pipeline.collect.database import lost_database
from pipeline.collect.hosting.platforms import is_web_address
from pipeline.collect.hosting.server import listen, serve
from pipeline.collect.hosting.site import Hosting, Site, open_site
from pipeline.configuration import FOLDERS, configured_folders
from pipeline.design.options import read_design
from pipeline.errors import input_error
from pipeline.formats.text import read_text

_MEANINGS = {
    "out": "where the bundles were exported",
    "study": "where keys, hosted files and answers are kept",
    "corpus": "whose corpus.toml has the consent text, completion code and return address",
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
        "(default: participant). Give PROLIFIC_PID for Prolific",
    )
    add(
        "--release-after",
        type=_minutes,
        default=0,
        metavar="MINUTES",
        help="give a participant's place to a newcomer once it has been idle this long "
        "(default: never)",
    )
    add("--consent", type=Path, metavar="FILE", help="a text to agree to first; it is remembered")
    add("--completion-code", metavar="CODE", help="shown at the end; it is remembered")
    add("--return-url", metavar="URL", help="where the end screen leads back to; it is remembered")
    add("--switch-to", metavar="KEY", help="host this export in place of the one hosted so far")
    for name, meaning in _MEANINGS.items():
        default = FOLDERS[name]
        add(f"--{name}", metavar="DIR", help=f"{meaning} (default: from luigi.cfg, else {default})")


def run(options: argparse.Namespace) -> int:
    if options.corpus and not Path(options.corpus).is_dir():
        raise input_error(options.corpus, "there is no such corpus folder", "Check --corpus.")
    remembered = read_design(Path(options.study or configured_folders()["study"])).corpus
    folders = configured_folders({**FOLDERS, "corpus": remembered or FOLDERS["corpus"]})
    out, study, corpus = (Path(getattr(options, name) or folders[name]) for name in _MEANINGS)
    hosting = Hosting(
        corpus,
        out,
        study,
        switch_to=options.switch_to or "",
        consent=read_text(options.consent) if options.consent else None,
        completion_code=options.completion_code,
        return_url=options.return_url,
        release_after=options.release_after,
        id_parameter=options.open_link or "",
        public_url=options.public_url or "",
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
    root = site.public_url or local
    yield f"Hosting key {snapshot.key}. Send each judge their own link:"
    for row in site.register.progress("key = ? AND released_at IS NULL", snapshot.key):
        link = root + site.judge_path(row.place)
        yield f"  {row.place.judge}  {'taken by the open link' if row.place.participant else link}"
    yield from (f"{purpose}: {link}" for purpose, link in site.open_links(root).items())
    if site.id_parameter:
        yield (
            f"A place that is idle for {site.release_after:g} minutes goes to a newcomer."
            if site.release_after
            else "Abandoned places stay taken until you release them (--release-after)."
        )
    yield f"Researcher's page, for you alone: {root}{site.researcher_path}"
    consent = f"{len(snapshot.consent.split())} words" if snapshot.consent else "none (--consent)"
    code = snapshot.completion_code or "none (--completion-code)"
    yield f"Consent text: {consent}. Completion code: {code}."
    if snapshot.return_url:
        yield f"Those who finish are led back to {snapshot.return_url}"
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
