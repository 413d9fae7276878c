"""The book's value at risk against its peers: the time of an update and, run as a module, the forecasts' quality."""

import numpy as np
import pandas as pd

from lockstep_core.book.value_at_risk import risk_shares, value_at_risk
from lockstep_core.window.ring import RingBuffer
from tests.benchmarks.risk_peers import PEERS, skfolio_estimator
from tests.benchmarks.timing import Comparison, seconds_each
from tests.support import books
from tests.support.markets import tied_returns
from tests.support.years import YEARS

HISTORY, UPDATES = 8_760, 500
TAILS = np.arange(1.5, 5, 0.05)


def streaming_peers(past, rows, exposures):
    """The time of an update and the book's variance."""
    from cvx.covariance.ewma import iterated_ewma

    for regimes in (False, True):
        estimator = skfolio_estimator(96, regimes).partial_fit(past[-500:])

        def update(row, estimator=estimator):
            return exposures @ estimator.partial_fit(row[np.newaxis]).covariance_ @ exposures

        yield f"skfolio's {type(estimator).__name__}", seconds_each(update, rows)

    def whole(returns):
        return [exposures @ each.covariance.to_numpy() @ exposures for each in iterated_ewma(returns, 24, 96)]

    yield "cvxcovariance, one iterated average", seconds_each(whole, [pd.DataFrame(rows)] * 2) / len(rows)


def comparisons():
    for size in (5, 20, 100):
        returns, exposures = np.expm1(tied_returns(HISTORY + UPDATES, size)), books.six_books(size, 0)[3]
        ring = RingBuffer(HISTORY, size)
        ring.extend(returns[:HISTORY])

        def update(row, ring=ring, exposures=exposures):
            ring.append(row)
            return value_at_risk(ring.last(), exposures), risk_shares(ring.last(), exposures)

        seconds = seconds_each(update, returns[HISTORY:])
        peer = min(streaming_peers(returns[:HISTORY], returns[HISTORY:], exposures), key=lambda found: found[1])
        yield Comparison(f"value at risk with shares, {size} positions", seconds, *peer)


def quality():
    """Each peer's deviation is multiplied by whatever suits all these outcomes best, which is hindsight."""
    scores = {name: [] for name in ("RiskMetrics", "Lockstep", *PEERS)}
    for year in YEARS:
        closes, six = books.closes_of(year), books.six_books(20, year)
        returns, losses = books.simple_returns(closes), books.losses_of(closes, six)
        ends = range(books.WARM_UP, len(closes) - books.DAY_BARS)
        ours = np.array([[value_at_risk(returns[:end][-HISTORY:], book).var for book in six] for end in ends])
        rival = books.judged(books.risk_metrics(returns, six))
        peers = {name: TAILS[:, None, None] * books.judged(peer(returns, six)) for name, peer in PEERS.items()}
        for name, tried in ({"RiskMetrics": [rival], "Lockstep": [ours]} | peers).items():
            unit = books.quantile_loss(losses, rival)
            scores[name].append([((books.quantile_loss(losses, x) / unit).mean(), (losses > x).mean()) for x in tried])
    for name, found in scores.items():
        ratios, rates = np.array(found)[:, np.mean(found, axis=0)[:, 0].argmin()].T
        print(f"{name:28} {ratios.mean():.3f} {ratios.round(2)}, breached {rates.mean():.2%} {(100 * rates).round(2)}")


if __name__ == "__main__":
    quality()
