"""What a server needs of the engine. `oed simulate` runs on the same calls."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from oed.analysis.posterior import Analysis, Posterior
from oed.caching import cached, remembered
from oed.design.batch import least_used, plan, top
from oed.design.cavity import cavity
from oed.design.checkpoint import Checkpoint, Checkpoints
from oed.design.conditions import condition_shares
from oed.design.exposure import Exposure
from oed.design.fantasies import LONGEST_PLAN
from oed.design.following import replays
from oed.design.participant import Participant
from oed.design.policy import Assignment, Options, Shown, any_allowed, assign, fallback, leaders
from oed.design.ranking import Ranker, Ranking
from oed.inference.likelihood import Answer, Record, answer
from oed.inference.predictive_prior import PredictivePrior, after_visit, first_prior
from oed.inference.scopes import prior_population
from oed.model.declaration import Declaration
from oed.model.designs import Design, Designs, Key
from oed.numerics import stream

__all__ = [
    "Assignment",
    "Exposure",
    "Learner",
    "NextTrial",
    "Update",
    "fallback_trial",
    "first_trial",
    "next_trial",
    "starts_from_the_person",
]

MOST_LISTED = 1000
RANDOM_PLAN, FALLBACKS = 512, 64


@dataclass
class Update:
    """Everything that follows from one set of records. Each part is computed when first read."""

    posterior: Posterior
    pending: Sequence[Key]
    # How many arrivals to plan for; by default, as many as a bounded effort allows.
    arrivals: int | None = None

    @property
    def impossible(self) -> list[int]:
        """Positions of the records that are left out, as impossible or absurd."""
        return sorted(self.posterior.impossible + self.posterior.absurd)

    @cached
    def uses(self) -> Counter[Key]:
        """Answered and pending trials alike."""
        answered = (given.key for taken in self.posterior.taken for given in taken.case.history)
        return Counter(answered) + Counter(self.pending)

    @cached
    def _ranker(self) -> Ranker:
        return Ranker(self.posterior.population, seed=self.posterior.study.seed)

    @cached
    def ranking(self) -> Ranking:
        study = self.posterior.study
        return self._ranker.rank(highest_level=0) if study.unknowns.shared else _ranking(study)

    @cached
    def _openers(self) -> Ranking:
        """The ranking of the designs that a person may start with."""
        study, ranking = self.posterior.study, self.ranking
        rows = np.flatnonzero(study.rules.permits(ranking.designs, 1, []))
        if len(rows) == len(ranking.designs):
            return ranking
        if not len(rows):  # A search has found none of them.
            return self._ranker.rank(self._first_designs, highest_level=0)
        return Ranking(ranking.designs.take(rows), *(column[rows] for column in ranking[1:]))

    @cached
    def _first_designs(self) -> Designs:
        study = self.posterior.study
        return study.designs.take(np.flatnonzero(Shown(study).allowed(study.designs)))

    @cached
    def plan(self) -> list[Assignment]:
        """First trials, for `first_trial`. Arrival number i gets `plan[i % len(plan)]`.

        Where the design depends on the moment of arrival, it lists the candidates instead.
        """
        study, count = self.posterior.study, self.arrivals
        rng = stream(study.seed, self.uses.total(), len(self.pending))
        if _chosen_on_arrival(study):
            ranking = self._openers
            return [
                Assignment(ranking.designs.row(row), float(ranking.eig[row]), study.policy_name)
                for row in ranking.order()[:MOST_LISTED]
            ]
        if study.policy_name == "random":
            first = self._first_designs
            rows = rng.integers(len(first), size=count or RANDOM_PLAN)
            return [Assignment(design, None, "random") for design in first.take(rows)]
        if study.fixed:
            return self._fixed(count or max(LONGEST_PLAN // len(study.fixed), 1) * len(study.fixed))
        if study.policy_name == "top":
            return top(self._openers, self.uses, count or LONGEST_PLAN, "top")
        return plan(self._ranker, self._openers, self.pending, self.uses, count)

    def _fixed(self, count: int) -> list[Assignment]:
        """A person works through the list; people with one trial each fill it evenly."""
        study = self.posterior.study
        assert study.fixed_designs
        designs = list(compress(study.fixed, Shown(study).allowed(study.fixed_designs)))
        if study.trials > 1:
            return [Assignment(designs[0], None, "fixed")] * count
        keys = [study.key(design) for design in designs]
        copies, seen, uses = Counter(keys), Counter[Key](), []
        for key in keys:  # A design that is listed twice shares its uses between its places.
            uses.append((self.uses[key] + copies[key] - 1 - seen[key]) // copies[key])
            seen[key] += 1
        return [Assignment(designs[at], None, "fixed") for at in least_used(np.array(uses), count)]

    @cached
    def fallback(self) -> list[Assignment]:
        """Varied designs from the better half, for when a person's own next one cannot be had."""
        order = self.ranking.order()
        better = order[: max(len(order) // 2, min(len(order), FALLBACKS // 4))]
        rows = stream(self.posterior.study.seed).permutation(better)[:FALLBACKS]
        return [Assignment(self.ranking.designs.row(row), None, "fallback") for row in rows]

    @cached
    def condition_shares(self) -> list[float]:
        """Of all people, the share that each of `study.covariates.cells` should have."""
        return condition_shares(self.posterior.population, [t.case for t in self.posterior.taken])

    @cached
    def start(self) -> bytes:
        return PredictivePrior.of(self.posterior.population).dumps()

    @cached
    def stop(self) -> str | None:
        rule, posterior = self.posterior.study.study_stop, self.posterior
        if not posterior.participants:
            return None
        eig = None if rule.eig is None else float(self.ranking.eig.max())
        return rule.reason(posterior, eig, posterior.participants)

    @cached
    def summary(self) -> dict[str, Any]:
        ranking = self.ranking
        # With a model for each person, the evidence would take a second pass over everyone.
        posterior, brief = self.posterior, self.posterior.study.unknowns.own_models
        unknown = {"log_evidence": dict.fromkeys(posterior.models)}
        return (posterior.overview() | unknown if brief else posterior.summary()) | {
            "designs": [ranking.row(index) for index in ranking.order()[:MOST_LISTED]],
            "design_count": len(ranking.designs),
            "stop": self.stop,
            "condition_shares": self.condition_shares,
        }


@remembered
def _ranking(study: Declaration) -> Ranking:
    """Where people share no unknown, no answer changes what is best for a newcomer."""
    return Ranker(prior_population(study), seed=study.seed).rank(highest_level=0)


class Learner:
    """Turns a study's records into updates, redoing only what has changed since the last."""

    def __init__(self, study: Declaration) -> None:
        self.study = study
        self._analysis = Analysis(study)

    def update(
        self,
        records: Sequence[Record],
        pending: Sequence[Mapping[str, Any]] = (),
        arrivals: int | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> Update:
        """`records` are all included answers in the order given; `pending`, unanswered designs."""
        waiting = [self.study.key(design) for design in pending]
        return Update(self._analysis.of(records, progress), waiting, arrivals)


class NextTrial(NamedTuple):
    assignment: Assignment | None
    # Empty where it would be of no use, as with a person's last trial.
    checkpoint: bytes


def _chosen_on_arrival(study: Declaration) -> bool:
    return bool(study.rules.max_exposure or study.rules.near_best or study.staircase)


def starts_from_the_person(study: Declaration, visit: int = 1) -> bool:
    """Whether a first design comes from `next_trial`, since the plan is for somebody else."""
    by_gain = study.policy_name in ("eig", "top")
    return (by_gain and visit > 1) or bool(
        study.read_covariates and (by_gain or study.rules.restrict)
    )


def first_trial(
    study: Declaration,
    planned: Sequence[Sequence[Any]],
    arrival: int,
    seed: int,
    exposure: Exposure | None = None,
) -> Assignment | None:
    """From `Update.plan` or `Update.fallback`, by the rules as they are now. No model is called."""
    own, on_arrival = Assignment(*planned[arrival % len(planned)]), _chosen_on_arrival(study)
    if not (
        study.rules.restrict_the_first or on_arrival or study.random_share or own.policy == "random"
    ):
        return own
    shown = Shown(study, exposure=exposure)

    def from_plan() -> Options | None:
        if not on_arrival:
            design = study.designs.like([study.key(own.design)])
            if shown.allowed(design)[0]:
                gains = None if own.eig is None else np.array([own.eig])
                return Options(design, np.zeros(1, dtype=int), own.policy, gains)
        designs = study.designs.like([study.key(each[0]) for each in planned])
        if not (allowed := shown.allowed(designs)).any():
            return any_allowed(study, shown, "random")
        if own.eig is None:
            return Options(designs, np.flatnonzero(allowed), own.policy)
        gains = np.where(allowed, [each[1] for each in planned], -1)
        return leaders(study, designs, gains, np.roll(np.arange(len(designs)), arrival))

    # People with one trial each fill a fixed list evenly, which only the plan can see to.
    return assign(study, shown, seed, from_plan, listed=on_arrival or study.trials > 1)


def next_trial(
    study: Declaration,
    start: bytes,
    history: Sequence[Sequence[Any]],
    seed: int,
    checkpoint: bytes | None = None,
    practice: Sequence[Sequence[Any]] = (),
    exposure: Exposure | None = None,
    earlier: Sequence[Sequence[Sequence[Any]]] = (),
    held: int = 0,
) -> NextTrial:
    """A person's next trial, or None once they are finished. A checkpoint only saves a replay.

    `history` and `practice` hold each trial's design, response and, if it had any, feedback.
    `earlier` holds the history of each visit before this one. `start` was learned from, among
    others, the first `held` answers of `history`.
    """
    if len(history) >= study.trials:
        return NextTrial(None, b"")
    answers = [answer(study, *trial) for trial in history]
    if answers and practice and study.practice_moves_state:
        answers[0] = answers[0]._replace(unscored=tuple(answer(study, *each) for each in practice))
    study.visit(len(earlier) + 1)
    visits = tuple(tuple(answer(study, *trial) for trial in visit) for visit in earlier)
    begin, divides = _start(study, start, visits), bool(held and replays(study))
    origin = study.fingerprint, study.effort, seed, visits, held
    checkpoints = Checkpoints(start + repr(origin).encode(), answers)
    told, divided, saved = checkpoints.read(checkpoint)
    if divides:
        divided = divided or cavity(study, begin, answers[:held], seed).dumps()
        begin = PredictivePrior.loads(study, divided) or begin
    # The caller counts designs as it stores them.
    exposure = exposure and Exposure(exposure.people, exposure.counts)
    person = Participant(study, begin, seed, answers[:told], saved, exposure)
    person.in_a_crowd = held > 0 or study.unknowns.pools_answers
    for given in answers[person.told :]:
        person.hear(given, held=person.told < held and not divides)
    if person.done:
        return NextTrial(None, b"")
    # An impossible answer is too rare to need a shortcut, and held ones replay at once.
    useful = 0 < len(person.belief.answers) == person.told < study.trials - 1
    if not (useful and (saved := person.belief.dumps())):
        return NextTrial(person.assignment(), b"")
    return NextTrial(
        person.assignment(), checkpoints.write(Checkpoint(person.told, divided, saved))
    )


def fallback_trial(
    study: Declaration,
    prepared: Sequence[Design],
    history: Sequence[Sequence[Any]],
    seed: int,
    exposure: Exposure | None = None,
) -> Assignment | None:
    """For when `next_trial` fails or is late. `prepared` are the designs of `Update.fallback`."""
    shown = Shown(study, (answer(study, *trial) for trial in history), exposure)
    return fallback(study, shown, seed, prepared)


@lru_cache(maxsize=256)
def _start(
    study: Declaration, start: bytes, visits: tuple[tuple[Answer, ...], ...]
) -> PredictivePrior:
    if visits:
        return after_visit(study, _start(study, start, visits[:-1]), visits[-1])
    return (PredictivePrior.loads(study, start) if start else None) or first_prior(study)
