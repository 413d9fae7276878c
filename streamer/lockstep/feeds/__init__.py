"""Where bars come from: exchanges and files."""
