"""The experiments of Allen and Hooper (2018) on generalized correlation and the VIX."""

from lockstep.bars.panel import Panel
from lockstep.errors import UserError
from lockstep.reproduce.nonlinear import level, preliminary, results, walk_forward
from lockstep.reproduce.nonlinear.sample import find_sample
from lockstep.reproduce.study import Study
from lockstep.reproduce.whole import whole_market
from lockstep_core import NotEnoughData


def run(study: Study) -> None:
    try:
        if study.prices is not None:
            _empirical(study, study.prices)
    except NotEnoughData as shortfall:
        raise UserError(f"The data will not do: {shortfall}. Check the file, and --from and --to.") from None
    level.run(study)


def _empirical(study: Study, prices: Panel) -> None:
    market, _ = whole_market(prices, study.settings)
    if sample := find_sample(prices, market):
        study.say(sample.description)
        preliminary.run(study, sample)
        results.run(study, sample)
        walk_forward.run(study, {"VIX": sample.forecaster()})
    else:
        study.say("The paper's tables need columns for a VIX, a price and its realised variance. These files lack one.")
        walk_forward.run(study, walk_forward.forecasters(market))
