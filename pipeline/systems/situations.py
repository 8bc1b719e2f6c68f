"""Shows a system the targets up to their onsets, and checks what it gives back."""

import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import pandas as pd

from pipeline.corpus.dialog import Hearing, Turn, Word
from pipeline.corpus.frame import NO_FRAME, Frame
from pipeline.discourse.phrases import FUSION_REACH, noun_for, read_phrase
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import SiturefError, input_error
from pipeline.features.targets import Target, TargetSet
from pipeline.systems.lineup import Entrant, make_system
from pipeline.systems.protocol import Context, Situations, System

CONTEXT_WORDS = 300
_BESIDES = ("alternatives", "pronoun_chance")
_ANSWERS = ("frame", "text", "pronoun", *_BESIDES)
_RETURN = "Return a data frame with a row for each item and a column frame, text or pronoun."


def situations_of(given: TargetSet, sees_unit: bool = False) -> Situations:
    """With `sees_unit`, the features also say what the phrase's whole unit shows."""
    targets, dialogs, lexicon, pictures, corpus = given
    by_item = {target.item: target for target in targets}
    items = pd.Index(list(by_item), name="item")
    vocabulary = Vocabulary(lexicon)
    hearing = cache(lambda name: Hearing(dialogs[name]))

    def context(item: str) -> Context:
        target = by_item[item]
        speaker, onset = target.mention.speaker, target.mention.span.start
        scene = dialogs[target.dialog].scene
        *turns, own = hearing(target.dialog).turns_before(speaker, target.begins, CONTEXT_WORDS)
        return Context(
            speaker,
            target.mention.referent,
            noun_for(str(target.features["category"] or ""), lexicon),
            (*turns, _unfused(own, vocabulary)),
            # When an object will move or go is not known yet.
            tuple(
                row if row.until is None else replace(row, until=None)
                for row in scene.objects_at(onset, speaker).values()
            ),
            scene.walls,
            scene.pose_at(onset),
            pictures.get(target.dialog, ""),
        )

    features = pd.DataFrame([target.features for target in targets], items)
    if sees_unit:
        features["is_center"] = [target.is_center for target in targets]
        features["is_subject"] = [target.subject for target in targets]
    groups = pd.Series([target.group for target in targets], items)
    return Situations(features, groups, context, lexicon, corpus)


def _unfused(turn: Turn, vocabulary: Vocabulary) -> Turn:
    """ "vom" at its end would show the phrase's article, so it becomes "von"."""
    words: list[Word] = [*turn.words]
    for at in range(len(words))[-2 * FUSION_REACH :]:
        if fused := vocabulary.token(words[at].text).fused:
            words[at] = replace(words[at], text=fused[0])
    return replace(turn, words=tuple(words))


def frames_of(targets: Sequence[Target]) -> "pd.Series[str]":
    items = pd.Index([target.item for target in targets], name="item")
    return pd.Series([str(target.phrase.frame) for target in targets], items, name="frame")


def fitted(entrant: Entrant, given: TargetSet, seed: int) -> System:
    if (groups := len({target.group for target in given.targets})) < 2:
        raise input_error(
            "the corpus",
            f"too few dialogs: {groups} training dialog or group has targets, and tuning "
            "by cross-validation needs at least 2 besides the test dialogs",
            "Add annotated dialogs or test on fewer; left_out.csv says why a mention is no target.",
        )
    situations = situations_of(given, entrant.sees_unit)
    with _blaming(entrant):
        system = make_system(entrant, seed)
        system.fit(situations, frames_of(given.targets))
    return system


def ranked_answer(chances: Iterable[Mapping[str, float]]) -> pd.DataFrame:
    """What `predict` returns, from the chances of each item's frames."""
    rows = []
    for each in chances:
        first, *others = sorted(each, key=lambda frame: -each[frame])
        pronoun = sum(chance for frame, chance in each.items() if _is_pronoun(frame))
        rows.append((first, " ".join(others), round(float(pronoun), 5)))
    return pd.DataFrame(rows, columns=["frame", "alternatives", "pronoun_chance"])


@cache
def _is_pronoun(frame: str) -> bool:
    return frame != NO_FRAME and Frame.parse(frame).is_pronoun


def choices_of(entrant: Entrant, system: System, situations: Situations) -> pd.DataFrame:
    """By item, all the columns that `predict` may give. Only `pronoun` is never missing.

    A text is normalised as the speakers' are, and gets its frame by the same rules.
    """
    items, categories = situations.features.index, set(situations.features["category"].fillna(""))
    with _blaming(entrant):
        chosen = _checked(system.predict(situations), items, entrant.source)
    if "text" in chosen:
        vocabulary = Vocabulary(situations.lexicon)
        nouns = {noun_for(category, situations.lexicon).lower() for category in categories}
        phrases = [read_phrase(str(text).split(), vocabulary, nouns) for text in chosen["text"]]
        chosen["text"] = [" ".join(phrase.words) or None for phrase in phrases]
        chosen["frame"] = [str(phrase.frame or NO_FRAME) for phrase in phrases]
        _require_complete(chosen, entrant.source)
    elif "frame" in chosen:
        chosen["frame"] = [_sayable(frame, entrant.source) for frame in chosen["frame"]]
    for frame in {f for each in chosen.get("alternatives", ()) for f in str(each).split()}:
        _sayable(frame, entrant.source)
    if "pronoun" not in chosen:
        chosen["pronoun"] = are_pronouns(chosen["frame"])
    return chosen.astype({"pronoun": bool}).reindex(columns=_ANSWERS)


def are_pronouns(frames: "pd.Series[str]") -> "pd.Series[bool]":
    return frames.isin(list(filter(_is_pronoun, set(frames))))


def _checked(answer: object, items: "pd.Index[str]", source: str) -> pd.DataFrame:
    if not isinstance(answer, pd.DataFrame):
        raise input_error(source, f"predict gave a {type(answer).__name__}", _RETURN)
    if (
        set(answer.columns) <= set(_BESIDES)
        or set(answer.columns) - set(_ANSWERS)
        or len(answer) != len(items)
    ):
        cause = f"for {len(items)} items, predict gave {len(answer)} rows of {list(answer.columns)}"
        raise input_error(source, cause, _RETURN)
    if answer.index.equals(pd.RangeIndex(len(items))):
        answer = answer.set_axis(items)
    elif set(answer.index) != set(items):
        remedy = "Index them by item, as situations.features is, or give them in its order."
        raise input_error(source, "the rows that predict gave cannot be matched to items", remedy)
    _require_complete(answer, source)
    if "pronoun" in answer and not answer["pronoun"].isin([True, False]).all():
        raise input_error(source, "the column pronoun is not all True or False", "Make it so.")
    chances = pd.to_numeric(answer.get("pronoun_chance", pd.Series()), errors="coerce")
    if not chances.between(0, 1).all():
        raise input_error(source, "the column pronoun_chance is not all 0 to 1", "Make it so.")
    answer = answer.assign(pronoun_chance=chances) if len(chances) else answer
    return answer.loc[items].set_axis(items)


def _require_complete(answer: pd.DataFrame, source: str) -> None:
    if len(lacking := answer.index[answer.isna().any(axis=1)]):
        cause = f"predict gave no answer for {len(lacking)} items, such as {lacking[0]}"
        raise input_error(source, cause, "Answer all: a score on some would not be comparable.")


def _sayable(written: object, source: str) -> str:
    try:
        if Frame.parse(str(written)).is_sayable:
            return str(written)
    except ValueError:
        pass
    remedy = "Write a frame that can be said, such as the/noun/+ or none/it/-."
    raise input_error(source, f'predict gave the frame "{written}"', remedy)


@contextmanager
def _blaming(entrant: Entrant) -> Iterator[None]:
    """A fault in a user's class is named with its line, and not taken for one of ours."""
    try:
        yield
    except Exception as error:
        is_ours = entrant.is_table or entrant.source.startswith("pipeline.")
        if is_ours or isinstance(error, SiturefError):
            raise
        module, where = entrant.source.partition(":")[0], ""
        for frame, line in traceback.walk_tb(error.__traceback__):
            where = f"line {line}" if frame.f_globals.get("__name__") == module else where
        cause = f"this system failed with {type(error).__name__}: {error}"
        raise input_error(entrant.source, cause, "Mend it, and run again.", where) from error
