"""The allowed design with the highest EIG for one person."""

import numpy as np

from oed.design.eig import expected_gain
from oed.design.own_draws import has_many_items
from oed.design.policy import Options, Shown, leaders
from oed.design.search import search
from oed.design.source import Source
from oed.model.designs import Designs
from oed.model.responses import Response
from oed.model.spaces import Searched
from oed.model.transitions import horizon
from oed.numerics import Array

FINALISTS, MOST_SCREENED, SEARCH_WIDTH, HINTS = 32, 4096, 24, 8
QUADRATURE_FINALISTS, FEWEST_FINALISTS = 12, 6
# With look-ahead, a random so many are scored.
AHEAD = 128


def best_designs(draws: Source) -> Options | None:
    """The best, or all that are near it; None if no design is allowed."""
    study, designs, shown = draws.study, draws.study.designs, draws.shown
    gains = None
    if draws.whole_grid():
        gains = _scored(draws, shown, designs)
    elif isinstance(study.space, Searched) and not horizon(study):
        designs, gains = _search(draws, shown, study.space)
    # A listed space, or a search that met only designs which are used up.
    if gains is None or (shown.restricted and gains.max() < 0):
        if not len(designs := _finalists(draws, shown)):
            return None
        gains = expected_gain(draws, designs).eig
    return leaders(study, designs, gains, shown.uses(designs))


def _scored(draws: Source, shown: Shown, designs: Designs) -> Array:
    gains = expected_gain(draws, designs).eig
    return np.where(shown.allowed(designs), gains, -1) if shown.restricted else gains


def _search(draws: Source, shown: Shown, space: Searched) -> tuple[Designs, Array]:
    screening = draws.screening()
    return search(
        space,
        lambda designs: _scored(screening, shown, designs),
        lambda designs: _scored(draws, shown, designs),
        int(SEARCH_WIDTH * max(1, draws.study.effort) ** 0.5),
        space.locate(space.designs.like(list(shown.keys)[-HINTS:])),
        draws.rng,
    )


def _is_one_number(response: Response) -> bool:
    return not response.outcomes and len(response.items) == 1


def _finalists(draws: Source, shown: Shown) -> Designs:
    study, rng = draws.study, draws.rng
    index = np.flatnonzero(shown.allowed(study.designs))
    if len(index) > (most := int((AHEAD if horizon(study) else MOST_SCREENED) * study.effort)):
        index = np.sort(rng.choice(index, most, replace=False, shuffle=False))
    outcomes = len(study.response.outcomes) if isinstance(study.response, Response) else 0
    # Quadrature costs more for each design, and screens with less noise.
    by_quadrature = not outcomes and _is_one_number(study.response_for(study.designs.row(0)))
    finalists = QUADRATURE_FINALISTS if by_quadrature else FINALISTS
    if costly := has_many_items(study):  # Even a short list is then worth screening.
        finalists = min(finalists, max(FEWEST_FINALISTS, len(index) // 4))
    finalists = int(finalists * max(1, study.effort))
    if len(index) > finalists * (1 if costly else max(1, 8 / (outcomes or 32))):
        rough = expected_gain(draws.screening(), study.designs.take(index)).eig
        # Where a few draws find many designs equally good, the finalists are a random few.
        rough += (1e-5 * rough.max() + 1e-15) * rng.random(len(rough))
        index = np.sort(index[rough.argpartition(-finalists)[-finalists:]])
    return study.designs.take(index)
