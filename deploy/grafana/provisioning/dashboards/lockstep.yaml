apiVersion: 1
providers:
  - name: Lockstep
    type: file
    folder: Lockstep
    options:
      path: /etc/grafana/dashboards
