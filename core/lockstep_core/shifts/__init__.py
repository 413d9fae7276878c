"""Scores that rise when the market changes, and the alarm that watches a score."""
