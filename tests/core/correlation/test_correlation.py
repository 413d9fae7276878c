import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lockstep_core import Correlation, spanning_tree
from lockstep_core.correlation.engine import METHODS, correlate
from tests.reference.correlation import scipy_matrix
from tests.support.engine_contract import EngineContract
from tests.support.markets import tied_returns

each_method = pytest.mark.parametrize("method", METHODS)


class TestKendall(EngineContract):
    method, tolerance = "kendall", 0

    def build(self, n_assets, window):
        return Correlation(n_assets, window, self.method)

    def numbers(self, result):
        return result.matrix


class TestPearson(TestKendall):
    method = "pearson"


class TestFechner(TestKendall):
    method = "fechner"


def networkx_edges(matrix):
    graph = nx.Graph()
    graph.add_nodes_from(range(len(matrix)))
    graph.add_weighted_edges_from((i, j, matrix[i, j]) for i, j in np.transpose(np.triu_indices(len(matrix), 1)))
    return sorted(map(sorted, nx.maximum_spanning_tree(graph, ignore_nan=True).edges))


@each_method
def test_equals_scipy_and_networkx_through_10_000_slides_with_ties_and_unknowns(method):
    window, rows = 200, tied_returns(10_200, 11, unknown=0.02)
    rows[5_000:5_300, 3] = rows[10_100:10_150, 9] = np.nan
    engine = Correlation(11, window, method)
    for count, row in enumerate(rows, 1):
        engine.update(row)
        if count in (30, 200, 201, 5_250, 5_350, 10_200):
            result = engine.result()
            np.testing.assert_allclose(result.matrix, scipy_matrix(rows[:count][-window:], method), atol=1e-13, rtol=0)
            assert sorted(result.tree.edges.tolist()) == networkx_edges(result.matrix)


@each_method
def test_a_long_window_counted_at_once_equals_scipy(method):
    rows = tied_returns(2_500, 9, unknown=0.01)
    np.testing.assert_allclose(correlate(rows, method).matrix, scipy_matrix(rows, method), atol=1e-13, rtol=0)


@each_method
@given(rows=arrays(float, (20, 3), elements=st.sampled_from([-2, -1, 0, 0, 1, 4, np.nan])), window=st.integers(2, 12))
def test_small_degenerate_windows_equal_scipy(method, rows, window):
    engine = Correlation(3, window, method)
    for row in rows:
        engine.update(row)
    np.testing.assert_allclose(engine.result().matrix, scipy_matrix(rows[-window:], method), atol=1e-13, rtol=0)


@each_method
@pytest.mark.parametrize("constant", [0.0, 0.1])
def test_an_asset_that_stops_varying_has_no_correlation_and_no_edge(method, constant):
    rows = np.random.default_rng(0).standard_normal((200, 3))
    rows[90:, 1] = constant
    engine = Correlation(3, 100, method)
    for row in rows:
        engine.update(row)
    result = engine.result()
    assert np.isnan(result.matrix[1]).all()
    assert result.tree.edges.tolist() == [[0, 2]]
    assert result.mean == pytest.approx(result.matrix[0, 2])


def test_a_huge_return_leaves_no_trace_in_pearson():
    rows = 1e-4 * np.random.default_rng(0).standard_normal((150, 3))
    rows[10] = 1e3
    engine = Correlation(3, 100, "pearson")
    for row in rows:
        engine.update(row)
    np.testing.assert_allclose(engine.result().matrix, np.corrcoef(rows[-100:].T), atol=1e-14, rtol=0)


def test_zero_returns_take_no_sign_from_rounding_when_a_price_ends_where_it_began():
    returns = np.diff(np.log([[7, 3], [7, 4], [11, 5], [11, 4], [13, 6], [7, 2]]), axis=0)
    returns[2, 0] = 0
    returns[1, 0] += 1e-15
    assert correlate(returns, "fechner").matrix[0, 1] == pytest.approx(3 / 15**0.5)


@given(arrays(float, (7, 7), elements=st.sampled_from([-0.5, 0, 0.25, 0.5, np.nan])))
def test_ties_and_missing_pairs_give_the_forest_of_networkx(weights):
    matrix = np.where(np.tri(7, dtype=bool), weights, weights.T)
    assert sorted(spanning_tree(matrix).edges.tolist()) == networkx_edges(matrix)


def test_the_measures_of_a_tree():
    star = spanning_tree([[1, 0.5, 0.875], [0.5, 1, 0], [0.875, 0, 1]])
    chain = spanning_tree([[1, 0.5, 0], [0.5, 1, 0.9], [0, 0.9, 1]])
    assert star.weights.tolist() == [0.875, 0.5]
    assert (star.length, star.degrees.tolist(), star.turnover(chain)) == (0.75, [2, 1, 1], 0.5)


def test_refuses_an_unknown_method_and_a_matrix_that_is_not_square():
    with pytest.raises(ValueError, match="kendall"):
        Correlation(3, 100, "spearman")
    with pytest.raises(ValueError, match="square"):
        spanning_tree(np.ones((2, 3)))
