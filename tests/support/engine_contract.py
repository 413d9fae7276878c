"""The checks that every engine must pass. Subclass as `TestSomething` and give it `build` and `numbers`."""

import pickle
import tracemalloc

import numpy as np
import pytest

from lockstep_core import NotEnoughData
from tests.support.markets import tied_returns

N_ASSETS, WINDOW = 4, 150


class EngineContract:
    tolerance = 1e-10

    def build(self, n_assets, window):
        raise NotImplementedError

    def numbers(self, result):
        raise NotImplementedError

    def rows(self, bars=400):
        return tied_returns(bars, N_ASSETS, unknown=0.01)

    def fed(self, *batches):
        engine = self.build(N_ASSETS, WINDOW)
        for batch in batches:
            engine.extend(batch)
        return engine

    def assert_same(self, one, other):
        np.testing.assert_allclose(self.numbers(one), self.numbers(other), atol=self.tolerance, rtol=0)

    def test_stream_equals_batch_and_a_rebuild_from_the_window(self):
        rows, streamed = self.rows(), self.fed()
        for row in rows:
            streamed.update(row)
        self.assert_same(streamed.result(), self.fed(rows).result())
        self.assert_same(streamed.result(), self.fed(rows[-WINDOW:]).result())
        self.assert_same(streamed.result(), self.fed(*np.split(rows, [3, 100, 101, 101, 340, 395])).result())

    def test_a_window_that_is_still_growing_equals_a_full_one_of_that_length(self):
        rows, short = self.rows(100), self.build(N_ASSETS, 100)
        short.extend(rows)
        self.assert_same(self.fed(rows[:90], rows[90:]).result(), short.result())

    def test_result_changes_nothing_and_is_not_changed_later(self):
        rows = self.rows()
        asked, unasked = self.fed(rows[:200]), self.fed(rows[:200])
        early = asked.result()
        kept = np.array(self.numbers(early))
        for row in rows[200:230]:
            asked.update(row)
            asked.result()
            unasked.update(row)
        self.assert_same(asked.result(), unasked.result())
        np.testing.assert_array_equal(self.numbers(early), kept)

    def test_inputs_are_neither_changed_nor_kept(self):
        rows = self.rows()
        engine = self.fed(rows[:-1], rows[-1:])
        np.testing.assert_array_equal(rows, self.rows())
        rows[:] = 7.0
        self.assert_same(engine.result(), self.fed(self.rows()).result())

    def test_survives_pickling(self):
        rows = self.rows()
        copy = pickle.loads(pickle.dumps(self.fed(rows[:-1])))
        copy.update(rows[-1])
        self.assert_same(copy.result(), self.fed(rows).result())

    def test_memory_is_bounded(self):
        rows, engine = self.rows(1_500), self.fed()
        held = []
        tracemalloc.start()
        for stretch in np.split(rows, 3):
            for row in stretch:
                engine.update(row)
            engine.result()
            held.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
        assert held[2] - held[1] < 8 * N_ASSETS * 500 / 2

    def test_says_so_when_it_has_no_data(self):
        with pytest.raises(NotEnoughData):
            self.fed().result()

    def test_refuses_bad_rows_and_carries_on(self):
        engine = self.fed(self.rows())
        with pytest.raises(ValueError, match="needs 4 returns"):
            engine.update([0.0, 0.0])
        with pytest.raises(ValueError, match="infinite"):
            engine.update([0.0, 0.0, np.inf, 0.0])
        self.assert_same(engine.result(), self.fed(self.rows()).result())

    @pytest.mark.parametrize(("n_assets", "window", "limit"), [(2_001, 50_000, "2,000"), (4, 100_001, "100,000")])
    def test_refuses_sizes_past_the_limits(self, n_assets, window, limit):
        with pytest.raises(ValueError, match=limit):
            self.build(n_assets, window)
