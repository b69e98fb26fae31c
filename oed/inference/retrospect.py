"""People as they looked once taken in: draws from their posterior, and what they taught."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oed.inference.at_particles import at_particles
from oed.inference.batches import Batch, in_groups
from oed.inference.disk_cache import DiskCache, Kept
from oed.inference.hierarchy import log_tilt
from oed.inference.marginal_likelihood import Likelihoods, MarginalLikelihood
from oed.inference.population import Explained, Points, Population
from oed.inference.proposals import FIRST_PEOPLE
from oed.model.models import Draws, Model
from oed.model.parameters import values_of
from oed.numerics import (
    LOG_ZERO,
    Array,
    Generator,
    normalised,
    picked_rows,
    stream,
    systematic_rows,
)

# For the first people, who each weigh much in the model check, and for the rest.
SHARED_POINTS, DRAWS = (64, 8), (512, 64)
# So many of them measure what a person taught.
FOR_THE_GAIN = 32
_EXPLAINING = 1


class Retrospect(NamedTuple):
    # For each model, equally probable values of its active coordinates, [coordinate, draw].
    coordinates: Sequence[Kept]
    # For each model, the chance that the person follows it if the study's people do.
    following: Sequence[float]
    # The information about the target that they gave; NaN where it is not measured.
    gain: float

    def points(self, index: int, most: int = DRAWS[0]) -> Array:
        z = np.asarray(self.coordinates[index], dtype=float)
        step = -(-z.shape[1] // most)
        return z[:, step // 2 :: step]  # They are in order, so the first would overweight one tail.

    def draws(self, index: int, model: Model, most: int = DRAWS[0]) -> Draws:
        z = self.points(index, most)
        return Draws(values_of(model.parameters.active, z), z.shape[1:])


class Step(NamedTuple):
    person: Likelihoods
    before: Population
    after: Population


def retrospects(steps: Sequence[Step], disk: DiskCache) -> list[Retrospect]:
    if not steps or steps[0].after.is_only_about_the_model:
        return [
            Retrospect([_NO_COORDINATES] * len(person), [1] * len(person), _divergence(*both))
            for person, *both in steps
        ]
    # Where the model is called at every point, many would cost too much.
    late = [s.after.people > FIRST_PEOPLE or any(own.recomputed for own in s.person) for s in steps]
    alike = [(each, step.person[0].study.visits) for each, step in zip(late, steps, strict=True)]
    found = in_groups(alike, lambda some: _together([steps[at] for at in some], late[some[0]]))
    return [each._replace(coordinates=list(map(disk.put, each.coordinates))) for each in found]  # type: ignore[arg-type]


_NO_COORDINATES = np.empty((0, 1))


def _together(steps: Sequence[Step], late: bool) -> list[Retrospect]:
    study = steps[0].after.study
    rngs = [stream(study.seed, _EXPLAINING, step.after.people) for step in steps]
    points = [
        step.after.shared_points(step.person, SHARED_POINTS[late], rng)
        for step, rng in zip(steps, rngs, strict=True)
    ]
    chances = np.array([[each.shares.sum() for each in own] for own in points])
    people = zip(*(step.person for step in steps), strict=True)
    by_model = [
        _coordinates(own, at, rngs, late)
        for own, at in zip(people, zip(*points, strict=True), strict=True)
    ]
    found = [
        Retrospect(coordinates, step.after.following(own).tolist(), math.nan)
        for step, own, *coordinates in zip(steps, chances, *by_model, strict=True)
    ]
    if study.unknowns.learns_everything:
        gains = _gains(steps, found, chances)
    elif study.unknowns.target == {"model"} and not study.unknowns.learns_personal:
        gains = [_divergence(before, after) for _, before, after in steps]
    else:
        return found
    return [each._replace(gain=gain) for each, gain in zip(found, gains, strict=True)]


def _coordinates(
    people: Sequence[MarginalLikelihood],
    points: Sequence[Points],
    rngs: Sequence[Generator],
    late: bool,
) -> list[Array]:
    """Under one model."""

    def drawn(some: list[int]) -> Sequence[Array]:
        own, (z, _) = people[some[0]], points[some[0]]
        if own.recomputed or not own.model.parameters.personal:
            explained = (Explained.at(points[at], people[at], SHARED_POINTS[late]) for at in some)
            each = zip(explained, some, strict=True)
            return [e.draws(own.model, DRAWS[late], rngs[at]).astype("f4") for e, at in each]
        # Their draws are the same at every point, and only the weights differ.
        count = own.enough if late else None
        draws = np.array([np.asarray(people[at].draws)[:, :count] for at in some])
        logs = draws[:, -1:]
        if own.model.parameters.hierarchical:
            u = draws[:, :-1].swapaxes(0, 1).repeat(z.shape[1], axis=1)
            tilts = log_tilt(own.model.parameters, np.hstack([points[at].z for at in some]), u)
            logs = logs + tilts.reshape(len(some), z.shape[1], -1)
        weights = (np.array([points[at].shares[:, None] for at in some]) * normalised(logs)).sum(1)
        picks = systematic_rows(weights, DRAWS[late], np.array([rngs[at].random() for at in some]))
        return list(map(np.array, picked_rows(np.ascontiguousarray(draws[:, :-1]), picks)))

    # A first person's arrays are large enough by themselves.
    return in_groups([(own.model, late or at) for at, own in enumerate(people)], drawn)


def _gains(steps: Sequence[Step], found: Sequence[Retrospect], chances: Array) -> list[float]:
    """The posterior mean of each person's log likelihood, less their log predictive probability."""
    gains = np.array([before.log_evidence - after.log_evidence for _, before, after in steps])
    study = steps[0].person[0].study
    batch = Batch(study, [step.person[0].history for step in steps])
    for index, model in enumerate(study.models):
        if not len(among := np.flatnonzero(chances[:, index] > 1e-12)):
            continue
        if model.parameters.personal or study.unknowns.own_models:
            z = np.array([found[at].points(index, FOR_THE_GAIN) for at in among.tolist()])
            values = values_of(model.parameters.active, z.swapaxes(0, 1))
            means = batch.total(model, values, among, z.shape[2]).mean(1)
        else:
            means = np.array([_expected_log_likelihood(steps[at], index) for at in among.tolist()])
        gains[among] += chances[among, index] * means
    return gains.tolist()


def _expected_log_likelihood(step: Step, index: int) -> float:
    """Exact over shared parameters, of which one person teaches too little for draws to show."""
    particles, own = step.after.particles(index), step.person[index]
    return float(particles.weights @ at_particles(own, particles.z).logs(own).clip(LOG_ZERO))


def _divergence(earlier: Population, later: Population) -> float:
    """Of the models' probabilities."""
    before, after = earlier.probabilities, later.probabilities
    kept = (after > 0) & (before > 0)
    return float(after[kept] @ np.log(after[kept] / before[kept]))
