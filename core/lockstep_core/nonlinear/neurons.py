"""Two-input polynomial neurons, fitted by least squares and judged by cross-validation."""

from dataclasses import dataclass

import numpy as np

from lockstep_core.arrays import Bools, Floats, Ints
from lockstep_core.jit import kernel, summing_kernel

_FOLDS = 5

# The best of many validation errors is too low by luck, so each term must earn this many rows' share of the error.
_TERM_PENALTY = 5.0

# The terms are 1, a, b, ab, a², b². A neuron takes one of these subsets, so that it bends only where that validates.
_TERMS = 6
_FORMS = np.array([[1, 1, 1, 0, 0, 0], [1, 1, 1, 0, 1, 0], [1, 1, 1, 0, 0, 1], [1, 1, 1, 1, 1, 1]], np.bool_)


@dataclass(frozen=True)
class Neuron:
    left: int
    right: int
    """Places among the network's inputs followed by its neurons."""
    coefficients: Floats
    """Of 1, a, b, ab, a² and b²."""

    def output(self, values: Floats | list[Floats]) -> Floats:
        return _polynomial(self.coefficients, values[self.left], values[self.right])


def _polynomial(c: Floats, a: Floats, b: Floats) -> Floats:
    value: Floats = c[0] + a * (c[1] + c[3] * b + c[4] * a) + b * (c[2] + c[5] * b)
    return value


def best_neurons(values: Floats, y: Floats, pairs: Ints, width: int) -> tuple[list[Neuron], Floats]:
    """The best neurons on these pairs of rows of `values`, and the validation residuals of the very best."""
    # Observations go to the folds in turn. Every fit and validation error then comes from each fold's small sums.
    fold = np.arange(len(y)) % _FOLDS
    sums = np.array([_sums(values[:, each::_FOLDS].copy(), y[each::_FOLDS].copy(), pairs) for each in range(_FOLDS)])
    fits, errors = _validate(sums, sums.sum(axis=0), _FORMS)
    errors *= 1 + _TERM_PENALTY * _FORMS.sum(axis=1) / len(y)
    best = [(pair, errors[pair].argmin()) for pair in np.argsort(errors.min(axis=1), kind="stable")[:width]]
    layer = [Neuron(int(pairs[pair, 0]), int(pairs[pair, 1]), fits[pair, form, _FOLDS].copy()) for pair, form in best]
    return layer, y - _polynomial(fits[best[0]][fold].T, values[layer[0].left], values[layer[0].right])


@summing_kernel
def _sums(values: Floats, y: Floats, pairs: Ints) -> Floats:
    """For each pair, the sums of products of the terms and y."""
    sums, terms = np.empty((len(pairs), _TERMS + 1, _TERMS + 1)), np.empty((_TERMS + 1, len(y)))
    for pair in range(len(pairs)):
        left, right = values[pairs[pair, 0]], values[pairs[pair, 1]]
        for t in range(len(y)):
            a, b = left[t], right[t]
            terms[0, t], terms[1, t], terms[2, t] = 1.0, a, b
            terms[3, t], terms[4, t], terms[5, t], terms[6, t] = a * b, a * a, b * b, y[t]
        for row in range(_TERMS + 1):
            for column in range(row + 1):
                total = 0.0
                for t in range(len(y)):
                    total += terms[row, t] * terms[column, t]
                sums[pair, row, column] = sums[pair, column, row] = total
    return sums


@kernel
def _validate(sums: Floats, whole: Floats, forms: Bools) -> tuple[Floats, Floats]:
    """Coefficients as `[pair][form][fold left out]`, with the fit on all folds last, and the validation errors."""
    fits, errors = np.zeros((len(whole), len(forms), _FOLDS + 1, _TERMS)), np.zeros((len(whole), len(forms)))
    system = np.empty((_TERMS, _TERMS + 1))
    for pair in range(len(whole)):
        for form in range(len(forms)):
            for fold in range(_FOLDS + 1):
                for row in range(_TERMS):
                    for column in range(row, _TERMS + 1):
                        left_out = sums[fold, pair, row, column] if fold < _FOLDS else 0.0
                        system[row, column] = whole[pair, row, column] - left_out
                for pivot in range(_TERMS):
                    # A term that the earlier ones already span, as when two inputs coincide, is left out.
                    if forms[form, pivot] and system[pivot, pivot] > 1e-11 * whole[pair, pivot, pivot]:
                        for row in range(pivot + 1, _TERMS):
                            factor = system[pivot, row] / system[pivot, pivot]
                            for column in range(row, _TERMS + 1):
                                system[row, column] -= factor * system[pivot, column]
                    else:
                        system[pivot, pivot] = np.inf
                for row in range(_TERMS - 1, -1, -1):
                    rest = system[row, _TERMS]
                    for column in range(row + 1, _TERMS):
                        rest -= system[row, column] * fits[pair, form, fold, column]
                    fits[pair, form, fold, row] = rest / system[row, row]
            for fold in range(_FOLDS):
                error = sums[fold, pair, _TERMS, _TERMS]
                for row in range(_TERMS):
                    fitted = 0.0
                    for column in range(_TERMS):
                        fitted += sums[fold, pair, row, column] * fits[pair, form, fold, column]
                    error += fits[pair, form, fold, row] * (fitted - 2 * sums[fold, pair, row, _TERMS])
                errors[pair, form] += error
    return fits, errors
