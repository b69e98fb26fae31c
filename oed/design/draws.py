"""Weighted posterior draws, against which designs are scored."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from oed.caching import Memo, cached
from oed.design.sampled_target import halves_of, target_of
from oed.design.target import Target
from oed.inference.likelihood import Trials
from oed.model.declaration import Declaration
from oed.model.models import Draws, Model
from oed.model.parameters import Values
from oed.numerics import LOG_ZERO, Array, effective_size, logsumexp, normalised, safe_log


class Part(NamedTuple):
    """One model's share of some of the draws.

    `draws` has the shape [draw] or, with per-person parameters to integrate out by the
    weights `inner`, [draw, person].
    """

    model: Model
    draws: Draws
    rows: slice
    inner: Array | None = None
    share: Array | None = None
    inner_sampled: bool = False

    def mixed(self, values: Array) -> Array:
        """This part's contribution to its draws' probabilities, on the last axis."""
        if self.inner is not None:
            values = values @ self.inner
        return values if self.share is None else values * self.share


@dataclass(frozen=True, eq=False)
class PosteriorDraws(Memo):
    parts: Sequence[Part]
    log_weights: Array
    target: Target
    # Whether nothing in it was sampled.
    exact: bool = False
    # Whether its draws stay the same as data arrive, so that only their weights change.
    fixed: bool = False
    # How many particles they were resampled from, where every repeat has the same ones.
    particles: float = math.inf

    @cached
    def weights(self) -> Array:
        return normalised(self.log_weights)

    @cached
    def log_priors(self) -> tuple[Array, Array]:
        """Of each draw and of each cell of the target, with a floor."""
        logs = np.maximum(self.log_weights - logsumexp(self.log_weights), LOG_ZERO)
        return logs, self.target.log_pool(logs)

    @cached
    def size(self) -> int:
        """How many predictions one design needs."""
        return sum(part.draws.size for part in self.parts)

    @cached
    def models(self) -> Array:
        """The part that each draw belongs to; all alike where each holds every model."""
        models = np.zeros(len(self), dtype=int)
        for index, part in enumerate(self.parts):
            models[part.rows] = index * (part.share is None)
        return models

    def __len__(self) -> int:
        return len(self.log_weights)

    def gather(self, tables: Sequence[Array]) -> Array:
        """Probabilities [..., draw] from each part's probabilities [..., *draws]."""
        mixed = [part.mixed(table) for part, table in zip(self.parts, tables, strict=True)]
        if len(mixed) == 1:
            return mixed[0]
        return np.concatenate(mixed, -1) if self.parts[0].share is None else np.sum(mixed, axis=0)

    def log_gather(self, tables: Sequence[Array]) -> Array:
        """`gather` in log space."""
        mixed = [
            table if part.inner is None else _log_mixed(table, part.inner)
            for part, table in zip(self.parts, tables, strict=True)
        ]
        if self.parts[0].share is None:
            return np.concatenate(mixed, -1)
        shares = [safe_log(part.share) for part in self.parts]
        return logsumexp(np.array(list(map(np.add, mixed, shares))), axis=0)

    def log_likelihood(self, trials: Trials) -> Array:
        """[trial, draw], as if each trial came from another person."""
        return self.log_gather([trials.each(part.model, part.draws) for part in self.parts])


def _log_mixed(logs: Array, inner: Array) -> Array:
    """Over the people of [sample, draw, person]. One shift for each sample saves a slow maximum."""
    peak = logs.reshape(len(logs), -1).max(1).clip(LOG_ZERO)[:, None]
    terms = logs - peak[..., None]
    return np.log(np.exp(terms.clip(-700, 0, out=terms), out=terms) @ inner) + peak


class ModelDraws(NamedTuple):
    """One model's rows of a set of draws. `known` holds the values that tell the rows apart."""

    draws: Draws
    log_weights: Array
    known: Values
    sampled: bool = False
    inner: Array | None = None
    inner_sampled: bool = False
    # How many independent particles they rest on.
    worth: float = math.inf


def has_nuisance(target: Collection[str], parameters: Collection[str]) -> bool:
    """Whether a target of parameters leaves some out: its cells then need many draws each."""
    return not set(target) <= {"model"} and not set(parameters) <= set(target)


def one_cell_each(by_model: Iterable[tuple[Model, ModelDraws | None]]) -> PosteriorDraws:
    """Draws that each belong to one model, where everything about them is to be learned."""
    parts, start, present = [], 0, [(model, rows) for model, rows in by_model if rows]
    for model, rows in present:
        own = slice(start, start := start + len(rows.log_weights))
        parts.append(Part(model, rows.draws, own, rows.inner, None, rows.inner_sampled))
    log_weights = np.concatenate([rows.log_weights for _, rows in present])
    fixed = not any(rows.sampled for _, rows in present)
    exact = fixed and not any(part.inner_sampled for part in parts)
    return PosteriorDraws(parts, log_weights, Target(), exact, fixed)


def side_by_side(
    study: Declaration,
    by_model: Sequence[ModelDraws],
    target: frozenset[str],
    telling: Sequence[Collection[str]],
) -> PosteriorDraws:
    """The same for any target. A model's `telling` parameters settle what it predicts."""
    draws = one_cell_each(zip(study.models, by_model, strict=True))
    if target.issuperset(["model"] * (len(by_model) > 1)) and all(map(target.issuperset, telling)):
        return draws
    known = [
        study.unknowns.with_derived(model, rows.known, target)
        for model, rows in zip(study.models, by_model, strict=True)
    ]
    names = sorted(target & {"model"}.union(*known))
    sizes = [len(rows.log_weights) for rows in by_model]
    halves = [halves_of(size, not rows.sampled) for size, rows in zip(sizes, by_model, strict=True)]
    shares = [draws.weights[part.rows].sum() for part in draws.parts]
    noise = sum(share**2 / rows.worth for share, rows in zip(shares, by_model, strict=True))
    particles = 1 / noise if noise else math.inf
    cells = target_of(
        # Models are numbered by integers, which are never taken for a continuous value.
        [draws.models if name == "model" else column_of(name, known, sizes) for name in names],
        draws.weights,
        np.concatenate(halves),
        max(1, min(particles, effective_size(draws.weights))),
        has_parameters=bool(set(names) - {"model"}),
    )
    return replace(draws, target=cells, particles=particles)


def column_of(name: str, known: Sequence[Values], sizes: Sequence[int]) -> Array:
    """An unknown at every model's draws. NaN, or its text, marks a model that lacks it."""
    values = [np.ravel(own.get(name, np.nan)) for own in known]
    column = np.concatenate(list(map(np.broadcast_to, values, sizes)))
    return column if column.dtype.kind == "U" else column.astype(float, copy=False)
