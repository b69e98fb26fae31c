"""Participants, each with the trial that awaits their answer."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, bindparam
from sqlalchemy.exc import IntegrityError

from server.store import studies
from server.store.database import Row, upsert
from server.store.prepared import Prepared, bound
from server.store.tables import (
    IMPORTED,
    INCLUDED,
    WITHDRAWN,
    erasures,
    participants,
    responses,
    trials,
)
from server.store.trials import Trial

_column = participants.c


@dataclass(slots=True)
class Participant:
    id: int
    study_id: int
    alias: str
    recruiter: str
    recruiter_id: str
    resume_hash: str | None
    phase: str
    outcome: str | None = None
    ended_at: float | None = None
    completion_code: str | None = None
    credit: str | None = None
    answered: int = 0
    main_answered: int = 0
    attention_answered: int = 0
    failed_comprehension: int = 0
    failed_attention: int = 0
    dropped_at: float | None = None
    withdrawn_at: float | None = None
    bonus: int | None = None
    visit: int = 1
    task: int | None = None
    covariates: dict[str, Any] | None = None
    defaulted: list[str] | None = None
    cell: str | None = None
    trial: Trial | None = None  # None once ended, and while the next one is being chosen.
    tasks: tuple["Participant", ...] = ()  # In a battery, those that they have begun.
    host: "Participant | None" = field(default=None, repr=False, compare=False)  # Of a task.

    @property
    def current(self) -> "Participant":
        """The row whose trials they are answering: a task's, while one is under way."""
        return self.tasks[-1] if self.tasks and self.tasks[-1].outcome is None else self

    @property
    def occasion(self) -> str:
        """What their random numbers are seeded by, so that no task or visit repeats another's."""
        if self.visit == 1 and self.task is None:
            return self.alias
        return f"{self.alias}/{self.visit}/{self.task}"


_STORED = [each.name for each in fields(Participant) if each.name in _column]
_IDENTITY = [*_STORED[1 : _STORED.index("outcome")], "covariates", "defaulted"]
_PROGRESS = _STORED[_STORED.index("phase") : _STORED.index("dropped_at")]

_find = sa.select(*_column[*_STORED], *trials.c[*Trial._fields]).outerjoin(
    trials,
    (trials.c.participant_id == _column.id)
    & (trials.c.position == _column.answered)
    & _column.outcome.is_(None),
)
_same_alias = _column.alias == bindparam("alias")
_by_alias = Prepared(_find.where(_same_alias, _column.visit == bindparam("visit")))
_every_visit = Prepared(_find.where(_same_alias))
_same_id = [_column[name] == bindparam(name) for name in ("study_id", "recruiter", "recruiter_id")]
_their_alias = sa.select(sa.func.min(_column.alias)).where(*_same_id).correlate(None)
_by_recruiter = Prepared(_find.where(_column.alias == _their_alias.scalar_subquery()))

_INHERITED = (
    *("study_id", "alias", "visit", "recruiter", "recruiter_id", "resume_hash", "parameters"),
    *("consent_id", "covariates", "defaulted", "excluded_reason", "excluded_at"),
)
_details = ("recruiter_data", "parameters", "consent_id", "joined_at", "seen_at")
_new = bound(participants, *_IDENTITY, *_details)
_erased = [erasures.c[name] == bindparam(name) for name in ("study_id", "id_hash")]
_admission = studies.ADMIT.where(~sa.exists().where(*_same_id), ~sa.exists().where(*_erased))
_admit, _add = (
    Prepared(_admission),
    Prepared(participants.insert().values(_new).returning(_column.id)),
)
_admitted = _admission.cte("admitted")
_added = (
    participants.insert()
    .from_select(list(_new), sa.select(*_new.values()).select_from(_admitted))
    .returning(_column.id)
    .cte("added")
)
# Every join waits for the study's row, so PostgreSQL holds it for one statement, and doesn't wait
# for the disk. The first trial's commit, which precedes the reply, flushes this one too.
_admit_and_add = Prepared(
    sa.select(_added, _admitted, sa.func.set_config("synchronous_commit", "off", True)).join_from(
        _added, _admitted, sa.true()
    )
)

_inherit = Prepared(
    sa.select(*_column[*_INHERITED])
    .where(_column.id == bindparam("participant"), ~WITHDRAWN)
    .with_for_update(key_share=True)
)
_follower = bound(
    participants, *_INHERITED, "task", "phase", "recruiter_data", "joined_at", "seen_at"
)
_follow = Prepared(
    upsert(participants).values(_follower).on_conflict_do_nothing().returning(*_column[*_STORED])
)

_progress = (
    participants.update()
    .values(bound(participants, *_PROGRESS, "seen_at"))
    .where(
        _column.id == bindparam("participant"),
        _column.answered == bindparam("had_answered"),
        _column.outcome.is_(None),
    )
    .returning(_column.dropped_at)
)
_save = Prepared(_progress)
_response = bound(responses, *(column.name for column in responses.c if not column.primary_key))
_save_with_response = Prepared(
    # Someone who has expired since they were read needs more than this statement.
    _progress.where(_column.dropped_at.is_(None) | bindparam("had_dropped", type_=sa.Boolean)),
    lambda saved: (
        upsert(responses)
        .from_select(list(_response), sa.select(*_response.values()).where(saved))
        .on_conflict_do_nothing()
    ),
    studies.TALLY["responses"].where,
)


class Outrun(Exception):
    """Another request moved the participant on first. The transaction must be rolled back."""


def new_alias() -> str:
    """Starts with a letter, so that no spreadsheet takes it for a number."""
    return f"p{secrets.token_hex(7)}"


def _participant(row: Sequence[Any]) -> Participant:
    participant, trial = Participant(*row[: len(_STORED)]), row[len(_STORED) :]
    if trial[0] is not None:
        participant.trial = Trial(*trial)
    return participant


def _visits(rows: list[Row]) -> dict[int, Participant]:
    """One person's visits by their numbers, each with its tasks."""
    visits: dict[int, Participant] = {}
    for each in sorted(map(_participant, rows), key=lambda each: (each.visit, each.task or 0)):
        host = visits.setdefault(each.visit, each)
        if host is not each:
            each.host, host.tasks = host, (*host.tasks, each)
    return visits


def by_alias(connection: Connection, alias: str, visit: int) -> Participant | None:
    rows = _by_alias.all(connection, alias=alias, visit=visit)
    return _participant(rows[0]) if len(rows) == 1 else _visits(rows).get(visit)


def every_visit(connection: Connection, alias: str) -> dict[int, Participant]:
    return _visits(_every_visit.all(connection, alias=alias))


def by_recruiter(
    connection: Connection, study_id: int, recruiter: str, recruiter_id: str
) -> dict[int, Participant]:
    values = {"study_id": study_id, "recruiter": recruiter, "recruiter_id": recruiter_id}
    return _visits(_by_recruiter.all(connection, **values))


def enter(
    connection: Connection, new: Participant, draws: bool, **details: Any
) -> studies.Arrival | None:
    """Give a newcomer a place and an id. None if there is no place, or they have joined before."""
    now = time.time()
    values = {name: getattr(new, name) for name in _IDENTITY}
    values.update(details, joined_at=now, seen_at=now, study=new.study_id, drawn=int(draws))
    if connection.dialect.name == "sqlite":
        admitted = _admit.first(connection, **values)
        row = admitted and (*_add.first(connection, **values), *admitted)
    else:
        try:
            row = _admit_and_add.first(connection, **values)
        except IntegrityError:  # The same person, at the same moment.
            return None
    if row is None:
        return None
    new.id = row[0]
    return studies.Arrival(*row[1:4])


def lock(connection: Connection, *aliases: str, from_visit: int = 1) -> None:
    """Until the commit these people begin no task or visit, so later statements see all of them."""
    theirs = sa.select(_column.id).where(_column.alias.in_(aliases), _column.visit >= from_visit)
    connection.execute(theirs.order_by(_column.id).with_for_update(key_share=True))


def follow(connection: Connection, earlier: Participant, **changes: Any) -> Participant:
    """The same person's row for a task or a later visit. No cap applies, and an exclusion holds."""
    if (row := _inherit.first(connection, participant=earlier.id)) is None:
        raise Outrun
    now, inherited = time.time(), dict(zip(_INHERITED, row, strict=True))
    own = {"task": None, "recruiter_data": None, "joined_at": now, "seen_at": now} | changes
    own["parameters"] = (inherited["parameters"] or {}) | changes.get("parameters", {}) or None
    if (row := _follow.first(connection, **inherited | own)) is None:
        raise Outrun
    return Participant(*row)


def with_links(connection: Connection, study_id: int) -> list[tuple[Participant, Any, bool]]:
    """Each of a study's rows, with its link's parameters and whether it is included."""
    query = _find.add_columns(_column.parameters, INCLUDED).where(_column.study_id == study_id)
    return [(_participant(row[:-2]), row[-2], row[-1]) for row in connection.execute(query)]


def last_visit(connection: Connection, study_id: int) -> int:
    """The furthest that anyone has begun here."""
    furthest = sa.select(sa.func.max(_column.visit)).where(_column.study_id == study_id)
    return connection.scalar(furthest.where(_column.recruiter != IMPORTED)) or 1


def save(connection: Connection, participant: Participant, **response: Any) -> None:
    """Lock a participant and store their progress, with the response that made it, if any."""
    now = time.time()
    values = {name: getattr(participant, name) for name in _PROGRESS}
    try:
        row = (_save_with_response if response else _save).first(
            connection,
            **values,
            **response,
            **studies.shard(participant.study_id, participant.id),
            study_id=participant.study_id,
            participant=participant.id,
            had_answered=participant.answered - bool(response),
            had_dropped=participant.dropped_at is not None,
            seen_at=now,
            created_at=now,
        )
    except IntegrityError:  # They were erased, and the trial with them.
        row = None
    if row is None:
        raise Outrun
    participant.dropped_at = row[0]


def _update(participant_id: int) -> sa.Update:
    return participants.update().where(_column.id == participant_id)


def welcome_back(connection: Connection, participant: Participant) -> None:
    """Someone who had dropped out takes a place again, even past the cap."""
    connection.execute(_update(participant.id).values(dropped_at=None, seen_at=time.time()))
    participant.dropped_at = None
    studies.revise(connection, participant.study_id, edited=False)


def recruiter_data(connection: Connection, participant_id: int) -> dict[str, str]:
    query = sa.select(_column.recruiter_data).where(_column.id == participant_id)
    return connection.scalar(query) or {}


def move_to_submission(connection: Connection, participant_id: int, data: dict[str, str]) -> bool:
    """False if they have ended meanwhile, and so belong to the submission that they had."""
    unfinished = _update(participant_id).where(_column.outcome.is_(None))
    return bool(connection.execute(unfinished.values(recruiter_data=data)).rowcount)


def withdraw(connection: Connection, participant: Participant) -> bool:
    """Take their answers out of use. How they ended, and what they earned, stay as they are.

    True the first time, when the study must be revised.
    """
    first_time = _update(participant.id).where(_column.withdrawn_at.is_(None))
    participant.withdrawn_at = time.time()
    return connection.execute(first_time.values(withdrawn_at=participant.withdrawn_at)).rowcount > 0


def expire(connection: Connection, study_id: int, seconds: float) -> None:
    """Release the places and the pending trials of people who have been silent for so long."""
    now = time.time()
    active = participants.update().where(
        _column.study_id == study_id, _column.outcome.is_(None), _column.dropped_at.is_(None)
    )
    # If the clock has gone back, their silence is timed from now.
    connection.execute(active.where(_column.seen_at > now + 60).values(seen_at=now))
    silent = active.where(_column.seen_at < now - seconds)
    if connection.execute(silent.values(dropped_at=now)).rowcount:
        studies.revise(connection, study_id, edited=False)
