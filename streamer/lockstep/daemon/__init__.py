"""The running service: feeds, monitors, store and HTTP under one event loop."""
