"""How much each possible response counts when information is averaged."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from oed.errors import ResponseError, StudyError
from oed.model.by_name import ByName
from oed.model.designs import Design, Designs
from oed.model.responses import Response
from oed.numerics import Array

Responses = str | Mapping[Any, float] | Callable[..., Any] | Any


class Weighting:
    """`uniform`, or how the user expects one person to answer one item.

    That is `{outcome: weight}`, a frozen scipy.stats distribution for a continuous response, or a
    function of design fields that returns either.
    """

    def __init__(self, given: Responses) -> None:
        self.uniform = isinstance(given, str)
        self._given = given

    def _for(self, design: Design) -> Any:
        if not callable(self._given):
            return self._given
        fields = ByName(self._given, "the weighting of responses").among(design)
        return self._given(**{field: design[field] for field in fields})

    def outcomes(self, response: Response, designs: Designs) -> Array:
        """[design, outcome]"""
        if self.uniform:
            return np.full((len(designs), len(response.outcomes)), 1 / len(response.outcomes))
        weights = np.zeros((len(designs), len(response.outcomes)))
        for row, design in zip(weights, designs, strict=True):
            given = self._for(design)
            if not isinstance(given, Mapping):
                raise StudyError(f"weight discrete responses as {{outcome: weight}}, not {given!r}")
            for outcome, weight in given.items():
                try:
                    row[int(response.single.encode(outcome)[0])] = weight
                except ResponseError as error:
                    raise StudyError(f"in the weighting of responses, {error}") from None
        if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.sum(1).all()):
            raise StudyError("the weights of responses must be finite, 0 or more, and not all 0")
        return weights / weights.sum(1, keepdims=True)

    def quantiles(self, response: Response, design: Design, levels: Array) -> Array:
        if not response.has_mean and response.single.kind != "angle":
            raise StudyError(f"oed.{type(response).__name__} has only the `predictive` weighting")
        given = self._for(design)
        if not hasattr(given, "ppf"):
            raise StudyError(
                "a continuous response has no uniform weighting: use `predictive`, or give a "
                "frozen scipy.stats distribution"
            )
        drawn = given.ppf(levels)
        return drawn.clip(response.low, response.high) if response.has_mean else drawn % 360


def as_weighting(given: Responses) -> Weighting | None:
    """None stands for the models' own prediction."""
    if isinstance(given, str) and given not in ("predictive", "uniform"):
        raise StudyError(f'responses is "predictive", "uniform" or your own weights, not {given!r}')
    return None if isinstance(given, str) and given == "predictive" else Weighting(given)
