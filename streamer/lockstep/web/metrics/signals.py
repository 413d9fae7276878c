"""The detectors."""

from collections.abc import Iterator

from lockstep.snapshot.signals import GRAVITY, MARKET
from lockstep.snapshot.snapshot import Snapshot
from lockstep.web.metrics.metric import Metric, Sample

_ALARM = ("signal", "direction", "subject")

READY = Metric("detector_ready", "1 once the detector has the history that it needs.", ("signal", "subject"))
ACTIVE = Metric("shift_active", "1 while the alert is firing.", _ALARM)
FIRED = Metric("shifts_total", "Alerts fired, those found in backfill included.", _ALARM, "counter")
SEVERITY = Metric("shift_severity", "That of the latest alert: 1 is info, 2 warning and 3 critical.", _ALARM)
SCORE = Metric("shift_score", "The detector's score.", _ALARM)
THRESHOLD = Metric("shift_threshold", "The score above which the alert fires.", _ALARM)


def samples(snapshot: Snapshot) -> Iterator[Sample]:
    for name, section in snapshot.signals.items():
        signal, _, rule = name.partition(":")
        yield READY(section.ready, signal, rule)
        for alarm in section.alarms.values():
            labels = signal, alarm.direction, rule or ("" if alarm.subject == MARKET else alarm.subject)
            yield ACTIVE(alarm.active, *labels)
            yield FIRED(alarm.fired, *labels)
            yield SEVERITY(GRAVITY[alarm.severity] if alarm.severity else None, *labels)
            yield SCORE(alarm.score, *labels)
            yield THRESHOLD(alarm.threshold, *labels)
