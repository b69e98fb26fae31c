"""A study's row: its state, its counters and its versions."""

import math
import time
from collections.abc import Collection
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection, bindparam

from server.store import stopping
from server.store.database import Row, upsert
from server.store.prepared import Prepared
from server.store.tables import (
    IMPORTED,
    INCLUDED,
    consents,
    estimates,
    jobs,
    overviews,
    participants,
    studies,
    tallies,
    versions,
)

SHARDS = 16
Tally = Literal["responses", "visits", "declines"]


def _total(name: Tally) -> sa.ScalarSelect[int]:
    total = sa.select(sa.func.sum(tallies.c[name])).where(tallies.c.study_id == studies.c.id)
    return total.scalar_subquery()


_revision = _total("responses") + studies.c.arrivals + studies.c.edits + studies.c.movements
_behind = (_revision > studies.c.snapshot_revision) & ~studies.c.battery
_status = sa.select(
    studies,
    _revision.label("revision"),
    _behind.label("behind"),
    _total("responses").label("responses_stored"),
    _total("visits").label("visits"),
    _total("declines").label("declines"),
)
_this = studies.c.id == bindparam("study")
_status_by_id = _status.where(_this)
_status_by_name = _status.where(
    studies.c.name == bindparam("name"), studies.c.pilot == bindparam("pilot")
)
_all_behind = (
    sa.select(studies.c.id, studies.c.name, studies.c.pilot, jobs.c.due_at)
    .select_from(studies.join(jobs).outerjoin(overviews))
    .where(studies.c.id.in_(bindparam("ids", expanding=True)), _behind | overviews.c.unfinished)
)


def status(connection: Connection, study_id: int) -> Row:
    return connection.execute(_status_by_id, {"study": study_id}).one()


def named(connection: Connection, name: str, pilot: bool) -> Row | None:
    return connection.execute(_status_by_name, {"name": name, "pilot": pilot}).first()


def behind(connection: Connection, ids: Collection[int]) -> list[Row]:
    """The studies for which the worker has something to do."""
    return list(connection.execute(_all_behind, {"ids": list(ids)}))


def availability(study: Row, visit: int = 1) -> str:
    """Whether new people are taken: open, paused, closed or full. Only a pause stops a return."""
    if visit > 1:
        return "paused" if study.state == "paused" else "open"
    if study.state != "open":
        return study.state
    if study.stop_reason is not None:
        return "closed"
    return "open" if room(study) > 0 else "full"


def room(study: Row) -> float:
    """For how many more people the cap and the stopping rule leave a place."""
    limits = ((study.cap, study.places_taken), (study.participant_limit, study.sample_size))
    return min((most - n for most, n in limits if most is not None), default=math.inf)


class Arrival(NamedTuple):
    arrivals: int  # This one included.
    snapshot_id: int
    failing: bool


_failing = sa.select(jobs.c.failing).where(jobs.c.study_id == bindparam("study")).scalar_subquery()
_count_arrival = (
    studies.update()
    .where(_this)
    .values(arrivals=studies.c.arrivals + bindparam("drawn"))
    .returning(studies.c.arrivals, studies.c.snapshot_id, _failing.label("failing"))
)
_arrive = Prepared(_count_arrival)
# Takes a place if there is one. `drawn` (0 or 1) also takes the next turn in the snapshot's plan.
ADMIT = _count_arrival.values(
    places_taken=studies.c.places_taken + 1,
    sample_size=studies.c.sample_size + 1,
    movements=studies.c.movements + 1 - bindparam("drawn"),
).where(
    studies.c.state == "open",
    studies.c.stop_reason.is_(None),
    studies.c.cap.is_(None) | (studies.c.places_taken < studies.c.cap),
    studies.c.participant_limit.is_(None) | (studies.c.sample_size < studies.c.participant_limit),
)


def arrive(connection: Connection, study_id: int) -> Arrival:
    """Take the next turn in the snapshot's plan."""
    return Arrival(*_arrive.first(connection, study=study_id, drawn=1))


TALLY = {
    name: tallies.update()
    .where(tallies.c.study_id == bindparam("study"), tallies.c.shard == bindparam("part"))
    .values({name: tallies.c[name] + 1})
    for name in ("responses", "visits", "declines")
}


def shard(study_id: int, spread: int) -> dict[str, int]:
    """The values for a statement in TALLY."""
    return {"study": study_id, "part": spread % SHARDS}


def tally(connection: Connection, study_id: int, name: Tally, spread: int) -> None:
    connection.execute(TALLY[name], shard(study_id, spread))


def move(connection: Connection, study_id: int) -> None:
    """Raise the revision for a change that affects neither places nor stored responses."""
    change(connection, study_id, movements=studies.c.movements + 1)


def revise(connection: Connection, study_id: int, *, edited: bool = True) -> None:
    """Raise the revision and count the places again. `edited`: stored responses are affected."""
    counter = studies.c.edits if edited else studies.c.movements
    this = studies.update().where(studies.c.id == study_id)
    raised = this.values({counter: counter + 1}).returning(*studies.c["battery", "cells"])
    battery, cells = connection.execute(raised).one()
    # A second statement: only now that the row is locked can no join slip past the count.
    person = participants.c
    active = person.outcome.is_(None) & person.dropped_at.is_(None)
    holds_a_place = (person.recruiter != IMPORTED) & ((person.outcome == "completed") | active)
    counted = (person.study_id == study_id) & (person.visit == 1) & INCLUDED
    counts = sa.select(
        sa.func.count().filter(holds_a_place),
        sa.func.count().filter((person.main_answered > 0) | active),
    ).where(counted)
    places, sample = connection.execute(counts).one()
    if cells is not None:
        by_cell = sa.select(person.cell, sa.func.count()).where(counted, holds_a_place)
        cells = {cell: n for cell, n in connection.execute(by_cell.group_by(person.cell)) if cell}
    # Only someone who completes a battery is sure to be in the sample of each of its tasks.
    sample = places if battery else sample
    connection.execute(this.values(places_taken=places, sample_size=sample, cells=cells))
    stopping.close_if_enough(connection, study_id)


def revise_all(connection: Connection, study_ids: Collection[int]) -> None:
    """A battery's row is older than its tasks' rows, and is always locked first."""
    for study_id in sorted(set(study_ids)):
        revise(connection, study_id)


def give_place(connection: Connection, study_id: int) -> None:
    """In a task, whose battery has done the admitting."""
    raised = {name: studies.c[name] + 1 for name in ("places_taken", "sample_size", "movements")}
    change(connection, study_id, **raised)


def create(connection: Connection, name: str, pilot: bool, **columns: Any) -> Row:
    new = studies.insert().values(
        name=name, pilot=pilot, fingerprint="", created_at=time.time(), **columns
    )
    study_id = connection.execute(new.returning(studies.c.id)).scalar_one()
    connection.execute(
        tallies.insert(), [{"study_id": study_id, "shard": n} for n in range(SHARDS)]
    )
    connection.execute(jobs.insert().values(study_id=study_id))
    return status(connection, study_id)


def change(connection: Connection, study_id: int, **columns: Any) -> None:
    connection.execute(studies.update().where(studies.c.id == study_id).values(columns))


def last_declaration(connection: Connection, study_id: int) -> dict[str, Any] | None:
    query = sa.select(versions.c.declaration).where(versions.c.study_id == study_id)
    return connection.scalar(query.order_by(versions.c.id.desc()).limit(1))


def add_version(connection: Connection, study: Row, fingerprint: str, declaration: object) -> None:
    connection.execute(
        versions.insert().values(
            study_id=study.id,
            fingerprint=fingerprint,
            declaration=declaration,
            responses=study.responses_stored,
            created_at=time.time(),
        )
    )
    job = jobs.update().where(jobs.c.study_id == study.id)
    connection.execute(job.values(due_at=0, falling_back=False))
    if study.pilot:  # Nobody is owed anything, and the edit may have mended the bonus rule.
        connection.execute(job.values(pay_failing=False))
    # What the last version made of the data must not be shown as this one's.
    theirs = sa.select(participants.c.id).where(participants.c.study_id == study.id)
    connection.execute(estimates.delete().where(estimates.c.participant_id.in_(theirs)))
    connection.execute(overviews.delete().where(overviews.c.study_id == study.id))
    change(connection, study.id, fingerprint=fingerprint, snapshot_revision=-1)
    revise(connection, study.id)


def keep_consent(connection: Connection, consent_id: str, text: str) -> None:
    connection.execute(upsert(consents).values(id=consent_id, text=text).on_conflict_do_nothing())
