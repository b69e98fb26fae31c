"""The posterior over what everyone shares: the model or the models' shares, and shared parameters.

Both kinds are immutable. `after` gives the posterior once one more person has been taken in.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from oed.caching import Memo, remembered
from oed.inference.arrivals import Arrivals
from oed.inference.marginal_likelihood import (
    Likelihoods,
    MarginalLikelihood,
)
from oed.inference.normal_fit import EXCELLENT, NormalFit
from oed.inference.smc import TEMPER_BELOW, Particles
from oed.model.declaration import Declaration
from oed.model.models import Model
from oed.model.parameters import Values
from oed.numerics import (
    Array,
    Generator,
    effective_size,
    normalised,
    systematic,
)

Person = TypeVar("Person")


class Points(NamedTuple):
    """A model's shared coordinates, given that a person follows it. `shares` sum to that chance."""

    z: Array
    shares: Array


class Explained(NamedTuple):
    """A person's posterior under one model. The weights [shared point, draw] sum to its share."""

    z: Array
    u: Array  # [parameter, shared point or 1, draw]
    weights: Array

    @classmethod
    def at(cls, points: Points, own: MarginalLikelihood, count: int) -> "Explained":
        z, shares = points
        if shares.any() and not own.model.parameters.personal:
            return cls(z, np.empty((0, 1, 1)), shares[:, None])
        u, logs = own.joint(z, own.explaining(count))
        return cls(z, u, normalised(logs) * shares[:, None])

    def draws(self, model: Model, count: int, rng: Generator) -> Array:
        """Equally probable values of the model's active coordinates, [coordinate, draw]."""
        if not model.parameters.active:
            return np.empty((0, 1))
        # Where the model reads no shared value, its draws are the same at every point.
        alike = self.u.shape[1] == 1 and not model.parameters.read
        weights = self.weights.sum(0, keepdims=True) if alike else self.weights
        point, draw = np.divmod(systematic(weights.ravel(), count, rng.random()), weights.shape[1])
        u = self.u[:, point % self.u.shape[1], draw]
        return np.vstack([self.z[model.parameters.read_rows][:, point], u])


class Population(Memo):
    """What both kinds offer. `index` is always a model's position in the study."""

    study: Declaration
    people: int
    # Whether the data can change nothing but the models' probabilities.
    is_only_about_the_model = False

    @property
    def probabilities(self) -> Array:
        """Of each model, for the next person."""
        raise NotImplementedError

    @property
    def log_evidence(self) -> float:
        raise NotImplementedError

    def particles(self, index: int) -> Particles:
        """A model's shared coordinates."""
        raise NotImplementedError

    def newcomer(self, index: int) -> Particles:
        """The same, weighted by the chance that they and this model describe the next person."""
        raise NotImplementedError

    def given(self, study: Declaration) -> Self:
        """The same beliefs, for scoring designs in the study as it is for one person."""
        return self if study is self.study else replace(self, study=study)  # type: ignore[type-var]

    def values(self, index: int) -> Values:
        """The shared unknowns at a model's particles."""
        return self.study.models[index].parameters.shared_values(self.particles(index).z)

    def sample(self, index: int) -> tuple[Mapping[str, Any], Array]:
        """The same with constants and derived quantities, and their weights."""
        model, unknowns = self.study.models[index], self.study.unknowns
        values = unknowns.with_derived(model, self.values(index), unknowns.shared_in(model))
        return model.parameters.constants | values, self.particles(index).weights

    def after(self, arrivals: Arrivals) -> Self:
        """With the next of them too. It must hold those before."""
        raise NotImplementedError

    def revised(self, before: Sequence[Likelihoods], people: Sequence[Likelihoods]) -> Self:
        """Under new estimates of the likelihoods that it already holds."""
        raise NotImplementedError

    def after_all(self, people: Sequence[Likelihoods]) -> Self:
        """From the prior."""
        population, arrivals = self, Arrivals(people)
        for _ in people:
            population = population.after(arrivals)
        return population

    def shared_points(self, person: Likelihoods, count: int, rng: Generator) -> list[Points]:
        """Under each model, up to so many. It must already hold this person."""
        raise NotImplementedError

    def explain(self, person: Likelihoods, count: int, rng: Generator) -> list[Explained]:
        """A person's posterior under each model, at those points."""
        points = self.shared_points(person, count, rng)
        return [Explained.at(each, own, count) for own, each in zip(person, points, strict=True)]

    def following(self, chances: Array) -> Array:
        """How much a person with these chances of the models counts in each model's check."""
        raise NotImplementedError

    @remembered
    def normal_fit(self, index: int) -> NormalFit:
        particles = self.newcomer(index)
        if self.people or particles.exact:
            return particles.normal_fit()
        return NormalFit.standard(len(particles.z))

    def draw(self, index: int, noise: Array, rng: Generator) -> Array:
        """Equally probable shared points for a newcomer: as many as there is normal noise."""
        if not self.people:
            return noise
        if self.normal_fit(index).misfit < EXCELLENT:
            return self.normal_fit(index).transform(noise)
        return self.newcomer(index).shuffled(noise.shape[1], rng)


def replaced(before: Sequence[Person], people: Sequence[Person]) -> tuple[list[Person], ...]:
    """The old likelihoods and the new, where they differ."""
    changed = [(old, new) for old, new in zip(before, people, strict=True) if old is not new]
    return [old for old, _ in changed], [new for _, new in changed]


def reweighted(particles: Particles, old: Array, new: Array) -> Particles | None:
    """With one log likelihood in place of another, unless too few particles would then count."""
    if not np.isfinite(old).all():
        return None
    z, log_weights, exact, log_density = particles
    change = new - old
    found = Particles(
        z, log_weights + change, exact, None if log_density is None else log_density + change
    )
    return found if exact or effective_size(found.weights) > TEMPER_BELOW * len(old) else None


def power_of_two(size: float) -> int:
    return 1 << max(0, round(np.log2(size)))


def log_prior_at(z: Array) -> Array:
    return -0.5 * ((z * z).sum(0) + len(z) * np.log(2 * np.pi))


def update_seed(belief: Population) -> tuple[int, ...]:
    """Keyed by position, so that how people were batched makes no difference."""
    return belief.study.seed, belief.people, 0, 0, 0
