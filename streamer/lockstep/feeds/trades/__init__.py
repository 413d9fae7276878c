"""Bars from exchanges' streams of trades."""
