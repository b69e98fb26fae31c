"""Likelihoods as sums of broad Gaussians, fitted by least squares to their values at draws.

Counting draws has the same noise however little a person's answers say, and over hundreds of people
it drowns what they do say. A regression has only the noise of what it misses. Every array has an
axis for the person first.
"""

import math
from typing import NamedTuple

import numpy as np

from oed.inference.gaussian_sums import Regression
from oed.inference.importance import Proposed
from oed.inference.normal_fit import NormalFit
from oed.inference.population import power_of_two
from oed.numerics import Array, logsumexp, normalised

# By the number of coordinates, in units of the posterior: each Gaussian's variance, and the SD of
# their centres. Among more coordinates, each must cover more.
LAYOUTS, BROADEST = {1: (0.25, 1.5), 2: (0.5, 1.5), 3: (0.65, 1), 4: (0.75, 0.65)}, (0.85, 0.45)
# How many there are, by the same. `effort` multiplies that, up to the last.
COUNTS, MANY, MOST = {1: 32, 2: 64, 3: 128, 4: 128, 5: 128, 6: 256}, 512, 1024
# In units of the prior. At 1, dividing by the prior would leave no Gaussian.
WIDEST = 0.9
DRAWS_A_FUNCTION = 16
# Ridge penalties on a change of the integral: under the prior, and under one so many times as wide.
RIDGE, WIDER_RIDGE, WIDER = 1e-5, 1e-4, 4
# Residuals count relative to the likelihood, down to this share of a mean weight.
FAINTEST = 0.02
# The draws' heavy tails, which no fit follows, are weighted down by this power of their excess.
FOCUS = 0.35
# A sum that cancels is no less than this share of the normal likelihood's.
LEAST = 0.02
# A fit is refused if its relative squared error is larger, by the number of coordinates that have a
# population; or if it misses so much of an integral.
MISFITS, LARGEST_MISFIT, MISSED = {1: 0.001, 2: 0.03, 3: 0.06}, 0.2, 0.15
# Or if the posterior's variance is so many times the prior's. Such a likelihood rises ever more
# steeply, and a wider population would take the person far beyond the draws.
BROADER = 1.4


class _Gaussians(NamedTuple):
    """Normal densities with these centres [coordinate, function] and one covariance."""

    centres: Array
    log_weights: Array
    covariance: Array

    def marginal(self, rows: list[int]) -> "_Gaussians":
        """With the other coordinates integrated over their standard normal prior."""
        others = [at for at in range(self.centres.shape[1]) if at not in rows]
        theirs, both = self.centres[:, others], self.covariance[:, others][..., rows]
        total = self.covariance[:, others][..., others] + np.eye(len(others))
        slopes = np.linalg.solve(total, both).mT
        heights = NormalFit(0 * theirs[..., 0], np.linalg.cholesky(total)).log_density_at(theirs)
        return _Gaussians(
            self.centres[:, rows] - slopes @ theirs,
            self.log_weights + heights,
            self.covariance[:, rows][..., rows] - slopes @ both,
        )


class _Layout(NamedTuple):
    """Gaussians that make up a posterior. Each, over the prior, is a part of the likelihood.

    They are in coordinates where the prior is standard normal and the posterior is uncorrelated.
    """

    prior: NormalFit
    axes: Array
    centres: Array
    widths: Array
    # Of a posterior that is normal. Far Gaussians get little, so without draws the sum falls away.
    log_shares: Array

    @classmethod
    def around(cls, posterior: NormalFit, prior: NormalFit, noise: Array) -> "_Layout":
        width, scatter = LAYOUTS.get(noise.shape[1], BROADEST)
        axes, middle, sds = _principal_axes(posterior, prior)
        logs = (noise**2).sum(1) * (1 - scatter**2 / (1 - width)) / 2
        widths = np.minimum(width * sds**2, WIDEST)
        return cls(
            prior, axes, middle + scatter * sds * noise, widths, logs - logsumexp(logs)[:, None]
        )

    def factored(self, z: Array, log_weights: Array) -> tuple[Array, Array]:
        """[row, function] and [row, draw], whose product is each part's log at weighted draws."""
        x, widths = self.axes.mT @ self.prior.noise_at(z), self.widths
        levels = (self.centres**2 / widths + np.log(widths)).sum(1) / -2
        heights = log_weights - ((1 / widths - 1) * x**2).sum(1) / 2
        return (
            np.hstack([self.centres / widths, np.stack([levels, np.ones_like(levels)], 1)]),
            np.hstack([x, np.stack([np.ones_like(heights), heights], 1)]),
        )

    def penalties(self) -> Array:
        """Of a change in each share. A Gaussian whose peak lies beyond the draws is seen only by
        its foot, but would count for much in a wider population, and make a false peak there.
        """
        excess = 1 - WIDER**-2
        logs = (self.centres**2 * excess / (1 - excess * self.widths)).sum(1) / 2
        logs -= logsumexp(logs + self.log_shares)[:, None]
        return RIDGE + WIDER_RIDGE * np.exp(2 * logs.clip(max=30))

    def parts(self) -> _Gaussians:
        """Of the likelihood over its evidence, for shares of 1, in the person's coordinates."""
        back, left = self.prior.root @ self.axes, 1 - self.widths
        logs = (self.centres**2 / left + np.log(math.tau / left)).sum(1) / 2
        return _Gaussians(
            self.prior.mean[..., None] + back @ (self.centres / left),
            logs + np.linalg.slogdet(back)[1][:, None],
            back * (self.widths / left).mT @ back.mT,
        )


def _principal_axes(posterior: NormalFit, prior: NormalFit) -> tuple[Array, Array, Array]:
    """Of the posterior, where the prior is standard normal; and its mean and SD along each."""
    axes, sds, _ = np.linalg.svd(np.linalg.solve(prior.root, posterior.root))
    return axes, axes.mT @ prior.noise_at(posterior.mean[..., None]), sds[..., None]


def function_count(coordinates: int, kept: int, effort: float) -> int:
    """Those coordinates that are not `kept` are integrated out, and need less detail."""
    usual = min(COUNTS.get(coordinates, MANY), 16 << kept)
    return min(power_of_two(usual * max(1, effort)), MOST)


def regressed(
    drawn: Proposed, posterior: NormalFit, prior: NormalFit, rows: list[int], noise: Array
) -> list[Regression | None]:
    """None where the likelihood is too rough. The `noise` places the Gaussians."""
    layout = _Layout.around(posterior, prior, noise)
    evidence = logsumexp(drawn.log_weights + prior.log_density_at(drawn.z) - drawn.log_prior)
    few = Proposed(*(part[..., : DRAWS_A_FUNCTION * noise.shape[2]] for part in drawn))
    shares, misfits = _fitted_shares(layout, few, evidence[:, None])
    good = misfits < MISFITS.get(len(rows), LARGEST_MISFIT)
    good &= _principal_axes(posterior, prior)[2].max((1, 2)) ** 2 < BROADER

    centres, log_weights, kernels = layout.parts().marginal(rows)
    posterior, prior = posterior.marginal(rows), prior.marginal(rows)
    # At this level the terms sum to 1 under the prior, and so suit single precision.
    widened = NormalFit(prior.mean, np.linalg.cholesky(prior.covariance + kernels))
    heights = widened.log_density_at(posterior.mean[..., None])
    scales = np.stack([shares, LEAST * np.exp(layout.log_shares)], 1)
    sizes = np.abs(scales).max(1, keepdims=True)
    log_weights = (log_weights + heights)[:, None] + np.log(sizes)
    ways = centres - posterior.mean[..., None]
    functions = np.hstack([ways, log_weights, scales / sizes], dtype="f4")
    axes, middle, sds = _principal_axes(posterior, prior)
    frames = np.dstack([axes.mT @ np.linalg.inv(prior.root), middle, sds**2])
    fits = map(Regression, functions, kernels, (evidence - heights[:, 0]).tolist(), frames)
    return [fit if kept else None for kept, fit in zip(good, fits, strict=True)]


def _fitted_shares(layout: _Layout, drawn: Proposed, evidence: Array) -> tuple[Array, Array]:
    """With each fit's relative squared error, which is infinite if it misses an integral."""
    under_prior = layout.prior.log_density_at(drawn.z) - drawn.log_prior
    focus = FOCUS * under_prior - logsumexp(drawn.log_weights + FOCUS * under_prior)[:, None]
    weights = np.exp(drawn.log_weights + focus)
    factors = layout.factored(drawn.z, drawn.log_prior_weights + focus + evidence)
    found, fitted = _least_squares(*factors, weights, np.exp(layout.log_shares), layout.penalties())
    near = normalised(under_prior - focus)
    errors, sizes = (((each * near) ** 2).sum(1) for each in (fitted - weights, weights))
    # The second is an exact integral, which also sees what lies between the draws.
    missed = np.abs(np.array([fitted.sum(1), found.sum(1)]) - 1).max(0)
    return found, np.where(missed < MISSED, errors / (sizes + 1e-300), np.inf)


def _least_squares(
    functions: Array, draws: Array, weights: Array, shares: Array, penalties: Array
) -> tuple[Array, Array]:
    """Shares that the penalties keep near these, and the weights that they give the draws."""
    found, fitted = np.empty(shares.shape), np.empty(weights.shape)
    for at, own in enumerate(weights.astype("f4")):
        parts = (functions[at].T @ draws[at]).astype("f4")
        start = shares[at].astype("f4") @ np.exp(parts.clip(-30, 20, out=parts), out=parts)
        scales = (len(own) * start + FAINTEST) ** -0.5
        parts *= scales
        products = parts @ parts.T + np.diag(penalties[at] / len(own))
        change = np.linalg.solve(products, parts @ (scales * (own - start)))
        found[at], fitted[at] = shares[at] + change, start + change.astype("f4") @ parts / scales
    return found, fitted
