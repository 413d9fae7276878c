"""How a metric is declared."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Metric:
    """The prefix `lockstep_` and the label `monitor` are added to every one."""

    name: str
    help: str
    labels: tuple[str, ...] = ()
    kind: Literal["gauge", "counter"] = "gauge"

    def __call__(self, value: float | None, *labels: object) -> "Sample":
        return Sample(self, value, tuple(map(str, labels)))

    def named(self, monitor: str, labels: tuple[str, ...]) -> dict[str, str]:
        """Without the empty ones, which Prometheus takes as absent."""
        return {"monitor": monitor} | {name: text for name, text in zip(self.labels, labels, strict=True) if text}


class Sample(NamedTuple):
    """One that is None or NaN is not served."""

    metric: Metric
    value: float | None
    labels: tuple[str, ...]
