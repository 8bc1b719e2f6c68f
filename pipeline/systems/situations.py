"""Shows a system the targets up to their onsets, and reads what it gives back."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import zip_longest

import msgspec
import pandas as pd

from pipeline.corpus.dialog import words_as_heard
from pipeline.corpus.frame import NO_FRAME, Frame
from pipeline.discourse.phrases import noun_for, read_phrase
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import input_error
from pipeline.features.targets import FeaturizedTarget, TargetSet
from pipeline.generation.spelling import spelled
from pipeline.systems.answers import ANSWERS, checked, require_complete, sayable
from pipeline.systems.contexts import Contexts
from pipeline.systems.debris import REMEDY, without_debris
from pipeline.systems.isolation import IsolatedSystem
from pipeline.systems.lineup import Entrant, make_system
from pipeline.systems.protocol import Context, Situations, System


@dataclass(frozen=True, kw_only=True)
class AllSituations(Situations):
    """These lead to whole dialogs, and so to the answers. Only built-in systems are given them.

    `waves` parts the items so that none is shown by its own wave's situations or an earlier one's.
    `spoken` gives the speaker's text.
    """

    waves: Callable[[], list[list[str]]]
    spoken: Callable[[str], str]

    def only(self, items: Sequence[str]) -> Situations:
        """A copy that holds these items' situations, and leads to nothing else."""
        context = partial(_among, {item: _packed(self.context(item)) for item in items})
        rows = self.features.index.get_indexer(pd.Index(items))
        features, groups = self.features.take(rows), self.groups.take(rows)
        return Situations(features, groups, context, self.lexicon, self.corpus)


def _packed(context: Context) -> bytes:
    """Sent as objects, the contexts would take far longer than most systems do."""
    return zlib.compress(msgspec.msgpack.encode(context), level=1)


def _among(contexts: Mapping[str, bytes], item: str) -> Context:
    if item not in contexts:
        raise LookupError(f"{item} is not among the items of this call")
    return msgspec.msgpack.decode(zlib.decompress(contexts[item]), type=Context)


def situations_of(given: TargetSet, sees_unit: bool = False) -> AllSituations:
    """With `sees_unit`, the features also say what the phrase's whole unit shows."""
    targets, dialogs, lexicon, pictures, corpus = given
    by_item = {target.item: target for target in targets}
    items = pd.Index(list(by_item), name="item")
    vocabulary = Vocabulary(lexicon)
    contexts = cache(lambda name: Contexts(dialogs[name], vocabulary, pictures.get(name, "")))

    def context(item: str) -> Context:
        return contexts(by_item[item].dialog).of(by_item[item])

    def spoken(item: str) -> str:
        return spelled(by_item[item].phrase.words, vocabulary)

    features = pd.DataFrame([target.features for target in targets], items)
    if sees_unit:
        features["is_center"] = [target.is_center for target in targets]
        features["is_subject"] = [target.subject for target in targets]
    groups = pd.Series([target.group for target in targets], items)
    return AllSituations(
        features, groups, context, lexicon, corpus, waves=partial(_waves, given), spoken=spoken
    )


def _waves(given: TargetSet) -> list[list[str]]:
    """Each dialog's first item, then each one's second, and so on.

    They go by when their first word is heard, or that of their false start: by its onset, a
    phrase could come after one whose context holds its false start.
    """
    queues = []
    for dialog, targets in given.by_dialog():
        heard = {entry[:2]: at for at, entry in enumerate(words_as_heard(dialog))}
        places = {target.item: heard[target.mention.speaker, target.begins] for target in targets}
        queues.append(sorted(places, key=places.__getitem__))
    return [list(filter(None, wave)) for wave in zip_longest(*queues)]


def frames_of(targets: Sequence[FeaturizedTarget]) -> "pd.Series[str]":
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
    situations, frames = situations_of(given, entrant.sees_unit), frames_of(given.targets)
    is_own = entrant.is_own_class
    system = IsolatedSystem(entrant, seed) if is_own else make_system(entrant, seed)
    system.fit(situations.only(list(frames.index)) if is_own else situations, frames)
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


def choices_of(entrant: Entrant, system: System, situations: AllSituations) -> pd.DataFrame:
    """By item, all the columns that `predict` may give.

    A user's class is asked wave by wave; the tests hold the built-in systems to the same rule.
    A text is normalised as the speakers' are, and gets its frame by the same rules.
    A `miss` has an empty text, no frame, and is neither a pronoun nor a description.
    """
    items, categories = situations.features.index, set(situations.features["category"].fillna(""))
    calls = map(situations.only, situations.waves()) if entrant.is_own_class else [situations]
    answers = [checked(system.predict(call), call.features.index, entrant.source) for call in calls]
    chosen = pd.concat(answers).loc[items].set_axis(items)
    require_complete(chosen, entrant.source)
    misses = chosen.pop("miss").replace("", None) if "miss" in chosen else pd.Series(None, items)
    chosen = chosen[misses.isna()].copy()
    if column := next((name for name in ("text", "frame") if name in chosen), ""):
        chosen[column] = [_bare(*answer, entrant.source) for answer in chosen[column].items()]
    if "text" in chosen:
        vocabulary = Vocabulary(situations.lexicon)
        nouns = {noun_for(category, situations.lexicon).lower() for category in categories}
        phrases = [read_phrase(text.split(), vocabulary, nouns) for text in chosen["text"]]
        chosen["text"] = [" ".join(phrase.words) or None for phrase in phrases]
        chosen["frame"] = [str(phrase.frame or NO_FRAME) for phrase in phrases]
        require_complete(chosen, entrant.source)
    elif "frame" in chosen:
        for frame in dict.fromkeys(chosen["frame"]):
            _require_sayable(frame, entrant.source)
    for frame in {f for each in chosen.get("alternatives", ()) for f in str(each).split()}:
        _require_sayable(frame, entrant.source)
    if "pronoun" not in chosen:
        chosen["pronoun"] = are_pronouns(chosen["frame"])
    chosen = chosen.reindex(index=items, columns=list(ANSWERS)).assign(miss=misses)
    if misses.notna().any():
        chosen = chosen.astype({"text": object, "frame": object}).fillna(
            {"text": "", "frame": NO_FRAME}
        )
    return chosen


def are_pronouns(frames: "pd.Series[str]") -> "pd.Series[bool]":
    return frames.isin(list(filter(_is_pronoun, set(frames))))


def _bare(item: object, written: str, source: str) -> str:
    try:
        return without_debris(written)
    except ValueError as error:
        raise input_error(source, f"the answer for {item} {error}", REMEDY) from None


def _require_sayable(frame: str, source: str) -> None:
    if not frame or sayable(frame) != frame:
        remedy = "Write a frame that can be said, such as the/noun/+ or none/it/-."
        raise input_error(source, f'predict gave the frame "{frame}"', remedy)
