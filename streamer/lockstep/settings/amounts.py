"""A setting that gives a number for each asset."""

Amounts = dict[str, float]
