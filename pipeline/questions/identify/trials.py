"""Each item goes to one judge for each source."""

from collections.abc import Sequence

from pipeline.design.items import Item
from pipeline.design.keys import Source
from pipeline.design.loads import all_sources, checks_in, latin_square
from pipeline.design.question import Facts
from pipeline.design.trials import Brief, Deal
from pipeline.seeding import stable_hash


def deal(brief: Brief) -> Deal:
    sources = all_sources(brief.systems)
    loads = latin_square(len(brief.items), sources, len(sources), brief.judges, brief.seed)
    asked = {at: _instructed(brief.items[at], brief.seed) for at in checks_in(loads)}
    text = brief.texts["check.phrase"]
    return Deal(loads, checks={at: text.replace("{object}", name) for at, name in asked.items()})


def facts_of(item: Item, brief: Brief, sources: Sequence[str]) -> Facts:
    return {
        "target": _instructed(item, brief.seed) if Source.CHECK in sources else item.referent,
        "objects": ", ".join(item.choices),
        "anaphoric": item.is_anaphoric,
    }


def _instructed(item: Item, seed: int) -> str:
    """Drawn from all objects by the gap's place, so that a check says nothing of its target."""
    drawn = stable_hash("check", seed, item.dialog, item.speaker, item.first)
    return item.choices[drawn % len(item.choices)]
