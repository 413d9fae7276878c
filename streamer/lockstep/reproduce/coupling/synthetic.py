"""The paper's two experiments on simulated pairs: its Table 2 and Figure 2."""

import math

import numpy as np
from scipy.stats import gaussian_kde, rankdata

from lockstep.reproduce.study import Study
from lockstep_core.arrays import Floats
from lockstep_core.coupling.bands import hessian_band
from lockstep_core.coupling.fit import fit_ica
from lockstep_core.coupling.indices import mean_correlation, standardise
from lockstep_core.simulate.coupled import coupled_pair

_BARS = 1_000
_CORRELATIONS = (0.1, 0.3, 0.5, 0.7, 0.9)
_KURTOSES = (4, 6, 11)
_LEVELS, _LEVEL_BARS = (0.2, 0.4, 0.6, 0.8), 8_000
_MEASURES = ("ICA index", "Pearson", "Spearman")
# Mutual information takes as long as a hundred fits.
_INFORMATION_EVERY = 20


def _correlations(pair: Floats) -> tuple[float, float]:
    """Pearson's and Spearman's."""
    return mean_correlation(standardise(pair)), mean_correlation(standardise(rankdata(pair, axis=0)))


def _mutual_information(pair: Floats) -> float:
    """By Parzen windows, as √(1 − exp(−2I)), which is |ρ| for normal data."""
    joint, first, second = (gaussian_kde(data).logpdf(data).mean() for data in (pair.T, *pair.T))
    return math.sqrt(max(1 - math.exp(-2 * (joint - first - second)), 0))


def accuracy(study: Study) -> None:
    random, repeats = np.random.default_rng(0), 5 if study.quick else 1_000
    errors = []
    for kurtosis in _KURTOSES:
        found, information = [], []
        for correlation in _CORRELATIONS:
            pairs = [coupled_pair(random, _BARS, correlation, kurtosis=kurtosis) for _ in range(repeats)]
            found.append([(fit_ica(standardise(pair)).index, *_correlations(pair)) for pair in pairs])
            information.append([_mutual_information(pair) for pair in pairs[::_INFORMATION_EVERY]])
        truth = np.array(_CORRELATIONS)[:, np.newaxis]
        columns: list[Floats] = [*np.moveaxis(np.array(found), 2, 0), np.array(information)]
        errors.append([str(kurtosis), *(f"{np.abs(column - truth).mean():.3f}" for column in columns)])
        if kurtosis == 6:
            study.table(
                f"Pairs of {_BARS:,} bars with kurtosis 6: mean (deviation) over {repeats:,} draws",
                ("true correlation", *_MEASURES, "mutual information"),
                [
                    (str(correlation), *(f"{column[row].mean():.3f} ({column[row].std():.3f})" for column in columns))
                    for row, correlation in enumerate(_CORRELATIONS)
                ],
            )
    study.table("Mean absolute error", ("kurtosis", *_MEASURES, "mutual information"), errors)
    study.say("The paper finds its index 53.7% more accurate than Pearson, and 25.6% more than Spearman.")


def steps(study: Study) -> None:
    random = np.random.default_rng(0)
    series = np.vstack([coupled_pair(random, _LEVEL_BARS, level) for level in _LEVELS])
    ends = np.arange(_BARS, len(series) + 1, 1_000 if study.quick else 20)
    rows, fit = [], None
    for end in ends:
        window = series[end - _BARS : end]
        fit = fit_ica(standardise(window), fit.unmixing if fit else None)
        rows.append((fit.index, *_correlations(window), *hessian_band(fit, random)))
    found, level_of = np.array(rows), (ends - 1) // _LEVEL_BARS
    settled = level_of == (ends - _BARS) // _LEVEL_BARS
    plateaus = {level: found[settled & (level_of == place), :3] for place, level in enumerate(_LEVELS)}
    study.table(
        f"Steps in correlation, under a window of {_BARS:,} bars: mean (deviation) on each plateau",
        ("true correlation", *_MEASURES),
        [(str(level), *(f"{each.mean():.3f} ({each.std():.3f})" for each in on.T)) for level, on in plateaus.items()],
    )
    with study.figure("coupling_steps") as figure:
        axes = figure.subplots()
        axes.fill_between(ends, found[:, 3], found[:, 4], alpha=0.3, label="the paper's band")
        axes.plot(ends, found[:, 0], label="ICA index")
        axes.plot(ends, found[:, 1], linewidth=0.8, label="Pearson")
        axes.plot(ends, np.take(_LEVELS, level_of), "k--", linewidth=0.8, label="true correlation")
        axes.set(xlabel="bar", ylabel="coupling", ylim=(0, 1))
        axes.legend()
