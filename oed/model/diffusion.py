"""The Wiener diffusion model of a choice between two options (Ratcliff 1978).

Each quantity has one series for short times, by the method of images, and one for long times, in
eigenfunctions (Navarro and Fuss 2009; Blurton, Kesselmeier and Gondan 2012, 2017). The helpers are
about one bound: the process starts `start` of the way from it, and drifts away from it at `drift`.
"""

import copy
import math
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import log_ndtr, voigt_profile

from oed.model.prediction import InvalidPrediction, code_of, finite, positive
from oed.model.responses import Response
from oed.model.timed_prediction import Pick, TimedPrediction, entries
from oed.numerics import Array

# In units of the boundary squared. On either side of it, four terms leave an error below 1e-12.
SHORT = 0.25
# The same for probabilities, whose images are so costly that eight waves are taken instead.
EARLY = 0.08
# One less the probability of having ended has no digits left below this.
CANCELLED = 1e-10
# For drifts whose SD is below this share of a Lorentzian's width, a Gauss-Hermite rule has its mean
# to ten digits, and is several times quicker than SciPy's function.
NARROW = 0.25
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(16)


class Diffusion(TimedPrediction):
    """Evidence with unit noise starts `bias` of the way up between bounds `boundary` apart.

    `upper` names the outcome that a positive `drift` leads to. From trial to trial, the drift
    varies normally with standard deviation `drift_sd`.
    """

    starts_gently = True

    def __init__(
        self,
        upper: Any,
        drift: Any,
        boundary: Any,
        non_decision: Any = 0,
        bias: Any = 0.5,
        *,
        drift_sd: Any = 0,
        lapse: Any = 0,
        miss: Any = 0,
    ) -> None:
        super().__init__(non_decision, lapse, miss)
        self.upper, self.drift = upper, finite(drift, "a drift")
        self.boundary, self.bias = positive(boundary, "a boundary"), positive(bias, "a bias")
        self.drift_sd = positive(drift_sd, "a drift_sd", or_zero=True)
        if self.bias.max() >= 1:
            raise InvalidPrediction(f"returned a bias of {self.bias.max():g}: it must be below 1")

    def require_suited(self, response: Response) -> None:
        super().require_suited(response)
        if len(getattr(response, "choice", response).outcomes) != 2:
            raise InvalidPrediction("returned oed.Diffusion, which has 2 options: use oed.Race")

    def narrowed(self, pick: Pick) -> Self:
        own = copy.copy(self)
        for name in ("drift", "boundary", "bias", "drift_sd", "non_decision", "lapse", "miss"):
            if np.ndim(values := getattr(self, name)):
                setattr(own, name, pick(values))
        return own

    def _passage(self, choice: Response, options: Array, precision: Any = float) -> "_Passage":
        upper = options == code_of(self.upper, choice)
        # Kept a plain number where it can be, which spares a sine for every element.
        even = self.bias.ndim == 0 and self.bias == 0.5
        start = self.bias if even else np.where(upper, 1 - self.bias, self.bias)
        drift = self.drift.astype(precision, copy=False) * np.asarray(1 - 2 * upper, precision)
        given = drift, self.boundary, start, self.drift_sd**2
        return _Passage(*(np.asarray(each, precision) for each in given))

    def log_density(self, choice: Response, options: Array, times: Array) -> Array:
        return self._passage(choice, options, times.dtype).log_density(times)

    def ended(self, choice: Response, options: Array, times: Array) -> Array:
        passage = self._passage(choice, options)
        turn = EARLY * passage.boundary**2
        found = np.asarray(passage.ever() - passage.later(np.maximum(times, turn)))
        if (short := np.broadcast_to(times < turn, found.shape)).any():
            found[short] = passage.at(short).sooner(entries(short, times))
        return found.clip(0, 1)

    def log_survival(self, choice: Response, times: Array) -> Array:
        both = [self._passage(choice, np.array(option)) for option in (0, 1)]
        turn = EARLY * self.boundary**2
        logs = np.logaddexp(*(each.log_later(np.maximum(times, turn)) for each in both))
        if not (short := np.broadcast_to(times < turn, logs.shape)).any():
            return logs
        both, times = [each.at(short) for each in both], entries(short, times)
        left = 1 - both[0].sooner(times) - both[1].sooner(times)
        # So far into the tail, the hazard is near its limit.
        tail = np.logaddexp(*(each.log_density(times) for each in both))
        tail -= np.log(both[0].hazard(times))
        logs[short] = np.where(left > CANCELLED, np.log(left.clip(CANCELLED, 1)), tail)
        return logs


class _Passage(NamedTuple):
    """The first passage through one of the bounds."""

    drift: Array
    boundary: Array
    start: Array
    variance: Array

    def at(self, wanted: Array) -> "_Passage":
        return _Passage(*(entries(wanted, each) if each.ndim else each for each in self))

    def _log_tilt(self, times: Array) -> Array:
        """Girsanov's factor, by which drift changes a path's density, averaged over drifts."""
        drift, distance, variance = self.drift, self.boundary * self.start, self.variance
        logs = drift * drift * -0.5 * times + (variance * distance / 2 - drift) * distance
        if variance.any():
            spread = 1 + variance * times
            logs /= spread
            logs -= np.log(spread) / 2
        return logs

    def log_density(self, times: Array) -> Array:
        scale = self.boundary**-2
        even = self.start.ndim == 0 and self.start == 0.5
        series, lead = _from_halfway(times * scale) if even else _from(self.start, times * scale)
        series *= scale
        lead += np.log(series)
        return lead + self._log_tilt(times)

    def ever(self) -> Array:
        """The probability of passing at all."""
        if self.variance.any():
            turn = EARLY * self.boundary**2
            return self.sooner(turn) + self.later(turn)
        rate = -2 * self.boundary * np.maximum(np.abs(self.drift), 1e-100)
        away = np.exp(np.maximum(rate * self.start * (self.drift > 0), -700))
        return away * np.expm1(rate * (1 - self.start)) / np.expm1(rate)

    def sooner(self, times: Array) -> Array:
        """The probability of passing by short times."""
        drift, boundary, start, variance = self
        root, total = np.sqrt(times * (1 + variance * times)), np.zeros(())
        for sign, image in ((1, start), (-1, 2 - start), (1, 2 + start)):
            for side in (1, -1):
                power = -boundary * (start + side * image)
                score = (side * (drift + power * variance) * times - boundary * image) / root
                logs = power * (drift + power * variance / 2) + log_ndtr(score)
                total = total + sign * np.exp(logs.clip(-80, 80))
        return total

    def _tilted_drift(self, times: Array) -> tuple[Array, Array]:
        """Its mean and variance among the paths that pass at these times."""
        spread = 1 + self.variance * times
        distance = self.boundary * self.start
        return (self.drift - distance * self.variance) / spread, self.variance / spread

    def hazard(self, times: Array) -> Array:
        mean, variance = self._tilted_drift(times)
        return (mean**2 + variance + (math.pi / self.boundary) ** 2) / 2

    def log_later(self, times: Array) -> Array:
        """Of passing after long times."""
        varies, base, total = self.variance.any(), math.pi / self.boundary, np.zeros(())
        mean, variance = self._tilted_drift(times) if varies else (self.drift, self.variance)
        decay = base**2 * times / -2
        for k in range(1, min(8, int(math.sqrt(1 - 28 / decay.max()))) + 1):
            if np.abs(wave := np.sin(k * math.pi * self.start)).max() < 1e-14:
                continue
            weight = k * wave * np.exp(np.maximum(decay * (k * k - 1), -80))
            total = total + weight * _mean_lorentzian(mean, variance, k * base)
        return np.log(2 * base / self.boundary * total.clip(1e-300)) + decay + self._log_tilt(times)

    def later(self, times: Array) -> Array:
        return np.exp(self.log_later(times).clip(-80))


def _mean_lorentzian(mean: Array, variance: Array, width: Array) -> Array:
    """Of 1 / (drift² + width²), over normal drifts: Voigt's profile, times π / width."""
    if not variance.any():
        return 1 / (mean**2 + width**2)
    sd = np.sqrt(variance)
    shape = np.broadcast_shapes(mean.shape, sd.shape, width.shape)
    # In place, since this array is sixteen times as large as the others.
    terms = np.broadcast_to(mean, shape) + sd * _NODES.reshape(-1, *[1] * len(shape))
    terms *= terms
    terms += width**2
    np.reciprocal(terms, out=terms)
    found = (_WEIGHTS / _WEIGHTS.sum() @ terms.reshape(len(terms), -1)).reshape(shape)
    if (wide := np.broadcast_to(sd > NARROW * width, found.shape)).any():
        mean, sd, width = (entries(wide, each) for each in (mean, sd, width))
        found[wide] = voigt_profile(mean, sd, width) * math.pi / width
    return found


def _from(w: Array, u: Array) -> tuple[Array, Array]:
    """The density without drift between bounds 1 apart, as a factor and the log of another."""
    short, rate = u < SHORT, -0.5 / u
    # Terms after the first, as ratios to it. The floors keep their powers from underflowing.
    floor = -20 if u.dtype == np.float32 else -40
    near, far = (np.exp(np.maximum(rate * (4 + 4 * side), floor)) for side in (-w, w))
    images = w + (2 + w) * far - near * ((2 - w) + (4 - w) * near * near * far)
    images /= u * np.sqrt(math.tau * u)
    decay = u * (-(math.pi**2) / 2)
    q = np.exp(np.maximum(decay, floor / 5))
    one, two, three, four = (k * math.pi * np.sin(k * math.pi * w) for k in (1, 2, 3, 4))
    cube = np.exp(np.maximum(3 * decay, floor))
    fifth = cube * q * q
    waves = one + cube * (two + fifth * (three + four * fifth * q * q))
    return np.where(short, images, waves).clip(1e-30), np.where(short, rate * (w * w), decay)


def _from_halfway(u: Array) -> tuple[Array, Array]:
    """The same from the middle, where both series are 1 - 3x + 5x³ (Jacobi's identity)."""
    lead = np.minimum(-0.125 / u, u * (-(math.pi**2) / 2))
    x = np.exp(np.maximum(8 * lead, -28))
    short = np.minimum(math.tau * u, 1)
    return (1 + x * (5 * x * x - 3)) * math.pi / (short * np.sqrt(short)), lead
