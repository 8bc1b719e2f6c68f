"""Finds the times of a transcript's words in its recording."""
