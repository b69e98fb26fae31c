"""Any SciPy distribution as a prediction. It may be built from a model's arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from oed.model.designs import is_number
from oed.model.distributions import scale_cuts
from oed.model.prediction import TOLERANCE, InvalidPrediction, Prediction
from oed.model.responses import Response
from oed.model.scipy_distributions import Unfrozen, frozen, is_discrete, listed_values
from oed.numerics import Array

# On a circle, so many turns either side of the median are summed. The rest is spread evenly.
TURNS = 3
# A density may be infinite at the end of its support, and a likelihood must not.
HIGHEST_LOG_DENSITY = 50


def as_prediction(given: Any) -> Prediction:
    if isinstance(given, Prediction):
        return given
    if not is_distribution(given):
        raise InvalidPrediction(
            f"returned {type(given).__name__}, not a prediction such as oed.Binary(outcome, p)"
        )
    distribution = predicting_distribution(given)
    return (Discrete if is_discrete(distribution) else Continuous)(distribution)


def is_distribution(given: Any) -> bool:
    return hasattr(given, "ppf") or hasattr(given, "icdf")


def predicting_distribution(given: Any) -> Any:
    if callable(distribution := frozen(given)):
        raise InvalidPrediction(
            "returned a family of SciPy's: call it with its parameters, as in stats.norm(mean, sd)"
        )
    return Unfrozen.of(distribution) if hasattr(distribution, "kwds") else distribution


class _Distribution(Prediction):
    """On a scale an answer is the nearest point, and the two ends hold all that lies beyond."""

    def __init__(self, distribution: Any) -> None:
        self._distribution = distribution


class Discrete(_Distribution):
    def require_suited(self, response: Response) -> None:
        if not (response.outcomes and all(map(is_number, response.outcomes))):
            raise InvalidPrediction(
                "returned a discrete SciPy distribution, which needs the response oed.Count, "
                "oed.Rating or a choice among numbers"
            )
        if response.single.kind == "choice":
            total = np.ravel(sum(self.probabilities(response)))
            if (off := np.abs(total - 1)).max() > TOLERANCE:
                raise InvalidPrediction(
                    f"returned a distribution that gives the options {total[off.argmax()]:.7g} "
                    "in all, not 1"
                )
            return
        listed = listed_values(self._distribution)
        if np.any((self._distribution.support()[0] if listed is None else listed) % 1 > 0):
            raise InvalidPrediction(
                "returned a discrete distribution with values that are not whole numbers, which "
                "no answer on this scale could be"
            )

    def probabilities(self, response: Response) -> Sequence[Any]:
        if response.single.kind == "choice":
            return [self._distribution.pmf(outcome) for outcome in response.outcomes]
        # For most families, `logpmf` is several times quicker than `cdf` or `pmf`.
        first = self._distribution.cdf(response.low)
        between = np.reshape(response.outcomes[1:-1], (-1, *[1] * np.ndim(first)))
        chances = np.exp(self._distribution.logpmf(between))
        return [first, *chances, np.maximum(1 - first - chances.sum(0), 0)]

    def log_prob(self, response: Response, codes: Array) -> Array:
        own = self._distribution
        logs = own.logpmf(response.values(np.asarray(codes)))
        if response.single.kind == "choice":
            return logs
        if np.any(first := codes == 0):
            logs = np.where(first, own.logcdf(response.low), logs)
        if np.any(last := codes == len(response.outcomes) - 1):
            logs = np.where(last, own.logsf(response.high - 1), logs)
        return logs


class Continuous(_Distribution):
    """It is censored at a response's bounds, and wrapped around an angle's circle."""

    def require_suited(self, response: Response) -> None:
        kind, name = response.single.kind, getattr(self._distribution, "dist", None)
        if kind in ("choice", "timed"):
            advice = "oed.Ordered" if kind == "choice" else "oed.Race, with one for each option"
            raise InvalidPrediction(
                f"returned a continuous SciPy distribution for a choice: use {advice}"
            )
        if kind == "angle" and getattr(name, "name", "").startswith(("vonmises", "wrapcauchy")):
            raise InvalidPrediction(
                "returned a SciPy distribution in radians, but angles are in degrees: "
                "use oed.VonMises"
            )

    def _log_on_a_scale(self, response: Response, codes: Array) -> Array:
        # Some families fail at an infinity, so the ends are set apart.
        cuts, at, own = scale_cuts(response)[1:-1], codes.astype(int), self._distribution
        lower, upper = cuts.take(at - 1, mode="clip"), cuts.take(at, mode="clip")
        first, last = at == 0, at == len(cuts)
        before = np.where(first, 0, own.cdf(lower))
        # Each half from its own tail, where the two areas do not cancel.
        from_below = np.where(last, 1, own.cdf(upper)) - before
        from_above = own.sf(lower) - np.where(last, 0, own.sf(upper))
        return np.log(np.where(before < 0.5, from_below, from_above).clip(0))

    def probabilities(self, response: Response) -> Sequence[Any]:
        dimensions = np.ndim(self._distribution.cdf(response.low + 0.5))
        below = self._distribution.cdf(scale_cuts(response)[1:-1].reshape(-1, *[1] * dimensions))
        return list(np.diff(below, axis=0, prepend=0, append=1).clip(0))

    def log_prob(self, response: Response, codes: Array) -> Array:
        own = self._distribution
        if response.outcomes:
            return self._log_on_a_scale(response, np.asarray(codes))
        if response.single.kind == "angle":
            starts, rest = self._turns()
            return np.log(sum(np.exp(own.logpdf(start + codes)) for start in starts) + rest / 360)
        logs = np.minimum(own.logpdf(codes), HIGHEST_LOG_DENSITY)
        for bound, beyond in ((response.low, own.logcdf), (response.high, own.logsf)):
            if np.any(at_bound := codes == bound):
                logs = np.where(at_bound, beyond(bound), logs)
        return logs

    def sample(self, response: Response, levels: Array) -> Array:
        if response.outcomes:
            return super().sample(response, levels)
        drawn = self._distribution.ppf(levels)
        if response.single.kind == "angle":
            return drawn % 360
        return np.clip(drawn, response.low, response.high)

    def cdf(self, response: Response, codes: Array) -> Array:
        own = self._distribution
        if response.outcomes:
            return super().cdf(response, codes)
        if response.single.kind == "angle":
            starts, rest = self._turns()
            return sum(own.cdf(s + codes) - own.cdf(s) for s in starts) + rest * codes / 360
        return np.where(codes >= response.high, 1, (codes >= response.low) * own.cdf(codes))

    def _turns(self) -> tuple[list[Array], Array]:
        """Where each turn that is summed starts, and the probability outside them."""
        own = self._distribution
        middle = 360 * np.floor(own.median() / 360)
        starts = [middle + 360 * turn for turn in range(-TURNS, TURNS + 1)]
        return starts, own.cdf(starts[0]) + own.sf(starts[-1] + 360)
