"""What a monitor publishes. A leaf: the store, the web and the commands know these types and not the monitor."""
