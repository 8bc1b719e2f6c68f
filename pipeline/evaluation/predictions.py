"""What each system chose for each held-out target, and the words for it.

Predictions are a data frame with a row for each system and item:

    system, item, dialog, group
    anaphoric   whether the referent was mentioned before
    human       the speaker's frame
    frame       the system's; missing if it only chooses between pronoun and description
    pronoun     whether it chose a pronoun; missing for a miss
    miss        why its reply was no phrase, if it was none; the text is then empty
    text        its own words, if it writes any
    alternatives    its next likeliest frames, if it names any
    pronoun_chance  the summed chances of the pronouns, if it has chances

`realized` adds `start`, `referent`, `human_text` and:

    own_text    in the system's own words, which are what is scored
    text        what judges would be shown
    said        the frame of that text, which is another where the system's cannot be said
    borrowed    whether that text has the speaker's modifier
    in_own_words    whether `text` is `own_text` for all systems
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import pandas as pd

from pipeline.corpus.frame import NO_FRAME, Frame, Mod
from pipeline.corpus.scene import SceneObject
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import input_error
from pipeline.evaluation.results import COLUMN_NAMES
from pipeline.features.targets import TargetSet
from pipeline.generation.modifiers import Modifier
from pipeline.generation.own_words import same_kind_first
from pipeline.generation.realization import PhraseMaterial, first_sayable
from pipeline.generation.spelling import spelled
from pipeline.systems import System
from pipeline.systems.lineup import CONTROL, Entrant, Lineup
from pipeline.systems.situations import choices_of, frames_of, situations_of


def predicted(entrant: Entrant, system: System, given: TargetSet) -> pd.DataFrame:
    if not (targets := given.targets):
        remedy = "Choose others with --test-dialogs; left_out.csv says why a mention is none."
        raise input_error("the corpus", "the test dialogs have no target", remedy)
    chosen = choices_of(entrant, system, situations_of(given, entrant.sees_unit))
    return chosen.reset_index().assign(
        system=entrant.name,
        dialog=[target.dialog for target in targets],
        group=[target.group for target in targets],
        anaphoric=[bool(target.features["mention_count"]) for target in targets],
        human=frames_of(targets).to_numpy(),
    )


def realized(
    predictions: pd.DataFrame,
    given: TargetSet,
    own: Mapping[str, PhraseMaterial],
    borrowing: Mapping[str, PhraseMaterial],
    judged: Collection[str],
    may_borrow: bool = True,
) -> pd.DataFrame:
    """Materials go by item. Frames never borrow words if a `judged` system writes its own."""
    targets, vocabulary = given.targets, Vocabulary(given.lexicon)
    parse, items = cache(Frame.parse), predictions["item"]

    def worded(
        material: PhraseMaterial, system: str, written: object, others: object, text: object
    ) -> tuple[object, str, bool | None]:
        if isinstance(text, str) or not isinstance(written, str):
            return written, spelled(text.split(), vocabulary) if isinstance(text, str) else "", None
        ranked = list(map(parse, [written, *(others.split() if isinstance(others, str) else ())]))
        # The random frame stays an even draw from those that can be said.
        if material.spoken is None and system != CONTROL.name:
            ranked = same_kind_first(ranked)
        frame, words = first_sayable(ranked, material, vocabulary)
        is_speakers = material.spoken is not None and frame == material.spoken.frame
        return str(frame), words, frame.mod is Mod.PRESENT and (material.is_borrowed or is_speakers)

    def all_worded(materials: Mapping[str, PhraseMaterial]) -> pd.DataFrame:
        answers = (predictions[name] for name in ("system", "frame", "alternatives", "text"))
        rows = map(worded, items.map(materials), *answers)
        return pd.DataFrame(rows, predictions.index, ["said", "text", "borrowed"])

    in_own_words = all_worded(own)
    written = predictions["text"][predictions["system"].isin(judged)]
    is_own = not may_borrow or bool(written.notna().any())
    shown = in_own_words if is_own else all_worded(borrowing)
    spoken = {item: each.spoken.words for item, each in borrowing.items() if each.spoken}
    return predictions.drop(columns="alternatives").assign(
        in_own_words=is_own,
        **{str(name): column for name, column in shown.items()},
        own_text=in_own_words["text"],
        human_text=items.map({item: spelled(words, vocabulary) for item, words in spoken.items()}),
        start=items.map({t.item: t.mention.span.start for t in targets}),
        referent=items.map({t.item: t.mention.referent for t in targets}),
    )


def side_by_side(predictions: pd.DataFrame, lineup: Lineup) -> pd.DataFrame:
    """predictions.csv: a row for each item."""
    blank = {NO_FRAME: ""}
    predictions = predictions.replace({"frame": blank, "said": blank, "system": COLUMN_NAMES})
    lineup = {COLUMN_NAMES.get(name, name): entrant for name, entrant in lineup.items()}
    own = {name: rows.set_index("item") for name, rows in predictions.groupby("system")}
    framed = set(predictions["system"][predictions["frame"].notna()])
    rivals = [name for name, entrant in lineup.items() if entrant.is_judgeable and name in framed]
    first, judged = own["system"], ["system", CONTROL.name]

    def part(systems: Iterable[str], of: str, suffix: str = "") -> dict[str, object]:
        return {name + suffix: own[name][of] for name in systems}

    classes = {True: "pronoun", False: "description"}
    columns = {
        **{name: first[name] for name in ("dialog", "start", "referent", "anaphoric", "human")},
        "system": first["frame"],
        # The random frame is drawn from those that can be said.
        CONTROL.name: own[CONTROL.name]["said"],
        "human_text": first["human_text"],
        **part(judged, "text", "_text"),
        **{name: own[name]["pronoun"].map(classes) for name in lineup if name not in framed},
        "borrowed": first["borrowed"],
    }
    columns |= part(rivals, "frame") | part(rivals, "text", "_text")
    # A user's system may have had a name like these before there were such columns.
    said = part(rivals, "said", "_said")
    chances = pronoun_chances({name: own[name] for name in rivals})
    own_texts = part(judged + rivals, "own_text", "_own_text")
    misses = part(
        (name for name in rivals if lineup[name].is_chat or own[name]["miss"].notna().any()),
        "miss",
        "_miss",
    )
    return pd.DataFrame(
        columns | said | chances | own_texts | misses | {"group": first["group"]} | columns
    ).reset_index()


def pronoun_chances(chosen: Mapping[Any, pd.DataFrame]) -> dict[str, "pd.Series[float]"]:
    chances = {f"{name}_pronoun_chance": rows["pronoun_chance"] for name, rows in chosen.items()}
    return {name: column for name, column in chances.items() if column.notna().any()}


def context_lines(
    given: TargetSet, materials: Mapping[str, PhraseMaterial] | None
) -> Iterator[dict[str, object]]:
    """What a system is shown, for one that runs elsewhere.

    With own `materials`, for contexts.jsonl. Without, for training.jsonl, which has the answers.
    """
    situations = situations_of(given)
    for target in given.targets:
        context = situations.context(target.item)
        own: dict[str, object]
        if materials is None:
            text = situations.spoken(target.item)
            own = {"group": target.group, "frame": str(target.phrase.frame), "text": text}
        else:
            material = materials[target.item]
            modifier = material.modifier or Modifier()
            before, after = " ".join(modifier.before), " ".join(modifier.after)
            noun = modifier.noun or material.noun or context.noun
            own = {
                "true_modifier": after or before,
                "own_words": {"before": before, "noun": noun, "after": after},
            }
        yield {
            "item": target.item,
            "dialog": target.dialog,
            "speaker": context.speaker,
            "referent": context.referent,
            "noun": context.noun,
            **own,
            "case": context.case,
            "turns": [{"speaker": turn.speaker, "text": turn.text} for turn in context.turns],
            "mentions": context.mentions,
            "features": target.features,
            "objects": [_thing(row) for row in context.objects],
            "walls": context.walls,
            "pose": context.pose,
            "picture": context.picture,
        }


def _thing(row: SceneObject) -> dict[str, object]:
    return {
        name: getattr(row, name) for name in ("id", "category", "name", "x", "y", "image", "extra")
    }
