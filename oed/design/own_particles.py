"""One person's belief as particles, or an exact grid, for each model."""

import io
import math
from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from oed.caching import remembered
from oed.design.draws import has_nuisance
from oed.design.exact_grid import person_target
from oed.design.own_belief import OwnBelief
from oed.design.own_draws import OwnDraws, draws_in_order
from oed.design.policy import Shown
from oed.design.source import Source
from oed.inference.belief import Belief, Sample
from oed.inference.grids import grid
from oed.inference.kernels import Density
from oed.inference.latent.gaussian import Gaussian
from oed.inference.likelihood import Answer, Trials
from oed.inference.mixture import Mixture
from oed.inference.predictive_prior import PredictivePrior, dimensions
from oed.inference.renewal import Counts, updated
from oed.inference.smc import Particles
from oed.model.declaration import Declaration
from oed.model.models import Draws, Model
from oed.model.parameters import values_of
from oed.numerics import (
    Array,
    along_a_curve,
    normal_rows,
    normalised,
    one_thread,
    safe_log,
    stream,
)

PARTICLES = 1024
# Up to so many coordinates, half as many fresh draws are as good as those that were moved.
FEW_COORDINATES = 3
_STARTING, _RENEWING = range(2)
_standard = cache(Mixture.standard)
# A model's particles; and the parameters' values there, with the state after every trial so far.
Held = tuple[Particles, Draws]


class OwnParticles(OwnBelief):
    def __init__(
        self,
        study: Declaration,
        start: PredictivePrior,
        seed: int,
        answers: Sequence[Answer] = (),
        saved: bytes = b"",
    ) -> None:
        """To resume, give the answers so far and what `dumps` made of them."""
        super().__init__(study, answers)
        self._start, self._seed, stored = start, seed, io.BytesIO(saved)
        self.particles: list[Particles]
        self._draws: list[Draws]
        self._keep(
            [
                self._read(model, stored) if saved and not _replays(model) else self._first(index)
                for index, model in enumerate(study.models)
            ]
        )

    def take(self, given: Answer) -> bool:
        whole = given._replace(unscored=tuple(self.unscored)) if self.unscored else given
        models = range(len(self.particles))
        if all(map(_replays, self.study.models)):
            found = [self._looked_up(index, given) for index in models]
        else:
            with one_thread():
                trial = Trials(self.study, [given])
                found = [self._after(index, trial, whole) for index in models]
        if all(own.log_weights.max() == -math.inf for own, _ in found):
            return False
        self._keep(found)
        self.answers.append(whole)
        self.unscored = []
        return True

    def hear(self, given: Answer, held: bool = False) -> None:
        if held or not self.take(given):
            self.live_through(given)

    def live_through(self, given: Answer) -> None:
        if self.study.has_memory:
            trial = Trials(self.study, [given])
            self._draws = [
                draws.holding(trial.last_state(model, draws))
                for model, draws in zip(self.study.models, self._draws, strict=True)
            ]
            self.unscored.append(given)

    def posterior(self) -> Belief:
        study, particles, draws = self.study, self.particles, self._draws

        def sample(index: int) -> Sample:
            model, seen = study.models[index], study.unknowns.of_one_person
            values = study.unknowns.with_derived(model, draws[index].values, seen)
            shown = {name: values[name] for name in values if name in seen}
            return model.parameters.constants | shown, particles[index].weights

        return Belief(study, normalised(np.array([own.log_evidence for own in particles])), sample)

    def source(self, shown: Shown, seed: tuple[int, ...]) -> Source:
        return OwnDraws(self.study, self.particles, self._draws, self._log_density, seed, shown)

    def dumps(self) -> bytes:
        arrays = []
        for model, own, draws in zip(self.study.models, self.particles, self._draws, strict=True):
            if not own.exact:
                arrays += [np.array(own.z.shape), own.z.astype(np.float32)]
            if not _replays(model):
                rest = own.log_weights, *model.state_of(draws).values()
                arrays += [np.ascontiguousarray(each, float) for each in rest]
        return b"".join(each.tobytes() for each in arrays)

    def _read(self, model: Model, stored: io.BytesIO) -> Held:
        def read(kind: type, *shape: int) -> Array:
            data = stored.read(np.dtype(kind).itemsize * math.prod(shape))
            return np.frombuffer(data, kind).reshape(shape).astype(float)

        study, exact = self.study, model.parameters.on_grid
        z = grid(study, model).z if exact else read(np.float32, *map(int, read(int, 2)))
        own, shapes = (
            Particles(z, read(float, z.shape[1]), exact),
            model.memory and model.memory.shapes,
        )
        state = {name: read(float, *shape, z.shape[1]) for name, shape in (shapes or {}).items()}
        return own, self._draws_at(model, own).holding(state)

    def _keep(self, found: Sequence[Held]) -> None:
        self.particles, self._draws = [own for own, _ in found], [draws for _, draws in found]

    def _first(self, index: int) -> Held:
        model, prior = self.study.models[index], self._start.priors[index]
        log_chance = safe_log(self._start.probabilities[index])
        if model.parameters.on_grid:
            assert not isinstance(prior, Mixture | Gaussian)
            exact = grid(self.study, model)
            before = exact.log_weights(prior) + log_chance
            log_weights = sum(map(exact.log_likelihood, self.answers), before)
            return Particles(exact.z, log_weights, exact=True), exact.draws
        size, count = dimensions(self.study, model), _counts(self.study, model).moved
        (noise,) = normal_rows(size + 1, count, [stream(self._seed, _STARTING, index)])
        own = Particles.of(self._prior(index).transform(noise))
        return self._settled(model, own._replace(log_weights=own.log_weights + log_chance))

    def _looked_up(self, index: int, given: Answer) -> Held:
        own, exact = self.particles[index], grid(self.study, self.study.models[index])
        return Particles(own.z, own.log_weights + exact.log_likelihood(given), True), exact.draws

    def _after(self, index: int, trial: Trials, given: Answer) -> Held:
        model, own, draws = self.study.models[index], self.particles[index], self._draws[index]
        if _replays(model):
            return self._looked_up(index, given)
        seed = self._seed, _RENEWING, len(self.answers), index
        after = updated(
            own,
            trial.each(model, draws)[0],
            partial(self._density, index, given),
            seed,
            _counts(self.study, model),
        )
        if after.z is not own.z:
            after, draws = self._settled(model, after)
            if model.memory:  # Fresh particles live it all again.
                trial = Trials(self.study, [*self.answers, given])
        return after, draws.holding(trial.last_state(model, draws))

    def _settled(self, model: Model, fresh: Particles) -> Held:
        if draws_in_order(self.study):
            order = along_a_curve(fresh.z, fresh.weights)
            fresh = Particles(fresh.z.take(order, axis=1), fresh.log_weights[order], exact=False)
        return fresh, self._draws_at(model, fresh)

    def _draws_at(self, model: Model, own: Particles) -> Draws:
        if own.exact:
            return grid(self.study, model).draws
        return Draws(model.parameters.own_values(own.z), own.log_weights.shape)

    def _prior(self, index: int) -> Mixture:
        prior = self._start.priors[index]
        if isinstance(prior, Mixture):
            return prior
        return _standard(len(self.study.models[index].parameters.active))

    def _log_density(self, index: int, z: Array) -> Array:
        model = self.study.models[index]
        draws = Draws(values_of(model.parameters.active, z), z.shape[1:])
        trials, counts = Trials.merged(self.study, model, self.answers)
        return self._prior(index).log_density(z) + trials.total(model, draws, counts)

    def _density(self, index: int, given: Answer) -> Density:
        model, prior = self.study.models[index], self._prior(index)
        log_chance = safe_log(self._start.probabilities[index])
        trials, counts = Trials.merged(self.study, model, self.answers, then=(given,))

        def both(z: Array) -> tuple[Array, Array]:
            each = trials.each(model, Draws(values_of(model.parameters.active, z), z.shape[1:]))
            return log_chance + prior.log_density(z) + counts @ each[:-1], each[-1]

        return Density.whole(both)


def _replays(model: Model) -> bool:
    """Whether an answer's likelihood is a row that can be looked up, so that nothing is saved."""
    return model.parameters.on_grid and not model.memory


@remembered
def _counts(study: Declaration, model: Model) -> Counts:
    half = int(PARTICLES * study.effort / 2)
    if any(has_nuisance(person_target(study), each.parameters.active) for each in study.models):
        return Counts(4 * half, 4 * half)  # Integrating it out takes more.
    return Counts(half if dimensions(study, model) <= FEW_COORDINATES else 2 * half, 2 * half)
