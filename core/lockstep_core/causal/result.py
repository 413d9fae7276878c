"""A fitted causal network, and what can be read from it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lockstep_core.arrays import Bools, Floats, Ints
from lockstep_core.causal.significance import critical_t, normal_score, precision, survivor_threshold
from lockstep_core.causal.spillover import Spillover, responses, spillover
from lockstep_core.causal.var import VarFit
from lockstep_core.graph.cycles import Cycle, strongest_cycles
from lockstep_core.graph.structure import Structure, structure_of


@dataclass(frozen=True)
class Network:
    """Matrices are `[source][target]`. Each part is worked out when first asked for.

    A series in `left_out` has no links, and NaN in `t_values` and `impulse_response`. `fit`, `structure` and
    `spillover` describe the `kept` series alone.
    """

    bars: int
    alpha: float
    fit: VarFit
    kept: Ints
    left_out: dict[int, str]
    """The reason, by column."""

    def compact(self) -> "Network":
        """The same network, as if the series left out had never been given."""
        return replace(self, kept=np.arange(len(self.kept)), left_out={}) if self.left_out else self

    @cached_property
    def t_values(self) -> Floats:
        """With several lags, the normal score of their joint Wald test, signed as the sum of their coefficients."""
        if (lags := len(self.fit.coefficients)) == 1:
            return self._with_gaps(self.fit.t_values[0])
        return self._with_gaps(np.copysign(normal_score(self.fit.wald(), lags), self.fit.coefficients.sum(axis=0)))

    @cached_property
    def links(self) -> Bools:
        """Where |t| passes the two-sided normal quantile for `alpha`, self-links left out."""
        links: Bools = np.abs(self.t_values) > critical_t(self.alpha)
        np.fill_diagonal(links, False)
        return links

    @property
    def self_links(self) -> Ints:
        """1 where an asset's own past predicts more of the same, −1 where it predicts a reversal, else 0."""
        own, least = self.t_values.diagonal(), critical_t(self.alpha)
        return (own > least).astype(np.int64) - (own < -least)

    @cached_property
    def structure(self) -> Structure:
        return structure_of(self.links[np.ix_(self.kept, self.kept)] if self.left_out else self.links)

    @property
    def links_by_chance(self) -> float:
        """The links expected if no asset led any other."""
        return self.alpha * self._pairs

    @property
    def precision(self) -> float:
        """The share of links beyond those expected by chance; 0 if there are no more."""
        return precision(self.structure.links, self.links_by_chance)

    def survivors(self, rate: float = 0.05) -> Bools:
        """The links that Benjamini-Hochberg keeps, so that at most `rate` of them are expected to be false."""
        if not 0 < rate < 1:
            raise ValueError(f"rate is {rate}; it must lie between 0 and 1")
        size = np.abs(self.t_values)
        np.fill_diagonal(size, 0)
        return self.links & (size >= survivor_threshold(size[size >= critical_t(rate)], self._pairs, rate))

    def strongest_cycles(self, count: int = 5, positive: bool = False) -> list[Cycle]:
        """Loops of 2 to 4 links by their weakest |t|; with `positive`, only those in which every link amplifies."""
        return strongest_cycles(self.t_values if positive else np.abs(self.t_values), count, critical_t(self.alpha))

    def impulse_response(self, horizon: int = 10, isolated: bool = False) -> Floats:
        """`[bars later][source][target]`: the move, in the target's standard deviations, after a surprise of one.

        The other assets are surprised in the same bar as they usually are, or with `isolated` not at all.
        """
        return self._with_gaps(np.array(list(responses(self.fit, horizon, isolated))) / self.fit.standard_deviations)

    def shock(self, horizon: int = 10, isolated: bool = False) -> tuple[Floats, Floats]:
        """`impulse_response` in the bar of the surprise, and summed over the later ones."""
        steps, unit = responses(self.fit, horizon, isolated), self.fit.standard_deviations
        same_bar = next(steps)
        return self._with_gaps(same_bar / unit), self._with_gaps(sum(steps, np.zeros_like(same_bar)) / unit)

    def spillover(self, horizon: int = 10) -> Spillover:
        if horizon not in self._spillovers:
            self._spillovers[horizon] = spillover(self.fit, horizon)
        return self._spillovers[horizon]

    @cached_property
    def _spillovers(self) -> dict[int, Spillover]:
        return {}

    @property
    def _pairs(self) -> int:
        return len(self.kept) * (len(self.kept) - 1)

    def _with_gaps(self, matrices: Floats) -> Floats:
        if not self.left_out:
            return matrices
        size = len(self.kept) + len(self.left_out)
        full = np.full((*matrices.shape[:-2], size, size), np.nan)
        full[..., self.kept[:, np.newaxis], self.kept] = matrices
        return full
