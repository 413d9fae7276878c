"""The paper's simulation study: its figure 1 and table 1."""

from dataclasses import dataclass
from itertools import product
from typing import get_args

import numpy as np
from scipy.stats import mannwhitneyu

from lockstep.reproduce.study import Study
from lockstep.terminal import progress
from lockstep_core.arrays import Floats
from lockstep_core.causal.network import Method, fit_network
from lockstep_core.causal.significance import critical_t
from lockstep_core.simulate.var_process import Noise, Recurrence, simulate_var

_METHODS: dict[Method, str] = {"linear": "VAR", "rank": "Rank-VAR"}
_NOISES = dict(zip(get_args(Noise), ("Gaussian", "fat tails", "spikes", "VARCH"), strict=True))
_RECURRENCES = dict(zip(get_args(Recurrence), ("linear", "ReLU", "sigmoid"), strict=True))
_FALSE_RATES = np.linspace(0, 1, 201)
_SCORES = ("AUC", "false links", "precision", "recall", "F1")


@dataclass(frozen=True)
class Outcome:
    """Means over the runs."""

    scores: dict[str, float]
    roc: Floats
    """The share of true links found at each of `_FALSE_RATES`."""


def score(noise: Noise, recurrence: Recurrence, runs: int) -> dict[Method, Outcome]:
    """How well each method finds the true links, self-links included, at α = 1%."""
    found: dict[Method, list[Floats]] = {method: [] for method in _METHODS}
    for seed in range(runs):
        process = simulate_var(noise, recurrence, seed=seed)
        for method, rows in found.items():
            size = np.nan_to_num(np.abs(fit_network(process.rows, method).t_values))
            rows.append(_scores_and_roc(size[process.links], size[~process.links]))
    means = {method: np.split(np.mean(rows, axis=0), [len(_SCORES)]) for method, rows in found.items()}
    return {method: Outcome(dict(zip(_SCORES, top, strict=True)), roc) for method, (top, roc) in means.items()}


def _scores_and_roc(true: Floats, absent: Floats) -> Floats:
    auc = mannwhitneyu(true, absent).statistic / (len(true) * len(absent))
    hits, false = (int(np.sum(size > critical_t(0.01))) for size in (true, absent))
    f1 = 2 * hits / (len(true) + hits + false)
    roc = np.mean(true > np.quantile(absent, 1 - _FALSE_RATES)[:, np.newaxis], axis=1)
    return np.array([auc, false / len(absent), hits / max(hits + false, 1), hits / len(true), f1, *roc])


def simulation_study(study: Study) -> None:
    runs = 2 if study.quick else 100
    cases = list(product(_NOISES, _RECURRENCES))
    outcomes = []
    with progress("simulating", len(cases)) as advance:
        for noise, recurrence in cases:
            outcomes.append(score(noise, recurrence, runs))
            advance(1)
    titles = [f"{_NOISES[noise]}, {_RECURRENCES[recurrence]}" for noise, recurrence in cases]
    study.table(
        f"Simulation: VAR / Rank-VAR, means of {runs} runs of 100 assets × 1,000 bars",
        ("process", *_SCORES),
        [
            [title, *(" / ".join(f"{one.scores[name]:.3f}" for one in outcome.values()) for name in _SCORES)]
            for title, outcome in zip(titles, outcomes, strict=True)
        ],
    )
    study.say("The paper gives an AUC of 0.562 / 0.707 for spikes with the sigmoid.")

    with study.figure("roc", (9, 11)) as figure:
        grid = figure.subplots(len(_NOISES), len(_RECURRENCES), sharex=True, sharey=True)
        for axes, title, outcome in zip(grid.flat, titles, outcomes, strict=True):
            axes.plot((0, 1), (0, 1), color="0.8", linewidth=1)
            for method, one in outcome.items():
                axes.plot(_FALSE_RATES, one.roc, label=f"{_METHODS[method]}, AUC {one.scores['AUC']:.3f}")
            axes.set_title(title)
            axes.legend(loc="lower right", fontsize="small")
        figure.supxlabel("share of absent links found")
        figure.supylabel("share of true links found")
