"""Bars in, snapshots and alerts out: synchronous and deterministic, with no clock and no I/O."""
