"""The two ways to run a study. docs/judging.md says how they differ."""

from enum import StrEnum


class Protocol(StrEnum):
    PAPER = "paper"
    STRICT = "strict"
