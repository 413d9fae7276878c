"""Generalized correlation, nonlinear causality and the GMDH volatility forecast."""
