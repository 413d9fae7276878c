import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lockstep_core.graph.cycles import strongest_cycles


@given(st.integers(2, 12), st.integers(1, 60), st.sampled_from([-np.inf, 0.0, 1.0]), st.integers(0, 999))
@pytest.mark.parametrize("lengths", [(2, 3, 4), (2,), (3,), (4,)])
def test_the_strongest_cycles_are_the_best_of_all_that_networkx_lists(lengths, size, count, floor, seed):
    weights = np.random.default_rng(seed).standard_normal((size, size)).round(1)

    def strength(nodes):
        return weights[nodes, np.roll(nodes, -1)].min()

    every = {
        tuple(np.roll(nodes, -np.argmin(nodes)).tolist())
        for nodes in nx.simple_cycles(nx.DiGraph(weights > floor), length_bound=4)
        if len(nodes) in lengths
    }
    found = strongest_cycles(weights, count, floor, lengths)
    assert [cycle.strength for cycle in found] == sorted(map(strength, every), reverse=True)[:count]
    assert len({cycle.nodes for cycle in found} & every) == len(found)
    assert all(cycle.strength == strength(cycle.nodes) for cycle in found)
