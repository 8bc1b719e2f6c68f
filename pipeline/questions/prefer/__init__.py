"""Which of two phrases fits better? This is the paper's question."""
