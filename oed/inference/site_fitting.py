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
from oed.inference.raking import calibrated, shapes_at
from oed.inference.sites import Bend, Factor, Site, integrals, precision_of
from oed.model.populations import Normal
from oed.numerics import LOG_ZERO, Array, effective_sizes, logsumexp, normalised

# In nats: a likelihood within this of a quadratic is normal; and the least that a site may rise.
EXACT, LEAST_RISE = 0.01, 0.25
# The smoothing kernel's share of the posterior's covariance. Along a line, draws lie much closer.
SMOOTHING, ALONG_A_LINE = 0.12, 0.01
# A fit needs so many effective draws for each coordinate.
FEWEST = 8
# In nats: a site is fitted again once the person's posterior has moved so far.
OUTGROWN = 0.2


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
        fit = _steadied(fit, drawn)
        for at in np.flatnonzero(likely & np.isfinite(density).all(1)).tolist():
            own = NormalFit.regressed(
                z[at, :, few], normalised(log_weights[at, few]), density[at, few]
            )
            # It must hold for unlikely draws too: a likelihood may be flat up to a step.
            if own and np.ptp(density[at] - own.log_density_at(z[at])) <= EXACT:
                fit.mean[at], fit.root[at], exact[at] = own.mean, own.root, True
        prior = NormalFit(guides.means[chosen], np.linalg.cholesky(guides.covariances[chosen]))
        return cls(fit, prior, exact)

    def marginal(self, rows: Sequence[int]) -> "Fitted":
        posterior, prior = (
            NormalFit(mean[:, rows], np.linalg.cholesky(root[:, rows] @ root[:, rows].mT))
            for mean, root, *_ in self[:2]
        )
        return Fitted(posterior, prior, self.exact)

    def factors(self, rises: Array | float = math.inf) -> Factor:
        """The one over the other. None curves upwards, so any normal integrates it, and along
        no axis does one rise further above its centre than so many nats.
        """
        (centre, own, *_), (mean, root, *_), _ = self
        whiten, relative = np.linalg.inv(root), np.linalg.solve(own, root)
        scales, axes = np.linalg.eigh(relative.mT @ relative)
        pull = whiten @ (centre - mean)[..., None]
        least = (axes.mT @ pull)[..., 0] ** 2 / (2 * np.reshape(rises, (-1, 1)))
        axes = whiten.mT @ axes
        precision = axes * np.maximum(scales - 1, least)[:, None] @ axes.mT
        return Factor(centre, (whiten.mT @ pull)[..., 0], precision)


def fit_sites(drawn: Proposed, guides: Mixture, rows: list[int], count: int) -> list[Site]:
    """From draws of the posteriors under the guides, of which the first `count` are kept."""
    whole, z, likelihood = Fitted.of(drawn, guides), drawn.z, drawn.log_likelihood
    own, u, others = whole.marginal(rows), z[:, rows], np.delete(z, rows, axis=1)
    typical = np.vecdot(likelihood.clip(LOG_ZERO), normalised(drawn.log_weights))
    highest = np.where(own.exact, np.inf, likelihood.max(1) + LEAST_RISE)
    factors, under = own.factors(highest - typical), own.prior.log_density_at(u)
    # The log weights that integrate the likelihood, and the factor, over the rows.
    both = np.array([drawn.log_weights - drawn.log_prior, factors.log_at(u) - drawn.log_proposal])
    if others.shape[1]:
        both[0] += NormalFit.standard(others.shape[1]).log_density(others)
        both[1] += whole.posterior.log_density_at(z) - own.posterior.log_density_at(u)
    levels = logsumexp(both[0] + under) - factors.log_mean(own.prior)
    sampled = ~own.exact & np.isfinite(both[..., :count].max(2)).all(0)
    both[:, ~sampled] = 0
    shapes = shapes_at(u, own.posterior) @ np.subtract(*normalised(both + under))[..., None]
    u, smoothing = u[..., :count], SMOOTHING if z.shape[1] > 1 else ALONG_A_LINE
    covariances = own.posterior.covariance
    weights = calibrated(
        both[..., :count], u, factors, own.prior, covariances, smoothing, shapes[..., 0]
    )
    ways = u - factors.centre[..., None]
    draws = np.concatenate([ways, weights.swapaxes(0, 1)], 1, dtype=np.float32)
    kept = [each if wanted else None for each, wanted in zip(draws, sampled, strict=True)]
    columns = levels.tolist(), kept, covariances, repeat(smoothing), highest.tolist()
    return list(map(Site, factors.apart(), *columns))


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


def _steadied(fit: NormalFit, drawn: Proposed) -> NormalFit:
    """Moments, less the error that the same draws make of the fit's own: a control variate."""
    logs = fit.log_density_at(drawn.z) - drawn.log_proposal
    least = np.maximum(effective_sizes(drawn.log_weights) / 2, 8 * drawn.z.shape[1])
    again, at = NormalFit.by_moments(drawn.z, normalised(logs)), effective_sizes(logs) >= least
    fit.mean[at] = 2 * fit.mean[at] - again.mean[at]
    fit.root[at] = fit.root[at] @ np.linalg.solve(again.root[at], fit.root[at])
    return fit
