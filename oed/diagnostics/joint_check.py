"""The model check of a study with arrays, on draws of everything given everyone's answers.

Under a true model, such a draw and the answers are as the true values and the answers would be. So
the bets are settled at each draw, over all people at once, and their winnings are then averaged.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from oed.diagnostics.betting import Bets, Cells, Ledger, groupings
from oed.diagnostics.predictive_check import Check, Ledgers, Reviewer, averaged
from oed.diagnostics.residuals import events_of
from oed.inference.ibis import TakenIn
from oed.inference.latent.fit import Fit
from oed.inference.latent.refit import Seen
from oed.numerics import Array, one_thread

DRAWS, TESTED = 32, 7


class JointReviewer(Reviewer):
    @one_thread()
    def check(self, people: Sequence[TakenIn]) -> Check:
        seen = people[0].retrospect if people else None
        if not isinstance(seen, Seen):
            return super().check(people)
        cells = Cells(self._study)
        found = [self._of_model(fit, cells) for fit in seen.fits]
        return Check(self._study, list(cells.numbers), *zip(*found, strict=True))

    def _of_model(self, fit: Fit, cells: Cells) -> tuple[Array, Ledgers, list[Array]]:
        study, observations, layout = self._study, fit.cohort.observations, groupings(self._study)
        rows, draws = [np.empty((0, 5))], fit.draws[:, :DRAWS]
        single = [[np.empty((0, 5))] for _ in range(TESTED)]
        families: dict[int, list[Bets]] = defaultdict(list)
        for part in observations.parts:
            numbers = fit.cohort.system.numbers(draws, part.rows).transpose(1, 0, 2)
            keys = [observations.answers[at].key for at in part.positions.tolist()]
            found = observations.predictions(part, numbers)
            for each in events_of(study, found, part.designs, keys, observations.codes(part)):
                own, groups = cells.of(each.cells)
                families[each.family].append(Bets(0 * own, groups, each.chance, each.happened))
                rows.append(averaged(each, own, 1))
                both = np.broadcast_arrays(each.chance, each.happened)
                for draw, own_rows in enumerate(single):
                    own_rows.append(rows[-1].copy())
                    own_rows[-1][:, 2], own_rows[-1][:, 3] = (part[:, draw] for part in both)
        ledgers = {
            family: Ledger.empty(layout).after(layout, own, np.ones(1))
            for family, own in families.items()
        }
        return np.concatenate(rows), ledgers, list(map(np.concatenate, single))
