"""Response spaces too large to list, seen through a sample of responses."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate

import numpy as np
from scipy.special import ndtr

from oed.caching import remembered
from oed.design.draws import PosteriorDraws
from oed.design.information import LikelihoodTable, actual_gains, settled
from oed.design.weighting import Weighting
from oed.model.designs import Designs
from oed.model.responses import Response
from oed.numerics import (
    LOG_ZERO,
    Array,
    Generator,
    chunks,
    logsumexp,
    normal_points,
    normalised,
    safe_log,
    stream,
    systematic,
)

# The nats by which leaving out one draw may matter before the draws count as too few.
UNRESOLVED, MANY_ITEMS = 0.05, 16
# Pieces of the log likelihoods [sample, draw], and whether they had to be softened.
Logs = tuple[Iterable[Array], bool]
# Coded responses [item, sample], and what gives the log likelihoods [sample, draw] of some.
Simulated = tuple[Array, Callable[[Array], Array]]


@dataclass(frozen=True)
class SampledOutcomes:
    draws: PosteriorDraws
    response: Response
    designs: Designs
    # Each part's probabilities, [design, outcome, item, *draws]; None for a continuous response.
    tables: Sequence[Array] | None
    weighting: Weighting | None
    seed: tuple[int, ...]

    @property
    def count(self) -> int:
        return len(self.designs)

    def row(self, design: int) -> "SampledOutcomes":
        one = slice(design, design + 1)
        tables = self.tables and [table[one] for table in self.tables]
        return replace(self, designs=self.designs.take(one), tables=tables)

    def gains(
        self, asked: Sequence[PosteriorDraws], count: int, people: int
    ) -> tuple[Array, Array]:
        """[target, design]: the mean actual gain of simulated studies; and where it errs low."""
        gains, understated, count = np.empty((len(asked), self.count)), [], self._fitting(count)
        # With few draws, one design's arrays are too small for NumPy.
        for rows in chunks(self.count, count * self.draws.size):
            each = [self._crowd(row, count, people) for row in range(self.count)[rows]]
            found = []
            for pieces in zip(*(pieces for pieces, _ in each), strict=True):
                logs = np.array(pieces, dtype=float)
                found.append((actual_gains(logs, asked)[0], np.ones(logs.shape[:-1])))
            gains[:, rows] = settled(asked, found)
            understated += [softened for _, softened in each]
        return gains, np.array(understated)

    def _crowd(self, row: int, count: int, people: int) -> Logs:
        """Of all the people in each simulated study."""
        pieces, softened = self._logs(row, count)
        if people == 1:
            return pieces, softened
        together = np.concatenate(list(pieces))
        for person in range(1, people):
            together += np.concatenate(list(self._logs(row, count, person)[0]))
        return (together[part] for part in chunks(count, len(self.draws))), softened

    def table(self, count: int, evenly: bool = False) -> LikelihoodTable:
        """The sample as a finite table. It comes from the draws by their weights, or `evenly`."""
        proposal = proposal_of(self.draws, evenly)
        tables, understated, count = [], [], self._fitting(count)
        for row in range(len(self.designs)):
            pieces, softened = self._logs(row, count, 0, evenly)
            logs = np.concatenate(list(pieces))
            tables.append(normalised(logs) if self.weighting else reweighted(logs, proposal))
            understated.append(softened)
        weights = np.ones((len(tables), count)) if self.weighting else None
        return LikelihoodTable(np.array(tables), weights, False, np.array(understated))

    def _fitting(self, count: int) -> int:
        """Fewer where each has many items: they cost more, and their gains vary less."""
        items, outcomes = len(self.response.items), len(self.response.outcomes) or 3
        fewer = max(count * MANY_ITEMS // items, count // 4)
        return min(count, max(128, min(fewer, (1 << 21) // outcomes // items)))

    def _logs(self, row: int, count: int, person: int = 0, evenly: bool = False) -> Logs:
        """Of one person in each simulated study."""
        draws, items = self.draws, len(self.response.items)
        # All designs meet the same luck. A crowd's would take too much memory to keep.
        luck = _luck if person else _kept_luck
        truths, sources, levels = luck(draws, self.seed, items, count, person, evenly)
        simulate = self._continuous if self.tables is None else self._discrete
        codes, logs_of = simulate(row, sources, levels)
        pieces = ((logs_of(codes[:, at]), sources[at]) for at in chunks(count, draws.size // 2))
        if self.weighting or not any(part.inner_sampled for part in draws.parts):
            return (self._gathered(logs) for logs, _ in pieces), False
        return self._calibrated(pieces, truths, proposal_of(draws, evenly))

    def _calibrated(
        self, pieces: Iterable[tuple[Array, Array]], truths: Array, proposal: Array
    ) -> Logs:
        """Likelihoods that don't flatter the design when per-person draws are too few for it.

        A response then points to the very draw that made it, and so to that draw's draw. With
        that draw left out, the likelihoods are softened until they best predict the draw.
        """
        sampled = np.concatenate([np.full(p.draws.size, p.inner_sampled) for p in self.draws.parts])
        with_own, without = [], []
        for logs, sources in pieces:
            with_own.append(self._gathered(logs))
            rows = np.flatnonzero(sampled[sources])
            logs[rows, sources[rows]] = LOG_ZERO
            without.append(self._gathered(logs))
        plain, left_out = np.concatenate(with_own), np.concatenate(without)

        def score(logs: Array) -> float:
            right = logs[np.arange(len(truths)), truths]
            return float((right - logsumexp(logs + safe_log(proposal))).mean())

        if score(plain) - score(left_out) < UNRESOLVED:
            return [plain], False
        behind = left_out.max(1, keepdims=True) - left_out
        softened = (
            -(0.6**power) * form for form in (behind, np.log1p(behind)) for power in range(-2, 16)
        )
        return [max(softened, key=score)], True

    def _discrete(self, row: int, sources: Array, levels: Array) -> Simulated:
        assert self.tables
        quick = len(self.response.items) > MANY_ITEMS and not self.weighting
        own = [t[row].reshape(*t.shape[1:3], -1) for t in self.tables]
        flat = np.concatenate(own, axis=-1, dtype=np.float32 if quick else float)
        chances = flat[:-1].take(sources, axis=2)
        if self.weighting:
            design = self.designs.take(slice(row, row + 1))
            chances = self.weighting.outcomes(self.response, design).reshape(-1, 1, 1)[:-1]
        logs = safe_log(flat).clip(LOG_ZERO, 0).reshape(-1, flat.shape[-1])
        outcomes = np.arange(len(flat), dtype=np.min_scalar_type(len(flat)))[:, None, None]

        def logs_of(codes: Array) -> Array:
            return (codes == outcomes).reshape(len(logs), -1).astype(logs.dtype).T @ logs

        codes = np.zeros(levels.shape, outcomes.dtype)
        for below in accumulate(chances):
            codes += below < levels
        return codes, logs_of

    def _continuous(self, row: int, sources: Array, levels: Array) -> Simulated:
        response, design, parts = (
            self.response,
            self.designs.take(slice(row, row + 1)),
            self.draws.parts,
        )
        codes, first = np.empty(levels.shape), 0
        for part in () if self.weighting else parts:
            own = (first <= sources) & (sources < first + part.draws.size)
            if own.any():
                truths = part.model.predictions(
                    response, design, part.draws.take(sources[own] - first)
                )
                codes[:, own] = truths.sample(levels[None, :, own])[0]
            first += part.draws.size
        if self.weighting:
            codes = self.weighting.quantiles(response, design.row(0), levels)
        predictions = [part.model.predictions(response, design, part.draws) for part in parts]

        def logs_of(codes: Array) -> Array:
            logs = [
                each.joint_log_prob(codes.T).reshape(codes.shape[1], -1) for each in predictions
            ]
            return logs[0] if len(logs) == 1 else np.hstack(logs)

        return codes, logs_of

    def _gathered(self, logs: Array) -> Array:
        if logs.shape[1] == len(self.draws) and self.draws.parts[0].share is None:
            return logs
        ends = np.cumsum([part.draws.size for part in self.draws.parts])
        pieces = zip(self.draws.parts, np.split(logs, ends[:-1], axis=1), strict=True)
        return self.draws.log_gather(
            [piece.reshape(-1, *part.draws.shape) for part, piece in pieces]
        )


def proposal_of(draws: PosteriorDraws, evenly: bool) -> Array:
    return np.full(len(draws), 1 / len(draws)) if evenly else draws.weights


def _luck(
    draws: PosteriorDraws, seed: tuple[int, ...], items: int, count: int, person: int, evenly: bool
) -> tuple[Array, Array, Array]:
    """Each simulated study's true draw, the person among its people, and their noise."""
    rng = stream(*seed, 1)
    # Shuffled, since both the parameters and the responses' noise follow Sobol sequences.
    truths = rng.permutation(systematic(proposal_of(draws, evenly), count, rng.random()))
    sources = _sources(draws, truths, stream(*seed, 1, person))
    return truths, sources, _levels(seed, items, count, person)


_kept_luck = remembered(_luck)


@lru_cache(maxsize=1)
def _levels(seed: tuple[int, ...], items: int, count: int, person: int) -> Array:
    """[item, study]. Screening and deciding have different draws, but share this noise."""
    rng = stream(*seed, 6, person)
    return ndtr(normal_points(items, count, rng)).take(rng.permutation(count), 1)


def _sources(draws: PosteriorDraws, truths: Array, rng: Generator) -> Array:
    """For each true draw, one of its people, as a position among all parts' draws."""
    sources, first, luck = np.zeros_like(truths), 0, rng.random(len(truths))
    for part in draws.parts:
        start, inner = part.rows.start or 0, np.ones(1) if part.inner is None else part.inner
        own = truths >= start if part.share is None else luck >= 0
        luck -= 0 if part.share is None else part.share[truths]
        person = rng.permutation(systematic(inner, len(truths), rng.random()))
        # Later parts overwrite what they own.
        sources[own] = (first + (truths - start) * len(inner) + person)[own]
        first += part.draws.size
    return sources


def reweighted(logs: Array, proposal: Array) -> Array:
    """Outcomes drawn under the proposal, as a distribution [sample, draw] under each."""
    logs = np.maximum(logs, LOG_ZERO)
    return normalised(logs - logsumexp(logs + safe_log(proposal))[:, None], axis=0)
