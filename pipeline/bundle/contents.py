"""bundles.json: which key the bundles show, and which files make up each judge's page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.build.digests import read_digest
from pipeline.build.files import dump, files_below, load_or
from pipeline.bundle.texts import Texts
from pipeline.corpus.settings import StudySettings
from pipeline.design.keys import Key

CONTENTS = "bundles.json"
PAGE = "index.html"
# The folders of `out` that go to judges.
SENT = ("bundles", "clips")
# What corpus.toml may say for a hosted study.
TERMS = ("consent", "completion_code", "return_url")


@dataclass(frozen=True)
class Contents:
    """By judge: the SHA-256 of their page, and the paths of its media within their bundle.

    `texts` are those that a server shows around the pages, and `terms` the corpus's own.
    """

    key: str = ""
    pages: Mapping[str, str] = field(default_factory=dict)
    media: Mapping[str, list[str]] = field(default_factory=dict)
    format: int = 1
    texts: Texts = field(default_factory=Texts)
    terms: Mapping[str, str] | None = None


def write_contents(key: Key, texts: Texts, study: StudySettings, out: Path) -> None:
    pages, media = {}, {}
    for judge in key.judges:
        bundle = out / "bundles" / judge
        pages[judge] = read_digest(bundle / PAGE)
        media[judge] = [f"media/{name}" for name in files_below(bundle / "media")]
    terms = {name: getattr(study, name).strip() for name in TERMS}
    contents = Contents(key.id, pages, media, texts=texts.for_server(), terms=terms)
    dump(out / CONTENTS, contents, indent=1)


def read_contents(out: Path) -> Contents:
    """Without a key if `out` holds no export."""
    return load_or(out / CONTENTS, Contents, Contents())
