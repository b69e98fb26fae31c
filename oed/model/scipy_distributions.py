"""SciPy's two generations of distributions, under the older one's names."""

from collections.abc import Callable
from functools import partialmethod
from typing import Any

import numpy as np

from oed.caching import cached
from oed.model.scipy_formulas import formula_of
from oed.numerics import Array


class _Modern:
    """`stats.Normal`, `stats.truncate`, `stats.Mixture` and the like."""

    def __init__(self, distribution: Any) -> None:
        self._distribution = distribution
        self.ppf, self.isf = distribution.icdf, distribution.iccdf
        self.sf, self.logsf = distribution.ccdf, distribution.logccdf
        self.cdf, self.logcdf = distribution.cdf, distribution.logcdf
        self.support, self.median = distribution.support, distribution.median
        # Each has both a `pdf` and a `pmf`, and SciPy doesn't export the class that says which.
        if any(kind.__name__ == "DiscreteDistribution" for kind in type(distribution).__mro__):
            self.pmf, self.logpmf = distribution.pmf, distribution.logpmf
        else:
            self.logpdf = distribution.logpdf

    def __str__(self) -> str:
        return " ".join(str(self._distribution).split())


class Unfrozen:
    """A frozen distribution as its family and parameters, which is quicker for large arrays."""

    def __init__(self, family: Any, shapes: list[Any], place: dict[str, Any]) -> None:
        """`place` has `loc` and `scale`, where they were given."""
        self.dist, self._shapes, self._place = family, list(map(np.asarray, shapes)), place
        self._loc, self._scale = np.asarray(place.get("loc", 0)), np.asarray(place.get("scale", 1))

    @classmethod
    def of(cls, distribution: Any) -> "Unfrozen":
        names = (distribution.dist.shapes or "").replace(",", " ").split()
        given = dict(zip([*names, "loc", "scale"], distribution.args, strict=False))
        given |= distribution.kwds
        return cls(distribution.dist, [given.pop(name) for name in names], given)

    def narrowed(self, pick: Callable[[Any], Array]) -> "Unfrozen":
        place = {name: pick(value) for name, value in self._place.items()}
        return Unfrozen(self.dist, list(map(pick, self._shapes)), place)

    def _asked(self, method: str, *points: Any) -> Any:
        return getattr(self.dist, method)(*points, *self._shapes, **self._place)

    @cached
    def _standard_support(self) -> tuple[Array, Array]:
        """NaN where a parameter is not valid."""
        low, high = self.dist.support(*self._shapes)
        return (low, high) if self._scale.min() > 0 else (low * np.nan, high * np.nan)

    def _standard(self, points: Any) -> Array:
        points = np.asarray(points, float)
        return (points - self._loc) / self._scale if self._place else points

    def _inside(self, standard: Array) -> bool:
        low, high = self._standard_support
        return bool(np.max(low) < standard.min() and standard.max() < np.min(high))

    def logpdf(self, points: Any) -> Array:
        formula = formula_of(self.dist, "logpdf")
        if formula and self._inside(standard := self._standard(points)):
            return formula(standard, *self._shapes) - np.log(self._scale)
        return self._asked("logpdf", points)

    def logsf(self, points: Any) -> Array:
        formula = formula_of(self.dist, "logsf")
        if formula and self._inside(standard := self._standard(points)):
            # Unlike a density's terms, these don't cancel, so the points' own precision does.
            precision = np.result_type(np.asarray(points), np.float32)
            return formula(*(np.asarray(each, precision) for each in (standard, *self._shapes)))
        return self._asked("logsf", points)

    def logpmf(self, points: Any) -> Array:
        if formula := formula_of(self.dist, "logpmf"):
            counts, (low, high) = self._standard(points), self._standard_support
            impossible = (counts < low) | (counts > high) | (counts % 1 > 0)
            logs = np.where(impossible, -np.inf, formula(counts, *self._shapes))
            # A chance of 0 or 1 can make NaN, and SciPy knows what to do there.
            if not (np.isnan(low).any() or np.isnan(logs).any()):
                return logs
        return self._asked("logpmf", points)

    def ppf(self, levels: Array) -> Array:
        """Quantiles are slow, and designs often change only `loc` and `scale`."""
        scale = np.where(self._scale > 0, self._scale, np.nan)
        return self.dist.ppf(levels, *self._shapes) * scale + self._loc

    support = partialmethod(_asked, "support")
    pmf = partialmethod(_asked, "pmf")
    cdf = partialmethod(_asked, "cdf")
    logcdf = partialmethod(_asked, "logcdf")
    sf = partialmethod(_asked, "sf")
    median = partialmethod(_asked, "median")


def is_discrete(distribution: Any) -> bool:
    return hasattr(getattr(distribution, "dist", distribution), "pmf")


def frozen(given: Any) -> Any:
    """A SciPy distribution with `ppf`, and `pmf` if it is discrete. Anything else, as it is."""
    if hasattr(given, "icdf") and not isinstance(given, type):
        return _Modern(given)
    return given() if hasattr(given, "xk") else given


def listed_values(distribution: Any) -> Any:
    """The values of an `rv_discrete` that was given them, which need not be whole; else None."""
    family: Any = getattr(distribution, "dist", None)
    return family.xk - family.a + distribution.support()[0] if hasattr(family, "xk") else None


def call_of(distribution: Any) -> str:
    if isinstance(distribution, _Modern):
        return str(distribution)
    given = [
        *map(_short, distribution.args),
        *(f"{name}={_short(value)}" for name, value in distribution.kwds.items()),
    ]
    return f"{distribution.dist.name}({', '.join(given)})"


def _short(argument: Any) -> str:
    return f"{argument:g}" if np.ndim(argument) == 0 else str(argument)
