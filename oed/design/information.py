"""Information about the target, in nats, from tables [design, outcome, draw]."""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache, partial, reduce
from typing import NamedTuple, Self

import numpy as np
from scipy.special import gammaln

from oed.design.draws import PosteriorDraws
from oed.design.target import Target
from oed.numerics import (
    CHUNK,
    LOG_ZERO,
    Array,
    Generator,
    chunks,
    safe_log,
    stream,
    systematic,
    xlogx,
)

TIE = 1e-9
MOST_COUNT_VECTORS = 500_000
# Up to so many people are simulated one by one, so that designs can share their random numbers.
FEW_PEOPLE = 256


class LikelihoodTable(NamedTuple):
    p: Array  # [design, outcome, draw]
    # [design, outcome], where the user says how outcomes count. `p` may then hold only ratios.
    weights: Array | None = None
    exact: bool = True
    # For each design, whether too few per-person draws make it tell less than it should.
    understated: Array | bool = False

    @property
    def count(self) -> int:  # type: ignore[override]
        return len(self.p)

    def row(self, design: int) -> "LikelihoodTable":
        one = slice(design, design + 1)
        understated = bool(np.take(self.understated, design, mode="clip"))
        weights = None if self.weights is None else self.weights[one]
        return LikelihoodTable(self.p[one], weights, self.exact, understated)


def best(gains: Array, uses: Array) -> Array:
    """Where the best design is along the last axis: among ties the least used, then the first."""
    if gains.ndim == 1:
        (tied,) = (gains >= gains[gains.argmax()] - TIE).nonzero()
        return tied[uses[tied].argmin()]
    tied = gains >= gains.max(-1, keepdims=True) - TIE
    return np.where(tied, uses, 2**31 - 1).argmin(-1)


class Scorer:
    """One person's EIG for every design under any belief, as one matrix product."""

    def __init__(self, packed: Array, target: Target) -> None:
        self._packed, self._target = packed, target

    @staticmethod
    def pack(p: Array, target: Target) -> Array:
        """Overwrite the last outcome, which the others imply, with minus the entropy."""
        if target.everything:
            p[:, -1] = xlogx(p).sum(1)
        return p

    @classmethod
    def of(cls, p: Array, target: Target) -> Self:
        """This takes `p` over."""
        return cls(cls.pack(p, target), target)

    def take(self, designs: Array | slice) -> "Scorer":
        return Scorer(self._packed[designs], self._target)

    def gains(self, beliefs: Array) -> Array:
        """[design] for one belief [draw], or [design, belief] for [belief, draw]."""
        packed = self._packed
        beliefs = beliefs.astype(packed.dtype, copy=False)
        if not self._target.everything:
            target, rows = self._target, np.atleast_2d(beliefs)
            gains = np.empty((len(packed), len(rows)))
            for part in chunks(len(rows), target.cost(packed.shape)):
                joint = target.pool_under(packed, rows[part]).astype(float, copy=False)
                gains[:, part] = target.settle(
                    target.gains(joint, safe_log(joint[0].sum(0))).sum(1)
                )
            return gains if beliefs.ndim == 2 else gains[:, 0]
        means = packed.reshape(-1, packed.shape[2]) @ beliefs.T
        # Sums over outcomes are far quicker with those first.
        means = means.reshape(*packed.shape[:2], *beliefs.shape[:-1]).swapaxes(0, 1)
        gains, p = unpacked(means.astype(float, order="C"), 1e-300)
        gains -= added(p * np.log(p))
        return gains.clip(0, math.inf, out=gains)


def unpacked(means: Array, floor: float) -> tuple[Array, Array]:
    """Minus the mean entropy, and every outcome's probability, from a packed table's means.

    Those are [outcome, ...], and are overwritten.
    """
    last = means[-1].copy()
    np.subtract(1, added(means[:-1]), out=means[-1])
    return last, means.clip(floor, 1, out=means)


def added(rows: Array) -> Array:
    """The sum over the first axis. For one or two rows, NumPy's own takes longer to start."""
    return rows[0] if len(rows) == 1 else rows[0] + rows[1] if len(rows) == 2 else rows.sum(0)


def actual_gain(log_likelihood: Array, draws: PosteriorDraws) -> tuple[Array, Array]:
    """From log likelihoods [..., draw]: estimates of AIG for the target to settle, and the
    log marginal probability of the data."""
    (estimates,), log_marginal = actual_gains(log_likelihood.copy(), [draws])
    return estimates, log_marginal


def actual_gains(
    log_likelihood: Array, asked: Sequence[PosteriorDraws]
) -> tuple[list[Array], Array]:
    """The same for several targets of the same draws. It overwrites the log likelihoods."""
    log_prior = asked[0].log_priors[0]
    joint = log_likelihood.astype(float, copy=False)
    joint += log_prior
    peak = np.maximum(joint.max(-1, keepdims=True), LOG_ZERO / 2)
    joint -= peak
    # The floor changes no digit, and keeps exp out of its slow range.
    posterior = np.exp(joint.clip(-300, 0, out=joint))
    pooled = [draws.target.pool(posterior) for draws in asked]
    total = (pooled[0] @ np.ones(pooled[0].shape[-1]))[..., None]
    possible, total = total > 0.5, np.maximum(total, 1)
    log_total = np.log(total)

    def estimates(draws: PosteriorDraws, cells: Array) -> Array:
        if not draws.target.everything:
            return draws.target.gains(cells / total, draws.log_priors[1])
        # The posterior's logarithm is at hand.
        return (np.vecdot(cells, joint) - cells @ log_prior)[..., None] / total - log_total

    return list(map(estimates, asked, pooled)), np.where(possible, peak + log_total, -np.inf)[
        ..., 0
    ]


def one_persons_gain(table: LikelihoodTable, draws: PosteriorDraws) -> Array:
    """EIG for each design."""
    if table.weights is None and draws.target.everything:
        rows, weights = table.p.reshape(-1, len(draws)), draws.weights
        each = xlogx(rows) @ weights - xlogx(rows @ weights)
        # A product is quicker than a sum along a short axis.
        gains = each.reshape(table.count, -1) @ np.ones(table.p.shape[1])
        return gains.clip(0, math.inf, out=gains)
    if table.weights is None:
        return Scorer.of(table.p, draws.target).gains(draws.weights)
    return summed_gain([(table, 1)], [draws], uniform=False)[0]


# Channels for the same number of candidates, each with how many people answer it.
Groups = Sequence[tuple[LikelihoodTable, int]]


def count_vectors(groups: Groups) -> int:
    """How many different tallies of outcomes these groups of people can give."""
    return math.prod(math.comb(n + table.p.shape[1] - 1, n) for table, n in groups)


def summed_gain(groups: Groups, asked: Sequence[PosteriorDraws], uniform: bool) -> Array:
    """EIG [target, candidate], as an exact sum over every tally."""
    draws, (last, people) = asked[0], groups[-1]
    gains = np.empty((len(asked), last.count))
    for part in chunks(last.count, count_vectors(groups) * len(draws)):
        count, width = part.stop - part.start, len(draws) + 2
        others = np.zeros((count, 1, width))
        for table, n in groups[:-1]:
            each = _of_tallies(_logs(table, part), n, slice(None))
            others = (others[:, :, None] + each[:, None]).reshape(count, -1, width)
        own, found = _logs(last, part), []
        for some in chunks(count_vectors(groups[-1:]), others.size):
            logs = others[:, :, None] + _of_tallies(own, people, some)[:, None]
            logs = logs.reshape(count, -1, width)
            estimates, log_marginal = actual_gains(logs[:, :, :-2].copy(), asked)
            if groups[0][0].weights is None:
                weights = np.exp(log_marginal + logs[:, :, -1])
            else:
                weights = uniform or np.exp(logs[:, :, -2:].sum(2))
                weights = np.where(log_marginal > -np.inf, weights, 0)
            found.append((estimates, weights))
        gains[:, part] = settled(asked, found)
    return gains


def _logs(table: LikelihoodTable, designs: slice) -> Array:
    """Two more columns carry the user's weights and the multinomial coefficient along."""
    p = table.p[designs]
    weights = np.ones(p.shape[:2]) if table.weights is None else table.weights[designs]
    return np.maximum(safe_log(np.dstack([p, weights, np.ones_like(weights)])), LOG_ZERO)


def _of_tallies(logs: Array, people: int, tallies: slice) -> Array:
    if people == 1:
        return logs[:, tallies]
    counts, log_ways = _tallies(people, logs.shape[1])
    found = counts[tallies] @ logs
    found[:, :, -1] = log_ways[tallies]
    return found


def sampled_gain(
    groups: Groups, asked: Sequence[PosteriorDraws], uniform: bool, count: int, rng: Generator
) -> Array:
    """The same as a mean over simulated studies. Every candidate gets the same random numbers."""
    draws, everyone = asked[0], sum(min(people, FEW_PEOPLE) for _, people in groups)
    count = max(64, min(count, (1 << 21) // everyone, (1 << 25) // len(draws)))
    truths, seed = systematic(draws.weights, count, rng.random()), int(rng.integers(1 << 62))
    levels = [np.sort(rng.random((count, min(people, FEW_PEOPLE)))) for _, people in groups]
    spreads = [
        rng.standard_exponential((count, table.p.shape[1])) if uniform and table.exact else None
        for table, _ in groups
    ]
    gains = np.empty((len(asked), groups[0][0].count))
    for candidate in range(gains.shape[1]):
        drawn = []
        for (table, people), level, spread in zip(groups, levels, spreads, strict=True):
            p = table.p[candidate]
            chances, rows = p.T, truths
            if table.weights is not None:
                chances = (table.weights[candidate] * (p @ draws.weights > 0))[None]
                rows = np.zeros(count, dtype=int)
                if spread is not None:  # Chances from a flat Dirichlet make tallies equally likely.
                    chances, rows = chances * spread, np.arange(count)
            logs = np.maximum(safe_log(p), LOG_ZERO)
            if people <= FEW_PEOPLE:
                drawn.append(partial(_summed, logs, _outcomes(chances, rows, level)))
            else:
                shares = chances[rows] / (chances[rows].sum(1, keepdims=True) + 1e-300)
                tallies = stream(seed, len(drawn)).multinomial(people, shares * (1 - 1e-12))
                drawn.append(partial(_tallied, logs, tallies))
        cost = len(draws) + min(len(p), level.shape[1] * len(draws))
        # A product of matrices takes several studies to pay for reading its table.
        cost = min(cost, max(cost // 4, CHUNK // 32))
        found = [
            actual_gains(reduce(np.add, [logs_of(part) for logs_of in drawn]), asked)
            for part in chunks(count, cost)
        ]
        gains[:, candidate] = settled(asked, [(each, logs > -np.inf) for each, logs in found])
    return gains


def _outcomes(chances: Array, rows: Array, levels: Array) -> Array:
    """Outcomes [study, person], each study drawing from its own row of chances [row, outcome]."""
    edges = chances.cumsum(1)
    edges = edges / (edges[:, -1:] + 1e-300) + np.arange(len(edges))[:, None]
    found = edges.ravel().searchsorted(levels + rows[:, None]) - rows[:, None] * edges.shape[1]
    return found.clip(0, edges.shape[1] - 1)


def _tallied(logs: Array, tallies: Array, part: slice) -> Array:
    return tallies[part] @ logs


def _summed(logs: Array, outcomes: Array, part: slice) -> Array:
    """Some studies' log likelihood: by look-up, or by tallies where that is less work."""
    outcomes = outcomes[part]
    studies, people = outcomes.shape
    if people * logs.shape[1] < len(logs):
        return logs.T[:, outcomes].sum(2).T
    cells = outcomes + len(logs) * np.arange(studies)[:, None]
    tallies = np.bincount(cells.ravel(), minlength=studies * len(logs))
    return tallies.reshape(studies, -1).astype(float) @ logs


def settled(
    asked: Sequence[PosteriorDraws], pieces: Sequence[tuple[Sequence[Array], Array]]
) -> list[Array]:
    """Each target's EIG, from pieces of its estimates [..., data, estimate] and their weights."""
    weights = np.concatenate([own for _, own in pieces], axis=-1, dtype=float)[..., None, :]
    weights /= np.maximum(weights.sum(-1, keepdims=True), 1e-300)
    by_target = zip(*(estimates for estimates, _ in pieces), strict=True)
    return [
        draws.target.settle((weights @ np.concatenate(estimates, axis=-2))[..., 0, :])
        for draws, estimates in zip(asked, by_target, strict=True)
    ]


@lru_cache(maxsize=8)
def _tallies(people: int, outcomes: int) -> tuple[Array, Array]:
    """Every way to split people over outcomes, and the log of its multinomial coefficient."""
    places = people + outcomes - 1
    bars = np.array(list(itertools.combinations(range(places), outcomes - 1)))
    counts = np.diff(bars, axis=1, prepend=-1, append=places) - 1.0
    return counts, gammaln(people + 1) - gammaln(counts + 1).sum(1)
