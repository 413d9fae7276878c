"""How long to wait after failures in a row."""


def backoff(failures: int, shortest: float, longest: float) -> float:
    """`shortest`, doubled for each failure, up to `longest`."""
    return min(shortest * 2.0 ** min(failures, 64), longest)
