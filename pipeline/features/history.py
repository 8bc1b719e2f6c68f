"""Who has mentioned what so far, and in which form."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.corpus.frame import Det, Frame, Head, Role
from pipeline.features.values import Value
from pipeline.span import Span, at_or_after


@dataclass(frozen=True, slots=True)
class PastMention:
    speaker: str
    referent: str
    span: Span
    frame: Frame | None
    role: Role


class History:
    def __init__(self) -> None:
        # In order of each referent's last mention.
        self._mentions: dict[str, list[PastMention]] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._in_sets: Counter[str] = Counter()
        self._chain = 0
        self._last_frames: dict[str, Frame] = {}
        # In order of each speaker's last description.
        self._last_descriptions: dict[str, Frame] = {}
        self._habits: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, mention: PastMention, members: Sequence[str]) -> None:
        speaker, frame = mention.speaker, mention.frame
        self._chain = self._chain + 1 if self._is_latest(mention.referent) else 1
        self._mentions[mention.referent] = self._mentions.pop(mention.referent, [])
        self._mentions[mention.referent].append(mention)
        self._counts[speaker, mention.referent] += 1
        if len(members) > 1:
            self._in_sets.update(members)
        elif frame:
            self._last_frames[speaker] = frame
            if not frame.is_pronoun:
                self._last_descriptions.pop(speaker, None)
                self._last_descriptions[speaker] = frame
                self._habits[speaker].update(
                    descriptions=1,
                    bare=frame.det is Det.NONE,
                    one=frame.head is Head.ONE,
                    elision=frame.head is Head.NONE,
                )

    def last(self, referent: str) -> PastMention | None:
        return self._mentions[referent][-1] if referent in self._mentions else None

    def features(self, speaker: str, referent: str, turn_start: float) -> dict[str, Value]:
        past = self._mentions.get(referent, [])
        others = [frame for name, frame in self._last_descriptions.items() if name != speaker]
        habits = self._habits[speaker]
        values: dict[str, Value] = {
            "mention_count": len(past),
            "chain_count": self._chain if self._is_latest(referent) else 0,
            "own_mention_count": self._counts[speaker, referent],
            "set_mention_count": self._in_sets[referent],
            "referents_so_far": len(self._mentions),
            "own_last_frame": _written(self._last_frames.get(speaker)),
            "own_last_description": _written(self._last_descriptions.get(speaker)),
            "other_last_description": _written(others[-1] if others else None),
        }
        if habits:
            for habit in ("bare", "one", "elision"):
                values[f"own_{habit}_share"] = round(habits[habit] / habits["descriptions"], 3)
        if past:
            recency = enumerate(reversed(self._mentions))
            values |= {
                "referents_since": next(place for place, name in recency if name == referent),
                "last_said_by": "self" if past[-1].speaker == speaker else "other",
                "introduced_by": "self" if past[0].speaker == speaker else "other",
                "previous_frame": _written(past[-1].frame) or "other",
                "previous_role": str(past[-1].role),
                "mentioned_in_turn": at_or_after(past[-1].span.start, turn_start),
            }
        if len(past) > 1:
            values["second_previous_frame"] = _written(past[-2].frame) or "other"
        return values

    def _is_latest(self, referent: str) -> bool:
        return referent == next(reversed(self._mentions), None)


def _written(frame: Frame | None) -> str | None:
    return str(frame) if frame else None
