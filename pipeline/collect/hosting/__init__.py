"""Serves an exported study to remote judges."""
