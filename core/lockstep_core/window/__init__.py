"""What a sliding window holds: rows, and their ranks."""
