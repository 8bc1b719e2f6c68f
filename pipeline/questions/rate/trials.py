"""Each item goes to one judge for each source, and to one more, so that two can agree."""

from collections.abc import Mapping, Sequence

from pipeline.corpus.settings import Scale
from pipeline.design.items import Item
from pipeline.design.keys import Source
from pipeline.design.loads import all_sources, checks_in, latin_square
from pipeline.design.question import Facts
from pipeline.design.trials import Brief, Deal
from pipeline.formats.tables import column_name
from pipeline.seeding import stable_hash

REPEATS = 1
_USUAL_SCALES = ("clarity", "naturalness")
# Not the ends or the middle, which a judge who does not read is likeliest to give.
_INSTRUCTED = "2356"


def deal(brief: Brief) -> Deal:
    sources = all_sources(brief.systems)
    rounds = len(sources) + REPEATS
    loads = latin_square(len(brief.items), sources, rounds, brief.judges, brief.seed)
    asked = {at: _instructed(brief.items[at], brief.seed) for at in checks_in(loads)}
    checks = {at: brief.texts["check.phrase"].replace("{number}", n) for at, n in asked.items()}
    return Deal(loads, checks=checks, scales=_scales(brief))


def facts_of(item: Item, brief: Brief, sources: Sequence[str]) -> Facts:
    """`instructed` is the choice that an attention check asks for."""
    names = list(_scales(brief))
    instructed = _instructed(item, brief.seed) * len(names) if Source.CHECK in sources else ""
    return {"target": item.referent, "scales": " ".join(names), "instructed": " ".join(instructed)}


def _scales(brief: Brief) -> Mapping[str, Scale]:
    return {column_name(name): scale for name, scale in brief.scales.items()} or {
        name: Scale(*(brief.texts[f"{name}.{part}"] for part in ("question", "low", "high")))
        for name in _USUAL_SCALES
    }


def _instructed(item: Item, seed: int) -> str:
    return _INSTRUCTED[stable_hash("check", seed, item.id) % len(_INSTRUCTED)]
