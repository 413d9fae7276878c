"""Asks Prometheus what Grafana would ask for a dashboard, and shapes the answers as Grafana would."""

import asyncio
import json
import re
import subprocess
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

from tests.support.outside import ROOT, program
from tests.support.prometheus import eventually

HERE = Path(__file__).parent


def dashboards():
    return [json.loads(path.read_text()) for path in sorted((ROOT / "deploy/grafana/dashboards").glob("*.json"))]


def filled_in(expression, variables):
    return re.sub(r"\$(\w+)", lambda name: variables[name[1]], expression)


async def variables_of(dashboard, prometheus):
    """Each variable's saved value, or else its first; it must have some."""
    variables = {}
    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            series, label = re.fullmatch(
                r"label_values\((.*), (\w+)\)", filled_in(variable["query"], variables)
            ).groups()
            values = await prometheus.ask(f"label/{label}/values", **{"match[]": series})
            variables[label] = variable.get("current", {}).get("value") or values[0]
            assert variables[label] in values
    return variables


async def answer(target, variables, prometheus):
    """Asked again for a while if it is empty, since on a busy machine one scrape may time out."""
    expression = filled_in(target["expr"], variables)
    ask = prometheus.query if target.get("instant") else partial(prometheus.query_range, seconds=600, step=1)
    with suppress(TimeoutError):
        return await eventually(partial(ask, expression), seconds=10)
    return []


async def transformed_tables(panel, variables, prometheus):
    """{refId: {field: values}} after the panel's transformations, run by Grafana's own library."""
    if not (HERE / "node_modules").exists():
        pytest.skip("needs `npm install` in tests/deploy")
    frames = []
    for target in panel["targets"]:
        rows = await answer(target, variables, prometheus)
        labels = sorted({label for row in rows for label in row["metric"]})
        value = f"Value #{target['refId']}" if len(panel["targets"]) > 1 else "Value"
        fields = [
            {"name": "Time", "type": "time", "values": [1000 * row["value"][0] for row in rows]},
            *({"name": label, "type": "string", "values": [row["metric"][label] for row in rows]} for label in labels),
            {"name": value, "type": "number", "values": [float(row["value"][1]) for row in rows]},
        ]
        frames.append({"refId": target["refId"], "fields": fields})
    request = json.dumps({"transformations": panel["transformations"], "frames": frames})
    return dict(await asyncio.to_thread(_run_node, request))


def _run_node(request):
    command = [program("node"), HERE / "grafana_transform.cjs"]
    done = subprocess.run(command, input=request, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
