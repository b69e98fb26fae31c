"""Nested Monte Carlo: EIG from the likelihood of each outcome at each posterior draw.

Outcomes and listed values are summed exactly wherever that is affordable.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oed.caching import remembered
from oed.design.draws import PosteriorDraws
from oed.design.information import (
    MOST_COUNT_VECTORS,
    Groups,
    LikelihoodTable,
    count_vectors,
    one_persons_gain,
    sampled_gain,
    summed_gain,
)
from oed.design.likelihood_tables import MOST_COMBINATIONS, Tabulator
from oed.design.sampled_outcomes import SampledOutcomes
from oed.design.sampled_target import SampledTarget
from oed.design.source import Source
from oed.design.table_cache import TableCache, keeps
from oed.design.target import Target
from oed.design.weighting import Weighting
from oed.inference.population import power_of_two
from oed.model.consistency import predicts_exactly
from oed.model.designs import Designs
from oed.numerics import Array, stream

Progress = Callable[[float], None]
# A gain below this is what rounding leaves of none.
ROUNDING = 1e-14
# Responses must leave so many draws in play for a nuisance to be integrated out.
FEWEST_LEFT = 50
# So many sampled responses show which directions of the target a design bears on.
TURNING_OUTCOMES = 128


class Estimate(NamedTuple):
    """The EIG of some designs, from one set of draws."""

    eig: Array
    # Where the draws are too few to measure all of it.
    lower_bound: Array
    # The standard error that comes from the particles, and so is the same in every repeat.
    lasting_error: Array
    exact: bool = False
    # Sampled draws times sampled responses take sixteen times as long at each level.
    quadratic: bool = False

    @classmethod
    def of(cls, eig: Array, exact: bool = False) -> "Estimate":
        return cls(eig, np.zeros(len(eig), dtype=bool), np.zeros(len(eig)), exact)


class Nested:
    """What people tell about the target of one set of draws."""

    def __init__(self, source: Source, draws: PosteriorDraws, weighting: Weighting | None) -> None:
        self._source, self.draws, self._weighting = source, draws, weighting
        target = draws.target
        self._sampled = target if isinstance(target, SampledTarget) else None
        # What is learned about everything shows whether the draws are enough for a part of it.
        checked = self._sampled and (source.marks or self._sampled.layout.has_parameters)
        self._whole = replace(draws, target=Target()) if checked and not weighting else None

    def each(
        self, designs: Designs, index: Array, sizes: Sequence[int], progress: Progress | None = None
    ) -> list[tuple[Estimate, Array]]:
        """For each number of people, the largest first: every design's EIG and its noise floor."""
        tabulator = self.tabulator(sizes[0])
        gains, wholes = np.zeros((2, len(sizes), len(index)))
        understated, exact, done = np.zeros(len(index), dtype=bool), True, 0
        for positions, found in self._pieces(tabulator, designs, index):
            for row, people in enumerate(sizes):
                simulated = isinstance(found, SampledOutcomes) and (
                    people == 1 or not self._weighting
                )
                piece = found if simulated else tabulator.table(found)
                for rows, part, about, missed in self._turned(piece):
                    # Slices are quicker than positions.
                    at = rows if len(positions) == len(index) else positions[rows]
                    values, low, summed = self._gains(tabulator, part, self._asked(about), people)
                    gains[row, at], wholes[row, at] = values[0], values[-1]
                    understated[at] |= low | missed
                    exact &= summed
            done += len(positions)
            if progress:
                progress(done / len(index))
        nested = any(part.inner_sampled for part in self.draws.parts)
        quadratic = not (exact and (self.draws.fixed or (sizes[0] == 1 and not nested)))
        return [
            self._judged(gain, whole, understated, exact, quadratic)
            for gain, whole in zip(gains, wholes, strict=True)
        ]

    def mixed(self, designs: Designs, counts: Array) -> tuple[Estimate, Array]:
        """The same for all the designs together, with so many people for each."""
        groups = [
            (table, int(n)) for table, n in zip(self.tables(designs), counts, strict=True) if n
        ]
        about, missed = self.turned_to([table.p[0] for table, _ in groups])
        gains, summed = self.together(groups, self._asked(about))
        understated = np.array([missed or any(table.understated for table, _ in groups)])
        return self._judged(gains[0], gains[-1], understated, summed, quadratic=True)

    def _asked(self, about: PosteriorDraws) -> list[PosteriorDraws]:
        return [about, self._whole] if self._whole else [about]

    def turned_to(self, tables: Sequence[Array] | Array) -> tuple[PosteriorDraws, bool]:
        """The draws with their target's bins fitted to these tables, and if those miss much."""
        if not self._turns:
            return self.draws, False
        assert self._sampled
        draws = self.draws
        target, missed = self._sampled.turned(np.concatenate(tables), draws.weights, draws.models)
        return replace(draws, target=target), missed

    @property
    def _turns(self) -> bool:
        return bool(
            self._sampled and len(self._sampled.layout.scores) > 1 and not self._source.rough
        )

    def _turned(
        self, piece: LikelihoodTable | SampledOutcomes
    ) -> Iterator[tuple[slice, LikelihoodTable | SampledOutcomes, PosteriorDraws, bool]]:
        if not self._turns:
            yield slice(None), piece, self.draws, False
            return
        for row in range(piece.count):
            table = one = piece.row(row)
            if isinstance(table, SampledOutcomes):
                table = table.table(TURNING_OUTCOMES)
            yield slice(row, row + 1), one, *self.turned_to(table.p)

    def _gains(
        self,
        tabulator: Tabulator,
        piece: LikelihoodTable | SampledOutcomes,
        asked: Sequence[PosteriorDraws],
        people: int,
    ) -> tuple[Sequence[Array] | Array, Array | bool, bool]:
        """For each of the targets; where they err low; and whether all was summed."""
        if isinstance(piece, SampledOutcomes):
            return *tabulator.simulated_gains(piece, asked, people), False
        if people == 1:
            return (
                [one_persons_gain(piece, about) for about in asked],
                piece.understated,
                piece.exact,
            )
        gains, summed = self.together([(piece, people)], asked)
        return gains, piece.understated, summed

    def _judged(
        self, gains: Array, whole: Array, understated: Array, summed: bool, quadratic: bool
    ) -> tuple[Estimate, Array]:
        """The gains, with what the draws' own number means for their accuracy."""
        draws, gains = self.draws, np.where(gains < ROUNDING, 0, gains)
        floor, lasting = np.zeros((2, len(gains)))
        if not (draws.exact or draws.fixed or self._weighting) and self._source.target != {"model"}:
            understated = understated | (gains > draws.target.ceiling(len(draws)))
        if self._sampled and self._whole:
            understated = understated | (whole > math.log(len(draws) / FEWEST_LEFT))
            floor = self._sampled.noise_floor(whole)
            lasting = 2 * np.sqrt(gains * whole / draws.particles)
        return Estimate(gains, understated, lasting, summed and draws.exact, quadratic), floor

    def together(self, groups: Groups, asked: Sequence[PosteriorDraws]) -> tuple[Array, bool]:
        """What groups of people tell together of each target, and whether all was summed."""
        source, about = self._source, asked[0]
        uniform = self._weighting is not None and self._weighting.uniform
        tallies, outcomes = count_vectors(groups), max(table.p.shape[1] for table, _ in groups)
        # Summing many tallies pays best where it makes the whole result exact.
        allowance = source.allowance * (8 if about.exact else 1)
        affordable = max(4 * source.size, min(MOST_COUNT_VECTORS, allowance / len(about)))
        # Being uniform over tallies of sampled outcomes is not being uniform over the real ones.
        exact = all(table.exact for table, _ in groups)
        alone = len(groups) == 1 and groups[0][1] == 1
        if alone or (
            (exact or not uniform) and tallies <= affordable and tallies * outcomes <= 1 << 23
        ):
            return summed_gain(groups, asked, uniform), exact
        studies = source.size * 2 if len(about) <= 64 else source.size // 2
        return sampled_gain(groups, asked, uniform, studies, stream(*source.seed, 4)), False

    def tabulator(self, people: int) -> Tabulator:
        source, whole = self._source, 0
        exact = source.allowance and self.draws.exact and predicts_exactly(source.study)
        if people == 1 and (exact or self._weighting is not None):
            whole = min(MOST_COMBINATIONS, power_of_two(source.allowance / len(self.draws)))
        return Tabulator(
            source.study,
            self.draws,
            source.size,
            source.seed,
            self._weighting,
            whole,
            source.spacing,
        )

    def tables(self, designs: Designs, index: Array | None = None) -> list[LikelihoodTable]:
        """One for each design, fit for several people."""
        if index is None:
            return _all_tables(self._source, self.draws, self._weighting, designs)
        found: dict[int, LikelihoodTable] = {}
        tabulator = self.tabulator(people=2)
        for positions, piece in self._pieces(tabulator, designs, index):
            table = tabulator.table(piece)
            found |= {position: table.row(row) for row, position in enumerate(positions.tolist())}
        return [found[position] for position in range(len(index))]

    def padded(self, designs: Designs, index: Array) -> Array:
        """[design, outcome, draw], padded with impossible outcomes."""
        tables = self.tables(designs, index)
        padded = np.zeros((len(index), max(table.p.shape[1] for table in tables), len(self.draws)))
        for row, table in zip(padded, tables, strict=True):
            row[: table.p.shape[1]] = table.p[0]
        return padded

    @staticmethod
    def _pieces(
        tabulator: Tabulator, designs: Designs, index: Array
    ) -> Iterator[tuple[Array, LikelihoodTable | SampledOutcomes]]:
        if keeps(tabulator, designs):
            return TableCache(tabulator)(index)
        return tabulator.pieces(designs if len(index) == len(designs) else designs.take(index))


@remembered
def _all_tables(
    source: Source, draws: PosteriorDraws, weighting: Weighting | None, designs: Designs
) -> list[LikelihoodTable]:
    """A search among mixes asks for the same ones again and again."""
    return Nested(source, draws, weighting).tables(designs, np.arange(len(designs)))
