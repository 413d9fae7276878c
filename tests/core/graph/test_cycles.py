from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lockstep_core.graph.cycles import count_cycles
from lockstep_core.graph.structure import density


@given(st.integers(2, 14), st.floats(0, 1), st.integers(0, 999))
def test_cycles_and_density_equal_networkx(size, share, seed):
    graph = nx.gnp_random_graph(size, share, seed, directed=True)
    links = nx.to_numpy_array(graph, dtype=np.bool_)
    lengths = Counter(map(len, nx.simple_cycles(graph, length_bound=4)))
    assert count_cycles(links) == {length: lengths[length] for length in (2, 3, 4)}
    assert density(links) == pytest.approx(nx.density(graph))
