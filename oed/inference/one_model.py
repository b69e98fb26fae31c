"""The posterior where one model describes everyone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import starmap

import numpy as np

from oed.caching import cached
from oed.inference.arrivals import Arrivals
from oed.inference.at_particles import at_particles
from oed.inference.emulator import Emulator
from oed.inference.kernels import FEW_COORDINATES, Density
from oed.inference.marginal_likelihood import (
    TOLERANCE,
    Likelihoods,
    newcomers_tolerance,
    quickly,
    total_log_likelihood,
)
from oed.inference.population import (
    Points,
    Population,
    log_prior_at,
    power_of_two,
    replaced,
    reweighted,
    update_seed,
)
from oed.inference.smc import RESAMPLE_BELOW, SELDOM_BELOW, Particles, settled, tempered_update
from oed.model.declaration import Declaration
from oed.model.parameters import grid_of, grid_size
from oed.numerics import (
    Array,
    Generator,
    logsumexp,
    normal_points,
    normalised,
    safe_log,
    stream,
    systematic,
)

LARGEST_GRID = 1 << 18


@dataclass(frozen=True, eq=False)
class OneModel(Population):
    """One model describes everyone. Each model's weights sum to prior times evidence."""

    study: Declaration
    per_model: Sequence[Particles]
    people: int = 0

    @classmethod
    def prior(cls, study: Declaration) -> "OneModel":
        per_model = []
        for model, probability in zip(study.models, study.model_prior, strict=True):
            parameters = model.parameters
            if not parameters.populations and grid_size(parameters.shared) <= LARGEST_GRID:
                particles = Particles(*grid_of(parameters.shared), exact=True)
            else:
                count = power_of_two(study.effort * (1024 if parameters.personal else 4096))
                particles = Particles.of(
                    normal_points(parameters.shared_size, count, stream(study.seed))
                )
                particles = particles._replace(log_density=log_prior_at(particles.z))
            per_model.append(
                particles._replace(log_weights=particles.log_weights + np.log(probability))
            )
        return cls(study, per_model)

    @property
    def is_only_about_the_model(self) -> bool:  # type: ignore[override]
        return not any(model.parameters.active for model in self.study.models)

    def following(self, chances: Array) -> Array:
        return np.ones(len(chances))

    @cached
    def _log_masses(self) -> Array:
        return np.array([particles.log_evidence for particles in self.per_model])

    @cached
    def log_evidence(self) -> float:
        return float(logsumexp(self._log_masses))

    @property
    def model_log_evidence(self) -> Array:
        return self._log_masses - np.log(self.study.model_prior)

    @cached
    def probabilities(self) -> Array:
        return normalised(self._log_masses)

    def particles(self, index: int) -> Particles:
        return self.per_model[index]

    def newcomer(self, index: int) -> Particles:
        particles = self.per_model[index]
        return particles._replace(log_weights=particles.log_weights - self.log_evidence)

    def evened(self) -> "OneModel":
        """With the same beliefs about parameters, but the models equally probable."""
        per_model = [
            particles._replace(log_weights=safe_log(particles.weights))
            for particles in self.per_model
        ]
        return replace(self, per_model=per_model)

    def after(self, arrivals: Arrivals) -> "OneModel":
        soon = arrivals.soon(self.people)

        def updated(index: int, particles: Particles) -> Particles:
            person = soon[0][index]
            own = quickly(total_log_likelihood, [person], newcomers_tolerance(self.people))
            if isinstance(own, Emulator) and not particles.exact:
                new = own(particles.z)
            else:
                new = at_particles(person, particles.z).logs(person, (p[index] for p in soon))

            def density() -> Density:
                return self._density(index, arrivals.people[: self.people], own)

            below = RESAMPLE_BELOW if len(particles.z) <= FEW_COORDINATES else SELDOM_BELOW
            return tempered_update(particles, new, density, (*update_seed(self), index), below)

        return OneModel(
            self.study, list(starmap(updated, enumerate(self.per_model))), self.people + 1
        )

    def revised(self, before: Sequence[Likelihoods], people: Sequence[Likelihoods]) -> "OneModel":
        def moved(index: int, particles: Particles) -> Particles:
            both = replaced(*([person[index] for person in each] for each in (before, people)))
            if 2 * len(both[0]) <= len(people):
                logs = (quickly(total_log_likelihood, own, TOLERANCE)(particles.z) for own in both)
                if found := reweighted(particles, *logs):
                    return found
            if not particles.exact:
                rng = stream(*update_seed(self), index, 1)
                return settled(particles, self._density(index, people, lambda z: 0 * z[0]), rng)
            prior = OneModel.prior(self.study).per_model[index]
            total = total_log_likelihood([person[index] for person in people], prior.z)
            return prior._replace(log_weights=prior.log_weights + total)

        return replace(self, per_model=list(starmap(moved, enumerate(self.per_model))))

    def _density(
        self, index: int, earlier: Sequence[Likelihoods], new: Callable[[Array], Array]
    ) -> Density:
        old = quickly(total_log_likelihood, [person[index] for person in earlier], TOLERANCE)
        chance = np.log(self.study.model_prior[index])
        return Density.whole(lambda z: (chance + log_prior_at(z) + old(z), new(z)))

    def shared_points(self, person: Likelihoods, count: int, rng: Generator) -> list[Points]:
        found = []
        for particles, own, probability, mass in zip(
            self.per_model, person, self.probabilities, self._log_masses, strict=True
        ):
            z, weights = particles.z, particles.weights
            if not particles.exact or z.shape[1] > count:
                order = at_particles(own, z).order(particles.exact)
                z = z[:, order[systematic(weights[order], count, rng.random())]]
                weights = np.full(count, (mass > -np.inf) / count)
            found.append(Points(z, weights * (probability + 1e-300)))
        return found
