"""Independent accumulators, one for each option. The first to finish is the answer."""

import copy
import math
from collections.abc import Mapping
from functools import partial, reduce
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import ndtr

from oed.model.normal_curve import density_and_area
from oed.model.prediction import InvalidPrediction, code_of, finite, positive
from oed.model.responses import Response
from oed.model.scipy_distributions import Unfrozen, is_discrete
from oed.model.scipy_predictions import is_distribution, predicting_distribution
from oed.model.timed_prediction import INSTANT, Pick, TimedPrediction, amended, stretched
from oed.numerics import LOG_ZERO, Array, chunks

# Finishing times are smoothest in the reciprocal of the time plus this many seconds.
KNEE = 0.2
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(20)
# Those few nodes do where the options' areas sum to the closed form within these errors.
RELATIVE_ERROR, ABSOLUTE_ERROR = 1e-7, 1e-12
# Past this error, quadrature has missed a peak or a jump, and so many short steps do better.
ROUGH_ERROR, HAZARD_STEPS = 1e-3, 256
# A racer that keeps less than this share when it is cut off at 0 needs double precision.
LEAST_KEPT = 3e-5


class Race(TimedPrediction):
    """`{outcome: SciPy distribution}` of finishing times in seconds, each cut off at 0."""

    def __init__(
        self, times: Mapping[Any, Any], non_decision: Any = 0, *, lapse: Any = 0, miss: Any = 0
    ) -> None:
        super().__init__(non_decision, lapse, miss)
        if not isinstance(times, Mapping) or not times:
            raise InvalidPrediction(f"must give oed.{type(self).__name__} a dict, by outcome")
        self._racers = {outcome: self._racer(given) for outcome, given in times.items()}

    def _racer(self, given: Any) -> Any:
        distribution = predicting_distribution(given) if is_distribution(given) else None
        if distribution is None or is_discrete(distribution):
            raise InvalidPrediction("must give oed.Race a continuous SciPy distribution for each")
        return _Finishing.of(distribution)

    def narrowed(self, pick: Pick) -> Self | None:
        own = copy.copy(self)
        own.non_decision, own.lapse, own.miss = map(pick, (own.non_decision, own.lapse, own.miss))
        own._racers = {outcome: each.narrowed(pick) for outcome, each in self._racers.items()}
        return own if all(own._racers.values()) else None

    @property
    def earliest(self) -> Any:
        return self.non_decision + reduce(np.minimum, (r.earliest for r in self._racers.values()))

    def log_density(self, choice: Response, options: Array, times: Array) -> Array:
        wins = [options == code_of(outcome, choice) for outcome in self._racers]
        logs = [racer.logs(times) for racer in self._racers.values()]
        shape = np.broadcast_shapes(np.shape(options), *(np.shape(each[0]) for each in logs))
        total = np.full(shape, np.where(reduce(np.logical_or, wins), 0, -np.inf), times.dtype)
        for won, (finishing, running) in zip(wins, logs, strict=True):
            np.add(total, finishing.astype(total.dtype, copy=False), out=total, where=won)
            np.add(total, running.astype(total.dtype, copy=False), out=total, where=~won)
        return total

    def ended(self, choice: Response, options: Array, times: Array) -> Array:
        """All options' areas must sum to a closed form. Where they don't, a slower rule is used."""
        total = -np.expm1(self.log_survival(choice, times))
        times = np.reshape(times, (1,) * (total.ndim - np.ndim(times)) + np.shape(times))
        areas = self._by_one_rule(choice, times, total.size)
        for rule, error in (
            (_by_panels, RELATIVE_ERROR * total + ABSOLUTE_ERROR),
            (_by_hazards, ROUGH_ERROR),
        ):
            missed = np.abs(areas.sum(0) - total) > error
            areas = amended(self, areas, missed, partial(rule, choice), times)
        return np.asarray(sum(area * (options == at) for at, area in enumerate(areas)))

    def _by_one_rule(self, choice: Response, times: Array, size: int) -> Array:
        """[option, ...], by Gauss-Legendre's rule from when the first racer may finish."""
        every = _every_option(choice, times)
        onset = reduce(np.minimum, (racer.onset for racer in self._racers.values()), times)
        first, last, areas = 1 / (onset + KNEE), 1 / (times + KNEE), np.zeros(())
        for some in chunks(len(_NODES), len(every) * size):
            rates = first + (last - first) * (_NODES[some].reshape(-1, *[1] * every.ndim) + 1) / 2
            logs = self.log_density(choice, every, np.maximum(1 / rates - KNEE, INSTANT))
            areas = areas + np.tensordot(_WEIGHTS[some] / 2, np.exp(logs) / rates**2, 1)
        return areas * (first - last)

    def log_survival(self, choice: Response, times: Array) -> Array:
        return sum((racer.logs(times)[1] for racer in self._racers.values()), np.zeros(()))


def _every_option(choice: Response, times: Array) -> Array:
    return np.arange(len(choice.outcomes)).reshape(-1, *[1] * times.ndim)


def _by_panels(choice: Response, race: Race, times: Array) -> Array:
    return TimedPrediction.ended(race, choice, _every_option(choice, times), times)


def _by_hazards(choice: Response, race: Race, times: Array) -> Array:
    """For narrow peaks and jumps: what ends in a short step is shared in proportion to hazards."""
    areas = np.zeros((len(choice.outcomes), *race.log_survival(choice, times).shape))
    codes = [code_of(outcome, choice) for outcome in race._racers]
    for some in chunks(HAZARD_STEPS, areas.size // 8):
        shares = np.arange(some.start, some.stop + 1) / HAZARD_STEPS
        edges = stretched(shares.reshape(-1, *[1] * times.ndim), times)[0]
        each = (racer.logs(edges)[1].clip(-700, 0) for racer in race._racers.values())
        logs = np.array(np.broadcast_arrays(*each))  # [racer, edge, ...]
        logs[:, shares == 0] = 0
        hazards, ending = (
            -np.diff(logs, axis=1).clip(-np.inf, 0),
            -np.diff(np.exp(logs.sum(0)), axis=0),
        )
        areas[codes] += (ending * hazards / (hazards.sum(0) + 1e-300)).sum(1)
    return areas


class LBA(Race):
    """The linear ballistic accumulator (Brown and Heathcote 2008), from `{outcome: mean drift}`.

    Each accumulator starts uniformly between 0 and `start`, and rises to `threshold` at a rate that
    is normal with `drift_sd`, cut off at 0. Each of those three may be a dict by outcome too.
    """

    def __init__(
        self,
        drifts: Mapping[Any, Any],
        threshold: Any,
        start: Any,
        non_decision: Any = 0,
        *,
        drift_sd: Any = 1,
        lapse: Any = 0,
        miss: Any = 0,
    ) -> None:
        if isinstance(drifts, Mapping):
            given = drifts, threshold, start, drift_sd
            drifts = {o: [v[o] if isinstance(v, Mapping) else v for v in given] for o in drifts}
        super().__init__(drifts, non_decision, lapse=lapse, miss=miss)

    def _racer(self, given: Any) -> Any:
        threshold = positive(given[1], "a threshold")
        start = positive(given[2], "a start", or_zero=True)
        if np.any(start > threshold):
            raise InvalidPrediction(
                "returned oed.LBA with a start above its threshold: give the gap between them a "
                "positive prior, and add it to the start"
            )
        drift, sd = finite(given[0], "a drift"), positive(given[3], "a drift_sd")
        return _Ballistic.of(drift / sd, threshold / sd, start / sd)


class _Finishing(NamedTuple):
    """A SciPy distribution, cut off at 0."""

    distribution: Any
    # The log of its probability above 0.
    kept: Any

    @classmethod
    def of(cls, distribution: Any) -> "_Finishing":
        if np.all(distribution.support()[0] >= 0):
            return cls(distribution, 0)
        return cls(distribution, np.maximum(distribution.logsf(0), LOG_ZERO))

    def narrowed(self, pick: Pick) -> "_Finishing | None":
        if not isinstance(self.distribution, Unfrozen):
            return None
        return _Finishing(self.distribution.narrowed(pick), pick(self.kept))

    @property
    def earliest(self) -> Array:
        return np.maximum(self.distribution.support()[0], 0)

    @property
    def onset(self) -> Array:
        return self.earliest

    def logs(self, times: Array) -> tuple[Array, Array]:
        """Of the density and of not having finished."""
        own, kept = self
        times = times if np.min(kept) > math.log(LEAST_KEPT) else times.astype(float)
        return own.logpdf(times) - kept, own.logsf(times) - kept


class _Ballistic(NamedTuple):
    """In units of the drift's SD."""

    drift: Array
    threshold: Array
    start: Array
    # The probabilities of a rate above 0 and below it.
    rises: Array
    falls: Array

    @classmethod
    def of(cls, drift: Array, threshold: Array, start: Array) -> "_Ballistic":
        return cls(drift, threshold, start, ndtr(drift).clip(1e-300), ndtr(-drift))

    def narrowed(self, pick: Pick) -> "_Ballistic":
        return _Ballistic(*map(pick, self))

    @property
    def earliest(self) -> float:
        return 0

    @property
    def onset(self) -> Array:
        """It finishes sooner than this about once in 10⁹ trials."""
        return (self.threshold - self.start) / (np.maximum(self.drift, 0) + 6)

    def logs(self, times: Array) -> tuple[Array, Array]:
        single = times.dtype == np.float32 and self.rises.min() > LEAST_KEPT
        precision, narrowest, floor = (np.float32, 0.01, 1e-30) if single else (float, 1e-5, 1e-300)
        drift, threshold, start, rises, falls, times = (
            np.asarray(each, precision) for each in (*self, times)
        )
        # The rates that finish just then, over all starts, as normal scores. The formulas divide
        # by their range, so a very narrow one is widened about its middle.
        middle = (threshold - start / 2) / times - drift
        half = np.maximum(start / times, narrowest) / 2
        # Mirrored below 0, where areas do not cancel.
        side = np.copysign(1, -middle)
        low, high = middle * side - half, middle * side + half
        (height_low, below_low), (height_high, below_high) = map(density_and_area, (low, high))
        rise, width = height_high - height_low, np.maximum(high - low, narrowest / 2)
        density = ((below_high - below_low) * drift - side * rise) / (width * times * rises)
        # The mean over starts of the mirrored tail: of not having finished, or of its opposite.
        tail = (high * below_high - low * below_low + rise) / width
        left = (side * tail + ((side < 0) * rises - (side > 0) * falls)) / rises
        return np.log(density.clip(floor, math.inf)), np.log(left.clip(floor, 1))
