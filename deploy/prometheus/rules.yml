# Lockstep sets its own thresholds from your alert budget; these rules only relay what it decides.
# Alertmanager uses the label `about` to hold back market alerts while the data is at fault.
groups:
  - name: lockstep-market
    rules:
      # The counter catches a shift that fires and resolves between two scrapes, and the range bridges a restart.
      # `increase` would take a counter that a new config lowered for a rise. While a monitor is stale nothing is
      # known, so what was firing stays firing.
      - record: lockstep:shift_firing
        expr: |
          max_over_time(lockstep_shift_active[3m]) == 1
          or sgn(lockstep_shifts_total - min_over_time(lockstep_shifts_total[3m])) == 1
          or (lockstep:shift_firing and on (instance, monitor) lockstep_monitor_ready == 0)

      # The severity that Lockstep gave each firing alert. One that grows graver is a new alert here too.
      - record: lockstep:shift_severity
        expr: |
          (last_over_time(lockstep_shift_severity[3m]) or lockstep:shift_severity or 2 * lockstep:shift_firing)
          and lockstep:shift_firing

      - alert: LockstepCrash
        expr: lockstep:shift_severity{signal="crash"}
        labels: &relayed
          severity: "{{ if ge $value 3.0 }}critical{{ else if ge $value 2.0 }}warning{{ else }}info{{ end }}"
          about: market
        annotations:
          summary: "{{ $labels.monitor }}: the market has fallen far from its recent high"
          description: Check margin and leverage first. Lockstep's page gives the fall and the assets that led it.
          runbook: docs/alerts.md#crash

      - alert: LockstepCoupling
        expr: lockstep:shift_severity{signal="coupling", direction="up"}
        labels: *relayed
        annotations:
          summary: "{{ $labels.monitor }}: assets are suddenly moving together"
          description: Positions that offset each other may no longer do so. Lockstep's page says what to expect.
          runbook: docs/alerts.md#coupling

      - alert: LockstepStress
        expr: lockstep:shift_severity{signal="stress"}
        labels: *relayed
        annotations:
          summary: '{{ $labels.monitor }}: the {{ or $labels.subject "market" }} is suddenly far more volatile'
          description: Risk limits set on recent volatility are out of date. Lockstep's page gives the level reached.
          runbook: docs/alerts.md#stress

      - alert: LockstepPeg
        expr: lockstep:shift_severity{signal="peg"}
        labels: *relayed
        annotations:
          summary: "{{ $labels.monitor }}: {{ $labels.subject }} has left its peg"
          description: Every price quoted in it is off by as much. Lockstep's page gives the other stablecoins' prices.
          runbook: docs/alerts.md#peg

      - alert: LockstepHolding
        expr: lockstep:shift_severity{signal="holding"}
        labels: *relayed
        annotations:
          summary: "{{ $labels.monitor }}: your position in {{ $labels.subject }} is in trouble"
          description: It has gone far against you, or has no usable price. Lockstep's page gives the loss.
          runbook: docs/alerts.md#holding

      - alert: LockstepBookLoss
        expr: lockstep:shift_severity{signal="loss"}
        labels: *relayed
        annotations:
          summary: "{{ $labels.monitor }}: the book has had a large loss"
          description: Check margin first. The Book dashboard gives the loss and the positions behind it.
          runbook: docs/alerts.md#loss

      - alert: LockstepFeedbackLoop
        expr: lockstep:shift_severity{signal="cycles"}
        labels: *relayed
        annotations:
          summary: "{{ $labels.monitor }}: a volatility feedback loop has appeared"
          description: It is a warning only if you hold one of its assets. Lockstep's page names the loop.
          runbook: docs/alerts.md#cycles

      - alert: LockstepRule
        expr: lockstep:shift_severity{signal="rule"}
        labels: *relayed
        annotations:
          summary: "{{ $labels.monitor }}: your rule {{ $labels.subject }} is met"
          description: Lockstep's page gives the value.
          runbook: docs/alerts.md#rules

      - alert: LockstepShiftNoted
        expr: lockstep:shift_firing{signal="ica_coupling"} or lockstep:shift_firing{signal="coupling", direction="down"}
        labels: { severity: info, about: market }
        annotations:
          summary: "{{ $labels.monitor }}: {{ $labels.signal }} has shifted {{ $labels.direction }}"
          description: For the record. It needs no action.
          runbook: docs/alerts.md#ica_coupling

  - name: lockstep-health
    rules:
      - alert: LockstepDown
        expr: up{job="lockstep"} == 0 or absent(up{job="lockstep"})
        for: 2m
        labels: { severity: critical, about: data }
        annotations:
          summary: Lockstep is not answering, so no market alert can fire
          description: Read its log. It catches up on missed bars when it starts again.
          runbook: docs/operations.md#lockstepdown

      # Not `about: data`: one failing symbol, or a stream that candles stand in for, must not silence a live monitor.
      - alert: LockstepFeedFailing
        expr: lockstep_feed_up == 0
        for: 5m
        labels: { severity: warning, about: daemon }
        annotations:
          summary: "{{ $labels.monitor }}: requests to the exchange are failing"
          description: Lockstep keeps trying. Its page and /readyz give the cause.
          runbook: docs/operations.md#lockstepfeedfailing

      - alert: LockstepFeedStale
        expr: lockstep_monitor_ready == 0
        for: 15m
        labels: { severity: critical, about: data }
        annotations:
          summary: "{{ $labels.monitor }}: no recent bar, so no market alert can fire"
          description: The monitor's market metrics are withheld until it has caught up.
          runbook: docs/operations.md#lockstepfeedstale

      - alert: LockstepDetectorNotReady
        expr: lockstep_detector_ready == 0
        for: 2h
        labels: { severity: warning, about: daemon }
        annotations:
          summary: "{{ $labels.monitor }}: the {{ $labels.signal }} detector cannot fire yet"
          description: It lacks history or fit assets. Lockstep's page says how much it needs.
          runbook: docs/operations.md#lockstepdetectornotready

      - alert: LockstepEngineFailed
        expr: lockstep_engine_unavailable{state="failed"} == 1
        for: 15m
        labels: { severity: warning, about: daemon }
        annotations:
          summary: "{{ $labels.monitor }}: {{ $labels.engine }} has failed"
          description: Its metrics are withheld and the other engines carry on. The log has the cause.
          runbook: docs/operations.md#lockstepenginefailed

      - alert: LockstepHoldingsFile
        expr: lockstep_holdings_file_broken == 1
        for: 2m
        labels: { severity: warning, about: daemon }
        annotations:
          summary: "{{ $labels.monitor }}: the holdings file cannot be used"
          description: The last good book is kept. `lockstep status` gives the cause.
          runbook: docs/alerts.md#holdings_file

      - alert: LockstepDeliveryFailing
        expr: lockstep_delivery_pending > 0 and increase(lockstep_delivery_failures_total[30m]) > 0
        for: 10m
        labels: { severity: critical, about: daemon }
        annotations:
          summary: "{{ $labels.monitor }}: Lockstep's own notices are not getting through"
          description: They wait in its outbox and are retried. Try `lockstep send-test-alert`.
          runbook: docs/operations.md#lockstepdeliveryfailing
