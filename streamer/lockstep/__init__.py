"""The Lockstep daemon and command line."""
