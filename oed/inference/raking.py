"""Weights by which a few draws stand for many (Deville and Särndal 1992).

A site keeps few draws, and their errors would add up over people. Every array has an axis for the
person; `both` has one before that, for the likelihood and for the site's factor.
"""

import numpy as np

from oed.inference.normal_fit import NormalFit, pairs_of, quadratic_features
from oed.inference.sites import Factor
from oed.numerics import Array, logsumexp

# How far raking may miss its moments, where the draws are too few to reach them.
LOOSENESS = 0.002
# The means of `shapes_at` under a normal.
NORMAL_SHAPES = 3**-0.5, 0


def shapes_at(u: Array, fit: NormalFit) -> Array:
    """Bounded stand-ins for each coordinate's kurtosis, and then for its skew."""
    x = ((u - fit.mean[..., None]) / np.sqrt((fit.root**2).sum(2, keepdims=True))).astype("f4")
    peak = np.exp(-x * x)
    return np.hstack([peak, x * peak])


def calibrated(
    both: Array,
    u: Array,
    factors: Factor,
    guides: NormalFit,
    covariances: Array,
    smoothing: float,
    shapes: Array,
) -> Array:
    """Log weights whose ratio, though smoothed, is still right for populations near the guide.

    `covariances` are the true posteriors', and `shapes` how those differ from the factors'.
    """
    size, wider = u.shape[1], guides.covariance + smoothing * covariances
    smoothed = NormalFit(guides.mean, np.linalg.cholesky(wider))
    tilted = factors.posterior(smoothed)
    # Where a factor had to be curved more than the likelihood is, the draws make up for it.
    scale = np.linalg.solve(tilted.root, wider @ np.linalg.inv(guides.covariance))
    lacking = scale @ (covariances - factors.posterior(guides).covariance) @ scale.mT
    pairs, under = pairs_of(size), smoothed.log_density_at(u)
    normal = np.r_[1, np.zeros(size), np.eye(size)[pairs], np.repeat(NORMAL_SHAPES, size)]
    moments = np.tile(normal, (2, len(u), 1))
    moments[0, :, 1 + size :] += np.hstack([lacking[:, *pairs], shapes])
    features = np.hstack([quadratic_features(tilted.noise_at(u)), shapes_at(u, tilted)])
    return _raked(both + under, features, moments) + factors.log_mean(smoothed)[:, None] - under


def _raked(logs: Array, features: Array, moments: Array) -> Array:
    """Log weights that sum to 1, tilted towards these means by Newton's method."""
    logs, tilt = logs - logsumexp(logs)[..., None], np.zeros((*moments.shape, 1))
    raked, ridge = logs, LOOSENESS * np.eye(features.shape[-2])
    for _ in range(3):
        weighted = features * np.exp(raked)[..., None, :]
        gap = moments[..., None] - weighted.sum(-1, keepdims=True) - LOOSENESS * tilt
        tilt = tilt + np.linalg.solve(weighted @ features.mT + ridge, gap)
        raked = logs + (tilt.mT @ features)[..., 0, :].clip(-3, 2)
    return raked - logsumexp(raked)[..., None]
