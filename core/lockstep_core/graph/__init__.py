"""Measures of a directed graph, given as a boolean `[source][target]` matrix without self-links."""
