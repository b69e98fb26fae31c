"""A normal approximation to a posterior, with a measure of how far off it is.

The log density at the particles is regressed on a quadratic. Where that fits, its mean and
covariance are free of the particles' Monte Carlo error (Salimans and Knowles 2013).
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from oed.numerics import Array, effective_size

# In nats, as the SD of the log density about the quadratic. Below these, the fit stands in for the
# particles; it proposes new ones; and its moments are better than theirs.
EXCELLENT, CLOSE, USABLE = 0.03, 0.1, 0.3
# A correlation of fewer standard errors than this is noise, and would leak information.
SIGNIFICANT = 4.5
MOST_DIMENSIONS, MOST_POINTS = 20, 1024


class NormalFit(NamedTuple):
    """Coordinates are `mean + root @ noise`. `root` is lower triangular.

    With an axis in front, `by_moments` makes several at once, which give their densities.
    """

    mean: Array
    root: Array
    misfit: float = 0
    correlation_error: float = 0

    @classmethod
    def standard(cls, dimensions: int) -> "NormalFit":
        return cls(np.zeros(dimensions), np.eye(dimensions))

    @classmethod
    def of(cls, z: Array, weights: Array, log_density: Array | None) -> "NormalFit":
        if not len(z) or not weights.any():
            return cls.standard(len(z))
        fit, some = cls.by_moments(z, weights), slice(MOST_POINTS)
        if log_density is not None:
            found = cls.regressed(z[:, some], weights[some], log_density[some])
            # Far from the particles' own spread, it is a fit to one side of a wall.
            scales = np.linalg.svdvals(np.linalg.solve(fit.root, found.root)) if found else [0]
            if found and found.misfit < USABLE and 0.7 < min(scales) <= max(scales) < 1.4:
                fit = found
        error = min(1, 2 * fit.misfit) / math.sqrt(min(effective_size(weights), MOST_POINTS) / 2)
        return fit._replace(correlation_error=error)

    @classmethod
    def by_moments(cls, z: Array, weights: Array) -> "NormalFit":
        mean, identity = z @ weights[..., None], np.eye(z.shape[-2])
        offsets = z - mean
        covariance = offsets * weights[..., None, :] @ offsets.mT
        covariance += (1e-9 * covariance + 1e-20) * identity
        return cls(mean[..., 0], np.linalg.cholesky(covariance), math.inf)

    @classmethod
    def regressed(cls, z: Array, weights: Array, log_density: Array) -> "NormalFit | None":
        """None if the points are too few, or the quadratic has no peak."""
        kept, size = weights > 1e-6 * weights.max(), len(z)
        z, weights, heights = z[:, kept], weights[kept] / weights[kept].sum(), log_density[kept]
        enough = effective_size(weights) >= (size + 1) * (size + 2)
        if size > MOST_DIMENSIONS or not enough or not np.isfinite(heights).all():
            return None
        centre, root, *_ = cls.by_moments(z, weights)
        features = quadratic_features(np.linalg.solve(root, z - centre[:, None]))
        weighted, heights = features * weights, heights - heights.max()
        slopes = np.linalg.lstsq(weighted @ features.T, weighted @ heights)[0]
        gradient, precision = quadratic_terms(slopes, size)
        scales, axes = np.linalg.eigh(precision)
        if not scales[0] > 1e-12 * scales[-1] > 0:
            return None
        mean = centre + root @ np.linalg.solve(precision, gradient)
        lower = np.linalg.qr((root @ axes / np.sqrt(scales)).T).R.T
        misfit = math.sqrt(weights @ (heights - slopes @ features) ** 2)
        return cls(mean, lower * np.sign(lower.diagonal()), misfit)

    @property
    def covariance(self) -> Array:
        return self.root @ self.root.mT

    def log_density(self, noise: Array) -> Array:
        """At the points that `transform` makes of this noise."""
        volume = np.log(self.root.diagonal(axis1=-2, axis2=-1)).sum(-1, keepdims=True)
        volume += noise.shape[-2] * math.log(math.tau) / 2
        return -0.5 * np.einsum("...dn,...dn->...n", noise, noise) - volume

    def noise_at(self, points: Array) -> Array:
        return np.linalg.inv(self.root) @ (points - self.mean[..., None])

    def log_density_at(self, points: Array) -> Array:
        return self.log_density(self.noise_at(points))

    def transform(self, noise: Array) -> Array:
        return self.mean[:, None] + self.root @ noise

    def marginal(self, rows: list[int]) -> "NormalFit":
        root = self.root[..., rows, :]
        return NormalFit(self.mean[..., rows], np.linalg.cholesky(root @ root.mT))

    def separated(self) -> "NormalFit":
        """Without correlations between groups of coordinates that only noise connects."""
        covariance = self.covariance
        sds = np.sqrt(covariance.diagonal())
        linked = np.abs(covariance) >= min(
            SIGNIFICANT * self.correlation_error + 1e-7, 0.5
        ) * np.outer(sds, sds)
        for _ in range(len(sds).bit_length()):
            linked = linked @ linked
        return self._replace(root=np.linalg.cholesky(covariance * linked))


@cache
def pairs_of(size: int) -> tuple[Array, ...]:
    return np.triu_indices(size)


def quadratic_features(x: Array) -> Array:
    """1, the coordinates and their products, [..., feature, point]."""
    rows, columns = pairs_of(x.shape[-2])
    ones = np.ones((*x.shape[:-2], 1, x.shape[-1]))
    return np.concatenate([ones, x, x[..., rows, :] * x[..., columns, :]], -2)


def quadratic_terms(slopes: Array, size: int) -> tuple[Array, Array]:
    """A log density's gradient at 0 and its precision matrix, from its slopes on those features."""
    precision = np.zeros((size, size))
    precision[pairs_of(size)] = -slopes[1 + size :]
    return slopes[1 : 1 + size], precision + precision.T
