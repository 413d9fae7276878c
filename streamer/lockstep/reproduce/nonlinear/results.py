"""Tables 5 to 8: the generalized correlations, and the network that predicts the VIX."""

import numpy as np

from lockstep.reproduce.nonlinear.sample import VixSample
from lockstep.reproduce.study import Study
from lockstep_core import fit_gmdh, granger_gmc, kernel_direction
from lockstep_core.arrays import Bools, Floats
from lockstep_core.nonlinear.gmc import fit_generalized_correlation
from lockstep_core.nonlinear.series import lagged

_PAPER_ROOTS = {"RV": (0.782, 0.608), "return": (0.552, 0.153)}
_PAPER_T = {"RV": "21.26", "return": "24.07"}
_SPLITS = 5
_INPUTS = ("ln(RV)", "return")


def run(study: Study, sample: VixSample) -> None:
    drivers = {"RV": sample.realised, "return": sample.returns}
    _correlations(study, sample.vix, drivers)
    _directions(study, sample.vix, drivers | {"√RV": np.sqrt(sample.realised)})
    _network(study, sample)


def _correlations(study: Study, vix: Floats, drivers: dict[str, Floats]) -> None:
    rows = []
    for name, driver in drivers.items():
        both_ways = {f"VIX given {name}": (vix, lagged(driver)), f"{name} given VIX": (lagged(driver), vix)}
        for (title, pair), paper in zip(both_ways.items(), _PAPER_ROOTS[name], strict=True):
            fit = fit_generalized_correlation(*pair)
            rows.append((title, f"{fit.bandwidth:.4g}", f"{fit.value:.4f}", f"{fit.value**0.5:.3f}", f"{paper}"))
    header = ("RV and return lagged a day", "bandwidth", "GMC", "its root", "paper's root")
    study.table("Tables 5 and 6: generalized correlation", header, rows)


def _directions(study: Study, vix: Floats, drivers: dict[str, Floats]) -> None:
    rows = []
    for name, driver in drivers.items():
        found = kernel_direction(vix, lagged(driver))
        granger = (granger_gmc(vix, driver), granger_gmc(driver, vix))
        rows.append(
            (
                name,
                f"{found.paper_t:.2f}",
                _PAPER_T.get(name, ""),
                f"{found.held_out_y_given_x:.3f} / {found.held_out_x_given_y:.3f}",
                f"{found.p_value:.2g}",
                {"x": name, "y": "VIX", None: "none"}[found.cause()],
                *(f"{each.value:.3f} ({each.p_value:.2g})" for each in granger),
            )
        )
    header = ("driver", "t", "paper's t", "held out, to / from VIX", "p", "cause", "Granger to VIX (p)", "from VIX (p)")
    study.table("Directions", header, rows)


def _fit_row(title: str, actual: Floats, predicted: Floats) -> tuple[str, ...]:
    misses = actual - predicted
    explained = 1 - np.mean(misses**2) / actual.var()
    return (title, f"{np.abs(misses).mean():.3f}", f"{np.mean(misses**2) ** 0.5:.3f}", f"{explained:.4f}")


def _network(study: Study, sample: VixSample) -> None:
    vix, inputs = sample.vix[1:], np.column_stack([np.log(sample.realised), sample.returns])[:-1]
    days = np.arange(len(vix))

    def held_out(test: Bools) -> Floats:
        return fit_gmdh(inputs[~test], vix[~test]).predict(inputs[test])

    # Every one of the five interleavings is shown, since picking one would move R² by several points.
    rows, predicted = [], np.empty(len(vix))
    for split in range(_SPLITS):
        test = days % _SPLITS == split
        predicted[test] = held_out(test)
        rows.append(_fit_row(f"every fifth day, from day {split + 1}", vix[test], predicted[test]))
    last = days >= len(vix) - len(vix) // _SPLITS
    rows += [
        _fit_row("all five together", vix, predicted),
        ("paper", "3.147", "4.367", "0.7522"),
        _fit_row("the last fifth", vix[last], held_out(last)),
        _fit_row("the last fifth, by yesterday's VIX alone", vix[last], sample.vix[:-1][last]),
    ]
    network = fit_gmdh(inputs, vix)
    study.say("## Table 7: the network, fitted on all days\n\n    " + "\n    ".join(network.formula(_INPUTS, "VIX")))
    rises = network.importance(inputs, vix)
    study.say(f"Holding RV at its mean raises the error by {rises[0]:.1%}, and the return by {rises[1]:.1%}.")
    study.table("Table 8: the VIX from lagged RV and return", ("held out", "MAE", "RMSE", "R²"), rows)
    with study.figure("vix_fit", (10, 4)) as figure:
        axes = figure.subplots()
        axes.plot(predicted, color="tab:orange", linewidth=0.5, label="GMDH, held out")
        axes.plot(vix, color="black", linewidth=0.7, label="VIX")
        axes.set(xlabel="trading day", ylabel="VIX")
        axes.legend()
