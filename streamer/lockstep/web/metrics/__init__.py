"""Prometheus metrics: a module per topic declares its metrics and reads them off a snapshot or a status."""
