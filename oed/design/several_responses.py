"""Several responses on one trial as finitely many outcomes, by the chain rule.

Every combination of the discrete answers is listed. A timed choice has quadrature nodes for its
time. Later answers depend on the choice alone, so all of an option's nodes share their chances.
"""

import math
from collections.abc import Sequence

import numpy as np

from oed.design.quadrature import quadrature
from oed.model.predictions import Predictions
from oed.model.responses import Response
from oed.model.timed import Timed
from oed.numerics import Array

# Past so many combinations after a timed choice, or entries for a design, sampling is cheaper.
MOST_AFTER_A_TIME, MOST_ENTRIES = 25, 1 << 24


def listed(response: Response, predictions: Sequence[Predictions], most: int) -> list[Array] | None:
    """For each model, [design, combination, *draws]; None unless there are at most so many."""
    counts = [len(part.outcomes) for part in response.parts]
    if not 0 < math.prod(counts) <= most:
        return None
    logs = (each.log_prob(_combinations(counts, each)) for each in predictions)
    return [np.exp(each.sum(2)).swapaxes(0, 1) for each in logs]


def after_a_time(
    response: Response, predictions: Sequence[Predictions], spacing: float, most: int
) -> list[Array] | None:
    """The same where the first is timed, with at most so many nodes. The time-out comes last."""
    timed, *later = response.parts
    assert isinstance(timed, Timed)
    counts = [timed.timed_out, *(len(part.outcomes) for part in later)]
    if not 0 < (ways := math.prod(counts[1:])) <= MOST_AFTER_A_TIME:
        return None
    turns = [list(each.in_turn(_combinations(counts, each))) for each in predictions]
    draws = sum(math.prod(each.shape[2:]) for each in predictions)
    most = min(most, MOST_ENTRIES // (ways * draws))
    if (masses := quadrature(timed, [parts[0][0] for parts in turns], spacing, most)) is None:
        return None
    return [_joint(mass, parts[1:], counts[0]) for mass, parts in zip(masses, turns, strict=True)]


def _combinations(counts: Sequence[int], predictions: Predictions) -> Array:
    """Codes [combination, 1, part, 1...], with the last part changing fastest."""
    codes = np.indices(counts, dtype=float).reshape(len(counts), -1).T
    return codes[:, None, :, *[None] * (len(predictions.shape) - 2)]


def _joint(masses: Array, later: Sequence[tuple[Predictions, Array]], options: int) -> Array:
    designs, _, *draws = masses.shape
    logs = np.sum([part.log_prob(codes)[:, :, 0] for part, codes in later], axis=0)
    chances = np.exp(logs).astype(masses.dtype).swapaxes(0, 1)
    # [design, option, node, later answers, *draws]
    joint = masses[:, :-1].reshape(designs, options, -1, 1, *draws) * chances.reshape(
        designs, options, 1, -1, *draws
    )
    return np.concatenate([joint.reshape(designs, -1, *draws), masses[:, -1:]], axis=1)
