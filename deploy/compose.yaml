# GRAFANA_PASSWORD=... docker compose -f deploy/compose.yaml up                    live markets
# GRAFANA_PASSWORD=... docker compose -f deploy/compose.yaml --profile demo up     the simulated market
name: lockstep

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-lockstep: &lockstep
  <<: *confined
  build: { context: .., dockerfile: deploy/Dockerfile }
  read_only: true
  tmpfs: [/tmp]
  volumes:
    - ./lockstep.toml:/etc/lockstep/lockstep.toml:ro
    - lockstep:/var/lib/lockstep

services:
  lockstep:
    <<: *lockstep
    # The empty name is the profile in force when none is given, so the demo replaces this service.
    profiles: ["", live]
    command: [run, --config, /etc/lockstep/lockstep.toml]
    ports: ["127.0.0.1:19464:19464"]

  demo:
    <<: *lockstep
    profiles: [demo]
    command: [demo, --config, /etc/lockstep/lockstep.toml]
    ports: ["127.0.0.1:19464:19464"]
    networks: { default: { aliases: [lockstep] } }

  backfill:
    <<: *lockstep
    profiles: [backfill]
    restart: "no"
    command: [backfill, --config, /etc/lockstep/lockstep.toml, --instance, "lockstep:19464", --out, /prometheus]
    volumes:
      - ./lockstep.toml:/etc/lockstep/lockstep.toml:ro
      - lockstep:/var/lib/lockstep
      - prometheus:/prometheus

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.13.2
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      # Under the default of 15 days, backfilled history would be deleted at once.
      - --storage.tsdb.retention.time=2y
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  alertmanager:
    <<: *confined
    image: prom/alertmanager:v0.34.0
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --cluster.listen-address=
    ports: ["127.0.0.1:9093:9093"]
    volumes: ["./alertmanager:/etc/alertmanager:ro", "alertmanager:/alertmanager"]

  grafana:
    <<: *confined
    image: grafana/grafana:13.2.3
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set GRAFANA_PASSWORD to the password you want for Grafana's admin}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/overview.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

volumes:
  lockstep:
  prometheus:
  alertmanager:
  grafana:
