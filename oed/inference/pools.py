"""MCMC moves for a mixture of models that recycle their proposals.

A move would compute everyone's likelihood at thousands of new points. But each model's few shared
coordinates change far more slowly than all models' together, so one pool of points for each model,
with a table of everyone's likelihoods there, serves several moves. A move is then only
sums over that table.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from oed.inference.disk_cache import DiskCache, Kept
from oed.inference.kernels import FEWEST_MOVES, MOVED_SHARE, storable
from oed.inference.marginal_likelihood import Likelihoods, log_likelihoods
from oed.inference.mixture import Mixture
from oed.numerics import (
    LOG_ZERO,
    Array,
    Generator,
    effective_size,
    normal_points,
    normalised,
    systematic,
)

# A pool is renewed once under this share of its points is effective.
WORN = 0.35
MOST_OFFERS, MOST_POOLS = 16, 5
# The block of the shares' own coordinates.
SHARES = -1
# A table is in pages of so many people, and only the first few pages stay in memory.
PAGE, PAGES_IN_MEMORY = 256, 4
# In nats: single precision holds a likelihood within this of the person's typical one. Someone
# who never comes within the second cannot be put in a table.
SAFE, NEAR = 60, 40


@dataclass(frozen=True, eq=False)
class Pool:
    """One model's points [coordinate, point]: those to offer, and then the particles' own."""

    points: Array
    # The log density that those to offer were drawn from.
    log_proposal: Array

    @classmethod
    def around(cls, z: Array, rng: Generator) -> tuple["Pool", Array]:
        """From equally weighted particles; with their places in it."""
        if not len(z):
            return cls(z[:, :1], np.zeros(1)), np.zeros(z.shape[1], dtype=int)
        shape, (own, places) = _shape(z), np.unique(z, axis=1, return_inverse=True)
        drawn = storable(shape.transform(normal_points(len(z) + 1, z.shape[1], rng)))
        return cls(np.hstack([drawn, own]), shape.log_density(drawn)), places + z.shape[1]

    def offers(self, places: Array) -> tuple[Array, Array]:
        """As if from a mixture fitted to these particles: the chance of offering each point, and
        for all points the log of their prior over that mixture.
        """
        logs = _shape(self.points[:, places]).log_density(self.points)
        chances = normalised(logs[: len(self.log_proposal)] - self.log_proposal)
        return chances, -(self.points**2).sum(0) / 2 - logs

    def worn(self, places: Array) -> bool:
        if not len(self.points):
            return False
        return effective_size(self.offers(places)[0]) < WORN * len(self.log_proposal)


Pools = tuple[Pool, ...]


class Table:
    """People's likelihoods at each model's pool, as multiples of their own typical one."""

    def __init__(self, pools: Pools) -> None:
        self._pools, self._disk = pools, DiskCache()
        self._starts = np.cumsum([0, *(pool.points.shape[1] for pool in pools)])
        self._pages: list[Kept] = []  # [point, person]
        self._typical: list[float] = []
        # The people who lie too far from every point.
        self._outliers: list[int] = []

    def __len__(self) -> int:
        return len(self._typical)

    def holds(self, position: int) -> bool:
        """Whether everyone up to this person has been given their due."""
        return not self._outliers or self._outliers[0] > position

    def extend(self, people: Sequence[Likelihoods], other: "Table | None") -> None:
        """With the people who come next. What the `other` has for the same pool is copied."""
        while people:
            if not (first := len(self) % PAGE):
                self._pages.append(np.zeros((self._starts[-1], PAGE), np.float32))
            some, people = people[: PAGE - first], people[PAGE - first :]
            typical = np.array([max(own.level for own in person) for person in some]).clip(LOG_ZERO)
            page = np.asarray(self._pages[-1])
            columns = page[:, first : first + len(some)]
            for index, (pool, own) in enumerate(
                zip(self._pools, zip(*some, strict=True), strict=True)
            ):
                known = (
                    other._known(index, pool, len(self))[:, : len(some)] if other else page[:, :0]
                )
                rows, count = self._rows(index, columns), known.shape[1]
                if count:
                    rows[:, :count] = known
                logs = log_likelihoods(own[count:], pool.points) - typical[count:, None]
                rows[:, count:] = (
                    np.exp(logs.clip(-SAFE, SAFE), dtype=np.float32) * (logs > -np.inf)
                ).T
            self._outliers += (
                len(self) + np.flatnonzero(columns.max(0) < math.exp(-NEAR))
            ).tolist()
            self._typical += typical.tolist()
            if not len(self) % PAGE and len(self._pages) > PAGES_IN_MEMORY:
                self._pages[-1] = self._disk.put(page)

    def _rows(self, index: int, page: Array) -> Array:
        return page[self._starts[index] : self._starts[index + 1]]

    def _known(self, index: int, pool: Pool, first: int) -> Array:
        """A model's rows from this person to the end of their page."""
        if pool is not self._pools[index] or first >= len(self):
            return np.empty((0, 0))
        page = np.asarray(self._pages[first // PAGE])
        return self._rows(index, page)[:, first % PAGE :][:, : len(self) - first]

    def keep_only(self, people: int) -> None:
        if people < len(self):
            self._outliers = [at for at in self._outliers if at < people]
            del self._typical[people:], self._pages[math.ceil(people / PAGE) :]
            if people % PAGE:
                self._pages[-1] = page = np.array(self._pages[-1])
                page[:, people % PAGE :] = 0
            self._disk.wipe()

    def likelihoods(self, person: int, places: Array) -> tuple[Array, float]:
        """One person's, [model, particle]; and the log of the factor that they lack."""
        column = np.asarray(self._pages[person // PAGE])[:, person % PAGE]
        return column.take(places + self._starts[:-1, None]), self._typical[person]

    def total(self, people: int, places: Array, shares: Array) -> Array:
        """The first people's log likelihood at each particle, up to a constant."""
        from scipy.sparse import csr_array

        (models, count), starts = places.shape, self._starts
        rows = shares.T.astype(np.float32).ravel(), (places.T + starts[:-1]).ravel()
        mixing = csr_array((*rows, models * np.arange(count + 1)), (count, starts[-1]))
        total = np.zeros(count)
        with np.errstate(divide="ignore"):
            for first in range(0, people, PAGE):
                mixed = (mixing @ np.asarray(self._pages[first // PAGE]))[:, : people - first]
                total += np.einsum("zp->z", np.log(mixed, out=mixed))
        return total


class Chains:
    """Equally weighted particles: each model's places in its pool, and the shares' coordinates."""

    def __init__(self, pools: Pools, places: Array, sticks: Array) -> None:
        self.pools, self.places, self.sticks = pools, places, sticks

    @classmethod
    def around(cls, blocks: Sequence[Array], sticks: Array, rng: Generator) -> "Chains":
        pools, places = zip(*(Pool.around(z, rng) for z in blocks), strict=True)
        return cls(pools, np.array(places), sticks)

    @property
    def z(self) -> Array:
        each = zip(self.pools, self.places, strict=True)
        return np.vstack([*(pool.points[:, own] for pool, own in each), self.sticks])

    def renew(self, models: Collection[int], rng: Generator) -> None:
        pools = list(self.pools)
        for at in sorted(models):
            pools[at], self.places[at] = Pool.around(pools[at].points[:, self.places[at]], rng)
        self.pools = tuple(pools)

    def move(self, density: Callable[["Chains"], Array], rng: Generator) -> bool:
        """Whether it succeeded, if need be with new pools. `density` is the log likelihood."""
        each = enumerate(zip(self.pools, self.places, strict=True))
        self.renew([at for at, (pool, own) in each if pool.worn(own)], rng)
        blocks = [at for at, pool in enumerate(self.pools) if len(pool.points)]
        moved = {block: np.zeros(self.places.shape[1], dtype=bool) for block in (*blocks, SHARES)}
        for attempt in range(MOST_POOLS):
            if attempt:
                self.renew(moved.keys() - {SHARES}, rng)
            self._settle(density, moved, rng)
            if not moved:
                return True
        return False

    def _settle(
        self, density: Callable[["Chains"], Array], moved: dict[int, Array], rng: Generator
    ) -> None:
        """Independent Metropolis-Hastings. A block leaves `moved` once enough particles have."""
        offers = {at: self.pools[at].offers(self.places[at]) for at in moved if at != SHARES}
        heights, shape, count = density(self), _shape(self.sticks), self.places.shape[1]
        for turn in range(1, MOST_OFFERS + 1):
            for block in list(moved):
                proposed = Chains(self.pools, self.places.copy(), self.sticks)
                if block == SHARES:
                    proposed.sticks = storable(shape.sample(count, rng))
                    both = proposed.sticks, self.sticks
                    new, old = (-(z * z).sum(0) / 2 - shape.log_density(z) for z in both)
                else:
                    chances, ratios = offers[block]
                    proposed.places[block] = rng.permutation(
                        systematic(chances, count, rng.random())
                    )
                    new, old = ratios[proposed.places[block]], ratios[self.places[block]]
                found = density(proposed)
                accept = found + new + rng.standard_exponential(count) > heights + old
                np.copyto(heights, found, where=accept)
                np.copyto(self.places, proposed.places, where=accept)
                np.copyto(self.sticks, proposed.sticks, where=accept)
                moved[block] |= accept
                if turn >= FEWEST_MOVES and moved[block].mean() >= MOVED_SHARE:
                    del moved[block]


def _shape(points: Array) -> Mixture:
    return Mixture.slices(points, 3, widen=1.3)
