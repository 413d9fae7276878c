"""Lead-lag networks from vector autoregressions."""
