"""Predictions and their metrics, on the test dialogs and in cross-validation."""
