"""A causal network, as published. Matrices are `[source][target]`, and arrays follow `assets`."""

from datetime import datetime

import numpy as np

from lockstep.snapshot.record import Record
from lockstep_core.arrays import Floats, Ints


class Link(Record, frozen=True):
    source: str
    target: str
    t: float
    survives: bool
    """Whether Benjamini-Hochberg keeps it."""
    age_bars: int | None
    """How long it had lasted, at least, at the last survey; None before that."""


class Loop(Record, frozen=True):
    assets: tuple[str, ...]
    """Each leads the next, and the last leads the first."""
    strength: float
    """The |t| of its weakest link."""
    amplifies: bool
    """Whether a move comes back round with its own sign."""

    def path(self) -> str:
        return " → ".join((*self.assets, self.assets[0]))


class Spearman(Record, frozen=True):
    """Spearman's, over assets."""

    value: float
    p_value: float


class Nodes(Record, frozen=True):
    out_degree: Ints
    in_degree: Ints
    net_degree: Ints
    clustering: Floats
    reciprocity: Floats
    self_link: Ints
    """1 where the asset's own past predicts more of the same, −1 where it predicts a reversal, else 0."""
    size: Floats
    """In the snapshot's `size_basis`; NaN where it is not known."""
    spillover_given: Floats
    spillover_received: Floats
    spillover_net: Floats
    community: Ints | None
    """As of the last survey: 0 for an asset that had no link, or was no member."""


class AgainstSize(Record, frozen=True):
    correlations: dict[str, Spearman]
    """Of size with `out_degree`, `in_degree`, `net_degree` and `clustering`, where each varies."""
    assortativity: float | None
    """Spearman's correlation of the source's size and the target's, over links."""
    downstream: float | None
    """The share of links that point to a smaller asset."""


class AgainstChance(Record, frozen=True):
    observed: float
    expected: float
    ratio: float | None
    p_value: float


class Partition(Record, frozen=True):
    resolution: float
    communities: int
    modularity: float
    largest_share: float


class Response(Record, frozen=True):
    """A move, in the target's standard deviations, after a surprise of one standard deviation in a source."""

    target: str
    same_bar: float
    later: float
    """Summed over the rest of the horizon."""


class Survey(Record, frozen=True):
    """The slow lane's findings, for the network as it stood at `time`."""

    time: datetime
    assets: tuple[str, ...]
    community: Ints
    """Labels carry over from one survey to the next; 0 for an asset with no link."""
    community_kept: float | None
    """The share of assets, among those in a community both times, whose label is that of the survey before."""
    partition: Partition
    """Of `community`."""
    resolutions: tuple[Partition, ...]
    """Fresh searches, for γ from 0.5 to 1."""
    graphs: int
    nulls: dict[str, dict[str, AgainstChance]]
    """By null (`erdos_renyi`, `rewired`, `shuffled_sizes`), then by measure."""
    links_when_scrambled: float
    """The mean count in copies of the window with every lead and lag destroyed: `links_by_chance`, measured."""
    scrambled_deviation: float
    """The standard deviation of that count from one copy to another."""
    out_degree_when_scrambled: float
    """The largest out-degree in such a copy, on average. An asset that leads no more than this may lead none."""
    precision: float
    """The share of links beyond `links_when_scrambled`."""
    link_ages: Ints
    """Bars that each link has lasted, at least; 0 for a new link and for none."""
    looked_back: int
    """The greatest age that could be shown."""
    shocks: dict[str, tuple[Response, ...]]
    """For each source, the assets that move most."""


class NetworkSection(Record, frozen=True):
    assets: tuple[str, ...]
    left_out: dict[str, str]
    """Members that would make this fit impossible, with the reason."""
    bars: int
    lags: int
    critical_t: float
    """A link is a cell of `t_values`, off the diagonal, whose size passes this."""
    t_values: Floats
    links: int
    links_by_chance: float
    precision: float
    """The share of links beyond those expected by chance."""
    survivors: int
    """Links that Benjamini-Hochberg keeps: this many of the strongest."""
    density: float
    cycles_2: int
    cycles_3: int
    cycles_4: int
    clustering: float
    reciprocity: float
    out_degree_counts: Ints
    """How many assets have each degree, from 0."""
    in_degree_counts: Ints
    in_out_correlation: Spearman | None
    against_size: AgainstSize | None
    horizon: int
    spillover: float
    """Diebold and Yilmaz's total, from 0 to 1."""
    spillover_same_bar: float
    """What correlation alone gives, with no lead or lag."""
    nodes: Nodes
    strongest_links: tuple[Link, ...]
    """Up to 200, strongest first."""
    strongest_cycles: tuple[Loop, ...]
    survey: Survey | None

    def largest_first(self) -> list[str]:
        """Assets of unknown size come last, by the spillover that they give."""
        order = np.lexsort((-self.nodes.spillover_given, -np.nan_to_num(self.nodes.size, nan=-1)))
        return [self.assets[place] for place in order]
