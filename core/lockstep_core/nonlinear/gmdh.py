"""A polynomial network grown by the group method of data handling (GMDH).

Each neuron is a polynomial of two inputs, fitted by least squares and judged on validation error. A layer keeps its
best neurons, which the next may use beside everything earlier. The width halves from layer to layer, and growth stops
when a layer gains under 1%.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lockstep_core.arrays import Floats
from lockstep_core.engine import NotEnoughData
from lockstep_core.nonlinear.neurons import Neuron, best_neurons

MIN_ROWS = 30

_LEAST_GAIN = 0.01


@dataclass(frozen=True)
class Gmdh:
    """The last neuron is the output. Polynomials explode outside the range they were fitted on, so every input and
    neuron is clipped to its range in training."""

    means: Floats
    neurons: tuple[Neuron, ...]
    ranges: Floats
    """The least and greatest value of each input and neuron."""
    validation_residuals: Floats

    def predict(self, inputs: ArrayLike) -> Floats:
        table = np.atleast_2d(np.asarray(inputs, np.float64))
        if table.shape[1] != len(self.means):
            raise ValueError(f"each row needs {len(self.means)} inputs, not {table.shape[1]}")
        values = list(np.clip(table, *self.ranges[: len(self.means)].T).T)
        for neuron in self.neurons:
            values.append(np.clip(neuron.output(values), *self.ranges[len(values)]))
        return np.asarray(values[-1])

    def importance(self, inputs: Floats, target: Floats) -> Floats:
        """For each input, the relative rise in root-mean-square error when it is replaced by its mean."""
        variants = [np.where(replaced, self.means, inputs) for replaced in np.eye(len(self.means), dtype=bool)]
        errors = np.array([np.sqrt(np.mean((target - self.predict(each)) ** 2)) for each in (inputs, *variants)])
        rise: Floats = (errors[1:] - errors[0]) / max(errors[0], 1e-12 * errors.max(), 1e-300)
        return rise

    def formula(self, names: Sequence[str], output: str = "y") -> list[str]:
        """A line for each neuron, the output last."""
        labels = [*names, *(f"n{number}" for number in range(1, len(self.neurons))), output]
        lines = []
        for label, neuron in zip(labels[len(names) :], self.neurons, strict=True):
            a, b = labels[neuron.left], labels[neuron.right]
            terms = zip(neuron.coefficients[1:], (a, b, f"{a}·{b}", f"{a}²", f"{b}²"), strict=True)
            rest = "".join(f" {'−' if value < 0 else '+'} {abs(value):.4g}·{term}" for value, term in terms if value)
            lines.append(f"{label} = {neuron.coefficients[0]:.4g}".replace("= -", "= −") + rest)
        return lines


def fit_gmdh(inputs: ArrayLike, target: ArrayLike, width: int = 8) -> Gmdh:
    """Grow a network on the rows of `inputs`. Rows with a NaN are left out. `width` is that of the first layer.

    >>> a, b, c = np.random.default_rng(0).standard_normal((3, 200))
    >>> network = fit_gmdh(np.column_stack([a, b, c]), 1 + 2 * a * c)
    >>> network.predict([[1.0, 0.0, -1.0]]).round(3).tolist()
    [-1.0]
    """
    table, y = _checked(inputs, target)
    values = table.T
    neurons: list[Neuron] = []
    residuals, error, newest, output = y, np.inf, 0, 0
    while width >= 1:
        # A pair must hold a neuron of the newest layer; the others were tried before.
        pairs = np.array([(left, right) for right in range(newest, len(values)) for left in range(right)])
        layer, layer_residuals = best_neurons(values, y, pairs, width)
        layer_error = float(np.mean(layer_residuals**2))
        if layer_error >= (1 - _LEAST_GAIN) * error or error < 1e-12 * y.var():
            break
        residuals, error = layer_residuals, layer_error
        newest = output = len(values)
        neurons += layer
        values, width = np.vstack([values, *(neuron.output(values) for neuron in layer)]), width // 2
    return _pruned(values, neurons, output, residuals)


def _checked(inputs: ArrayLike, target: ArrayLike) -> tuple[Floats, Floats]:
    table, y = np.asarray(inputs, np.float64), np.asarray(target, np.float64)
    if table.ndim != 2 or table.shape[1] < 2 or y.shape != table.shape[:1]:
        raise ValueError(f"inputs of shape {table.shape} need two columns or more, and a row for each of the targets")
    if np.isinf(table).any() or np.isinf(y).any():
        raise ValueError("a value is infinite; pass NaN for one that is unknown")
    known = ~np.isnan(table.sum(axis=1) + y)
    if known.sum() < MIN_ROWS:
        raise NotEnoughData(f"a network needs {MIN_ROWS} complete rows, not {known.sum()}")
    if not np.ptp(y[known]):
        raise NotEnoughData("the target is constant")
    return table[known], y[known]


def _pruned(values: Floats, neurons: list[Neuron], output: int, residuals: Floats) -> Gmdh:
    """The network without the neurons that its output does not use."""
    n_inputs = len(values) - len(neurons)
    used = {*range(n_inputs), output}
    for place in range(output, n_inputs - 1, -1):
        if place in used:
            used |= {neurons[place - n_inputs].left, neurons[place - n_inputs].right}
    kept = sorted(used)
    chosen = (neurons[place - n_inputs] for place in kept[n_inputs:])
    return Gmdh(
        means=values[:n_inputs].mean(axis=1),
        neurons=tuple(Neuron(kept.index(each.left), kept.index(each.right), each.coefficients) for each in chosen),
        ranges=np.column_stack([values[kept].min(axis=1), values[kept].max(axis=1)]),
        validation_residuals=residuals,
    )
