"""Integrals of sums of Gaussians over normal populations, for many people and populations at once.

`ways` [coordinate, person, point] lead from each person's centre to their population's mean, and
`covariance` [row, column, point] is the population's.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oed.inference.disk_cache import Kept
from oed.inference.normal_fit import pairs_of
from oed.numerics import Array

# Single precision holds the exponential of logs within this.
SAFE = 60
# In SDs of the posterior that a regression was fitted to. It holds while two SDs of the person's
# posterior end within the first, and is not used at all past the second.
TRUSTED, DISTRUSTED = 3.1, 3.9


class Regression(NamedTuple):
    """A likelihood as a sum of normal densities with one covariance, the `kernel`."""

    # [row, function]: ways from the centre; log weights above the level; their coefficients, from
    # -1 to 1; and those of a floor, for where the first sum cancels.
    functions: Kept
    kernel: Array
    level: float
    # [axis, column]. Along these axes its prior was standard normal and its posterior uncorrelated.
    # After each axis come that posterior's mean and variance.
    frame: Array


def log_regressed(fits: Sequence[Regression], ways: Array, covariance: Array) -> Array:
    precision, determinant = inverted(covariance[:, :, None], [fit.kernel for fit in fits])
    pulls = np.einsum("ijpz,jpz->ipz", precision, ways)
    heights = np.einsum("ipz,ipz->pz", pulls, ways) + np.log(math.tau ** len(ways) * determinant)
    terms, scales = np.split(np.array([fit.functions for fit in fits]), [-2], 1)
    sums = log_sums(terms, scales, precision, pulls, np.zeros(heights.shape))
    return sums - heights / 2 + [[fit.level] for fit in fits]


def distrust(fits: Sequence[Regression], ways: Array, covariance: Array) -> Array:
    """From 0 to 1. Beyond its draws a regression errs either way, and the rises would add up."""
    axes, then, variances = np.split(np.array([fit.frame for fit in fits]), [-2, -1], 2)
    pairs = (axes[..., None] * axes[:, :, None]).reshape(*axes.shape[:2], -1)
    spreads = (pairs @ covariance.reshape(pairs.shape[2], -1)).clip(1e-12)
    variances = variances.clip(max=1)
    now = 1 / (1 / variances - 1 + 1 / spreads)
    shifts = now * (then + axes @ ways.swapaxes(0, 1) / spreads)
    reach = ((np.abs(shifts) + 2 * np.sqrt(now)) / np.sqrt(variances)).max(1)
    return ((reach - TRUSTED) / (DISTRUSTED - TRUSTED)).clip(0, 1)


def log_sums(terms: Array, scales: Array, precision: Array, pulls: Array, heights: Array) -> Array:
    """Of weights times a normal density, whose log is `heights` at the centre.

    `terms` [person, row, term] are ways and then log weights. Of the sums by each row of `scales`,
    the largest counts. A normal log density is linear in 1, x and products of x, so one product of
    matrices gives it at all terms.
    """
    x, log_weights, (first, second) = terms[:, :-1], terms[:, -1:], pairs_of(len(pulls))
    features = np.hstack([log_weights, np.ones_like(log_weights), x, x[:, first] * x[:, second]])
    curvature = precision[first, second] / (-1 - (first == second))[:, None, None]
    factors = np.concatenate([[np.ones_like(heights), heights], pulls, curvature], dtype="f4")
    logs = np.empty((x.shape[2], heights.shape[1]), "f4")
    sums = np.empty((*scales.shape[:2], heights.shape[1]), "f4")
    for at, rows in enumerate(sums):
        np.matmul(features[at].T, factors[:, at], out=logs).clip(-SAFE, SAFE, out=logs)
        np.matmul(scales[at], np.exp(logs, out=logs), out=rows)
    return np.log(sums.max(1))


def inverted(covariance: Array, kernels: Sequence[Array]) -> tuple[Array, Array]:
    """Of their sums [row, column, person, point]; and the sums' determinants."""
    matrices = covariance + np.array(kernels).transpose(1, 2, 0)[..., None]
    determinants = np.ones(matrices.shape[2:])
    for at, row in enumerate(matrices):
        determinants *= row[at]
        pivot, row[at] = 1 / row[at], 1
        row *= pivot
        for other in (*matrices[:at], *matrices[at + 1 :]):
            share, other[at] = other[at].copy(), 0
            other -= share * row
    return matrices, determinants
