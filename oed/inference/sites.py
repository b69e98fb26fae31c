"""A person's likelihood as a site: a few of their draws, and a normal factor that is fitted to all.

The draws give the integral over a population. But a population may be so narrow in some direction,
as a correlated one nearly always is, that no draw lies inside it. So they give it for a slightly
wider one, and the factor, which any normal integrates exactly, takes that widening out again.

The factor must do no more than that. Whatever it overstates is summed over people into a false
peak, whereas the draws' sum is unbiased, and falls away where there are none.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oed.inference.disk_cache import Kept
from oed.inference.emulator import monomials
from oed.inference.normal_fit import NormalFit, pairs_of
from oed.model.populations import Normal
from oed.numerics import Array, chunks

# Single precision holds the exponential of logs within this.
SAFE = 60
# In SDs of the values that a bend was fitted to.
REACH = 2


class Factor(NamedTuple):
    """exp(gradient @ x - x @ precision @ x / 2), where x is the way from `centre`.

    With an axis in front it is several, each of which then meets its own normal.
    """

    centre: Array
    gradient: Array
    precision: Array

    def log_at(self, points: Array) -> Array:
        x = points - self.centre[..., None]
        return ((self.gradient[..., None] - self.precision @ x / 2) * x).sum(-2)

    def posterior(self, prior: NormalFit) -> NormalFit:
        precision = np.linalg.inv(prior.covariance)
        covariance = np.linalg.inv(self.precision + precision)
        pull = self.gradient[..., None] + precision @ (prior.mean - self.centre)[..., None]
        return NormalFit(self.centre + (covariance @ pull)[..., 0], np.linalg.cholesky(covariance))

    def log_mean(self, prior: NormalFit) -> Array:
        """By Bayes' rule, at any one point."""
        posterior = self.posterior(prior)
        at = posterior.mean[..., None]
        return (self.log_at(at) + prior.log_density_at(at) - posterior.log_density_at(at))[..., 0]

    def apart(self) -> list["Factor"]:
        return [Factor(*map(np.array, own)) for own in zip(*self, strict=True)]


class Bend(NamedTuple):
    """How a site changes with the shared values that its model reads, near `centre`."""

    centre: Array
    scale: Array
    # Of the factor's gradient, [coordinate, value]; and of its level, for each monomial.
    cross: Array
    degree: int
    slopes: Array
    highest: float = math.inf

    def ways(self, read: Array) -> tuple[Array, Array]:
        """Cut back to the fit's reach; and how many times as far the values are."""
        ways = (read - self.centre) / self.scale
        further = (np.abs(ways).max(0) / REACH).clip(1)
        return ways / further, further


class Site(NamedTuple):
    """Over the coordinates that have a population. The others are integrated out."""

    factor: Factor
    level: float
    # [row, draw]: ways from the centre, then log weights that integrate the likelihood.
    # None where the likelihood is normal.
    draws: Kept | None
    # Of the posterior that it was fitted to. So much of it smooths the draws.
    covariance: Array
    smoothing: float
    bend: Bend | None = None


def log_integrals(sites: Sequence[Site], normal: Normal, read: Array) -> Array:
    """[person, shared point]: the log of each likelihood's mean over that person's population.

    `read` are the shared values that the model reads, at each point.
    """
    size, theirs, points = normal.means.shape
    logs, inverse = np.empty((len(sites), points)), precision_of(normal.root)
    covariance = np.einsum("ikz,jkz->ijz", normal.root, normal.root)
    for part in chunks(len(sites), size * points):
        some, own = (
            sites[part],
            normal._replace(means=normal.means[:, part if theirs > 1 else slice(1)]),
        )
        found = integrals([site.factor for site in some], own, inverse)
        change = np.zeros(1)
        if bends := [site.bend for site in some if site.bend]:
            ways, further = zip(*(bend.ways(read) for bend in bends), strict=True)
            shifts = np.stack([bend.cross @ way for bend, way in zip(bends, ways, strict=True)], 1)
            change = integrals([site.factor for site in some], own, inverse, shifts) - found
            change += [
                b.slopes @ monomials(way, b.degree) for b, way in zip(bends, ways, strict=True)
            ]
            # A fall goes on beyond the fit's reach. A rise must not, or particles would run away.
            change = np.minimum(np.minimum(change, change * further), [[b.highest] for b in bends])
        if drawn := [at for at, site in enumerate(some) if site.draws is not None]:
            means = own.means[:, drawn] if theirs > 1 else own.means
            found[drawn] += _log_ratios([some[at] for at in drawn], means, covariance)
        logs[part] = found + [[site.level] for site in some] + change
    return logs


def _log_ratios(sites: Sequence[Site], means: Array, covariance: Array) -> Array:
    """Of the draws' integral to the factor's, under the widened population.

    A normal log density is linear in 1, x and products of x, so one product gives it at all draws.
    """
    draws, (first, second) = np.array([site.draws for site in sites]), pairs_of(len(means))
    x, log_weights = draws[:, :-1], draws[:, -1:]
    features = np.hstack([log_weights, np.ones_like(log_weights), x, x[:, first] * x[:, second]])
    kernels = np.array([site.smoothing * site.covariance for site in sites]).transpose(1, 2, 0)
    precision = _inverse(covariance[:, :, None] + kernels[..., None])
    centres, gradients, own = _stacked([site.factor for site in sites])
    pulls = np.einsum("ijpz,jpz->ipz", precision, means - centres)
    # The normal's height at the centre is part of both integrals, and is left out.
    heights = _log_gaussian_integral(precision, own, pulls + gradients)
    heights += len(means) * math.log(math.tau) / 2
    curvature = precision[first, second] / (-1 - (first == second))[:, None, None]
    factors = np.concatenate([[np.ones_like(heights), -heights], pulls, curvature], dtype="f4")
    terms, ones = np.empty((x.shape[2], heights.shape[1]), "f4"), np.ones(x.shape[2], "f4")
    sums = np.empty(heights.shape, "f4")
    for at, row in enumerate(sums):
        np.matmul(features[at].T, factors[:, at], out=terms).clip(-SAFE, SAFE, out=terms)
        np.matmul(ones, np.exp(terms, out=terms), out=row)
    return np.log(sums)


def _inverse(matrices: Array) -> Array:
    """Of positive definite ones, [row, column, ...], in place."""
    for at, row in enumerate(matrices):
        pivot, row[at] = 1 / row[at], 1
        row *= pivot
        for other in (*matrices[:at], *matrices[at + 1 :]):
            share, other[at] = other[at].copy(), 0
            other -= share * row
    return matrices


def _stacked(factors: Sequence[Factor]) -> Factor:
    """With axes for the factor and the point last."""
    return Factor(*(np.array(each).T[..., None] for each in zip(*factors, strict=True)))


def integrals(
    factors: Sequence[Factor],
    normal: Normal,
    inverse: tuple[Array, Array],
    shifts: Array | float = 0,
) -> Array:
    """Each factor's log integral, [factor, point]."""
    precision, log_volume = inverse
    centres, gradients, own = _stacked(factors)
    ways = normal.means - centres
    pulls = np.einsum("ijz,jpz->ipz", precision, ways)
    heights = -0.5 * np.einsum("ipz,ipz->pz", pulls, ways) - log_volume
    return heights + _log_gaussian_integral(precision, own, pulls + (gradients + shifts))


def _log_gaussian_integral(precision: Array, own: Array, ends: Array) -> Array:
    """Of exp(ends @ x - x @ (precision + own) @ x / 2), less the part from 2π.

    This is Gaussian elimination, for every person and point at once. It overwrites `ends`.
    """
    size = len(ends)
    rows = [[precision[i, j] + own[i, j] for j in range(i + 1)] for i in range(size)]
    squares, determinant = 0.0, 1.0
    for j in range(size):
        pivot = rows[j][j]
        squares, determinant = squares + ends[j] ** 2 / pivot, determinant * pivot
        for i in range(j + 1, size):
            share = rows[i][j] / pivot
            ends[i] -= share * ends[j]
            for k in range(j + 1, i + 1):
                rows[i][k] -= share * rows[k][j]
    return (squares - np.log(determinant)) / 2


def precision_of(root: Array) -> tuple[Array, Array]:
    """[row, column, point] and the log of the root's determinant, from a lower triangular root."""
    whiten = np.zeros(root.shape)
    for i in range(len(root)):
        whiten[i, :i] = -np.einsum("kz,kjz->jz", root[i, :i], whiten[:i, :i]) / root[i, i]
        whiten[i, i] = 1 / root[i, i]
    return np.einsum("kiz,kjz->ijz", whiten, whiten), np.log(root.diagonal().prod(-1))
