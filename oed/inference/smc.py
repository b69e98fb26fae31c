"""Sequential Monte Carlo: reweight particles by new evidence, then resample and move them.

A surprising answer is taken in by adaptive tempering (Chopin and Papaspiliopoulos 2020, ch. 17).
Moving is what keeps the posterior from collapsing onto the points that it started from.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from oed.inference.kernels import Density, layered_shape, move, storable
from oed.inference.normal_fit import CLOSE, MOST_POINTS, NormalFit
from oed.numerics import (
    Array,
    Generator,
    along_a_curve,
    effective_size,
    logsumexp,
    normal_points,
    normalised,
    stream,
    systematic,
)

# Resample below this share of effective particles. One step never goes below the next, or below
# the last once moving has proved hard.
RESAMPLE_BELOW, TEMPER_BELOW, CAREFULLY = 0.5, 0.2, 0.5
# Moving many coordinates costs much, so it waits until this share is effective.
SELDOM_BELOW = 0.36
MOST_STAGES = 200
# A normal fit proposes so much more widely, and must keep this share of its draws effective.
WIDER, KEPT_BY_A_FIT = 1.06, 0.85


class Particles(NamedTuple):
    """Weighted points, [coordinate, point]. The weights sum to the evidence so far."""

    z: Array
    log_weights: Array
    # An exact grid only ever changes its weights.
    exact: bool
    # The posterior's at each point, up to a constant; None where nobody keeps track of it.
    log_density: Array | None = None

    @classmethod
    def of(cls, z: Array) -> "Particles":
        return cls(storable(z), np.full(z.shape[1], -math.log(z.shape[1])), exact=False)

    @property
    def log_evidence(self) -> float:
        return float(logsumexp(self.log_weights))

    @property
    def weights(self) -> Array:
        return normalised(self.log_weights)

    def normal_fit(self) -> NormalFit:
        return NormalFit.of(self.z, self.weights, self.log_density)

    def resampled(self, count: int, rng: Generator) -> Array:
        """Equally weighted points."""
        return self.z[:, systematic(self.weights, count, rng.random())]

    def shuffled(self, count: int, rng: Generator) -> Array:
        """The same in a random order, but with the copies of one point in one half."""
        late = np.arange(count) >= count / 2
        return self.resampled(count, rng)[:, np.argsort(late + rng.random(count))]

    def stratified(self, count: int, rows: list[int], rng: Generator) -> Array:
        """The same, spread evenly over these coordinates."""
        if self.exact:  # A grid is in such an order already, and may be too large to sort often.
            return self.resampled(count, rng)
        weights = self.weights
        order = along_a_curve(self.z[rows], weights)
        return self.z[:, order[systematic(weights[order], count, rng.random())]]


def tempered_update(
    particles: Particles,
    new: Array,
    density: Callable[[], Density],
    seed: tuple[int, ...],
    below: float = RESAMPLE_BELOW,
) -> Particles:
    """The particles after evidence whose log likelihood at its points is `new`.

    `density` is made only if the particles must move.
    """
    updated = particles.log_weights + new
    if particles.exact:
        return Particles(particles.z, updated, exact=True)
    if not 0 < effective_size(normalised(updated)) < below * len(new):
        known = particles.log_density
        return Particles(particles.z, updated, False, None if known is None else known + new)
    z, log_weights, random, target = particles.z, particles.log_weights, stream(*seed), density()
    if (fresh := _from_a_normal_fit(particles, new, target, random)) is not None:
        return fresh
    count, power, hard = len(new), 0.0, False
    usual = mixtures_floor(log_weights, new) if len(target.blocks) > 1 else TEMPER_BELOW
    for stage in range(MOST_STAGES, 0, -1):
        floor = CAREFULLY if hard else usual
        step = 1 - power if stage == 1 else tempering_step(log_weights, new, 1 - power, floor)
        power = 1 if step == 1 - power else power + step
        log_weights = log_weights + step * new
        z = z[:, systematic(normalised(log_weights), count, random.random())]
        z, new, log_density, laboured = move(z, target, power, random)
        hard |= laboured
        log_weights = np.full(count, logsumexp(log_weights) - math.log(count))
        if power == 1:
            break
    if hard and len(target.blocks) == 1:  # Particles that lagged on the way have lost evidence.
        log_weights = np.full(count, _bridged(z, log_density, target, random) - math.log(count))
    return Particles(z, log_weights, False, log_density)


def settled(particles: Particles, density: Density, rng: Generator) -> Particles:
    """Moved to a posterior that is near their own. With one block, its evidence is measured."""
    count, evidence = len(particles.log_weights), particles.log_evidence
    if evidence == -math.inf:
        return particles
    z, _, heights, _ = move(particles.resampled(count, rng), density, 1, rng)
    if not np.isfinite(heights).all():
        return particles._replace(log_weights=np.full(count, -np.inf))
    if len(density.blocks) == 1:
        evidence = _bridged(z, heights, density, rng)
    return Particles(z, np.full(count, evidence - math.log(count)), False, heights)


def _from_a_normal_fit(
    particles: Particles, new: Array, density: Density, rng: Generator
) -> Particles | None:
    """Where the posterior is nearly normal, importance sampling replaces tempering and moves."""
    if particles.log_density is None:
        return None
    z, heights = particles.z[:, :MOST_POINTS], (particles.log_density + new)[:MOST_POINTS]
    before = particles.log_weights[:MOST_POINTS]
    fit = NormalFit.regressed(z, normalised(before + new[:MOST_POINTS]), heights)
    fit = fit or NormalFit.regressed(z, normalised(before), heights)
    if fit is None or fit.misfit > CLOSE:
        return None
    noise = WIDER * normal_points(len(z), len(new), rng)
    z = storable(fit.transform(noise))
    proposal = fit.log_density(noise / WIDER) - len(z) * math.log(WIDER)
    log_density = np.sum(density.at(z)[1], axis=0)
    found = Particles(z, log_density - proposal - math.log(len(new)), False, log_density)
    return found if effective_size(found.weights) > KEPT_BY_A_FIT * len(new) else None


def tempering_step(
    log_weights: Array, new: Array, rest: float, share: float = TEMPER_BELOW
) -> float:
    """How much of the evidence can be taken in at once without losing too many particles."""
    step = rest
    # Points where the evidence is impossible go at any step, so they are left out of the count.
    floor = share * np.isfinite(new).sum()
    while step > 1e-300 and effective_size(normalised(log_weights + step * new)) < floor:
        step *= 0.6
        if step * np.ptp(new[np.isfinite(new)]) < 0.1:
            break
    return step


def mixtures_floor(log_weights: Array, new: Array) -> float:
    """Particles that move block by block lag behind a surprise, unless its steps are small."""
    return TEMPER_BELOW if tempering_step(log_weights, new, 1) == 1 else CAREFULLY


def _bridged(z: Array, heights: Array, density: Density, rng: Generator) -> float:
    """The log evidence by bridge sampling, from half of the points to a fit to the other half."""
    fitted, held_out = np.array_split(rng.permutation(z.shape[1]), 2)
    shape = layered_shape(z[:, fitted], heights[fitted])
    drawn = shape.sample(len(held_out), rng)
    forth = np.sum(density.at(drawn)[1], axis=0) - shape.log_density(drawn)
    back = heights[held_out] - shape.log_density(z[:, held_out])
    return float(logsumexp(forth / 2) - logsumexp(-back / 2))
