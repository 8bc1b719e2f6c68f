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

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from pipeline.corpus.dialog import Dialog
from pipeline.corpus.frame import NO_FRAME, Frame
from pipeline.corpus.lexicon import Lexicon
from pipeline.errors import input_error
from pipeline.features.targets import Target
from pipeline.generation.realization import Material, realize, spelled, target_material
from pipeline.systems import System
from pipeline.systems.lineup import CONTROL, LEAD, Entrant, Lineup, Standing
from pipeline.systems.situations import choices_of, frames_of, situations_of


def predicted(
    entrant: Entrant,
    system: System,
    targets: Sequence[Target],
    dialogs: Mapping[str, Dialog],
    lexicon: Lexicon,
) -> pd.DataFrame:
    if not targets:
        remedy = "Choose others with --test-dialogs; left_out.csv says why a mention is none."
        raise input_error("the corpus", "the test dialogs have no target", remedy)
    situations = situations_of(targets, dialogs, lexicon, entrant.sees_unit)
    return (
        choices_of(entrant, system, situations)
        .reset_index()
        .assign(
            system=entrant.name,
            dialog=[target.dialog for target in targets],
            anaphoric=[bool(target.features["mention_count"]) for target in targets],
            human=frames_of(targets).to_numpy(),
        )
    )


def realized(
    predictions: pd.DataFrame,
    targets: Sequence[Target],
    dialogs: Mapping[str, Dialog],
    lexicon: Lexicon,
) -> pd.DataFrame:
    """A text is empty where no true modifier is known; `borrowed`, if it has the speaker's."""
    materials = {t.item: target_material(t, dialogs[t.dialog].scene, lexicon) for t in targets}

    def worded(material: Material, written: object, text: object) -> tuple[str, bool | None]:
        if isinstance(text, str) or not isinstance(written, str):
            return spelled(text.split(), lexicon) if isinstance(text, str) else "", None
        frame = Frame.parse(written)
        return realize(frame, material, lexicon) or "", material.borrows(frame)

    rows = map(
        worded, predictions["item"].map(materials), predictions["frame"], predictions["text"]
    )
    texts, borrowed = zip(*rows, strict=True)
    spoken = pd.DataFrame(
        [
            (t.item, t.mention.span.start, t.mention.referent, spelled(t.phrase.words, lexicon))
            for t in targets
        ],
        columns=["item", "start", "referent", "human_text"],
    )
    return predictions.assign(text=texts, borrowed=borrowed).merge(spoken, "left", "item")


def side_by_side(predictions: pd.DataFrame, lineup: Lineup) -> pd.DataFrame:
    """predictions.csv: a row for each item. It calls the lead system `system`."""
    own = {name: rows.set_index("item") for name, rows in predictions.groupby("system")}
    framed = set(predictions["system"][predictions["frame"].notna()])
    lead = own[LEAD.name]
    judged = {"system": LEAD.name, CONTROL.name: CONTROL.name}
    rivals = {n: n for n, each in lineup.items() if each.standing is Standing.RIVAL and n in framed}

    def frames(systems: Mapping[str, str]) -> dict[str, "pd.Series[str]"]:
        return {
            column: own[name]["frame"].replace(NO_FRAME, "") for column, name in systems.items()
        }

    def texts(systems: Mapping[str, str]) -> dict[str, "pd.Series[str]"]:
        return {f"{column}_text": own[name]["text"] for column, name in systems.items()}

    classes = {True: "pronoun", False: "description"}
    columns = {
        **{name: lead[name] for name in ("dialog", "start", "referent", "anaphoric", "human")},
        **frames(judged),
        "human_text": lead["human_text"],
        **texts(judged),
        **{name: own[name]["pronoun"].map(classes) for name in lineup if name not in framed},
        "borrowed": lead["borrowed"],
    }
    return pd.DataFrame(columns | frames(rivals) | texts(rivals)).reset_index()


def context_lines(
    targets: Sequence[Target], dialogs: Mapping[str, Dialog], lexicon: Lexicon
) -> Iterator[dict[str, object]]:
    """contexts.jsonl: what a system is shown, for one that runs elsewhere."""
    situations = situations_of(targets, dialogs, lexicon)
    for target in targets:
        context = situations.context(target.item)
        added = target_material(target, dialogs[target.dialog].scene, lexicon).added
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
