"""What a book has lost, and what it might lose. Returns here are simple, and none is unknown."""
