"""The model check: could this model have produced these answers at all?

`p` is a posterior predictive chi-square test, for a sample size fixed in advance. The verdict rests
on `anytime_p`, which is at most 0.05 in at most 5% of studies with a true model, however often one
looks.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median_high
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc, pdtrc

from oed.diagnostics.betting import Bets, Cells, Ledger, anytime_p, groupings
from oed.diagnostics.residuals import SHOWN, Cell, Events, events_of
from oed.diagnostics.sequences import (
    SEQUENCE_DRAWS,
    Choices,
    chances_of,
    learning_curves,
    learns,
    mean_responses,
)
from oed.inference.batches import BATCH, Batch
from oed.inference.checkpoints import Checkpoints
from oed.inference.disk_cache import DiskCache, Kept
from oed.inference.histories import common_length
from oed.inference.ibis import TakenIn
from oed.inference.marginal_likelihood import MarginalLikelihood
from oed.inference.proposals import FIRST_PEOPLE
from oed.inference.retrospect import DRAWS, Retrospect
from oed.model.declaration import Declaration
from oed.model.parameters import values_of
from oed.numerics import Array, one_thread
from oed.tables.table import Row

ALARM = 0.05
FEWEST_RESPONSES = 20
MOST_SHOWN = 50
# After so many answers a posterior is narrow, and fewer of its draws do.
LONG_HISTORY = 1000
# People are reviewed together up to so many answers times draws.
MOST_EVENTS = 1 << 14
# A cell needs about this much variance for a chi-square: ten answers at even odds.
ENOUGH_VARIANCE = 2.5
# Rows of (family, cell, mean chance, how far it happened, how far the person counts), and those of
# learning curves.
_NO_ROWS = np.empty((0, 5))
# A person who is less likely to follow a model is left out of its check.
NEGLIGIBLE = 1e-4
Ledgers = Mapping[int, Ledger]


class Reviewer:
    """Goes through people's residuals as they are asked for, and remembers how far it has come."""

    def __init__(self, study: Declaration, disk: DiskCache) -> None:
        self._study, self._disk = study, disk
        self._people: list[TakenIn] = []
        # Of each model, for each run of people, by the position of its first.
        self._rows: dict[int, list[Kept]] = {}
        self._checkpoints = Checkpoints[Sequence[Ledgers]]([{}] * len(study.models))
        self._cells = Cells(study)

    def rewind(self, people: Sequence[TakenIn]) -> Sequence[Ledgers]:
        """Forget whatever doesn't rest on the first of these people."""
        same = common_length(list(map(id, self._people)), list(map(id, people)))
        start, ledgers = self._checkpoints.rewind(same)
        del self._people[start:]
        self._rows = {first: rows for first, rows in self._rows.items() if first < start}
        return ledgers

    @one_thread()
    def check(self, people: Sequence[TakenIn]) -> "Check":
        ledgers = self.rewind(people)
        while (first := len(self._people)) < len(people):
            draws, run = self._run(people, first)
            batch = Batch(_first(run[0]).study, [_first(each).history for each in run])
            seen = [each.retrospect for each in run if each.retrospect]
            found = [self._review(batch, seen, draws, *each) for each in enumerate(ledgers)]
            ledgers = [own for own, _ in found]
            self._people += run
            self._rows[first] = [self._disk.put(rows) for _, rows in found]
            self._checkpoints.keep(len(self._people), ledgers)
        rows = [
            np.concatenate([_NO_ROWS, *(each[index] for each in self._rows.values())])
            for index in range(len(ledgers))
        ]
        return Check(self._study, list(self._cells.numbers), rows, ledgers)

    def _run(self, people: Sequence[TakenIn], first: int) -> tuple[int, Sequence[TakenIn]]:
        """The next people who can be reviewed together, and with how many draws each."""

        def kind(position: int) -> tuple[int, int]:
            person, late = people[position], position >= FIRST_PEOPLE
            assert person.likelihoods
            late = late or any(own.recomputed for own in person.likelihoods)
            most = DRAWS[0] // min(4, 1 + len(_first(person).history) // LONG_HISTORY)
            # Where people follow different models, each model's draws are a part of theirs.
            fewer = 2 if self._study.unknowns.own_models else 1
            return DRAWS[1] // fewer if late else most, _first(person).study.visits

        # Runs end at round numbers, since those checkpoints are kept longest.
        wanted, size, last = kind(first), 0, min(len(people), (first // BATCH + 1) * BATCH)
        for end in range(first, last):
            size += wanted[0] * sum(len(given.codes) for given in _first(people[end]).history)
            if end > first and (size > MOST_EVENTS or kind(end) != wanted):
                return wanted[0], people[first:end]
        return wanted[0], people[first:last]

    def _review(
        self, batch: Batch, seen: Sequence[Retrospect], most: int, index: int, ledgers: Ledgers
    ) -> tuple[Ledgers, Array]:
        study, model, layout = batch.study, batch.study.models[index], groupings(self._study)
        following = np.minimum([each.following[index] for each in seen], 1)
        if not len(among := np.flatnonzero(following >= NEGLIGIBLE)):
            return ledgers, _NO_ROWS
        z = np.array([seen[at].points(index, most) for at in among.tolist()])
        values, rows = values_of(model.parameters.active, z.swapaxes(0, 1)), []
        families: dict[int, list[Bets]] = defaultdict(list)

        def note(found: Events, owners: Array) -> None:
            cells, groups = self._cells.of(found.cells)
            families[found.family].append(Bets(owners, groups, found.chance, found.happened))
            rows.append(averaged(found, cells, following[owners]))

        in_sequence = [at for at in among.tolist() if Choices.suit(study, batch.histories[at])]
        chances: dict[int, Array] = {}
        for places, trials in batch.predicted(model, values, among, z.shape[2], tables=True):
            positions, designs, codes, predictions = trials
            keys = [batch.answers[at].key for at in positions.tolist()]
            for each in events_of(study, predictions, designs, keys, codes):
                note(each, among[places[each.rows]])
            if in_sequence:
                chances |= zip(positions.tolist(), chances_of(predictions), strict=True)
        for at in in_sequence:
            table = np.array([chances[own] for own in np.flatnonzero(batch.owners == at).tolist()])
            choices = Choices(study, batch.histories[at], table)
            for each in choices.events():
                note(each, np.full(len(each.rows), at))
            rows.append(choices.curves(following[at]))
        for at in np.setdiff1d(among, in_sequence).tolist() if learns(study) else ():
            draws = seen[at].draws(index, model, SEQUENCE_DRAWS)
            rows.append(mean_responses(study, model, draws, batch.histories[at], following[at]))
        return dict(ledgers) | {
            family: (ledgers.get(family) or Ledger.empty(layout)).after(layout, own, following)
            for family, own in families.items()
        }, np.concatenate(rows)


def _first(person: TakenIn) -> MarginalLikelihood:
    assert person.likelihoods
    return person.likelihoods[0]


def averaged(found: Events, cells: Array, following: Array | int) -> Array:
    columns = found.family, cells, found.chance.mean(1), found.happened.mean(1), following
    return np.stack(np.broadcast_arrays(*columns), axis=-1)


class Check(NamedTuple):
    study: Declaration
    cells: Sequence[Cell]
    # For each model.
    rows: Sequence[Array]
    ledgers: Sequence[Ledgers]
    # Where posterior means would follow the answers too closely: the rows at some single draws.
    at_draws: Sequence[Sequence[Array]] = ()

    def tests(self) -> list[dict[str, Any]]:
        layout = groupings(self.study)
        by_field = layout.of(self.cells)[1:-1] - layout.starts[2:-2, None] if self.cells else ()

        def p_value(rows: Array, ledgers: Ledgers) -> float:
            p_values = []
            for family in ledgers:
                _, cell, chance, happened, weight = rows[rows[:, 0] == family].T
                cell, chance = cell.astype(int), chance.clip(1e-9, 1 - 1e-9)
                coarse = [(chance * 5).astype(int), *(groups[cell] for groups in by_field)]
                p_values.append(_chi_square(cell, coarse, chance, happened, weight))
            return min(p_values) * len(p_values) if p_values else 1.0

        found = []
        for index, (rows, ledgers) in enumerate(zip(self.rows, self.ledgers, strict=True)):
            if self.at_draws:  # Twice the median of p-values is one, however they depend.
                p = 2 * median_high(p_value(each, ledgers) for each in self.at_draws[index])
            else:
                p = p_value(rows, ledgers)
            anytime = anytime_p(layout, ledgers)
            enough = rows[rows[:, 0] == SHOWN, 4].sum() >= FEWEST_RESPONSES
            found.append(
                {
                    "p": min(1.0, p),
                    "anytime_p": anytime,
                    "verdict": "fails" if anytime <= ALARM else "fits" if enough else "too early",
                }
            )
        return found

    def _by_model(self) -> dict[str, Array]:
        if self.study.unknowns.own_models:  # Each person is predicted by their own model.
            return {"all models": np.concatenate(self.rows)}
        return dict(zip((model.name for model in self.study.models), self.rows, strict=True))

    def curves(self) -> list[Row]:
        return learning_curves(self._by_model())

    def observed(self) -> list[Row]:
        """For the most used cells, how often the shown event happened and was predicted to."""
        shown = {name: table[table[:, 0] == SHOWN].T for name, table in self._by_model().items()}

        def total(table: Array, values: Array | int) -> Array:
            return np.bincount(table[1].astype(int), values * table[4], len(self.cells))

        some = next(iter(shown.values()))
        weights, happened = total(some, 1), total(some, some[3])
        predicted = {name: total(table, table[2]) for name, table in shown.items()}
        counts = weights.round().astype(int).tolist()
        used = sorted(
            np.flatnonzero(counts).tolist(), key=lambda c: (-counts[c], repr(self.cells[c]))
        )
        return [
            {
                "design": dict(zip(self.study.fields, key, strict=True))
                | ({"item": item} if item else {}),
                "n": counts[cell],
                "event": event,
                "observed": float(happened[cell] / weights[cell]),
                "predicted": {
                    name: float(p[cell] / weights[cell]) for name, p in predicted.items()
                },
            }
            for cell in used[:MOST_SHOWN]
            for key, item, event in [self.cells[cell]]
        ]


def _chi_square(
    cell: Array, coarse: Sequence[Array], chance: Array, happened: Array, weight: Array
) -> float:
    """By cell where there are enough answers; the rest are pooled until there are."""
    variance = weight * chance * (1 - chance)
    crossed = np.ravel_multi_index(coarse[:3], [groups.max() + 1 for groups in coarse[:3]])
    statistic, cells = 0.0, 0
    for groups in (cell, crossed, coarse[0], 0 * cell):
        spread = np.bincount(groups, variance)
        enough = spread >= ENOUGH_VARIANCE
        surplus = np.bincount(groups, weight * (happened - chance) * (variance > 0))
        statistic += (surplus[enough] ** 2 / spread[enough]).sum()
        cells += int(enough.sum())
        variance = np.where(enough[groups], 0, variance)
    # What is left is nearly certain events, where even one surprise may be too many.
    left = variance > 0
    expected = weight[left] @ np.minimum(chance, 1 - chance)[left]
    surprises = int(weight[left] @ np.abs(happened - chance.round())[left] + 1e-9)
    from_counts = pdtrc(surprises - 1, expected) if surprises > 2 * expected + 1 else 1.0
    from_cells = float(chdtrc(cells, statistic)) if cells else 1.0
    return from_cells if from_counts == 1 else min(1.0, 2 * min(from_cells, float(from_counts)))
