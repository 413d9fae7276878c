"""The source of the dashboards. `make references` writes their JSON."""

import json

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from deploy.grafana.generator import book, health, networks, overview, volatility


def dashboard_files() -> dict[str, str]:
    """Each dashboard's JSON, by its path in the project."""
    files = {}
    for module in (overview, book, networks, volatility, health):
        model = json.loads(JSONEncoder().encode(module.build()))
        for number, panel in enumerate(model["panels"], start=1):
            panel["id"] = number
        # The SDK would hide these in a menu.
        for control in (*model["links"], *model["annotations"]["list"]):
            del control["placement"]
        name = module.__name__.rpartition(".")[2]
        files[f"deploy/grafana/dashboards/{name}.json"] = json.dumps(model, indent=1, sort_keys=True) + "\n"
    return files
