"""Aligned bars: their container, when they are sealed, and the returns that they give."""
