"""Anvil spec files, which declare an annotation's tracks and attributes: the public interface."""

from pipeline.formats.anvil.spec import (
    AttributeSpec,
    Spec,
    TrackSpec,
    check_against_spec,
    read_spec,
    write_spec,
)

__all__ = ["AttributeSpec", "Spec", "TrackSpec", "check_against_spec", "read_spec", "write_spec"]
