"""Maximum-likelihood ICA of whitened series, with source density 1/(π cosh s).

For a rotation Q and scales d it minimises F = meanₜ Σᵢ log cosh(dᵢ uᵢ) − Σᵢ log dᵢ + λ(N − tr Q), u = Q x, by
preconditioned L-BFGS. A step is one matrix: a skew J above the diagonal, which turns Q by its Cayley
transform, and the change in log d on it.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lockstep_core.arrays import Floats
from lockstep_core.jit import kernel, summing_kernel

Series = NDArray[np.floating]

TOLERANCE = 1e-6
_MAX_STEPS = 500
_MEMORY = 10
_LARGEST_STEP = 0.3
_LEAST_CURVATURE = 0.02
_COLD_SCALE = 1.7
_MANY_SERIES = 32
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


@dataclass(frozen=True)
class Unmixing:
    """Sources are diag(scales) · rotation · (whitened series)."""

    rotation: Floats
    scales: Floats
    loss: float = math.nan
    converged: bool = False


def unmix(whitened: Floats, start: Unmixing | None = None, anchor: float = 0.0) -> Unmixing:
    """Fit `[series][time]` data, from `start` or else from no rotation."""
    starts = [start] if start else _cold_starts(len(whitened))
    return min((_fit(whitened, each, float(anchor)) for each in starts), key=lambda fit: fit.loss)


def _fit(whitened: Floats, start: Unmixing, anchor: float) -> Unmixing:
    rotation, scales = start.rotation, start.scales
    if len(whitened) >= _MANY_SERIES:
        # Matrix products are then most of the work, and single precision halves it. Doubles have the last word.
        rotation, scales, _, _ = _minimise(whitened.astype(np.float32), rotation, scales, anchor, True)
    return Unmixing(*_minimise(whitened, rotation, scales, anchor, False))


def _cold_starts(size: int) -> list[Unmixing]:
    rotations = [np.eye(size)]
    if size == 2:
        # With two series the identity can be a saddle; the other candidate is 45°.
        rotations.append(np.array([[1.0, 1.0], [-1.0, 1.0]]) / math.sqrt(2))
    return [Unmixing(rotation, np.full(size, _COLD_SCALE)) for rotation in rotations]


@kernel
def _minimise(
    x: Series, rotation: Floats, scales: Floats, anchor: float, rough: bool
) -> tuple[Floats, Floats, float, bool]:
    n = len(x)
    sources, slopes = np.empty_like(x), np.empty_like(x)
    steps, changes = np.zeros((_MEMORY, n * n)), np.zeros((_MEMORY, n * n))
    stored = 0
    loss, gradient, moments = loss_and_gradient(x, rotation, scales, anchor, sources, slopes)
    curvature = np.ones(n * n)
    for iteration in range(_MAX_STEPS // 5 if rough else _MAX_STEPS):
        # A rough pass aims a little lower, so that its end stands, and leaves a finished fit as it is.
        if _largest(gradient) < TOLERANCE * (1.0 if not rough else 0.9 if iteration else 2.0):
            return rotation, scales, loss, True
        if iteration % 5 == 0:
            curvature = _curvature(sources, slopes, scales, moments, anchor)
        step = _direction(gradient, curvature, steps, changes, stored)
        length = min(1.0, _LARGEST_STEP / _largest(step))
        descent = _dot(step, gradient)
        for _ in range(30):
            new_rotation, new_scales = take_step(rotation, scales, step, length)
            new_loss, new_gradient, moments = loss_and_gradient(x, new_rotation, new_scales, anchor, sources, slopes)
            # Near the optimum the gain is below the rounding of the loss.
            if new_loss <= loss + 1e-4 * length * descent + (1e-8 if rough else 1e-13) * n:
                break
            length /= 2
        else:
            break
        slot = stored % _MEMORY
        for k in range(n * n):
            steps[slot, k] = length * step[k]
            changes[slot, k] = new_gradient[k] - gradient[k]
        # A pair without positive curvature would point uphill.
        stored = stored + 1 if _dot(steps[slot], changes[slot]) > 0 else 0
        rotation, scales, loss, gradient = new_rotation, new_scales, new_loss, new_gradient
    return rotation, scales, loss, False


@kernel
def loss_and_gradient(
    x: Series, rotation: Floats, scales: Floats, anchor: float, sources: Series, slopes: Series
) -> tuple[float, Floats, Floats]:
    """F, its gradient as a flat step, and Mᵢⱼ = mean(dᵢ tanh(dᵢ uᵢ) uⱼ). Fills in u and tanh(d u)."""
    n, bars = x.shape
    np.dot(rotation.astype(x.dtype), x, sources)
    loss = 0.0
    for i in range(n):
        loss += _log_cosh(sources[i], scales[i], slopes[i]) / bars - math.log(scales[i])
        loss += anchor * (1 - rotation[i, i])
    moments = np.dot(slopes, sources.T).astype(np.float64)
    for i in range(n):
        for j in range(n):
            moments[i, j] *= scales[i] / bars
    gradient = np.zeros(n * n)
    for i in range(n):
        gradient[i * n + i] = moments[i, i] - 1
        for j in range(i + 1, n):
            gradient[i * n + j] = moments[i, j] - moments[j, i] + anchor * (rotation[i, j] - rotation[j, i])
    return loss, gradient, moments


@summing_kernel
def _log_cosh(source: Series, scale: float, slopes: Series) -> float:
    """Σ log cosh(scale · source), writing each tanh to `slopes`.

    Both come from e = exp(−2|y|). libm's exp and log do not vectorise, so e is a series squared six times,
    good to 1e-14, and the logs of 1 + e are taken of products too short to overflow.
    """
    total = -len(source) * math.log(2.0)
    for start in range(0, len(source), 1000):
        part, tanh = source[start : start + 1000], slopes[start : start + 1000]
        product = 1.0
        for t in range(len(part)):
            size = abs(scale * part[t])
            power = -(size if size < 20.0 else 20.0) / 32
            e = 0.0
            for coefficient in _EXP_SERIES:
                e = e * power + coefficient
            for _ in range(6):
                e *= e
            tanh[t] = math.copysign((1 - e) / (1 + e), part[t])
            total += size
            product *= 1 + e
        total += math.log(product)
    return total


@kernel
def _curvature(sources: Series, slopes: Series, scales: Floats, moments: Floats, anchor: float) -> Floats:
    """The Hessian's diagonal, kept positive. Overwrites `sources` and `slopes`."""
    n, bars = sources.shape
    for i in range(n):
        weight = scales[i] ** 2 / bars
        for t in range(bars):
            slopes[i, t] = weight * (1 - slopes[i, t] ** 2)
            sources[i, t] = sources[i, t] ** 2
    bends = np.dot(slopes, sources.T)
    curvature = np.ones(n * n)
    for i in range(n):
        curvature[i * n + i] = bends[i, i] + moments[i, i]
        for j in range(i + 1, n):
            pair = bends[i, j] + bends[j, i] - moments[i, i] - moments[j, j]
            curvature[i * n + j] = max(pair + 2 * anchor, _LEAST_CURVATURE)
    return curvature


@kernel
def _direction(gradient: Floats, curvature: Floats, steps: Floats, changes: Floats, stored: int) -> Floats:
    """L-BFGS's two-loop recursion."""
    direction = np.zeros(len(gradient))
    _add(direction, -1.0, gradient)
    weights, norms = np.empty(_MEMORY), np.empty(_MEMORY)
    oldest = max(stored - _MEMORY, 0)
    for pair in range(stored - 1, oldest - 1, -1):
        k = pair % _MEMORY
        norms[k] = _dot(steps[k], changes[k])
        weights[k] = _dot(steps[k], direction) / norms[k]
        _add(direction, -weights[k], changes[k])
    for k in range(len(direction)):
        direction[k] /= curvature[k]
    for pair in range(oldest, stored):
        k = pair % _MEMORY
        _add(direction, weights[k] - _dot(changes[k], direction) / norms[k], steps[k])
    return direction


@kernel
def take_step(rotation: Floats, scales: Floats, step: Floats, length: float) -> tuple[Floats, Floats]:
    """Q ← (I − J/2)⁻¹(I + J/2) Q = 2 (I − J/2)⁻¹ Q − Q, and d ← d · exp(diagonal)."""
    n = len(scales)
    system, turned, new_scales = np.empty((n, n)), rotation.copy(), np.empty(n)
    for i in range(n):
        new_scales[i] = scales[i] * math.exp(length * step[i * n + i])
        system[i, i] = 1.0
        for j in range(i + 1, n):
            system[j, i] = length * step[i * n + j] / 2
            system[i, j] = -system[j, i]
    # The identity plus a skew matrix needs no pivoting, and at this size LAPACK's call costs more than the work.
    for i in range(n):
        for j in range(n):
            if j != i:
                factor = -system[j, i] / system[i, i]
                for k in range(n):
                    system[j, k] += factor * system[i, k]
                    turned[j, k] += factor * turned[i, k]
    for i in range(n):
        for k in range(n):
            turned[i, k] = 2 * turned[i, k] / system[i, i] - rotation[i, k]
    return turned, new_scales


@summing_kernel
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


@kernel
def _add(target: Floats, factor: float, source: Floats) -> None:
    for k in range(len(target)):
        target[k] += factor * source[k]


@kernel
def _largest(values: Floats) -> float:
    largest = 0.0
    for k in range(len(values)):
        largest = max(largest, abs(values[k]))
    return largest
