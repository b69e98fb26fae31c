"""Responses and designs from a file, a DataFrame or rows in Python, all by the same rules."""

import sys
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from os import PathLike
from statistics import median
from typing import Any

from oed.errors import DataError, OedError, StudyError
from oed.inference.likelihood import Record
from oed.model.declaration import Declaration
from oed.model.designs import Design, canonical
from oed.model.responses import Items, Response
from oed.model.timed import without_time
from oed.tables.cells import folded, is_missing, loosely
from oed.tables.learning import Lives
from oed.tables.occasions import Occasions
from oed.tables.sheet import Sheet, read_sheet, sheet_of
from oed.tables.values import Values, listed_values
from oed.wording import count

Data = str | PathLike[str] | Iterable[Any] | None
# A row has a cell for each of these only if its source has the column.
OPTIONAL_COLUMNS = ("item", "trial", "phase", "included", "impossible", "rt_ms", "feedback")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Records(list[Record]):
    """Records that remember where they came from, and how many rows did not count."""

    def __init__(self, source: str = "the data", unit: str = "row") -> None:
        super().__init__()
        self.source, self.unit = source, unit
        self.lines = array("q")
        self.skipped = 0
        self.defaulted: dict[tuple[str, int], list[str]] = {}  # As in `Occasions`.

    def where(self, line: int) -> str:
        return f"{self.source}, {self.unit} {line}"


def read_data(study: Declaration, data: Data) -> Records:
    """A CSV or xlsx file, a DataFrame, dicts with a file's columns, or `Record`s."""
    if isinstance(data, Records):
        return data
    # In any other study, a column of this name is more likely to hold people's comments.
    optional = [name for name in OPTIONAL_COLUMNS if name != "feedback" or study.has_feedback]
    optional += ["visit"] * bool(study.drift)
    needed = [name for name in study.read_covariates if study.covariates[name].default is None]
    needed = [] if study.about else needed
    optional += [name for name in study.covariates if name not in needed]
    if isinstance(data, str | PathLike):
        itemised = isinstance(study.response, Items)
        required = ["participant", *study.fields, *needed, *["item"] * itemised, "response"]
        return _gather(study, read_sheet(data, required, optional))
    data = _dicts(study, data)
    # A dict may leave out a field that some designs lack, and hold all of its items at once.
    lacking = [field for field in study.fields if None in listed_values(study, field)]
    required = ["participant", *(f for f in study.fields if f not in lacking), *needed, "response"]
    return _gather(study, sheet_of(data, required, [*lacking, *optional]))


def _dicts(study: Declaration, data: Any) -> list[Mapping[Any, Any]]:
    if hasattr(data, "to_dicts"):  # polars
        data = data.to_dicts()
    elif hasattr(data, "to_dict"):  # pandas, which would keep only one of two like-named columns.
        if twice := [name for name, n in Counter(getattr(data, "columns", ())).items() if n > 1]:
            raise DataError(f"the data: the column {twice[0]!r} appears twice")
        data = data.to_dict("records")
    if data is not None and (isinstance(data, Mapping) or not isinstance(data, Iterable)):
        raise DataError(
            f"data is a file's path, a DataFrame or a list of rows, not a {type(data).__name__}"
        )
    rows: list[Mapping[Any, Any]] = []
    data = [] if data is None else list(data)
    study.visit(max((getattr(row, "visit", 1) for row in data), default=1))
    if any(getattr(row, "unscored", ()) for row in data):
        data = [
            _row(each) | {"included": each is row} for row in data for each in (*row.unscored, row)
        ]
    for row in data:
        if isinstance(row, tuple | list) and len(row) == 3 and isinstance(row[1], Mapping):
            row = _row(row)
        if not isinstance(row, Mapping) or not row:
            raise DataError(f"row {len(rows) + 1} needs a participant, a design and a response")
        rows.append(row)
    return rows


def _row(record: Sequence[Any]) -> dict[str, Any]:
    more: dict[str, Any] = {}
    if isinstance(record, Record):
        more = {"feedback": record.feedback, "visit": record.visit, **(record.covariates or {})}
    return more | {**record[1], "participant": record[0], "response": record[2]}


def remarks(study: Declaration, records: Records) -> Iterator[str]:
    """What whoever gave the data should know about how it was read."""
    if records.skipped:
        yield f"Skipped {count(records.skipped, 'row')}: excluded, or not of the main phase."
    for name, visits in Counter(n for names in records.defaulted.values() for n in names).items():
        whose = count(visits, "visit" if study.drift else "participant")
        default = study.covariates[name].default
        yield f"{name} is missing for {whose}, so its default, {default}, stands in."
    # A model's `else` would take a mistyped condition without a word.
    for field in study.fields:
        known = listed_values(study, field)
        strays = [
            (line, value)
            for line, record in (zip(records.lines, records, strict=True) if known else ())
            if isinstance(value := record.design[field], str) and value not in known
        ]
        if strays:
            line, value = strays[0]
            yield (
                f"{records.where(line)}: no listed design has {field} {value[:60]!r}. Check the "
                f"spelling: such values are scored as written, here in "
                f"{count(len(strays), 'response')}."
            )


def read_design(study: Declaration, texts: Mapping[str, str]) -> Design:
    """A design as it is typed. Fields that the others settle may be left out."""
    study.key(study.designs.row(0) | dict.fromkeys(texts.keys() - set(study.fields)))
    values = Values(study, sheet_of([texts] if texts else [], list(texts) or study.fields))
    given = {}
    for field, text in texts.items():
        try:
            given[field] = canonical(values.field(field, text, 1))
        except DataError:  # It speaks of a file's lines and columns.
            raise StudyError(f"{field} must be a plain number, such as 2.5, not {text!r}") from None
    if len(given) < len(study.fields):
        matches = list(islice((d for d in study.designs if given.items() <= d.items()), 2))
        given = matches[0] if len(matches) == 1 else given
    return study.design(given)


def read_designs(study: Declaration, path: str | PathLike[str]) -> list[Design]:
    """A file with a column for each design field."""
    sheet = read_sheet(path, study.fields)
    values, designs = Values(study, sheet), []
    for line, row in sheet:
        try:
            designs.append(values.design(row, line))
        except StudyError as error:
            raise DataError(f"{sheet.where(line)}: {error}") from error
    if not designs:
        raise DataError(f"{sheet.name} is empty below its header: add a row for each design")
    return designs


def _gather(study: Declaration, sheet: Sheet) -> Records:
    found, values = Records(sheet.name, sheet.unit), Values(study, sheet)
    # The answers so far to each design with items, which has a row for each item.
    unfinished: dict[tuple[Any, ...], dict[str, Any]] = {}
    first_skipped = ""
    lives = Lives(study, sheet) if study.has_memory or study.has_feedback else None
    occasions = Occasions(study, sheet)
    found.defaulted = occasions.defaulted
    for line, row in sheet:
        try:
            if reason := _why_skipped(row):
                found.skipped += 1
                first_skipped = first_skipped or f"{sheet.unit} {line} {reason}"
                if not (lives and lives.moves_state(row)) or is_missing(row["response"]):
                    continue
            name, design = _participant(row["participant"]), values.design(row, line)
            response, cell = study.response_for(design), row["response"]
            covariates, visit = occasions.of(name, row, line)
            if not isinstance(response, Items) or isinstance(getattr(cell, "value", None), Mapping):
                given = values.response(response, row, line)
            else:
                item = values.item(response, row.get("item", ""))
                given = values.response(response.part(item), row, line)
                key = name, visit, row.get("trial"), not reason, *design.values()
                if key in unfinished and item not in unfinished[key]:
                    unfinished[key][item] = given
                    continue
                given = unfinished[key] = {item: given}
            record = Record(name, design, given, covariates=covariates, visit=visit)
            if lives:
                record = lives.completed(record, row, line, counts=not reason)
        except DataError:
            raise
        except OedError as error:
            raise DataError(f"{sheet.where(line)}: {error}") from error
        if not reason:
            found.append(record)
            found.lines.append(line)
    _require_whole_trials(study, found)
    if found.skipped and not found:
        raise DataError(
            f"{sheet.name} has no responses that count: {first_skipped}. Only rows whose `phase` "
            "is main and whose `included` is true count, if there are such columns"
        )
    return found


def _require_whole_trials(study: Declaration, found: Records) -> None:
    """What no single row can show: a missing one of several responses, and times in seconds."""
    if isinstance(fixed := study.response, Response) and not (
        fixed.limit or fixed.kind == "several"
    ):
        return
    shares = []
    for line, record in zip(found.lines, found, strict=True):
        response = study.response_for(record.design)
        try:
            response.encode(record.response)
        except OedError as error:
            raise DataError(f"{found.where(line)}: {error}") from error
        if response.limit and (rt_ms := without_time(record.response)[1]) is not None:
            shares.append(rt_ms / response.limit)
    if len(shares) >= 3 and median(shares) <= 1:
        raise DataError(f"{found.source}: `rt_ms` seems to be in seconds: multiply it by 1000")


def _participant(cell: str) -> str:
    if is_missing(cell):
        hint = f" ({cell!r} stands for no value; if it is a name, change it)" if cell else ""
        raise StudyError(f"the participant is missing{hint}")
    return sys.intern(str(cell))


def _why_skipped(row: Mapping[str, str]) -> str | None:
    if "phase" in row and loosely(row["phase"]) != "main":
        return f"has the phase {row['phase'][:60]!r}"
    # An export leaves both empty until the worker has judged the response, as an analysis will.
    if "included" not in row or (
        is_missing(row["included"]) and "impossible" in row and is_missing(row["impossible"])
    ):
        return None
    if (included := _TRUTH.get(folded(row["included"]))) is None:
        raise StudyError(f"`included` is true or false, not {row['included']!r}")
    return None if included else "is not included"
