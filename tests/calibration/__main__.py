"""`make calibration`: prints the constants, and the figures of docs/validation.md."""

from lockstep.scorecard.card import found_and_delay
from lockstep.scorecard.prices import ScoredPrices
from lockstep.scorecard.real import judge
from tests.calibration import holdings
from tests.calibration.figures import SIGNALS, held_out, pooled
from tests.calibration.fit import fit, shipped
from tests.support.markets import monitor_settings
from tests.support.years import MONTHS, YEARS, month_panel


def show(title, cards, per_year=1.0):
    print(f"\n{title}: {sum(len(card.jumps) for card in cards)} jumps, {sum(len(c.crashes) for c in cards)} crashes")
    for detector, row in pooled(cards, per_year).items():
        print(f"  {detector:28}", "  ".join(f"{name} {value:.3g}" for name, value in row.items()))
    print("  forecast", *(f"{card.forecast.error_ratio:.3f} ({card.forecast.within_interval:.0%})" for card in cards))


print("shipped ", shipped(), "\nall four", fit(YEARS))
cards, planted = zip(*(held_out(year, 4) for year in YEARS), strict=True)
for year, card in zip(YEARS, cards, strict=True):
    show(f"{year}, held out", [card])
show("All four, each held out; rates for a year", cards)
print("  planted jumps found, and the median delay", found_and_delay(sum(planted, ())), "of", len(sum(planted, ())))
minutes = monitor_settings(bar="1m")
show("Minutes; rates for a week", [judge(ScoredPrices(month_panel(m), minutes), SIGNALS) for m in MONTHS], 365 / 7)
print("\nLong books of 20 coins")
for year in YEARS:
    print(" ", year, holdings.record(year))
    print("    bars that differ from pandas, and untold:", *holdings.random_books(year))
