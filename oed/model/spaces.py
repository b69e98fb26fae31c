"""Design spaces: lists, grids, continuous ranges and samples."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from oed import wording
from oed.errors import StudyError
from oed.model.by_name import ByName
from oed.model.designs import Designs, canonical, column, in_order, label
from oed.numerics import Array, Generator, stream

# A larger grid is searched, not listed.
MOST_LISTED = 5_000_000
MOST_SAMPLED = 1_000_000
# How many designs stand for a space that is searched.
POOL = 1024

Constraint = Callable[..., Any]


@dataclass(frozen=True)
class Between:
    """Any number from `low` to `high`, searched on a log scale if `log`, rounded to `digits`."""

    low: float
    high: float
    log: bool = False
    digits: int | None = None

    def __post_init__(self) -> None:
        if not -math.inf < self.low < self.high < math.inf or (self.log and self.low <= 0):
            rule = "0 < low < high" if self.log else "low < high, both finite"
            raise StudyError(f"oed.between({self.low}, {self.high}) needs {rule}")

    def at(self, share: Array) -> Array:
        if self.log:
            values = self.low * (self.high / self.low) ** share
        else:
            values = self.low + (self.high - self.low) * share
        return (values if self.digits is None else values.round(self.digits)).clip(
            self.low, self.high
        )

    def share(self, values: Array) -> Array:
        """The inverse of `at`."""
        scale = np.log if self.log else np.asarray
        inside = scale(values.clip(self.low, self.high))
        return (inside - scale(self.low)) / (scale(self.high) - scale(self.low))


class Space:
    """Designs that are all listed."""

    def __init__(self, designs: Designs) -> None:
        self.designs = designs

    def __len__(self) -> int:
        return len(self.designs)

    def __iter__(self) -> Any:
        return iter(self.designs)

    def __str__(self) -> str:
        return wording.count(len(self), "design")

    def random(self, count: int, rng: Generator) -> Designs:
        return self.designs.take(rng.integers(len(self), size=count))

    def on_offer(self, rng: Generator) -> tuple[Designs, float]:
        """What a random design is drawn from, and how many of the space's each stands for."""
        return self.designs, 1


class Searched(Space):
    """A space with too many designs to list. `designs` is a fixed sample of it."""

    def __init__(self, axes: Mapping[str, Array | Between], where: Constraint | None) -> None:
        self.axes, self.where = axes, where
        found, points = self.distinct(stream(0).random((len(axes), POOL * (64 if where else 1))))
        if not len(found):
            raise StudyError("the design space is empty: no sampled design meets `where`")
        super().__init__(found.take(slice(POOL)))
        # Where each of `designs` lies in the unit cube.
        self.points = points[:, :POOL]

    def distinct(self, points: Array) -> tuple[Designs, Array]:
        """`at`, with each design once. Rounded ranges and lists give one many times."""
        found, points = self.at(points)
        rows = np.array([*{key: at for at, key in enumerate(found.keys())}.values()], dtype=int)
        return found.take(rows), points[:, rows]

    def __str__(self) -> str:
        return f"a searched space of {', '.join(self.axes)}"

    def locate(self, designs: Designs) -> Array:
        """Points of the unit cube at, or else near, the designs."""
        points = np.empty((len(self.axes), len(designs)))
        for row, (field, axis) in zip(points, self.axes.items(), strict=True):
            if isinstance(axis, Between):
                row[:] = axis.share(designs.columns[field])
            else:
                row[:] = ((designs.columns[field][:, None] == axis).argmax(1) + 0.5) / len(axis)
        return points

    def at(self, points: Array) -> tuple[Designs, Array]:
        """The designs at those points of the unit cube that meet the constraint, and the points."""
        designs = Designs(
            {
                field: axis.at(share)
                if isinstance(axis, Between)
                else axis[np.minimum(share * len(axis), len(axis) - 1).astype(int)]
                for (field, axis), share in zip(self.axes.items(), points, strict=True)
            }
        )
        allowed = _allowed(designs, self.where)
        return designs.take(allowed), points[:, allowed]


def grid(*, where: Constraint | None = None, **fields: Iterable[Any] | Between) -> Space:
    """Every combination of the fields' values for which `where`, a function of fields, is true."""
    if not fields:
        raise StudyError("the design space is empty: oed.grid needs at least one field")
    axes = {field: axis_of(field, values) for field, values in fields.items()}
    lists = {field: axis for field, axis in axes.items() if not isinstance(axis, Between)}
    if len(lists) < len(axes) or math.prod(map(len, lists.values())) > MOST_LISTED:
        return Searched(axes, where)
    mesh = np.meshgrid(*lists.values(), indexing="ij")
    return _listed(Designs(dict(zip(lists, map(np.ravel, mesh), strict=True))), where)


def sampled(
    draw: Callable[[Generator], Mapping[str, Any]],
    size: int = 2000,
    *,
    where: Constraint | None = None,
    seed: int = 0,
) -> Space:
    """The distinct designs among `size` calls of `draw(rng)`, for a space too large to list."""
    if not 1 <= size <= MOST_SAMPLED:
        raise StudyError(f"oed.sampled takes a size from 1 to {MOST_SAMPLED:,}, not {size:,}")
    rng = stream(seed)
    return _listed(Designs.of(draw(rng) for _ in range(size)), where)


def as_space(given: Any) -> Space:
    if isinstance(given, Space):
        return given
    if isinstance(given, Mapping):
        return grid(**given)
    if not isinstance(given, Iterable) or isinstance(given, str):
        raise StudyError(f"`designs` is oed.grid(...) or a list of dicts, not {given!r}")
    return Space(Designs.of(_bounded(given, "`designs`")))


def axis_of(field: str, values: Any) -> Array | Between:
    if isinstance(values, Between):
        return values
    if isinstance(values, str) or not isinstance(values, Iterable):
        values = [values]
    distinct = list(dict.fromkeys(map(canonical, _bounded(in_order(values), repr(field)))))
    if not distinct:
        raise StudyError(f"the design space is empty: {field!r} has no values")
    return column(distinct)


def _bounded(values: Iterable[Any], what: str) -> list[Any]:
    too_long = isinstance(values, range) and bool(values[MOST_LISTED:])
    if too_long or len(found := list(islice(values, MOST_LISTED + 1))) > MOST_LISTED:
        raise StudyError(
            f"{what} lists over {MOST_LISTED:,} values: for a range, use oed.between(low, high)"
        )
    return found


def _listed(designs: Designs, where: Constraint | None) -> Space:
    kept = designs.take(_allowed(designs, where))
    if not len(kept):
        raise StudyError(
            f"the design space is empty: none of its {len(designs):,} designs meets `where`"
        )
    return Space(kept)


def _allowed(designs: Designs, where: Constraint | None) -> Array | slice:
    if where is None:
        return slice(None)
    fields = ByName(where, "`where`").among(designs.columns)

    def alone(position: int) -> bool:
        design = designs.row(position)
        try:
            return bool(where(**{field: design[field] for field in fields}))
        except Exception as error:
            raise StudyError(f"`where` raised {error!r} for design {label(design)}") from error

    if all(designs.columns[field].dtype != object for field in fields):
        # With `and`, `if` or the like, it needs one design at a time.
        with suppress(ValueError, TypeError, IndexError, AttributeError):
            verdicts = where(**{field: designs.columns[field] for field in fields})
            # Beside text it is entitled to plain values, so it may not work element by element.
            tried = () if designs.numeric else range(0, len(designs), len(designs) // 16 + 1)
            if np.shape(verdicts) == (len(designs),) and all(
                alone(at) == bool(verdicts[at]) for at in tried
            ):
                return np.asarray(verdicts, dtype=bool)
    allowed = np.empty(len(designs), dtype=bool)
    for first, rows in designs.groups(fields):
        allowed[rows] = alone(first)
    return allowed
