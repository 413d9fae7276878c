"""Who may import whom."""

import ast
import re
import subprocess
import sys
from collections import Counter

import networkx as nx
import pytest

from tests.support.outside import ROOT
from tests.support.price_files import write


def module_name(path, root):
    return ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


def imports_in(path):
    """Wherever they stand: in a function, under TYPE_CHECKING, or as a name given to `import_module`."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and "import_module" in ast.unparse(node):
            yield from re.findall(r"import_module(?:\(|, )f?'([\w.]*\w)", ast.unparse(node))


def imports_under(folder):
    paths = list((ROOT / folder).rglob("*.py"))
    assert paths
    return {name for path in paths for name in imports_in(path)}


def cycles_under(root):
    """Among the modules and packages that share a package, at any depth."""
    paths = {module_name(path, root): path for path in root.rglob("*.py")}
    graph = nx.DiGraph()
    for module, path in paths.items():
        for name in imports_in(path):
            target = name if name in paths else name.rpartition(".")[0]
            if target in paths and target != module:
                one, other = module.split("."), target.split(".")
                parting = 1 + max(depth for depth in range(len(one) + 1) if one[:depth] == other[:depth])
                graph.add_edge(".".join(one[:parting]), ".".join(other[:parting]))
    assert graph.edges
    return sorted(sorted(part) for part in nx.strongly_connected_components(graph) if len(part) > 1)


@pytest.mark.parametrize("root", ["core", "streamer"])
def test_no_import_goes_round_in_a_circle(root):
    assert cycles_under(ROOT / root) == []


@pytest.mark.parametrize(
    "back",
    [
        "def late():\n    from app.a.other import x",
        "if TYPE_CHECKING:\n    from app.a import other",
        "import_module(f'app.a.{name}')",
        "to_thread(importlib.import_module, 'app.a.other')",
    ],
)
def test_a_circle_between_packages_is_seen_however_it_is_hidden(tmp_path, back):
    write(tmp_path, {"app/a/__init__.py": "", "app/a/one.py": "import app.b", "app/a/other.py": "", "app/b.py": back})
    assert cycles_under(tmp_path) == [["app.a", "app.b"]]


def test_no_two_public_classes_share_a_name():
    trees = [ast.parse(path.read_text()) for root in ("core", "streamer") for path in (ROOT / root).rglob("*.py")]
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


@pytest.mark.parametrize(
    ("folder", "banned"),
    [
        ("core/lockstep_core", ["lockstep", "asyncio", "time", "pydantic", "sqlite3"]),
        ("streamer/lockstep/assets", ["lockstep_core", "numpy", "pydantic"]),
        ("streamer/lockstep/monitor", ["asyncio", "time", "lockstep.clock", "lockstep.store", "lockstep.web"]),
        ("streamer/lockstep/snapshot", ["lockstep.monitor"]),
        ("streamer/lockstep/store", ["lockstep.monitor"]),
        ("streamer/lockstep/web", ["lockstep.monitor"]),
    ],
)
def test_layers(folder, banned):
    assert not [name for name in imports_under(folder) for ban in banned if f"{name}.".startswith(f"{ban}.")]


def test_assets_are_a_leaf():
    own = {name for name in imports_under("streamer/lockstep/assets") if name.startswith("lockstep.")}
    assert {name.split(".")[1] for name in own} == {"assets"}


def test_help_loads_nothing_heavy():
    code = "import sys, lockstep.cli.app; print(*sorted({'numba', 'ccxt', 'polars', 'scipy'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
