"""Simulated exchange → daemon → Prometheus → Alertmanager → webhook, on the shipped rules, routes and dashboards."""

import asyncio
import json
import subprocess
from types import SimpleNamespace

import pytest
import pytest_asyncio
import yaml

from lockstep.offline.prometheus.blocks import write_blocks
from lockstep.times import DAY, HOUR
from tests.deploy.grafana import answer, dashboards, transformed_tables, variables_of
from tests.support.alertmanager import alertmanager
from tests.support.inbox import open_inbox
from tests.support.outside import ROOT, program
from tests.support.prometheus import eventually, prometheus
from tests.support.service import get, until
from tests.support.showcase import AWKWARD, advance, showcase

pytestmark = pytest.mark.asyncio(loop_scope="module")

DEPLOY = ROOT / "deploy"


def notices(inbox):
    """The names and states that Alertmanager has sent."""
    return [(alert["labels"]["alertname"], alert["status"]) for body in inbox.taken for alert in body["alerts"]]


def quick_routes(hook):
    config = yaml.safe_load((DEPLOY / "alertmanager/alertmanager.yml").read_text())
    config["route"] |= {"group_wait": "1s", "group_interval": "1s"}
    config["receivers"][0]["webhook_configs"] = [{"url": hook}]
    return json.dumps(config)


def quick_prometheus(folder, daemon, manager):
    """The shipped config, with seconds for minutes."""
    rules = (DEPLOY / "prometheus/rules.yml").read_text()
    (folder / "rules.yml").write_text(
        rules.replace("[3m]", "[3s]").replace("for: 5m", "for: 0s").replace("for: 15m", "for: 0s")
    )
    config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "500ms"}
    config["scrape_configs"][0]["static_configs"] = [{"targets": [daemon.removeprefix("http://")]}]
    config["alerting"]["alertmanagers"][0]["static_configs"] = [{"targets": [manager.removeprefix("http://")]}]
    return config


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def stack(tmp_path_factory):
    """Everything running, with a week of backfilled history, on the bar where the jump has just fired."""
    program("promtool")
    folder = tmp_path_factory.mktemp("stack")
    async with (
        open_inbox() as pager,
        open_inbox() as desk,
        showcase(folder, alerts={"receivers": {"desk": {"kind": "webhook", "url": desk.url}}}) as (daemon, settings),
        alertmanager(quick_routes(pager.url), folder) as manager,
    ):
        status, started = daemon.board.monitors["test"], daemon.board.clock.now()
        labels = {"job": "lockstep", "instance": daemon.url.removeprefix("http://")}
        await asyncio.to_thread(write_blocks, settings, folder / "tsdb", labels, 7, started)
        async with prometheus(folder, quick_prometheus(folder, daemon.url, manager)) as server:
            await eventually(lambda: server.query("lockstep_monitor_ready == 1"))
            quiet = await server.query("ALERTS")
            while not status.snapshot.signals["coupling"].alarms["up"].active:
                assert daemon.board.clock.now() < started + 2 * DAY
                await advance(daemon)
            yield SimpleNamespace(
                daemon=daemon,
                status=status,
                prometheus=server,
                manager=manager,
                pager=pager,
                quiet=quiet,
                started=started,
            )


async def test_metrics_pass_the_linter(stack):
    _, text = await get(f"{stack.daemon.url}/metrics")
    done = await asyncio.to_thread(
        subprocess.run, [program("promtool"), "check", "metrics"], input=text, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


async def test_backfilled_history_is_what_the_daemon_recorded(stack):
    recorded = {time + HOUR: readings for time, readings in stack.daemon.store.history.newest(stack.status.series, 400)}
    [series] = await stack.prometheus.query("lockstep_market_coupling_index[8d]")
    past = [(round(1000 * time), float(value)) for time, value in series["values"] if 1000 * time < stack.started]
    assert len(past) == 7 * 24 - 3
    assert [value for _, value in past] == pytest.approx([recorded[time]["market_index"] for time, _ in past])


async def test_the_overview_ranks_now_among_the_backfilled_hours(stack):
    [target] = [panel["targets"][0] for each in dashboards() for panel in each["panels"] if "90 days" in panel["title"]]
    await eventually(lambda: stack.prometheus.query('lockstep_shift_active{signal="coupling"} == 1'))
    [share] = await answer(target, {"monitor": "test"}, stack.prometheus)
    [series] = await stack.prometheus.query("lockstep_market_coupling_index[8d]")
    hours = [float(value) for time, value in series["values"] if 1000 * time < stack.started]
    expected = sum(value <= stack.status.snapshot.coupling.market_index for value in hours) / len(hours)
    assert float(share["value"][1]) == pytest.approx(expected, abs=0.01)


async def test_every_dashboard_query_returns_data(stack):
    # A monitor on candles drops no trade by itself.
    stack.status.feed.drop("duplicate", 1)
    await eventually(lambda: stack.prometheus.query("rate(lockstep_feed_dropped_trades_total[1m])"))
    empty = []
    for dashboard in dashboards():
        variables = await variables_of(dashboard, stack.prometheus)
        targets = [(each["name"], each) for each in dashboard["annotations"]["list"]]
        targets += [(panel["title"], each) for panel in dashboard["panels"] for each in panel.get("targets", ())]
        assert all(panel["description"] for panel in dashboard["panels"] if panel["type"] != "row")
        empty += [
            (title, each["expr"]) for title, each in targets if not await answer(each, variables, stack.prometheus)
        ]
    assert empty == []


async def test_node_graphs_come_out_right_through_grafanas_transformations(stack):
    [dashboard] = [each for each in dashboards() if each["uid"] == "lockstep-networks"]
    variables = await variables_of(dashboard, stack.prometheus) | {"network": "rank_returns"}
    network, tree = [
        await transformed_tables(panel, variables, stack.prometheus)
        for panel in dashboard["panels"]
        if panel["type"] == "nodeGraph"
    ]
    for graph in (network, tree):
        nodes, edges = graph["nodes"], graph["edges"]
        assert list(graph) == ["nodes", "edges"]
        assert "source" not in nodes
        assert sorted(nodes["id"]) == sorted(nodes["title"]) == sorted({*edges["source"], *edges["target"]})
        assert len(set(edges["id"])) == len(edges["source"])
        assert AWKWARD in nodes["id"]

    section, edges = stack.status.snapshot.networks["rank_returns"], network["edges"]
    drawn = dict(zip(zip(edges["source"], edges["target"], strict=True), edges["mainstat"], strict=True))
    assert drawn == pytest.approx({(link.source, link.target): abs(link.t) for link in section.strongest_links})
    assert edges["thickness"] == pytest.approx([0.4 * t for t in edges["mainstat"]])
    leads = dict(zip(section.assets, section.nodes.out_degree, strict=True))
    assert network["nodes"]["mainstat"] == [leads[asset] for asset in network["nodes"]["id"]]
    assert len(tree["edges"]["id"]) == len(tree["nodes"]["id"]) - 1


async def test_stale_data_holds_back_the_market_alert_but_a_troubled_live_feed_does_not(stack):
    async def in_state(name, state):
        alerts = json.loads((await get(f"{stack.manager}/api/v2/alerts"))[1])
        return (name, state) in [(each["labels"]["alertname"], each["status"]["state"]) for each in alerts]

    stack.status.feed.report("test", "One symbol is failing.")
    await eventually(lambda: in_state("LockstepFeedFailing", "active"))
    await eventually(lambda: in_state("LockstepCoupling", "active"))
    stack.status.failure = "Stopped."
    await eventually(lambda: in_state("LockstepCoupling", "suppressed"))
    stack.status.failure = None
    stack.status.feed.report("test", None)
    await eventually(lambda: in_state("LockstepCoupling", "active"))


async def test_the_jump_fires_and_resolves_at_the_webhook(stack):
    assert [alert for alert in stack.quiet if alert["metric"]["alertstate"] == "firing"] == []
    await until(lambda: ("LockstepCoupling", "firing") in notices(stack.pager))
    assert ("LockstepCoupling", "resolved") not in notices(stack.pager)
    await advance(stack.daemon, 200)
    await until(lambda: ("LockstepCoupling", "resolved") in notices(stack.pager))
