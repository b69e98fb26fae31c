"""People's importance draws under one model, given guides to where such people lie."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from oed.inference.batches import Batch, in_groups
from oed.inference.importance import FINDING, MOST_DRAWS, Proposed, around, own_posteriors
from oed.inference.likelihood import History
from oed.inference.marginal_likelihood import MarginalLikelihood, log_likelihoods
from oed.inference.mixture import Mixture
from oed.inference.normal_fit import NormalFit
from oed.inference.population import power_of_two
from oed.inference.radial_basis import function_count
from oed.inference.site_fitting import Fitted, bent, fit_sites
from oed.inference.sites import Site
from oed.inference.smc import Particles
from oed.model.declaration import Declaration
from oed.model.models import Model
from oed.model.parameters import Parameters, grid_of, grid_size
from oed.numerics import (
    LOG_ZERO,
    Array,
    Generator,
    along_a_curve,
    logsumexp,
    normal_points,
    normal_rows,
    normalised,
    picked_rows,
    systematic_rows,
)

KEPT_DRAWS, UNGUIDED_DRAWS = 256, 128
# So many draws are made for each one that is kept.
MADE_A_KEPT = 4
# For a model that reads shared values: how many draws may be used, the shared points at which fewer
# are tried, and the nats by which their error may vary between those.
DRAW_COUNTS, TRIED_POINTS, TOLERANCE = (8, 16, 32, 64, 128, 256, 512), 16, 0.02
# Past so many shared coordinates, no polynomial emulates a model that reads some. A site then does,
# where it follows the true likelihood within so many nats.
EMULATED, SITE_TOLERANCE = 7, 0.5
# A guide keeps the shared values about as uncertain as this many people would leave them.
GUIDING_PEOPLE = 16


def widened(points: Array, people: int) -> Array:
    """To the uncertainty of few people, but no further than the prior's."""
    mean, widest = points.mean(1, keepdims=True), 1 / (points.std(1, keepdims=True) + 1e-12)
    return mean + (points - mean) * np.minimum(math.sqrt(people / GUIDING_PEOPLE), widest).clip(1)


class Draft(NamedTuple):
    """A person whose draws are to be made. `study` and `model` are as they are for them."""

    study: Declaration
    model: Model
    history: History
    guide: Mixture | None
    rng: Generator
    # The draws that these will replace.
    old: MarginalLikelihood | None = None


def guided(
    batch: Batch, people: Sequence[Draft], kept: int = KEPT_DRAWS
) -> list[tuple[Proposed, Mixture | None]]:
    """Each posterior with the guide as its prior, unless that finds nothing possible."""
    rngs, guides = [each.rng for each in people], [each.guide for each in people]
    starts = list(map(_start, people))
    found = own_posteriors(batch, people[0].model, rngs, guides, starts, least=MADE_A_KEPT * kept)
    for at, (study, model, history, guide, rng, _) in enumerate(people):
        if guide and found[at].log_weights.max() == -math.inf:
            (found[at],) = own_posteriors(Batch(study, [history]), model, [rng], [None])
            guides[at] = None
    return list(zip(found, guides, strict=True))


def _start(person: Draft) -> Particles | None:
    old, guide = person.old, person.guide
    if not (old and guide and old.level > -math.inf) or person.model.parameters.read:
        return None
    u, log_weights = np.split(np.asarray(old.draws, dtype=float), [-1])
    return Particles(u, log_weights[0] + guide.log_density(u) + (u * u).sum(0) / 2, exact=False)


def with_likelihood(batch: Batch, people: Sequence[Draft], kept: int) -> list[MarginalLikelihood]:
    """For a model that reads no shared value: a few draws of each person's posterior."""
    found = guided(batch, people, kept)
    if not people[0].model.parameters.personal:
        return [
            MarginalLikelihood(*person[:3], np.zeros((1, 1)), float(drawn.log_weights[0]))
            for person, (drawn, _) in zip(people, found, strict=True)
        ]

    def thinned(some: list[int]) -> list[MarginalLikelihood]:
        drawn, guides = [found[at][0] for at in some], [found[at][1] for at in some]
        return _thinned([people[at] for at in some], Proposed.stack(drawn), guides, kept)

    def kind(at: int) -> tuple[int, ...]:
        (_, logs, *_), guide = found[at]
        return len(logs), at * len(logs) // MOST_DRAWS, guide is None, logs.max() == -math.inf

    return in_groups(list(map(kind, range(len(found)))), thinned)


def _thinned(
    people: Sequence[Draft], drawn: Proposed, guides: Sequence[Mixture | None], kept: int
) -> list[MarginalLikelihood]:
    study, parameters = people[0].study, people[0].model.parameters
    names, standard = list(parameters.personal), Mixture.standard(len(parameters.personal))
    rows = [names.index(name) for name in [*parameters.populations, *parameters.dependents]] or [0]
    enough = _enough(len(rows))
    levels, weights = logsumexp(drawn.log_weights), normalised(drawn.log_weights)
    offsets, firsts = np.array([each.rng.random(2) for each in people]).T
    # A grid is in a stratified order already, and may be too large to sort.
    order = None if parameters.on_grid else along_a_curve(drawn.z[:, rows], weights)
    picks = _picks(weights, order, kept, offsets)
    # Each run of `enough` is as evenly spread as the whole.
    runs = kept // enough
    starts = (np.arange(runs) + (firsts * runs).astype(int)[:, None]) % runs
    dealt = (starts[..., None] + runs * np.arange(enough)).reshape(len(people), kept)
    picks = np.take_along_axis(picks, dealt, 1)
    u, log_weights = picked_rows(drawn.z, picks), np.zeros(picks.shape)
    if guides[0]:
        log_weights = NormalFit.standard(len(names)).log_density(u)
        log_weights -= np.take_along_axis(drawn.log_prior, picks, 1)
    draws = np.concatenate([u, log_weights[:, None]], 1, dtype=np.float32)
    sites: Sequence[Site | None] = [None] * len(people)
    if parameters.populations and levels[0] > -math.inf:
        stacked = Mixture.stack([guide or standard for guide in guides])
        sites = _sites(study, parameters, drawn, stacked, order, [each.rng for each in people])
    return [
        MarginalLikelihood(*person[:3], own, level, enough=enough, site=site)
        for person, own, level, site in zip(people, draws, levels.tolist(), sites, strict=True)
    ]


def _enough(coordinates: int) -> int:
    """How many draws give an integral over so many."""
    return KEPT_DRAWS // 2 if coordinates <= 2 else KEPT_DRAWS


def _picks(weights: Array, order: Array | None, count: int, offsets: Array) -> Array:
    """Equally probable draws [person, pick], evenly spread along each person's order."""
    if order is None:
        return systematic_rows(weights, count, offsets)
    picks = systematic_rows(np.take_along_axis(weights, order, 1), count, offsets)
    return np.take_along_axis(order, picks, 1)


def for_any_shared_value(
    batch: Batch, people: Sequence[Draft], likely: Array, count: int
) -> list[MarginalLikelihood]:
    """For a model that reads shared values, whose likelihood is computed anew for each.

    `likely` are shared points from the posterior after `count` people.
    """
    if grid_size(personal := people[0].model.parameters.personal) <= 16 * KEPT_DRAWS:
        u, log_prior = grid_of(personal)
        draws = np.vstack([u, log_prior + math.log(len(log_prior))])
        return [MarginalLikelihood(*each[:3], draws, enough=len(log_prior)) for each in people]
    found = zip(people, guided(batch, people), strict=True)
    return [_moving(person, drawn, used, likely, count) for person, (drawn, used) in found]


def _moving(
    person: Draft, drawn: Proposed, used: Mixture | None, likely: Array, people: int
) -> MarginalLikelihood:
    """Draws that move with the shared values."""
    study, model, history, guide, rng, _ = person
    parameters, used = model.parameters, used or Mixture.standard(len(drawn.z))
    # Where nothing was found possible, the draws count alike.
    drawn = drawn._replace(log_weights=drawn.log_weights.clip(LOG_ZERO))
    particles = drawn.particles()
    points = particles.resampled(FINDING, rng)[:, rng.permutation(FINDING)]
    read, u = np.split(points, [len(parameters.read)])
    # Shared points that span what the posterior may yet become.
    tried, level = widened(likely, people), -len(u) * math.log(math.tau) / 2
    tried[parameters.read_rows] = read[:, :TRIED_POINTS]
    centre = read.mean(1, keepdims=True)
    slope = np.linalg.lstsq((read - centre).T, u.T)[0].T
    left = u - slope @ (read - centre)
    if parameters.hierarchical:
        (factor,) = Fitted.of(Proposed.stack([drawn]), used[None]).factors().apart()
        left = left - left.mean(1, keepdims=True)
        # Whitened as `conditional` does it, by an upper triangular root.
        precision = np.linalg.inv(np.atleast_2d(np.cov(left)) + 1e-12 * np.eye(len(u)))
        left, shift = np.linalg.cholesky(precision).T @ left, 0.0
        moving: dict[str, Any] = {"factor": factor}
    else:
        slopes, shift = np.zeros((len(u), parameters.shared_size)), slope @ centre
        slopes[:, parameters.read_rows] = slope
        moving = {"slope": slopes}
    proposal = around(left, Mixture.standard(len(u)))
    u = proposal.transform(normal_points(len(u) + 1, DRAW_COUNTS[-1], rng))
    draws = np.vstack([u - shift, -proposal.log_density(u)], dtype=np.float32)
    # With no guide, a hierarchy's points are anywhere in its prior, and no count would do.
    most = UNGUIDED_DRAWS if parameters.hierarchical and not guide else DRAW_COUNTS[-1]
    own = MarginalLikelihood(study, model, history, draws, level, **moving)
    if parameters.populations and not parameters.dependents and parameters.shared_size > EMULATED:
        start = particles._replace(z=particles.z[len(read) :])
        sited, miss = _with_a_site(own, start, used, likely, rng)
        # The first few people leave the posterior wide, and are drawn again once it isn't.
        if miss < max(SITE_TOLERANCE, 12 / (1 + people)):
            return sited
        most = min(most, 32)
    return _with_fewest_draws(own, tried, most)


def _with_a_site(
    own: MarginalLikelihood, start: Particles, guide: Mixture, likely: Array, rng: Generator
) -> tuple[MarginalLikelihood, float]:
    """So that no model need be called for each particle; and its error in nats."""
    study, model, parameters = own.study, own.model, own.model.parameters
    rows, size = parameters.read_rows, len(parameters.read)
    z = likely.mean(1, keepdims=True).repeat(2 * math.comb(size + 3, 3), axis=1)
    z[rows, 1:] += 1.5 * likely[rows].std(1)[:, None] * normal_points(size, z.shape[1] - 1, rng)
    guide = guide.marginal(slice(size, None))
    batch = Batch(study, [own.history])
    drawn = Proposed.stack(own_posteriors(batch, model, [rng], [guide], [start], list(z[rows, :1])))
    u, logs = own.joint(z, UNGUIDED_DRAWS)
    if not np.isfinite([drawn.log_weights.max(), *(heights := logsumexp(logs))]).all():
        return own, math.inf
    order = along_a_curve(drawn.z[:, parameters.population_rows], normalised(drawn.log_weights))
    (site,) = _sites(study, parameters, drawn, guide[None], order, [rng])
    means = (u[parameters.population_rows] * normalised(logs)).sum(2)
    normal = parameters.populations.normal(z[:, :1], [parameters.covariates])
    site = bent(site, normal, parameters.natural(z)[rows], heights, means)
    sited = replace(own, site=site, enough=64)
    misses = log_likelihoods([sited], likely)[0] - logsumexp(own.joint(likely, KEPT_DRAWS)[1])

    return sited, float(misses.std())


def _sites(
    study: Declaration,
    parameters: Parameters,
    drawn: Proposed,
    guides: Mixture,
    order: Array | None,
    rngs: Sequence[Generator],
) -> list[Site]:
    rows, size = parameters.population_rows, drawn.z.shape[1]
    count = power_of_two(_enough(len(rows)) * max(1, study.effort))
    offsets = np.array([rng.random() for rng in rngs])
    picks = _picks(normalised(drawn.log_weights), order, count, offsets)
    noise = normal_rows(size, function_count(size, len(rows), study.effort), rngs)
    return fit_sites(drawn, guides, rows, noise, picks)


def _with_fewest_draws(own: MarginalLikelihood, tried: Array, most: int) -> MarginalLikelihood:
    """The likelihood is computed for every draw and shared point, so few draws save much."""
    logs = own.joint(tried)[1]
    whole = logsumexp(logs).clip(LOG_ZERO)
    for count in DRAW_COUNTS:
        short = whole - logsumexp(logs[:, :count]).clip(LOG_ZERO)
        short -= math.log(DRAW_COUNTS[-1] / count)
        if count == most or (short.std() < TOLERANCE and short.mean() < 1):
            break
    shortfall = float(short.mean()) if short.std() < TOLERANCE else 0
    return replace(own, enough=count, shortfall=shortfall)
