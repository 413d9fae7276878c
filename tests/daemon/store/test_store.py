import sqlite3
from contextlib import closing

import numpy as np
import pytest

from lockstep.errors import UserError
from lockstep.settings.store import StoreSettings
from lockstep.snapshot.step import Step
from lockstep.store.backup import back_up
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
    store.commit("series", [Step(1, readings={"x": 1.0})], {"position": 1})
    with pytest.raises(AttributeError):
        store.commit("series", [Step(2, readings={"x": 2.0}, alerts=["not an alert"])], {"position": 2})
    assert store.read("series", "state") == {"position": 1}
    assert store.history.newest("series", 10) == [(1, {"x": 1.0})]


def test_a_store_from_a_newer_release_is_refused(tmp_path):
    with sqlite3.connect(tmp_path / "lockstep.db") as connection:
        connection.execute("PRAGMA user_version = 999")
    with pytest.raises(UserError, match="newer Lockstep"):
        Store(StoreSettings(data_dir=tmp_path))


def filled(folder):
    with closing(Store(StoreSettings(data_dir=folder))) as store:
        store.bars("series").seal(panel := panel_of(np.random.default_rng(0).random((2_000, 4))))
        store.write("series", "state", {"position": "a mark"})
    return panel, folder / "lockstep.db"


def test_one_writer_at_a_time_and_any_number_of_readers(store, tmp_path):
    with pytest.raises(UserError, match="Another Lockstep is using"):
        Store(StoreSettings(data_dir=tmp_path))
    store.write("series", "state", 1)
    with closing(Store(StoreSettings(data_dir=tmp_path), read_only=True)) as reader:
        assert reader.read("series", "state") == 1
        with pytest.raises(UserError, match="readonly"):
            reader.write("series", "state", 2)


def test_reading_a_folder_without_a_store_makes_none(tmp_path):
    with pytest.raises(UserError, match="There is no store"):
        Store(StoreSettings(data_dir=tmp_path / "typo"), read_only=True)
    assert not list(tmp_path.iterdir())


DAMAGE = {
    "not a database": lambda data, panel: b"time,BTC\n" * 500,
    "cut short": lambda data, panel: data[: len(data) // 2],
    "a page of zeros": lambda data, panel: data[:81_920] + bytes(4_096) + data[86_016:],
    "a changed price": lambda data, panel: data.replace(panel.closes[900].tobytes(), panel.closes[901].tobytes()),
    "a changed state": lambda data, panel: data.replace(b"a mark", b"a mask"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_named_and_left_as_it_is(tmp_path, damage):
    panel, path = filled(tmp_path)
    path.write_bytes(damaged := DAMAGE[damage](path.read_bytes(), panel))
    with (
        pytest.raises(UserError, match=r"lockstep\.db is damaged"),
        closing(Store(StoreSettings(data_dir=tmp_path))) as store,
    ):
        store.read("series", "state")
        store.bars("series").load(panel.assets)
    assert path.read_bytes() == damaged


def test_another_programs_database_is_left_as_it_is(tmp_path):
    with closing(sqlite3.connect(tmp_path / "lockstep.db")) as connection:
        connection.execute("CREATE TABLE theirs (x)")
    before = (tmp_path / "lockstep.db").read_bytes()
    with pytest.raises(UserError, match="not a Lockstep store"):
        Store(StoreSettings(data_dir=tmp_path))
    assert (tmp_path / "lockstep.db").read_bytes() == before


def test_a_backup_of_an_open_store_can_be_run_from_and_is_never_replaced(store, tmp_path):
    store.bars("series").seal(panel := panel_of(np.ones((5, 2))))
    back_up(tmp_path, tmp_path / "copy")
    with pytest.raises(UserError, match="already exists"):
        back_up(tmp_path, tmp_path / "copy")
    with closing(Store(StoreSettings(data_dir=tmp_path / "copy"))) as restored:
        np.testing.assert_equal(vars(restored.bars("series").load(panel.assets)), vars(panel))


@pytest.mark.parametrize(("needed", "kept"), [(3, 10), (15, 15), (99, 20)])
def test_retention_keeps_what_the_windows_need_and_spares_other_monitors(tmp_path, needed, kept):
    panel = panel_of(np.ones((20, 2)))
    with closing(Store(StoreSettings(data_dir=tmp_path, keep_bars=10))) as store:
        for name in ("this", "other"):
            store.bars(name).seal(panel)
            store.commit(name, [Step(bar.time, readings={"x": 1.0}) for bar in panel], {})
        store.prune("this", needed)
        for name, count in (("this", kept), ("other", 20)):
            assert store.bars(name).load(panel.assets).times.tolist() == panel.times[-count:].tolist()
            assert len(store.history.newest(name, 99)) == count


def test_only_changes_of_watchlist_are_stored_and_pruning_keeps_the_one_in_force(tmp_path):
    with closing(Store(StoreSettings(data_dir=tmp_path))) as store:
        for time, assets in enumerate(["AB", "BA", "BC", "BC", "AB", "AC"]):
            store.commit("series", [Step(time)], {}, assets=list(assets))
        assert store.watchlists.of("series") == {0: ("A", "B"), 2: ("B", "C"), 4: ("A", "B"), 5: ("A", "C")}
        store.watchlists.forget_before("series", 3)
        assert (list(store.watchlists.of("series")), store.watchlists.of("other")) == ([2, 4, 5], {})
