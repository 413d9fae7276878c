"""Why the market index is the headline, and why the paper's band is not an error bar."""

import numpy as np

from lockstep.reproduce.study import Study
from lockstep_core.coupling.bands import hessian_band, ica_band, market_band
from lockstep_core.coupling.fit import fit_ica
from lockstep_core.coupling.indices import ica_index, index_from, market_index, standardise
from lockstep_core.simulate.coupled import one_factor

_BARS = 720
_CORRELATIONS = (0.0, 0.3, 0.6, 0.9)


def many_series(study: Study) -> None:
    random, repeats, rows = np.random.default_rng(0), 2 if study.quick else 50, []
    for size in (2, 4, 10, 20):
        windows = [[standardise(one_factor(random, _BARS, size, rho)) for _ in range(repeats)] for rho in _CORRELATIONS]
        for name, index in (("ICA", lambda window: fit_ica(window).index), ("market", market_index)):
            rows.append((str(size), name, *(f"{np.mean(list(map(index, drawn))):.2f}" for drawn in windows)))
    study.table(
        f"One common factor, {_BARS} bars: mean index over {repeats} draws",
        ("series", "index", *(f"ρ = {rho}" for rho in _CORRELATIONS)),
        rows,
    )


def coverage(study: Study) -> None:
    random, repeats, rho, rows = np.random.default_rng(0), 2 if study.quick else 200, 0.5, []
    for size in (2, 4):
        correlation = np.full((size, size), rho) + (1 - rho) * np.eye(size)
        eigenvalues, axes = np.linalg.eigh(correlation)
        mixings = {"symmetric": axes * np.sqrt(eigenvalues) @ axes.T, "Cholesky": np.linalg.cholesky(correlation)}
        for name, mixing in mixings.items():
            ica, market, covered = ica_index(np.linalg.inv(mixing)), index_from(eigenvalues[-1], size), []
            for _ in range(repeats):
                window = standardise(random.standard_t(4, (1_000, size)) @ mixing.T)
                fit = fit_ica(window)
                bands = hessian_band(fit, random), ica_band(window, fit, random), market_band(window, random)
                covered.append(
                    [low <= true <= high for true, (low, high) in zip((ica, ica, market), bands, strict=True)]
                )
            rows.append((str(size), name, *(f"{share:.0%}" for share in np.mean(covered, axis=0))))
    study.table(
        f"How often a 95% band holds the true index, over {repeats} draws of 1,000 bars",
        ("series", "mixing", "the paper's band", "ICA bootstrap", "market bootstrap"),
        rows,
    )
