"""The monitor run over files."""
