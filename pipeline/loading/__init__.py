"""Reads a corpus folder into dialogs, whatever its files call their tracks and columns."""
