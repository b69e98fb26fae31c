"""The usual families' formulas, in SciPy's standard form: at `loc` 0 and `scale` 1.

SciPy spreads every parameter over every point before it computes. These do a parameter's own work,
such as its gamma function, once. They hold for valid parameters, at points inside the support.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import betaln, gammaln, log_ndtr

from oed.model.normal_curve import density_and_area
from oed.numerics import Array

Formula = Callable[..., Array]
_LOG_ROOT = math.log(math.tau) / 2


def formula_of(family: Any, method: str) -> Formula | None:
    from scipy import stats  # Slow to import, but whoever has a family has done so.

    # A user's own family may have any name.
    own = _FORMULAS.get(family.name, {})
    return own.get(method) if own and type(family) is type(getattr(stats, family.name)) else None


def _log_normal_tail(z: Array) -> Array:
    return np.log(density_and_area(-z)[1]) if z.dtype == np.float32 else log_ndtr(-z)


def _lognorm(x: Array, s: Array) -> Array:
    logs = np.log(x)
    return logs * (logs * (-0.5 / s**2) - 1) - (np.log(s) + _LOG_ROOT)


def _student(x: Array, df: Array) -> Array:
    df = np.minimum(df, 1e20)  # Infinity is allowed.
    return np.log1p(x * x / df) * (-(df + 1) / 2) - (betaln(df / 2, 0.5) + np.log(df) / 2)


def _log_ways(chosen: Array, others: Array) -> Array:
    return gammaln(chosen + others + 1) - gammaln(chosen + 1) - gammaln(others + 1)


_FORMULAS: dict[str, dict[str, Formula]] = {
    "norm": {"logpdf": lambda x: x * x / -2 - _LOG_ROOT, "logsf": _log_normal_tail},
    "lognorm": {"logpdf": _lognorm, "logsf": lambda x, s: _log_normal_tail(np.log(x) / s)},
    "t": {"logpdf": _student},
    "expon": {"logpdf": np.negative, "logsf": np.negative},
    "gamma": {"logpdf": lambda x, a: (a - 1) * np.log(x) - x - gammaln(a)},
    "weibull_min": {
        "logpdf": lambda x, c: np.log(c) + (c - 1) * np.log(x) - x**c,
        "logsf": lambda x, c: -(x**c),
    },
    "beta": {
        "logpdf": lambda x, a, b: (a - 1) * np.log(x) + (b - 1) * np.log1p(-x) - betaln(a, b),
    },
    "poisson": {"logpmf": lambda k, mu: k * np.log(mu) - mu - gammaln(k + 1)},
    "binom": {
        "logpmf": lambda k, n, p: _log_ways(k, n - k) + k * np.log(p) + (n - k) * np.log1p(-p)
    },
    "nbinom": {
        "logpmf": lambda k, n, p: (
            gammaln(n + k) - gammaln(n) - gammaln(k + 1) + n * np.log(p) + k * np.log1p(-p)
        ),
    },
}
