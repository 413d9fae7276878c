import sqlite3

import numpy as np
import pytest

from lockstep.errors import UserError
from lockstep.settings.store import StoreSettings
from lockstep.snapshot.step import Step
from lockstep.store.store import Store
from tests.support.markets import panel_of


@pytest.fixture
def store(tmp_path):
    store = Store(StoreSettings(data_dir=tmp_path))
    yield store
    store.close()


def test_a_sealed_cell_never_changes_but_a_new_asset_joins_old_rows(store):
    bars = store.bars("series")
    first = panel_of(np.array([[1.0, np.nan], [2.0, 3.0]]), ["A", "B"])
    bars.seal(first)
    bars.seal(panel_of(np.array([[9.0, 4.0], [9.0, 5.0], [6.0, 7.0]]), ["B", "C"]))
    np.testing.assert_array_equal(bars.load(["C", "A", "B"]).closes, [[4, 1, np.nan], [5, 2, 3], [7, np.nan, 6]])
    np.testing.assert_array_equal(bars.load(["A"], until=int(first.times[1]), last=1).closes, [[2]])
    assert len(bars.load(["A"], after=int(first.times[1]))) == 1
    assert store.bars("another").span() is None


def test_a_commit_is_all_or_nothing(store):
    store.commit("series", "test", [Step(1, readings={"x": 1.0})], {"position": 1})
    with pytest.raises(AttributeError):
        store.commit("series", "test", [Step(2, readings={"x": 2.0}, alerts=["not an alert"])], {"position": 2})
    assert store.read("series", "state") == {"position": 1}
    assert store.history.newest("test", 10) == [(1, {"x": 1.0})]


def test_a_store_from_a_newer_release_is_refused(tmp_path):
    with sqlite3.connect(tmp_path / "lockstep.db") as connection:
        connection.execute("PRAGMA user_version = 999")
    with pytest.raises(UserError, match="newer Lockstep"):
        Store(StoreSettings(data_dir=tmp_path))
