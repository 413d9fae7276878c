"""docs/metrics.md."""

from lockstep.web.metrics.collector import SNAPSHOT_TOPICS, STATUS_TOPICS
from lockstep.web.metrics.metric import Metric

INTRO = """# Metrics

<!-- Written by `make references` from the metric declarations. -->

Every metric on `/metrics` carries the label `monitor`. A number that is not known is absent, never NaN. Market metrics
disappear once the newest bar's open is more than three bars and 30 seconds old; health and feed metrics stay.
The label `subject` is `book`, a holding, the quote currency or a rule's name, and is absent for the market.
"""


def page():
    lines = [INTRO]
    for topic in (*SNAPSHOT_TOPICS, *STATUS_TOPICS):
        lines += [
            f"## {topic.__name__.rpartition('.')[2].capitalize()}",
            "",
            "| metric | labels | meaning |",
            "|---|---|---|",
        ]
        for metric in vars(topic).values():
            if isinstance(metric, Metric):
                meaning = metric.help.replace("|", "\\|")
                lines.append(f"| `lockstep_{metric.name}` | {', '.join(metric.labels)} | {meaning} |")
        lines.append("")
    return "\n".join(lines)
