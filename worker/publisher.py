"""One consistent read, one update of the beliefs, one snapshot."""

import logging
import time
from contextlib import suppress
from typing import Any

from redis import Redis

import oed
from oed.design.common_seed import start_still_serves
from oed.live import Learner, Update
from server.runtime.deadline import explain
from server.store import jobs, snapshots, studies, trials
from server.store.database import Database, Row
from server.web.errors import OUTAGES
from worker import shares
from worker.errands import Errands
from worker.ledger import Ledger

log = logging.getLogger(__name__)

PRUNE_SECONDS = 30


class Publisher:
    """Everything that it keeps between runs is a cache."""

    def __init__(self, db: Database, redis: Redis | None, study: oed.Study) -> None:
        self._db, self._redis, self._study = db, redis, study
        self.progressed_at = 0.0  # Tells long work, such as taking everyone in again, from a hang.
        self._ledger = Ledger(study)
        self._learner: Learner | None = None
        self._latest: tuple[int, Update] | None = None
        # The start of the last snapshots, and how many answers it was learned from.
        self._start = b"", 0
        self._extras: dict[Any, Any] = {}
        self._errands = Errands(study)
        self._pruned_at = 0.0

    def run(self, study_id: int) -> None:
        began = time.monotonic()
        with self._db.read() as connection:
            if not studies.behind(connection, [study_id]):
                return
            row = studies.status(connection, study_id)
            if row.edits != self._ledger.edits:
                self._extras, self._start = {}, (b"", 0)
                self._errands.forget()
            if row.behind:
                self._errands.give_way()
            self._ledger.read(connection, row)
            waiting = trials.pending(connection, study_id)
        pending = [design for design in waiting if design is not None]
        if row.behind or self._latest is None or self._latest[0] != row.revision:
            if self._learner is None:
                if self._redis:
                    shares.gather(self._redis, self._study, self._progress)
                self._learner = Learner(self._study)
            self._latest = None  # It would keep an erased person's draws from being overwritten.
            update = self._learner.update(self._ledger.records, pending, progress=self._progress)
            self._latest = row.revision, update
        update = self._latest[1]
        if row.behind:
            with suppress(snapshots.Superseded):
                # A design that was on its way counts against the new plan, like a later one.
                self._publish(row, update, row.arrivals - waiting.count(None), began)
        self._refresh_extras(row, update)
        if began > self._pruned_at + PRUNE_SECONDS:
            self._pruned_at = began
            with self._db.write() as connection:
                snapshots.prune(connection, study_id, keep_starts=self._study.trials > 1)

    def _progress(self, done: float = 0) -> None:
        self.progressed_at = time.monotonic()

    def _publish(self, row: Row, update: Update, arrivals: int, began: float) -> None:
        with self._db.read() as connection:
            earlier = snapshots.found_impossible(connection, row.id)
        # An update computes each part when it is first read, which must not be in a transaction.
        answers = len(self._ledger.records)
        if not start_still_serves(self._study, self._start[1], answers):
            self._start = update.start, answers
        snapshot = {
            "stop": None if row.pilot else update.stop,
            "study_id": row.id,
            "revision": row.revision,
            "arrivals": arrivals,
            "responses": len(self._ledger.records),
            "fingerprint": self._study.fingerprint,
            "models": update.summary["models"],
            "plan": [each[:3] for each in update.plan],
            "fallback": [each[:3] for each in update.fallback],
            "start": self._start[0],
            "summary": update.summary,
            "impossible": [self._ledger.ids[position] for position in update.impossible],
            "impossible_earlier": [each for each in earlier if not self._ledger.holds(each)],
            "last_response_id": self._ledger.last_id,
            "seconds": time.monotonic() - began,
        }
        with self._db.write() as connection:
            jobs.note(connection, row.id, failing=False)
            snapshots.publish(connection, **snapshot)

    def _refresh_extras(self, row: Row, update: Update) -> None:
        self._progress()
        records = self._ledger.records
        try:
            from worker import extras  # Slow to import, and the first snapshot needn't wait.

            extras.refresh(
                self._db,
                row.id,
                self._study,
                update,
                records,
                row.revision,
                self._extras,
                self._errands,
            )
        except OUTAGES:
            self._extras = {}
            raise
        except Exception as error:  # The snapshot is good, so nobody gets a fallback for this.
            log.exception("The dashboard's figures for %s failed", self._study.name)
            self._extras = {}
            with self._db.write() as connection:
                jobs.note(connection, row.id, error=explain(error), error_at=time.time())
