"""Coupling within the sets and pairs of assets that the user has named."""

from collections.abc import Sequence
from contextlib import suppress

from lockstep.monitor.members import Roster
from lockstep.snapshot.coupling import Group
from lockstep_core import NotEnoughData
from lockstep_core.coupling.fit import fit_ica
from lockstep_core.coupling.indices import market_index, mean_correlation, standardise


def measure_group(roster: Roster, named: Sequence[str], most_ica_assets: int = 0) -> Group:
    """The ICA, where the group is small enough for one, starts cold, so that it depends on the window alone."""
    column_of = dict(zip(roster.assets, roster.columns.tolist(), strict=True))
    assets = tuple(asset for asset in named if asset in column_of)
    missing = {asset: roster.excluded.get(asset, "not watched") for asset in named if asset not in column_of}
    if len(assets) < 2:
        return Group(assets, missing)
    returns = roster.fitness.market.returns.last(roster.window).take([column_of[asset] for asset in assets], axis=1)
    standardised, index = standardise(returns), None
    if len(assets) <= most_ica_assets:
        with suppress(NotEnoughData):
            index = fit_ica(standardised).index
    return Group(assets, missing, market_index(standardised), mean_correlation(standardised), index)
