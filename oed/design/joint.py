"""What several people's responses tell about their own parameters, all together.

Given everything shared, people are independent and their gains add up. Where something shared is
not in the target they don't: each person's response helps to read the others', and in a hierarchy
their parameters overlap.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oed.design.draws import ModelDraws, PosteriorDraws, column_of, side_by_side
from oed.design.gaussian import MOST_FEATURES, Gaussian, feature_count
from oed.design.information import LikelihoodTable
from oed.design.nested import Estimate, Nested
from oed.design.sampled_target import stratified
from oed.design.source import Source
from oed.design.target import Target
from oed.design.weighting import Weighting
from oed.model.designs import Designs
from oed.numerics import Array, chunks, safe_log, xlogx

BINS, FEW_PEOPLE = 16, 10
# A result is marked if a correction that can't be measured may be this share of it.
DOUBT = 0.05


class Singly(NamedTuple):
    """One person's EIG about the whole target and about its shared part; and everyone's."""

    whole: Array
    shared: Array
    together: Array


def own_gains_together(
    source: Source,
    designs: Designs,
    index: Array,
    people: int | Array,
    weighting: Weighting | None,
    singly: Singly,
) -> Estimate:
    unknowns, own = source.study.unknowns, np.maximum(singly.whole - singly.shared, 0)
    summed = np.atleast_1d(np.dot(people, own))
    found = Estimate.of(singly.together + summed, exact=True)
    if weighting or not source.has_shared_nuisance:
        return found
    if _can_be_summed(source, people):
        together, alone, exact = _by_summing(source, designs.take(index), people)
        # Whatever bins lose of one person's gain, they lose for each.
        eig = np.maximum(together + np.dot(people, singly.whole - alone), 0)
        return Estimate.of(eig, exact)._replace(quadratic=True)
    ratio, doubt = _gaussian_ratio(source, designs.take(index), people, own)
    eig = singly.together + ratio * summed
    if unknowns.own_models:
        # A Gaussian within each model can't say how far knowing the models' shares would help.
        everything = Nested(source, replace(source.shared(), target=Target()), None)
        helps = everything.each(designs, index, [1])[0][0].eig - singly.shared
        doubt = doubt + np.dot(people, helps) / (2 * summed + 1e-300)
    return Estimate.of(eig)._replace(lower_bound=doubt * summed > DOUBT * eig.max())


def _can_be_summed(source: Source, people: int | Array) -> bool:
    """On a grid, or over draws of a nuisance that a few people with listed values leave open."""
    shared = source.shared()
    listed = not any(part.inner_sampled for part in shared.parts)
    return shared.fixed or (listed and not source.learns_shared and np.sum(people) <= FEW_PEOPLE)


def _gaussian_ratio(
    source: Source, designs: Designs, people: int | Array, own: Array
) -> tuple[Array, Array]:
    """People's joint gain over the sum of their single ones, and how far that may be off."""
    items = feature_count(source, designs)
    if items * np.count_nonzero(people) > MOST_FEATURES:
        return np.ones(1), np.ones(1)
    mixed, together, alone = isinstance(people, np.ndarray), list[Array](), list[Array]()
    for part in [slice(None)] if mixed else chunks(len(designs), items * source.slope_points):
        some = designs.take(part)
        whole, shared = Gaussian(source, some), Gaussian(source, some, shared_only=True)
        each, used = np.arange(len(some))[:, None], np.flatnonzero(people)
        for found, asked in (
            (together, (used[None] if mixed else each, np.atleast_1d(people)[used])),
            (alone, (each, np.ones(1, dtype=int))),
        ):
            found.append(whole.gain(*asked, False) - shared.gain(*asked, False))
    summed = np.dot(people, np.concatenate(alone)) + 1e-12
    ratio = (np.concatenate(together) + 1e-12) / summed
    misses = np.minimum(np.abs(summed / (np.dot(people, own) + 1e-12) - 1), 1)
    return ratio, np.abs(ratio - 1) * misses


def _by_summing(source: Source, designs: Designs, people: int | Array) -> tuple[Array, Array, bool]:
    """Everyone's EIG and one person's, with shared values z that can be summed over.

    For responses y, people's own targets t and the shared target s, the EIG is
    n I(t; y | z) + I(z; y) - I(z; y, t | s) + I(z; t | s).
    """
    shared = source.shared()
    flat, points, cells, binned = _flattened(source, shared)
    size = cells.max() + 1
    weights = flat.weights / (shared.weights[points] + 1e-300)

    def by_cell(p: Array) -> Array:
        """p(own target, outcome | z), as [cell, outcome, z]."""
        found = [
            np.bincount(cells * len(shared) + points, row * weights, size * len(shared))
            for row in p
        ]
        return np.reshape(found, (len(p), size, len(shared))).swapaxes(0, 1)

    nested, everything = Nested(source, shared, None), replace(shared, target=Target())

    def gain(joints: list[Array], counts: list[int], exact: bool) -> tuple[float, bool]:
        def about(draws: PosteriorDraws, tables: list[Array]) -> tuple[Array, bool]:
            tables = [table[table.any(1)][None] for table in tables]
            groups = [
                (LikelihoodTable(p, None, exact), n) for p, n in zip(tables, counts, strict=True)
            ]
            gains, summed = nested.together(groups, [draws])
            return gains[0], summed

        both = [joint.reshape(-1, len(shared)) for joint in joints]
        targets, responses = [j.sum(1) for j in joints], [j.sum(0) for j in joints]
        terms = [(1, about(everything, responses))]
        for sign, tables in ((-1, both), (1, targets)):
            terms += [(sign, about(everything, tables)), (-sign, about(shared, tables))]
        given_z = [
            xlogx(joint).sum(0) - xlogx(t).sum(0) - xlogx(y).sum(0)
            for joint, t, y in zip(both, targets, responses, strict=True)
        ]
        total = np.dot(counts, given_z) @ shared.weights + sum(s * term[0][0] for s, term in terms)
        return float(total), all(term[1] for _, term in terms)

    joints, alone, together, exact = [], [], [], shared.exact and not binned
    for row in range(len(designs)):
        (table,) = Nested(source, flat, None).tables(
            designs.take(slice(row, row + 1)), np.zeros(1, int)
        )
        joint = by_cell(table.p[0])
        alone.append(gain([joint], [1], table.exact))
        if isinstance(people, int):
            together.append(gain([joint], [people], table.exact))
        elif people[row]:
            joints.append(joint)
    if joints:
        together.append(
            gain(joints, [int(n) for n in np.ravel(people) if n], all(e for _, e in alone))
        )
    exact &= all(summed for _, summed in together)
    return np.array([g for g, _ in together]), np.array([g for g, _ in alone]), exact


def _flattened(source: Source, shared: PosteriorDraws) -> tuple[PosteriorDraws, Array, Array, bool]:
    """A draw for each shared point and person; its point and own cell; and if cells are bins."""
    study, found, points, known = source.study, [], [], []
    for part in shared.parts:
        inner, rows = (
            np.ones(1) if part.inner is None else part.inner,
            np.arange(len(shared))[part.rows],
        )
        draws = part.draws.take(np.arange(part.draws.size))
        own = shared.log_weights[rows] + (0 if part.share is None else safe_log(part.share))
        log_weights = np.add.outer(own, safe_log(inner)).ravel()
        found.append(ModelDraws(draws, log_weights, {}, part.inner_sampled))
        points.append(rows.repeat(len(inner)))
        values = study.unknowns.with_derived(part.model, draws.values, source.target)
        known.append(
            {
                name: values[name]
                for name in study.unknowns.personal_in(part.model)
                if name in values
            }
        )
    flat = replace(side_by_side(study, found, study.unknowns.basic, [()] * len(found)), fixed=False)
    sizes = [len(each.log_weights) for each in found]
    columns = [
        column_of(name, known, sizes) for name in sorted(source.target & study.unknowns.personal)
    ]
    cells, scores = stratified(columns, flat.weights, math.inf if flat.exact else BINS)
    for row in scores:
        bins = max(2, round(BINS ** (1 / len(scores))))
        cells = cells * bins + np.quantile(row, np.arange(1, bins) / bins).searchsorted(row)
    return flat, np.concatenate(points), np.unique(cells, return_inverse=True)[1], bool(len(scores))
