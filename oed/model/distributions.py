"""The predictions that oed offers."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import expit, gammainc, gammaln, log_ndtr, ndtr, ndtri

from oed.model.prediction import (
    TOLERANCE,
    InvalidPrediction,
    Lapsing,
    code_of,
    finite,
    pick,
    positive,
    probability,
)
from oed.model.responses import Response
from oed.numerics import LOG_ZERO, Array, logsumexp


class Binary(Lapsing):
    """`outcome` has probability `p`, or log odds `logit`; the other outcome has the rest."""

    def __init__(self, outcome: Any, p: Any = None, *, logit: Any = None, lapse: Any = 0) -> None:
        if (p is None) == (logit is None):
            raise InvalidPrediction("must give oed.Binary an outcome and either p or logit")
        self.outcome, self.lapse = outcome, lapse
        self.p = None if p is None else probability(p, "probability")
        self.logit = logit

    def _code(self, response: Response) -> int:
        if len(response.outcomes) != 2:
            raise InvalidPrediction(
                "returned oed.Binary, but the response lacks exactly 2 outcomes"
            )
        return code_of(self.outcome, response)

    def probabilities(self, response: Response) -> Sequence[Any]:
        if self.p is None and self.attentive:
            against = _odds_against(self.logit)
            p = 1 / (1 + against)
            against *= p  # 1 - p would round a small probability to zero.
            pair = [p, against]
        else:
            p = self._lapsing(1.0) if self.p is None else self.lapsed(self.p, 0.5)
            pair = [p, 1 - p]
        return pair[::-1] if self._code(response) else pair

    def log_prob(self, response: Response, codes: Array) -> Array:
        other = codes != self._code(response)
        sign = 1.0 - 2.0 * other
        if self.p is not None:
            p = sign * self.p
            p += other
            p = np.asarray(self.lapsed(p, 0.5))
        elif self.attentive:
            return _log_logistic(sign * self.logit)
        else:
            p = self._lapsing(sign)
        return np.log(p, out=p)

    def _lapsing(self, sign: Any) -> Array:
        """The probability of `outcome` where the sign is 1, and of the other where it is -1."""
        lapse, odds = probability(self.lapse, "lapse"), _odds_against(self.logit, sign)
        odds += 1
        p = np.asarray((1 - lapse) / odds)
        p += lapse / 2
        return p


class Categorical(Lapsing):
    """`{outcome: probability}`, or `logits={outcome: log weight}`. One left out is impossible."""

    def __init__(
        self,
        p: Mapping[Any, Any] | None = None,
        *,
        logits: Mapping[Any, Any] | None = None,
        lapse: Any = 0,
    ) -> None:
        given = logits if p is None else p
        if not isinstance(given, Mapping) or not given or (p is None) == (logits is None):
            raise InvalidPrediction("must give oed.Categorical one dict: probabilities or logits")
        self.outcomes, self.lapse = list(given), lapse
        table = np.array(np.broadcast_arrays(*given.values()), dtype=float)
        if logits is None:
            total = probability(table, "probability").sum(0)
            if (worst := np.abs(total - 1)).max() > TOLERANCE:
                found = np.ravel(total)[worst.argmax()]
                raise InvalidPrediction(f"returned probabilities that sum to {found:.7g}, not 1")
            self.logs = np.log(table.clip(0) / total)
        else:
            self.logs = table - logsumexp(table, axis=0)

    def _table(self, response: Response) -> Array:
        table = np.full((len(response.outcomes), *self.logs.shape[1:]), -np.inf)
        table[[code_of(outcome, response) for outcome in self.outcomes]] = self.logs
        return table

    def attentive_probabilities(self, response: Response) -> Sequence[Any]:
        return list(np.exp(self._table(response)))

    def attentive_log_prob(self, response: Response, codes: Any) -> Array:
        return pick(self._table(response), codes)


class Binomial(Lapsing):
    """The number of successes in `n` tries, each with probability `p` or log odds `logit`."""

    def __init__(self, n: Any, p: Any = None, *, logit: Any = None, lapse: Any = 0) -> None:
        if (p is None) == (logit is None):
            raise InvalidPrediction("must give oed.Binomial n and either p or logit")
        if n < 0 if type(n) is int else np.any(np.mod(n, 1)) or np.min(n) < 0:
            raise InvalidPrediction("returned oed.Binomial with an n that is not a whole number")
        self.n, self.lapse = n, lapse
        if p is None:
            logs = _log_logistic(logit), _log_logistic(-logit)
        else:
            p = probability(p, "probability")
            logs = np.asarray(np.log(p)), np.asarray(np.log1p(-p))
        # Kept finite, since no successes at a chance of 0 would otherwise give 0 * -inf.
        self._hit, self._miss = (log.clip(LOG_ZERO, 0, out=log) for log in logs)

    def attentive_probabilities(self, response: Response) -> Sequence[Any]:
        codes = np.arange(len(response.outcomes), dtype=float)
        if np.ndim(self.n):
            axes = max(np.ndim(self.n), self._hit.ndim)
            logs = self.attentive_log_prob(response, codes.reshape(-1, *[1] * axes))
        else:  # The same sum, as one matrix product.
            terms = np.array([self._hit, self._miss, np.ones(self._hit.shape)]).reshape(3, -1)
            logs = np.array([codes, *self._misses_and_ways(response, codes)]).T @ terms
            logs = logs.reshape(-1, *self._hit.shape)
        return list(np.exp(logs, out=logs))

    def _misses_and_ways(self, response: Response, codes: Any) -> tuple[Array, Array]:
        """With the log of the number of ways to get each count, which is LOG_ZERO above `n`."""
        most = self.n if type(self.n) is int else np.max(self.n)
        if response.low != 0 or not response.outcomes or most > response.high:
            raise InvalidPrediction(
                f"returned oed.Binomial, which needs the response oed.Count({most:g})"
            )
        misses = self.n - codes
        ways = gammaln(self.n + 1) - gammaln(codes + 1) - gammaln(misses + 1)
        return np.maximum(misses, 0), np.maximum(ways, LOG_ZERO)

    def attentive_log_prob(self, response: Response, codes: Any) -> Array:
        misses, ways = self._misses_and_ways(response, codes)
        logs = misses * self._miss
        logs += codes * self._hit
        logs += ways
        return np.where(logs < LOG_ZERO / 2, -np.inf, logs) if logs.min() < LOG_ZERO / 2 else logs


class Poisson(Lapsing):
    """A count with this mean. The response's highest count stands for that many or more."""

    def __init__(self, mean: Any, *, lapse: Any = 0) -> None:
        if np.min(mean) < 0:
            raise InvalidPrediction(f"returned oed.Poisson with mean {np.min(mean):g}")
        self.mean, self.lapse = mean, lapse

    def attentive_log_prob(self, response: Response, codes: Any) -> Array:
        if response.low != 0 or not response.outcomes:
            raise InvalidPrediction("returned oed.Poisson, which needs the response oed.Count")
        logs = np.where(codes, codes * np.log(self.mean), 0) - self.mean - gammaln(codes + 1)
        if np.any(top := codes == response.high):
            logs = np.where(top, np.log(gammainc(response.high, self.mean)), logs)
        return logs


class Normal(Lapsing):
    """A prediction with Gaussian noise. A rating or count is the nearest point of its scale."""

    kinds = ("number", "slider", "rating", "count")

    def __init__(self, mean: Any, sd: Any, *, lapse: Any = 0) -> None:
        if not (np.isfinite(np.sum(mean)) and np.isfinite(np.sum(sd))):
            raise InvalidPrediction("returned oed.Normal with NaN or an infinity")
        if np.min(sd) <= 0:
            raise InvalidPrediction(f"returned oed.Normal with sd {np.min(sd):g}")
        self.mean, self.sd, self.lapse = mean, sd, lapse

    def attentive_sample(self, response: Response, levels: Array) -> Array:
        if response.outcomes:
            return super().attentive_sample(response, levels)
        return np.clip(self.mean + self.sd * ndtri(levels), response.low, response.high)

    def attentive_cdf(self, response: Response, codes: Array) -> Array:
        return ndtr((codes - self.mean) / self.sd)

    def attentive_probabilities(self, response: Response) -> Sequence[Any]:
        below = [ndtr((cut - self.mean) / self.sd) for cut in scale_cuts(response)[1:-1]]
        return [upper - lower for lower, upper in pairwise([0, *below, 1])]

    def attentive_log_prob(self, response: Response, codes: Any) -> Array:
        if not response.outcomes:
            return self._log_density(response, codes)
        cuts, codes = scale_cuts(response), codes.astype(int)
        return _log_normal_area(*((cuts[codes + step] - self.mean) / self.sd for step in (0, 1)))

    def prob(self, response: Response, codes: Array) -> Array:
        if codes.size > 1 or response.outcomes or codes.item() not in response.bounds:
            return super().prob(response, codes)
        side = 1 if codes.item() == response.low else -1
        return self.lapsed(ndtr((codes - self.mean) * (side / self.sd)), 0)

    def _log_density(self, response: Response, y: Array) -> Array:
        """At a bound, this is the log of the mass that lies beyond it."""
        precision = np.result_type(y, np.float32)
        score = (y - np.asarray(self.mean, precision)) / np.asarray(self.sd, precision)
        logs = score * score
        logs *= -0.5
        logs -= np.asarray(np.log(self.sd) + math.log(math.tau) / 2, precision)
        for bound, sign in ((response.low, 1), (response.high, -1)):
            if math.isfinite(bound) and (y == bound).any():
                at_bound = np.broadcast_to(y == bound, logs.shape)
                logs[at_bound] = log_ndtr(sign * score[at_bound])
        return logs


class Ordered(Lapsing):
    """Ordered categories: the outcome is the number of `cuts` that `mean` plus noise exceeds.

    The noise is normal or logistic, with scale `sd`. A choice's options count in declared order.
    """

    kinds = ("choice", "rating", "count")

    def __init__(
        self, mean: Any, cuts: Sequence[Any], sd: Any = 1, *, link: str = "probit", lapse: Any = 0
    ) -> None:
        if link not in ("probit", "logit"):
            raise InvalidPrediction(f'gave oed.Ordered the link {link!r}, not "probit" or "logit"')
        if any(np.any(np.less(upper, lower)) for lower, upper in pairwise(cuts)):
            raise InvalidPrediction(
                "returned oed.Ordered with cuts that don't rise. Give the first a prior, and add "
                "a gap with a positive prior for each further one"
            )
        mean, sd = finite(mean, "a mean"), positive(sd, "an sd")
        scores = np.broadcast_arrays(-np.inf, *((cut - mean) / sd for cut in cuts), np.inf)
        self._scores, self._probit, self.lapse = np.array(scores), link == "probit", lapse

    def require_suited(self, response: Response) -> None:
        super().require_suited(response)
        if (cuts := len(self._scores) - 2) != len(response.outcomes) - 1:
            raise InvalidPrediction(
                f"gave oed.Ordered {cuts} cuts, but {len(response.outcomes)} outcomes need "
                f"{len(response.outcomes) - 1}"
            )

    def attentive_probabilities(self, response: Response) -> Sequence[Any]:
        return list(np.diff((ndtr if self._probit else expit)(self._scores), axis=0))

    def attentive_log_prob(self, response: Response, codes: Any) -> Array:
        lower, upper = pick(self._scores, codes), pick(self._scores, codes + 1)
        if self._probit:
            return _log_normal_area(lower, upper)
        return _log_logistic(upper) + _log_logistic(-lower) + np.log(-np.expm1(lower - upper))


def scale_cuts(response: Response) -> Array:
    """Where one point of a rating or count gives way to the next."""
    return np.array([-np.inf, *np.arange(response.low, response.high) + 0.5, np.inf])


def _log_normal_area(lower: Array, upper: Array) -> Array:
    # Mirrored into the lower tail, where the two areas do not cancel.
    near, far = np.minimum(upper, -lower), np.minimum(lower, -upper)
    if near.min() > -30:  # Past that an area underflows, and takes the slower logarithms.
        return np.log(ndtr(near) - ndtr(far))
    near, far = log_ndtr(near), log_ndtr(far)
    return near + np.log1p(-np.exp(far - near))


def _odds_against(logit: Any, sign: Any = 1.0) -> Array:
    """Of the outcome whose log odds are `sign * logit`, as an array that may be overwritten."""
    # In place, since most studies spend more time here than anywhere.
    odds = np.asarray(np.multiply(-sign, logit, dtype=float))
    # NumPy's exp is many times slower where it overflows or underflows.
    return np.exp(odds.clip(-600, 600, out=odds), out=odds)


def _log_logistic(logit: Any) -> Array:
    logs = _odds_against(logit)
    np.negative(np.log1p(logs, out=logs), out=logs)
    # Where the odds were cut off, the answer is the logit itself.
    return np.minimum(logs, logit, out=logs)
