"""How a person's choices follow one another: events for the model check, and learning curves.

A model without memory can match every design's rate and still miss that people repeat what paid.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from oed.caching import remembered
from oed.diagnostics.residuals import Events
from oed.inference.likelihood import Answer, History, Trials
from oed.model.declaration import Declaration
from oed.model.designs import Key
from oed.model.feedback import points
from oed.model.models import Draws, Model
from oed.model.predictions import NODE_WEIGHTS, Predictions
from oed.model.responses import Number, Response
from oed.model.timed import TIMED_OUT, Timed
from oed.numerics import Array, normalised
from oed.tables.table import Row

# Families of events, numbered after those of `residuals`: the last choice is made again, after
# feedback above the person's mean so far or after any other.
AFTER_BETTER, AFTER_OTHER = 100, 101
# Without memory or feedback, sequences are checked from this trial on: short visits say little.
UNSUSPECTED = 30
# So many posterior draws are enough for a mean response.
SEQUENCE_DRAWS = 64
MOST_POINTS = 40
# Rows of (measure, trial, observed, predicted, how far the person counts). They are kept with the
# check's own rows, so a measure's number is no family's.
NO_POINTS = np.empty((0, 5))
AGAIN, EARNED, ANSWERED = -1, -2, -3
MEASURES = {EARNED: "Mean feedback", AGAIN: "Same choice as before", ANSWERED: "Mean response"}


class Choices:
    """One person's, with one model's probabilities."""

    def __init__(self, study: Declaration, history: History, table: Array) -> None:
        """`table` has the `chances_of` each trial."""
        self._study, self._history, self._table = study, history, table
        response, codes = study.response_for({}), np.array([given.codes[0] for given in history])
        self._chosen = (response.split(codes)[0] if isinstance(response, Timed) else codes).astype(
            int
        )
        self._again = self._chosen[1:] == self._chosen[:-1]
        self._chance_again = self._table[np.arange(1, len(history)), self._chosen[:-1]]

    @staticmethod
    def suit(study: Declaration, history: History) -> bool:
        response = study.response
        return (
            isinstance(response, Response)
            and (response.kind == "choice" or (response.kind == "timed" and learns(study)))
            and len(history) > (1 if learns(study) else UNSUSPECTED)
        )

    def events(self) -> Iterator[Events]:
        earned = np.array([points(given.feedback) for given in self._history[:-1]], dtype=float)
        # The mean counts a 0 before the first trial, so that a run of wins stays above it.
        better = earned > earned.cumsum() / np.arange(2, len(earned) + 2)
        checked = np.arange(1, len(self._history)) >= (1 if learns(self._study) else UNSUSPECTED)
        for family, own in ((AFTER_BETTER, better & checked), (AFTER_OTHER, ~better & checked)):
            if len(rows := own.nonzero()[0] + 1):
                cells = [(self._history[at].key, "", "again") for at in rows.tolist()]
                yield Events(family, rows, cells, self._chance_again[own], self._again[own, None])

    def curves(self, weight: float) -> Array:
        study, trials = self._study, np.arange(len(self._history))
        if not learns(study):
            return NO_POINTS
        columns = [(AGAIN, trials[1:], self._again, self._chance_again.mean(1), weight)]
        if study.feedback and (pay := _mean_feedback(study, self._history)).any():
            # What the choice was worth, on both sides, so that luck is no misfit.
            expected = (pay * self._table.mean(2)).sum(1)
            columns.append((EARNED, trials, pay[trials, self._chosen], expected, weight))
        return np.vstack([np.stack(np.broadcast_arrays(*each), axis=-1) for each in columns])


def _options(study: Declaration) -> Sequence[Any]:
    response = study.response_for({})
    return (
        (*response.choice.outcomes, TIMED_OUT) if isinstance(response, Timed) else response.outcomes
    )


def chances_of(predictions: Predictions) -> Array:
    """[trial, option, draw], whatever the time."""
    if not isinstance(response := predictions.response, Timed):
        return predictions.probabilities()[:, :, 0]
    codes = np.array([*(-1.0 - np.arange(response.timed_out)), response.timed_out])
    return normalised(predictions.log_prob(codes.reshape(-1, 1, 1, 1))[:, :, 0].swapaxes(0, 1), 1)


def mean_responses(
    study: Declaration, model: Model, draws: Draws, history: History, weight: float
) -> Array:
    """The learning curve of a response that is one number."""
    response = study.response
    if not isinstance(response, Number):
        return NO_POINTS
    means, low = np.empty(len(history)), response.low if response.outcomes else 0
    for positions, _, _, predictions in Trials(study, history).predicted(model, draws, True):
        layers = np.arange(len(response.outcomes)) if response.outcomes else NODE_WEIGHTS
        means[positions] = predictions.profile()[:, :, 0].mean(2) @ layers
    given = np.array([each.codes[0] for each in history])
    columns = ANSWERED, np.arange(len(history)), low + given, low + means, weight
    return np.stack(np.broadcast_arrays(*columns), axis=-1)


def learns(study: Declaration) -> bool:
    return study.has_memory or study.has_feedback


def _mean_feedback(study: Declaration, history: Sequence[Answer]) -> Array:
    """[trial, outcome]"""
    outcomes = range(len(_options(study)))
    return np.array([[_mean(study)(given.key, code) for code in outcomes] for given in history])


@remembered
def _mean(study: Declaration) -> Callable[[Key, int], float]:
    @lru_cache(maxsize=1 << 14)
    def mean(key: Key, code: int) -> float:
        design = dict(zip(study.fields, key, strict=True))
        chances = study.feedback_rule.chances(design, _options(study)[code])
        return sum(points(value) * chance for value, chance in chances.items())

    return mean


def learning_curves(by_model: Mapping[str, Array]) -> list[Row]:
    """Observed and predicted means, by trial or, where there are many, by block of trials."""
    by_model = {name: rows[rows[:, 0] < 0] for name, rows in by_model.items()}
    some = max(by_model.values(), key=len)
    if not len(some):
        return []
    width = -(-(int(some[:, 1].max()) + 1) // MOST_POINTS)

    def sums(table: Array, measure: int, values: Array | int) -> Array:
        weights = table[:, 4] * (table[:, 0] == measure) * values
        return np.bincount(table[:, 1].astype(int) // width, weights, MOST_POINTS)

    found: list[Row] = []
    for measure, name in MEASURES.items():
        counts, observed = sums(some, measure, 1), sums(some, measure, some[:, 2])
        predicted = {model: sums(own, measure, own[:, 3]) for model, own in by_model.items()}
        found += [
            {
                "measure": name,
                "trial": block * width + (width + 1) / 2,
                "n": round(counts[block]),
                "observed": float(observed[block] / counts[block]),
                "predicted": {m: float(p[block] / counts[block]) for m, p in predicted.items()},
            }
            for block in np.flatnonzero(counts > 0.5).tolist()
        ]
    return found
