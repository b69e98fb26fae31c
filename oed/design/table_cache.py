"""Likelihood tables that stay valid as data arrive, so that ranking again only reweights them."""

import io
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from oed.caching import remembered
from oed.design.information import LikelihoodTable
from oed.design.likelihood_tables import Tabulator
from oed.model.declaration import Declaration
from oed.model.designs import Designs
from oed.numerics import Array, chunks

MOST_BYTES, MOST_DESIGNS = 128 << 20, 20_000


@dataclass
class _Store:
    tables: dict[Hashable, dict[int, LikelihoodTable]] = field(default_factory=dict)
    bytes: int = 0


@remembered
def _store(study: Declaration) -> _Store:
    return _Store()


def keeps(tabulator: Tabulator, designs: Designs) -> bool:
    listed = designs is tabulator.study.designs and len(designs) <= MOST_DESIGNS
    return listed and tabulator.reusable


class TableCache:
    """One tabulator's tables, by the design's position in the study's space."""

    def __init__(self, tabulator: Tabulator) -> None:
        self._tabulator, self._store = tabulator, _store(tabulator.study)
        key = tabulator.seed, tabulator.draws.size, tabulator.whole
        self.tables = self._store.tables.setdefault(key, {})

    def __call__(self, index: Array) -> Iterator[tuple[Array, LikelihoodTable]]:
        """Positions in `index` with their table."""
        groups: dict[tuple[Any, ...], list[int]] = {}
        missing = []
        for position, design in enumerate(index.tolist()):
            if design in self.tables:
                p, _, exact, understated = self.tables[design]
                groups.setdefault((p.shape, exact, understated), []).append(position)
            else:
                missing.append(position)
        for (shape, *accuracy), members in groups.items():
            for part in chunks(len(members), shape[1] * shape[2]):
                # ModelDraws are few, so outcomes go last in memory.
                tables = np.array([self.tables[at].p[0].T for at in index[members[part]].tolist()])
                yield (
                    np.array(members[part]),
                    LikelihoodTable(tables.swapaxes(1, 2), None, *accuracy),
                )
        if missing:
            for among, table in self._tabulator(self._tabulator.study.designs.take(index[missing])):
                positions = np.array(missing)[among]
                self._keep(index[positions], table)
                yield positions, table

    def _keep(self, index: Array, table: LikelihoodTable) -> None:
        if self._store.bytes + table.p.nbytes <= MOST_BYTES:
            self._store.bytes += table.p.nbytes
            for row, design in enumerate(index.tolist()):
                self.tables[design] = table.row(row)

    def dumps(self, index: Array) -> bytes:
        """These designs' tables, for another process to adopt."""
        arrays: dict[str, Array] = {}
        for number, (positions, table) in enumerate(self(index)):
            arrays |= {f"at{number}": index[positions], f"p{number}": table.p}
            arrays[f"exact{number}"] = np.array(table.exact)
            arrays[f"understated{number}"] = np.array(table.understated)
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **arrays)
        return buffer.getvalue()

    def adopt(self, data: bytes) -> None:
        arrays = np.load(io.BytesIO(data), allow_pickle=False)
        for n in range(len(arrays) // 4):
            accuracy = bool(arrays[f"exact{n}"]), arrays[f"understated{n}"]
            self._keep(arrays[f"at{n}"], LikelihoodTable(arrays[f"p{n}"], None, *accuracy))
