"""Choosing main trials: the first from the plan, and later ones from the answers so far."""

import logging
import math
import threading
import time
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from oed import Study
from oed.design.common_seed import takes_a_common_seed
from oed.design.exposure import most_people
from oed.live import Exposure, fallback_trial, first_trial
from oed.model.feedback import as_stored
from server.runtime.deadline import Lane, explain
from server.runtime.served import Served
from server.store import exposures, jobs, snapshots, studies, trials
from server.store.database import Database
from server.store.participants import Participant
from server.store.snapshots import Plan
from server.visit.following import basis
from server.visit.tree import Node, Tree
from server.web.tokens import Tokens

log = logging.getLogger(__name__)

PLANS = 128
PATIENCE = 10  # An overdue call may be building tables, so it gets this many deadlines.
REPORT_SECONDS = 5
_LATE = "A trial would have taken over {:g} s: the model is slow, or too many people need one."


class Choice(NamedTuple):
    design: trials.Design
    eig: float | None = None
    policy: str | None = None
    probability: float | None = None
    snapshot_id: int | None = None


class Later(NamedTuple):
    choice: Choice
    # How many people may have its design, if this person would be one more under a cap.
    limit: int | None


def seed_of(alias: str) -> int:
    return zlib.crc32(alias.encode()) >> 1


class Chooser:
    def __init__(self, db: Database, deadline: float, tokens: Tokens, processes: int) -> None:
        self._db, self._deadline, self._tokens = db, deadline, tokens
        self._plans = dict[int, Plan]()
        self.tree = Tree(processes)
        self.lanes: dict[str, Lane] = {}  # Made on first use, which is after any fork.
        self._making_lane = threading.Lock()
        self._reported_at: dict[int, float] = {}
        self._late_at: dict[int, float] = {}
        self._working: set[int] = set()  # Studies for which no failure of ours is on record.

    def first(
        self,
        connection: Connection,
        served: Served,
        participant: Participant,
        arrival: studies.Arrival,
    ) -> Choice | None:
        """None if every design that they could start with has had its share of people."""
        study = served.given(participant.covariates)
        plan = self._plan(connection, arrival.snapshot_id)
        assert plan, "the latest snapshot is never pruned"
        # A fixed or random plan is as good as ever while the model fails.
        stale = arrival.failing and study.policy_name in ("eig", "top")
        designs, turn = plan.fallback if stale else plan.plan, arrival.arrivals - 1 - plan.arrivals
        while True:
            exposure, limit = _exposure(connection, study, participant.study_id)
            chosen = first_trial(study, designs, turn, self._seed(study, participant), exposure)
            if chosen is None:
                return None
            if not limit or exposures.claim(connection, participant.study_id, chosen.design, limit):
                return Choice(*chosen, plan.id)

    def later(
        self, served: Served, participant: Participant, imagined: Sequence[Any] = ()
    ) -> Later | None:
        """None if the person is finished, by their stopping rule or for want of a design.

        After `imagined` rows of their history, it is also None if the models have no time for it.
        """
        study, earlier = served.given(participant.covariates), []
        with self._db.stepwise(writes=False) as connection:
            rows, practice = [*trials.history(connection, participant.id), *imagined], []
            if study.practice_moves_state:
                practice = _lived(study, trials.history(connection, participant.id, "practice"))
            if participant.visit > 1:
                who = participant.study_id, participant.alias, participant.visit
                earlier = [_lived(study, own) for own in trials.earlier_histories(connection, *who)]
            exposure, limit = _exposure(connection, study, participant.study_id)
            plan, held = basis(connection, study, participant, rows, self._plan)
        # After an edit of the models, a person who is midway starts again from the prior.
        start = plan.start if plan.start and plan.fingerprint == study.fingerprint else b""
        held = held if start else 0
        history, seed = _lived(study, rows), self._seed(study, participant)
        common = takes_a_common_seed(study) and not study.hidden
        node_seed = zlib.crc32(start, study.seed) if common else seed
        others = {"practice": practice, "held": held, "earlier": earlier}
        node = Node(self.tree, study, start, history, node_seed, exposure, **others)
        if imagined:
            if not (node.recall() or self._lane(served).has_a_queue):
                self._lane(served).call(node.compute)
            chosen = node.assignment
        elif node.recall() or self._compute(served, participant, node):
            chosen = node.assignment
        else:
            prepared = [each[0] for each in plan.fallback]
            chosen = fallback_trial(study, prepared, history, seed, exposure)
        if chosen is None:
            return None
        if limit and study.key(chosen.design) in {study.key(row[0]) for row in rows}:
            limit = None
        return Later(Choice(*chosen, plan.id), limit)

    def _compute(self, served: Served, participant: Participant, node: Node) -> bool:
        call = self._lane(served).call(node.compute)
        if call is None or call.exception():
            self._report(participant, call.exception() if call else None)
            return False
        self._report_success(participant.study_id)
        return True

    def _seed(self, study: Study, participant: Participant) -> int:
        """With the seed that it is told, a browser could work out a hidden field."""
        if study.hidden:
            return int(self._tokens.keyed_hash("designs", participant.occasion)[:16], 16)
        return seed_of(participant.occasion)

    def _lane(self, served: Served) -> Lane:
        with self._making_lane:
            if served.name not in self.lanes:
                self.lanes[served.name] = Lane(self._deadline)
            return self.lanes[served.name]

    def tidy(self) -> None:
        """Stop calls that hang, and forget old particles."""
        self.tree.wipe_old()
        with self._making_lane:
            for name, lane in list(self.lanes.items()):
                if lane.seconds > PATIENCE * self._deadline:
                    self.lanes.pop(name).thread.interrupt()

    def _plan(self, connection: Connection, snapshot_id: int) -> Plan | None:
        plan = self._plans.get(snapshot_id)
        if plan is None and (plan := snapshots.plan(connection, snapshot_id)):
            self._plans = dict([*self._plans.items(), (snapshot_id, plan)][-PLANS:])
        return plan

    def _report(self, participant: Participant, error: BaseException | None) -> None:
        study_id, now = participant.study_id, time.monotonic()
        if error is None:
            self._late_at[study_id] = now
        quiet = now > self._reported_at.get(study_id, -math.inf) + REPORT_SECONDS
        if study_id in self._working or quiet:
            self._working.discard(study_id)
            self._reported_at[study_id] = now
            message = explain(error) if error else _LATE.format(self._deadline)
            log.error("A fallback design was handed out: %s", message)
            failure = {"trial_error": message, "trial_error_at": time.time()}
            with self._db.write() as connection:
                jobs.note(connection, study_id, falling_back=True, **failure)

    def _report_success(self, study_id: int) -> None:
        # In too large a crowd, trials in time and late ones alternate.
        crowded = time.monotonic() < self._late_at.get(study_id, -math.inf) + REPORT_SECONDS
        if study_id not in self._working and not crowded:
            with self._db.write() as connection:
                jobs.note(connection, study_id, falling_back=False)
            self._working.add(study_id)


def _lived(study: Study, rows: list[Any]) -> list[tuple[trials.Design, Any, Any]]:
    return [
        (design, study.with_time(design, response, rt_ms), as_stored(feedback))
        for design, response, _, rt_ms, feedback, *_ in rows
    ]


def _exposure(
    connection: Connection, study: Study, study_id: int
) -> tuple[Exposure | None, int | None]:
    """The designs that have had their share of people, and how many that is."""
    if not study.rules.max_exposure:
        return None, None
    people = exposures.started(connection, study_id)
    limit = most_people(study.rules.max_exposure, people)
    full = map(study.key, exposures.full(connection, study_id, limit))
    return Exposure(people, dict.fromkeys(full, limit)), limit
