"""One person's particles after an answer: reweighted and, once few of them count, drawn afresh.

Fresh ones come by importance sampling from a mixture that is fitted to the old ones (population
Monte Carlo). That takes the likelihood once, where moving them takes it four times or more, and
it measures the evidence anew. A posterior that the mixture fits badly is left to `smc.py`.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from oed.inference.kernels import Density, storable
from oed.inference.mixture import Mixture
from oed.inference.smc import SELDOM_BELOW, Particles, tempered_update, tempering_step
from oed.numerics import (
    Array,
    Generator,
    effective_size,
    normal_rows,
    normalised,
    stream,
    systematic,
)

# Shares of the particles that are effective: below the first they are renewed; a proposal is fitted
# to no fewer than the second; and its draws are kept with more than the third.
RENEW_BELOW, FIT_TO, KEPT = 0.27, 0.1, 0.35
# A proposal is fitted to so many points, and checked on so many of those.
FITTED, CHECKED = 256, 64
MOST_COORDINATES, MOST_STAGES = 6, 8


class Counts(NamedTuple):
    """How many particles to draw afresh; and how many to move, which is a multiple of that."""

    fresh: int
    moved: int


def updated(
    particles: Particles,
    new: Array,
    density: Callable[[], Density],
    seed: tuple[int, ...],
    counts: Counts,
) -> Particles:
    """The particles after evidence whose log likelihood at its points is `new`.

    `density` is made only if they must be replaced.
    """
    z, log_weights = particles.z, particles.log_weights + new
    few = len(z) <= MOST_COORDINATES
    enough = (RENEW_BELOW if few else SELDOM_BELOW) * len(new)
    if particles.exact or not 0 < effective_size(weights := normalised(log_weights)) < enough:
        return Particles(z, log_weights, particles.exact)
    target = density()
    if few and (fresh := _renewed(particles, new, weights, target, counts.fresh, stream(*seed, 1))):
        return fresh
    copies = counts.moved // len(new)
    at = np.arange(len(new)).repeat(copies)
    before, heights = particles.log_weights[at] - math.log(copies), target.at(z)[1][0][at]
    moved = tempered_update(
        Particles(z[:, at], before, False, heights), new[at], lambda: target, seed, 1
    )
    return moved._replace(log_density=None)


def _renewed(
    particles: Particles, new: Array, weights: Array, density: Density, count: int, rng: Generator
) -> Particles | None:
    """`weights` hold all of the new evidence. If that surprises, it is taken in by stages."""
    power = 0.0
    for stage in range(MOST_STAGES):
        step = 1 - power
        if stage or effective_size(weights) < FIT_TO * len(weights):
            step = tempering_step(particles.log_weights, new, step, FIT_TO)
            weights = normalised(particles.log_weights + step * new)
        power = 1 if step == 1 - power else power + step
        points = particles.z.take(systematic(weights, FITTED, rng.random()), axis=1)
        proposal = _around(points)
        z = storable(proposal.transform(normal_rows(len(points) + 1, count, [rng])[0]))
        both = np.concatenate([z, points[:, :: FITTED // CHECKED]], axis=1)
        old, new = density.at(both)[1]
        ratios = old + power * new - proposal.log_density(both)
        particles, new = Particles(z, ratios[:count] - math.log(count), False), new[:count]
        if (peak := ratios[:count].max()) == -math.inf:
            return None
        scaled = np.exp((ratios - peak).clip(-100, 100))
        fresh, mean = scaled[:count], scaled[:count].sum() / count
        # The old points measure the same share, and also see a peak that no fresh draw has met.
        squares = fresh @ fresh / count, mean * scaled[count:].sum() / CHECKED
        if not max(squares) <= mean**2 / KEPT:
            return None
        if power == 1:
            return particles
    return None


def _around(points: Array) -> Mixture:
    """With one more component that reaches far into the prior, where lapses leave a tail."""
    fit = Mixture.slices(points, 3, widen=1.2)
    tail = 4 / 3 * fit.covariances[-1:] + 0.3 * np.eye(len(points))
    return Mixture(
        np.append(0.9 * fit.weights, 0.1),
        np.concatenate([fit.means, fit.means[-1:]]),
        np.concatenate([fit.covariances, tail]),
    )
