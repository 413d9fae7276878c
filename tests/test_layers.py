"""Who may import whom."""

import ast
import subprocess
import sys

import pytest

from tests.support.outside import ROOT


def imports_under(folder):
    nodes = [node for path in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(path.read_text()))]
    assert nodes
    return {node.module for node in nodes if isinstance(node, ast.ImportFrom)} | {
        alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names
    }


@pytest.mark.parametrize(
    ("folder", "banned"),
    [
        ("core/lockstep_core", ["lockstep", "asyncio", "time", "pydantic", "sqlite3"]),
        ("streamer/lockstep/monitor", ["asyncio", "time", "lockstep.clock", "lockstep.store", "lockstep.web"]),
        ("streamer/lockstep/snapshot", ["lockstep.monitor"]),
        ("streamer/lockstep/store", ["lockstep.monitor"]),
        ("streamer/lockstep/web", ["lockstep.monitor"]),
    ],
)
def test_layers(folder, banned):
    assert not [name for name in imports_under(folder) for ban in banned if f"{name}.".startswith(f"{ban}.")]


def test_help_loads_nothing_heavy():
    code = "import sys, lockstep.cli.app; print(*sorted({'numba', 'ccxt', 'polars', 'scipy'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
