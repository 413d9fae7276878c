"""`report.html`: the page with a file's results inside it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

from lockstep.snapshot.signals import Alert
from lockstep.snapshot.snapshot import Snapshot
from lockstep.web.charts import Row, chart_columns
from lockstep.web.page import render_page
from lockstep.web.picture import picture_of


def write_report(
    path: Path,
    *,
    title: str,
    snapshot: Snapshot,
    history: Iterable[Row] = (),
    alerts: Sequence[Alert] = (),
    moments: Mapping[str, Snapshot] = MappingProxyType({}),
    before: Snapshot | None = None,
    notes: Sequence[str] = (),
) -> None:
    """`moments` are by alert id, `before` is the start of the period, and `notes` are sentences for the reader."""
    report = {
        "title": title,
        "notes": notes,
        "picture": picture_of(snapshot),
        "before": before and picture_of(before),
        "history": chart_columns(history),
        "alerts": alerts[::-1],
        "moments": {alert_id: picture_of(moment) for alert_id, moment in moments.items()},
    }
    path.write_text(render_page(report), encoding="utf-8")
