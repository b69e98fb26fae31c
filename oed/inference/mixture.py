"""Mixtures of Gaussians: a smooth stand-in for particles."""

import math

import numpy as np
from scipy.special import ndtr

from oed.numerics import Array, Generator, normalised


class Mixture:
    """Points are columns: [dimension, point]."""

    def __init__(self, weights: Array, means: Array, covariances: Array) -> None:
        self.weights, self.means, self.covariances = weights, means, covariances
        self._roots = np.linalg.cholesky(covariances)
        self._whiten = np.linalg.inv(self._roots)
        self._centres = self._whiten @ means[:, :, None]
        log_volumes = np.log(self._roots.diagonal(axis1=1, axis2=2)).sum(1)
        self._heights = np.log(weights) - log_volumes - means.shape[1] * math.log(math.tau) / 2

    @classmethod
    def standard(cls, dimensions: int) -> "Mixture":
        return cls(np.ones(1), np.zeros((1, dimensions)), np.eye(dimensions)[None])

    @classmethod
    def slices(cls, points: Array, count: int, widen: float = 1) -> "Mixture":
        """A quick fit to equally weighted points: one Gaussian for each slice along the long axis.

        The last component is a broad one, so that no part of the target goes unproposed.
        """
        dimensions, size = points.shape
        centre = points.mean(1)
        offsets = points - centre[:, None]
        overall = offsets @ offsets.T / size
        order = (np.linalg.eigh(overall)[1][:, -1] @ points).argsort()
        groups = points[:, order[: size - size % count]].reshape(dimensions, count, -1)
        means = groups.mean(2).T
        offsets = groups.transpose(1, 0, 2) - means[:, :, None]
        covariances = offsets @ offsets.transpose(0, 2, 1) * (widen / groups.shape[2])
        covariances = np.concatenate([covariances + 0.01 * overall, 3 * overall[None]])
        return cls(
            np.array([0.9 / count] * count + [0.1]),
            np.vstack([means, centre]),
            covariances + 1e-12 * np.eye(dimensions),
        )

    @classmethod
    def shells(cls, points: Array, heights: Array) -> "Mixture":
        """Gaussians for the highest half, quarter and so on of the points: they fit a funnel."""
        dimensions, size = points.shape
        points = points[:, np.argsort(-heights)]
        sizes = [n for level in range(1, 7) if (n := size >> level) > 4 * dimensions] or [size]
        covariances = np.array([np.atleast_2d(np.cov(points[:, :n])) for n in sizes])
        covariances *= 1.5 + 0.01 * np.eye(dimensions)
        means = np.array([points[:, :n].mean(1) for n in sizes])
        weights = np.full(len(sizes), 1 / len(sizes))
        return cls(weights, means, covariances + 1e-14 * np.eye(dimensions))

    @classmethod
    def fit(cls, points: Array, count: int, rounds: int) -> "Mixture":
        """A closer fit to equally weighted points, by expectation maximisation.

        One Gaussian is kept unless several are better by Akaike's information criterion.
        """
        dimensions = len(points)
        covariance = np.atleast_2d(np.cov(points)) + 1e-12 * np.eye(dimensions)
        single = cls(np.ones(1), points.mean(1)[None], covariance[None])
        mixture = cls.slices(points, count)
        floor = 1e-4 * mixture.covariances[-1] + 1e-12 * np.eye(len(points))
        for _ in range(rounds):
            shares = normalised(mixture.log_components(points), axis=0) + 1e-9
            totals = shares.sum(1)
            means = shares @ points.T / totals[:, None]
            offsets = points - means[:, :, None]
            scatter = (offsets * shares[:, None]) @ offsets.transpose(0, 2, 1)
            mixture = cls(totals / totals.sum(), means, scatter / totals[:, None, None] + floor)
        gain = (mixture.log_density(points) - single.log_density(points)).sum()
        penalty = count * (dimensions + 1) * (dimensions + 2) / 2
        return mixture if gain > penalty else single

    def marginal(self, rows: slice) -> "Mixture":
        return Mixture(self.weights, self.means[:, rows], self.covariances[:, rows, rows])

    def blended(self, other: "Mixture", share: float) -> "Mixture":
        return Mixture(
            np.append(self.weights * (1 - share), other.weights * share),
            np.vstack([self.means, other.means]),
            np.vstack([self.covariances, other.covariances]),
        )

    def log_components(self, points: Array) -> Array:
        scores = self._whiten @ points
        scores -= self._centres
        return self._heights[:, None] - 0.5 * np.einsum("kdn,kdn->kn", scores, scores)

    def log_density(self, points: Array) -> Array:
        logs = self.log_components(points)
        if len(logs) == 1:
            return logs[0]
        peak = logs.max(0)
        return peak + np.log(np.exp((logs - peak).clip(-100, 0)).sum(0))

    def transform(self, noise: Array) -> Array:
        """Draws, from standard normal noise with one more row, which picks the component."""
        components = self.weights.cumsum()[:-1].searchsorted(ndtr(noise[-1]))
        everywhere = self._roots @ noise[:-1] + self.means[:, :, None]
        return np.ascontiguousarray(everywhere[components, :, np.arange(noise.shape[1])].T)

    def sample(self, count: int, rng: Generator) -> Array:
        """Independent draws, grouped by component."""
        ends = rng.multinomial(count, self.weights).cumsum().tolist()
        points = rng.standard_normal((self.means.shape[1], count))
        for start, end, mean, root in zip([0, *ends], ends, self.means, self._roots, strict=False):
            points[:, start:end] = root @ points[:, start:end] + mean[:, None]
        return points.take(rng.permutation(count), axis=1)
