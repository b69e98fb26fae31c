"""Iterated batch importance sampling (Chopin 2002): taking people in, one after another.

The result depends on the study and the records alone: randomness is keyed by position or by
content, so it makes no difference how the records were batched.
"""

import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from oed.inference.arrivals import Arrivals
from oed.inference.batches import BATCH
from oed.inference.checkpoints import Checkpoints
from oed.inference.disk_cache import DiskCache
from oed.inference.histories import Case, Histories, common_length
from oed.inference.likelihood import History, Record, scoring_only, whose
from oed.inference.marginal_likelihood import Likelihoods, log_likelihoods
from oed.inference.outliers import is_absurd
from oed.inference.person_draws import EMULATED
from oed.inference.population import Population
from oed.inference.proposals import Proposer, Wanted
from oed.inference.retrospect import Retrospect, Step, retrospects
from oed.inference.scopes import prior_population
from oed.model.declaration import Declaration
from oed.model.models import Draws
from oed.model.parameters import values_of
from oed.numerics import one_thread, stream

# People with the same answers take turns with this many sets of draws, so that their Monte Carlo
# errors average out instead of adding up.
VARIANTS = 32
# Draws get a new proposal whenever the count of people doubles. The first people had little to go
# by, so at these counts all are drawn again; at later ones, those whose draws have gone stale.
ALL_DRAWN_AGAIN = 4, 16
# Sites of so many coordinates hold only near their guide. All are renewed, twice for each doubling.
MANY_COORDINATES = 3
# Later people may differ, as in a file sorted by group. So often in each doubling, and no fewer
# people apart, proposals are renewed if the population has left them.
LOOKS = 8
# Runs of people shorten when they take longer, or a slow model would seem to have hung.
RUN_SECONDS = 1


class TakenIn(NamedTuple):
    case: Case
    # Positions in the history that are left out: impossible under every model, and absurd.
    impossible: tuple[int, ...]
    absurd: tuple[int, ...]
    # None if no answer is left.
    likelihoods: Likelihoods | None = None
    retrospect: Retrospect | None = None
    # Kept at a few positions, to draw the study's course.
    population: Population | None = None


class _State(NamedTuple):
    population: Population
    proposer: Proposer
    # Likelihoods that replace people's first ones, by position.
    redrawn: Mapping[int, Likelihoods]


class Ibis:
    def __init__(self, study: Declaration) -> None:
        self.study = study
        self.taken: list[TakenIn] = []
        self.histories = Histories(study)
        self.disk = DiskCache()
        prior = prior_population(study)
        self._state = _State(prior, Proposer(prior, self.disk), {})
        self._checkpoints = Checkpoints(self._state)
        self._arrivals, self._pace = Arrivals(), 1
        self._seen = Counter[History]()
        self._nested = any(model.parameters.nested for model in study.models)
        self._wide = any(
            len(own.populations) >= MANY_COORDINATES or (own.read and own.shared_size > EMULATED)
            for own in (model.parameters for model in study.models)
            if own.populations
        )

    @property
    def population(self) -> Population:
        return self._state.population

    def likelihoods(self) -> dict[int, Likelihoods]:
        """Everyone's that count, by position."""
        first = {at: each.likelihoods for at, each in enumerate(self.taken) if each.likelihoods}
        return first | dict(self._state.redrawn)

    @one_thread()
    def catch_up(self, records: Sequence[Record], progress: Callable[[float], None] | None) -> None:
        cases = self.histories.of(records)
        same = common_length([each.case for each in self.taken], cases)
        start, self._state = self._checkpoints.rewind(same)
        undone = [each.case.history for each in self.taken[start:]]
        self.taken = self.taken[:start]
        self._seen.subtract(undone)
        self._arrivals.expect(0, list(self.likelihoods().values()))
        while (done := len(self.taken)) < len(cases):
            # Proposals are renewed only between runs.
            people, began = self.population.people, time.monotonic()
            length = next(
                (n for n in range(1, self._pace) if self._may_renew(people + n)), self._pace
            )
            self._take_run(cases[done : done + length])
            quick = time.monotonic() - began < RUN_SECONDS
            self._pace = min(2 * self._pace, BATCH) if quick else max(self._pace // 2, 1)
            if progress:
                progress((len(self.taken) - start) / (len(cases) - start))
        self._forget(history for history in undone if not self._seen[history])

    def _forget(self, histories: Iterable[History]) -> None:
        """Nothing is kept of answers that are no longer there."""
        proposers = {state.proposer for state in self._checkpoints}
        for history in histories:
            del self._seen[history]
            for proposer in proposers:
                proposer.forget(history)
        self.disk.wipe()

    def _is_due(self, people: int) -> bool:
        if not self._nested:
            return False
        halfway = self._wide and people > 16 and people % 3 == 0 and (people // 3).bit_count() == 1
        return halfway or (people >= 4 and people.bit_count() == 1)

    def _may_renew(self, people: int) -> bool:
        step = max(LOOKS, (1 << people.bit_length() >> 1) // LOOKS)
        return self._is_due(people) or (self._nested and people % step == 0)

    def _renew_proposals(self, latest: Declaration) -> None:
        """New draws replace the old, unless they should miss what is possible."""
        proposer = Proposer(self.population, self.disk)
        if not (self._is_due(proposer.people) or proposer.has_left(self._state.proposer, latest)):
            return
        everyone = self.likelihoods()
        self._state = self._state._replace(proposer=proposer)
        early = len(everyone) in ALL_DRAWN_AGAIN and not self._wide
        before = list(everyone.values())
        stale = np.array([[not own.exact for own in person] for person in before])
        if not (early or self._wide):
            stale &= proposer.stale(before)
        if not stale.any():
            return
        wanted = {
            at: Wanted(person[0].study, person[0].history, VARIANTS + at, person, models)
            for (at, person), models in zip(everyone.items(), stale.tolist(), strict=True)
            if any(models)
        }
        fresh = dict(zip(wanted, proposer.draw_all(list(wanted.values())), strict=True))
        people = [*(everyone | fresh).values()]
        prior = prior_population(self.study)
        population = prior.after_all(people) if early else self.population.revised(before, people)
        if population.log_evidence > -math.inf:
            self._state = _State(population, proposer, dict(self._state.redrawn) | fresh)
            self._arrivals.expect(0, people)

    def _take_run(self, cases: Sequence[Case]) -> None:
        """People's draws are made together, but the population takes them one at a time."""
        variants = []
        for case in cases:
            variants.append((case.history, self._seen[case.history] % VARIANTS * self._nested))
            self._seen[case.history] += 1
        plain = [each for each, case in zip(variants, cases, strict=True) if not case.suspects]
        expected = deque(self._state.proposer.reuse(plain))
        self._arrivals.expect(self.population.people, list(expected))
        first, states, taken = self._state, [], []
        for case, (_, variant) in zip(cases, variants, strict=True):
            drawn = None if case.suspects else expected.popleft()
            taken.append(self._take(case, variant, drawn, expected))
            states.append(self._state)
        steps = [
            Step(each.likelihoods, before.population, after.population)
            for each, before, after in zip(taken, [first, *states], states, strict=False)
            if each.likelihoods
        ]
        seen = iter(retrospects(steps, self.disk))
        self.taken += [t._replace(retrospect=next(seen)) if t.likelihoods else t for t in taken]
        if (latest := taken[-1].likelihoods) and self._may_renew(self.population.people):
            self._renew_proposals(latest[0].study)
        for position, state in enumerate([*states[:-1], self._state], len(self.taken) - len(taken)):
            self._checkpoints.keep(position + 1, state)

    def _take(
        self, case: Case, variant: int, drawn: Likelihoods | None, later: Sequence[Likelihoods]
    ) -> TakenIn:
        """`drawn` is there if the person is the one expected: no answer of theirs is suspect."""
        before, proposer, _ = self._state
        absurd = self._absurd(case) if case.suspects else ()
        answers = [at for at in range(len(case.history)) if at not in absurd]
        scoring = partial(scoring_only, self.study, case.history)
        likelihoods = drawn or proposer.draw(scoring(answers), variant)
        after = before.after(self._arrivals) if drawn else self._with(likelihoods, later)
        impossible: list[int] = []
        if after.log_evidence == -math.inf:
            kept: list[int] = []
            for position in answers:
                if self._possible(longer := proposer.draw(scoring([*kept, position]), variant)):
                    kept, likelihoods = [*kept, position], longer
                else:
                    impossible.append(position)
            after = self._with(likelihoods, later) if kept else before
        if len(impossible) == len(answers):
            self._arrivals.expect(before.people, list(later))
            return TakenIn(case, tuple(impossible), absurd)
        self._state = self._state._replace(population=after)
        # Sixteen points for each doubling of the sample.
        plotted = after.people % (1 << max(0, after.people.bit_length() - 5)) == 0
        return TakenIn(
            case, tuple(impossible), absurd, likelihoods, None, after if plotted else None
        )

    def _with(self, person: Likelihoods, later: Sequence[Likelihoods] = ()) -> Population:
        self._arrivals.expect(self.population.people, [person, *later])
        return self.population.after(self._arrivals)

    def _absurd(self, case: Case) -> tuple[int, ...]:
        """Those of a person's suspect answers that nothing else explains."""
        study, rng = whose(self.study, case.history), stream(self.study.seed)
        others = [at for at in range(len(case.history)) if at not in case.suspects]
        likelihoods = self._state.proposer.draw(scoring_only(study, case.history, others), 0, study)
        explained = self._with(likelihoods).explain(likelihoods, 64, rng)
        drawn = [
            (model, Draws(values_of(model.parameters.active, own.draws(model, 512, rng)), (512,)))
            for model, own in zip(study.models, explained, strict=True)
            if own.weights.any()
        ]
        return tuple(
            at for at in case.suspects if drawn and is_absurd(study, case.history[: at + 1], drawn)
        )

    def _possible(self, person: Likelihoods) -> bool:
        particles = map(self.population.newcomer, range(len(person)))
        return any(
            (each.log_weights + log_likelihoods([likelihood], each.z)[0]).max() > -math.inf
            for each, likelihood in zip(particles, person, strict=True)
        )
