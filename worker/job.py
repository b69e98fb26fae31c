"""The job: stored responses in, a new snapshot out."""

import logging
import time
from contextlib import suppress
from functools import partial
from typing import Any

from server.runtime.context import Context, own_context
from server.runtime.deadline import Call, explain
from server.store import jobs, snapshots, studies
from server.web.errors import OUTAGES, first_line
from worker.publisher import Publisher

log = logging.getLogger(__name__)

SLOW_SECONDS = 20  # Past this, and three times the slowest job so far, the experimenter is told.
RETRY_SECONDS, WEB_REST_SECONDS = 5, 5
BUSY_CHANGES = 4  # A job that finds this many changes is followed by a rest, so that they batch.


def catch_up(name: str, pilot: bool, context: Context | None = None, patience: float = 1) -> None:
    """Bring a study's snapshot up to date.

    Work that outlasts `patience` goes on in the background, so that a slow study stalls no other.
    """
    context = context or own_context()
    if context.studies[name].battery:
        return
    follower = context.followers.get((name, pilot))
    if follower is None:
        follower = context.followers[name, pilot] = Follower(context, name, pilot)
    if not (follower.call and follower.call.is_alive()):
        follower.call = Call(follower.supervise)
    follower.call.finishes_within(patience)


class Follower:
    """Follows one study, live or pilot."""

    def __init__(self, context: Context, name: str, pilot: bool) -> None:
        self._db, self._limit = context.db, context.settings.oed_job_seconds
        self._study, self._pilot = context.studies[name].study, pilot
        self._in_a_web_process = not context.redis
        self._blank = partial(Publisher, context.db, context.redis, self._study)
        self._publisher = self._blank()
        self.call: Call[None] | None = None

    def supervise(self) -> None:
        try:
            self._supervise()
        except OUTAGES as error:
            log.warning("The database is unavailable: %s", first_line(error))
        except Exception:
            log.exception("The job for %s failed", self._study.name)

    def _supervise(self) -> None:
        with self._db.write() as connection:
            row = studies.named(connection, self._study.name, self._pilot)
            if row is None:
                return
            if row.fingerprint != self._study.fingerprint:
                message = "A worker has another version of the study's file. Restart it."
                jobs.finish(connection, row.id, rest=1, error=message, error_at=time.time())
                return
            jobs.note(connection, row.id, started_at=time.time(), due_at=jobs.lease())
        # The caches are kept only if the work ends in a state that can be trusted.
        publisher, self._publisher = self._publisher, self._blank()
        work = Call(lambda: publisher.run(row.id))
        try:
            slow = self._wait(work, publisher, row.id)
            hung = work.is_alive()
        finally:
            work.interrupt()
        if hung:
            message = f"The model was stopped after {self._limit:g} s (OED_JOB_SECONDS)."
            self._fail(row.id, message, rest=self._limit / 5)
        elif isinstance(work.error, OUTAGES):
            self._publisher = publisher
            raise work.error
        elif work.error:
            self._fail(row.id, explain(work.error), rest=max(RETRY_SECONDS, work.seconds))
        else:
            self._publisher = publisher
            busy = row.revision - row.snapshot_revision >= BUSY_CHANGES
            rest = self._rest_after(work.seconds) if busy else 0
            with self._db.write() as connection:
                cleared = {"error": None, "error_at": None} if slow else {}
                jobs.finish(connection, row.id, rest, failing=False, **cleared)

    def _rest_after(self, seconds: float) -> float:
        if self._in_a_web_process:  # There it takes turns with requests for Python's lock.
            return min(max(seconds, 1), WEB_REST_SECONDS)
        return max(1 - seconds, 0)

    def _wait(self, work: Call[None], publisher: Publisher, study_id: int) -> bool:
        """Hold the lease until the work ends, or stalls past its limit. True if it was reported."""
        slow = False
        while not work.finishes_within(min(jobs.LEASE_SECONDS / 4, self._limit)):
            stalled = min(work.seconds, time.monotonic() - publisher.progressed_at)
            if stalled > self._limit:
                break
            with suppress(*OUTAGES), self._db.write() as connection:
                jobs.note(connection, study_id, due_at=jobs.lease())
                if not slow and stalled > SLOW_SECONDS:
                    slow = stalled > 3 * snapshots.slowest(connection, study_id)
                    if slow:
                        message = f"The model has run for {stalled:.0f} s without finishing."
                        jobs.note(connection, study_id, **_failure(message))
        return slow

    def _fail(self, study_id: int, message: str, rest: float) -> None:
        with self._db.write() as connection:
            before = jobs.state(connection, study_id)
            if not (before.failing and before.error == message):  # Retries would fill the log.
                log.error("%s: %s", self._study.name, message)
            jobs.finish(connection, study_id, rest, **_failure(message))


def _failure(message: str) -> dict[str, Any]:
    return {"failing": True, "error": message, "error_at": time.time()}
