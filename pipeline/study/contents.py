"""bundles.json: which key the bundles show, and which files make up each judge's page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.build.digests import read_digest
from pipeline.build.files import dump, files_below, load_or
from pipeline.build.records import STATE
from pipeline.build.store import Store
from pipeline.study.keys import Key
from pipeline.study.texts import Texts

CONTENTS = "bundles.json"
PAGE = "index.html"


@dataclass(frozen=True)
class Contents:
    """By judge: the SHA-256 of their page, and the paths of its media within their bundle.

    `texts` are those that a server shows around the pages.
    """

    key: str = ""
    pages: Mapping[str, str] = field(default_factory=dict)
    media: Mapping[str, list[str]] = field(default_factory=dict)
    format: int = 1
    texts: Texts = field(default_factory=Texts)


def write_contents(key: Key, texts: Texts, out: Path) -> None:
    pages, media = {}, {}
    for judge in key.judges:
        bundle = out / "bundles" / judge
        pages[judge] = read_digest(bundle / PAGE)
        media[judge] = [f"media/{name}" for name in files_below(bundle / "media")]
    dump(out / CONTENTS, Contents(key.id, pages, media, texts=texts.for_server()), indent=1)


def read_contents(out: Path) -> Contents:
    """Without a key if `out` holds no export."""
    if (out / CONTENTS).exists():
        return load_or(out / CONTENTS, Contents, Contents())
    # Release 0.1.0 wrote no such file, but its bookkeeping says the same.
    key = load_or(out / STATE / "work/WriteBundles/exported-key.json", str, "")
    files = Store({"out": out}).record("WriteBundles").outputs
    pages = {Path(path).parent.name: files[path] for path in files if Path(path).name == PAGE}
    media = {
        judge: [
            p.removeprefix(f"bundles/{judge}/")
            for p in files
            if p.startswith(f"bundles/{judge}/media/")
        ]
        for judge in pages
    }
    return Contents(key, pages, media)
