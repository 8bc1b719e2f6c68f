"""The form of a noun phrase, and its role in an utterance."""

from dataclasses import dataclass
from enum import StrEnum

# Stands for the frame of words that fit none.
NO_FRAME = "no frame"


class Det(StrEnum):
    THE = "the"
    A = "a"
    THAT = "that"
    NONE = "none"


class Head(StrEnum):
    NOUN = "noun"
    ONE = "one"
    IT = "it"
    THAT = "that"
    NONE = "none"


class Mod(StrEnum):
    PRESENT = "+"
    ABSENT = "-"


class Role(StrEnum):
    """In the order in which centering ranks them."""

    AGENT = "AGENT"
    PATIENT = "PATIENT"
    COMP = "COMP"
    ADJUNCT = "ADJUNCT"


@dataclass(frozen=True, order=True, slots=True)
class Frame:
    det: Det
    head: Head
    mod: Mod

    @classmethod
    def parse(cls, text: str) -> "Frame":
        """Read the written form, such as `the/noun/+`."""
        det, head, mod = text.split("/")
        return cls(Det(det), Head(head), Mod(mod))

    @property
    def is_pronoun(self) -> bool:
        return self.head in (Head.IT, Head.THAT)

    @property
    def is_bare(self) -> bool:
        """A description without a determiner."""
        return self.det is Det.NONE and not self.is_pronoun

    @property
    def is_sayable(self) -> bool:
        """False for "the it", "it on the left", a bare "the" and "a one"."""
        if self.is_pronoun:
            return self.det is Det.NONE and self.mod is Mod.ABSENT
        if self.mod is Mod.PRESENT:
            return True
        return self.head is Head.NOUN or (self.head is Head.ONE and self.det is not Det.A)

    def __str__(self) -> str:
        return f"{self.det}/{self.head}/{self.mod}"


def slot_of(written: str, slot: str) -> str:
    """The `det`, `head` or `mod` of a written frame, or the whole `frame`."""
    if slot == "frame" or written == NO_FRAME:
        return written
    return written.split("/")[("det", "head", "mod").index(slot)]
