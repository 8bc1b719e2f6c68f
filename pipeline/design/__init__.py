"""What a study asks: its items, their gaps, and the key to its trials."""
