"""An e-process against a model: the winnings of bets that are fair if the model is true.

A bet says that some groups of events have log odds which are shifted from the model's. Its winnings
on a person are the likelihood ratio, averaged over that person's posterior draws, so they depend
on no single draw. What it stakes on each shift follows from the people before. An average of
e-processes is one too (Ramdas, Grünwald, Vovk and Shafer 2023).
"""

import math
import zlib
from collections.abc import Mapping, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np

from oed.caching import remembered
from oed.diagnostics.residuals import Cell
from oed.model.declaration import Declaration
from oed.numerics import Array, logsumexp, safe_log

# The shifts, and their normal priors: the groups of one bet share a scale.
_STEPS = np.array([0.07, 0.18, 0.35, 0.6, 1, 1.6, 2.6])
_SHIFTS = np.concatenate([-_STEPS[::-1], [0], _STEPS])
_STAKES = np.gradient(_SHIFTS) * np.exp(-0.5 * (_SHIFTS / np.array([[0.2], [0.5], [1.2]])) ** 2)
_STAKES /= _STAKES.sum(1, keepdims=True)
# [1, chance] times this is how much likelier each shift makes an event of that chance.
_ODDS = np.array([np.ones(len(_SHIFTS)), np.expm1(_SHIFTS)], np.float32)
LEVELS, TEXTS, ITEMS, CELLS = 5, 8, 64, 256


class Groupings:
    """Ways to group events. They come from the design space, never from the data.

    By predicted chance; all together; by each field; by item; and by cell.
    """

    def __init__(self, study: Declaration) -> None:
        self._study = study
        self._quartiles = [
            None if values.dtype == object else np.quantile(values, [0.25, 0.5, 0.75])
            for values in study.designs.columns.values()
        ]
        self._items = list(study.response_for(study.designs.row(0)).items)
        sizes = [LEVELS, 1, *(TEXTS if q is None else 4 for q in self._quartiles), ITEMS, CELLS]
        self.starts = np.cumsum([0, *sizes])
        varied = [
            (values != values[0]).any() if values.dtype != object else len(set(values)) > 1
            for values in study.designs.columns.values()
        ]
        # Those that don't just repeat the one of all together.
        self.distinct = np.flatnonzero([True, True, *varied, len(self._items) > 1, True])

    def of(self, cells: Sequence[Cell]) -> Array:
        """[grouping but the first, cell]: groups, numbered through all the groupings."""
        designs, count = self._study.designs, len(self._items)
        rows = [np.zeros(len(cells), dtype=int)]
        for position, quartiles in enumerate(self._quartiles):
            values = [cell[0][position] for cell in cells]
            rows.append(
                _hashed(values) % TEXTS if quartiles is None else quartiles.searchsorted(values)
            )
        items = [self._items.index(item) if item in self._items else 0 for _, item, _ in cells]
        if len(designs) * count <= CELLS:
            places = np.array([designs.find(cell[0]) or 0 for cell in cells]) * count + items
        else:
            places = _hashed([cell[:2] for cell in cells]) % CELLS
        return np.array([*rows, np.mod(items, ITEMS), places]) + self.starts[1:-1, None]


@remembered
def groupings(study: Declaration) -> Groupings:
    return Groupings(study)


class Cells:
    """Numbers cells as they are met, and remembers their groups."""

    def __init__(self, study: Declaration) -> None:
        self._layout = groupings(study)
        self.numbers: dict[Cell, int] = {}
        self._groups = np.empty((len(self._layout.starts) - 2, 0), dtype=int)

    def of(self, cells: Sequence[Cell]) -> tuple[Array, Array]:
        """Their numbers, and their groups."""
        if new := [*dict.fromkeys(filterfalse(self.numbers.__contains__, cells))]:
            known = len(self.numbers)
            if known + len(new) > self._groups.shape[1]:
                self._groups = np.pad(self._groups, ((0, 0), (0, known + len(new))))
            self._groups[:, known : known + len(new)] = self._layout.of(new)
            self.numbers |= zip(new, range(known, known + len(new)), strict=True)
        numbers = np.fromiter(map(self.numbers.__getitem__, cells), int, len(cells))
        return numbers, self._groups[:, numbers]


def _hashed(values: Sequence[object]) -> Array:
    return np.array([zlib.crc32(repr(value).encode()) for value in values], dtype=int)


class Bets(NamedTuple):
    """Some events of one family. `chance` and `happened` are [event, draw or 1]."""

    # Whose each is, by their turn; and its groups, as `Groupings.of` gives them.
    owners: Array
    groups: Array
    chance: Array
    happened: Array


def _ratios(layout: Groupings, found: Sequence[Bets]) -> tuple[Array, Array, Array]:
    """Log likelihood ratios [shift, draw, row]; and each row's person and group, in order."""
    every, shifts = layout.starts[-1], len(_SHIFTS)
    draws = max(max(each.chance.shape[1], each.happened.shape[1]) for each in found)
    keys = [(each.owners * every + each.groups).T for each in found]
    levels = [
        each.owners[:, None] * every + (each.chance * (LEVELS - 1e-3)).astype(int) for each in found
    ]
    used = np.bincount(np.concatenate([*keys, *levels], None)) > 0
    rows, places = np.flatnonzero(used), used.cumsum() - 1
    logs = np.zeros((len(rows), draws * shifts), np.float32)
    for (owners, _, chance, happened), own, level in zip(found, keys, levels, strict=True):
        both = np.ones((2, len(owners), draws, 2), np.float32)
        both[0, ..., 1], both[1, ..., 1] = happened, chance
        wins, stakes = both.reshape(2, -1, 2) @ _ODDS
        np.log(np.divide(wins, stakes, out=wins), out=wins)
        logs += _sums(places[own], len(rows)) @ wins.reshape(len(owners), -1)
        by_draw = places[level] * draws + np.arange(draws)
        logs += (_sums(by_draw.reshape(-1, 1), len(rows) * draws) @ wins).reshape(logs.shape)
    return logs.reshape(-1, draws, shifts).T.copy(), *np.divmod(rows, every)


def _sums(places: Array, count: int) -> Any:
    """The matrix that adds each row of another to each of its places, among so many."""
    from scipy.sparse import csc_array

    ends = np.arange(len(places) + 1) * places.shape[1]
    return csc_array((np.ones(places.size, np.float32), places.ravel(), ends), (count, len(places)))


class Ledger(NamedTuple):
    """One family's bets so far."""

    # [group, shift]: log winnings, as if each group's had been averaged over the draws by itself.
    totals: Array
    # [grouping, scale]: what averaging the groups together has made of that.
    corrections: Array

    @classmethod
    def empty(cls, layout: Groupings) -> "Ledger":
        totals = np.zeros((layout.starts[-1], len(_SHIFTS)))
        return cls(totals, np.zeros((len(layout.starts) - 1, len(_STAKES))))

    def after(self, layout: Groupings, found: Sequence[Bets], following: Array) -> "Ledger":
        """With these people in turn, each of whom follows the model with that chance. One who
        follows another wins and loses nothing.
        """

        def averaged(mean: Array, people: Array) -> Array:
            return np.logaddexp(mean + np.log(following[people]), safe_log(1 - following[people]))

        logs, people, groups = _ratios(layout, found)
        peaks = logs.max(1)
        logs -= peaks[:, None]
        wins = np.exp(logs.clip(-60, 0, out=logs), out=logs)
        alone = averaged(np.log(wins.mean(1)) + peaks, people)
        # The totals after each person. What is staked on one follows from those before.
        used, columns = np.unique(groups, return_inverse=True)
        running, totals = (
            np.zeros((len(following) + 1, len(used), len(_SHIFTS))),
            self.totals.copy(),
        )
        running[0], running[people + 1, columns] = totals[used], alone.T
        totals[used] = running.cumsum(0, out=running)[-1]
        if wins.shape[1] == 1 and following.min() == 1:
            return Ledger(totals, self.corrections)
        before = running[people, columns].T.copy()
        stakes = _STAKES[..., None] * np.exp((before - before.max(0)).clip(-60, 0))
        stakes /= stakes.sum(1, keepdims=True)
        firsts = np.flatnonzero(
            np.diff(people * len(totals) + layout.starts.searchsorted(groups, "right"), prepend=-1)
        )
        together = np.add.reduceat(_staked(stakes, peaks, wins), firsts, -1)
        together = logsumexp(together, axis=1) - math.log(wins.shape[1])
        apart = np.add.reduceat(_staked(stakes, alone)[:, 0], firsts, -1)
        changes = (averaged(together, people[firsts]) - apart).T.reshape(
            -1, *self.corrections.shape
        )
        return Ledger(totals, np.concatenate([self.corrections[None], changes]).cumsum(0)[-1])

    def log_winnings(self, layout: Groupings) -> Array:
        """[grouping, scale]"""
        by_group = _staked(_STAKES[..., None], self.totals.T)[:, 0].T
        return (np.add.reduceat(by_group, layout.starts[:-1]) + self.corrections)[layout.distinct]


def _staked(stakes: Array, logs: Array, factors: Array | None = None) -> Array:
    """Log winnings [scale, draw, row], from stakes [scale, shift, row] on likelihood ratios.

    Those have the logs [shift, row], and then the factors [shift, draw, row].
    """
    shares = np.log(stakes) + logs
    peak = shares.max(1, keepdims=True)
    shares = np.exp((shares - peak).clip(-60, 0))
    if factors is None:
        return np.log(shares.sum(1, keepdims=True)) + peak
    return np.log(np.einsum("skr,kdr->sdr", shares.astype(np.float32), factors) + 1e-37) + peak


def anytime_p(layout: Groupings, ledgers: Mapping[int, Ledger]) -> float:
    if not ledgers:
        return 1.0
    logs = np.ravel([ledger.log_winnings(layout) for ledger in ledgers.values()])
    return math.exp(-max(0, float(logsumexp(logs)) - math.log(len(logs))))
