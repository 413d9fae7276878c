"""Data and programs that are not part of the project. A test that lacks one skips, saying which."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED_DATA = ROOT.parent / "shared" / "data"


def shared_data(name):
    if not (SHARED_DATA / name).exists():
        pytest.skip(f"needs the market data file ../shared/data/{name}")
    return SHARED_DATA / name


def program(*names):
    """The path of the first of these that is installed."""
    for name in names:
        if path := shutil.which(name):
            return path
    pytest.skip(f"needs the program {names[0]}")
