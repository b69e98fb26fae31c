"""The statements of every join and answer, compiled once and run on the driver's own cursor.

SQLAlchemy's bookkeeping for a small statement costs as much as the database's work does.
"""

import json
from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError

from server.store.tables import Json


def run(connection: sa.Connection, sql: str, values: Any = (), fetch: bool = False) -> list[Any]:
    """Raises the errors that `connection.execute` would."""
    dialect, driver = connection.dialect, connection.connection
    try:
        cursor = driver.cursor()
        cursor.execute(sql, values)
        return list(cursor.fetchall()) if fetch else []
    except dialect.loaded_dbapi.Error as error:
        if lost := dialect.is_disconnect(error, driver, None):
            connection.invalidate()
            connection.engine.dispose()  # The pool's other connections are as dead.
        raise DBAPIError.instance(
            sql, None, error, dialect.loaded_dbapi.Error, True, lost
        ) from None


def bound(table: sa.Table, *names: str) -> dict[str, Any]:
    """Values for an INSERT or UPDATE, to be given later under their columns' names."""
    return {name: sa.bindparam(name, type_=table.c[name].type) for name in names}


class _Compiled(NamedTuple):
    sql: str
    constants: dict[str, Any]
    json_values: list[str]
    json_columns: list[int]
    returns_rows: bool

    @classmethod
    def of(cls, statement: Any, dialect: sa.Dialect) -> "_Compiled":
        compiled = statement.compile(dialect=dialect)
        binds = compiled.bind_names.items()
        return cls(
            compiled.string,
            {name: bind.value for bind, name in binds if not bind.required},
            list({name for bind, name in binds if isinstance(bind.type, Json)}),
            [n for n, each in enumerate(statement.exported_columns) if isinstance(each.type, Json)],
            bool(len(statement.exported_columns)),
        )

    def rows(self, connection: sa.Connection, given: dict[str, Any]) -> list[Any]:
        values = self.constants | given
        for name in self.json_values:
            if values[name] is not None:
                values[name] = json.dumps(values[name])
        rows = run(connection, self.sql, values, fetch=self.returns_rows)
        if self.json_columns:
            rows = [list(row) for row in rows]
            cells = list(product(rows, self.json_columns))
            # One call for all of them, since a call costs more than a small value does.
            texts = ",".join([row[column] or "null" for row, column in cells])
            for (row, column), value in zip(cells, json.loads(f"[{texts}]"), strict=True):
                row[column] = value
        return rows


class Prepared:
    """A statement that returns rows, with writes that follow it if there are any.

    Each write is made from the condition that there are. PostgreSQL gets them all as one statement,
    which needs no transaction around it. Rows are plain sequences.
    """

    def __init__(self, statement: Any, *writes: Callable[[Any], Any]) -> None:
        self._statement, self._writes = statement, writes
        self._compiled: dict[str, list[_Compiled]] = {}

    def _compile(self, dialect: sa.Dialect) -> list[_Compiled]:
        statements = [self._statement]
        if dialect.name == "sqlite":
            dialect = sqlite.dialect(paramstyle="named")
            statements += [write(sa.true()) for write in self._writes]
        elif self._writes:
            first = self._statement.cte()
            rest = (write(sa.exists().select_from(first)).cte() for write in self._writes)
            statements = [sa.select(first).add_cte(*rest)]
        return [_Compiled.of(each, dialect) for each in statements]

    def all(self, connection: sa.Connection, **values: Any) -> list[Any]:
        dialect = connection.dialect
        if dialect.name not in self._compiled:
            self._compiled[dialect.name] = self._compile(dialect)
        first, *writes = self._compiled[dialect.name]
        rows = first.rows(connection, values)
        for write in writes if rows else ():
            write.rows(connection, values)
        return rows

    def first(self, connection: sa.Connection, **values: Any) -> Any:
        return next(iter(self.all(connection, **values)), None)
