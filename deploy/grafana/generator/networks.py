"""Who leads whom, how much of that is chance, and the spanning tree."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from deploy.grafana.generator.frame import board, selector_variable
from deploy.grafana.generator.panels import bars, chart, graph, listing
from deploy.grafana.generator.queries import copied, now, past, selector

_NETWORK, _TREE = 'network="$network"', 'tree="$tree"'


def _edges_at_each_node(edges: str) -> str:
    return f"count by (id) ({copied(edges, 'id', 'source')} or {copied(edges, 'id', 'target')})"


def build() -> Dashboard:
    links = f"abs({now('network_link_t', _NETWORK, by='source, target')})"
    out_degree = f"max by (id) ({copied(selector('network_asset_out_degree', _NETWORK), 'id', 'asset')})"
    # The weights, at zero, keep the tree on show until the first bootstrap is in.
    tree_edges = (
        f"({now('tree_edge_reliability', _TREE, by='source, target')}"
        f" or 0 * {now('tree_edge_weight', _TREE, by='source, target')})"
    )
    return board(
        "Networks",
        {
            "Who leads whom": [
                chart(
                    "Links against chance",
                    "Only the excess over the dashed lines is real. Over a month, most return links are chance.",
                    {
                        "links": past("network_links", _NETWORK),
                        "links that survive a false-discovery test": past("network_survivors", _NETWORK),
                        "expected by chance": past("network_links_by_chance", _NETWORK),
                        "found with leads and lags destroyed": past("network_links_when_scrambled", _NETWORK),
                    },
                    width=16,
                    guides=2,
                ),
                bars(
                    "Leaders",
                    "How many more assets each leads than it follows.",
                    {"{{asset}}": f"sort_desc(topk(8, {now('network_asset_net_degree', _NETWORK, by='asset')}))"},
                ),
                graph(
                    "Strongest links",
                    "An arrow means that one asset's last bar helps to predict another's next; thicker is surer. "
                    "A node's number is how many assets it leads.",
                    f"{out_degree} and {_edges_at_each_node(links)}",
                    links,
                    thickness=0.4,
                ),
                listing(
                    "Strongest loops",
                    "A loop is as sure as its weakest link; under about 3, chance gives such loops often.",
                    f"sort_desc({now('network_cycle_strength', _NETWORK, by='cycle')})",
                    "weakest t",
                ).height(16),
            ],
            "Spanning tree": [
                graph(
                    "Tree",
                    "Each asset joins its closest companions; ignore the arrows. An edge's number is the share of "
                    "resampled trees that hold it.",
                    _edges_at_each_node(tree_edges),
                    tree_edges,
                    thickness=4,
                ),
                bars(
                    "Hubs",
                    "The assets with the most edges.",
                    {"{{asset}}": f"sort_desc({now('tree_hub_degree', _TREE, by='asset')})"},
                ).height(16),
                chart("Tree length", "It shrinks as assets move together.", {"length": past("tree_length", _TREE)}),
                chart(
                    "How much of the tree is noise",
                    "The tree has really changed only when its turnover stands above the dashed line.",
                    {
                        "edges that are probably false": past("tree_false_discovery_rate", _TREE),
                        "turnover": past("tree_turnover", _TREE),
                        "turnover from noise alone": past("tree_turnover_by_chance", _TREE),
                    },
                    "percentunit",
                    guides=1,
                ),
            ],
            "Mostly noise": [
                chart(
                    "Spillover",
                    "The share of surprises that comes from other assets. Only the gap is lead and lag.",
                    {
                        "total": past("network_spillover", _NETWORK),
                        "from correlation alone": past("network_spillover_same_bar", _NETWORK),
                    },
                    "percentunit",
                    8,
                    guides=1,
                ),
                chart(
                    "Cycles",
                    "These counts follow the number of links, and do not reveal a new loop.",
                    {"length {{length}}": past("network_cycles", _NETWORK, by="length")},
                    width=8,
                ),
                chart(
                    "Clustering and reciprocity",
                    "How often links close triangles, and how often they are returned.",
                    {
                        "clustering": past("network_clustering", _NETWORK),
                        "reciprocity": past("network_reciprocity", _NETWORK),
                    },
                    width=8,
                ),
            ],
        },
        variables=[
            selector_variable("network", selector("network_links"), "rank_volatility"),
            selector_variable("tree", selector("tree_length"), "kendall"),
        ],
    )
