"""A target whose cells hold only a sample of the nuisance that is to be integrated out.

A response that pins down the draw would seem to reveal its cell, however little it says about the
target. So each half of the sample predicts the cells of the other (cross-fitting). A continuous
target is cut into bins of several sizes; with several dimensions, along the two that a design says
most about (sliced inverse regression, Li 1991).
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from oed.design.target import Target
from oed.numerics import Array, xlogx

# A column with more values than this is continuous. A cell needs so many independent draws.
MOST_VALUES, DRAWS_IN_A_CELL = 128, 16
BOTH_HALVES = 2
# Of what a design says about the target, this share may lie outside the two binned directions.
UNBINNED = 0.1
# Up to so many strata have their slopes measured apart, since opposite ones would cancel.
FEW_STRATA = 8


class Layout(NamedTuple):
    """Where each draw lies: which values it has of the discrete part, and of the continuous."""

    strata: Array
    # [direction, draw], uncorrelated and about standard normal.
    scores: Array
    # 0 or 1 for a sampled draw, and BOTH_HALVES for an exact one.
    halves: Array
    # How many independent draws they are worth.
    worth: float
    # Whether the target is more than the model.
    has_parameters: bool


class SampledTarget(Target):
    def __init__(self, layout: Layout) -> None:
        self.layout = strata, scores, halves, worth, _ = layout
        count = int(strata.max()) + 1
        self._depths = _depths(len(scores), worth / count)
        labels = strata
        for row, depth in zip(scores, self._depths, strict=False):
            labels = (labels << depth) + (ndtr(row) * ((1 << depth) - 1e-9)).astype(int)
        super().__init__((3 * labels + halves).astype(np.min_scalar_type(-3 * (labels.max() + 2))))
        sides, self._size_of_cell, self._cells_of_size = _coarsenings(count, *self._depths)
        self._sides, self._strata = sides[self._labels].T, count

    def ceiling(self, draws: int) -> float:
        return math.log(self._strata << self._depths[0]) - 1.7 if self._depths[0] else math.inf

    def noise_floor(self, everything: Array) -> Array:
        """What chance alone may make it seem to gain, where so much is learned of all unknowns."""
        freedom = 20 + 5 * len(self.layout.scores) + self._strata
        return self.layout.has_parameters * freedom * everything / self.layout.worth

    def turned(self, p: Array, weights: Array, models: Array) -> tuple["SampledTarget", bool]:
        """With its bins along what the table [outcome, draw] tells; and if that leaves much out.

        `models` numbers each draw's model.
        """
        strata = self.layout.strata * (self._strata <= FEW_STRATA)
        bearing = _bearing(p * weights, self.layout.scores, strata, models)
        strengths, directions = np.linalg.eigh(bearing)
        scores = directions.T[::-1] @ self.layout.scores
        missed = strengths[:-2].sum() > UNBINNED * strengths.sum()
        return SampledTarget(self.layout._replace(scores=scores)), bool(missed)

    def gains(self, joint: Array, log_prior: Array) -> Array:
        # Cells go first, since NumPy is slow along a short last axis.
        priors = np.exp(log_prior).reshape((1,) * (joint.ndim - log_prior.ndim) + log_prior.shape)
        joints, priors = self._by_half(joint), self._by_half(priors)
        both, prior, known = joints[0] + joints[1], priors[0] + priors[1], priors > 0
        likelihood = joints * (known / (priors + 1e-300))
        likelihood += 1e-300 * known
        marginal = self._total(likelihood * prior) / (self._total(known * prior) + 1e-300)
        # Each half's likelihood ratio, kept clear of 0. It is 1 in a cell that the half lacks.
        ratio = likelihood * (0.999 / (marginal + 1e-300)).take(self._size_of_cell, axis=1)
        ratio += 1 - 0.999 * known
        crossed = joints[::-1] * np.log(ratio, out=ratio)
        plain = xlogx(both) - both * np.log(prior + 1e-300)
        crossed, plain, mass = self._total(np.array([crossed[0] + crossed[1], plain, both]))
        return np.concatenate([crossed, plain - xlogx(mass)]).transpose(*range(1, joint.ndim), 0)

    def _by_half(self, pooled: Array) -> Array:
        """[half, cell of any size, ...]"""
        found = self._sides @ pooled.reshape(-1, pooled.shape[-1]).T
        return found.reshape(2, -1, *pooled.shape[:-1])

    def _total(self, values: Array) -> Array:
        """[layer, size of bin, ...], from [layer, cell of any size, ...]."""
        found = self._cells_of_size @ values.reshape(*values.shape[:2], -1)
        return found.reshape(len(values), -1, *values.shape[2:])

    def settle(self, estimates: Array) -> Array:
        sizes = len(self._cells_of_size)
        crossed, plain = estimates[..., :sizes], estimates[..., sizes:]
        gap = np.maximum(plain - crossed, 0)
        # While the gap is small, the plain estimate errs high by half of what the other errs low.
        found = crossed + gap * np.exp(-((gap / 0.1) ** 2)) * 2 / 3
        # Each doubling of the bins about halves what they lose, so the last shows what is left.
        first, second = self._depths
        if not first:
            return np.maximum(found[..., 0], 0)
        halved = [1] * (first > max(second, 1)) + [first - max(second, 1) + 1] * bool(second)
        unbinned = found[..., 0] + 0.8 * np.maximum(found[..., :1] - found[..., halved], 0).sum(-1)
        return np.maximum(np.maximum(found.max(-1), unbinned), 0)


def _bearing(joint: Array, scores: Array, strata: Array, models: Array) -> Array:
    """[direction, direction]: how far outcomes shift the scores, from p(outcome, draw).

    Where the model is a nuisance, slopes that differ between the models show too, as far as the
    scores tell the models apart. That bears on the directions of both.
    """
    shape = int(strata.max()) + 1, int(models.max()) + 1
    groups, features = strata * shape[1] + models, np.vstack([np.ones(len(strata)), scores]).T
    members = (groups == group for group in range(math.prod(shape)))
    # [outcome, stratum, model, 1 or direction]
    sums = np.stack([joint[:, own] @ features[own] for own in members], 1)
    sums = sums.reshape(len(joint), *shape, -1)
    mass, moments = sums[..., :1] + 1e-100, sums[..., 1:]
    of_model, of_stratum = mass.sum(0), mass.sum((0, 2))[:, None]
    of_outcome = mass.sum(2, keepdims=True)
    means, centres = moments.sum(0) / of_model, moments.sum((0, 2))[:, None] / of_stratum

    def scatter(offsets: Array, weights: Array) -> Array:
        return (offsets * weights).reshape(-1, len(scores)).T @ offsets.reshape(-1, len(scores))

    pooled = scatter(moments.sum(2, keepdims=True) - of_outcome * centres, 1 / of_outcome)
    shifts = moments - mass * means
    unlike = shifts / of_model - shifts.sum(2, keepdims=True) / of_stratum
    differing = scatter(unlike, of_model * of_stratum / of_outcome)
    apart = scatter(means - centres, of_model / mass.sum())
    return pooled + apart.trace() * differing + differing.trace() * apart


def _depths(directions: int, draws: float) -> tuple[int, int]:
    """How often the first and the second direction are halved."""
    if directions < 2:
        return directions * min(max(round(math.log2(draws) / 2), 1), 7), 0
    total = int(np.clip(math.log2(draws / DRAWS_IN_A_CELL), 2, 8))
    return total - (total + 1) // 3, (total + 1) // 3


@lru_cache(maxsize=32)
def _coarsenings(strata: int, first: int, second: int) -> tuple[Any, Array, Array]:
    """A matrix that sums labels into [half, cell] for each size of bin; the size of each of those
    cells; and a matrix that sums the cells of each size."""
    stratum, along, across, half = np.indices((strata, 1 << first, 1 << second, 3)).reshape(4, -1)
    sizes = [(a, b) for b in range(second, -1, -1) for a in range(first, max(b, 1) - 1, -1)]
    sizes = sizes or [(0, 0)]
    firsts = np.cumsum([0, *(strata << (a + b) for a, b in sizes)])
    cells = [
        start + (((stratum << a) + (along >> (first - a))) << b) + (across >> (second - b))
        for start, (a, b) in zip(firsts, sizes, strict=False)
    ]
    columns = np.array([cells, cells + firsts[-1]])
    shares = np.array([half == 0, half == 1]) + (half == BOTH_HALVES) / 2
    rows, shares, columns = np.broadcast_arrays(np.arange(len(half)), shares[:, None], columns)
    size_of_cell = np.arange(len(sizes)).repeat(np.diff(firsts))
    by_size = size_of_cell, np.eye(len(sizes))[:, size_of_cell]
    if len(half) * firsts[-1] > 1 << 12:
        from scipy.sparse import csr_array

        return csr_array((shares.ravel(), (rows.ravel(), columns.ravel()))), *by_size
    matrix = np.zeros((len(half), 2 * firsts[-1]))
    matrix[rows, columns] = shares
    return matrix, *by_size


def stratified(columns: Sequence[Array], weights: Array, most: float) -> tuple[Array, Array]:
    """Strata by the columns that have at most so many values, and normal scores of the others.

    NaN marks a parameter that a draw's model lacks.
    """
    strata, continuous = np.zeros(len(weights), dtype=int), []
    for column in columns:
        distinct, codes = _numbered(column)
        if distinct > most and column.dtype.kind == "f":
            continuous.append(column)
            codes = np.isnan(column)
        strata = _numbered(strata * (int(codes.max()) + 1) + codes)[1]
    scores, totals = np.empty((len(continuous), len(weights))), np.bincount(strata, weights)
    for row, column in zip(scores, continuous, strict=True):
        order = np.lexsort((column, strata))
        row[order] = weights[order].cumsum() - weights[order] / 2
        share = (row - (totals.cumsum() - totals)[strata]) / (totals[strata] + 1e-300)
        row[:] = np.where(np.isnan(column), 0, ndtri(share.clip(1e-6, 1 - 1e-6)))
    if len(scores) > 1:
        variances, directions = np.linalg.eigh(scores * weights @ scores.T)
        kept = variances > 1e-3 * variances[-1]
        scores = ((directions[:, kept] / np.sqrt(variances[kept])).T @ scores)[::-1]
    return strata, scores


def _numbered(values: Array) -> tuple[int, Array]:
    """How many distinct values there are, and each one's place among them."""
    if values.dtype.kind == "i" and 0 <= values.min() <= values.max() < len(values):
        places = (np.bincount(values) > 0).cumsum()  # This needs no sorting.
        return int(places[-1]), places[values] - 1
    distinct, places = np.unique(values, return_inverse=True)
    return len(distinct), places


def target_of(
    columns: Sequence[Array], weights: Array, halves: Array, worth: float, has_parameters: bool
) -> Target:
    """Cells of draws that agree on the columns."""
    if (halves == BOTH_HALVES).all():
        # Equal differences of listed values may round differently.
        columns = [c.round(10) if c.dtype.kind == "f" else c for c in columns]
        return Target(stratified(columns, weights, math.inf)[0])
    strata, scores = stratified(columns, weights, min(MOST_VALUES, worth / DRAWS_IN_A_CELL))
    return SampledTarget(Layout(strata, scores, halves, worth, has_parameters))


def halves_of(count: int, exact: bool) -> Array:
    return np.full(count, BOTH_HALVES) if exact else 2 * np.arange(count) // count
