"""The posterior where each person follows a model of their own: a finite mixture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import ref

import numpy as np

from oed.caching import cached, remembered
from oed.inference.arrivals import Arrivals
from oed.inference.kernels import Density, move
from oed.inference.marginal_likelihood import (
    TOLERANCE,
    Likelihoods,
    MarginalLikelihood,
    log_likelihoods,
    newcomers_tolerance,
    quickly,
)
from oed.inference.mode_jumping import lead_from
from oed.inference.pools import Chains, Pools
from oed.inference.population import (
    Points,
    Population,
    log_prior_at,
    power_of_two,
    replaced,
    reweighted,
    update_seed,
)
from oed.inference.smc import (
    SELDOM_BELOW,
    Particles,
    mixtures_floor,
    settled,
    tempered_update,
    tempering_step,
)
from oed.model.declaration import Declaration
from oed.model.parameters import Values
from oed.model.priors import Continuous
from oed.numerics import (
    Array,
    Generator,
    chunks,
    effective_size,
    logsumexp,
    normal_points,
    normalised,
    safe_log,
    stream,
    systematic,
    systematic_rows,
)

# Pools serve from so many people on, and for models with up to so many shared coordinates.
POOLED_FROM, POOLED_SIZE = 4, 6
# Someone who needs more stages of tempering lies too far from any pool.
POOLED_STAGES = 12


@dataclass(frozen=True, eq=False)
class ModelShares(Population):
    """Each person follows one model. A particle has each model's coordinates, then the shares'."""

    study: Declaration
    whole: Particles
    blocks: Sequence[slice]
    # Broken off one after another, these make the shares Dirichlet.
    sticks: Sequence[Continuous]
    people: int = 0
    # Where the particles lie in pools, their places in those, [model, particle].
    pooled: tuple[Pools, Array] | None = None
    # The person who was last taken in, and their chance of each model at each particle.
    latest: tuple[ref[MarginalLikelihood], Array] | None = None

    @classmethod
    def prior(cls, study: Declaration) -> "ModelShares":
        from scipy import stats

        counts = study.model_prior * len(study.models)
        sticks = [
            Continuous(stats.beta(count, counts[index + 1 :].sum()))
            for index, count in enumerate(counts[:-1])
        ]
        sizes = [model.parameters.shared_size for model in study.models]
        ends = np.cumsum([0, *sizes, len(sticks)]).tolist()
        z = normal_points(ends[-1], _particle_count(study, 0), stream(study.seed))
        return cls(study, Particles.of(z), list(map(slice, ends, ends[1:])), sticks)

    def shares(self, z: Array) -> Array:
        """[model, point], from the last block of coordinates."""
        taken = np.array([stick.value(row) for stick, row in zip(self.sticks, z, strict=True)])
        ones = np.ones((1, z.shape[1]))
        return np.vstack([taken, ones]) * np.vstack([ones, (1 - taken).cumprod(0)])

    @cached
    def point_shares(self) -> Array:
        return self.shares(self.whole.z[self.blocks[-1]])

    @property
    def log_evidence(self) -> float:
        return self.whole.log_evidence

    @cached
    def probabilities(self) -> Array:
        return self.point_shares @ self.whole.weights if self.people else self.study.model_prior

    def particles(self, index: int) -> Particles:
        return self.whole._replace(z=self.whole.z[self.blocks[index]], log_density=None)

    def values(self, index: int) -> Values:
        return super().values(index) | {"share": self.point_shares[index]}

    def following(self, chances: Array) -> Array:
        return chances

    def newcomer(self, index: int) -> Particles:
        weights = normalised(self.whole.log_weights + safe_log(self.point_shares[index]))
        return self.particles(index)._replace(
            log_weights=safe_log(weights * self.probabilities[index])
        )

    def _thinned(self, people: int) -> "ModelShares":
        count, (z, log_weights, *_) = _particle_count(self.study, people), self.whole
        if count >= len(log_weights):
            return self
        every = len(log_weights) // count if self.people else 1
        log_weights = log_weights[::every][:count]
        log_weights = log_weights + self.log_evidence - logsumexp(log_weights)
        whole = Particles(z[:, ::every][:, :count], log_weights, exact=False)
        return replace(self, whole=whole, pooled=None, latest=None)

    def after_all(self, people: Sequence[Likelihoods]) -> "ModelShares":
        return Population.after_all(self._thinned(len(people) + 1), people)

    def _density(self, people: Sequence[Likelihoods]) -> Density:
        """The last of them is the new evidence."""
        count = len(self.study.models)
        tolerance = TOLERANCE if len(people) > 1 else newcomers_tolerance(self.people)
        logs = [quickly(log_likelihoods, own, tolerance) for own in zip(*people, strict=True)]

        # A part's first row is its block's log prior; the rest are people, or log shares.
        def part(index: int, z: Array) -> Array:
            rows = logs[index](z) if index < count else safe_log(self.shares(z))
            return np.vstack([log_prior_at(z), rows], dtype=np.float32)

        def combine(parts: list[Array]) -> tuple[Array, Array]:
            *models, shares = parts
            total = np.sum([part[0] for part in parts], axis=0, dtype=float)
            for some in chunks(len(people), shares.size):
                terms = np.array([rows[1:][some] for rows in models]) + shares[1:, None]
                each = logsumexp(terms, axis=0)
                total += (each[:-1] if some.stop == len(people) else each).sum(0, dtype=float)
            return total, each[-1].astype(float)

        return Density(self.blocks, part, combine, width=count * len(people))

    def revised(
        self, before: Sequence[Likelihoods], people: Sequence[Likelihoods]
    ) -> "ModelShares":
        logs = (
            np.sum(self._density(own).at(self.whole.z)[1], 0) for own in replaced(before, people)
        )
        if whole := reweighted(self.whole, *logs):
            return replace(self, whole=whole, pooled=None, latest=None)
        whole = settled(self.whole, self._density(people), stream(*update_seed(self), 1))
        return replace(self, whole=whole._replace(log_density=None), pooled=None, latest=None)

    def after(self, arrivals: Arrivals) -> "ModelShares":
        start = self._thinned(self.people + 1)
        return start._after_in_a_pool(arrivals) or start._after_anywhere(arrivals)

    def _after_in_a_pool(self, arrivals: Arrivals) -> "ModelShares | None":
        """None unless the next person can be taken in with recycled proposals."""
        if self.people < POOLED_FROM or not _suits_pools(self.study.for_everyone):
            return None
        (z, log_weights, *_), person = self.whole, arrivals.people[self.people]
        if self.pooled:
            table = arrivals.table(self.pooled[0], self.people)
            if not table.holds(self.people):
                return None
            likelihoods, peak = table.likelihoods(self.people, self.pooled[1])
            terms = likelihoods * self.point_shares
            new = safe_log(terms.sum(0)) + peak
        else:
            logs = self._log_terms(person)
            terms, new = normalised(logs, axis=0), logsumexp(logs, axis=0)
        whole = Particles(z, log_weights + new, exact=False)
        share = effective_size(weights := whole.weights) / len(new)
        if share < SELDOM_BELOW:
            return self._moved_in_a_pool(new, arrivals) if share else None
        chances = terms * (weights / (terms.sum(0) + 1e-300))
        found = replace(self, whole=whole, people=self.people + 1, latest=(ref(person[0]), chances))
        vars(found)["point_shares"] = self.point_shares
        return found

    def _moved_in_a_pool(self, new: Array, arrivals: Arrivals) -> "ModelShares | None":
        """`new` is the next person's log likelihood. If it surprises, it is tempered."""
        (z, log_weights, *_), rng, power = self.whole, stream(*update_seed(self), 2), 0.0
        count, pooled, floor = len(new), self.pooled, mixtures_floor(log_weights, new)

        def own(at: Chains) -> Array:
            table = arrivals.table(at.pools, self.people)
            likelihoods, peak = table.likelihoods(self.people, at.places)
            return safe_log((likelihoods * self.shares(at.sticks)).sum(0)) + peak

        def density(at: Chains) -> Array:
            table = arrivals.table(at.pools, self.people)
            return table.total(self.people, at.places, self.shares(at.sticks)) + power * own(at)

        for _ in range(POOLED_STAGES):
            step = tempering_step(log_weights, new, 1 - power, floor)
            power = 1 if step == 1 - power else power + step
            log_weights = log_weights + step * new
            picks = systematic(normalised(log_weights), count, rng.random())
            *blocks, sticks = (z[block][:, picks] for block in self.blocks)
            chains = (
                Chains(pooled[0], pooled[1][:, picks], sticks)
                if pooled
                else Chains.around(blocks, sticks, rng)
            )
            moved = chains.move(density, rng)
            if not (moved and arrivals.table(chains.pools, self.people).holds(self.people)):
                break
            z, new, pooled = chains.z, own(chains), (chains.pools, chains.places)
            log_weights = np.full(count, logsumexp(log_weights) - np.log(count))
            if power == 1:
                whole = Particles(z, log_weights, exact=False)
                return replace(
                    self, whole=whole, people=self.people + 1, pooled=pooled, latest=None
                )
        return None

    def _after_anywhere(self, arrivals: Arrivals) -> "ModelShares":
        *earlier, person = arrivals.people[: self.people + 1]
        density, whole = self._density, self.whole
        _, new = density([person]).at(whole.z)[1]
        particles = tempered_update(
            whole, new, lambda: density([*earlier, person]), update_seed(self), SELDOM_BELOW
        )
        rng, predicted = stream(*update_seed(self), 0), particles.log_evidence - self.log_evidence
        leads = {
            index: lead
            for index, (evidence, block) in enumerate(zip(person, self.blocks, strict=False))
            if (lead := lead_from(evidence, particles.z[block], predicted, rng))
        }
        if leads and predicted > -np.inf:
            z, everyone = particles.resampled(len(new), rng), density([*earlier, person])
            z = move(move(z, everyone, 1, rng, leads).z, everyone, 1, rng).z
            particles = Particles(
                z, np.full(len(new), particles.log_evidence - np.log(len(new))), exact=False
            )
        return replace(self, whole=particles, people=self.people + 1, pooled=None, latest=None)

    def _log_terms(self, person: Likelihoods) -> Array:
        """[model, particle]: of following each model and giving these answers."""
        blocks = zip(person, self.blocks, strict=False)
        logs = [log_likelihoods([own], self.whole.z[block])[0] for own, block in blocks]
        return logs + safe_log(self.point_shares)

    def shared_points(self, person: Likelihoods, count: int, rng: Generator) -> list[Points]:
        if self.latest and self.latest[0]() is person[0]:
            chances = self.latest[1]
        else:
            chances = normalised(self._log_terms(person), axis=0) * self.whole.weights
        picks = systematic_rows(chances + 1e-300, count, rng.random(len(chances)))
        shares = (chances.sum(1, keepdims=True) / count).repeat(count, axis=1)
        each = zip(self.blocks, picks, shares, strict=False)
        return [Points(self.whole.z[block, at], own) for block, at, own in each]


@remembered
def _suits_pools(study: Declaration) -> bool:
    """Where a model reads shared values, an emulator saves more."""
    every = [model.parameters for model in study.models]
    return len(every) > 1 and all(not own.read and own.shared_size <= POOLED_SIZE for own in every)


def _particle_count(study: Declaration, people: int) -> int:
    """A move costs people times particles, so a small study can have more of them."""
    return power_of_two(512 * study.effort) * (2 if people <= 32 else 1)
