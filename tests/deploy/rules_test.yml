# For `promtool test rules`. No case depends on a range's left edge, which Prometheus 2 and 3 treat differently.
rule_files: [../../deploy/prometheus/rules.yml]
evaluation_interval: 1m
group_eval_order: [lockstep-market, lockstep-health]

tests:
  - name: a shift that no scrape saw as active still fires, and then resolves
    interval: 1m
    input_series:
      - { series: 'up{job="lockstep"}', values: 1x20 }
      - { series: 'lockstep_shift_active{signal="cycles",direction="up"}', values: 0x20 }
      - { series: 'lockstep_shifts_total{signal="cycles",direction="up"}', values: 4x5 6x15 }
    promql_expr_test:
      - { expr: count(ALERTS), eval_time: 5m, exp_samples: [] }
      - expr: count by (alertname, alertstate, severity) (ALERTS)
        eval_time: 7m
        exp_samples: [{ labels: '{alertname="LockstepFeedbackLoop",alertstate="firing",severity="warning"}', value: 1 }]
      - { expr: count(ALERTS), eval_time: 10m, exp_samples: [] }

  - name: a counter that starts high, or falls, is no shift
    interval: 1m
    input_series:
      - { series: 'up{job="lockstep"}', values: 1x20 }
      - { series: 'lockstep_shifts_total{signal="coupling",direction="up"}', values: _x3 9x5 2x10 }
    promql_expr_test:
      - { expr: "count_over_time(ALERTS[20m])", eval_time: 18m, exp_samples: [] }

  - name: a restart does not resolve a firing alert
    interval: 1m
    input_series:
      - { series: 'up{job="lockstep"}', values: 1x4 0 1x5 }
      - { series: 'lockstep_shift_active{signal="stress",direction="up"}', values: 1x4 stale 1x5 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: [{ labels: '{alertname="LockstepStress"}', value: 1 }]

  - name: a stale monitor does not resolve a firing alert, and its return does
    interval: 1m
    input_series:
      - { series: 'up{job="lockstep"}', values: 1x20 }
      - { series: lockstep_monitor_ready, values: 1x2 0x9 1x8 }
      - { series: 'lockstep_shift_active{signal="stress",direction="up"}', values: 1x2 stale _x9 0x8 }
      - { series: 'lockstep_shift_severity{signal="stress",direction="up"}', values: 3x2 stale _x9 3x8 }
    promql_expr_test:
      - expr: count by (alertname, severity) (ALERTS{alertstate="firing"})
        eval_time: 11m
        exp_samples: [{ labels: '{alertname="LockstepStress",severity="critical"}', value: 1 }]
      - { expr: count(ALERTS), eval_time: 15m, exp_samples: [] }

  - name: each alert has the severity that Lockstep gave it, and subjects stay apart
    interval: 1m
    input_series:
      - { series: 'up{job="lockstep"}', values: 1x10 }
      - { series: 'lockstep_shift_active{signal="crash",direction="up"}', values: 1x10 }
      - { series: 'lockstep_shift_severity{signal="crash",direction="up"}', values: 2x4 3x5 }
      - { series: 'lockstep_shift_active{signal="stress",direction="up"}', values: 1x10 }
      - { series: 'lockstep_shift_severity{signal="stress",direction="up"}', values: 1x10 }
      - { series: 'lockstep_shift_active{signal="stress",direction="up",subject="book"}', values: 1x10 }
      - { series: 'lockstep_shift_severity{signal="stress",direction="up",subject="book"}', values: 2x10 }
      - { series: 'lockstep_shift_active{signal="rule",direction="down",subject="bets"}', values: 1x10 }
      - { series: 'lockstep_shift_severity{signal="rule",direction="down",subject="bets"}', values: 3x10 }
      - { series: 'lockstep_shift_active{signal="peg",direction="up",subject="USDT"}', values: 0x10 }
      - { series: 'lockstep_shift_severity{signal="peg",direction="up",subject="USDT"}', values: 3x10 }
      - { series: 'lockstep_shift_active{signal="coupling",direction="down"}', values: 1x10 }
      - { series: 'lockstep_shift_active{signal="holding",direction="up",subject="LUNA"}', values: 1x10 }
      - { series: 'lockstep_shift_severity{signal="holding",direction="up",subject="LUNA"}', values: 3x10 }
      - { series: 'lockstep_shift_active{signal="holding",direction="up",subject="BTC"}', values: 0x10 }
      - { series: 'lockstep_shift_active{signal="loss",direction="up",subject="book"}', values: 1x10 }
      - { series: lockstep_holdings_file_broken, values: 1x10 }
    promql_expr_test:
      - expr: count by (alertname, subject, severity) (ALERTS)
        eval_time: 2m
        exp_samples:
          - { labels: '{alertname="LockstepCrash",severity="warning"}', value: 1 }
          - { labels: '{alertname="LockstepStress",severity="info"}', value: 1 }
          - { labels: '{alertname="LockstepStress",subject="book",severity="warning"}', value: 1 }
          - { labels: '{alertname="LockstepRule",subject="bets",severity="critical"}', value: 1 }
          - { labels: '{alertname="LockstepHolding",subject="LUNA",severity="critical"}', value: 1 }
          - { labels: '{alertname="LockstepBookLoss",subject="book",severity="warning"}', value: 1 }
          - { labels: '{alertname="LockstepHoldingsFile",severity="warning"}', value: 1 }
          - { labels: '{alertname="LockstepShiftNoted",severity="info"}', value: 1 }
      - expr: count by (severity) (ALERTS{alertname="LockstepCrash"})
        eval_time: 6m
        exp_samples: [{ labels: '{severity="critical"}', value: 1 }]

  - name: a daemon that Prometheus has never found is down
    interval: 1m
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples: [{ labels: '{alertname="LockstepDown"}', value: 1 }]

  - name: health alerts wait out a passing fault and fire on a lasting one
    interval: 1m
    input_series:
      - { series: 'up{job="lockstep"}', values: 0x130 }
      - { series: lockstep_feed_up, values: 0x130 }
      - { series: lockstep_monitor_ready, values: 0x130 }
      - { series: lockstep_detector_ready, values: 0x130 }
      - { series: 'lockstep_engine_unavailable{state="failed"}', values: 1x130 }
      - { series: 'lockstep_engine_unavailable{state="waiting"}', values: 1x130 }
      - { series: 'lockstep_delivery_pending{receiver="stuck"}', values: 1x130 }
      - { series: 'lockstep_delivery_failures_total{receiver="stuck"}', values: 0+1x130 }
      - { series: 'lockstep_delivery_pending{receiver="flaky"}', values: 0x130 }
      - { series: 'lockstep_delivery_failures_total{receiver="flaky"}', values: 0+1x130 }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertstate="firing"})', eval_time: 1m, exp_samples: [] }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 125m
        exp_samples:
          - { labels: '{alertname="LockstepDown"}', value: 1 }
          - { labels: '{alertname="LockstepFeedFailing"}', value: 1 }
          - { labels: '{alertname="LockstepFeedStale"}', value: 1 }
          - { labels: '{alertname="LockstepDetectorNotReady"}', value: 1 }
          - { labels: '{alertname="LockstepEngineFailed"}', value: 1 }
          - { labels: '{alertname="LockstepDeliveryFailing"}', value: 1 }
