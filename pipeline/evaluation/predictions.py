"""What each system chose for each held-out target, and the words for it.

Predictions are a data frame with a row for each system and item:

    system, item, dialog
    anaphoric   whether the referent was mentioned before
    human       the speaker's frame
    frame       the system's; missing if it only chooses between pronoun and description
    pronoun     whether it chose a pronoun
    text        its own words, if it writes any

`realized` fills in the other texts, and adds `human_text`, `borrowed`, `start` and `referent`.
"""

from collections.abc import Iterator, Mapping

import pandas as pd

from pipeline.corpus.frame import NO_FRAME, Frame
from pipeline.errors import input_error
from pipeline.features.targets import TargetSet
from pipeline.generation.realization import Material, realize, spelled, target_material
from pipeline.systems import System
from pipeline.systems.lineup import CONTROL, LEAD, Entrant, Lineup, Standing
from pipeline.systems.situations import choices_of, frames_of, situations_of


def predicted(entrant: Entrant, system: System, given: TargetSet) -> pd.DataFrame:
    if not (targets := given.targets):
        remedy = "Choose others with --test-dialogs; left_out.csv says why a mention is none."
        raise input_error("the corpus", "the test dialogs have no target", remedy)
    chosen = choices_of(entrant, system, situations_of(given, entrant.sees_unit))
    return chosen.reset_index().assign(
        system=entrant.name,
        dialog=[target.dialog for target in targets],
        anaphoric=[bool(target.features["mention_count"]) for target in targets],
        human=frames_of(targets).to_numpy(),
    )


def realized(predictions: pd.DataFrame, given: TargetSet) -> pd.DataFrame:
    """A text is empty where no true modifier is known; `borrowed`, if it has the speaker's."""
    targets, dialogs, lexicon = given
    materials = {t.item: target_material(t, dialogs[t.dialog].scene, lexicon) for t in targets}

    def worded(material: Material, written: object, text: object) -> tuple[str, bool | None]:
        if isinstance(text, str) or not isinstance(written, str):
            return spelled(text.split(), lexicon) if isinstance(text, str) else "", None
        frame = Frame.parse(written)
        return realize(frame, material, lexicon) or "", material.borrows(frame)

    items = predictions["item"]
    rows = map(worded, items.map(materials), predictions["frame"], predictions["text"])
    texts, borrowed = zip(*rows, strict=True)
    return predictions.assign(
        text=texts,
        borrowed=borrowed,
        human_text=items.map({t.item: spelled(t.phrase.words, lexicon) for t in targets}),
        start=items.map({t.item: t.mention.span.start for t in targets}),
        referent=items.map({t.item: t.mention.referent for t in targets}),
    )


def side_by_side(predictions: pd.DataFrame, lineup: Lineup) -> pd.DataFrame:
    """predictions.csv: a row for each item. It calls the lead system `system`."""
    predictions = predictions.replace({"frame": {NO_FRAME: ""}})
    own = {name: rows.set_index("item") for name, rows in predictions.groupby("system")}
    framed = set(predictions["system"][predictions["frame"].notna()])
    lead = own[LEAD.name]
    judged = {"system": LEAD.name, CONTROL.name: CONTROL.name}
    rivals = {n: n for n, each in lineup.items() if each.standing is Standing.RIVAL and n in framed}

    def part(systems: Mapping[str, str], of: str, suffix: str = "") -> dict[str, object]:
        return {column + suffix: own[name][of] for column, name in systems.items()}

    classes = {True: "pronoun", False: "description"}
    columns = {
        **{name: lead[name] for name in ("dialog", "start", "referent", "anaphoric", "human")},
        **part(judged, "frame"),
        "human_text": lead["human_text"],
        **part(judged, "text", "_text"),
        **{name: own[name]["pronoun"].map(classes) for name in lineup if name not in framed},
        "borrowed": lead["borrowed"],
    }
    return pd.DataFrame(
        columns | part(rivals, "frame") | part(rivals, "text", "_text")
    ).reset_index()


def context_lines(given: TargetSet) -> Iterator[dict[str, object]]:
    """contexts.jsonl: what a system is shown, for one that runs elsewhere."""
    situations = situations_of(given)
    for target in given.targets:
        context = situations.context(target.item)
        added = target_material(target, given.dialogs[target.dialog].scene, given.lexicon).added
        yield {
            "item": target.item,
            "dialog": target.dialog,
            "speaker": context.speaker,
            "referent": context.referent,
            "noun": context.noun,
            "true_modifier": " ".join((*added.before, *added.after)) if added else "",
            "turns": [{"speaker": turn.speaker, "text": turn.text} for turn in context.turns],
            "features": target.features,
        }
