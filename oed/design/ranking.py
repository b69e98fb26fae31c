"""Every design's EIG with its standard error, by racing: most draws go to those that may win."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from oed.design.eig import People, expected_gain
from oed.design.information import TIE
from oed.design.latent.source import LatentSource
from oed.design.nested import Estimate, Progress
from oed.design.sampling import REPEATS, Newcomers
from oed.design.search import search
from oed.design.source import Source
from oed.design.weighting import Weighting
from oed.errors import require
from oed.inference.latent.population import Latent
from oed.inference.population import Population, power_of_two
from oed.model.declaration import Declaration
from oed.model.designs import Designs
from oed.model.spaces import Searched
from oed.model.transitions import horizon
from oed.numerics import Array, one_thread, stream
from oed.tables.table import Row

# Predictions that one pass over the designs may spend on being exact.
BUDGET = 1e8
MOST_PARTICIPANTS, MOST_DRAWS = 100_000, 1 << 15
# This many designs may be raised to each level of draws.
RAISED = {-1: 1024, 0: 128, 1: 16, 2: 2}
GOOD_ENOUGH = 2e-4
REPEATED = 24


class Ranking(NamedTuple):
    designs: Designs
    eig: Array
    se: Array
    # Where the draws are too few to measure all of the EIG.
    lower_bound: Array

    def row(self, index: int) -> Row:
        row = {
            "design": self.designs.row(index),
            "eig": float(self.eig[index]),
            "se": float(self.se[index]),
        }
        return row | {"lower_bound": True} if self.lower_bound[index] else row

    def order(self) -> Array:
        """Best first, and ties in the order of the space."""
        order = np.argsort(-self.eig, kind="stable")
        ties = np.cumsum(np.diff(self.eig[order], prepend=np.inf) < -TIE)
        return order[np.lexsort((order, ties))]


def repeated(once: Callable[[int], Estimate]) -> tuple[Estimate, Array]:
    """The mean of independent repeats and its standard error. What is exact is not repeated."""
    first = once(0)
    if first.exact:
        return first, np.zeros(len(first.eig))
    runs = [first, *map(once, range(1, REPEATS))]
    gains, lower = np.array([run.eig for run in runs]), np.array([run.lower_bound for run in runs])
    mean = first._replace(eig=gains.mean(0), lower_bound=lower.mean(0) >= 0.5)
    return mean, np.hypot(gains.std(0, ddof=1) / math.sqrt(REPEATS), first.lasting_error)


@dataclass(frozen=True)
class Ranker:
    """Scores designs that are shown once to each of `participants` new people."""

    population: Population
    participants: int = 1
    weighting: Weighting | None = None
    seed: int = 0
    progress: Progress | None = None

    def __post_init__(self) -> None:
        require(
            self.participants % 1 == 0 and 1 <= self.participants <= MOST_PARTICIPANTS,
            f"participants must be from 1 to {MOST_PARTICIPANTS:,}, not {self.participants}",
        )

    @property
    def study(self) -> Declaration:
        return self.population.study

    def source(self, level: int, repeat: int, designs: int, marks: bool = True) -> Source:
        """Each level has four times the draws of the last."""
        size = min(max(16, power_of_two(1024 * self.study.effort * 4**level)), MOST_DRAWS)
        if isinstance(self.population, Latent):
            return LatentSource.of_newcomers(self.population, size, (self.seed, size, repeat))
        allowance = min(1 << 21, BUDGET * self.study.effort / designs)
        if horizon(self.study):  # Each draw is then followed along hundreds of futures.
            size, allowance = min(max(16, size // 16), 512), 1024
        return Newcomers(self.population, size, allowance, self.seed, repeat, marks)

    @one_thread()
    def once(
        self,
        designs: Designs,
        index: Array | None,
        source: Source,
        progress: Progress | None = None,
    ) -> Estimate:
        people = int(self.participants)
        return expected_gain(
            source, designs, people, self.weighting, among=index, progress=progress
        )

    def estimate(
        self, designs: Designs, index: Array, level: int, progress: Progress | None = None
    ) -> tuple[Estimate, Array]:
        """EIG and its standard error for some of the designs."""

        def once(repeat: int) -> Estimate:
            report = progress and (lambda done: progress((repeat + done) / REPEATS))
            return self.once(designs, index, self.source(level, repeat, len(index)), report)

        return repeated(once)

    @one_thread()
    def worth(self, designs: Designs, people: People) -> tuple[Estimate, Array]:
        """The same for all of the designs together, with so many people for each."""
        return repeated(
            lambda repeat: expected_gain(self.source(1, repeat, 1), designs, people, self.weighting)
        )

    def rank(self, designs: Designs | None = None, highest_level: int = 2) -> Ranking:
        if designs is None:
            designs = self._candidates()
        first = self.first_level(len(designs))
        (eig, lower, _, _, quadratic), se = self._survey(designs, first)
        levels, left = np.full(len(designs), first), dict(RAISED)
        if quadratic:
            left |= {1: RAISED[1] // 4, 2: 0}
        # A design is safely behind only by the usual error: its own rests on few repeats.
        usual = np.full(len(designs), np.median(se))
        moved = np.zeros(len(designs))
        for _ in range(3 * len(RAISED)):
            margin = 3 * np.maximum(se, usual)
            unsure = lower | (np.maximum(se, moved) > GOOD_ENOUGH * np.maximum(1, 5 * eig))
            contenders = unsure & (eig + margin >= (eig - margin).max()) & (levels < highest_level)
            open_levels = [level for level in np.unique(levels[contenders]) if left[level + 1]]
            if not open_levels:
                break
            level = int(open_levels[0]) + 1
            raised = np.flatnonzero(contenders & (levels == level - 1))
            # Half of the allowance is held back for designs that overtake the ones just raised.
            raised = np.sort(raised[np.argsort(-eig[raised])[: (left[level] + 1) // 2]])
            before = eig[raised]
            (eig[raised], lower[raised], *_), se[raised] = self.estimate(designs, raised, level)
            moved[raised], levels[raised], usual[raised] = abs(eig[raised] - before) / 3, level, 0
            left[level] -= len(raised)
        return Ranking(designs, eig, se, lower)

    def _survey(self, designs: Designs, level: int) -> tuple[Estimate, Array]:
        """A first estimate for every design. Of many, a sample is repeated to measure the error.

        Evenly spread draws converge so fast that one long run beats several short ones.
        """
        count, everyone = len(designs), np.arange(len(designs))
        if count <= 2 * REPEATED:
            return self.estimate(designs, everyone, level, self.progress)
        found = self.once(designs, everyone, self.source(level, 0, count), self.progress)
        if found.exact:
            return found, np.zeros(count)
        sample = np.sort(stream(self.seed).choice(count, REPEATED, replace=False))
        again = [
            self.once(designs, sample, self.source(level, r, count)) for r in range(1, REPEATS)
        ]
        runs = np.array([found.eig[sample], *(run.eig for run in again)])
        return found, np.hypot(_error_by_level(found.eig, runs), found.lasting_error)

    @staticmethod
    def first_level(count: int) -> int:
        return 0 if count <= 1 << 13 else -1 if count <= 1 << 17 else -2

    def _candidates(self) -> Designs:
        space = self.study.space
        if not isinstance(space, Searched):
            return space.designs

        def score(designs: Designs) -> Array:
            return self.once(designs, None, self.source(0, 0, 1024)).eig

        return Designs.of(
            search(space, score, score, 48, space.points[:, :0], stream(self.seed))[0]
        )


def _error_by_level(eig: Array, runs: Array) -> Array:
    """One run's error at each EIG, from repeated runs [repeat, design] of a sample of designs."""
    quarters = runs.mean(0).argsort().reshape(4, -1)
    levels = np.log(runs.mean(0)[quarters].mean(1) + TIE)
    spreads = np.log(runs.var(0, ddof=1)[quarters].mean(1) + TIE**2) / 2
    # Below the sample's range, the error goes on shrinking with the EIG as it does within it.
    slope = np.clip((spreads[-1] - spreads[0]) / (levels[-1] - levels[0] + TIE), 0, 1)
    logs = np.log(eig + TIE)
    return np.exp(np.interp(logs, levels, spreads) + slope * np.minimum(logs - levels[0], 0))
