"""A group's rate: a mixture of Beta distributions, one for each block that may hold the group."""

import numpy as np
from scipy.special import betainc, betaincinv

from oed.groups.prior import Floats
from oed.numerics import systematic


def summarise_rate(
    a: Floats, b: Floats, weights: Floats, level: float, max_parts: int
) -> dict[str, float]:
    """The mean and the central interval. Past `max_parts`, the interval uses evenly spaced ones."""
    from scipy.optimize import brentq

    means = a / (a + b)
    weights = weights / weights.sum()
    mean = float(weights @ means)
    if len(weights) > max_parts:
        order = np.argsort(means, kind="stable")
        spaced = order[systematic(weights[order], max_parts, 0.5)]
        chosen, repeats = np.unique(spaced, return_counts=True)
        a, b, weights = a[chosen], b[chosen], repeats / max_parts

    def quantile(share: float) -> float:
        def excess(rate: float) -> float:
            return float(weights @ betainc(a, b, rate)) - share

        guess = betaincinv(weights @ a, weights @ b, share)
        low, high = (0, guess) if excess(guess) > 0 else (guess, 1)
        return float(brentq(excess, low, high, xtol=1e-15, rtol=1e-7, maxiter=500))

    return {"rate": mean, "low": quantile((1 - level) / 2), "high": quantile((1 + level) / 2)}
