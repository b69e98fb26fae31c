"""A person's likelihood as a site, which any normal population integrates without the model.

A normal factor is all of it where the likelihood is normal. Otherwise a regression gives the
integral over populations like the one that it was fitted under, and a few draws over all others.

A population may be so narrow that no draw lies inside it. So the draws give the integral for a
slightly wider one, and the factor takes that widening out again. It must do no more than that.
Whatever is overstated is summed over people into a false peak, whereas the draws' sum is unbiased,
and falls away where there are none.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oed.inference.disk_cache import Kept
from oed.inference.emulator import monomials
from oed.inference.gaussian_sums import Regression, distrust, inverted, log_regressed, log_sums
from oed.inference.normal_fit import NormalFit
from oed.model.populations import Normal
from oed.numerics import Array, chunks

# In SDs of the values that a bend was fitted to.
REACH = 2
# In nats. Further than this from the factor a regression gives way to the draws; at twice, wholly.
USUAL = 0.6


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
    regression: Regression | None = None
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
        found += [[site.level] for site in some]
        logs[part] = _corrected(some, found, own.means, covariance) + change
    return logs


def _corrected(sites: Sequence[Site], normal: Array, means: Array, covariance: Array) -> Array:
    """From the factors' integrals to the likelihoods'."""
    ways = means - _stacked([site.factor for site in sites]).centre
    found, of_draws = normal.copy(), np.zeros(normal.shape)
    of_draws[[site.draws is not None for site in sites]] = 1
    if fitted := {at: site.regression for at, site in enumerate(sites) if site.regression}:
        people, fits = list(fitted), list(fitted.values())
        found[people] = log_regressed(fits, ways[:, people], covariance)
        strange = (np.abs(found[people] - normal[people]) / USUAL - 1).clip(0, 1)
        of_draws[people] = np.maximum(distrust(fits, ways[:, people], covariance), strange)
    # People are taken together if about as many of their points need the draws.
    counts = np.count_nonzero(of_draws, axis=1)
    sizes = np.where(2 * counts > normal.shape[1], -1, (np.frexp(counts)[1] + 1) // 2)
    for size in set(sizes.tolist()) - {0}:
        rows = np.flatnonzero(sizes == size)
        needed: tuple[Array, ...] = (rows,)
        own, theirs = ways[:, rows], covariance[:, :, None]
        if size > 0:
            points = np.argsort(of_draws[rows] == 0, kind="stable")[:, : counts[rows].max()]
            needed, own = (rows[:, None], points), ways[:, rows[:, None], points]
            theirs = covariance.take(points, axis=2)
        drawn = normal[needed] + _log_ratios([sites[at] for at in rows.tolist()], own, theirs)
        found[needed] += of_draws[needed] * (drawn - found[needed])
    return found


def _log_ratios(sites: Sequence[Site], ways: Array, covariance: Array) -> Array:
    """Of the draws' integral to the factor's, under the widened population."""
    precision, _ = inverted(covariance, [site.smoothing * site.covariance for site in sites])
    _, gradients, own = _stacked([site.factor for site in sites])
    pulls = np.einsum("ijpz,jpz->ipz", precision, ways)
    # The normal's height at the centre is part of both integrals, and is left out.
    heights = _log_gaussian_integral(precision, own, pulls + gradients)
    heights += len(ways) * math.log(math.tau) / 2
    draws = np.array([site.draws for site in sites])
    return log_sums(draws, np.ones_like(draws[:, :1]), precision, pulls, -heights)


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
