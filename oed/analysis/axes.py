"""A design field as the horizontal axis of a curve: where its dots are, and where its line runs."""

import math
from collections import Counter
from typing import Any

import numpy as np

from oed.caching import remembered
from oed.model.declaration import Declaration
from oed.model.designs import Designs, canonical
from oed.model.spaces import Searched
from oed.numerics import Array

# The axis of a response's items, which is no field of the design.
ITEM = "item"
MOST_DOTS, MOST_BINS, FEWEST_BINS, IN_A_BIN = 16, 12, 4, 5
LINE_POINTS = 33
MOST_LOOKED_UP = 50_000


class Axis:
    """A dot for each value that was shown. Many numbers are binned, and rare texts left out."""

    def __init__(self, field: str, shown: Array) -> None:
        self.field, self.numeric = field, shown.dtype != object
        counts = Counter(shown.tolist())
        self.distinct = len(counts)
        self.labels = [value for value, _ in counts.most_common(MOST_DOTS)]
        if not self.numeric:
            self.labels.sort(key=str)
            self.dots = len(self.labels)
            return
        self._edges = np.unique(shown)[:-1]
        if self.distinct > MOST_DOTS:
            bins = min(MOST_BINS, max(FEWEST_BINS, len(shown) // IN_A_BIN))
            levels = np.arange(1, bins) / bins
            self._edges = np.unique(np.quantile(shown, levels, method="lower"))
        self.dots = len(self._edges) + 1

    def dot_of(self, values: Array) -> Array:
        """Each value's dot, or `dots` if it has none."""
        if self.numeric:
            return self._edges.searchsorted(values)
        places = {label: place for place, label in enumerate(self.labels)}
        return np.array([places.get(value, self.dots) for value in values.tolist()], dtype=int)

    def line(self, study: Declaration) -> Array:
        """Values from the study's own, over their whole range."""
        if not self.numeric:
            return np.empty(0)
        offered = study.distinct_values(self.field)
        places = np.linspace(0, len(offered) - 1, min(LINE_POINTS, len(offered)))
        return offered[places.round().astype(int)]

    def label(self, dot: int, mean: float) -> Any:
        return canonical(float(f"{mean:.10g}") if self.numeric else self.labels[dot])


@remembered
def _is_crossed(study: Declaration) -> bool:
    sizes = (len(set(values.tolist())) for values in study.designs.columns.values())
    return math.prod(sizes) == len(study.designs)


def on_offer(study: Declaration, designs: Designs) -> bool:
    """Whether the space's constraints allow all of these. Elsewhere a model may make no sense."""
    space = study.space
    if isinstance(space, Searched):
        return space.where is None or len(space.at(space.locate(designs))[0]) == len(designs)
    if _is_crossed(study):
        return True
    found = (study.designs.find(key) is not None for key in designs.keys())  # noqa: SIM118
    return len(study.designs) <= MOST_LOOKED_UP and all(found)
