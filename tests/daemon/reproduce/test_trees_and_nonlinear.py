import pytest

from lockstep.errors import UserError
from lockstep.files.read import read_files
from lockstep.offline.analyze import analyze
from lockstep.reproduce import nonlinear, trees
from lockstep.reproduce.study import Study
from lockstep.settings.root import Settings
from lockstep.times import DAY
from tests.support.markets import simulated_panel
from tests.support.outside import shared_data

PAPER_ENDS = 17_513 * DAY  # 2017-12-13


def tables(paper, out, prices):
    """Every table row of the results, as its cells."""
    paper.run(Study(out, Settings(), prices, quick=True))
    lines = (out / "results.md").read_text().splitlines()
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines if line.startswith("|")]


def test_on_the_stocks_pearsons_tree_fails_with_fat_tails_and_kendalls_does_not(tmp_path):
    rows = tables(trees, tmp_path, read_files([shared_data("stocks_daily_us31_close.csv.gz")]).panel)
    rates = {row[1]: list(map(float, row[2:])) for row in rows if row[0] == "1,000"}
    assert rates["Pearson"][-1] > rates["Pearson"][0] + 0.15
    assert rates["Kendall"][-1] < rates["Fechner"][-1] - 0.05
    assert (tmp_path / "false_discovery_rates.png").exists()


def test_the_network_explains_the_vix_about_as_well_as_the_papers(tmp_path):
    prices = read_files([shared_data("vix_spx_rv_daily.csv.gz")]).panel.between(None, PAPER_ENDS)
    rows = {row[0]: row[1:] for row in tables(nonlinear, tmp_path, prices)}
    assert float(rows["all five together"][-1]) >= 0.72
    assert float(rows["same day"][-1]) < 0.01, "RESET rejects the line"


@pytest.mark.parametrize("year", [2020, 2021, 2024])
def test_the_walk_forward_forecast_of_btc_and_eth_stands_up_to_its_rivals(year):
    prices = read_files([shared_data(f"crypto_1h_{year}_binance_close.csv.gz")]).panel
    sections = analyze(prices, Settings(), ["nonlinear"]).nonlinear
    for asset in ("BTC", "ETH"):
        qlike = sections[asset].review.scores.qlike
        assert qlike["gmdh"] <= min(1.1 * qlike["har"], 0.95 * qlike["ewma"])


@pytest.mark.parametrize(("paper", "cause"), [(trees, "three assets"), (nonlinear, "needs 88 periods")])
def test_too_little_data_is_refused(paper, cause, tmp_path):
    with pytest.raises(UserError, match=cause):
        paper.run(Study(tmp_path, Settings(), simulated_panel(300, n_assets=2), quick=True))
