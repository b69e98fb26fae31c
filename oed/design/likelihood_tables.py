"""Likelihood tables: the probability of each outcome of each design at each posterior draw.

Every kind of response is brought into this one finite form. Outcomes are listed where they are
few, are quadrature nodes where the response is one number, and are otherwise a weighted sample.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from oed.caching import cached
from oed.design.draws import PosteriorDraws
from oed.design.information import LikelihoodTable
from oed.design.quadrature import binned, quadrature
from oed.design.sampled_outcomes import SampledOutcomes, proposal_of, reweighted
from oed.design.several_responses import after_a_time, listed
from oed.design.weighting import Weighting
from oed.model.declaration import Declaration
from oed.model.designs import Designs
from oed.model.predictions import Predictions
from oed.model.responses import Response
from oed.numerics import Array, chunks, safe_log, stream, systematic

# The answers to several items are listed up to this many combinations, and entries in all.
MOST_COMBINATIONS, MOST_ENTRIES = 1 << 17, 1 << 20
MERGED = 128
# Quadrature may always take so many nodes: sampling responses would be slower still.
FEWEST_NODES = 128
# Where responses can't be tallied, each person is simulated: up to so many.
MOST_SIMULATED = 256


@dataclass(frozen=True)
class Tabulator:
    """Makes tables. Designs share their random numbers, so their differences are less noisy."""

    study: Declaration
    draws: PosteriorDraws
    # How many outcomes to sample, where they are sampled.
    outcomes: int
    seed: tuple[int, ...]
    weighting: Weighting | None = None
    # A listed table is kept whole up to this many combinations; past them it is condensed.
    whole: int = 0
    # The gap between quadrature nodes, in standard deviations.
    spacing: float = 0.5

    def __call__(self, designs: Designs) -> Iterator[tuple[Array, LikelihoodTable]]:
        """Positions among the designs and their table, a bounded amount at a time."""
        for positions, found in self.pieces(designs):
            yield positions, self.table(found)

    def table(self, found: LikelihoodTable | SampledOutcomes) -> LikelihoodTable:
        if isinstance(found, LikelihoodTable):
            return found
        return found.table(self._bounded(4 * MOST_ENTRIES // len(self.draws)), self.reusable)

    def simulated_gains(
        self, sampled: SampledOutcomes, asked: Sequence[PosteriorDraws], people: int
    ) -> tuple[Array, Array]:
        """[target, design], and where they err low. Many people tell at least what fewer do."""
        fewer = min(people, MOST_SIMULATED)
        most = (1 << 26) // (self.draws.size * fewer)
        count = self._bounded(min(most, (1 << 23) // len(self.draws)) if fewer > 1 else most)
        gains, understated = sampled.gains(asked, count, fewer)
        return gains, understated | (fewer < people)

    @property
    def reusable(self) -> bool:
        """Whether its tables hold whatever data arrive."""
        return self.draws.fixed and len(self.draws) <= 64 and not self.weighting

    @cached
    def _proposal(self) -> Array:
        """The weights of the draws that a table's outcomes are sampled from."""
        return proposal_of(self.draws, evenly=self.reusable)

    def _bounded(self, most: int) -> int:
        return min(self.outcomes, max(128, most))

    def pieces(self, designs: Designs) -> Iterator[tuple[Array, LikelihoodTable | SampledOutcomes]]:
        draws = self.draws
        for response, positions in self.study.by_response(designs):
            count, items = len(response.outcomes), len(response.items)
            # Many outcomes are only passed along, and may outgrow the cache to save calls of the
            # model. Quadrature has about 32 nodes, in single precision.
            width = max(2, count // 4) if count else 16 if items == 1 else 32
            cost = draws.size * width * items
            if count and items > 1:
                cost += len(draws) * (count**items if count**items <= self.whole else self.outcomes)
            for part in chunks(len(positions), cost):
                everyone = part.stop - part.start == len(designs)
                some = designs if everyone else designs.take(positions[part])
                predictions = [p.model.predictions(response, some, p.draws) for p in draws.parts]
                table: LikelihoodTable | None
                if not count:
                    tables, table = None, self._continuous(response, predictions)
                else:
                    tables = [each.probabilities() for each in predictions]
                    table = (self._single if items == 1 else self._several)(response, some, tables)
                if table is None:
                    yield (
                        positions[part],
                        SampledOutcomes(draws, response, some, tables, self.weighting, self.seed),
                    )
                else:
                    exact = table.exact and all(each.exact for each in predictions)
                    yield positions[part], table._replace(exact=exact)

    def _single(
        self, response: Response, designs: Designs, tables: Sequence[Array]
    ) -> LikelihoodTable | None:
        p = self.draws.gather([table[:, :, 0] for table in tables])
        return LikelihoodTable(
            p, self.weighting.outcomes(response, designs) if self.weighting else None
        )

    def _several(
        self, response: Response, designs: Designs, tables: Sequence[Array]
    ) -> LikelihoodTable | None:
        combinations = len(response.outcomes) ** len(response.items)
        kept = combinations <= max(self.whole, self._bounded(MOST_ENTRIES // len(self.draws)))
        affordable = combinations <= min(MOST_COMBINATIONS, MOST_ENTRIES // len(self.draws))
        if not kept and (self.weighting or not affordable):
            return None
        rows = []
        for row in range(len(designs)):
            p = self._combined([table[row] for table in tables], np.float64 if kept else np.float32)
            rows.append(p.T if kept else self._condensed(p))
        weights = None
        if self.weighting:
            one = self.weighting.outcomes(response, designs)
            weights = _products(np.repeat(one.T[:, None], len(response.items), axis=1)).T
        return LikelihoodTable(np.array(rows), weights, exact=kept)

    def _combined(self, tables: Sequence[Array], precision: type) -> Array:
        """[draw, combination of answers], from tables [outcome, item, *draws].

        Splitting the items in half turns the sum over per-person draws into a matrix product.
        """
        found = []
        for part, table in zip(self.draws.parts, tables, strict=True):
            table = table.reshape(*table.shape[:3], -1).astype(precision)
            half = table.shape[1] // 2
            first = _products(table[:, :half]).swapaxes(0, 1)
            second = _products(table[:, half:]).transpose(1, 2, 0)
            if part.inner is None:
                joint = first * second
            else:
                joint = (first * part.inner.astype(precision)) @ second
            joint = joint.reshape(len(first), -1)
            found.append(joint if part.share is None else joint * part.share[:, None])
        return np.concatenate(found) if self.draws.parts[0].share is None else np.sum(found, axis=0)

    def _condensed(self, p: Array) -> Array:
        """Fewer outcomes that say nearly the same about the draws."""
        total = p.sum(0)
        total += 1e-37
        share = p[-1] / total
        if len(p) == 2:  # One number holds all that an outcome says, so neighbours can merge.
            bins = (share * (MERGED - 0.01)).astype(np.intp)
            merged = np.array([np.bincount(bins, row, MERGED) for row in p]).T
            return merged / merged.sum(0)
        key = (np.floor(15.99 * p[: len(p) // 2].sum(0) / total) + share) / 16
        order = (key * 65535).astype(np.uint16).argsort(kind="stable")
        marginal = self._proposal.astype(p.dtype) @ p
        chosen = order[systematic(marginal[order], self.outcomes, stream(*self.seed, 2).random())]
        return reweighted(safe_log(p[:, chosen].T.astype(float)), self._proposal)

    def _continuous(
        self, response: Response, predictions: Sequence[Predictions]
    ) -> LikelihoodTable | None:
        if self.weighting:
            return None
        # Sampled people must lie closer together than the nodes do.
        people = [part.draws.shape[1] for part in self.draws.parts if part.inner_sampled]
        most = max(FEWEST_NODES, min([self._bounded(4 * MOST_ENTRIES // self.draws.size), *people]))
        one_number = len(response.items) == 1 and response.has_mean
        if people and one_number and (found := binned(response, predictions, self.draws.parts)):
            shares = self.draws.parts[0].share is not None
            return LikelihoodTable(np.sum(found, axis=0) if shares else np.concatenate(found, -1))
        nodes = most * (1 + bool(response.limit))
        if len(response.items) == 1:
            masses = quadrature(response, predictions, self.spacing, nodes)
        elif response.limit:
            masses = after_a_time(response, predictions, self.spacing, nodes)
        else:
            masses = listed(response, predictions, max(most, self.whole))
        return None if masses is None else LikelihoodTable(self.draws.gather(masses))


def _products(table: Array) -> Array:
    """[combination, ...] from independent items [outcome, item, ...], the last item fastest."""
    if table.shape[1] == 1:
        return table[:, 0]
    half = table.shape[1] // 2
    pairs = _products(table[:, :half])[:, None] * _products(table[:, half:])
    return pairs.reshape(-1, *table.shape[2:])
