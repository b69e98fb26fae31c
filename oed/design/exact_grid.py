"""The fast case of EIG: on one person's exact grid, every design's table is computed once."""

import numpy as np

from oed.caching import remembered
from oed.design.draws import ModelDraws, side_by_side
from oed.design.grid_scorer import GridScorer
from oed.design.likelihood_tables import Tabulator
from oed.inference.grids import grid, has_one_table
from oed.inference.smc import Particles
from oed.model.declaration import Declaration
from oed.model.models import Draws
from oed.model.parameters import grid_size, values_of
from oed.numerics import Array, effective_size

MOST_ENTRIES = 1 << 26
# A larger table is held in single precision, which halves its memory and its time.
MOST_DOUBLE_ENTRIES = 1 << 18
# A single continuous parameter is tabulated at these nodes, while its posterior spans so many.
NODES, FEWEST_NODES, MOST_LINE_ENTRIES = np.linspace(-6, 6, 321), 10, 1 << 22


@remembered
def person_target(study: Declaration) -> frozenset[str]:
    """The target as one person's answers bear on it.

    One person says next to nothing of a spread or a correlation, which shows through its members.
    """
    unknowns, target = study.unknowns, set(study.unknowns.target)
    for model in study.models:
        derived = [each for name, each in unknowns.derived(model).items() if name in target]
        behind = unknowns.target.union(*(each.needs for each in derived))
        target = target.union(*map(model.parameters.populations.members, behind))
    return frozenset(target)


@remembered
def grid_scorer(study: Declaration) -> GridScorer | None:
    """Scores every design on the whole of every grid, if that table fits in memory."""
    if not (has_one_table(study) and all(m.parameters.on_grid for m in study.models)):
        return None
    if _entries(study, sum(grid_size(m.parameters.active) for m in study.models)) > MOST_ENTRIES:
        return None
    grids = [grid(study, model) for model in study.models]
    for each in grids:  # Now, so that nobody waits for it between two trials.
        each.table()
    return _scorer(study, [ModelDraws(g.draws, g.log_prior, g.draws.values) for g in grids])


@remembered
def _line_scorer(study: Declaration) -> GridScorer | None:
    (model, *others), count = study.models, len(NODES)
    active = model.parameters.active
    if others or len(active) != 1 or not (model.takes_arrays and has_one_table(study)):
        return None
    if model.parameters.listed_names() or not person_target(study).issuperset(active):
        return None
    if _entries(study, count) > MOST_LINE_ENTRIES:
        return None
    values = values_of(active, NODES[None])
    return _scorer(study, [ModelDraws(Draws(values, (count,)), np.zeros(count), values)])


def on_a_line(study: Declaration, particles: Particles) -> tuple[GridScorer, Array] | None:
    """One continuous parameter's particles, each shared between the two nearest of fixed nodes."""
    if len(particles.z) != 1 or not (scorer := _line_scorer(study)):
        return None
    places, weights = (particles.z[0] - NODES[0]) / (NODES[1] - NODES[0]), particles.weights
    if not 0 <= places.min() <= places.max() < len(NODES) - 1:
        return None
    below = places.astype(int)
    shared = np.bincount(below + 1, weights * (places - below), len(NODES))
    found = np.bincount(below, weights, len(NODES)) + shared
    found[:-1] -= shared[1:]
    # The floor keeps single precision out of its slow range.
    return (scorer, np.maximum(found, 1e-20)) if effective_size(found) > FEWEST_NODES else None


def _entries(study: Declaration, points: float) -> float:
    return (
        len(study.designs) * len(study.response_for({}).outcomes) * points * study.kinds_of_people
    )


def _scorer(study: Declaration, points_of: list[ModelDraws]) -> GridScorer:
    points = sum(len(each.log_weights) for each in points_of)
    shape = len(study.designs), len(study.response_for({}).outcomes), points
    active = [model.parameters.active for model in study.models]
    draws = side_by_side(study, points_of, person_target(study), active)
    single = np.prod(shape) > MOST_DOUBLE_ENTRIES
    packed = np.empty(shape, dtype=np.float32 if single else float)
    for positions, table in Tabulator(study, draws, 0, ())(study.designs):
        p = GridScorer.pack(table.p, draws.target)
        # Numbers near the bottom of single precision make a matrix product many times slower.
        packed[positions] = p * (np.abs(p) > 1e-15) if single else p
    return GridScorer(packed, draws.target)
