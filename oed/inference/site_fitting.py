"""Fitting sites to draws of people's posteriors. Every array has an axis for the person first."""

import math
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from oed.inference.emulator import monomials
from oed.inference.importance import Proposed
from oed.inference.mixture import Mixture, log_total
from oed.inference.normal_fit import NormalFit, quadratic_features
from oed.inference.radial_basis import regressed
from oed.inference.sites import Bend, Factor, Site, integrals, precision_of
from oed.model.populations import Normal
from oed.numerics import LOG_ZERO, Array, effective_sizes, logsumexp, normalised, picked_rows

# In nats: a likelihood within this of a quadratic is normal.
EXACT = 0.01
# The smoothing kernel's share of the posterior's covariance, by the number of coordinates: among
# more of them, draws lie further apart.
SMOOTHING, MOST_SMOOTHING = {1: 0.01, 2: 0.04, 3: 0.06}, 0.12
# A fit needs so many effective draws for each coordinate.
FEWEST = 8
# In nats: a site is fitted again once the person's posterior has moved so far.
OUTGROWN = 0.1


class Fitted(NamedTuple):
    """Each person's posterior and the prior behind it, both as normals; and whose is exact."""

    posterior: NormalFit
    prior: NormalFit
    exact: Array

    @classmethod
    def of(cls, drawn: Proposed, guides: Mixture) -> "Fitted":
        """Under the first component of their guide in which enough of their draws count."""
        z, logs = drawn.z, guides.log_components(drawn.z)
        shares = logs - log_total(logs)[:, None]
        sizes = effective_sizes(drawn.log_weights[:, None] + shares)
        chosen = np.arange(len(z)), np.minimum(sizes, FEWEST * (z.shape[1] + 1)).argmax(1)
        density = drawn.log_likelihood + logs[chosen]
        log_weights = drawn.log_weights + shares[chosen]
        fit, exact = NormalFit.by_moments(z, normalised(log_weights)), np.zeros(len(z), dtype=bool)
        few = slice(4 * (z.shape[1] + 2) ** 2)
        likely = _nearly_quadratic(fit.noise_at(z[..., few]), log_weights[:, few], density[:, few])
        for at in np.flatnonzero(likely & np.isfinite(density).all(1)).tolist():
            own = NormalFit.regressed(
                z[at, :, few], normalised(log_weights[at, few]), density[at, few]
            )
            # It must hold for unlikely draws too: a likelihood may be flat up to a step.
            if own and np.ptp(density[at] - own.log_density_at(z[at])) <= EXACT:
                fit.mean[at], fit.root[at], exact[at] = own.mean, own.root, True
        prior = NormalFit(guides.means[chosen], np.linalg.cholesky(guides.covariances[chosen]))
        return cls(fit, prior, exact)

    def marginal(self, rows: list[int]) -> "Fitted":
        return Fitted(self.posterior.marginal(rows), self.prior.marginal(rows), self.exact)

    def factors(self) -> Factor:
        """The one over the other. None curves upwards, so any normal integrates it."""
        (centre, own, *_), (mean, root, *_), _ = self
        whiten, relative = np.linalg.inv(root), np.linalg.solve(own, root)
        scales, axes = np.linalg.eigh(relative.mT @ relative)
        pull = whiten @ (centre - mean)[..., None]
        axes = whiten.mT @ axes
        precision = axes * np.maximum(scales - 1, 0)[:, None] @ axes.mT
        return Factor(centre, (whiten.mT @ pull)[..., 0], precision)


def fit_sites(
    drawn: Proposed, guides: Mixture, rows: list[int], noise: Array, picks: Array
) -> list[Site]:
    """From draws of the posteriors under the guides.

    They keep the equally probable `picks`, and the `noise` places their regressions' Gaussians.
    """
    whole = Fitted.of(drawn, guides)
    own, u = whole.marginal(rows), drawn.z[:, rows]
    factors, others = own.factors(), np.delete(drawn.z, rows, axis=1)
    # From a draw's weight in the posterior to its weight in an integral over the rows.
    unguided = -drawn.log_prior
    if others.shape[1]:
        unguided += NormalFit.standard(others.shape[1]).log_density(others)
    levels = logsumexp(drawn.log_weights + unguided + own.prior.log_density_at(u))
    levels -= factors.log_mean(own.prior)
    each = logsumexp(drawn.log_weights) - levels - math.log(picks.shape[1])
    log_weights = np.take_along_axis(unguided, picks, 1) + each[:, None]
    ways = picked_rows(u, picks) - factors.centre[..., None]
    draws = np.concatenate([ways, log_weights[:, None]], 1, dtype=np.float32)
    kept = [None if exact else some for some, exact in zip(draws, own.exact, strict=True)]
    smoothing = repeat(SMOOTHING.get(len(rows), MOST_SMOOTHING))
    fits = regressed(drawn, whole.posterior, whole.prior, rows, noise)
    fits = [None if exact else fit for fit, exact in zip(fits, own.exact, strict=True)]
    covariances = own.posterior.covariance
    return list(map(Site, factors.apart(), levels.tolist(), kept, covariances, smoothing, fits))


def outgrown(sites: Sequence[Site], populations: NormalFit) -> Array:
    """Whose posterior is now far from the one that their site was fitted to."""
    factors = Factor(*map(np.array, zip(*(site.factor for site in sites), strict=True)))
    then = NormalFit(factors.centre, np.linalg.cholesky([site.covariance for site in sites]))
    now = factors.posterior(populations)
    scaled = np.linalg.solve(then.root, now.root)
    squares = (then.noise_at(now.mean[..., None]) ** 2).sum((1, 2)) + (scaled**2).sum((1, 2))
    return (squares - now.mean.shape[1]) / 2 - np.linalg.slogdet(scaled)[1] > OUTGROWN


def bent(site: Site, normal: Normal, read: Array, heights: Array, means: Array) -> Site:
    """From the true log integral and posterior mean under one population, at each of the values.

    The site is that of the first value.
    """
    size, inverse = len(read), precision_of(normal.root)
    bend = Bend(
        read[:, :1],
        read.std(1, keepdims=True) + 1e-12,
        np.empty(0),
        3 if size <= 3 else 2,
        np.empty(0),
    )
    ways, whole = (read - bend.centre) / bend.scale, inverse[0][..., 0] + site.factor.precision
    cross = whole @ np.linalg.lstsq(ways.T, (means - means[:, :1]).T)[0].T
    normal = normal._replace(means=normal.means.repeat(len(heights), axis=2))
    left = heights - integrals([site.factor], normal, inverse, (cross @ ways)[:, None])[0]
    slopes = np.linalg.lstsq(monomials(ways, bend.degree).T, left - left[0])[0]
    return site._replace(
        bend=bend._replace(cross=cross, slopes=slopes, highest=2 * float(np.ptp(heights)))
    )


def _nearly_quadratic(x: Array, log_weights: Array, heights: Array) -> Array:
    """A quick look, which spares most people the regression that decides it."""
    features, weights = quadratic_features(x), normalised(log_weights)
    heights = (heights - heights.max(1, keepdims=True).clip(LOG_ZERO)).clip(-1e6)[..., None]
    weighted = features * weights[:, None]
    ridge = 1e-9 * np.eye(features.shape[1])
    slopes = np.linalg.solve(weighted @ features.mT + ridge, weighted @ heights)
    return np.vecdot(weights, (heights - features.mT @ slopes)[..., 0] ** 2) < EXACT**2
