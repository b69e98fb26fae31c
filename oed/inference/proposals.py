"""Importance sampling: the draws over which a person's own parameters are integrated out.

The error of a sum over draws becomes a bias in its logarithm, and that adds up over people while
the posterior narrows. So the draws are put where the people before say that people lie.
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from oed.inference.batches import BATCH, Batch, in_groups
from oed.inference.conjugate import conjugate
from oed.inference.disk_cache import DiskCache, Kept
from oed.inference.likelihood import History, whose
from oed.inference.marginal_likelihood import Likelihoods, MarginalLikelihood
from oed.inference.mixture import Mixture
from oed.inference.person_draws import (
    KEPT_DRAWS,
    TRIED_POINTS,
    Draft,
    for_any_shared_value,
    widened,
    with_likelihood,
)
from oed.inference.population import Population
from oed.inference.predictive_prior import newcomers
from oed.inference.smc import Particles
from oed.inference.staleness import gone_stale, reaches_beyond
from oed.model.declaration import KEPT_KINDS, Declaration
from oed.model.models import Model
from oed.model.parameters import Parameters
from oed.numerics import (
    Array,
    Generator,
    stream,
)

# While people are few, each one's draws weigh much in the model check.
FIRST_PEOPLE = 32
# The guide of a less probable model wanders, and matters little.
LIKELY = 0.1


class Wanted(NamedTuple):
    """A person to draw for. `study` is as it is for them."""

    study: Declaration
    history: History
    variant: int
    # What they had, and under which models that is to be replaced.
    old: Likelihoods = ()
    stale: Sequence[bool] = ()


class Proposer:
    """Draws for people, guided by one posterior. That changes their precision, no more."""

    def __init__(self, belief: Population, disk: DiskCache) -> None:
        self._study, self.people, self._disk = belief.study, belief.people, disk
        self._belief = belief
        self._guides = lru_cache(maxsize=KEPT_KINDS)(self._guides_for)
        self._likely = [
            belief.particles(index).resampled(
                TRIED_POINTS, stream(belief.study.seed, belief.people)
            )
            for index in range(len(self._study.models))
        ]
        self._drawn: dict[History, dict[int, Likelihoods]] = {}

    def _guides_for(self, study: Declaration) -> list[Mixture | None]:
        return [_guide(self._belief, index, model) for index, model in enumerate(study.models)]

    def reuse(self, people: Sequence[tuple[History, int]]) -> list[Likelihoods]:
        """The same answers and variant give the same objects, which are then computed once."""
        known = [self._drawn.setdefault(history, {}) for history, _ in people]
        new = {}
        for variants, (history, variant) in zip(known, people, strict=True):
            if variant not in variants:
                wanted = Wanted(whose(self._study, history), history, variant)
                new[id(variants), variant] = variants, wanted
        drawn = self.draw_all([wanted for _, wanted in new.values()])
        for (variants, wanted), likelihoods in zip(new.values(), drawn, strict=True):
            variants[wanted.variant] = likelihoods
        return [variants[variant] for variants, (_, variant) in zip(known, people, strict=True)]

    def stale(self, people: Sequence[Likelihoods]) -> Array:
        guides = [self._guides(person[0].study) for person in people]
        return gone_stale(people, guides, self._belief, self._likely)

    def has_left(self, earlier: "Proposer", study: Declaration) -> bool:
        """Whether people like this study's now lie beyond where the earlier one looked for them."""
        guides = zip(earlier._guides(study), self._guides(study), strict=True)
        return any(
            chance > LIKELY and then and now and reaches_beyond(then, now)
            for chance, (then, now) in zip(self._belief.probabilities, guides, strict=True)
        )

    def forget(self, history: History) -> None:
        self._drawn.pop(history, None)

    def draw(self, history: History, variant: int, study: Declaration | None = None) -> Likelihoods:
        """`study` is the person's, if this is only a part of their answers."""
        return self.draw_all([Wanted(study or whose(self._study, history), history, variant)])[0]

    def draw_all(self, people: Sequence[Wanted]) -> list[Likelihoods]:
        alike = [(each.study.visits, at // BATCH) for at, each in enumerate(people)]
        return in_groups(alike, lambda some: self._drawn_together([people[at] for at in some]))

    def _drawn_together(self, people: Sequence[Wanted]) -> list[Likelihoods]:
        batch, rngs = Batch(people[0].study, [each.history for each in people]), []
        for each in people:
            content = zlib.crc32(repr(tuple(given[:2] for given in each.history)).encode())
            rngs.append(stream(self._study.seed, self.people, content, each.variant))
        by_model = [self._integrated(batch, people, rngs, at) for at in range(len(self._likely))]
        return list(zip(*by_model, strict=True))

    def _integrated(
        self, batch: Batch, people: Sequence[Wanted], rngs: Sequence[Generator], index: int
    ) -> list[MarginalLikelihood]:
        """Under one model."""
        found, drafts = {}, {}
        for at, ((study, history, _, old, stale), rng) in enumerate(zip(people, rngs, strict=True)):
            model = study.models[index]
            if old and not stale[index]:
                found[at] = old[index]
            elif exact := conjugate(study, model, history, rng):
                found[at] = self._put_away(exact)
            else:
                guide = self._guides(study)[index]
                drafts[at] = Draft(study, model, history, guide, rng, old[index] if old else None)
        if rest := list(drafts.values()):
            batch = Batch(batch.study, [each.history for each in rest]) if found else batch
            if rest[0].model.parameters.read:
                drawn = for_any_shared_value(batch, rest, self._likely[index], self.people)
            else:
                kept = KEPT_DRAWS * (4 if self.people < FIRST_PEOPLE else 1)
                drawn = with_likelihood(batch, rest, kept)
            found |= zip(drafts, map(self._put_away, drawn), strict=True)
        return [found[at] for at in range(len(people))]

    def _put_away(self, own: MarginalLikelihood) -> MarginalLikelihood:
        def put(array: Kept | None) -> Any:
            return None if array is None else self._disk.put(np.array(array))

        site = own.site and own.site._replace(draws=put(own.site.draws))
        if site and (fit := site.regression):
            site = site._replace(regression=fit._replace(functions=put(fit.functions)))
        return replace(own, draws=put(own.draws), slope=put(own.slope), site=site)


def _guide(belief: Population, index: int, model: Model) -> Mixture | None:
    """Where the next person's coordinates lie, with heavy tails in case later people differ."""
    parameters, particles = model.parameters, belief.newcomer(index)
    informed = (belief.people and parameters.nested) or parameters.by
    if not (informed and particles.weights.any()) or parameters.on_grid:
        return None
    points = newcomers(belief, index, parameters, stream(belief.study.seed, belief.people))
    points = points[: len(parameters.active)]
    read = slice(len(parameters.read))
    points[read] = widened(points[read], belief.people)
    mean, covariance = points.mean(1), np.cov(points) + 1e-12 * np.eye(len(points))
    if parameters.populations:
        rows = np.array(parameters.population_rows) + len(parameters.read)
        covariance[rows, rows] += _leeway(parameters, particles)
    guide = Mixture(
        np.array([0.9, 0.1]), np.array([mean] * 2), np.array([covariance, 6 * covariance])
    )
    return guide if parameters.read else guide.blended(Mixture.standard(len(points)), 0.05)


def _leeway(parameters: Parameters, particles: Particles) -> Array:
    """The SD of each population's variance. A site holds better within its guide than beyond."""
    root = parameters.populations.normal(particles.z, [parameters.covariates]).root
    variances, weights = (root**2).sum(1), particles.weights
    return np.sqrt((variances - (variances @ weights)[:, None]) ** 2 @ weights)
