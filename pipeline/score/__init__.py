"""Which answers count, and how many a study needs."""
