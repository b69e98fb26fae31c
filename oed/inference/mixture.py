"""Mixtures of Gaussians: a smooth stand-in for particles."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import ndtri

from oed.numerics import Array, Generator, normalised


class Mixture:
    """Points are columns: [dimension, point]. With an axis in front, it is several mixtures."""

    def __init__(self, weights: Array, means: Array, covariances: Array) -> None:
        self.weights, self.means, self.covariances = weights, means, covariances
        self._roots = np.linalg.cholesky(covariances)
        whiten, size = np.linalg.inv(self._roots), means.shape[-1]
        self._whiten = whiten.reshape(*weights.shape[:-1], weights.shape[-1] * size, size)
        self._centres = whiten @ means[..., None]
        log_volumes = np.log(self._roots.diagonal(axis1=-2, axis2=-1)).sum(-1)
        self._heights = np.log(weights) - log_volumes - size * math.log(math.tau) / 2

    @classmethod
    def stack(cls, mixtures: Sequence["Mixture"]) -> "Mixture":
        """Of mixtures with equally many components."""
        parts = [(each.weights, each.means, each.covariances) for each in mixtures]
        return cls(*map(np.array, zip(*parts, strict=True)))

    def __getitem__(self, rows: Any) -> "Mixture":
        """Some of several mixtures."""
        some = object.__new__(Mixture)
        vars(some).update((name, part[rows]) for name, part in vars(self).items())
        return some

    @classmethod
    def standard(cls, dimensions: int) -> "Mixture":
        return cls(np.ones(1), np.zeros((1, dimensions)), np.eye(dimensions)[None])

    @classmethod
    def slices(cls, points: Array, count: int, widen: float = 1) -> "Mixture":
        """A quick fit to equally weighted points: one Gaussian for each slice along the long axis.

        The last component is a broad one, so that no part of the target goes unproposed.
        """
        *front, dimensions, size = points.shape
        centre = points.mean(-1, keepdims=True)
        offsets = points - centre
        overall = offsets @ offsets.mT / size
        order = (np.linalg.eigh(overall)[1][..., -1:].mT @ points).argsort()
        groups = np.take_along_axis(points, order[..., : size - size % count], -1)
        groups = groups.reshape(*front, dimensions, count, -1).swapaxes(-3, -2)
        means = groups.mean(-1)
        offsets, overall = groups - means[..., None], overall[..., None, :, :]
        covariances = offsets @ offsets.mT * (widen / groups.shape[-1])
        covariances = np.concatenate([covariances + 0.01 * overall, 3 * overall], -3)
        return cls(
            np.zeros((*front, 1)) + ([0.9 / count] * count + [0.1]),
            np.concatenate([means, centre.mT], -2),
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
            np.concatenate([self.weights * (1 - share), other.weights * share], -1),
            np.concatenate([self.means, other.means], -2),
            np.concatenate([self.covariances, other.covariances], -3),
        )

    def log_components(self, points: Array) -> Array:
        scores = (self._whiten @ points).reshape(*self.means.shape, points.shape[-1])
        scores -= self._centres
        logs = np.einsum("...kdn,...kdn->...kn", scores, scores)
        logs *= -0.5
        logs += self._heights[..., None]
        return logs

    def log_density(self, points: Array) -> Array:
        return log_total(self.log_components(points))

    def transform(self, noise: Array) -> Array:
        """Draws, from standard normal noise with one more row, which picks the component."""
        *front, size, count = (own := noise[..., :-1, :]).shape
        everywhere = self._roots.reshape(self._whiten.shape) @ own
        everywhere += self.means.reshape(*front, -1, 1)
        if (components := self.weights.shape[-1]) == 1:
            return everywhere
        edges = ndtri(self.weights.cumsum(-1)[..., :-1, None])
        chosen = (noise[..., -1:, :] > edges).sum(-2, np.uint8, keepdims=True)
        rows = chosen + components * np.arange(math.prod(front)).reshape(*front, 1, 1)
        return everywhere.take(
            (rows * (size * count) + np.arange(count)) + count * np.arange(size)[:, None]
        )

    def sample(self, count: int, rng: Generator) -> Array:
        """Independent draws, grouped by component."""
        ends = rng.multinomial(count, self.weights).cumsum().tolist()
        points = rng.standard_normal((self.means.shape[1], count))
        for start, end, mean, root in zip([0, *ends], ends, self.means, self._roots, strict=False):
            points[:, start:end] = root @ points[:, start:end] + mean[:, None]
        return points.take(rng.permutation(count), axis=1)


def log_total(logs: Array) -> Array:
    """Of components [..., component, point], to single precision."""
    if logs.shape[-2] == 1:
        return logs[..., 0, :]
    peak = logs.max(-2)
    terms = np.subtract(logs, peak[..., None, :], out=np.empty(logs.shape, np.float32))
    return peak + np.log(np.exp(terms.clip(-60, 0, out=terms), out=terms).sum(-2))
