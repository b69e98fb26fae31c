"""A user's table as cells by column name, read the same however it was saved or given."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

from oed.caching import cached
from oed.errors import DataError
from oed.model.designs import is_number
from oed.tables import sources
from oed.tables.body import Row, rows_below
from oed.tables.cells import Typed
from oed.tables.header import Columns
from oed.tables.numbers import readings


class Sheet:
    """Iterating gives each row's number and its cells in the wanted columns. No row is kept."""

    def __init__(
        self,
        wanted: Columns,
        rows: Callable[[], Iterator[Row]],
        columns: Sequence[str] = (),
        delimiter: str | None = None,
    ) -> None:
        """`columns` are those of a file's first header. Later rows may have others."""
        self.name, self.unit, self.where = wanted.source, wanted.unit, wanted.where
        self.columns = list(columns)
        self._rows, self._delimiter = rows, delimiter
        self._readings = lru_cache(4096)(readings)

    def __iter__(self) -> Iterator[Row]:
        return self._rows()

    def number(self, cell: str, line: int, column: str) -> float:
        """A cell as a finite number. `1,234` is read only where the file shows what it means."""
        if isinstance(cell, Typed) and is_number(cell.value) and abs(cell.value) < 1e308:
            return cell.value
        values = self._readings(cell)
        if len(set(values.values())) == 1:
            return next(iter(values.values()))
        if not values:
            problem = f"{cell[:60]!r} is not a finite number" if cell else "the cell is empty"
        elif mark := self._decimal_mark("," if "," in cell else ".", column):
            return values[mark]
        else:
            small, large = sorted(values.values(), key=abs)
            problem = (
                f"{cell!r} could mean {small:g} or {large:g}. Write it without a thousands mark, "
                "or with a fourth decimal"
            )
        raise DataError(f"{self.where(line)}, column {column!r}: {problem}")

    def _decimal_mark(self, written: str, column: str) -> str | None:
        """The file's decimal mark, for a number whose one mark could also group thousands."""
        usual = "," if self._delimiter == ";" else "."
        seen = self._marks[column]
        if not seen and not (written == "." and self._delimiter in (",", None)):
            seen = set().union(*self._marks.values())
        if written == usual:
            return usual if seen <= {usual} else None
        return next(iter(seen)) if len(seen) == 1 else None

    @cached
    def _marks(self) -> dict[str, set[str]]:
        """The decimal marks that each column's unambiguous numbers are written with."""
        marks: dict[str, set[str]] = defaultdict(set)
        for _, cells in self:
            for column, cell in cells.items():
                written = ("." in cell or "," in cell) and not is_number(getattr(cell, "value", ""))
                if written and len(values := self._readings(cell)) == 1:
                    marks[column].update(values)
        return marks


def read_sheet(
    path: str | PathLike[str], required: Sequence[str], optional: Sequence[str] = ()
) -> Sheet:
    """Read delimited UTF-8 text or an .xlsx workbook. A header alone gives no rows."""
    path = Path(path)
    wanted = Columns(path.name, "line", required, optional)
    header, _ = wanted.find_header(sources.of_file(path))

    def rows() -> Iterator[Row]:
        return rows_below(wanted, *wanted.find_header([header.layout]))

    return Sheet(wanted, rows, list(header.positions), header.layout.delimiter)


def sheet_of(
    given: Sequence[Mapping[Any, Any]], required: Sequence[str], optional: Sequence[str] = ()
) -> Sheet:
    """Read dicts as a file with their keys for its header."""
    wanted = Columns("the data", "row", required, optional)

    def rows() -> Iterator[Row]:
        for layout in sources.of_rows(given):
            yield from rows_below(wanted, *wanted.find_header([layout]))

    return Sheet(wanted, rows)
