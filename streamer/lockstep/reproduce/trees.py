"""The experiments of "Reliability of MST identification in correlation-based market networks"."""

from itertools import product

import numpy as np

from lockstep.errors import UserError
from lockstep.reproduce.study import Study
from lockstep.reproduce.whole import whole_market
from lockstep_core import spanning_tree, tree_reliability
from lockstep_core.arrays import Floats
from lockstep_core.correlation.engine import METHODS, correlate
from lockstep_core.simulate.elliptical import gaussian_student_mixture, sector_correlation

_STUDENT_SHARES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
_SAMPLE_SIZES = (10, 100, 1_000)
_BOOTSTRAP_SIZES = (100, 720, 5_000)
_MOST_ASSETS = 50


def run(study: Study) -> None:
    truth = _truth(study)
    _false_discovery_rates(study, truth)
    _bootstrap_check(study, truth)


def _truth(study: Study) -> Floats:
    if study.prices is None:
        study.say("The true correlation is that of a simulated market of 30 assets in 5 sectors.")
        return sector_correlation(30, 5, np.random.default_rng(0))
    market, roster = whole_market(study.prices, study.settings)
    columns = sorted([column for column in market.largest_first() if column in roster.columns][:_MOST_ASSETS])
    if len(columns) < 3:
        raise UserError(f"A tree can only be wrong on three assets or more, and {len(columns)} are fit. Give more.")
    returns = market.returns.last()[:, columns]
    study.say(f"The true correlation is Pearson's, of {len(columns)} assets over {len(returns):,} bars.")
    return correlate(returns, "pearson").matrix


def _false_discovery_rates(study: Study, truth: Floats) -> None:
    true_tree, random, repeats = spanning_tree(truth), np.random.default_rng(1), 20 if study.quick else 1_000

    def false_shares(bars: int, share: float) -> list[float]:
        sample = gaussian_student_mixture(truth, bars, share, random)
        return [correlate(sample, method).tree.turnover(true_tree) for method in METHODS]

    runs = np.array(
        [[[false_shares(bars, share) for _ in range(repeats)] for share in _STUDENT_SHARES] for bars in _SAMPLE_SIZES]
    )
    rates = runs.mean(axis=2).swapaxes(1, 2)
    study.table(
        "False discovery rate by Student share",
        ("bars", "tree", *(f"{share:g}" for share in _STUDENT_SHARES)),
        [
            (f"{bars:,}", method.capitalize(), *(f"{rate:.3f}" for rate in row))
            for bars, by_method in zip(_SAMPLE_SIZES, rates, strict=True)
            for method, row in zip(METHODS, by_method, strict=True)
        ],
    )
    error = runs.std(axis=2).max() / repeats**0.5
    study.say(f"Each is a mean over {repeats:,} samples, with a standard error of at most {error:.3f}.")
    with study.figure("false_discovery_rates", (10, 3.6)) as figure:
        panels = figure.subplots(1, len(_SAMPLE_SIZES), sharey=True)
        for axes, bars, by_method in zip(panels, _SAMPLE_SIZES, rates, strict=True):
            for method, row in zip(METHODS, by_method, strict=True):
                axes.plot(_STUDENT_SHARES, row, marker="o", label=method.capitalize())
            axes.set(title=f"{bars:,} bars", xlabel="Student share", ylim=(0, 1))
        panels[0].set_ylabel("share of edges that are false")
        panels[0].legend()


def _bootstrap_check(study: Study, truth: Floats) -> None:
    """Beyond the paper: what the monitor would report from one sample, against what is true."""
    true_tree, random, repeats = spanning_tree(truth), np.random.default_rng(2), 3 if study.quick else 200
    rows = []
    for bars, method in product(_BOOTSTRAP_SIZES, METHODS):
        outcomes, of_sure_edges = [], []
        for seed in range(repeats):
            sample = gaussian_student_mixture(truth, bars, 0.5, random)
            found = correlate(sample, method)
            judged = tree_reliability(sample, method, seed=seed, matrix=found.matrix)
            shares = (judged.false_discovery_rate, judged.turnover, judged.turnover_by_chance)
            outcomes.append((found.tree.turnover(true_tree), *shares, judged.turnover_p_value <= 0.05))
            sure = [edge for edge in found.tree.edges.tolist() if judged.probabilities[*edge] >= 0.9]
            of_sure_edges += [edge in true_tree.edges.tolist() for edge in sure]
        means = (f"{mean:.3f}" for mean in np.mean(outcomes, axis=0))
        rows.append(
            (f"{bars:,}", method.capitalize(), *means, f"{np.mean(of_sure_edges):.3f}" if of_sure_edges else "")
        )
    study.table(
        "The bootstrap against the truth",
        ("bars", "tree", "true FDR", "estimated", "turnover", "by chance", "p ≤ 0.05", "true if reliability ≥ 0.9"),
        rows,
    )
    study.say(f"Means over {repeats} samples with a Student share of a half. The true tree never changes.")
