"""PromQL for the selected monitor."""


def now(metric: str, where: str = "", by: str = "") -> str:
    """A metric's present value. It is absent while the daemon withholds it."""
    return f"max by ({by}) ({selector(metric, where)})"


def past(metric: str, where: str = "", by: str = "") -> str:
    """A metric over time. Backfill has a sample a bar, so gaps are bridged, but only where nothing was scraped."""
    series = selector(metric, where)
    return f'max by ({by}) ({series} or (last_over_time({series}[65m]) unless on () up{{job="lockstep"}}))'


def growth(counter: str, by: str = "") -> str:
    """How much a counter has grown in the last hour."""
    return f"sum by ({by}) (increase({selector(counter)}[1h]))"


def copied(query: str, to: str, *labels: str) -> str:
    """The query with a new label that joins others."""
    sources = ", ".join(f'"{label}"' for label in labels)
    return f'label_join({query}, "{to}", " → ", {sources})'


def selector(metric: str, where: str = "") -> str:
    return f'lockstep_{metric}{{monitor="$monitor"{", " if where else ""}{where}}}'
