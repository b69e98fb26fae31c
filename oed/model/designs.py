"""Designs, held as one array for each field."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from oed.caching import cached
from oed.errors import StudyError, require
from oed.numerics import Array

Design = dict[str, Any]
# A design's values in the order of the study's fields.
Key = tuple[Any, ...]
FEW = 4096
# Made once, since every trial tests against them.
_NUMPY, _PLAIN = (np.generic, np.ndarray), (str, int)
_NUMBERS = (int, float, np.integer, np.floating)


def is_number(value: Any) -> bool:
    return isinstance(value, _NUMBERS) and not isinstance(value, bool)


def canonical(value: Any) -> Any:
    """The one hashable form of a value that survives a trip through JSON."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, _NUMPY):
        value = value.tolist()
    if isinstance(value, float):
        if not math.isfinite(value):
            raise StudyError(f"a design cannot hold {value}")
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if value is None or isinstance(value, _PLAIN):
        return value
    if isinstance(value, list | tuple):
        return tuple(map(canonical, value))
    raise StudyError(f"a design holds numbers, text, booleans and lists of them, not {value!r}")


def in_order(values: Iterable[Any]) -> Iterable[Any]:
    """A set of texts comes in another order in each process, so results could not be repeated."""
    unordered = isinstance(values, set | frozenset) and any(isinstance(v, str) for v in values)
    return sorted(values, key=str) if unordered else values


def distinct_labels(given: Iterable[Any], what: str, most: int) -> tuple[Any, ...]:
    """Texts or numbers, in their order."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise StudyError(f"{what} takes a list of labels, not {given!r:.60}")
    labels = tuple(map(canonical, islice(in_order(given), most + 1)))
    require(1 <= len(labels) <= most, f"{what} takes from 1 to {most:,} labels")
    for each in labels:
        require(isinstance(each, str) or is_number(each), f"{each!r} is no label for {what}")
    for name, count in Counter(map(str, labels)).most_common(1):
        require(count == 1, f"{what} has the label {name!r} more than once")
    return labels


def column(values: Any) -> Array:
    """Floats if every value is a number, else Python objects."""
    if not (isinstance(values, np.ndarray) and values.dtype.kind in "iuf" and values.ndim == 1):
        values = [canonical(value) for value in values]
        if not all(map(is_number, values)):
            return np.fromiter(values, dtype=object, count=len(values))
    return np.asarray(values, dtype=float)


class Designs:
    """A table of designs."""

    def __init__(self, columns: Mapping[str, Array]) -> None:
        self.columns = dict(columns)
        self.numeric = all(values.dtype != object for values in columns.values())
        self._length = len(next(iter(columns.values())))

    @classmethod
    def of(cls, rows: Iterable[Mapping[str, Any]]) -> "Designs":
        """Distinct rows. A field that a row lacks is None."""
        rows = list(rows)
        if strange := [row for row in rows if not isinstance(row, Mapping) or not row]:
            raise StudyError(f"a design is a dict of one or more fields, not {strange[0]!r}")
        if not rows:
            raise StudyError("the design space is empty")
        fields = list(dict.fromkeys(field for row in rows for field in row))
        keys = dict.fromkeys(tuple(canonical(row.get(field)) for field in fields) for row in rows)
        values = zip(*keys, strict=True)
        return cls(dict(zip(fields, map(column, values), strict=True)))

    def like(self, keys: Sequence[Key]) -> "Designs":
        """Other designs with these fields."""
        return Designs(
            {
                field: np.fromiter((key[position] for key in keys), values.dtype, len(keys))
                for position, (field, values) in enumerate(self.columns.items())
            }
        )

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Design]:
        return map(self.row, range(len(self)))

    def row(self, index: int) -> Design:
        return {field: canonical(values.item(index)) for field, values in self.columns.items()}

    def take(self, index: Array | slice) -> "Designs":
        return Designs({field: values[index] for field, values in self.columns.items()})

    def joined(self, other: "Designs") -> "Designs":
        return Designs({f: np.append(v, other.columns[f]) for f, v in self.columns.items()})

    def find(self, key: Key) -> int | None:
        """The position of a design, if it is here."""
        if len(self) <= 50_000 or all(values.dtype == object for values in self.columns.values()):
            return self._positions.get(key)
        # An index of a million designs would outweigh the designs.
        given = zip(self.columns.values(), key, strict=True)
        same = [values == value for values, value in given if values.dtype != object]
        found = np.flatnonzero(np.logical_and.reduce(same))
        alike = zip(found.tolist(), self.take(found).keys(), strict=True)
        return next((position for position, own in alike if own == key), None)

    def counts(self, uses: Mapping[Key, int]) -> Array:
        """How often each of these designs was used."""
        if len(self) <= FEW:  # A search may have found one design twice.
            return np.array([uses.get(key, 0) for key in self.keys()], dtype=int)
        counts = np.zeros(len(self), dtype=int)
        for key, count in uses.items():
            if (position := self.find(key)) is not None:
                counts[position] = count
        return counts

    def levels(self, fields: Sequence[str]) -> tuple[dict[Key, int], Array]:
        """The distinct values of these fields, numbered, and the number of each design's."""
        if not fields:
            return {(): 0}, np.zeros(len(self), dtype=int)
        found: dict[Key, int] = {}
        values = zip(*(self.columns[field].tolist() for field in fields), strict=True)
        return found, np.array([found.setdefault(each, len(found)) for each in values], dtype=int)

    def groups(self, fields: Sequence[str]) -> list[tuple[int, slice | Array]]:
        """The designs that share each value of these fields: the first of them, and all."""
        if not fields or len(self) == 1:
            return [(0, slice(None))]
        columns = [self.columns[field].tolist() for field in fields]
        values = zip(*columns, strict=True) if len(columns) > 1 else columns[0]
        found: dict[Any, int] = {}
        firsts = np.fromiter(map(found.setdefault, values, range(len(self))), int, len(self))
        if len(found) == 1:
            return [(0, slice(None))]
        order = firsts.argsort(kind="stable")
        ends = [*(np.flatnonzero(np.diff(firsts[order])) + 1).tolist(), len(self)]
        return [
            (first, slice(first, first + 1) if end - start == 1 else order[start:end])
            for first, start, end in zip(found.values(), [0, *ends], ends, strict=False)
        ]

    def varied(self) -> Iterator[Design]:
        """All of them or, of very many, one for each of the first values of each field."""
        if len(self) <= FEW:
            return iter(self)
        groups = (self.groups([field])[: 4 * FEW] for field in self.columns)
        return map(self.row, sorted({first for each in groups for first, _ in each}))

    def keys(self) -> Iterator[Key]:
        return zip(*(values.tolist() for values in self.columns.values()), strict=True)

    @cached
    def _positions(self) -> dict[Key, int]:
        return {key: position for position, key in enumerate(self.keys())}


def label(design: Mapping[str, Any]) -> str:
    """A design as it appears in messages and charts."""
    return ", ".join(
        f"{field}={value:.6g}" if isinstance(value, float) else f"{field}={value}"
        for field, value in design.items()
    )
