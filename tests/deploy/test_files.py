"""The deployment files, checked by the programs that read them."""

import json
import os
import subprocess

import pytest

from lockstep.settings.root import load_settings
from tests.support.command import LOCKSTEP
from tests.support.outside import ROOT, program

DEPLOY = ROOT / "deploy"


def run(*command, **environment):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, env=os.environ | environment)


@pytest.mark.parametrize(
    ("name", "arguments", "path"),
    [
        ("promtool", "check config", "deploy/prometheus/prometheus.yml"),
        ("promtool", "test rules", "tests/deploy/rules_test.yml"),
        ("amtool", "check-config", "deploy/alertmanager/alertmanager.yml"),
    ],
)
def test_prometheus_tools_accept_the_files(name, arguments, path):
    done = run(program(name), *arguments.split(), ROOT / path)
    assert done.returncode == 0, done.stdout + done.stderr


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "lockstep.service"
    unit.write_text((DEPLOY / unit.name).read_text().replace("/opt/lockstep/bin/lockstep", LOCKSTEP))
    done = run(program("systemd-analyze"), "verify", unit)
    assert done.returncode == 0, done.stderr
    assert unit.name not in done.stderr


def compose_config(*options, password):
    compose = program("docker-compose", "/usr/libexec/docker/cli-plugins/docker-compose")
    return run(compose, "-f", DEPLOY / "compose.yaml", *options, "config", "--format=json", GRAFANA_PASSWORD=password)


@pytest.mark.parametrize(("options", "daemon"), [((), "lockstep"), (("--profile", "demo"), "demo")])
def test_compose_starts_one_daemon_and_publishes_only_on_loopback(options, daemon):
    services = json.loads(compose_config(*options, password="chosen").stdout)["services"]
    assert services.keys() == {daemon, "prometheus", "alertmanager", "grafana"}
    assert {port["host_ip"] for service in services.values() for port in service["ports"]} == {"127.0.0.1"}
    mounts = [mount for service in services.values() for mount in service["volumes"] if mount["type"] == "bind"]
    assert all((ROOT / mount["source"]).exists() for mount in mounts)


def test_compose_has_no_default_password():
    assert "set GRAFANA_PASSWORD" in compose_config(password="").stderr


def test_the_containers_config_loads():
    assert load_settings(DEPLOY / "lockstep.toml").http.allow_unauthenticated
