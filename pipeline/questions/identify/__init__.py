"""Which object does the phrase mean? Judges click it, against the clock."""
