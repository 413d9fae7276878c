"""The peers' forecasts of each book's deviation over the next day, `[bar][book]`, made after each return."""

import warnings
from functools import partial

import numpy as np
import pandas as pd

from tests.support.books import DAY_BARS, WARM_UP

_REFIT_EVERY = 720


def _deviations(covariances, books, bars):
    found = np.full((bars, len(books)), np.nan)
    for bar, covariance in covariances:
        found[bar] = np.sqrt(DAY_BARS * ((books @ covariance) * books).sum(axis=1))
    return found


def skfolio_estimator(half_life, regimes):
    """Without the repair of the matrix, which a book's variance does not need and which would only slow it."""
    from skfolio.moments import EWCovariance, RegimeAdjustedEWCovariance

    return (RegimeAdjustedEWCovariance if regimes else EWCovariance)(half_life=half_life, nearest=False)


def skfolio(returns, books, half_life, regimes=False):
    estimator = skfolio_estimator(half_life, regimes).partial_fit(returns[: WARM_UP - 1])
    steps = range(WARM_UP - 1, len(returns))
    covariances = ((bar, estimator.partial_fit(returns[bar : bar + 1]).covariance_) for bar in steps)
    return _deviations(covariances, books, len(returns))


def cvxcovariance(returns, books):
    """Three iterated averages, combined anew on every bar by their likelihood over the last three days."""
    from cvx.covariance.combination import from_ewmas

    combination = from_ewmas(pd.DataFrame(100 * returns), [(24, 96), (96, 360), (360, 720)], 24, 120)
    results = combination.solve(window=72, times=range(WARM_UP - 1, len(returns)))
    covariances = ((each.time, each.covariance.to_numpy() / 1e4) for each in results if each)
    return pd.DataFrame(_deviations(covariances, books, len(returns))).ffill().to_numpy()


def arch(returns, books, asymmetric):
    """GARCH(1, 1) with t errors on each book's own return, refitted every 30 days on all that went before."""
    from arch import arch_model

    found = np.full((len(returns), len(books)), np.nan)
    for book, moves in enumerate(books @ returns.T):
        unit = moves[:WARM_UP].std()
        model = arch_model(moves / unit, mean="Zero", o=int(asymmetric), dist="t")
        for start in range(WARM_UP - 1, len(returns), _REFIT_EVERY):
            with warnings.catch_warnings(action="ignore"):
                fit = model.fit(last_obs=start + 1, disp="off", show_warning=False)
            variances = fit.forecast(horizon=DAY_BARS, start=start, reindex=False).variance.to_numpy()
            found[start:, book] = unit * np.sqrt(variances.sum(axis=1))
    return found


PEERS = {
    **{f"skfolio, half-life {bars}": partial(skfolio, half_life=bars) for bars in (24, 96, 360)},
    **{f"skfolio with regimes, {bars}": partial(skfolio, half_life=bars, regimes=True) for bars in (96, 360)},
    "arch, GARCH-t": partial(arch, asymmetric=False),
    "arch, GJR-t": partial(arch, asymmetric=True),
    "cvxcovariance": cvxcovariance,
}
