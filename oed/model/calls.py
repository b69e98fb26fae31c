"""The fewest calls of a model that cover a table of designs."""

from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np

from oed.model.designs import Designs, canonical
from oed.model.memory import State
from oed.model.parameters import Values
from oed.numerics import Array


def calls(
    takes: Callable[[str], bool],
    designs: Designs,
    states: Sequence[State],
    stacked: Collection[str] | None,
    trailing: tuple[int, ...],
) -> Iterator[tuple[slice | Array, Values]]:
    """The designs of each call, and its fields and state.

    The `stacked` fields and the state are arrays, [design, 1, *draws]. The other fields are plain,
    and take a call for each distinct value. With None, the state is one design's too.
    """
    columns, names = designs.columns, list(filter(takes, states[0]))
    arrays = list(filter(takes, stacked or ()))
    plain = [field for field in columns if field not in arrays and takes(field)]
    several = len(states) > 1
    groups, axes = designs.groups(plain), (None,) * (1 + len(trailing))
    if stacked is None and several:
        groups = [(row, slice(row, row + 1)) for row in range(len(states))]
    # All are copies, since a model may change its arguments in place.
    for first, rows in groups:
        given = {field: canonical(columns[field][first]) for field in plain}
        for field in arrays:
            given[field] = columns[field][(rows, *axes)].copy()
        own = [states[at] for at in np.arange(len(states))[rows].tolist()] if several else states
        for name in names:
            parts = np.array([state[name] for state in own])
            given[name] = parts[0] if stacked is None else parts[:, None]
        yield rows, given
