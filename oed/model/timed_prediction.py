"""What predictions of a choice and its time share: the non-decision time, lapses and the limit."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np

from oed.model.integration import panel_areas, quantile
from oed.model.prediction import FLOOR, Prediction, positive, probability
from oed.model.responses import Response
from oed.model.timed import LAST_MOMENT, Timed
from oed.numerics import Array

# Integrals run over the logarithm of the decision time plus this many seconds.
KNEE = 0.01
AREA_PANELS, SAMPLE_PANELS = 16, 48
# A choice without a limit is taken to come within so many seconds.
HORIZON = 120.0
# A decision time that stands for none at all, and has no density.
INSTANT = 1e-12
Pick = Callable[[Any], Array]


class TimedPrediction(Prediction):
    """A process that ends in a choice. A subclass needs only `log_density`.

    A share `lapse` of the answers are a random option at a uniform time below the limit, and a
    share `miss` of the trials get no answer at all. `options` are positions among the choice's
    outcomes, and `times` are decision times in seconds, which leave out `non_decision`.
    """

    kinds = ("timed", "choice")
    # True where the density falls to 0 with the decision time, so that it needs no cutting off.
    starts_gently = False
    non_decision: Any = 0.0
    lapse: Any = 0.0
    miss: Any = 0.0

    def __init__(self, non_decision: Any = 0, lapse: Any = 0, miss: Any = 0) -> None:
        self.non_decision = positive(non_decision, "a non-decision time", or_zero=True)
        self.lapse, self.miss = probability(lapse, "lapse"), probability(miss, "miss")

    def log_density(self, choice: Response, options: Array, times: Array) -> Array:
        """Per second, of ending with these options at these times."""
        raise NotImplementedError

    def ended(self, choice: Response, options: Array, times: Array) -> Array:
        """The probability of having ended with these options by these times."""
        dimensions = max(np.ndim(options), np.ndim(times))

        def density(at: Array) -> Array:
            moments, stretch = stretched(at / AREA_PANELS, times)
            return np.exp(self.log_density(choice, options, moments)) * stretch

        # One panel at a time, so that memory stays near that of the arguments.
        panels = (
            panel_areas(lambda at, first=first: density(first + at), 1, dimensions)[0]  # type: ignore[misc]
            for first in range(AREA_PANELS)
        )
        return sum(panels, np.zeros(())) / AREA_PANELS

    def log_survival(self, choice: Response, times: Array) -> Array:
        """Of not having ended by these times."""
        return np.log(np.clip(1 - self._each_ended(choice, times).sum(0), 1e-12, 1))

    def narrowed(self, pick: Pick) -> Self | None:
        """A copy with `pick` applied to each of its arrays, where that can be done."""
        return None

    @property
    def earliest(self) -> Any:
        """Only a lapse comes sooner than this."""
        return self.non_decision

    def _each_ended(self, choice: Response, times: Array) -> Array:
        """[option, ...], for times that have as many axes as the prediction."""
        options = np.arange(len(choice.outcomes)).reshape(-1, *[1] * times.ndim)
        ended = self.ended(choice, options, times[None])
        return np.broadcast_to(ended, (len(options), *ended.shape[1:]))

    def _decision_time(self, seconds: Any) -> Array:
        return np.maximum(seconds - self.non_decision, INSTANT)

    def _lapsed(self, p: Array, at_random: Any) -> Array:
        answered = 1 - self.miss
        kept, added = answered * (1 - self.lapse), answered * self.lapse * at_random
        return p * np.asarray(kept, p.dtype) + np.asarray(added, p.dtype)

    def probabilities(self, response: Response) -> Sequence[Any]:
        """Of an untimed choice."""
        dimensions = np.ndim(self.log_density(response, np.array(0), np.array(1.0)))
        ended = self._each_ended(response, np.full((1,) * dimensions, HORIZON))
        total = ended.sum(0) + 1e-300
        return [p / total * (1 - self.lapse) + self.lapse / len(ended) for p in ended]

    def log_prob(self, response: Response, codes: Array) -> Array:
        if not isinstance(response, Timed):
            chances = enumerate(self.probabilities(response))
            return np.log(sum(p * (codes == code) for code, p in chances))
        if codes.min() == response.timed_out:
            return _log_time_out(response, self, codes)
        logs = self._attentive_log_density(response, *response.split(codes))
        if np.any(self.lapse):
            logs = np.log(self._with_lapses(response, logs, -700))
        else:
            too_soon = response.split(codes)[1] <= self.non_decision
            logs = np.where(too_soon, -np.inf, logs + np.log1p(-self.miss))
        # These rare answers take far longer than a density.
        for rare, exact in (
            (codes == response.timed_out, _log_time_out),
            (codes < 0, _log_untimed),
        ):
            if rare.any():
                logs = amended(
                    self, logs, np.broadcast_to(rare, logs.shape), partial(exact, response), codes
                )
        return logs

    def prob(self, response: Response, codes: Array) -> Array:
        if not isinstance(response, Timed) or codes.min() < 0 or codes.max() == response.timed_out:
            return super().prob(response, codes)
        logs = self._attentive_log_density(response, *_options_and_times(response, codes))
        return self._with_lapses(response, logs, FLOOR)

    def _attentive_log_density(self, response: Timed, options: Array, seconds: Array) -> Array:
        times = self._decision_time(seconds).astype(seconds.dtype, copy=False)
        logs = self.log_density(response.choice, options % response.timed_out, times)
        return logs if self.starts_gently else np.where(times > 2 * INSTANT, logs, -np.inf)

    def _with_lapses(self, response: Timed, logs: Array, floor: float) -> Array:
        density = logs.clip(floor, np.inf)
        np.exp(density, out=density)
        return self._lapsed(density, 1 / (response.timed_out * response.limit))

    def cdf(self, response: Response, codes: Array) -> Array:
        """For a timed response: the probability of the same option, at this time or sooner."""
        if not isinstance(response, Timed):
            return super().cdf(response, codes)
        options, seconds = _options_and_times(response, codes)
        ended = self.ended(response.choice, options, self._decision_time(seconds))
        return self._lapsed(ended, seconds / (response.timed_out * response.limit))

    def sample(self, response: Response, levels: Array) -> Array:
        if not isinstance(response, Timed):
            return super().sample(response, levels)
        count, limit = response.timed_out, response.limit
        end = np.full((1,) * levels.ndim, float(count))
        longest = self._decision_time(limit + 0 * end)
        in_time = -np.expm1(self.log_prob(response, end))
        lapses = (1 - self.miss) * self.lapse

        def located(at: Array) -> tuple[Array, Array, Array]:
            options, place = np.divmod(at, SAMPLE_PANELS)
            return options, *stretched(place / SAMPLE_PANELS, longest)

        def density(at: Array) -> Array:
            options, times, stretch = located(at)
            return np.exp(self.log_density(response.choice, options, times)) * stretch

        attentive = ((levels - lapses) / np.maximum(in_time - lapses, 1e-300)).clip(0, 1)
        options, times, _ = located(quantile(density, count * SAMPLE_PANELS, attentive))
        codes = options + np.minimum((times + self.non_decision) / limit, LAST_MOMENT)
        codes = np.where(levels < lapses, count * levels / np.maximum(lapses, 1e-300), codes)
        return np.where(levels < in_time, codes, count)


def amended(
    prediction: TimedPrediction, found: Array, rare: Array, exact: Callable[..., Array], *given: Any
) -> Array:
    """With `exact(prediction, *given)` in the rare entries. If it can, it computes only those.

    `found` has the shape of `rare`, and may have further axes in front.
    """
    if not rare.any():
        return found
    own = None if rare.all() else prediction.narrowed(partial(entries, rare))
    if own is None:
        return np.where(rare, exact(prediction, *given), found)
    found[..., rare] = exact(own, *(entries(rare, each) for each in given))
    return found


def entries(wanted: Array, values: Any) -> Array:
    return np.broadcast_to(values, wanted.shape)[wanted]


def _options_and_times(response: Timed, codes: Array) -> tuple[Array, Array]:
    """Codes [option, time, ...] become a column and a row, so options share each time's work."""
    options, seconds = response.split(codes)
    if codes.ndim > 3 and (options == options[:, :1]).all():
        options, rounding = options[:, :1], np.spacing(codes.max()) * response.limit
        if (np.abs(seconds - seconds[:1]) <= rounding).all():
            seconds = seconds[:1]
    return options, seconds


def _log_time_out(response: Timed, prediction: TimedPrediction, codes: Array) -> Array:
    times = prediction._decision_time(np.full((1,) * codes.ndim, response.limit))
    logs = prediction.log_survival(response.choice, times) + np.log1p(-prediction.lapse)
    return np.logaddexp(np.log(prediction.miss), np.log1p(-prediction.miss) + logs)


def _log_untimed(response: Timed, prediction: TimedPrediction, codes: Array) -> Array:
    """The page shows a trial with a spoiled clock until there is a choice in time."""
    options, blank = response.split(codes)[0], np.full((1,) * codes.ndim, LAST_MOMENT)
    chances = [prediction.cdf(response, at + blank) for at in range(response.timed_out)]
    chosen = sum(p * (options == at) for at, p in enumerate(chances))
    return np.log(chosen / (sum(chances) + 1e-300))


def stretched(shares: Array, longest: Array) -> tuple[Array, Array]:
    """Times from 0 to `longest` that crowd towards 0, and their derivative by the share."""
    span = np.log1p(longest / KNEE)
    grown = KNEE * np.exp(shares * span)
    return np.maximum(grown - KNEE, INSTANT), grown * span
