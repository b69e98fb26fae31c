"""Several people's trials at once, each person with draws of their own.

One person's arrays are so small that calling NumPy costs more than its arithmetic. No result
depends on who else is in a batch, beyond rounding.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import TypeVar

import numpy as np

from oed.caching import cached, remembered
from oed.inference.likelihood import History, Predicted, Trials
from oed.model.declaration import Declaration
from oed.model.models import Draws, Local, Model
from oed.model.parameters import Values, values_of
from oed.numerics import CHUNK, Array, stream

# So many people share each call.
BATCH = 32
Result = TypeVar("Result")


class _Theirs(Local):
    """Each trial's values are those of the person who answered it."""

    def __init__(self, values: Values, owners: Array) -> None:
        self._values, self._owners = values, owners

    def at(self, rows: slice | Array, items: slice) -> Values:
        owners = self._owners[rows]
        return {name: value.take(owners, 0)[:, None] for name, value in self._values.items()}

    def take(self, rows: slice) -> "_Theirs":
        return _Theirs(self._values, self._owners[rows])


class Batch:
    """Of people who have come equally often. Values are [person, draw], for those `among` them."""

    def __init__(self, study: Declaration, histories: Sequence[History]) -> None:
        self.study, self.histories = study, histories
        self.lengths = np.array([len(history) for history in histories])
        self.owners = np.arange(len(histories)).repeat(self.lengths)
        self.answers = [given for history in histories for given in history]
        self._alone: dict[int, Trials] = {}

    def __len__(self) -> int:
        return len(self.histories)

    @cached
    def _together(self) -> Trials:
        return Trials(self.study, self.answers)

    def total(self, model: Model, values: Values, among: Array, count: int) -> Array:
        """Each person's log likelihood, [person, draw]."""
        total = np.zeros((len(among), count))
        for owners, (_, _, codes, predictions) in self.predicted(model, values, among, count):
            logs = predictions.log_likelihood(codes)
            if len(owners) == owners[-1] - owners[0] + 1 and np.diff(owners).all():
                total[owners[0] : owners[-1] + 1] += logs
                continue
            for start, end in pairwise(_starts(owners)):
                total[owners[start]] += logs[start:end].sum(0)
        return total

    def predicted(
        self, model: Model, values: Values, among: Array, count: int, tables: bool = False
    ) -> Iterator[tuple[Array, Predicted]]:
        """As `Trials.predicted`, with each trial's place in `among`, which must be in order."""
        if len(among) == 1 or not _takes_everyones_values(self.study, model):
            for place, person in enumerate(among.tolist()):
                if person not in self._alone:
                    self._alone[person] = Trials(self.study, self.histories[person])
                own, first = {n: v[place] for n, v in values.items()}, self.lengths[:person].sum()
                for part in self._alone[person].predicted(model, Draws(own, (count,)), tables):
                    positions = first + part.positions
                    yield np.full(len(positions), place), part._replace(positions=positions)
            return
        places = np.full(len(self), -1)
        places[among] = np.arange(len(among))
        for response, positions, designs, codes in self._together.groups:
            if not len(rows := np.flatnonzero((owners := places[self.owners[positions]]) >= 0)):
                continue
            then = self._together.on_occasion(model, Draws(values, (count,)), positions[0]).values
            theirs = {name: then[name] for name in values}
            common = {name: value for name, value in then.items() if name not in values}
            cost = codes.shape[1] * count * max(1, tables * len(response.outcomes))
            for run in _runs(owners[rows], max(1, CHUNK // cost)):
                at, whose = rows[run], owners[rows[run]]
                if whose[0] == whose[-1]:
                    draws = Draws(common | {n: v[whose[0]] for n, v in theirs.items()}, (count,))
                else:
                    draws = Draws(common, (count,), local=_Theirs(theirs, whose))
                predictions = model.predictions(response, some := designs.take(at), draws)
                yield whose, Predicted(positions[at], some, codes[at], predictions)


def _starts(owners: Array) -> list[int]:
    """Where each person's trials begin, and where the last one's end."""
    return [0, *(np.flatnonzero(owners[1:] != owners[:-1]) + 1).tolist(), len(owners)]


def _runs(owners: Array, most: int) -> Iterator[slice]:
    """Of up to so many trials. A person's are split only where they would be if they were alone."""
    first = 0
    for start, end in pairwise(_starts(owners)):
        if end - first > most and start > first:
            yield slice(first, first := start)
        if end - start > most:
            yield from (slice(at, min(at + most, end)) for at in range(start, end, most))
            first = end
    if first < len(owners):
        yield slice(first, len(owners))


@remembered
def _takes_everyones_values(study: Declaration, model: Model) -> bool:
    """Whether the model predicts the same when each design comes with its own parameters."""
    if not model.stacks or model.memory or model.arrays or not model.parameters.active:
        return not (model.memory or model.arrays or model.parameters.active)
    designs = study.designs.take(np.linspace(0, len(study.designs) - 1, 3).astype(int))
    response, positions = study.by_response(designs)[0]
    # Each is there twice, since equal designs share a call.
    designs, priors = designs.take(positions.repeat(2)), model.parameters.active
    values = values_of(priors, stream(0).standard_normal((len(priors), len(designs), 3)))
    with suppress(Exception):  # Its real faults show when it is called in the plain way.
        local = _Theirs(values, np.arange(len(designs)))
        together = model.predictions(response, designs, Draws({}, (3,), local=local)).profile()
        plain = Draws({name: value.ravel() for name, value in values.items()}, (3 * len(designs),))
        apart = model.predictions(response, designs, plain).profile()
        own = [row[..., 3 * at : 3 * at + 3] for at, row in enumerate(apart)]
        return np.allclose(together, own, 1e-9, 1e-12)
    return False


def in_groups(
    keys: Sequence[Hashable], work: Callable[[list[int]], Sequence[Result]]
) -> list[Result]:
    """Does the work for the positions that share each key, and puts the results in order."""
    groups: dict[Hashable, list[int]] = {}
    for position, key in enumerate(keys):
        groups.setdefault(key, []).append(position)
    found = {at: each for own in groups.values() for at, each in zip(own, work(own), strict=True)}
    return [found[position] for position in range(len(keys))]
