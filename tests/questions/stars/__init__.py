"""A toy question: one phrase, and one to three stars on each of two scales."""
