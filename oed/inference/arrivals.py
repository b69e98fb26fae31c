"""People's likelihoods in the order in which they are taken in."""

from collections.abc import Sequence

from oed.inference.batches import BATCH
from oed.inference.histories import common_length
from oed.inference.marginal_likelihood import Likelihoods
from oed.inference.pools import Pools, Table

# A rewind often goes back to before the latest pool.
KEPT_TABLES = 2


class Arrivals:
    """Those whom a posterior holds, and then those who are expected next. It has one user."""

    def __init__(self, people: Sequence[Likelihoods] = ()) -> None:
        self.people = list(people)
        self._tables: dict[Pools, Table] = {}

    def expect(self, after: int, people: Sequence[Likelihoods]) -> None:
        """These come after the first so many. Nothing is kept of any others who were there."""
        same = after + common_length(self.people[after:], people)
        for table in self._tables.values():
            table.keep_only(same)
        self.people[after:] = people

    def soon(self, position: int) -> Sequence[Likelihoods]:
        """From this one on, those who will likely find the particles where they are now."""
        return self.people[position : position + min(BATCH, 1 + position // 16)]

    def table(self, pools: Pools, position: int) -> Table:
        """Up to this person at least."""
        if (table := self._tables.pop(pools, None)) is None:
            table = Table(pools)
        latest = [*self._tables.items()][1 - KEPT_TABLES :]
        self._tables = dict([*latest, (pools, table)])
        if len(table) <= position:
            people = [*self.people[len(table) : position], *self.soon(position)]
            table.extend(people, latest[-1][1] if latest else None)
        return table
