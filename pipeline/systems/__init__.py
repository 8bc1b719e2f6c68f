"""The systems that choose how to refer, and the protocol that they meet. See docs/systems.md."""

from pipeline.systems.protocol import Context, Situations, System

__all__ = ["Context", "Situations", "System"]
