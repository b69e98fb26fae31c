"""Each person's posterior from all their answers at once, as weighted draws with its evidence.

This is adaptive importance sampling, for a batch of people side by side.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oed.inference.batches import Batch, in_groups
from oed.inference.kernels import Density
from oed.inference.likelihood import History
from oed.inference.mixture import Mixture
from oed.inference.smc import Particles, tempered_update
from oed.model.declaration import Declaration
from oed.model.models import Model
from oed.model.parameters import grid_of, values_of
from oed.numerics import (
    LOG_ZERO,
    Array,
    Generator,
    chunks,
    effective_sizes,
    normal_rows,
    normalised,
    picked_rows,
    systematic_rows,
)

# Few draws find the posterior, in up to so many rounds, and many then measure it, up to so often.
FINDING, ROUNDS, MEASURING, TRIES = 512, 4, 2048, 5
# A proposal is fitted to so many equally weighted points.
FITTED = 256
# People who need many draws each are taken a few at a time: so many draws together.
MOST_DRAWS = 1 << 16
# The share of the draws that must count. With fewer, the next and slower way is tried.
FROM_THE_PRIOR, FROM_A_FIT = 0.1, 0.2
# A site's errors add up over people.
FOR_A_SITE = 0.6
# With no more answers than this, the prior's own draws are worth a try.
FEW_ANSWERS = 16


class Proposed(NamedTuple):
    """Draws [..., coordinate, draw] of one person or of several. Any run of them stands for all."""

    z: Array
    # They sum to the evidence.
    log_weights: Array
    log_prior: Array
    log_likelihood: Array
    # The weights before the likelihood, which may be 0.
    log_prior_weights: Array

    @classmethod
    def stack(cls, people: Sequence["Proposed"]) -> "Proposed":
        return cls(*map(np.array, zip(*people, strict=True)))

    def of(self, people: int | Array) -> "Proposed":
        return Proposed(*(part[people] for part in self))

    def particles(self, exact: bool = False) -> Particles:
        return Particles(self.z, self.log_weights, exact, self.log_prior + self.log_likelihood)


def own_posterior(
    study: Declaration, model: Model, history: History, rng: Generator, prior: Mixture | None = None
) -> Particles:
    (found,) = own_posteriors(Batch(study, [history]), model, [rng], [prior])
    return found.particles(model.parameters.on_grid)


def own_posteriors(
    batch: Batch,
    model: Model,
    rngs: Sequence[Generator],
    priors: Sequence[Mixture | None],
    starts: Sequence[Particles | None] = (),
    known: Sequence[Array] = (),
    least: int = MEASURING // 2,
) -> list[Proposed]:
    """Over the coordinates of `priors`; by default the active ones, which are standard normal.

    `starts` are earlier guesses. `known` coordinates come before those, and stay as they are.
    Nobody gets fewer draws than `least`.
    """
    parameters = model.parameters
    if parameters.on_grid:
        return _on_a_grid(batch, model)
    standard = Mixture.standard(len(parameters.active))
    few = [sum(len(given.codes) for given in own) <= FEW_ANSWERS for own in batch.histories]
    counts = [
        MEASURING
        * (8 if short and not parameters.shared_size else 1)
        // (2 if prior and len(parameters.active) <= 3 else 1)
        for short, prior in zip(few, priors, strict=True)
    ]
    counts = [max(count, least) for count in counts]

    def sampled(people: list[int]) -> list[Proposed]:
        stacked = Mixture.stack([priors[at] or standard for at in people])
        sampler = _Sampler(batch, model, np.array(people), rngs, stacked, known)
        guesses = [starts[at] if starts else None for at in people]
        return sampler.run(counts[people[0]], least, np.array(few)[people], guesses)

    turns = [at * count // MOST_DRAWS for at, count in enumerate(counts)]
    sizes = [len((prior or standard).weights) for prior in priors]
    return in_groups(list(zip(counts, turns, sizes, strict=True)), sampled)


def _on_a_grid(batch: Batch, model: Model) -> list[Proposed]:
    (u, log_prior), priors, found = grid_of(model.parameters.active), model.parameters.active, []
    values, count = values_of(priors, u), len(log_prior)
    for part in chunks(len(batch), count):
        people = np.arange(part.start, part.stop)
        theirs = {name: np.broadcast_to(v, (len(people), count)) for name, v in values.items()}
        logs = batch.total(model, theirs, people, count)
        found += [Proposed(u, log_prior + own, log_prior, own, log_prior) for own in logs]
    return found


class _Sampler:
    """For the `people` of a batch. Its `rows` are positions among those."""

    def __init__(
        self,
        batch: Batch,
        model: Model,
        people: Array,
        rngs: Sequence[Generator],
        priors: Mixture,
        known: Sequence[Array],
    ) -> None:
        self._batch, self._model, self._people = batch, model, people
        self._rngs, self._priors, self._known = [rngs[at] for at in people], priors, known
        # Where each person's posterior has been found to lie.
        self._near = np.empty((len(people), priors.means.shape[-1], FITTED))
        self._best: dict[int, Proposed] = {}
        # The draws and log weights that each person's next proposal follows from.
        self._seen: list[list[tuple[Array, Array]]] = [[] for _ in people]

    def run(
        self, count: int, least: int, few: Array, starts: Sequence[Particles | None]
    ) -> list[Proposed]:
        rows = np.arange(len(few))
        if guessed := [row for row, start in enumerate(starts) if start]:
            self._near[guessed] = [
                s.resampled(FITTED, self._rngs[r]) for r, s in enumerate(starts) if s
            ]
            tried = np.array(guessed)
            rows = np.setdiff1d(rows, tried[self._measure(tried, least) > 0.25])
        if len(rows):
            self._from_scratch(rows, count, few[rows])
        return [self._best[row] for row in range(len(few))]

    def _from_scratch(self, rows: Array, count: int, few: Array) -> None:
        _, shares = self._tried(rows, max(FINDING, count // 8), near=False)
        enough = FOR_A_SITE if self._model.parameters.populations else FROM_THE_PRIOR
        # Where nothing was possible, more of the prior's draws may yet find something.
        plain = few & (shares > enough) | (shares == 0)
        self._find(rows[~plain], shares[~plain])
        shares[plain] = self._measure(rows[plain], count, near=False)
        shares[~plain] = self._measure(rows[~plain], count)
        poor = rows[np.where(plain, (shares > 0) & (shares < enough / 2), shares < FROM_A_FIT)]
        for _ in range(TRIES - 1):
            self._close_in(poor)
            poor = poor[self._measure(poor, count) < FROM_A_FIT]
        for row in poor.tolist():
            self._by_moves(row, count)

    def _find(self, rows: Array, shares: Array) -> None:
        """Each round narrows the draws by about the same factor."""
        rounds = ROUNDS + 2 * np.frexp(self._batch.lengths[self._people] // 64)[1]
        while len(rows):
            self._close_in(rows)
            rounds -= 1
            if len(rows := rows[(shares < FROM_A_FIT) & (rounds[rows] > 0)]):
                _, shares = self._tried(rows, FINDING)

    def _close_in(self, rows: Array) -> None:
        seen = [
            [np.concatenate(parts, -1) for parts in zip(*self._seen[row], strict=True)]
            for row in rows.tolist()
        ]

        def fit(some: list[int]) -> list[Array]:
            z, log_weights = map(np.array, zip(*(seen[at] for at in some), strict=True))
            offsets = np.array([self._rngs[rows[at]].random() for at in some])
            weights = normalised(_levelled(z, log_weights))
            return list(picked_rows(z, systematic_rows(weights, FITTED, offsets)))

        if seen:
            self._near[rows] = in_groups([len(own) for _, own in seen], fit)

    def _measure(self, rows: Array, count: int, near: bool = True) -> Array:
        """Keeps the draws, and gives the share of each person's that is effective."""
        if not len(rows):
            return np.empty(0)
        found, shares = self._tried(rows, count, near)
        self._best |= zip(rows.tolist(), map(Proposed._make, zip(*found, strict=True)), strict=True)
        return shares

    def _tried(self, rows: Array, count: int, near: bool = True) -> tuple[Proposed, Array]:
        found = self._drawn(rows, count, near)
        shares = effective_sizes(found.log_weights) / count
        for row, share, z, weights in zip(rows.tolist(), shares, *found[:2], strict=True):
            # A poor round keeps the one before, so that a peak which that had hit is not lost.
            self._seen[row] = [*self._seen[row][-1:] * int(share < FROM_A_FIT), (z, weights)]
        return found, shares

    def _drawn(self, rows: Array, count: int, near: bool = True) -> Proposed:
        priors, rngs = self._priors[rows], [self._rngs[row] for row in rows.tolist()]
        proposals = around(self._near[rows], priors) if near else priors
        u = proposals.transform(normal_rows(self._near.shape[1] + 1, count, rngs))
        likelihood, before = self._log_likelihood(rows, u), priors.log_density(u)
        offered = proposals.log_density(u) if near else before
        log_weights = before - offered - math.log(count)
        return Proposed(u, log_weights + likelihood, before, likelihood, log_weights)

    def _log_likelihood(self, rows: Array, u: Array) -> Array:
        known = [np.broadcast_to(each, u[:, 0].shape) for each in self._known]
        values = values_of(self._model.parameters.active, [*known, *u.swapaxes(0, 1)])
        return self._batch.total(self._model, values, self._people[rows], u.shape[-1])

    def _by_moves(self, row: int, count: int) -> None:
        """A posterior that a few Gaussians fit badly is found by particles that move."""
        rows, prior, rng = np.array([row]), self._priors[row], self._rngs[row]
        density = Density.whole(
            lambda u: (prior.log_density(u), self._log_likelihood(rows, u[None])[0])
        )

        def moved(count: int) -> Proposed:
            start, seed = self._drawn(rows, count, near=False).of(0), (int(rng.integers(1 << 62)),)
            if start.log_weights.max() == -np.inf:
                return self._best[row]
            known = Particles.of(start.z)._replace(log_density=start.log_prior)
            z, weights, _, heights = tempered_update(
                known, start.log_likelihood, lambda: density, seed
            )
            assert heights is not None
            before, order = prior.log_density(z), rng.permutation(count)
            parts = z, weights, before, heights - before, weights - heights + before
            return Proposed(*(part[..., order] for part in parts))

        self._near[row] = moved(FINDING).particles().resampled(FITTED, rng)
        if self._measure(rows, count)[0] <= FROM_A_FIT / 2:
            self._best[row] = moved(MEASURING)


def _levelled(z: Array, log_weights: Array) -> Array:
    """With the highest cut down alike, so that enough count for a fit (Koblents and Míguez 2015).

    Where too few are possible, the nearest of the others make up the number.
    """
    count = math.comb(z.shape[1] + 2, 2) + 2
    if not (possible := log_weights > LOG_ZERO).all():
        gaps = z - picked_rows(z, log_weights.argmax(1, keepdims=True))
        log_weights = np.where(possible, log_weights, -1e12 * (1 + (gaps**2).sum(1)))
    return np.minimum(log_weights, np.partition(log_weights, -count)[:, -count, None])


def around(points: Array, prior: Mixture) -> Mixture:
    """A proposal for equally weighted points. The prior's share bounds every weight."""
    return Mixture.slices(points, 4, widen=1.5).blended(prior, 0.05)
