"""Users' price files."""
