"""The paper's names for the four networks, and the figures that its text gives, for setting ours beside."""

NAMES = {
    "linear_returns": "VAR",
    "rank_returns": "Rank-VAR",
    "linear_volatility": "VAR σ²",
    "rank_volatility": "Rank-VAR σ²",
}

# By row of our tables, in the order of NAMES.
FIGURES = {
    "density": ("3.78%", "1.57%", "8.0%", "4.66%"),
    "implied precision": ("73.3%", "36.8%", "87.5%", "78.6%"),
    "self-links": ("85.4%", "90.0%", "88.8%", "93.8%"),
    "of those, negative": ("98.4%", "99.6%", "2.6%", "0%"),
    "in- with out-degree": ("", "", "0.653", ""),
    "assortativity": ("", "0.22", "", ""),
    "links to a smaller asset": ("", "60%", "", ""),
    "clustering, Erdős-Rényi": ("", "1.1", "", "1.08"),
    "reciprocity, Erdős-Rényi": ("", "1.5", "", ""),
}
