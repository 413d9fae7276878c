"""A simulated market and exchange, for the demo and the tests."""
