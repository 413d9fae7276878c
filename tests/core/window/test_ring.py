import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lockstep_core.window.ring import RingBuffer


@given(st.integers(1, 30), st.lists(st.integers(0, 40), max_size=30))
def test_holds_the_newest_rows(capacity, batches):
    ring, seen = RingBuffer(capacity, 2), np.empty((0, 2))
    for size in batches:
        rows = len(seen) + np.arange(2.0 * size).reshape(size, 2)
        ring.extend(rows)
        seen = np.vstack([seen, rows])
        np.testing.assert_array_equal(ring.last(), seen[-capacity:])
        np.testing.assert_array_equal(ring.last(1), seen[-1:])
