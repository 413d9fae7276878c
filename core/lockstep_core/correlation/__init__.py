"""Pearson, Fechner and Kendall matrices, their spanning trees, and how far a tree can be trusted."""
