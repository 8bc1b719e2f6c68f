"""How good is the phrase? Judges rate it on scales from 1 to 7."""
