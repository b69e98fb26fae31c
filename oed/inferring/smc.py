"""Sequential Monte Carlo: reweight particles by new evidence, then resample and move them.

Moving is what keeps the posterior from collapsing onto the points that it started from.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from oed.inferring.mixture import Mixture
from oed.numerics import Array, Generator, effective_size, logsumexp, normalised, stream, systematic

# Resample below this share of effective particles; never let one step go below the next.
RESAMPLE_BELOW, TEMPER_BELOW = 0.5, 0.2
# Moves go on until this share of the particles has moved, within these limits.
MOVED_SHARE, FEWEST_MOVES, MOST_MOVES = 0.8, 2, 30
MOST_STAGES = 200
# Particles move in batches whose parts hold this many numbers, but never fewer at once than this.
BATCH_NUMBERS, SMALLEST_BATCH = 1 << 21, 64


class Cloud(NamedTuple):
    """Weighted points, [coordinate, point]. The weights sum to the evidence so far."""

    z: Array
    log_weights: Array
    # An exact grid only ever changes its weights.
    exact: bool

    @classmethod
    def of(cls, z: Array) -> "Cloud":
        return cls(_storable(z), np.full(z.shape[1], -math.log(z.shape[1])), exact=False)

    @property
    def log_evidence(self) -> float:
        return float(logsumexp(self.log_weights))

    @property
    def weights(self) -> Array:
        return normalised(self.log_weights)

    def resampled(self, count: int, rng: Generator) -> Array:
        """Equally weighted points."""
        return self.z[:, systematic(self.weights, count, rng.random())]


class Density(NamedTuple):
    """The posterior that moves must preserve, in blocks of coordinates that move separately.

    `part(block, z)` is whatever depends on that block's coordinates, with points on its last
    axis. `combine(parts)` gives the log density before the new evidence, and that of the evidence.
    """

    blocks: Sequence[slice]
    part: Callable[[int, Array], Array]
    combine: Callable[[list[Array]], Sequence[Array]]
    # How many numbers the parts hold for each point.
    width: int = 1

    @classmethod
    def whole(cls, both: Callable[[Array], Sequence[Array]]) -> "Density":
        return cls([slice(None)], lambda _, z: np.array(both(z)), lambda parts: list(parts[0]))

    def at(self, z: Array) -> tuple[list[Array], Sequence[Array]]:
        parts = [self.part(index, z[block]) for index, block in enumerate(self.blocks)]
        return parts, self.combine(parts)


def absorb(
    cloud: Cloud, new: Array, density: Callable[[], Density], seed: tuple[int, ...]
) -> Cloud:
    """The cloud after evidence whose log likelihood at its points is `new`.

    `density` is made only if the particles must move.
    """
    updated = cloud.log_weights + new
    if cloud.exact:
        return Cloud(cloud.z, updated, exact=True)
    if not 0 < effective_size(normalised(updated)) < RESAMPLE_BELOW * len(new):
        return Cloud(cloud.z, updated, exact=False)
    z, log_weights, random, target = cloud.z, cloud.log_weights, stream(*seed), density()
    count, power = len(new), 0.0
    for stage in range(MOST_STAGES, 0, -1):
        step = 1 - power if stage == 1 else tempering_step(log_weights, new, 1 - power)
        power = 1 if step == 1 - power else power + step
        log_weights = log_weights + step * new
        chosen = systematic(normalised(log_weights), count, random.random())
        z, new = _move(z[:, chosen], target, power, random)
        log_weights = np.full(count, logsumexp(log_weights) - math.log(count))
        if power == 1:
            break
    return Cloud(z, log_weights, exact=False)


def tempering_step(log_weights: Array, new: Array, rest: float) -> float:
    """How much of the evidence can be taken in at once without losing too many particles."""
    step = rest
    # Points where the evidence is impossible go at any step, so they are left out of the count.
    floor = TEMPER_BELOW * np.isfinite(new).sum()
    while step > 1e-300 and effective_size(normalised(log_weights + step * new)) < floor:
        step *= 0.6
        if step * np.ptp(new[np.isfinite(new)]) < 0.1:
            break
    return step


def _move(z: Array, density: Density, power: float, rng: Generator) -> tuple[Array, Array]:
    """Metropolis-Hastings moves. Returns the points and the new evidence's log likelihood there."""
    shapes = {
        index: Mixture.slices(z[block], 1 if size > 8 else 3, widen=1.5)
        for index, block in enumerate(density.blocks)
        if (size := len(z[block]))
    }
    batches = math.ceil(z.shape[1] / max(SMALLEST_BATCH, BATCH_NUMBERS // density.width))
    # Resampling puts copies side by side, so a batch takes points from all along.
    new = np.empty(z.shape[1])
    for first in range(batches):
        batch = slice(first, None, batches)
        new[batch] = _move_batch(z[:, batch], shapes, density, power, rng)
    return z, new


def _move_batch(
    z: Array, shapes: Mapping[int, Mixture], density: Density, power: float, rng: Generator
) -> Array:
    """Moves `z` in place, one block after another, with proposals from each block's shape."""
    count = z.shape[1]
    parts, (old, new) = density.at(z)
    current = old + power * new
    for index, shape in shapes.items():
        points = z[density.blocks[index]]
        at_points = shape.log_density(points)
        moved = np.zeros(count, dtype=bool)
        independent = True
        for move in range(1, MOST_MOVES + 1):
            proposed = _storable(shape.sample(count, rng) if independent else _walk(points, rng))
            at_proposed = shape.log_density(proposed)
            part = density.part(index, proposed)
            old, proposed_new = density.combine([*parts[:index], part, *parts[index + 1 :]])
            candidate = old + power * proposed_new
            bar = current + (at_proposed - at_points if independent else 0)
            accept = candidate + rng.standard_exponential(count) > bar
            for kept, offered in (
                (points, proposed),
                (at_points, at_proposed),
                (parts[index], part),
                (new, proposed_new),
                (current, candidate),
            ):
                np.copyto(kept, offered, where=accept)
            # A short step leaves a particle near its copies, so only some of those count.
            moved |= accept if independent else accept & (rng.random(count) < 0.5)
            if move >= FEWEST_MOVES and np.count_nonzero(moved) >= MOVED_SHARE * count:
                break
            # Where the fitted shape misses the posterior's, take turns with local steps.
            independent = not independent or np.count_nonzero(accept) > 0.3 * count
    return new


def _walk(points: Array, rng: Generator) -> Array:
    """Differential evolution: the gaps between particles have the posterior's own scales."""
    count = points.shape[1]
    first, second = rng.integers(count, size=(2, count))
    scale = 10 ** rng.uniform(-1.3, 0, count)
    jitter = 1e-6 * rng.standard_normal(points.shape)
    return points + scale * (points[:, first] - points[:, second]) + jitter


def _storable(z: Array) -> Array:
    """Rounded to single precision, so that a checkpoint is small and loses nothing."""
    return z.astype(np.float32).astype(float)
