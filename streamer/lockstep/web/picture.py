"""A snapshot cut down to what the page draws."""

import base64
from collections import defaultdict
from typing import Any

import msgspec
import numpy as np

from lockstep.snapshot.snapshot import Snapshot

_NOT_DRAWN = {"t_values", "matrix", "probabilities", "link_ages", "nulls", "shocks", "zero_share"}


def picture_of(snapshot: Snapshot | bytes) -> dict[str, Any]:
    """From a snapshot, or from one that was stored as JSON."""
    whole = msgspec.json.decode(snapshot) if isinstance(snapshot, bytes) else _fields(snapshot)
    picture: dict[str, Any] = _pruned(whole)
    if book := whole.get("book"):
        # Money is not rounded, nor sent twice.
        picture["book"] = msgspec.to_builtins(book)
        (picture["coupling"] or {}).pop("book", None)
    for name, tree in list(whole["trees"].items())[:1]:
        picture["heat"] = _heat(name, picture["trees"][name], np.array(_fields(tree)["matrix"], float))
    return picture


def _fields(value: Any) -> Any:
    return msgspec.structs.asdict(value) if isinstance(value, msgspec.Struct) else value


def _pruned(value: Any) -> Any:
    value = value.tolist() if isinstance(value, np.ndarray) else _fields(value)
    if isinstance(value, dict):
        return {key: _pruned(item) for key, item in value.items() if key not in _NOT_DRAWN}
    if isinstance(value, list | tuple):
        return [_pruned(item) for item in value]
    return float(f"{value:.6g}") if isinstance(value, float) else value


def _heat(method: str, tree: dict[str, Any], matrix: np.ndarray) -> dict[str, Any]:
    """The matrix as a byte a cell, in the order of a walk through the tree, which puts like assets side by side."""
    neighbours = defaultdict(list)
    for edge in tree["edges"]:
        neighbours[edge["source"]].append(edge["target"])
        neighbours[edge["target"]].append(edge["source"])
    walked: dict[str, None] = {}
    ahead = sorted(tree["assets"], key=lambda asset: len(neighbours[asset]))
    while ahead:
        if (asset := ahead.pop()) not in walked:
            walked[asset] = None
            ahead += reversed(neighbours[asset])
    order = [tree["assets"].index(asset) for asset in walked]
    hundredths = np.rint(100 * np.nan_to_num(matrix[np.ix_(order, order)]) + 100).astype(np.uint8)
    return {"method": method, "assets": list(walked), "hundredths": base64.b64encode(hundredths.tobytes()).decode()}
