"""Tables 1 to 4: stationarity, moments, and the regressions that show the relation is not a line."""

import numpy as np
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.regression.quantile_regression import QuantReg
from statsmodels.tsa.stattools import adfuller

from lockstep.reproduce.nonlinear.sample import VixSample
from lockstep.reproduce.study import Study
from lockstep_core.arrays import Floats
from lockstep_core.nonlinear.series import standardised

_PAPER_ADF = {"VIX": (-3.867, -4.118), "RV": (-7.701, -7.810)}
_PAPER_MOMENTS = {
    "VIX": (19.8483, 17.67, 9.14, 80.86, 8.75231, 2.09648, 6.94902),
    "return": (0.000135262, 0.000522156, -0.0946951, 0.109572, 0.012192, -0.203423, 8.65908),
    "RV": (0.111837, 0.0501, 0.000878341, 7.74774, 0.248439, 11.453, 242.166),
}
_PAPER_QUANTILES = {
    0.05: (-4.418, -0.77),
    0.25: (-2.798, -0.43),
    0.5: (-28.946, -3.01),
    0.75: (-25.973, -1.69),
    0.95: (-29.403, -0.58),
}


def run(study: Study, sample: VixSample) -> None:
    series = {"VIX": sample.vix, "return": sample.returns, "RV": sample.realised}
    _stationarity(study, series)
    _moments(study, series)
    # The paper lags the return elsewhere, and does not say whether it does so here.
    returns = {"same day": (sample.vix, sample.returns), "day before": (sample.vix[1:], sample.returns[:-1])}
    _least_squares(study, returns)
    _quantiles(study, returns)


def _stationarity(study: Study, series: dict[str, Floats]) -> None:
    rows = []
    for name, printed in _PAPER_ADF.items():
        for (terms, regression), paper in zip((("constant", "c"), ("and trend", "ct")), printed, strict=True):
            test = adfuller(series[name], regression=regression, result_object=True)
            rows.append((name, terms, f"{test.statistic:.3f}", f"{test.pvalue:.2g}", f"{paper:.3f}"))
    study.table("Table 1: augmented Dickey-Fuller tests", ("series", "terms", "statistic", "p", "paper"), rows)


def _moments(study: Study, series: dict[str, Floats]) -> None:
    measures = {
        "mean": np.mean,
        "median": np.median,
        "minimum": np.min,
        "maximum": np.max,
        "standard deviation": stats.tstd,
        "skewness": stats.skew,
        "excess kurtosis": stats.kurtosis,
    }
    study.table(
        "Table 2: summary statistics (the paper's in brackets)",
        ("", *series),
        [
            (title, *(f"{measure(values):.4g} ({_PAPER_MOMENTS[name][row]:.4g})" for name, values in series.items()))
            for row, (title, measure) in enumerate(measures.items())
        ],
    )


def _least_squares(study: Study, pairs: dict[str, tuple[Floats, Floats]]) -> None:
    rows = []
    for name, (vix, returns) in pairs.items():
        design = np.column_stack([np.ones(len(vix)), returns])
        robust = {"cov_type": "HAC", "cov_kwds": {"maxlags": int(0.75 * len(vix) ** (1 / 3))}}
        line = OLS(vix, design).fit(**robust)
        # The fitted values hardly vary, so their powers are nearly collinear until they are standardised.
        fitted = standardised(line.fittedvalues)
        reset = OLS(vix, np.column_stack([design, fitted**2, fitted**3])).fit(**robust).f_test(np.eye(4)[2:])
        numbers = (*line.params, line.tvalues[1], line.rsquared, reset.fvalue)
        rows.append((name, *(f"{float(number):.4g}" for number in numbers), f"{float(reset.pvalue):.2g}"))
    study.table(
        "Table 3: the VIX on the return by least squares, with Newey-West errors",
        ("return", "constant", "slope", "t", "R²", "RESET F", "RESET p"),
        [*rows, ("paper", "19.85", "-9.016", "-0.5215", "0.000158", "", "")],
    )


def _quantiles(study: Study, pairs: dict[str, tuple[Floats, Floats]]) -> None:
    def slope(vix: Floats, returns: Floats, quantile: float) -> str:
        fit = QuantReg(vix, np.column_stack([np.ones(len(vix)), returns])).fit(quantile, max_iter=10_000)
        return f"{fit.params[1]:.2f} ({fit.tvalues[1]:.2f})"

    study.table(
        "Table 4: quantile regression slopes of the VIX on the return (t in brackets)",
        ("quantile", *pairs, "paper"),
        [
            (f"{quantile}", *(slope(*pair, quantile) for pair in pairs.values()), "{:.2f} ({:.2f})".format(*paper))
            for quantile, paper in _PAPER_QUANTILES.items()
        ],
    )
