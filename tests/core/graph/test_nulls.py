import itertools
from collections import Counter
from math import perm

import numpy as np
import pytest
from scipy.stats import chisquare

from lockstep_core.graph.nulls import (
    against_random_graphs,
    against_rewirings,
    against_shuffled_sizes,
    erdos_renyi,
    rewirings,
)


def graph_of(size, *links):
    graph = np.zeros((size, size), bool)
    graph[tuple(zip(*links, strict=True))] = True
    return graph


def degrees(graph):
    return graph.sum(axis=0).tolist(), graph.sum(axis=1).tolist()


@pytest.mark.parametrize(
    "graph",
    [
        graph_of(3, (0, 1), (1, 2), (2, 0)),
        graph_of(4, (0, 1), (1, 2), (2, 3), (3, 0)),
        graph_of(5, (0, 1), (0, 2), (1, 2), (2, 0), (3, 0), (2, 4)),
    ],
)
def test_rewiring_visits_every_graph_with_those_degrees_equally_often(graph):
    pairs = itertools.permutations(range(len(graph)), 2)
    candidates = (graph_of(len(graph), *links) for links in itertools.combinations(pairs, graph.sum()))
    every = {other.tobytes() for other in candidates if degrees(other) == degrees(graph)}
    drawn = itertools.islice(rewirings(graph, 30_000, np.random.default_rng(0)), 0, None, 10)
    visits = Counter(other.tobytes() for other in drawn)
    assert visits.keys() == every
    assert chisquare(list(visits.values())).pvalue > 0.001


def test_erdos_renyi_means_are_those_of_theory():
    links = erdos_renyi(40, 0.1, np.random.default_rng(0))
    found, density = against_random_graphs(links), links.sum() / perm(40, 2)
    assert not links.diagonal().any()
    for length in (3, 4):
        assert found[f"cycles_{length}"].expected == pytest.approx(
            perm(40, length) * density**length / length, rel=0.04
        )
    assert found["reciprocity"].expected == pytest.approx(density, rel=0.04)
    assert found["clustering"].expected == pytest.approx(density, rel=0.04)


@pytest.mark.parametrize("against", [against_random_graphs, against_rewirings])
def test_p_values_hold_their_level_on_random_graphs(against):
    random = np.random.default_rng(1)
    found = [against(erdos_renyi(25, 0.15, random), 99) for _ in range(150)]
    false_alarms = np.mean([[comparison.p_value <= 0.1 for comparison in one.values()] for one in found], axis=0)
    assert (false_alarms < 0.16).all()
    assert false_alarms.max() > 0.05


def test_hubs_alone_fool_erdos_renyi_but_not_rewiring():
    random = np.random.default_rng(2)
    weight = np.where(np.arange(60) < 10, 0.7, 0.12)
    links = (random.random((60, 60)) < np.outer(weight, weight)) & ~np.eye(60, dtype=bool)
    before = links.copy()
    assert against_random_graphs(links)["cycles_3"].p_value == pytest.approx(1 / 1_001)
    assert against_rewirings(links)["cycles_3"].p_value > 0.05
    assert against_rewirings(links, 50, seed=3) == against_rewirings(links, 50, seed=3) != against_rewirings(links, 50)
    assert np.array_equal(links, before)


def test_planted_groups_and_hierarchy_stand_out():
    random, group = np.random.default_rng(3), np.arange(45) // 15
    links = np.triu(random.random((45, 45)) < np.where(group[:, None] == group, 0.5, 0.02), 1)
    assert against_rewirings(links, 200)["modularity"].p_value < 0.01
    by_size = against_shuffled_sizes(links, np.arange(45.0, 0, -1), 200)
    assert by_size["downstream"] == pytest.approx((1, 0.5, 1 / 201), abs=0.02)
    assert by_size["assortativity"].p_value < 0.01


def test_an_empty_graph_has_no_ratio_and_no_significance():
    empty = np.zeros((5, 5), bool)
    for found in (against_random_graphs(empty, 20), against_rewirings(empty, 20)):
        assert {(comparison.ratio, comparison.p_value) for comparison in found.values()} == {(None, 1.0)}
    assert against_shuffled_sizes(empty, np.arange(5.0), 20) == {}
