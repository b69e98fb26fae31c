"""A person's answers as yes-or-no events, each with the chance that a model gave it.

For a choice, the events are its outcomes. For an ordered response they are about its probability
integral transform (PIT), which is uniform under a true model. Where a response has a mass of its
own the PIT is an interval, and the event has happened in part (Czado, Gneiting and Held 2009).
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from oed.model.declaration import Declaration
from oed.model.designs import Designs, Key
from oed.model.prediction import pick
from oed.model.predictions import Predictions
from oed.model.several import Several
from oed.model.timed import LAST_MOMENT, Timed
from oed.numerics import Array

# Families of events. The first, shown to users, is the same event under every model; 1 to 5 are
# further outcomes of a choice.
SHOWN, LIKELIEST, HIGH, EXTREME, CENTRAL, FAST, SLOW_ERROR, TIMED_OUT = 0, 6, 7, 8, 9, 10, 11, 12
# The shown event of an angle is an error of less than so many degrees.
NEAR = 20
# Each family's chance, and how far it happened; and with the words for the shown one.
_Found = dict[int, tuple[Any, Any]]
_Read = tuple[_Found, Any]


# One item of one design, and the words for its shown event.
Cell = tuple[Key, str, str]


class Events(NamedTuple):
    """One family's, as [event, draw or 1]."""

    family: int
    # Which of the trials each is about.
    rows: Array
    cells: list[Cell]
    chance: Array
    happened: Array


def events_of(
    study: Declaration,
    predictions: Predictions,
    designs: Designs,
    keys: Sequence[Key],
    codes: Array,
) -> Iterator[Events]:
    response, given = predictions.response, np.nan_to_num(codes)[..., None]
    names, first = list(response.items), study.models[0]
    # Shown events are set by the first model, at the middle of its priors.
    usual = predictions
    if response.single.kind not in ("choice", "timed"):
        usual = first.predictions(response, designs, first.middle())
    parts = [(slice(None), (predictions, given), (usual, given))]
    if isinstance(response, Several):
        each = (slice(at, at + 1) for at in range(len(names)))
        parts = list(zip(each, predictions.in_turn(given), usual.in_turn(given), strict=True))
    for items, (own, answers), (typical, _) in parts:
        found, words = _READERS.get(own.response.single.kind, _of_a_number)(own, answers, typical)
        answered = ~np.isnan(codes[:, items])
        rows, asked = answered.nonzero()
        words, labels = np.broadcast_to(words, answered.shape)[answered].tolist(), names[items]
        trials = map(keys.__getitem__, rows.tolist())
        cells = list(zip(trials, map(labels.__getitem__, asked.tolist()), words, strict=True))
        for family, pair in found.items() if cells else ():
            chance, happened = (
                np.broadcast_to(each, (*answered.shape, np.shape(each)[-1]))[answered]
                for each in pair
            )
            yield Events(family, rows, cells, chance, happened)


def _of_a_choice(predictions: Predictions, codes: Array, _: Predictions) -> _Read:
    table = predictions.probabilities().swapaxes(0, 1)
    return _of_options(table, codes), str(predictions.response.outcomes[0])


def _of_options(table: Array, codes: Array) -> _Found:
    if len(table) == 2:
        return {SHOWN: (table[0], codes == 0)}
    found = {code: (table[code], codes == code) for code in range(min(len(table), LIKELIEST))}
    return found | {LIKELIEST: (table.max(0), codes == table.argmax(0))}


def _of_a_timed_choice(predictions: Predictions, codes: Array, _: Predictions) -> _Read:
    """The choice, and the PIT of its time among such choices. An unknown time wins no bet."""
    response = predictions.response
    assert isinstance(response, Timed)
    options, count = response.split(codes)[0], response.timed_out
    table = predictions.cdf(np.arange(count).reshape(-1, 1, 1, 1) + LAST_MOMENT)
    in_time, clocked = table.sum(0), (codes >= 0) & (codes < count)
    chosen = pick(table, options % count)
    pit = predictions.cdf(np.where(clocked, codes, 0)) / (chosen + 1e-300)
    found = _of_options(np.where(codes < 0, table / (in_time + 1e-300), table), options)
    unlikely = in_time - table.max(0)
    for family, chance, happened in (
        (HIGH, np.full(1, 0.5), pit > 0.5),
        (EXTREME, np.full(1, 0.2), np.abs(pit - 0.5) > 0.4),
        (FAST, np.full(1, 0.1), pit < 0.1),
    ):
        found[family] = chance, np.where(clocked, happened, chance)
    # Models differ most in how the times of errors compare with the rest.
    slow_error = clocked & (pit > 0.5) & (options != table.argmax(0))
    found[SLOW_ERROR] = (codes >= 0) * unlikely / 2, slow_error
    found[TIMED_OUT] = (codes >= 0) * (1 - in_time).clip(0, 1), codes == count
    return found, str(response.choice.outcomes[0])


def _of_an_angle(predictions: Predictions, codes: Array, usual: Predictions) -> _Read:
    """The circle is cut opposite the usual answer, so that the PIT is about the error."""
    centre = usual.direction().round()
    starts = np.array([codes, centre + 180, centre - NEAR, centre + NEAR]) % 360
    answer, cut, before, after = predictions.cdf(starts)
    near = np.abs((codes - centre + 180) % 360 - 180) < NEAR
    pit = (answer - cut) % 1
    found = {SHOWN: ((after - before) % 1, near), CENTRAL: ([0.4], np.abs(pit - 0.5) < 0.2)}
    found |= {HIGH: ([0.5], pit > 0.5), EXTREME: ([0.2], np.abs(pit - 0.5) > 0.4)}
    return found, np.char.mod(f"within {NEAR}° of %g°", centre[..., 0] % 360)


def _of_a_number(predictions: Predictions, codes: Array, usual: Predictions) -> _Read:
    response = predictions.response
    if response.outcomes:
        cuts = np.abs(usual.probabilities()[:, :-1].cumsum(1) - 0.5).argmin(1)
        table = predictions.probabilities().swapaxes(0, 1)
        below = table.cumsum(0)
        upper, mass, up_to_cut = pick(below, codes), pick(table, codes), pick(below, cuts)
    else:
        cuts = usual.quantiles(np.array([0.5]))[:, 0]
        upper, up_to_cut = predictions.cdf(np.array([codes, cuts]))
        mass = np.zeros(1)
        if (at_bound := np.isin(codes, response.bounds)).any():
            mass = at_bound * np.exp(np.minimum(predictions.log_prob(codes), 0))

    def above(level: float) -> Array:
        return ((upper - level) / np.maximum(mass, 1e-12)).clip(0, 1)

    found: _Found = {SHOWN: ((1 - up_to_cut).clip(0, 1), codes > cuts)}
    if len(response.outcomes) != 2:
        found |= {HIGH: ([0.5], above(0.5)), EXTREME: ([0.2], above(0.9) + 1 - above(0.1))}
    return found, np.char.mod(
        "above %.4g", cuts[..., 0] + (response.low if response.outcomes else 0)
    )


_READERS = {"choice": _of_a_choice, "timed": _of_a_timed_choice, "angle": _of_an_angle}
