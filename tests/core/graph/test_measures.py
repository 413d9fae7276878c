"""Every measure against networkx or SciPy, on random graphs."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from lockstep_core.graph.communities import find_communities
from lockstep_core.graph.hierarchy import size_order, spearman
from lockstep_core.graph.structure import structure_of
from lockstep_core.graph.tracking import MARGIN, carry_labels, share_kept, track_communities

seeds = st.integers(0, 999)
# Small graphs of any density, and sparse ones that span several 64-bit words.
graphs = st.one_of(
    st.builds(nx.gnp_random_graph, st.integers(1, 14), st.floats(0, 1), seeds, st.just(True)),
    st.builds(nx.gnp_random_graph, st.integers(60, 140), st.floats(0.005, 0.06), seeds, st.just(True)),
)


def matrix(graph):
    return nx.to_numpy_array(graph, dtype=np.bool_)


@given(graphs)
def test_structure(graph):
    found = structure_of(matrix(graph))
    lengths = Counter(map(len, nx.simple_cycles(graph, length_bound=4)))
    assert found.cycles == {length: lengths[length] for length in (2, 3, 4)}
    assert (found.links, found.density) == (graph.size(), pytest.approx(nx.density(graph)))
    assert found.out_degree.tolist() == [degree for _, degree in graph.out_degree]
    assert found.in_degree.tolist() == [degree for _, degree in graph.in_degree]
    assert found.net_degree.tolist() == [graph.out_degree(node) - graph.in_degree(node) for node in graph]
    assert found.node_clustering == pytest.approx(list(nx.clustering(graph).values()))
    assert found.clustering == pytest.approx(nx.average_clustering(graph))
    assert found.node_reciprocity == pytest.approx([share or 0 for share in nx.reciprocity(graph, graph).values()])
    assert found.reciprocity == pytest.approx(nx.overall_reciprocity(graph) if graph.size() else 0)


@given(graphs)
@pytest.mark.parametrize("resolution", [0.5, 0.6, 0.75, 1.0, 2.0])
def test_communities(resolution, graph):
    found, undirected = find_communities(matrix(graph), resolution), graph.to_undirected()
    expected = nx.community.greedy_modularity_communities(undirected, resolution=resolution)
    groups = [frozenset(np.flatnonzero(found.labels == label).tolist()) for label in range(1, found.count + 1)]
    alone = [frozenset([node]) for node in np.flatnonzero(found.labels == 0).tolist()]
    assert {*groups, *alone} == set(map(frozenset, expected))
    assert set().union(*alone) == set(nx.isolates(graph))
    assert list(map(len, groups)) == sorted(map(len, groups), reverse=True)
    if graph.size():
        assert found.modularity == pytest.approx(nx.community.modularity(undirected, expected, resolution=resolution))


@given(st.integers(1, 8), st.integers(1, 8), seeds)
def test_carried_labels_only_rename(before, now, seed):
    random = np.random.default_rng(seed)
    earlier, labels = random.integers(0, before + 1, 30), random.integers(0, now + 1, 30)
    carried = carry_labels(labels, earlier)
    assert np.array_equal(carried[:, None] == carried, labels[:, None] == labels)
    assert np.array_equal(carried == 0, labels == 0)
    assert (carried == earlier).sum() >= (labels == earlier).sum()
    renamed = np.append(0, 1 + random.permutation(before))[earlier]
    assert np.array_equal(carry_labels(renamed, earlier), earlier)


@given(graphs.filter(nx.number_of_edges), st.sampled_from([0.5, 0.75, 1.0]), st.integers(0, 4), seeds)
def test_tracked_communities_score_what_they_say_and_about_as_much_as_a_fresh_search(graph, resolution, before, seed):
    links, earlier = matrix(graph), np.random.default_rng(seed).integers(0, before + 1, len(graph))
    fresh = find_communities(links, resolution)
    for start in (earlier, fresh.labels):
        found = track_communities(links, start, resolution)
        groups = [np.flatnonzero(found.labels == label).tolist() for label in set(found.labels.tolist()) - {0}]
        partition = groups + [[node] for node in nx.isolates(graph)]
        expected = nx.community.modularity(graph.to_undirected(), partition, resolution=resolution)
        assert found.modularity == pytest.approx(expected)
        assert found.modularity >= fresh.modularity - MARGIN
        assert (found.count, found.largest_share) == (len(groups), max(map(len, groups)) / len(graph))


def test_tracking_holds_still_where_a_fresh_search_jumps_yet_follows_a_real_change():
    random = np.random.default_rng(0)
    links = (random.random((120, 120)) < 0.02) & ~np.eye(120, dtype=bool)
    tracked = fresh = find_communities(links).labels
    kept = []
    for _ in range(20):
        links[tuple(random.choice(120, 2, replace=False))] = True
        links[tuple(random.choice(np.argwhere(links)))] = False
        before = tracked, fresh
        tracked, fresh = track_communities(links, tracked).labels, carry_labels(find_communities(links).labels, fresh)
        kept.append(list(map(share_kept, (tracked, fresh), before)))
    assert np.mean(kept, axis=0)[0] > 0.95 > 0.8 > np.mean(kept, axis=0)[1]
    same_half = (np.arange(120)[:, None] % 2 == np.arange(120) % 2) & ~np.eye(120, dtype=bool)
    after = track_communities(same_half & (random.random((120, 120)) < 0.3), tracked).labels
    assert len(set(after[::2])) == len(set(after[1::2])) == 1
    assert after[0] != after[1]


@given(graphs.filter(lambda graph: graph.size() > 20), seeds)
def test_measures_against_size(graph, seed):
    random, links = np.random.default_rng(seed), matrix(graph)
    sizes = np.exp(random.standard_normal(len(graph)).round(1))
    sizes[0] = np.nan
    ends = np.array([(sizes[source], sizes[target]) for source, target in graph.edges if source and target])
    order = size_order(links, sizes)
    assert order.assortativity == pytest.approx(spearmanr(*ends.T).statistic, abs=1e-12)
    assert order.downstream == pytest.approx(np.mean((1 + np.sign(ends[:, 0] - ends[:, 1])) / 2))
    if np.ptp(degrees := links.sum(axis=1)[1:]):
        assert spearman(links.sum(axis=1), sizes) == pytest.approx(tuple(spearmanr(degrees, sizes[1:])), abs=1e-9)


def test_size_says_nothing_without_links_or_differences():
    ring = np.roll(np.eye(4, dtype=bool), 1, axis=1)
    assert np.isnan(size_order(ring, np.full(4, np.nan))).all()
    assert np.isnan(size_order(ring & False, np.arange(4.0))).all()
    assert np.isnan(size_order(ring, np.ones(4)).assortativity)
    assert spearman(np.ones(4), np.arange(4.0)) is None
    assert spearman(np.arange(4), np.arange(4.0)) == (1.0, 0.0)
