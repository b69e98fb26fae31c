"""Draws from one person's own posterior, for scoring their next design."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np

from oed.caching import cached, remembered
from oed.design.draws import ModelDraws, PosteriorDraws, has_nuisance, one_cell_each, side_by_side
from oed.design.exact_grid import grid_scorer, on_a_line, person_target
from oed.design.grid_scorer import GridScorer
from oed.design.policy import Shown
from oed.design.sampled_outcomes import MANY_ITEMS
from oed.design.source import Component, Source
from oed.inference.normal_fit import NormalFit
from oed.inference.smc import Particles
from oed.model.declaration import Declaration
from oed.model.memory import taken
from oed.model.models import Draws
from oed.model.responses import Response
from oed.model.transitions import affordable_draws, horizon
from oed.numerics import (
    Array,
    along_a_curve,
    effective_size,
    normalised,
    systematic,
)

# A few draws screen every design, and many more decide among the finalists.
SCREENING, DECIDING, FEW_DESIGNS = 24, 256, 16
# A normal distribution is fitted to so many particles.
FITTED = 512
# The least probable models are left out of deciding, and of screening, up to this share in all.
NEGLIGIBLE, NEGLIGIBLE_AT_FIRST = 0.015, 0.15


@remembered
def has_many_items(study: Declaration) -> bool:
    response = study.response
    return (
        isinstance(response, Response)
        and bool(response.outcomes)
        and len(response.items) > MANY_ITEMS
    )


@remembered
def draws_in_order(study: Declaration) -> bool:
    """Whether particles are to be kept along a curve, so that evenly spaced picks are stratified.

    The cells of a narrower target need two halves of the particles that are alike instead.
    """
    return person_target(study) >= study.unknowns.basic


class OwnDraws(Source):
    """Those that decide. `screening` has fewer."""

    learns_shared, learns_personal = False, True
    size, allowance, spacing, slope_points, marks = DECIDING // 2, 0, 1.0, 32, False

    def __init__(
        self,
        study: Declaration,
        particles: Sequence[Particles],
        draws: Sequence[Draws],
        log_density: Callable[[int, Array], Array],
        seed: tuple[int, ...],
        shown: Shown,
    ) -> None:
        """`draws` are a model's values and state at its particles; `log_density` is its posterior
        one, anywhere."""
        self.shown, self._draws, self.stateless = shown, draws, not study.has_memory
        self.study, self.target, self.seed = study, person_target(study), seed
        self._particles, self._log_density = particles, log_density

    def screening(self) -> "Screening":
        return Screening(self)

    @remembered
    def whole_grid(self) -> tuple[GridScorer, Array] | None:
        if not (scorer := grid_scorer(self.study)):
            return on_a_line(self.study, self._particles[0])
        first, *others = (each.log_weights for each in self._particles)
        logs = np.concatenate([first, *others]) if others else first
        weights = np.subtract(logs, logs.max(), out=np.empty(len(logs), scorer.precision))
        # The floor is far below a tie, and keeps single precision out of its slow range.
        np.exp(weights.clip(-32, 0, out=weights), out=weights)
        weights *= 1 / weights.sum()
        return scorer, weights

    @cached
    def _weights(self) -> list[Array]:
        """Within each model. Together they sum to 1."""
        joint = normalised(np.concatenate([each.log_weights for each in self._particles]))
        ends = list(accumulate(each.z.shape[1] for each in self._particles))
        return [joint[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    @remembered
    def components(self) -> Sequence[Component]:
        found = []
        for index, (model, own) in enumerate(zip(self.study.models, self._particles, strict=True)):
            some = slice(None, None, 1 if own.exact else -(-own.z.shape[1] // FITTED))
            density = None if own.exact else self._log_density(index, own.z[:, some])
            fit = NormalFit.of(own.z[:, some], normalised(own.log_weights[some]), density)
            found.append(Component(model, self.shares[index], fit, 0, model.parameters.own_values))
        return found

    @cached
    def shares(self) -> list[float]:
        return [float(weights.sum()) for weights in self._weights]

    def matters(self, index: int, negligible: float) -> bool:
        """Whether a model is worth calling. Its share otherwise goes to the rest.

        It may be all that there is to learn, if the target is narrow or a likelier one is exact.
        """
        tail = sum(share for share in self.shares if share <= self.shares[index])
        if tail * max(1, self.study.effort) >= negligible or not draws_in_order(self.study):
            return True
        return self._particles[self.shares.index(max(self.shares))].exact

    @cached
    def by_model(self) -> list[ModelDraws | None]:
        models = range(len(self._particles))
        return [self._picked(at) if self.matters(at, NEGLIGIBLE) else None for at in models]

    def _picked(self, index: int) -> ModelDraws:
        study, own, weights = self.study, self._particles[index], self._weights[index]
        draws, share, everything = self._draws[index], self.shares[index], draws_in_order(study)
        # Cells of the target need many draws each, and a few designs leave time for more.
        binned = has_nuisance(self.target, study.models[index].parameters.active)
        few = len(study.designs) <= FEW_DESIGNS
        size = DECIDING * (4 if binned else 1 if everything else 2)
        size *= 2 if few else 1
        size = int(min(size, affordable_draws(study))) if everything else size
        count = int(size * study.effort * max(share, 0.5 / len(study.models))) + 1
        # Resampling spoils the even spread of particles, on which a faint gain depends.
        resampled = len(weights) > count * (4 if own.exact else 3 if binned and few else 1)
        sampled = resampled or not own.exact
        worth = max(1, effective_size(own.weights)) if binned and sampled else math.inf
        if not resampled:
            return ModelDraws(draws, np.log(weights + 1e-300), draws.values, sampled, worth=worth)
        offset, stands_for = self.rng.random(), np.ones(count)
        if everything and own.exact:
            # The few draws of a deep tree need spreading in every way.
            deep = horizon(study) and share
            order = along_a_curve(own.z, weights / share) if deep else own.z[0].argsort()
            picks = order[systematic(weights[order], count, offset)]
        elif everything:  # Late in a session, the best design is often one that tests a tail.
            picks = systematic(roots := np.sqrt(weights), count, offset)
            stands_for = roots[picks] + 1e-300
        else:
            picks = systematic(weights, count, offset)
        return _some(draws, picks, stands_for * (share / stands_for.sum()), worth)

    @remembered
    def personal(self) -> PosteriorDraws:
        if draws_in_order(self.study):
            return one_cell_each(zip(self.study.models, self.by_model, strict=True))
        active = [model.parameters.active for model in self.study.models]
        return side_by_side(self.study, [*filter(None, self.by_model)], self.target, active)


class Screening(OwnDraws):
    size, spacing, slope_points, rough = SCREENING // 2, 1.6, 16, True

    def __init__(self, deciding: OwnDraws) -> None:
        self.study, self.target, self.seed = deciding.study, deciding.target, deciding.seed
        self._deciding, self.shown, self.stateless = deciding, deciding.shown, deciding.stateless
        if has_many_items(self.study):  # Simulating their answers costs little beside the models.
            self.size = deciding.size

    def whole_grid(self) -> None:
        return None

    def components(self) -> Sequence[Component]:
        return self._deciding.components()

    @cached
    def by_model(self) -> list[ModelDraws | None]:
        return [
            self._fewer(index, many)
            if many and self._deciding.matters(index, NEGLIGIBLE_AT_FIRST)
            else None
            for index, many in enumerate(self._deciding.by_model)
        ]

    def _fewer(self, index: int, many: ModelDraws) -> ModelDraws:
        kept = 0.25 if math.isfinite(many.worth) else SCREENING / DECIDING
        count = int(len(many.log_weights) * kept) + 1
        if len(many.log_weights) <= (count if many.sampled else 4 * SCREENING):
            return many
        picks = systematic(np.exp(many.log_weights), count, self._deciding.rng.random())
        weights = np.full(count, self._deciding.shares[index] / count)
        return _some(many.draws, picks, weights, many.worth)


def _some(draws: Draws, picks: Array, weights: Array, worth: float) -> ModelDraws:
    values = {name: column[picks] for name, column in draws.values.items()}
    some = Draws(values, picks.shape, states=[taken(each, picks) or {} for each in draws.states])
    return ModelDraws(some, np.log(weights + 1e-300), values, True, worth=worth)
