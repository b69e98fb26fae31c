"""One person's marginal likelihood, as a function of the shared parameters.

Their per-person parameters are integrated out over importance draws, which are made once and
reweighted for any value of the shared parameters; so the answers count exactly once, however often
the population is revised.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

import numpy as np

from oed.inference.disk_cache import Kept
from oed.inference.emulator import MOST_COORDINATES, Emulator
from oed.inference.hierarchy import conditional, log_tilt, population_tilt
from oed.inference.likelihood import Answer, History, Trials
from oed.inference.sites import Factor, Site, log_integrals
from oed.model.declaration import Declaration
from oed.model.models import Draws, Model
from oed.model.parameters import values_of
from oed.numerics import LOG_ZERO, Array, chunks, logsumexp

# In predictions for each particle; and in people, where no model is called.
COSTLY, MANY_PEOPLE = 60, 12
# In nats. What a polynomial misses is of higher order, and hardly moves a mean or an SD.
TOLERANCE = 0.25
# Of that, where a likelihood has no Monte Carlo error of its own.
FINER = 0.1


@dataclass(frozen=True, eq=False, slots=True, weakref_slot=True)
class MarginalLikelihood:
    study: Declaration
    model: Model
    history: History = field(repr=False)
    # [row, draw]: the per-person coordinates, and then log weights whose mean is the integral.
    draws: Kept
    # A log factor of every weight. It holds the likelihood, unless that is computed anew.
    level: float = 0
    # [per-person, shared]. Where the two are tied together, the draws move with the shared values.
    slope: Kept | None = None
    # How many of the draws show how the integral changes, and by how much they fall short of it.
    enough: int = 1
    shortfall: float = 0
    # In a population, it gives the integral.
    site: Site | None = None
    # In a hierarchy whose model reads shared values: the active coordinates' rough likelihood.
    # The draws are then noise, which is moved to where the person lies at each shared point.
    factor: Factor | None = None

    @property
    def recomputed(self) -> bool:
        """Whether the model is called for each shared point."""
        return self.slope is not None or bool(self.model.parameters.read)

    @property
    def exact(self) -> bool:
        """Whether other draws would give the same."""
        if self.site:
            fitted = self.site.draws is not None or self.site.bend
            return not (fitted or self.model.parameters.dependents)
        return self.enough == 1

    def explaining(self, count: int) -> int | None:
        """How many draws describe the person, at each of so many shared points."""
        return max(self.enough, count**2 // 4) if self.recomputed else None

    def joint(self, z: Array, count: int | None = None) -> tuple[Array, Array]:
        """Per-person coordinates [parameter, shared point or 1, draw], for so many of the draws.

        And log p(answers, draw | shared coordinates), as [shared point, draw].
        """
        parameters, draws = self.model.parameters, np.asarray(self.draws, dtype=float)[:, :count]
        u, logs = draws[:-1, None], draws[-1] + (self.level - math.log(draws.shape[1]))
        read = z[parameters.read_rows, :, None]
        if self.factor:
            mean, root = conditional(parameters, self.factor, z)
            u = (mean[..., None] + root @ draws[:-1]).swapaxes(0, 1)
            logs = logs + np.linalg.slogdet(root)[1][:, None]
        elif self.slope is not None:
            u = u + np.tensordot(self.slope, z[:, :, None], 1)
        if self.factor or self.slope is not None:
            logs = logs - 0.5 * np.einsum("pzd,pzd->zd", u, u)
        logs = np.broadcast_to(logs, (z.shape[1], draws.shape[1]))
        if parameters.hierarchical:
            logs = logs + log_tilt(parameters, z, u)
        if self.recomputed:
            values = Draws(values_of(parameters.active, [*read, *u]), logs.shape)
            logs = logs + Trials(self.study, self.history).total(self.model, values)
        return u, logs


# One person's, under each of the models.
Likelihoods = Sequence[MarginalLikelihood]


def log_likelihoods(people: Sequence[MarginalLikelihood], z: Array) -> Array:
    """log p(answers | shared coordinates), as [person, shared point], for one model."""
    logs = np.zeros((len(people), z.shape[1]))
    if sited := [at for at, person in enumerate(people) if person.site]:
        whose = [people[at].model.parameters for at in sited]
        normal = whose[0].populations.normal(z, [each.covariates for each in whose])
        read = whose[0].natural(z)[whose[0].read_rows] if whose[0].read else z[:0]
        logs[sited] = log_integrals(
            [site for at in sited if (site := people[at].site)], normal, read
        )
    for row, person in zip(logs, people, strict=True):
        if (person.recomputed and not person.site) or person.model.parameters.dependents:
            for part in chunks(z.shape[1], 4 * person.enough):
                row[part] += _summed(person, z[:, part])
        elif not person.site:
            row += person.level
    return logs


def _summed(person: MarginalLikelihood, z: Array) -> Array:
    """Over the draws. Beside a site, they give only what dependent priors add to it."""
    u, logs = person.joint(z, person.enough)
    found = logsumexp(logs) + person.shortfall
    if person.site:
        log_weights = np.asarray(person.draws)[-1, : person.enough] - math.log(person.enough)
        without = population_tilt(person.model.parameters, z, u) + log_weights + person.level
        found -= logsumexp(without)
    return found if person.recomputed else found.clip(LOG_ZERO)


def quickly(
    likelihood: Callable[[Sequence[MarginalLikelihood], Array], Array],
    people: Sequence[MarginalLikelihood],
    tolerance: float,
) -> Callable[[Array], Array]:
    """A function of particles, within so many nats. It is emulated where that saves time."""
    function = partial(likelihood, people)
    if people and people[0].model.parameters.shared_size > MOST_COORDINATES:
        return function
    if not (people and people[0].recomputed):
        sampled = sum(not own.exact for own in islice(people, 4 * MANY_PEOPLE)) >= MANY_PEOPLE
        # Where people follow other models too, theirs are far off, and too rough to emulate.
        if sampled and people[0].site and likelihood is total_log_likelihood:
            return Emulator(function, people[0].model.parameters.natural, tolerance)
        return function
    cost, seen, parameters = 0, set[Answer](), people[0].model.parameters
    for own in people:
        # Without parameters of their own, people's equal answers are computed once.
        new = own.history if parameters.personal or own.model.memory else set(own.history) - seen
        seen.update(new)
        if (cost := cost + own.enough * sum(len(given.codes) for given in new)) > COSTLY:
            sampled = own.enough > 1
            return Emulator(function, parameters.natural, tolerance * (1 if sampled else FINER))
    return function


def newcomers_tolerance(people: int) -> float:
    """Their errors add up until the particles move, which is ever more seldom."""
    return TOLERANCE / min(math.sqrt(1 + people), 16)


def total_log_likelihood(people: Sequence[MarginalLikelihood], z: Array) -> Array:
    """The sum of `log_likelihoods` over people, with repeats computed once."""
    total = np.zeros(z.shape[1])
    if not people:
        return total
    study, model = people[0].study, people[0].model
    if not (model.parameters.personal or model.memory):
        trials, times = Trials.merged(study, model, [a for own in people for a in own.history])
        return trials.total(model, Draws(values_of(model.parameters.shared, z), z.shape[1:]), times)
    if len(people) == 1:
        return log_likelihoods(people, z)[0]
    counts = Counter(people)
    distinct, repeats = list(counts), np.array([*counts.values()], dtype=float)
    for part in chunks(len(distinct), z.shape[1] // 4):
        total += repeats[part] @ log_likelihoods(distinct[part], z)
    return total
