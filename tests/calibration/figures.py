"""Scorecards of several files, pooled."""

from lockstep.scorecard.planted import PlantedTrials
from lockstep.scorecard.real import judge
from tests.calibration.fit import fit, prices_of, using
from tests.support.years import YEARS

SIGNALS = ("crash", "coupling", "stress")


def held_out(year, offsets):
    """The year's real events and its planted jumps, under constants fitted on the other three."""
    with using(fit([other for other in YEARS if other != year])):
        planted = PlantedTrials(prices_of(year), offsets, lambda _: None).coupling()[0].planted if offsets else ()
        return judge(prices_of(year), SIGNALS), planted


def pooled(cards, per_year=1.0):
    """By detector: counts as rates for a year, or for 1 / `per_year` of one, and shares of all the events."""
    periods, table = per_year * sum(card.years for card in cards), {}
    for lines in zip(*((*card.jump_lines, *card.crash_lines) for card in cards), strict=True):
        table[lines[0].detector] = row = {}
        for field in lines[0].__struct_fields__[1:]:
            values = [getattr(line, field) for line in lines]
            if isinstance(values[0], int):
                row[field] = sum(values) / periods
            else:
                row[field] = sum(share.hits for share in values) / max(sum(share.of for share in values), 1)
    return table
