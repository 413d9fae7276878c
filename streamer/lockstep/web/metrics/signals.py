"""The detectors."""

from collections.abc import Iterator

from lockstep.snapshot.snapshot import Snapshot
from lockstep.web.metrics.metric import Metric, Sample

_ALARM = ("signal", "direction")

READY = Metric("detector_ready", "1 once the detector has the history that it needs.", ("signal",))
ACTIVE = Metric("shift_active", "1 while the alert is firing.", _ALARM)
FIRED = Metric("shifts_total", "Alerts fired, those found in backfill included.", _ALARM, "counter")
SCORE = Metric("shift_score", "The detector's score.", _ALARM)
THRESHOLD = Metric("shift_threshold", "The score above which the alert fires.", _ALARM)


def samples(snapshot: Snapshot) -> Iterator[Sample]:
    for signal, section in snapshot.signals.items():
        yield READY(section.ready, signal)
        for direction, alarm in section.alarms.items():
            yield ACTIVE(alarm.active, signal, direction)
            yield FIRED(alarm.fired, signal, direction)
            yield SCORE(alarm.score, signal, direction)
            yield THRESHOLD(alarm.threshold, signal, direction)
