"""Participants as the experimenter sees them: listed, searched, excluded and counted."""

import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Generator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from server.store import jobs, log, studies
from server.store.participants import lock
from server.store.tables import (
    IMPORTED,
    INCLUDED,
    WITHDRAWN,
    estimates,
    participants,
    responses,
    tallies,
    trials,
)

BATCH = 64  # People held at once, with their trials.
_columns = participants.c
_unfinished = _columns.outcome.is_(None)

KINDS: dict[str, sa.ColumnElement[bool]] = {
    "everyone": sa.true(),
    "active": _unfinished & _columns.dropped_at.is_(None),
    "completed": _columns.outcome == "completed",
    "dropped out": _unfinished & _columns.dropped_at.is_not(None),
    "failed checks": _columns.outcome == "failed_checks",
    "screened out": _columns.outcome == "screened_out",
    "withdrawn": WITHDRAWN,
    "excluded": _columns.excluded_reason.is_not(None),
}


class Trial(NamedTuple):
    """A trial with its response, if it has one."""

    position: int
    phase: str
    design: dict[str, Any]
    eig: float | None
    policy: str | None
    snapshot_id: int | None
    fingerprint: str
    shown_at: float
    response_id: int | None
    response: Any
    correct: bool | None
    rt_ms: float | None
    focus_lost: int | None
    extra: Any
    answered_at: float | None
    feedback: Any
    probability: float | None


TRIAL_COLUMNS = (
    *trials.c["position", "phase", "design", "eig", "policy", "snapshot_id", "fingerprint"],
    trials.c.created_at,
    *responses.c["id", "response", "correct", "rt_ms", "focus_lost", "extra", "created_at"],
    responses.c.feedback,
    trials.c.probability,
)


class Person(NamedTuple):
    row: Any  # The participants row, with `included` and `estimates`.
    trials: list[Trial]

    @property
    def answers(self) -> list[Trial]:
        """The answered main trials."""
        return [t for t in self.trials if t.phase == "main" and t.response_id is not None]

    @property
    def status(self) -> str:
        row = self.row
        return status(row.outcome, row.dropped_at is not None, row.withdrawn_at is not None)


def status(outcome: str | None, dropped: bool, withdrawn: bool) -> str:
    return "withdrawn" if withdrawn else outcome or ("dropped_out" if dropped else "active")


def people(
    connection: sa.Connection,
    study_id: int,
    *,
    kind: str = "everyone",
    search: str = "",
    alias: str | None = None,
    newest_first: bool = False,
    before: int | None = None,
    limit: int | None = None,
) -> Generator[Person, None, None]:
    """People with their trials, read a batch at a time."""
    query = (
        sa.select(participants, INCLUDED.label("included"), estimates.c.data.label("estimates"))
        .outerjoin(estimates, (estimates.c.participant_id == _columns.id) & INCLUDED)
        .where(_columns.study_id == study_id, KINDS[kind])
        .order_by(_columns.id.desc() if newest_first else _columns.id)
        .limit(limit)
    )
    if alias is not None:
        query = query.where(_columns.alias == alias)
    if before is not None:
        query = query.where(_columns.id < before)
    if search:
        query = query.where(_columns.id.in_(_matching(connection, query, search, limit)))
    with connection.execute(query.execution_options(yield_per=BATCH)) as result:
        for batch in result.partitions():
            found = _trials_of(connection, [row.id for row in batch])
            yield from (Person(row, found[row.id]) for row in batch)


def _matching(
    connection: sa.Connection, query: sa.Select[Any], search: str, limit: int | None
) -> list[int]:
    """Compared here, since SQL sees a link as escaped JSON and folds the case of ASCII alone."""
    names = ("alias", "recruiter", "recruiter_id", "completion_code", "excluded_reason")
    texts = query.with_only_columns(*_columns["id", "parameters", "recruiter_data", *names])
    wanted = _folded(search).replace(" = ", "=")

    def matches(row: Any) -> bool:
        links = [f"{name}={value}" for link in row[1:3] for name, value in (link or {}).items()]
        return wanted in _folded("\n".join([*links, *filter(None, row[3:])]))

    with connection.execute(texts.limit(None).execution_options(yield_per=1000)) as rows:
        return [row.id for row in islice(filter(matches, rows), limit)]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _trials_of(connection: sa.Connection, ids: list[int]) -> dict[int, list[Trial]]:
    query = (
        sa.select(trials.c.participant_id, *TRIAL_COLUMNS)
        .outerjoin(responses)
        .where(trials.c.participant_id.in_(ids))
        .order_by(trials.c.participant_id, trials.c.position)
    )
    found = defaultdict(list)
    for row in connection.execute(query):
        found[row[0]].append(Trial(*row[1:]))
    return found


def set_exclusion(
    connection: sa.Connection, study_id: int, aliases: Sequence[str], reason: str | None
) -> int:
    """Exclude these people, or with no reason include them again. Returns how many changed.

    It covers all of their visits and tasks. Whoever is excluded already keeps their reason.
    """
    ours = sa.select(_columns.alias).where(
        _columns.study_id == study_id, _columns.alias.in_(aliases)
    )
    known = connection.scalars(ours).all()
    lock(connection, *known)
    rows = connection.execute(
        sa.update(participants)
        .where(_columns.alias.in_(known), ~KINDS["excluded"] if reason else KINDS["excluded"])
        .values(excluded_reason=reason, excluded_at=time.time() if reason else None)
        .returning(*_columns["study_id", "alias"])
    )
    changed = Counter(study for study, _ in set(map(tuple, rows)))
    for study, people in changed.items():
        log.record(connection, study, "excluded" if reason else "included", count=people)
    studies.revise_all(connection, changed)
    return changed[study_id]


def erase_everyone(connection: sa.Connection, study_id: int) -> int:
    everyone = participants.delete().where(_columns.study_id == study_id)
    count = len(set(connection.scalars(everyone.returning(_columns.alias))))
    connection.execute(
        tallies.update().where(tallies.c.study_id == study_id).values(visits=0, declines=0)
    )
    jobs.note(connection, study_id, pay_failing=False)
    log.record(connection, study_id, "erased", count=count, everyone=True)
    studies.revise(connection, study_id)
    return count


def census(connection: sa.Connection, study_id: int) -> Sequence[Any]:
    """How many people share each combination of recruiter, progress and exclusion."""
    keys = (
        _columns.recruiter,
        _columns.outcome,
        _columns.excluded_reason,
        _columns.dropped_at.is_not(None).label("dropped"),
        (_columns.main_answered > 0).label("answered"),
        _columns.phase,
        _columns.visit,
        WITHDRAWN.label("withdrawn"),
    )
    each = sa.select(*keys).where(_columns.study_id == study_id).subquery()
    return connection.execute(sa.select(each, sa.func.count().label("n")).group_by(*each.c)).all()


def by_covariates(connection: sa.Connection, study_id: int) -> Sequence[Any]:
    """How many people share each combination of covariates and progress, at their first visit."""
    keys = (
        *_columns["covariates", "defaulted"],
        INCLUDED.label("included"),
        KINDS["active"].label("active"),
        _columns.outcome,
    )
    each = sa.select(*keys).where(_columns.study_id == study_id, _columns.visit == 1).subquery()
    return connection.execute(sa.select(each, sa.func.count().label("n")).group_by(*each.c)).all()


def awaited(connection: sa.Connection, study_id: int, visit: int) -> Sequence[Any]:
    """Who counts, has completed the visit before this one, and has not begun it."""
    later = participants.alias()
    begun = sa.exists().where(later.c.alias == _columns.alias, later.c.visit == visit)
    query = sa.select(*_columns["recruiter", "recruiter_id", "ended_at"]).where(
        _columns.study_id == study_id,
        _columns.visit == visit - 1,
        _columns.recruiter != IMPORTED,
        KINDS["completed"],
        INCLUDED,
        ~begun,
    )
    return connection.execute(query.order_by(_columns.id)).all()
