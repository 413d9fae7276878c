"""Coupling within the sets and pairs of assets that the user has named."""

from collections.abc import Sequence
from contextlib import suppress

from lockstep.monitor.fitness import COPY_OF
from lockstep.monitor.members import Roster
from lockstep.snapshot.coupling import Group
from lockstep_core import NotEnoughData
from lockstep_core.coupling.fit import fit_ica
from lockstep_core.coupling.indices import market_index, mean_correlation, standardise


def measure_group(roster: Roster, named: Sequence[str], most_ica_assets: int = 0) -> Group:
    """The ICA, where the group is small enough for one, starts cold, so that it depends on the window alone."""
    excluded, column_of = roster.excluded, {asset: at for at, asset in enumerate(roster.fitness.market.assets)}
    # A near-copy is sound data, and serves unless the group also has what it copies.
    serving = {asset: asset for asset in named if asset in roster.assets}
    for asset in named:
        if (reason := excluded.get(asset, "")).startswith(COPY_OF):
            serving.setdefault(reason.removeprefix(COPY_OF), asset)
    assets = tuple(asset for asset in named if asset in serving.values())
    missing = {asset: excluded.get(asset, "not watched") for asset in named if asset not in assets}
    if len(assets) < 2:
        return Group(assets, missing)
    returns = roster.fitness.market.returns.last(roster.window).take([column_of[asset] for asset in assets], axis=1)
    standardised, index = standardise(returns), None
    if len(assets) <= most_ica_assets:
        with suppress(NotEnoughData):
            index = fit_ica(standardised).index
    return Group(assets, missing, market_index(standardised), mean_correlation(standardised), index)
