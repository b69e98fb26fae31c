"""Snapshots: what the worker publishes and arrivals draw from."""

import time
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection, bindparam

from server.store import stopping
from server.store.database import Row
from server.store.prepared import Prepared
from server.store.tables import participants, snapshots, studies, trials

# A request that saw a snapshot as the latest has this long to read it.
GRACE_SECONDS = 60


class Plan(NamedTuple):
    """The part of a snapshot that participants need."""

    id: int
    arrivals: int
    fingerprint: str
    responses: int
    last_response_id: int | None
    plan: list[Any]
    fallback: list[Any]
    start: bytes | None


_plan = sa.select(*snapshots.c[*Plan._fields]).where(
    snapshots.c.id == bindparam("snapshot"), snapshots.c.plan.is_not(None)
)
_latest_id = Prepared(sa.select(studies.c.snapshot_id).where(studies.c.id == bindparam("study")))
_latest = (
    sa.select(*(column for column in snapshots.c if column.name not in Plan._fields[-3:]))
    .join(studies, studies.c.snapshot_id == snapshots.c.id)
    .where(studies.c.id == bindparam("study"))
)


def plan(connection: Connection, snapshot_id: int) -> Plan | None:
    row = connection.execute(_plan, {"snapshot": snapshot_id}).first()
    return Plan(*row) if row else None


def latest_id(connection: Connection, study_id: int) -> int:
    return _latest_id.all(connection, study=study_id)[0][0]


def latest_at(connection: Connection, study_id: int, moment: float) -> int | None:
    earlier = sa.select(snapshots.c.id).where(
        snapshots.c.study_id == study_id, snapshots.c.created_at <= moment
    )
    return connection.scalar(earlier.order_by(snapshots.c.id.desc()).limit(1))


def latest(connection: Connection, study_id: int) -> Row:
    """Without the plan, the fallback and the start. A served study always has one."""
    return connection.execute(_latest, {"study": study_id}).one()


def last_judged(connection: Connection, study_id: int) -> int | None:
    """The last response that any version's models have seen. None in format 0001."""
    ranked = sa.select(snapshots.c.last_response_id).where(
        snapshots.c.study_id == study_id, snapshots.c.revision > 0
    )
    row = connection.execute(ranked.order_by(snapshots.c.id.desc()).limit(1)).first()
    return row[0] if row else 0


def found_impossible(connection: Connection, study_id: int) -> list[int]:
    """The ids of the responses that were impossible when they were last judged."""
    found = sa.select(*snapshots.c["impossible", "impossible_earlier"])
    found = found.join(studies, studies.c.snapshot_id == snapshots.c.id)
    row = connection.execute(found.where(studies.c.id == study_id)).first()
    return sorted(response for ids in row or () for response in ids or ())


class Superseded(Exception):
    """A newer snapshot, or a newer version of the study, got there first."""


def publish(connection: Connection, stop: str | None = None, **columns: Any) -> None:
    new = snapshots.insert().values(created_at=time.time(), **columns)
    snapshot_id = connection.execute(new.returning(snapshots.c.id)).scalar_one()
    this = studies.c.id == columns["study_id"]
    previous = connection.scalar(sa.select(studies.c.snapshot_id).where(this))
    connection.execute(snapshots.update().where(snapshots.c.id == previous).values(summary=None))
    # Last, because joins wait for this row until the commit.
    newer = studies.update().where(
        this,
        studies.c.fingerprint == columns["fingerprint"],
        studies.c.snapshot_revision < columns["revision"],
    )
    values = {"snapshot_id": snapshot_id, "snapshot_revision": columns["revision"]}
    if not connection.execute(newer.values(values)).rowcount:
        raise Superseded
    if stop:
        stopping.close_once(connection, columns["study_id"], stop)


def prune(connection: Connection, study_id: int, keep_starts: bool) -> None:
    """Empty the snapshots that nobody needs."""
    ours = snapshots.c.study_id == study_id
    settled = sa.select(sa.func.max(snapshots.c.id)).where(
        ours, snapshots.c.plan.is_not(None), snapshots.c.created_at < time.time() - GRACE_SECONDS
    )
    current = sa.select(studies.c.snapshot_id).where(studies.c.id == study_id)
    old = snapshots.update().where(
        ours,
        snapshots.c.plan.is_not(None),
        snapshots.c.id < (connection.scalar(settled) or 0),
        snapshots.c.id != current.scalar_subquery(),
    )
    if keep_starts:
        # Each person who is under way needs that of their last trial.
        in_use = (
            sa.select(sa.func.max(trials.c.snapshot_id))
            .select_from(trials.join(participants))
            .where(
                participants.c.study_id == study_id,
                participants.c.outcome.is_(None),
                trials.c.snapshot_id.is_not(None),
            )
            .group_by(trials.c.participant_id)
        )
        old = old.where(snapshots.c.id.not_in(in_use))
    connection.execute(old.values(plan=None, fallback=None, start=None, summary=None))


def slowest(connection: Connection, study_id: int) -> float:
    query = sa.select(sa.func.max(snapshots.c.seconds)).where(snapshots.c.study_id == study_id)
    return connection.scalar(query) or 0
