"""Fits the signals' constants on real years, and scores each year with those fitted on the others."""
