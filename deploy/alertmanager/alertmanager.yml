route:
  receiver: desk
  group_by: [alertname, monitor]
  group_wait: 10s
  group_interval: 1m
  repeat_interval: 24h
  routes:
    - matchers: ['severity="info"']
      receiver: nobody

receivers:
  # Until you add a destination here, alerts show only in Alertmanager and Grafana. For example:
  #   webhook_configs:
  #     - url: https://example.org/hook
  - name: desk
  - name: nobody

inhibit_rules:
  # Bad data is not a market event.
  - source_matchers: ['about="data"']
    target_matchers: ['about="market"']
    equal: [instance, monitor]
  - source_matchers: ['alertname="LockstepDown"']
    target_matchers: ['about=~"market|daemon"']
    equal: [instance]
