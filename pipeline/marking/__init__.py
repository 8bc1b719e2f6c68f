"""Marking mentions: models propose them, and a person confirms them on a page."""
