"""Results too slow for every row of history are written to some rows only."""

from lockstep.monitor.market import Market

CHECKPOINT_EVERY = 168


def is_checkpoint(market: Market) -> bool:
    return market.count % CHECKPOINT_EVERY == 0
