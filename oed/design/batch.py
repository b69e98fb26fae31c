"""Greedy batch design: each arrival's design is the best given the unanswered ones before it.

Unanswered trials are stood in for by fantasies of their answers or, where the Gaussian
approximation holds, conditioned on directly.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from oed.design.eig import expected_gain, may_be_gaussian
from oed.design.fantasies import LONGEST_PLAN, SHORTEST_PLAN, SHORTLIST, greedy
from oed.design.gaussian import MOST_FEATURES, Gaussian, feature_count
from oed.design.information import TIE, Scorer, best
from oed.design.latent.plan import latent_plan
from oed.design.nested import Nested
from oed.design.policy import Assignment
from oed.design.ranking import Ranker, Ranking
from oed.design.sampled_target import SampledTarget
from oed.design.source import Source
from oed.inference.latent.population import Latent
from oed.model.designs import Designs, Key
from oed.model.transitions import horizon
from oed.numerics import Array, Generator, one_thread, stream

# Past this many unanswered trials, an even sample of them stands for all.
MOST_PENDING = 256
# The Gaussian approximation plans if it is this close to the ranking, as a share of the best EIG.
AGREEMENT = 0.1
FEW_PENDING, SMALL_GRID = 6, 4096


@one_thread()
def plan(
    ranker: Ranker,
    ranking: Ranking,
    pending: Sequence[Key],
    uses: Mapping[Key, int],
    count: int | None = None,
) -> list[Assignment]:
    """The plan under the policy `eig`. `uses` counts answered and pending trials alike."""
    study, designs, unknowns = ranker.study, ranking.designs, ranker.study.unknowns
    # Nobody's answer then bears on anyone else's, or a first answer counts for little.
    if not unknowns.shared or horizon(study):
        return top(ranking, uses, count or LONGEST_PLAN, "eig")
    if isinstance(ranker.population, Latent):
        if not any(m.parameters.read or unknowns.pools_answers for m in study.models):
            return top(ranking, uses, count or LONGEST_PLAN, "eig")
        return latent_plan(ranker.population, pending, count, ranker.seed)
    used, rng = designs.counts(uses), stream(ranker.seed, len(pending))
    order = np.lexsort((used, -np.round(ranking.eig / TIE)))
    pending = sorted(pending, key=repr)[:: 1 + (len(pending) - 1) // MOST_PENDING or 1]
    first: list[Assignment] = []
    if not pending:  # The ranking is the more precise, so it makes the first choice.
        first = top(ranking, uses, 1, "eig")
        pending = [study.key(first[0].design)]
        used += designs.counts({pending[0]: 1})
        if count == 1:
            return first
    source = ranker.source(ranker.first_level(len(designs)), 0, len(designs))
    asked = _Batch(source, ranking, order, pending, used, count and count - len(first), rng)
    if (chosen := _by_whole_mixes(asked) or _by_conditioning(asked)) is None:
        if not unknowns.learns_shared:
            return top(ranking, uses, count or LONGEST_PLAN, "eig")
        chosen = _by_fantasies(asked)
    return first + [Assignment(designs.row(row), gain, "eig") for row, gain in chosen]


class _Batch(NamedTuple):
    source: Source
    ranking: Ranking
    # The ranking's designs, the best first.
    order: Array
    pending: Sequence[Key]
    uses: Array
    length: int | None
    rng: Generator

    def pool(self, room: int) -> Array:
        """Designs from down the ranking may be the best complements to those at its top."""
        best, rest = np.split(self.order, [room // 2])
        return np.sort(np.append(best, self.rng.permutation(rest)[: room // 2]))

    def with_pending(self, pool: Array) -> tuple[Designs, list[int]]:
        """The pool's designs and then the pending ones, and each pending trial's row there."""
        listed = self.ranking.designs
        designs = listed.take(pool).joined(listed.like(list(dict.fromkeys(self.pending))))
        return designs, [*map(list(designs.keys()).index, self.pending)]


def _by_fantasies(batch: _Batch) -> list[tuple[int, float]]:
    source, ranking, order, pending, uses, length, rng = batch
    nested, designs = Nested(source, source.shared(), None), ranking.designs
    draws, outcomes = nested.draws, nested.padded(designs, order[:1]).shape[1]
    pool = batch.pool(
        max(2 * SHORTLIST, (1 << 21) // (outcomes * (len(draws) if draws.fixed else draws.size)))
    )
    if _has_sampled_parameters(source):
        pool = _linked(batch, pool)
    tables = nested.padded(designs, pool)
    scorer = Scorer.of(tables.copy(order="K"), nested.turned_to(list(tables))[0].target)
    bonus = np.zeros(len(pool))
    if source.learns_personal:
        bonus = np.maximum(ranking.eig[pool] - scorer.gains(draws.weights), 0)
    rows = {design: row for row, design in enumerate(pool.tolist())}
    waiting = {key: tables[rows[at]] for key in pending if (at := designs.find(key)) in rows}
    if others := [key for key in dict.fromkeys(pending) if key not in waiting]:
        found = nested.padded(designs.like(others), np.arange(len(others)))
        waiting.update(zip(others, found, strict=True))
    # Interleaved, since a long run of one design leaves few fantasies in doubt about the rest.
    queue = [waiting[pending[position]] for position in rng.permutation(len(pending))]
    chosen = greedy(scorer, tables, draws.weights, queue, uses[pool], bonus, length, rng)
    return [(int(pool[row]), gain) for row, gain in chosen]


def _by_whole_mixes(batch: _Batch) -> list[tuple[int, float]] | None:
    """For people's own targets beside a shared nuisance, where a small grid makes that exact."""
    source, _, order, pending, uses, length, _ = batch
    if not (source.learns_personal and source.has_shared_nuisance) or len(pending) > FEW_PENDING:
        return None
    if not source.shared().exact or source.shared().size > SMALL_GRID:
        return None
    pool = np.sort(order[: SHORTLIST // 2])
    designs, waiting = batch.with_pending(pool)
    counts = np.bincount(waiting, minlength=len(designs))
    chosen, uses, before = [], uses[pool], expected_gain(source, designs, counts).eig[0]
    for _ in range(min(length or FEW_PENDING, FEW_PENDING)):
        mixes = counts + np.eye(len(designs), dtype=int)[: len(pool)]
        gains = np.concatenate([expected_gain(source, designs, mix).eig for mix in mixes])
        choice = int(best(gains, uses))
        chosen.append((int(pool[choice]), max(0, float(gains[choice] - before))))
        counts, before = mixes[choice], gains[choice]
        uses[choice] += 1
    return list(islice(cycle(chosen), length or len(chosen)))


def _has_sampled_parameters(source: Source) -> bool:
    target = (source.shared() if source.learns_shared else source.personal()).target
    return isinstance(target, SampledTarget) and target.layout.has_parameters


def _linked(batch: _Batch, pool: Array) -> Array:
    """Without designs that teach nothing even beside the best: noise could make them seem to."""
    eig = batch.ranking.eig
    declined = feature_count(batch.source, batch.ranking.designs) > MOST_FEATURES
    if eig[pool].all() or not eig.any() or declined:
        return pool
    leaders = batch.order[:4]
    gaussian = Gaussian(batch.source, batch.ranking.designs.take(np.append(leaders, pool)))
    counts, own = np.full(len(leaders) + 1, 8), np.arange(len(leaders))
    index = np.array([[*own, len(own) + row] for row in range(len(pool))])
    added = gaussian.gain(index, counts, False) - gaussian.gain(own[None], counts[1:], False)
    return pool[(eig[pool] > 0) | (added > TIE)]


def _by_conditioning(batch: _Batch) -> list[tuple[int, float]] | None:
    """None unless the Gaussian approximation gives what the ranking does."""
    source, ranking, _, _, uses, length, _ = batch
    study = source.study
    items = feature_count(source, ranking.designs)
    suits = may_be_gaussian(source, ranking.designs) or _has_sampled_parameters(source)
    if study.unknowns.own_models or 4 * items > MOST_FEATURES or not suits:
        return None
    pool = batch.pool(4 * SHORTLIST)
    designs, pending = batch.with_pending(pool)
    gaussian, candidates = Gaussian(source, designs), np.arange(len(pool))[:, None]
    alone = gaussian.gain(candidates, np.ones(1, dtype=int))
    if np.abs(alone - ranking.eig[pool]).max() > AGREEMENT * ranking.eig.max():
        return None
    waiting, uses, chosen = Counter(pending), uses[pool], []
    most = max(3, MOST_FEATURES // (4 * gaussian.features))
    for _ in range(length or SHORTEST_PLAN * (2 if len(study.models) == 1 else 1)):
        rows, counts = np.array(waiting.most_common(most)).T
        index = np.hstack([np.tile(rows, (len(pool), 1)), candidates])
        gains = gaussian.gain(index, np.append(counts, 1)) - gaussian.gain(rows[None], counts)
        choice = int(best(gains, uses))
        chosen.append((int(pool[choice]), max(0, float(gains[choice]))))
        waiting[choice] += 1
        uses[choice] += 1
    return chosen


def top(ranking: Ranking, uses: Mapping[Key, int], count: int, policy: str) -> list[Assignment]:
    """The highest EIG every time, whatever is pending."""
    tied = np.flatnonzero(ranking.eig >= ranking.eig.max() - TIE)
    rows = tied[least_used(ranking.designs.counts(uses)[tied], count)]
    return [Assignment(ranking.designs.row(row), float(ranking.eig[row]), policy) for row in rows]


def least_used(uses: Array, count: int) -> list[int]:
    uses, chosen = uses.copy(), []
    for _ in range(count):
        chosen.append(int(uses.argmin()))
        uses[chosen[-1]] += 1
    return chosen
