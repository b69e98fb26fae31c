"""One person, trial by trial: ask for a design, tell the response."""

from collections.abc import Mapping, Sequence
from typing import Any

from oed.design.choosing import best_designs
from oed.design.exposure import Exposure
from oed.design.following import among_others
from oed.design.own_belief import OwnBelief, OwnNormal
from oed.design.own_particles import OwnParticles
from oed.design.policy import Assignment, Options, Shown, assign
from oed.errors import DataError, StudyError
from oed.inference.belief import Belief
from oed.inference.likelihood import Answer, answer, in_full
from oed.inference.predictive_prior import PredictivePrior
from oed.model.declaration import Declaration
from oed.model.designs import Design, Key, label
from oed.numerics import one_thread

_CHOOSING = 2


class Participant:
    """Everything it does is a function of the start, the seed and the answers so far."""

    # Whether other people are being given designs from the same posterior.
    in_a_crowd = False

    def __init__(
        self,
        study: Declaration,
        start: PredictivePrior,
        seed: int,
        answers: Sequence[Answer] = (),
        saved: bytes = b"",
        exposure: Exposure | None = None,
    ) -> None:
        """To resume, give the answers so far and what `belief.dumps` made of them.

        `exposure` counts this person already, and is told of each design that they get.
        """
        self.study, self.seed, self._start = study, seed, start.given(study)
        self.belief: OwnBelief = (
            OwnNormal(study, self._start)
            if study.unknowns.has_arrays
            else OwnParticles(study, self._start, seed, answers, saved)
        )
        self._shown = Shown(study, answers, exposure)
        self._claimed = set(self._shown.keys)
        self._best: tuple[Options | None] | None = None
        self._next: tuple[Assignment | None] | None = None

    @property
    def told(self) -> int:
        """How many trials they have had, with any whose answer was impossible."""
        return self._shown.count

    def ask(self) -> Design:
        """The next design, by the study's policy. It keeps answering after `done`."""
        assignment = self.assignment()
        if assignment is None:
            raise StudyError(
                "the study's rules, such as max_repeats or `allowed`, leave no design to show"
            )
        return dict(assignment.design)

    def tell(
        self,
        design: Mapping[str, Any],
        response: Any,
        *,
        rt_ms: Any = ...,
        feedback: Any = None,
        practice: bool = False,
    ) -> None:
        """Learn from a response to any design. If it is refused, nothing changes.

        A timed response needs `rt_ms`, which is None if the time is not known. A `practice` trial
        teaches nothing, and moves the state only if the study says so.
        """
        if rt_ms is not ...:
            response = self.study.with_time(design, response, rt_ms)
        given = answer(self.study, design, response, feedback)
        if practice:
            if self.study.practice_moves_state:
                self.belief.live_through(given)
                self._best = self._next = None
        elif self.belief.take(given):
            self._count(given)
        else:
            raise DataError(f"every model calls {response!r} impossible for design {label(design)}")

    @property
    def done(self) -> bool:
        """Whether the person has had their trials, or has met the study's `person_stop`."""
        if self.told >= self.study.trials or self.assignment() is None:
            return True
        stop = self.study.person_stop
        if not (self.told and str(stop)):
            return False
        best = self._best_designs() if stop.eig else None
        eig = None if best is None or best.gains is None else float(best.gains.max())
        return bool(stop.reason(self.posterior, eig))

    @property
    def posterior(self) -> Belief:
        return self.belief.posterior()

    def assignment(self) -> Assignment | None:
        """The next design with its EIG, policy and probability; None if no design is allowed."""
        if self._next is None:
            chosen = assign(self.study, self._shown, self.seed, self._best_designs)
            if chosen and self._shown.exposure:
                self._claim(self.study.key(chosen.design))
            self._next = (chosen,)
        return self._next[0]

    def _best_designs(self) -> Options | None:
        if self._best is None:
            seed = self.seed, _CHOOSING, self.told
            with one_thread():
                best = best_designs(self.belief.source(self._shown, seed))
            self._best = (among_others(self.study, best) if best and self.in_a_crowd else best,)
        return self._best[0]

    def hear(self, given: Answer, held: bool = False) -> None:
        """Take a live answer. One that is impossible uses up its trial and teaches nothing, as
        does one that the start has `held` already."""
        *before, given = in_full([given])
        for each in before:
            self.belief.live_through(each)
        self.belief.hear(given, held)
        self._count(given)

    def _count(self, given: Answer) -> None:
        self._shown.add(given)
        self._claim(given.key)
        self._best = self._next = None

    def _claim(self, key: Key) -> None:
        if self._shown.exposure and key not in self._claimed:
            self._shown.exposure.counts[key] += 1
            self._claimed.add(key)
