"""Stored bars turned into Prometheus history, so that dashboards do not start empty."""
