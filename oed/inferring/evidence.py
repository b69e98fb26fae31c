"""One person's answers, as evidence about the shared parameters.

Their per-person parameters are integrated out by importance sampling. The draws are made once,
under the plain prior, and reweighted for any value of the shared parameters; so the answers count
exactly once, however often the population is revised.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from oed.declaring.declaration import Declaration
from oed.declaring.models import Draws, Model
from oed.declaring.parameters import grid_of, grid_size, values_of
from oed.inferring.mixture import Mixture
from oed.inferring.shelf import Kept, Shelf
from oed.inferring.smc import Cloud, Density, absorb
from oed.inferring.trials import History, Trials
from oed.numerics import (
    LOG_ZERO,
    Array,
    Generator,
    chunks,
    effective_size,
    logsumexp,
    normal_points,
    normalised,
    systematic,
)

LARGEST_GRID = 1 << 21
PARTICLES, IMPORTANCE_DRAWS, KEPT_DRAWS = 512, 2048, 256
_ONES = np.ones(KEPT_DRAWS, dtype=np.float32)


@dataclass(frozen=True, eq=False, slots=True)
class Evidence:
    study: Declaration
    model: Model
    history: History = field(repr=False)
    _u: Kept
    _log_weights: Kept | float

    @property
    def u(self) -> Array:
        """Per-person coordinates, [parameter, draw]."""
        return np.asarray(self._u)

    @property
    def log_weights(self) -> Array:
        """Of the draws. They hold the likelihood too, unless the model reads a shared parameter."""
        return np.asarray(self._log_weights)

    def joint(self, z: Array) -> Array:
        """log p(answers, draw | shared coordinates), as [shared point, draw]."""
        parameters, u = self.model.parameters, self.u
        logs = np.broadcast_to(self.log_weights, (z.shape[1], u.shape[1]))
        if parameters.hierarchical:
            logs = logs + parameters.log_tilt(z, u).T
        if parameters.read:
            values = values_of(parameters.read, z[parameters.read_rows, :, None])
            values |= values_of(parameters.personal, u.astype(float))
            logs = logs + Trials(self.study, self.history).total(
                self.model, Draws(values, logs.shape)
            )
        return logs


def weigh(
    study: Declaration, model: Model, history: History, rng: Generator, shelf: Shelf
) -> Evidence:
    if model.parameters.read:
        u, log_weights = _draws_for_any_shared_value(study, model, history, rng)
        return Evidence(study, model, history, shelf.put(u), shelf.put(log_weights))
    u, log_weights = own_posterior(study, model, history, rng)
    if model.parameters.personal:
        # Sorting stratifies the few draws that are kept.
        order = u[0].argsort()
        kept = order[systematic(normalised(log_weights[order]), KEPT_DRAWS, rng.random())]
        u = u[:, kept].astype(np.float32)
    log_weight = float(logsumexp(log_weights)) - math.log(u.shape[1])
    return Evidence(study, model, history, shelf.put(u), log_weight)


def own_posterior(
    study: Declaration, model: Model, history: History, rng: Generator
) -> tuple[Array, Array]:
    """Weighted draws of the active coordinates under the plain prior; they sum to the evidence."""
    priors, trials = model.parameters.active, Trials(study, history)

    def log_likelihood(u: Array) -> Array:
        return trials.total(model, Draws(values_of(priors, u), u.shape[1:]))

    if grid_size(priors) <= LARGEST_GRID:
        u, log_prior = grid_of(priors)
        return u, log_prior + log_likelihood(u)
    short = sum(len(codes) for _, codes in history) <= 16
    count = IMPORTANCE_DRAWS * (1 if model.parameters.shared_size or not short else 8)
    u = normal_points(len(priors), count if short else PARTICLES, rng)
    logs = log_likelihood(u)
    if short and effective_size(normalised(logs)) > count / 10:
        return u, logs - math.log(count)
    if logs[:PARTICLES].max() == -np.inf:
        return u, logs - math.log(len(logs))
    prior = Mixture.standard(len(priors))
    density = Density.whole(lambda u: (prior.log_density(u), log_likelihood(u)))
    cloud = absorb(
        Cloud.of(u[:, :PARTICLES]), logs[:PARTICLES], lambda: density, (int(rng.integers(1 << 62)),)
    )
    u, log_weights = _importance_draws(cloud.resampled(PARTICLES, rng), count, rng)
    return u, log_weights + log_likelihood(u)


def _draws_for_any_shared_value(
    study: Declaration, model: Model, history: History, rng: Generator
) -> tuple[Array, Array]:
    personal = model.parameters.personal
    if grid_size(personal) <= 16 * KEPT_DRAWS:
        return grid_of(personal)
    count = KEPT_DRAWS // 2 if len(personal) == 1 else KEPT_DRAWS
    u, log_weights = own_posterior(study, model, history, rng)
    if len(history) <= 2 or log_weights.max() == -np.inf:
        return normal_points(len(personal), count, rng), np.full(count, -math.log(count))
    points = Cloud(u, log_weights, exact=False).resampled(PARTICLES, rng)
    return _importance_draws(points[-len(personal) :], count, rng)


def _importance_draws(points: Array, count: int, rng: Generator) -> tuple[Array, Array]:
    """Draws from around the points, weighted to stand for the prior."""
    prior = Mixture.standard(len(points))
    # The prior's share bounds every weight, wherever the fit is wrong.
    proposal = Mixture.slices(points, 4, widen=1.5).blended(prior, 0.05)
    u = proposal.transform(normal_points(len(points) + 1, count, rng))
    return u, prior.log_density(u) - proposal.log_density(u) - math.log(count)


def log_likelihoods(people: Sequence[Evidence], z: Array) -> Array:
    """log p(answers | shared coordinates), as [person, shared point], for one model."""
    logs = np.empty((len(people), z.shape[1]), dtype=float if len(people) == 1 else np.float32)
    if not people:
        return logs
    parameters = people[0].model.parameters
    if parameters.hierarchical and not parameters.read:
        for part in chunks(len(people), z.shape[1] * KEPT_DRAWS // 2):
            tilts = parameters.log_tilt(z, np.hstack([person.u for person in people[part]]))
            logs[part] = _log_sums(tilts.reshape(-1, KEPT_DRAWS, z.shape[1]))
            logs[part] += np.array([person.log_weights for person in people[part]])[:, None]
        return logs
    for row, person in zip(logs, people, strict=True):
        for part in chunks(z.shape[1], person.u.shape[1]):
            row[part] = logsumexp(person.joint(z[:, part]))
    return logs


def _log_sums(tilts: Array) -> Array:
    """`logsumexp` over the draws of [person, draw, shared point], in half the passes.

    Tilts are ratios near 1, so only the rare sums at the ends of single precision need a shift.
    """
    terms = tilts.clip(-80, 80)
    logs = np.log(_ONES @ np.exp(terms, out=terms))
    person, point = np.nonzero(np.abs(logs) > 60)
    if len(person):
        logs[person, point] = logsumexp(tilts[person, :, point]).clip(LOG_ZERO)
    return logs


def total_log_likelihood(people: Sequence[Evidence], z: Array) -> Array:
    """The sum of `log_likelihoods` over people, with repeats computed once."""
    total = np.zeros(z.shape[1])
    if not people:
        return total
    study, model = people[0].study, people[0].model
    if not model.parameters.personal:
        answers = Counter(answer for person in people for answer in person.history)
        draws = Draws(values_of(model.parameters.shared, z), z.shape[1:])
        return Trials(study, list(answers)).total(
            model, draws, np.array([*answers.values()], float)
        )
    counts = Counter(people)
    distinct, repeats = list(counts), np.array([*counts.values()], dtype=float)
    for part in chunks(len(distinct), z.shape[1]):
        total += repeats[part] @ log_likelihoods(distinct[part], z)
    return total
